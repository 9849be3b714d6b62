//! Parses attributes. `#[cfg_attr(unix, a, b)]` gives `a` and `b`, each with the condition `unix`.

use super::condition::Condition;
use super::extent;
use super::lexer::Kind;
use super::tokens::Tokens;
use ctxcov_protocol::annotation::{AnnotationImport, AnnotationName, LIBRARY};
use std::ops::Range;

/// The first path segments of attributes that belong to the compiler, its tools or ctxcov.
const BUILT_IN: &[&str] = &[
    "allow",
    "cfg",
    "clippy",
    "ctxcov",
    "deny",
    "deprecated",
    "diagnostic",
    "doc",
    "expect",
    "must_use",
    "rustfmt",
    "warn",
];

/// The last path segments of attributes that make a function a test. Any segment that ends in `_test` counts too.
const TEST_MARKERS: &[&str] = &["bench", "proptest", "quickcheck", "rstest", "test", "test_case", "test_matrix"];

pub struct Attribute<'a> {
    pub path: Vec<&'a str>,
    /// The tokens in the brackets after the path, or after its `=`.
    pub arguments: Range<usize>,
    /// The predicates of the `cfg_attr`s around the attribute.
    pub condition: Condition,
}

/// The attributes in the one `#[...]` whose `[` is at `bracket`.
pub fn in_brackets(tokens: &Tokens, bracket: usize) -> Vec<Attribute<'_>> {
    tokens.inside(bracket).map(|inside| parse(tokens, inside, Condition::ALWAYS)).unwrap_or_default()
}

/// The outer attributes of the item whose first token is at `start`.
pub fn starting_at(tokens: &Tokens, start: usize) -> Vec<Attribute<'_>> {
    let starts = std::iter::successors(Some(start), |index| extent::after_attribute(tokens, *index));
    let pounds = starts.filter(|index| tokens.at(*index) == "#");
    pounds.flat_map(|pound| in_brackets(tokens, pound + 1)).collect()
}

fn parse(tokens: &Tokens, range: Range<usize>, condition: Condition) -> Vec<Attribute<'_>> {
    let is_in_path = |index: &usize| tokens.kind(*index) == Some(Kind::Word) || tokens.at(*index) == ":";
    let path_end = range.clone().find(|index| !is_in_path(index)).unwrap_or(range.end);
    let path: Vec<_> = (range.start..path_end).filter_map(|index| tokens.word(index)).collect();
    let arguments = if path_end == range.end {
        path_end..path_end
    } else {
        tokens.inside(path_end).unwrap_or(path_end + 1..range.end)
    };
    if path != ["cfg_attr"] {
        return vec![Attribute { path, arguments, condition }];
    }
    let mut parts = tokens.list(arguments).into_iter();
    let predicate = parts.next().map_or(Condition::Unknown, |predicate| Condition::parse(tokens, predicate));
    let condition = condition.and(predicate);
    parts.flat_map(|part| parse(tokens, part, condition.clone())).collect()
}

impl Attribute<'_> {
    pub fn is_built_in(&self) -> bool {
        self.path.first().is_some_and(|first| BUILT_IN.contains(first))
    }

    /// Whether the attribute makes a function a test, as `#[test]`, `#[tokio::test]` and `#[rstest]` do.
    pub fn marks_test(&self) -> bool {
        self.path.last().is_some_and(|last| TEST_MARKERS.contains(last) || last.ends_with("_test"))
    }

    /// Which of ctxcov's attributes this is, if any. `imports` are the file's `annotation_imports`.
    pub fn annotation(&self, imports: &[AnnotationImport]) -> Option<AnnotationName> {
        match self.path.as_slice() {
            [LIBRARY, name] => AnnotationName::from_name(name),
            [name] => imports.iter().find(|import| import.alias == *name).map(|import| import.annotation),
            _ => None,
        }
    }

    /// Whether the attribute's path is `ctxcov::NAME`, even if `NAME` is misspelt.
    pub fn is_in_library(&self) -> bool {
        matches!(self.path.as_slice(), [LIBRARY, _])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn nested_cfg_attrs_join_their_conditions() {
        let tokens = Tokens::lex("#[a::b] /** Doc. */ #[cfg_attr(x, c = 1, cfg_attr(y, d(2, 3)))] fn f() {}").unwrap();
        let describe = |attribute: &Attribute| {
            let arguments = attribute.arguments.clone().map(|index| tokens.at(index)).join("");
            format!("{}({arguments}) if {:?}", attribute.path.join("::"), attribute.condition)
        };
        insta::assert_snapshot!(starting_at(&tokens, 0).iter().map(describe).join("\n"), @r#"
        a::b() if All([])
        c(1) if Option("x")
        d(2,3) if All([Option("x"), Option("y")])
        "#);
    }
}
