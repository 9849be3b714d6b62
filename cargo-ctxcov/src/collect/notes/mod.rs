//! Lists the code that was compiled and should have goals, but has none or only some.
//!
//! The assembler sorts the notes and drops repeats, so their order here does not matter.

mod fallbacks;
mod files;
mod mentions;
mod missed;
mod unmarked;

pub use files::unknown_files;

use super::builder::RunBuilder;
use super::compiled::Compiled;
use super::contexts::Implementors;
use super::functions::Functions;
use crate::build::weaving::Corrections;
use crate::source::DeclarationId;
use ctxcov_protocol::manifest::Record;
use std::collections::HashSet;

/// Adds all notes except those on [`unknown_files`]. The caller adds those, because they need a file to be read.
pub fn add(
    compiled: &Compiled,
    corrections: &Corrections,
    functions: &Functions,
    implementors: &Implementors,
    builder: &mut RunBuilder,
) {
    fallbacks::add_macro_notes(compiled, corrections, builder);
    fallbacks::note_disabled_probes(&functions.measured, compiled, corrections, builder);
    let units_by_file = files::units_by_file(compiled);
    files::note_unreadable(&units_by_file, compiled, builder);
    let seen_by_macro = seen_by_macro(compiled, functions);
    unmarked::note_declarations(compiled, &units_by_file, &seen_by_macro, implementors, builder);
    unmarked::note_uncounted_assertions(compiled, builder);
    missed::note_items(compiled, &seen_by_macro, builder);
}

/// The functions that `weave` wove or chose to leave alone. It has already written any note that they need.
fn seen_by_macro(compiled: &Compiled, functions: &Functions) -> HashSet<DeclarationId> {
    let left_alone = compiled.records.iter().filter_map(|unit_record| match unit_record.record {
        Record::NotWoven(body) => compiled.function_with_name_or_body_at(body),
        _ => None,
    });
    functions.woven.iter().copied().chain(left_alone).collect()
}
