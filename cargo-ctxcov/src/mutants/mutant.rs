//! A mutant, and all else that a search for mutants finds.

use super::formulas::{Comparable, Variant};
use super::operator::Operator;
use super::switch_site::SwitchSite;
use crate::source::{DeclarationId, Location, SourceId, Sources};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// One patch of one file.
pub struct Mutant {
    /// Stays the same when the file is reformatted, or edited elsewhere.
    pub id: String,
    pub file: SourceId,
    /// What the patch replaces.
    pub bytes: Range<usize>,
    /// The offset at which to look up the mutant's `cfg` attributes and skips. For a mutant of a whole body this is the
    /// opening brace, so that an attribute on the first statement does not count.
    pub anchor: usize,
    pub replacement: String,
    pub operator: &'static Operator,
    /// The name of the function or other item that the mutant is in.
    pub item: String,
    /// The function that the mutant is in.
    pub function: Option<DeclarationId>,
    /// Where the mutant's switch goes.
    pub switch_site: SwitchSite,
    /// Whether the code may run at compile time, when no switch is on.
    pub acts_at_compile_time: bool,
    /// `None` if the mutant's value cannot be compared with the original's.
    pub comparable: Option<Comparable>,
}

/// A place where calls and loop turns are counted, to detect a test that runs away.
#[derive(Clone, Debug)]
pub enum Turn {
    /// The offset at which a block's statements start.
    Block(usize),
    /// The body of a closure, where that is not a block.
    Closure(Range<usize>),
}

/// Tells the user about code that lacks mutants.
#[derive(Clone, Debug)]
pub struct Note {
    pub location: Location,
    pub extent: Extent,
    pub reason: String,
}

/// Whether the code that a [`Note`] names lacks all its mutants, or some.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The item, or the input of the macro call, has no mutants at all.
    Whole,
    /// Only some kinds of mutant are missing.
    Partial,
}

/// The value of a constant or static inside a macro. The macro may leave it out of the build.
pub struct Initialiser {
    pub file: SourceId,
    pub bytes: Range<usize>,
}

/// The mutants, and the other places that the mutation build edits.
#[derive(Default)]
pub struct Found {
    /// In the order of their files' paths, and then of the source.
    pub mutants: Vec<Mutant>,
    pub turns: HashMap<SourceId, Vec<Turn>>,
    /// For each function, the offset at which a first statement can be inserted.
    pub entries: HashMap<DeclarationId, usize>,
    /// The values of constants and statics inside macros, if they have mutants.
    pub initialisers: Vec<Initialiser>,
    /// The `const fn`s that the compiler seems to evaluate.
    pub evaluated: BTreeSet<DeclarationId>,
    /// Code that lacks mutants, and why.
    pub notes: Vec<Note>,
}

impl Found {
    /// Whether a mutation build records each call of the function.
    pub fn records_calls_of(&self, function: DeclarationId) -> bool {
        let turns = self.turns.get(&function.file).map(Vec::as_slice).unwrap_or_default();
        let is_counted = |entry: &usize| turns.iter().any(|turn| matches!(turn, Turn::Block(start) if start == entry));
        self.entries.get(&function).is_some_and(is_counted)
    }
}

impl Mutant {
    pub fn is_revert(&self) -> bool {
        self.operator.name == super::revert::OPERATOR.name
    }

    pub fn variant(&self) -> Option<&Variant> {
        match &self.comparable {
            Some(Comparable::Formula(variant)) => Some(variant),
            _ => None,
        }
    }

    /// The text that the patch replaces.
    pub fn original<'a>(&self, sources: &'a Sources) -> &'a str {
        &sources[self.file].tokens.text.as_str()[self.bytes.clone()]
    }

    /// The bytes `around` the mutant in its file's `text`, with the patch applied.
    pub fn patched(&self, text: &str, around: Range<usize>) -> String {
        [&text[around.start..self.bytes.start], &self.replacement, &text[self.bytes.end..around.end]].concat()
    }
}
