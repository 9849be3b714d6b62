//! The few facts about a function's signature that weaving needs, read from its tokens.

use super::item::Item;
use super::tokens::{
    AngleDepth, as_group, contains_word, flattened, is_punct, is_spaced_punct, is_word, split_at_commas_outside_angles,
};
use proc_macro2::{Delimiter, Ident, Spacing, TokenTree};

#[derive(Default)]
pub struct Signature {
    /// The `self` token. Because of hygiene, woven code can name `self` only with this token's span.
    pub receiver: Option<TokenTree>,
    /// Whether `&self` is the only parameter.
    pub only_borrows_self: bool,
    /// The names that the parameters bind.
    pub bound_names: Vec<Ident>,
    /// Whether the receiver is a reference, pinned or not.
    pub borrows_self: bool,
    /// Whether the receiver has a type, as in `self: Box<Self>`.
    pub has_receiver_type: bool,
    pub has_return_type: bool,
    /// Without the `->`.
    pub return_type: Vec<TokenTree>,
    pub type_parameters: Vec<Ident>,
    /// The parameters that have a plain name, and whose type is or holds an `impl Trait`.
    pub opaque_parameters: Vec<Ident>,
    /// Whether an `impl Trait` parameter has no plain name, as in `_: impl Trait`.
    pub has_unnamed_opaque_parameter: bool,
    /// Whether a `where` clause bounds `Self`, as `where Self: Sized` does to keep a trait usable as `dyn`.
    pub bounds_self: bool,
}

impl Signature {
    pub fn of(function: &Item) -> Self {
        let after_name = function.tokens.get(function.keyword_index() + 2..).unwrap_or_default();
        let mut angles = AngleDepth::default();
        let is_list = |token| angles.next_is_outside(token) && as_group(token, Delimiter::Parenthesis).is_some();
        let Some(list_index) = after_name.iter().position(is_list) else { return Self::default() };
        let (generics, [TokenTree::Group(list), after_list @ ..]) = after_name.split_at(list_index) else {
            return Self::default();
        };
        let generics = flattened(generics.iter().cloned().collect());
        let list = flattened(list.stream());
        let parameters = split_at_commas_outside_angles(&list);
        let receiver = parameters.first().and_then(|first| receiver_in(first));
        let receiver_parameter = parameters.first().copied().filter(|_| receiver.is_some()).unwrap_or_default();
        let opaque = parameters.iter().filter(|parameter| contains_word(parameter.iter().cloned(), "impl"));
        let opaque_names: Vec<_> = opaque.map(|parameter| plain_name(parameter)).collect();
        Self {
            borrows_self: receiver_parameter.iter().any(|token| is_punct(token, '&')),
            has_receiver_type: receiver_parameter.iter().any(|token| is_punct(token, ':')),
            return_type: return_type(after_list),
            only_borrows_self: receiver.is_some() && matches!(parameters.as_slice(), [only] if is_shared_borrow(only)),
            receiver,
            bound_names: parameters.iter().flat_map(|parameter| names_in(pattern_of(parameter))).collect(),
            has_return_type: after_list.first().is_some_and(|token| is_punct(token, '-')),
            type_parameters: type_parameters(&generics),
            has_unnamed_opaque_parameter: opaque_names.iter().any(Option::is_none),
            opaque_parameters: opaque_names.into_iter().flatten().collect(),
            bounds_self: where_clause_bounds_self(after_list),
        }
    }
}

/// `after_parameters` ends with the function's body.
fn return_type(after_parameters: &[TokenTree]) -> Vec<TokenTree> {
    let [minus, _, rest @ .., _body] = after_parameters else { return Vec::new() };
    let before_bounds = rest.iter().take_while(|token| is_punct(minus, '-') && !is_word(token, "where"));
    flattened(before_bounds.cloned().collect())
}

fn pattern_of(parameter: &[TokenTree]) -> &[TokenTree] {
    parameter.split(|token| is_punct(token, ':')).next().unwrap_or_default()
}

fn receiver_in(parameter: &[TokenTree]) -> Option<TokenTree> {
    pattern_of(parameter).last().filter(|last| is_word(last, "self")).cloned()
}

fn is_shared_borrow(parameter: &[TokenTree]) -> bool {
    parameter.iter().any(|token| is_punct(token, '&')) && !parameter.iter().any(|token| is_word(token, "mut"))
}

/// The names that a pattern binds. A capitalised name is assumed to be a type or variant. Square brackets are skipped,
/// since they may be an attribute.
fn names_in(pattern: &[TokenTree]) -> Vec<Ident> {
    let names = pattern.iter().flat_map(|token| match token {
        TokenTree::Ident(name) if !name.to_string().starts_with(char::is_uppercase) => vec![name.clone()],
        TokenTree::Group(inner) if inner.delimiter() != Delimiter::Bracket => names_in(&flattened(inner.stream())),
        _ => Vec::new(),
    });
    names.collect()
}

/// The `a` of `a: T` or `mut a: T`.
fn plain_name(parameter: &[TokenTree]) -> Option<Ident> {
    match pattern_of(parameter) {
        [TokenTree::Ident(name)] | [TokenTree::Ident(_), TokenTree::Ident(name)] if name != "_" => Some(name.clone()),
        _ => None,
    }
}

/// The names of the type parameters. One with an attribute is left out, since `cfg` may remove it.
fn type_parameters(generics: &[TokenTree]) -> Vec<Ident> {
    let [_open, parameters @ .., _close] = generics else { return Vec::new() };
    let names = split_at_commas_outside_angles(parameters).into_iter().filter_map(|parameter| match &parameter[0] {
        TokenTree::Ident(name) if name != "const" => Some(name.clone()),
        _ => None,
    });
    names.collect()
}

fn where_clause_bounds_self(after_parameters: &[TokenTree]) -> bool {
    let mut clause = after_parameters.windows(2).skip_while(|pair| !is_word(&pair[0], "where"));
    clause.any(|pair| is_word(&pair[0], "Self") && is_spaced_punct(&pair[1], ':', Spacing::Alone))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::item;

    fn signature(source: &str) -> Signature {
        Signature::of(&item(source))
    }

    #[test]
    fn parameters_are_read_after_generics_that_hold_parentheses() {
        let signature = signature("fn f<'a, F: Fn(u8), const N: usize>(a: &[impl A], P(b, c): P<impl B, F>) -> R {}");
        assert_eq!(signature.type_parameters, ["F"]);
        assert_eq!(signature.bound_names, ["a", "b", "c"]);
        assert_eq!(signature.opaque_parameters, ["a"]);
        assert!(signature.has_unnamed_opaque_parameter);
        assert!(signature.has_return_type);
    }

    #[test]
    fn only_a_lone_shared_receiver_only_borrows_self() {
        assert!(signature("fn f(&'a self);").only_borrows_self);
        for source in ["fn f(&mut self);", "fn f(self);", "fn f(&self, a: u8);", "fn f(a: &u8);"] {
            assert!(!signature(source).only_borrows_self, "{source}");
        }
    }

    #[test]
    fn a_bound_on_an_associated_type_does_not_bound_self() {
        assert!(signature("fn f() where Self: Sized;").bounds_self);
        assert!(!signature("fn f() where Self::Item: Sized;").bounds_self);
    }
}
