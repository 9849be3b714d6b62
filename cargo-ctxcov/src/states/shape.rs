//! Takes apart the type of a state, as a field or a state function's signature has it.

use super::types::split_outside_angles;
use crate::source::Tokens;
use ctxcov_protocol::states::MAX_COMPONENTS;
use std::ops::Range;

pub struct Shape<'a> {
    /// Whether the whole is in an `Option`.
    pub is_optional: bool,
    /// One, unless the type is a tuple.
    pub components: Vec<Component<'a>>,
}

pub struct Component<'a> {
    /// The type's name, without its path, its arguments, and any `&` or `Option` around it.
    pub name: &'a str,
    /// Whether this component of a tuple is in an `Option` of its own.
    pub is_optional: bool,
    /// All its words. Any of them may name the enum, as `Fill` does in `Alias<Fill>`.
    pub words: Vec<&'a str>,
}

impl<'a> Shape<'a> {
    pub fn of(tokens: &'a Tokens, range: Range<usize>) -> Self {
        let (inner, is_optional) = without_wrappers(tokens, range);
        let in_parentheses = tokens.inside(inner.start).filter(|_| tokens.at(inner.start) == "(");
        let parts = in_parentheses.map(|inside| split_outside_angles(tokens, inside));
        let parts = parts.filter(|parts| (2..=MAX_COMPONENTS).contains(&parts.len())).unwrap_or(vec![inner]);
        Self { is_optional, components: parts.into_iter().map(|part| Component::of(tokens, part)).collect() }
    }
}

impl<'a> Component<'a> {
    fn of(tokens: &'a Tokens, range: Range<usize>) -> Self {
        let words = range.clone().filter_map(|index| tokens.word(index)).collect();
        let (inner, is_optional) = without_wrappers(tokens, range);
        let name = last_segment(tokens, &inner).map_or(tokens.at(inner.start), |index| tokens.at(index));
        Self { name, is_optional, words }
    }
}

/// The type inside any `&` and `Option`, and whether there was an `Option`.
fn without_wrappers(tokens: &Tokens, mut range: Range<usize>) -> (Range<usize>, bool) {
    let mut is_optional = false;
    while !range.is_empty() {
        let option = last_segment(tokens, &range).filter(|index| tokens.at(*index) == "Option");
        if tokens.at(range.start) == "&" || tokens.at(range.start).starts_with('\'') {
            range.start += 1;
        } else if let Some(option) = option.filter(|index| index + 2 < range.end) {
            range = option + 2..range.end - 1;
            is_optional = true;
        } else {
            break;
        }
    }
    (range, is_optional)
}

/// The index of the last word of the path that starts `range`.
fn last_segment(tokens: &Tokens, range: &Range<usize>) -> Option<usize> {
    let path = range.clone().take_while(|index| tokens.word(*index).is_some() || tokens.at(*index) == ":");
    path.last()
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    fn describe(written: &str) -> String {
        let tokens = Tokens::lex(written).ok().unwrap();
        let shape = Shape::of(&tokens, 0..tokens.len());
        let mark = |is_optional| if is_optional { "?" } else { "" };
        let names = shape.components.iter().map(|each| format!("{}{}", each.name, mark(each.is_optional))).join(", ");
        format!("[{names}]{}", mark(shape.is_optional))
    }

    #[test]
    fn references_options_and_paths_are_taken_off() {
        assert_eq!(describe("&'a crate::Phase<T>"), "[Phase]");
        assert_eq!(describe("core::option::Option<&Phase>"), "[Phase]?");
        assert_eq!(describe("Option<(Map<K, V>, Option<bool>)>"), "[Map, bool?]?");
        assert_eq!(describe("Cell<Phase>"), "[Cell]");
        assert_eq!(describe("[u8; 4]"), "[[]");
        assert_eq!(describe(""), "[]");
    }
}
