//! Searches the pieces of all chosen files in parallel, and puts the results in order.

use super::compile_time::evaluated_functions;
use super::mutant::{Found, Mutant};
use super::selection::Selection;
use super::{ids, parse, pieces};
use crate::source::{SourceId, Sources};
use itertools::Itertools;
use rayon::prelude::*;

/// The stack size of the threads that parse. syn recurses, so a long chain of operators would overflow the default.
const STACK_BYTES: usize = 256 << 20;

/// What is wanted of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Nothing,
    /// Only the places for counters, which are then the same whatever a diff touches.
    Counters,
    Mutants,
}

/// Finds the mutants in the wanted files, except in test code. The `reverts` are put in their places among them.
pub fn find(
    sources: &Sources,
    selection: &Selection,
    reverts: Vec<Mutant>,
    wanted: impl Fn(SourceId) -> Wanted + Sync,
) -> Found {
    let macros = sources.macros();
    let evaluated = evaluated_functions(sources, Vec::new());
    let files =
        sources.ids().filter(|file| wanted(*file) != Wanted::Nothing).sorted_by_key(|file| &sources[*file].path);
    let pieces = files.flat_map(|file| pieces::of_file(sources, file)).collect_vec();

    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("threads can be started");
    let no_operators = Selection { operators: Vec::new(), errors: Vec::new(), ..*selection };
    let examine = |piece: &pieces::Piece| match wanted(piece.file) {
        Wanted::Mutants => parse::examine(piece, sources, &macros, selection),
        _ => Found { notes: Vec::new(), ..parse::examine(piece, sources, &macros, &no_operators) },
    };
    let by_piece: Vec<Found> = pool.install(|| pieces.par_iter().map(examine).collect());

    let mut all = Found { evaluated, ..Found::default() };
    for (piece, found) in pieces.iter().zip(by_piece) {
        all.mutants.extend(found.mutants);
        all.turns.entry(piece.file).or_default().extend(found.turns.into_values().flatten());
        all.entries.extend(found.entries);
        all.notes.extend(found.notes);
        all.initialisers.extend(found.initialisers);
    }
    all.mutants.extend(reverts);
    all.mutants.sort_by_key(|mutant| (&sources[mutant.file].path, mutant.bytes.start));
    for mutant in &mut all.mutants {
        mutant.acts_at_compile_time |= mutant.function.is_some_and(|function| all.evaluated.contains(&function));
    }
    ids::number_duplicates(&mut all.mutants);
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::sources;

    #[test]
    fn mutants_of_the_chosen_files_come_in_the_order_of_paths_and_then_of_the_source() {
        let sources = sources(&[
            ("lib.rs", "mod a; mod b; fn outer() { fn inner() { !x } !y }"),
            ("a.rs", "fn in_a() { !x }"),
            ("b.rs", "fn in_b() { !x }"),
        ]);
        let selection = Selection::new(&["unary".to_owned()], Vec::new());
        let wanted =
            |file: SourceId| if sources[file].path.ends_with("b.rs") { Wanted::Counters } else { Wanted::Mutants };
        let found = find(&sources, &selection, Vec::new(), wanted);
        assert_eq!(found.entries.len(), 4);
        assert_eq!(found.mutants.iter().map(|mutant| &mutant.item).collect_vec(), ["in_a", "inner", "outer"]);
    }
}
