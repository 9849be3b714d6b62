//! The few facts about a function's signature that weaving needs.

use crate::item::{Angles, Item, flattened, group, is_punct, is_word, split_outside_angles};
use proc_macro2::{Delimiter, Ident, TokenTree};

#[derive(Default)]
pub struct Signature {
    /// `self`, with the span that the body must name it by.
    pub receiver: Option<TokenTree>,
    /// Whether the parameters are `&self` and no more.
    pub only_borrows_self: bool,
    /// The names that the parameters bind.
    pub names: Vec<Ident>,
    pub has_result: bool,
    pub type_parameters: Vec<Ident>,
    /// Named parameters whose type is, or holds, an `impl Trait`.
    pub opaque_parameters: Vec<Ident>,
    /// Whether there are others, which a pattern takes apart or leaves unnamed.
    pub has_unnamed_opaque_parameter: bool,
    /// Whether a `where` clause bounds `Self`, which is how a method stays out of `dyn`.
    pub bounds_self: bool,
}

impl Signature {
    pub fn of(function: &Item) -> Self {
        let after_name = function.tokens.get(function.keyword_index() + 2..).unwrap_or_default();
        let mut angles = Angles::default();
        let found =
            after_name.iter().position(|token| angles.outside(token) && group(token, Delimiter::Parenthesis).is_some());
        let Some((index, TokenTree::Group(parentheses))) = found.map(|index| (index, &after_name[index])) else {
            return Self::default();
        };
        let generics = flattened(after_name[..index].iter().cloned().collect());
        let list = flattened(parentheses.stream());
        let parameters = split_outside_angles(&list, ',');
        let first_pattern = parameters.first().map_or(&[][..], |first| pattern(first));
        let receiver = first_pattern.last().filter(|last| is_word(last, "self")).cloned();
        let mut clause = after_name[index..].windows(2).skip_while(|pair| !is_word(&pair[0], "where"));
        Self {
            only_borrows_self: receiver.is_some()
                && matches!(parameters.as_slice(), [only] if only.iter().any(|token| is_punct(token, '&')) && !only.iter().any(|token| is_word(token, "mut"))),
            receiver,
            names: parameters.iter().flat_map(|parameter| names_in(pattern(parameter))).collect(),
            has_result: after_name.get(index + 1).is_some_and(|token| is_punct(token, '-')),
            type_parameters: type_parameters(&generics),
            opaque_parameters: parameters.iter().filter_map(|parameter| opaque_parameter(parameter)).collect(),
            has_unnamed_opaque_parameter: parameters.iter().any(|parameter| holds_impl(parameter) && opaque_parameter(parameter).is_none()),
            bounds_self: clause.any(|pair| is_word(&pair[0], "Self") && matches!(&pair[1], TokenTree::Punct(colon) if colon.as_char() == ':' && colon.spacing() == proc_macro2::Spacing::Alone)),
        }
    }
}

fn pattern(parameter: &[TokenTree]) -> &[TokenTree] {
    parameter.split(|token| is_punct(token, ':')).next().unwrap_or_default()
}

fn names_in(pattern: &[TokenTree]) -> Vec<Ident> {
    let names = pattern.iter().flat_map(|token| match token {
        TokenTree::Ident(name) if !name.to_string().starts_with(char::is_uppercase) => vec![name.clone()],
        TokenTree::Group(inner) if inner.delimiter() != Delimiter::Bracket => names_in(&flattened(inner.stream())),
        _ => Vec::new(),
    });
    names.collect()
}

/// Parameters with an attribute are left out, since `cfg` may remove them.
fn type_parameters(generics: &[TokenTree]) -> Vec<Ident> {
    let [_, inner @ .., _] = generics else { return Vec::new() };
    let names = split_outside_angles(inner, ',').into_iter().filter_map(|parameter| match &parameter[0] {
        TokenTree::Ident(name) if name != "const" => Some(name.clone()),
        _ => None,
    });
    names.collect()
}

fn opaque_parameter(parameter: &[TokenTree]) -> Option<Ident> {
    let name = match pattern(parameter) {
        [TokenTree::Ident(name)] | [TokenTree::Ident(_), TokenTree::Ident(name)] => name,
        _ => return None,
    };
    (name != "_" && holds_impl(parameter)).then(|| name.clone())
}

fn holds_impl(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|token| match token {
        TokenTree::Group(inner) => holds_impl(&flattened(inner.stream())),
        _ => is_word(token, "impl"),
    })
}
