//! The output of the stage: a run under construction. It turns locations in the source into the run's places.

use super::source_digest::with_unix_line_ends;
use crate::run::{Assembler, File, FileId, Note, Place};
use crate::source::{Location, SourceId, Sources};
use crate::workspace::Workspace;
use camino::{Utf8Path, Utf8PathBuf};
use ctxcov_protocol::manifest::Measured;
use std::collections::HashMap;

pub struct RunBuilder<'a> {
    pub assembler: Assembler,
    workspace: &'a Workspace,
    sources: &'a Sources,
    file_ids: HashMap<SourceId, FileId>,
}

impl<'a> RunBuilder<'a> {
    pub fn new(workspace: &'a Workspace, sources: &'a Sources) -> Self {
        Self { assembler: Assembler::default(), workspace, sources, file_ids: HashMap::new() }
    }

    /// The place of the bytes from `start` up to `end_offset`. This adds their file to the run.
    pub fn place(&mut self, start: Location, end_offset: usize) -> Place {
        let file = self.add_file(start.file);
        let text = &self.sources[start.file].tokens.text;
        let position = text.position(start.offset);
        let end_line = text.last_line_of(&(start.offset..end_offset));
        Place { file, line: position.line, column: position.column, end_line }
    }

    /// A place that ends on the line where it starts.
    pub fn one_line_place(&mut self, start: Location) -> Place {
        self.place(start, start.offset)
    }

    /// `None` if the run has no place in this file.
    pub fn file_id(&self, file: SourceId) -> Option<FileId> {
        self.file_ids.get(&file).copied()
    }

    /// A file's path as the run has it, from the workspace's root.
    pub fn path_of(&self, file: SourceId) -> Utf8PathBuf {
        self.workspace.relative(&self.sources[file].path)
    }

    fn add_file(&mut self, id: SourceId) -> FileId {
        if let Some(known) = self.file_id(id) {
            return known;
        }
        let source = &self.sources[id];
        let path = self.path_of(id);
        let added = self.assembler.file(path.as_str(), || File {
            path: path.to_string(),
            package: source.package().to_owned(),
            text: with_unix_line_ends(source.tokens.text.as_str()),
            has_byte_order_mark: false,
        });
        self.file_ids.insert(id, added);
        added
    }

    /// Tells the user that the code at `location` lacks some or all of its goals.
    pub fn note(&mut self, location: Location, measured: Measured, reason: String) {
        let file = &self.sources[location.file];
        self.note_line(&file.path, file.tokens.text.line_of(location.offset), file.package(), measured, reason);
    }

    /// As [`Self::note`], for a file that has no tokens to point at.
    pub fn note_line(&mut self, path: &Utf8Path, line: u32, package: &str, measured: Measured, reason: String) {
        let file = self.workspace.relative(path).into_string();
        let partly = measured == Measured::Partly;
        self.assembler.run.notes.push(Note { file, line, package: package.to_owned(), partly, reason });
    }
}
