//! `cfg` predicates, kept until a build says which options hold.

use super::tokens::Tokens;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// As `rustc --print cfg` writes it: `unix` or `feature="std"`.
    Option(String),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    /// A predicate that cannot be read, such as a macro's `$meta`.
    Unknown,
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());
    pub const NEVER: Self = Self::Any(Vec::new());

    /// Parses the predicate in a range of tokens.
    pub fn parse(tokens: &Tokens, range: Range<usize>) -> Self {
        let Some(name) = tokens.word(range.start) else { return Self::Unknown };
        let operands = || {
            let parts = tokens.inside(range.start + 1).map(|inside| tokens.list(inside)).unwrap_or_default();
            parts.into_iter().map(|part| Self::parse(tokens, part)).collect()
        };
        match (name, range.len()) {
            ("true", 1) => Self::ALWAYS,
            ("false", 1) => Self::NEVER,
            (_, 1) => Self::Option(name.to_owned()),
            ("all", _) => Self::All(operands()),
            ("any", _) => Self::Any(operands()),
            ("not", _) => Self::All(operands()).negated(),
            _ => match tokens.string(range.start + 2) {
                Some(value) => Self::Option(format!("{name}=\"{value}\"")),
                None => Self::Unknown,
            },
        }
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn and(self, other: Self) -> Self {
        if self == Self::ALWAYS { other } else { Self::All(vec![self, other]) }
    }

    /// Whether the condition can hold when ctxcov builds the code without `cfg(test)`.
    ///
    /// `options` are the `cfg` options of one build. With `None`, every other option may be on or off.
    pub fn may_hold_outside_tests(&self, options: Option<&BTreeSet<String>>) -> bool {
        let value = self.evaluate(&|option| match option {
            "test" | "doctest" => Some(false),
            "ctxcov" => Some(true),
            _ => options.map(|options| options.contains(option)),
        });
        value != Some(false)
    }

    /// Evaluates in three-valued logic, where `None` means unknown: `any(unknown, true)` is true.
    pub fn evaluate(&self, value_of: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
        let evaluate = |operand: &Self| operand.evaluate(value_of);
        match self {
            Self::Option(option) => value_of(option),
            Self::All(operands) => operands.iter().map(evaluate).fold(Some(true), both),
            Self::Any(operands) => operands.iter().map(evaluate).fold(Some(false), either),
            Self::Not(operand) => evaluate(operand).map(|value| !value),
            Self::Unknown => None,
        }
    }

    /// Whether setting `option` makes the condition false, as `a` does `not(a)`.
    /// A condition that is always false does not count.
    pub fn is_falsified_by(&self, option: &str) -> bool {
        let is_false_with_option = self.evaluate(&|name| (name == option).then_some(true)) == Some(false);
        is_false_with_option && self.evaluate(&|_| None).is_none()
    }

    pub fn mentions_tests(&self) -> bool {
        match self {
            Self::Option(option) => option == "test" || option == "doctest",
            Self::All(operands) | Self::Any(operands) => operands.iter().any(Self::mentions_tests),
            Self::Not(operand) => operand.mentions_tests(),
            Self::Unknown => false,
        }
    }
}

/// `&&` in three-valued logic.
fn both(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    match (left, right) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (Some(true), Some(true)) => Some(true),
        _ => None,
    }
}

/// `||` in three-valued logic.
fn either(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    match (left, right) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (Some(false), Some(false)) => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(predicate: &str) -> Condition {
        let tokens = Tokens::lex(predicate).unwrap();
        Condition::parse(&tokens, 0..tokens.len())
    }

    #[test]
    fn an_unknown_operand_matters_only_if_no_other_decides() {
        let value_of = |option: &str| match option {
            "on" | "feature=\"std\"" => Some(true),
            "off" => Some(false),
            _ => None,
        };
        for (predicate, expected) in [
            ("all(on, feature = \"std\", true)", Some(true)),
            ("all(on, unknown)", None),
            ("all(unknown, off)", Some(false)),
            ("any(off, false)", Some(false)),
            ("any(off, $meta)", None),
            ("any(unknown, on)", Some(true)),
            ("not(off)", Some(true)),
            ("not(feature = $name)", None),
        ] {
            assert_eq!(parse(predicate).evaluate(&value_of), expected, "{predicate}");
        }
    }

    #[test]
    fn an_option_falsifies_only_a_condition_that_depends_on_it() {
        let predicates = ["not(a)", "all(b, not(a))", "any(b, not(a))", "a", "false"];
        assert_eq!(predicates.map(|text| parse(text).is_falsified_by("a")), [true, true, false, false, false]);
    }
}
