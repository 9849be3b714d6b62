//! Notes on whole files that rustc compiled and ctxcov could not find or read.

use crate::build::Unit;
use crate::collect::builder::RunBuilder;
use crate::collect::compiled::Compiled;
use crate::files;
use crate::source::{SourceId, Sources};
use crate::workspace::Workspace;
use camino::{Utf8Path, Utf8PathBuf};
use ctxcov_protocol::manifest::Measured;
use std::collections::{HashMap, HashSet};

/// The builds of libraries and binaries in which rustc read each file.
pub type UnitsByFile<'a> = HashMap<SourceId, Vec<&'a Unit>>;

pub fn units_by_file<'a>(compiled: &Compiled<'a>) -> UnitsByFile<'a> {
    let mut units = UnitsByFile::new();
    for unit in compiled.library_and_binary_units() {
        for file in unit.report.inputs.iter().filter_map(|path| compiled.sources.find(path)) {
            units.entry(file).or_default().push(unit);
        }
    }
    units
}

pub fn note_unreadable(units_by_file: &UnitsByFile, compiled: &Compiled, builder: &mut RunBuilder) {
    for file in units_by_file.keys().map(|id| &compiled.sources[*id]) {
        if let Some(unreadable) = &file.unreadable
            && file.has_goals(0, None)
        {
            let reason = unreadable.reason.clone();
            builder.note_line(&file.path, unreadable.line, file.package(), Measured::NotAtAll, reason);
        }
    }
}

/// A Rust file of the workspace that rustc read, but to which no `mod` or `include!` led ctxcov.
pub struct UnknownFile<'a> {
    pub path: &'a Utf8Path,
    package: &'a str,
}

impl UnknownFile<'_> {
    /// Adds a note unless the file has no functions. A table of constants, say, would have had no goals anyway.
    pub fn note_if_it_has_functions(&self, text: &str, builder: &mut RunBuilder) {
        if text.contains("fn ") {
            let reason = "ctxcov cannot follow the path to this file, which a macro computes".to_owned();
            builder.note_line(self.path, 1, self.package, Measured::NotAtAll, reason);
        }
    }
}

/// Every [`UnknownFile`], except generated files and those that `include_str!` or `include_bytes!` reads.
pub fn unknown_files<'a>(compiled: &Compiled<'a>, workspace: &Workspace) -> Vec<UnknownFile<'a>> {
    let data_files = included_as_data(compiled.sources);
    let mut unknown = Vec::new();
    for unit in compiled.library_and_binary_units() {
        for path in &unit.report.inputs {
            if compiled.sources.find(path).is_none() && is_users_source(path, workspace) && !data_files.contains(path) {
                unknown.push(UnknownFile { path, package: &unit.package });
            }
        }
    }
    unknown
}

fn is_users_source(path: &Utf8Path, workspace: &Workspace) -> bool {
    path.extension() == Some("rs")
        && path.starts_with(&workspace.root)
        && !path.starts_with(&workspace.build_folder)
        && !path.starts_with(&workspace.target_folder)
}

/// The files that an `include_str!` or `include_bytes!` names.
fn included_as_data(sources: &Sources) -> HashSet<Utf8PathBuf> {
    let mut paths = HashSet::new();
    for file in &sources.files {
        let Some(folder) = file.path.parent() else { continue };
        paths.extend(file.outline.included_data.iter().map(|(_, path)| files::normalised(&folder.join(path))));
    }
    paths
}
