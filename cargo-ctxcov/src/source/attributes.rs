//! What attributes say, with each `cfg_attr` turned into a condition.

use super::condition::Condition;
use super::extent;
use super::tokens::{Kind, Tokens};
use std::ops::Range;

pub struct Attribute<'a> {
    pub path: Vec<&'a str>,
    /// The tokens between its brackets, or after its `=`.
    pub arguments: Range<usize>,
    /// Under which it applies.
    pub condition: Condition,
}

/// The attributes in one `#[...]`, whose bracket is there.
pub fn in_brackets(tokens: &Tokens, bracket: usize) -> Vec<Attribute<'_>> {
    tokens.inside(bracket).map(|inside| parse(tokens, inside, Condition::ALWAYS)).unwrap_or_default()
}

/// The outer attributes from `start` on.
pub fn starting_at(tokens: &Tokens, start: usize) -> Vec<Attribute<'_>> {
    let starts = std::iter::successors(Some(start), |index| extent::after_attribute(tokens, *index));
    starts.filter(|index| tokens.at(*index) == "#").flat_map(|index| in_brackets(tokens, index + 1)).collect()
}

fn parse(tokens: &Tokens, range: Range<usize>, condition: Condition) -> Vec<Attribute<'_>> {
    let in_path = |index: &usize| tokens.kind(*index) == Some(Kind::Word) || tokens.at(*index) == ":";
    let path_end = range.clone().find(|index| !in_path(index)).unwrap_or(range.end);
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
    let condition =
        condition.and(parts.next().map_or(Condition::Unknown, |predicate| Condition::parse(tokens, predicate)));
    parts.flat_map(|part| parse(tokens, part, condition.clone())).collect()
}

impl Attribute<'_> {
    /// Whether it makes a function a test, as `#[test]`, `#[tokio::test]` and `#[rstest]` do.
    pub fn marks_test(&self) -> bool {
        const OTHERS: &[&str] = &["bench", "proptest", "quickcheck", "rstest", "test", "test_case", "test_matrix"];
        self.path.last().is_some_and(|last| OTHERS.contains(last) || last.ends_with("_test"))
    }

    /// Which of ctxcov's attributes it is. `imports` pairs a name in the file with the attribute's own.
    pub fn annotation<'a>(&'a self, imports: &'a [(String, String)]) -> Option<&'a str> {
        match self.path.as_slice() {
            ["ctxcov", name] => Some(name),
            [alias] => imports.iter().find(|(known, _)| known == alias).map(|(_, name)| name.as_str()),
            _ => None,
        }
    }
}
