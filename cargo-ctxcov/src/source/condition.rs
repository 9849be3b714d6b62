//! `cfg` predicates, kept until a build says which options hold.

use super::tokens::Tokens;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// As `rustc --print cfg` writes it.
    Option(String),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    /// A macro's `$meta`, say.
    Unknown,
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());
    pub const NEVER: Self = Self::Any(Vec::new());

    pub fn parse(tokens: &Tokens, range: Range<usize>) -> Self {
        let (Some(name), next) = (tokens.word(range.start), range.start + 1) else { return Self::Unknown };
        let operands = || {
            tokens
                .inside(next)
                .into_iter()
                .flat_map(|inside| tokens.list(inside))
                .map(|part| Self::parse(tokens, part))
                .collect()
        };
        match (name, range.len()) {
            ("true", 1) => Self::ALWAYS,
            ("false", 1) => Self::NEVER,
            (_, 1) => Self::Option(name.to_owned()),
            ("all", _) => Self::All(operands()),
            ("any", _) => Self::Any(operands()),
            ("not", _) => Self::All(operands()).negated(),
            _ => tokens.string(next + 1).map_or(Self::Unknown, |value| Self::Option(format!("{name}=\"{value}\""))),
        }
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn and(self, other: Self) -> Self {
        if self == Self::ALWAYS { other } else { Self::All(vec![self, other]) }
    }

    /// Whether it can hold outside tests, in a build with these options or, without them, in any.
    pub fn may_hold_outside_tests(&self, options: Option<&BTreeSet<String>>) -> bool {
        let value = self.evaluate(&|option| match option {
            "test" | "doctest" => Some(false),
            "ctxcov" => Some(true),
            _ => options.map(|options| options.contains(option)),
        });
        value != Some(false)
    }

    /// Three-valued: nothing stands for "cannot tell".
    pub fn evaluate(&self, value_of: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
        let settle = |operands: &[Self], decisive: bool| {
            let values: Vec<_> = operands.iter().map(|operand| operand.evaluate(value_of)).collect();
            if values.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!values.contains(&None)).then_some(!decisive)
            }
        };
        match self {
            Self::Option(option) => value_of(option),
            Self::All(operands) => settle(operands, false),
            Self::Any(operands) => settle(operands, true),
            Self::Not(operand) => operand.evaluate(value_of).map(|value| !value),
            Self::Unknown => None,
        }
    }

    /// Whether setting the option is enough to make it false.
    pub fn is_left_out_by(&self, option: &str) -> bool {
        self.evaluate(&|name| (name == option).then_some(true)) == Some(false) && self.evaluate(&|_| None).is_none()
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
