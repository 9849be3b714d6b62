//! The mutants of the source: each is a patch, and most can also be put behind a switch.

mod captures;
mod cargo_mutants_names;
mod carriers;
mod compile_time;
mod finder;
mod macro_calls;
pub mod operators;
mod pieces;
#[cfg(test)]
mod tests;
mod walk;

pub use compile_time::evaluated_functions;
pub use operators::{Operator, Selection};

use crate::source::{DeclarationId, SourceId, Sources, Spot};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

pub struct Mutant {
    /// Edits elsewhere leave it as it is.
    pub id: String,
    pub file: SourceId,
    /// What the patch replaces.
    pub bytes: Range<usize>,
    /// The offset whose `cfg` attributes and skips apply. A whole body does not go by those of its first statement.
    pub anchor: usize,
    pub replacement: String,
    pub operator: &'static Operator,
    /// The name of the function or other item that it is in.
    pub item: String,
    /// The function that it is in.
    pub function: Option<DeclarationId>,
    pub carrier: Carrier,
    /// Whether the compiler may run the code, where no switch is on.
    pub acts_at_compile_time: bool,
}

/// How a mutant gets into the one build that holds them all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Carrier {
    /// A switch between this expression and a patched copy of it.
    Expression { start: usize, end: usize, wrapping: Wrapping },
    /// A switch around this statement, which the patch deletes.
    Statement { start: usize, end: usize },
    /// A guard, put after this pattern, on an arm that the patch deletes.
    Arm { pattern_end: usize },
    /// An early `return` at the start of its function.
    Body,
    /// A patched copy of this constant's value, which the compiler evaluates and, if it can, compares with the original.
    Constant { start: usize, end: usize, type_name: String, is_comparable: bool },
    /// Only a build with the patch itself can tell.
    None,
    /// The patched text is no Rust.
    Unparsable,
}

/// What a `match` needs around it, to stand where an expression did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wrapping {
    Nothing,
    Parentheses,
    Braces,
}

/// A place where calls and loop turns are counted.
#[derive(Clone, Debug)]
pub enum Turn {
    /// The start of a block's statements.
    Block(usize),
    /// A closure's body that is no block.
    Closure(Range<usize>),
}

#[derive(Default)]
pub struct Found {
    /// In the order of their files' paths, and then of the source.
    pub mutants: Vec<Mutant>,
    pub turns: HashMap<SourceId, Vec<Turn>>,
    /// Where a statement can be put first in each function.
    pub entries: HashMap<DeclarationId, usize>,
    /// The values of the constants and statics that are in a macro, which may leave them out.
    pub initialisers: Vec<(SourceId, Range<usize>)>,
    /// The `const fn`s that the compiler seems to run.
    pub evaluated: BTreeSet<DeclarationId>,
    /// Code that has no mutants, and why.
    pub notes: Vec<(Spot, String)>,
}

impl Mutant {
    pub fn original<'a>(&self, sources: &'a Sources) -> &'a str {
        &sources[self.file].tokens.text.as_str()[self.bytes.clone()]
    }

    /// Some bytes around the mutant, with its patch applied.
    pub fn patched(&self, text: &str, around: Range<usize>) -> String {
        [&text[around.start..self.bytes.start], &self.replacement, &text[self.bytes.end..around.end]].concat()
    }
}

/// Finds the mutants in the chosen files, test code aside.
pub fn find(sources: &Sources, selection: &Selection, is_chosen: impl Fn(SourceId) -> bool) -> Found {
    let (macros, evaluated) = (sources.macros(), evaluated_functions(sources, Vec::new()));
    let pieces = sources
        .ids()
        .filter(|file| is_chosen(*file))
        .sorted_by_key(|file| &sources[*file].path)
        .flat_map(|file| pieces::of_file(sources, file))
        .collect::<Vec<_>>();
    // syn recurses, and a long chain of operators is deep.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(256 << 20).build().expect("threads can be started");
    let each: Vec<_> = pool
        .install(|| pieces.par_iter().map(|piece| (piece.file, piece.examine(sources, &macros, selection))).collect());

    let mut all = Found::default();
    for (file, found) in each {
        all.mutants.extend(found.mutants);
        all.turns.entry(file).or_default().extend(found.turns.into_values().flatten());
        all.entries.extend(found.entries);
        all.notes.extend(found.notes);
        all.initialisers.extend(found.initialisers);
    }
    for in_file in all.mutants.chunk_by_mut(|one, other| one.file == other.file) {
        in_file.sort_by_key(|mutant| mutant.bytes.start);
    }
    let mut alike = HashMap::new();
    for mutant in &mut all.mutants {
        mutant.acts_at_compile_time |= mutant.function.is_some_and(|function| evaluated.contains(&function));
        match *alike.entry(mutant.id.clone()).and_modify(|count| *count += 1).or_insert(0) {
            0 => {}
            before => mutant.id = format!("{}.{before}", mutant.id),
        }
    }
    Found { evaluated, ..all }
}
