//! Where a mutant's switch goes, in the one build that holds all mutants.

use std::ops::Range;

/// Where a mutant's switch goes, or why it has none. Offsets are bytes of the file.
///
/// Mutants with equal sites share a switch. Switches are numbered in the order of these variants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SwitchSite {
    /// A switch between this expression and a patched copy of it.
    Expression { start: usize, end: usize, wrapping: Wrapping },
    /// A switch around this statement, which the patch deletes.
    Statement { start: usize, end: usize },
    /// A guard after this pattern, on an arm that the patch deletes.
    Arm { pattern_end: usize },
    /// An early `return` at the start of the function.
    Body,
    /// As [`Self::Body`], in a function that returns `impl Iterator`. The patch's iterator has another type than the
    /// original's, so both go into one enum. `end` is where the body's statements end.
    IteratorBody { end: usize, container: Container },
    /// An early `return` of a patched copy of the whole body, whose statements are at `start..end`.
    /// It serves where no smaller switch would mean what the patch does.
    BodyCopy { start: usize, end: usize },
    /// A patched copy of this constant's value, which the compiler evaluates.
    /// If the type `is_comparable`, the compiler also compares the copy with the original.
    Constant { start: usize, end: usize, type_name: String, is_comparable: bool },
    /// No switch can stand for the patch, so the mutant needs a build of its own.
    None,
    /// The patched text is not Rust.
    Unparsable,
}

/// What a function returns its `impl Iterator` in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Container {
    Nothing,
    Option,
    Result,
}

/// What a switch, which is a `match`, needs around it to stand where an expression did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wrapping {
    Nothing,
    Parentheses,
    Braces,
}

impl SwitchSite {
    pub fn expression(bytes: Range<usize>, wrapping: Wrapping) -> Self {
        Self::Expression { start: bytes.start, end: bytes.end, wrapping }
    }

    /// The bytes that the switch encloses, or `None` if it encloses no code.
    pub fn enclosed(&self) -> Option<Range<usize>> {
        match *self {
            Self::Expression { start, end, .. }
            | Self::Statement { start, end }
            | Self::Constant { start, end, .. } => Some(start..end),
            Self::Arm { .. }
            | Self::Body
            | Self::IteratorBody { .. }
            | Self::BodyCopy { .. }
            | Self::None
            | Self::Unparsable => None,
        }
    }
}
