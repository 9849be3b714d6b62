//! What is known of a value, and of the path that leads to a point of the code.

use crate::source::DeclarationId;

/// A reference has the value that it points to.
#[derive(Clone, PartialEq, Debug)]
pub enum Value {
    /// There is none, because the code that would make it does not run.
    Never,
    Bool(bool),
    Variant(Variant),
    Tuple(Vec<Value>),
    Unknown,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Variant {
    pub family: Family,
    pub name: String,
    /// Known only for a `Some`.
    pub content: Option<Box<Value>>,
    /// Whether it was read from the object. A variant that the code names may belong to a namesake of another enum.
    pub is_state: bool,
}

/// The enum that a variant belongs to.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Family {
    Declared(DeclarationId),
    OptionOrResult,
}

pub const OPTION_AND_RESULT_VARIANTS: [&str; 4] = ["Some", "None", "Ok", "Err"];

impl Value {
    pub fn variant(declaration: DeclarationId, name: &str) -> Self {
        Self::Variant(Variant {
            family: Family::Declared(declaration),
            name: name.to_owned(),
            content: None,
            is_state: true,
        })
    }

    pub fn some(content: Self) -> Self {
        Self::Variant(Variant {
            family: Family::OptionOrResult,
            name: "Some".to_owned(),
            content: Some(content.into()),
            is_state: true,
        })
    }

    /// What is known of a value that is one of the two.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, value) | (value, Self::Never) => value,
            (Self::Tuple(ones), Self::Tuple(others)) if ones.len() == others.len() => {
                Self::Tuple(ones.into_iter().zip(others).map(|(one, other)| one.join(other)).collect())
            }
            (one, other) if one == other => one,
            _ => Self::Unknown,
        }
    }

    /// `None` if it may be either.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => None,
        }
    }
}

/// Where two paths meet, the greater variant holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Flow {
    Unreachable,
    /// The object is still in the state in which the method was entered.
    SameState,
    AnyState,
}

impl Flow {
    /// The flows into the two sides of a decision, the true side first. `truth` is `None` if either may be taken.
    pub fn split(self, truth: Option<bool>) -> [Self; 2] {
        [true, false].map(|side| if truth == Some(!side) { Self::Unreachable } else { self })
    }
}
