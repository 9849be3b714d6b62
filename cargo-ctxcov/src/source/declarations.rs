//! Recognises functions, impls, traits and types among tokens, even where parts of them are a macro's `$variables`.

use super::attributes::Attribute;
use super::lexer::Kind;
use super::macros::{self, Fragments};
use super::outline::{Function, Item, Name, Outline, StateAnnotation};
use super::tokens::Tokens;
use super::{attributes, extent};
use ctxcov_protocol::annotation::AnnotationName;
use std::ops::Range;

/// What a declaration's own tokens say. The scanner adds what surrounds it.
pub struct Parsed {
    pub item: Item,
    pub name: Name,
    /// The token indices, from the first attribute to the end.
    pub tokens: Range<usize>,
}

/// The declaration whose keyword is at `keyword`, if there is one. `outline` gives the file's imports.
pub fn parse(tokens: &Tokens, keyword: usize, fragments: &Fragments, outline: &Outline) -> Option<Parsed> {
    if !matches!(tokens.at(keyword), "fn" | "impl" | "trait" | "enum" | "struct" | "union") {
        return None;
    }
    let start = extent::item_start(tokens, keyword, fragments);
    let body = body_or_semicolon(tokens, keyword, fragments)?;
    let has_body = tokens.at(body) != ";";
    let item = match tokens.at(keyword) {
        "fn" if has_body => Item::Function(function(tokens, start..body, keyword)),
        // Where no item can start, `impl` starts a type, as in `-> impl Iterator`.
        "impl" if has_body && can_start_item(tokens, start) => {
            return Some(parse_impl(tokens, start..body, keyword, outline));
        }
        "trait" if has_body => Item::Trait { may_provide: may_provide_methods(tokens, body) },
        "enum" | "struct" | "union" if can_start_item(tokens, start) => {
            Item::Type { is_enum: tokens.at(keyword) == "enum", states: state_annotations(tokens, start, outline) }
        }
        _ => return None,
    };
    let name = name_at(tokens, keyword + 1)?;
    Some(Parsed { item, name, tokens: start..tokens.after(body) })
}

/// Whether an item can start at `start`, judged by the tokens before it.
fn can_start_item(tokens: &Tokens, start: usize) -> bool {
    let previous = start.wrapping_sub(1);
    match (tokens.kind(previous), tokens.at(previous)) {
        (None | Some(Kind::Doc), _) | (_, ";" | "{" | "}" | "]") => true,
        // First in a repetition `$(`, in a macro's input `m!(`, or in a transcriber `=> (`.
        (_, "(" | "[") => matches!(tokens.before(previous), "$" | "!" | ">"),
        // After a repetition.
        (_, "*" | "?" | "+") => tokens.before(previous) == ")",
        // After a metavariable.
        _ => tokens.before(previous) == "$",
    }
}

/// The index of the body's `{`, or of the `;` that ends an item without one.
///
/// In a macro's rule, the body may also be a metavariable. The index is then that of the name in `$body`, or of the
/// `*` in `$($rest)*`.
fn body_or_semicolon(tokens: &Tokens, keyword: usize, fragments: &Fragments) -> Option<usize> {
    let starts_next_item = |index: usize| match tokens.at(index) {
        // `fn(` starts a type.
        "fn" => tokens.at(index + 1) != "(",
        token => matches!(token, "pub" | "#"),
    };
    let is_last = |index: usize| tokens.siblings(index + 1).next().is_none_or(starts_next_item);
    let specifier = |name: usize| {
        let is_metavariable = tokens.before(name) == "$";
        if is_metavariable { fragments.get(tokens.at(name)).map(String::as_str) } else { None }
    };
    let ends_header = |&index: &usize| match tokens.at(index) {
        ";" | "{" => true,
        "*" | "+" => tokens.before(index) == ")" && specifier(index - 2) == Some("tt") && is_last(index),
        _ => match specifier(index) {
            Some("block") => true,
            Some("tt") => is_last(index),
            _ => false,
        },
    };
    tokens.outside_angles(keyword + 1).take_while(|index| !starts_next_item(*index)).find(ends_header)
}

fn name_at(tokens: &Tokens, index: usize) -> Option<Name> {
    match tokens.at(index) {
        // `[<get_ $field>]` is a name that the `paste` macro makes.
        "$" | "[" => Some(Name::Variable),
        _ => tokens.word(index).map(|name| Name::Known(name.to_owned())),
    }
}

/// `header` runs from the function's first token up to its body.
fn function(tokens: &Tokens, header: Range<usize>, keyword: usize) -> Function {
    let body = header.end;
    let opens_parameters = |index: &usize| tokens.at(*index) == "(" && tokens.before(*index) != "$";
    let parenthesis = tokens.outside_angles(keyword + 1).take_while(|index| *index < body).find(opens_parameters);
    let parameters = parenthesis.and_then(|index| tokens.inside(index)).unwrap_or(body..body);
    let mut first_pattern = parameters.clone().take_while(|index| !matches!(tokens.at(*index), ":" | ","));
    let mut qualifiers = tokens.siblings(header.start).take_while(|index| *index < keyword);
    let signature_end = (parameters.end..body).find(|index| tokens.at(*index) == "where").unwrap_or(body);
    // The `)`, `-` and `>` come between the parameters and the type.
    let return_type = (parameters.end + 3).min(signature_end)..signature_end;
    Function {
        name_offset: tokens.start(keyword + 1),
        body_offset: tokens.start(body),
        has_receiver: first_pattern.any(|index| tokens.at(index) == "self"),

        has_visibility: qualifiers.any(|index| tokens.at(index) == "pub"),
        parameters,
        return_type,
    }
}

/// `header` runs from the impl's first token up to its body.
fn parse_impl(tokens: &Tokens, header: Range<usize>, keyword: usize, outline: &Outline) -> Parsed {
    let body = header.end;
    // The tokens of `Trait for Type`, without generics.
    let paths: Vec<_> =
        tokens.outside_angles(keyword + 1).take_while(|index| *index < body && tokens.at(*index) != "where").collect();
    // `for<'a>` is part of a type.
    let for_position = paths.iter().position(|index| tokens.at(*index) == "for" && tokens.at(index + 1) != "<");
    let item = match for_position {
        Some(position) => {
            let trait_path = &paths[..position];
            Item::Impl {
                implemented: Some(last_segment(tokens, trait_path)),
                is_standard_trait: is_in_standard_library(tokens, trait_path, outline),
            }
        }
        // In `impl $($header)* {}`, the repetition may hold a trait and its `for`.
        None => Item::Impl {
            implemented: ends_with_repetition(tokens, &paths).then_some(Name::Variable),
            is_standard_trait: false,
        },
    };
    let self_type = &paths[for_position.map_or(0, |position| position + 1)..];
    Parsed { item, name: last_segment(tokens, self_type), tokens: header.start..tokens.after(body) }
}

fn is_in_standard_library(tokens: &Tokens, path: &[usize], outline: &Outline) -> bool {
    let root = path.iter().find_map(|index| tokens.word(*index)).unwrap_or_default();
    matches!(root, "std" | "core" | "alloc") || outline.standard_imports.iter().any(|name| name == root)
}

fn ends_with_repetition(tokens: &Tokens, siblings: &[usize]) -> bool {
    let last = siblings.iter().rfind(|index| !matches!(tokens.at(**index), "*" | "+"));
    last.is_some_and(|&last| tokens.before(last) == "$" && tokens.at(last) == "(")
}

/// The last segment of a path, which is given without its generic arguments.
fn last_segment(tokens: &Tokens, path: &[usize]) -> Name {
    let last = path.iter().rfind(|index| !matches!(tokens.at(**index), "*" | "?" | "+" | ":"));
    let Some(&last) = last else { return Name::Nameless };
    let is_pasted = tokens.at(last) == "[" && tokens.at(last + 1) == "<";
    if is_pasted || tokens.before(last) == "$" {
        return Name::Variable;
    }
    tokens.word(last).map_or(Name::Nameless, |name| Name::Known(name.to_owned()))
}

/// Whether a trait's body holds a method's block, or a metavariable or macro call that may expand to such a block.
fn may_provide_methods(tokens: &Tokens, body: usize) -> bool {
    let is_metavariable = tokens.inside(body).is_none();
    let may_be_block = |index| matches!(tokens.at(index), "{" | "$") || macros::call_at(tokens, index).is_some();
    is_metavariable || tokens.siblings(body + 1).any(may_be_block)
}

fn state_annotations(tokens: &Tokens, start: usize, outline: &Outline) -> Vec<StateAnnotation> {
    let imports = &outline.annotation_imports;
    let mut attributes = attributes::starting_at(tokens, start);
    attributes.retain(|attribute| attribute.annotation(imports) == Some(AnnotationName::State));
    // A field of a tuple struct has a number for its name.
    let member_at = |index| name_at(tokens, index).unwrap_or_else(|| Name::Known(tokens.at(index).to_owned()));
    let annotations = attributes.into_iter().map(|Attribute { arguments, .. }| StateAnnotation {
        member: (!arguments.is_empty()).then(|| member_at(arguments.start)),
        has_values: tokens.list(arguments).len() > 1,
    });
    annotations.collect()
}

#[cfg(test)]
mod tests {
    use crate::source::tests::library;
    use itertools::Itertools;

    /// The text of each declaration.
    fn texts(source: &str) -> Vec<&str> {
        library(source).product_declarations().map(|(_, declaration)| &source[declaration.bytes.clone()]).collect()
    }

    /// The name and the item of each declaration, one to a line.
    fn items(source: &str) -> String {
        let sources = library(source);
        let declarations = sources.files[0].outline.declarations.iter();
        declarations.map(|declaration| format!("{:?}: {:?}", declaration.name, declaration.item)).join("\n")
    }

    #[test]
    fn a_declaration_runs_from_its_first_attribute_to_its_end() {
        let function = "/// Doc.\n#[inline] pub(crate) const unsafe extern \"C\" \
                        fn f<T: Fn() -> u8>(a: A<{ 1 }>) -> B<{ 2 }> where T: X {}";
        assert_eq!(texts(&format!("//! Inner.\n{function} type F = fn(u8); extern {{ fn g(); }}")), [function]);
    }

    #[test]
    fn impl_in_a_type_declares_nothing() {
        assert_eq!(texts("fn f(a: impl A, b: &mut impl B) -> impl C { union.x }").len(), 1);
    }

    #[test]
    fn declarations_are_found_in_a_macros_rules_but_not_in_its_patterns() {
        let source = "macro_rules! m {
            (fn a() {} $(#[$meta:meta])* $vis:vis $item:item $body:block) => {
                $item $(#[$meta])* $vis fn b() $body
            };
            ($($rest:tt)*) => { pub fn $($rest)* };
        }";
        assert_eq!(texts(source), ["$(#[$meta])* $vis fn b() $body", "pub fn $($rest)*"]);
    }

    #[test]
    fn an_impl_names_its_type_and_its_trait() {
        let source = "use std::fmt;
            impl<T> a::Plain<T> where T: X {}
            impl fmt::Debug for (A, B) {}
            impl Own<u8> for $name {}
            impl $($header)* {}";
        insta::assert_snapshot!(items(source), @r#"
        Known("Plain"): Impl { implemented: None, is_standard_trait: false }
        Nameless: Impl { implemented: Some(Known("Debug")), is_standard_trait: true }
        Variable: Impl { implemented: Some(Known("Own")), is_standard_trait: false }
        Variable: Impl { implemented: Some(Variable), is_standard_trait: false }
        "#);
    }

    #[test]
    fn a_trait_tells_of_provided_methods_and_a_type_of_its_states() {
        let source = "trait A { fn f(); } trait B { m!(); } struct C; #[ctxcov::state(f, X)] enum D {}";
        insta::assert_snapshot!(items(source), @r#"
        Known("A"): Trait { may_provide: false }
        Known("B"): Trait { may_provide: true }
        Known("C"): Type { is_enum: false, states: [] }
        Known("D"): Type { is_enum: true, states: [StateAnnotation { member: Some(Known("f")), has_values: true }] }
        "#);
    }
}
