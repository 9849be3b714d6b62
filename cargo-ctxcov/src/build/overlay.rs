//! The edited copy of the source that rustc compiles, and the way back from its positions to the user's.

use super::folders::Folders;
use super::mirror;
use crate::source::{Location, Position, SourceFile, SourceId, Sources, Text};
use crate::workspace::Workspace;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use ctxcov_protocol::names::RUNTIME_CRATE;
use std::ops::Range;

/// Puts `text` in place of some bytes of a source file.
///
/// Unless the edit is a mutant's patch, `text` has as many line ends as those bytes, so line numbers do not change.
#[derive(Clone)]
pub struct Edit<Tag = ()> {
    pub bytes: Range<usize>,
    pub text: String,
    /// Tells what to blame for a compile error in `text`.
    pub tag: Option<Tag>,
}

impl Edit {
    pub fn insertion(offset: usize, text: String) -> Self {
        Self { bytes: offset..offset, text, tag: None }
    }
}

/// Every source file of the workspace, with edits.
pub struct Overlay<'a, Tag = ()> {
    pub sources: &'a Sources,
    workspace_root: Utf8PathBuf,
    /// By [`SourceId`].
    files: Vec<EditedFile<Tag>>,
}

struct EditedFile<Tag> {
    text: Text,
    /// In the order of the text.
    edits: Vec<AppliedEdit<Tag>>,
}

/// Where an [`Edit`] ended up.
pub struct AppliedEdit<Tag> {
    overlay_bytes: Range<usize>,
    original_bytes: Range<usize>,
    pub tag: Option<Tag>,
}

impl<'a, Tag: Copy> Overlay<'a, Tag> {
    /// `edits` gives the edits for one file. An edit that starts inside another edit is dropped.
    pub fn new(
        sources: &'a Sources,
        workspace_root: &Utf8Path,
        mut edits: impl FnMut(SourceId) -> Vec<Edit<Tag>>,
    ) -> Self {
        let files = sources.ids().map(|id| {
            let file = &sources[id];
            let mut edits = edits(id);
            edits.extend(blank_unstable_annotations(file));
            edits.extend(redirect_included_sources(sources, file));
            edits.extend(link_runtime(file));
            EditedFile::new(file.tokens.text.as_str(), edits)
        });
        Self { sources, workspace_root: workspace_root.to_owned(), files: files.collect() }
    }

    /// The file's text with its edits.
    pub fn text(&self, file: SourceId) -> &str {
        self.files[file.0].text.as_str()
    }

    /// Brings the overlay on disk up to date. A file that ctxcov cannot read is linked, and so compiled as it is.
    pub fn write(&self, overlay_root: &Utf8Path, workspace: &Workspace) -> Result<()> {
        let readable = self.sources.ids().filter(|id| self.sources[*id].unreadable.is_none());
        let copies = readable.map(|id| (self.sources[id].path.as_path(), self.text(id))).collect();
        mirror::update(overlay_root, &Folders::of(workspace), self.sources, &copies)
    }

    /// The file that rustc calls by this name.
    pub fn file(&self, name: &str) -> Option<SourceId> {
        self.sources.find(&self.workspace_root.join(name))
    }

    /// Maps a position in the overlay to the user's source. A position inside an edit maps to the start of the edit.
    pub fn location(&self, file: SourceId, position: Position) -> Location {
        let edited = &self.files[file.0];
        let offset = edited.text.offset(position);
        let original_offset = match edited.last_edit_up_to(offset) {
            Some(edit) if offset < edit.overlay_bytes.end => edit.original_bytes.start,
            Some(edit) => edit.original_bytes.end + (offset - edit.overlay_bytes.end),
            None => offset,
        };
        Location { file, offset: original_offset }
    }

    /// The edit whose text holds a position that rustc gave.
    pub fn edit_at(&self, file: SourceId, position: Position) -> Option<&AppliedEdit<Tag>> {
        let edited = &self.files[file.0];
        let offset = edited.text.offset(position);
        edited.last_edit_up_to(offset).filter(|edit| offset < edit.overlay_bytes.end)
    }
}

impl<Tag> EditedFile<Tag> {
    fn new(original: &str, mut edits: Vec<Edit<Tag>>) -> Self {
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        let mut text = String::with_capacity(original.len());
        let mut applied = Vec::new();
        let mut consumed_bytes = 0;
        for edit in edits {
            if edit.bytes.start < consumed_bytes {
                continue;
            }
            text.push_str(&original[consumed_bytes..edit.bytes.start]);
            consumed_bytes = edit.bytes.end;
            let start = text.len();
            text.push_str(&edit.text);
            applied.push(AppliedEdit { overlay_bytes: start..text.len(), original_bytes: edit.bytes, tag: edit.tag });
        }
        text.push_str(&original[consumed_bytes..]);
        Self { text: Text::new(&text), edits: applied }
    }

    /// The last edit that starts at or before this byte of the overlay.
    fn last_edit_up_to(&self, offset: usize) -> Option<&AppliedEdit<Tag>> {
        let count = self.edits.partition_point(|edit| edit.overlay_bytes.start <= offset);
        self.edits[..count].last()
    }
}

/// These `bytes` of a file's `text`, with the `edits`, which must lie in them.
pub fn edited<Tag>(text: &str, bytes: Range<usize>, edits: Vec<Edit<Tag>>) -> String {
    let from_start =
        |edit: Edit<Tag>| Edit { bytes: edit.bytes.start - bytes.start..edit.bytes.end - bytes.start, ..edit };
    let edits = edits.into_iter().map(from_start).collect();
    EditedFile::new(&text[bytes], edits).text.as_str().to_owned()
}

/// Puts spaces in place of each `skip` attribute that stands where stable Rust allows no attribute macro.
fn blank_unstable_annotations<Tag>(file: &SourceFile) -> impl Iterator<Item = Edit<Tag>> {
    file.outline.unstable_annotations.iter().map(|bytes| {
        let annotation = &file.tokens.text.as_str()[bytes.clone()];
        let blanks = annotation.chars().map(|character| if character == '\n' { '\n' } else { ' ' });
        Edit { bytes: bytes.clone(), text: blanks.collect(), tag: None }
    })
}

/// Makes `include_str!("lib.rs")` name the user's file, so that a program which reads its own source sees no edits.
fn redirect_included_sources<Tag>(sources: &Sources, file: &SourceFile) -> impl Iterator<Item = Edit<Tag>> {
    file.outline.included_data.iter().filter_map(|(bytes, path)| {
        // Replacing a literal of several lines would change the line numbers below it.
        if file.tokens.text.as_str()[bytes.clone()].contains('\n') {
            return None;
        }
        let included = sources.find(&file.path.parent()?.join(path))?;
        Some(Edit { bytes: bytes.clone(), text: format!("{:?}", sources[included].path.as_str()), tag: None })
    })
}

/// Links the runtime into each test binary. Even a test that reaches no probe then opens its hit map, which shows
/// that it was measured.
fn link_runtime<Tag>(file: &SourceFile) -> Option<Edit<Tag>> {
    let end = file.tokens.text.as_str().len();
    let text = format!("\n#[cfg(test)] extern crate {RUNTIME_CRATE} as _;");
    file.is_crate_root().then(|| Edit { bytes: end..end, text, tag: None })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::sources;

    const ROOT: SourceId = SourceId(0);

    fn replacement(bytes: Range<usize>, text: &str) -> Edit {
        Edit { bytes, text: text.to_owned(), tag: None }
    }

    #[test]
    fn edits_are_applied_in_the_order_of_the_text_and_a_nested_one_is_dropped() {
        let edits =
            vec![replacement(4..6, "E"), replacement(1..4, "B"), replacement(2..3, "C"), replacement(1..1, "A")];
        assert_eq!(EditedFile::new("0123456", edits).text.as_str(), "0ABE6");
    }

    #[test]
    fn a_position_leads_back_to_the_users_byte() {
        let sources = sources(&[("lib.rs", "fn f() {}")]);
        let overlay = Overlay::new(&sources, "/project".into(), |_| vec![replacement(3..4, "long")]);
        // The overlay reads `fn long() {}`.
        for (column, offset, is_in_edit) in [(3, 2, false), (4, 3, true), (7, 3, true), (8, 4, false), (11, 7, false)] {
            let position = Position { line: 1, column };
            assert_eq!(overlay.location(ROOT, position).offset, offset, "column {column}");
            assert_eq!(overlay.edit_at(ROOT, position).is_some(), is_in_edit, "column {column}");
        }
    }

    #[test]
    fn only_a_crate_root_links_the_runtime_and_included_source_is_the_users() {
        let module = r#"const A: [&str; 2] = [include_str!("lib.rs"), include_str!("data.txt")];"#;
        let sources = sources(&[("lib.rs", "mod a;"), ("a.rs", module)]);
        let overlay: Overlay = Overlay::new(&sources, "/project".into(), |_| Vec::new());
        assert_eq!(overlay.text(ROOT), "mod a;\n#[cfg(test)] extern crate __ctxcov_runtime as _;");
        assert_eq!(overlay.text(overlay.file("a.rs").unwrap()), module.replace("lib.rs", "/project/lib.rs"));
    }
}
