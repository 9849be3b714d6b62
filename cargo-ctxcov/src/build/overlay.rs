//! The edited copy of the source that rustc compiles, and the way back from its positions to the user's.

use super::mirror;
use crate::source::{Position, SourceFile, SourceId, Sources, Spot, Text};
use crate::workspace::Workspace;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::ops::Range;

/// Puts `text` in place of some bytes. Unless it is a mutant's patch, it holds as many line ends as they do.
pub struct Edit<Tag = ()> {
    pub bytes: Range<usize>,
    pub text: String,
    /// Tells whose fault an error in the text is.
    pub tag: Option<Tag>,
}

impl Edit {
    pub fn insertion(offset: usize, text: String) -> Self {
        Self { bytes: offset..offset, text, tag: None }
    }
}

pub struct Overlay<'a, Tag = ()> {
    pub sources: &'a Sources,
    workspace_root: Utf8PathBuf,
    files: Vec<EditedFile<Tag>>,
}

struct EditedFile<Tag> {
    text: Text,
    /// The bytes of each edit here and in the original, in order.
    edits: Vec<(Range<usize>, Range<usize>, Option<Tag>)>,
}

/// Where `path` lies in an overlay, which mirrors the file system from its root.
pub fn twin(overlay_root: &Utf8Path, path: &Utf8Path) -> Utf8PathBuf {
    overlay_root.join(path.strip_prefix("/").unwrap_or(path))
}

impl<'a, Tag: Copy> Overlay<'a, Tag> {
    pub fn new(
        sources: &'a Sources,
        workspace_root: &Utf8Path,
        mut edits: impl FnMut(SourceId) -> Vec<Edit<Tag>>,
    ) -> Self {
        let files = sources.ids().map(|id| {
            let mut edits = edits(id);
            edits.extend(edits_for_any_build(sources, &sources[id]));
            EditedFile::new(sources[id].tokens.text.as_str(), edits)
        });
        Self { sources, workspace_root: workspace_root.to_owned(), files: files.collect() }
    }

    pub fn text(&self, file: SourceId) -> &str {
        self.files[file.0].text.as_str()
    }

    pub fn write(&self, overlay_root: &Utf8Path, workspace: &Workspace) -> Result<()> {
        let readable = self.sources.ids().filter(|id| self.sources[*id].unreadable.is_none());
        let copies = readable.map(|id| (self.sources[id].path.as_path(), self.text(id))).collect();
        mirror::update(overlay_root, workspace, self.sources, &copies)
    }

    /// The file that rustc calls by this name.
    pub fn file(&self, name: &str) -> Option<SourceId> {
        self.sources.find(&self.workspace_root.join(name))
    }

    /// The user's byte for a position that rustc gave. Inside an edit, that is where the edit starts.
    pub fn spot(&self, file: SourceId, position: Position) -> Spot {
        let EditedFile { text, edits } = &self.files[file.0];
        let offset = text.offset(position);
        let offset = match edits[..edits.partition_point(|(here, ..)| here.start <= offset)].last() {
            Some((here, original, _)) if offset < here.end => original.start,
            Some((here, original, _)) => original.end + (offset - here.end),
            None => offset,
        };
        Spot { file, offset }
    }

    /// If a position that rustc gave lies in the text of an edit, that edit's tag.
    pub fn edit_at(&self, file: SourceId, position: Position) -> Option<Option<Tag>> {
        let EditedFile { text, edits } = &self.files[file.0];
        let offset = text.offset(position);
        edits[..edits.partition_point(|(here, ..)| here.start <= offset)]
            .last()
            .filter(|(here, ..)| offset < here.end)
            .map(|(.., tag)| *tag)
    }
}

impl<Tag> EditedFile<Tag> {
    fn new(original: &str, mut edits: Vec<Edit<Tag>>) -> Self {
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        let (mut text, mut copied, mut places) = (String::with_capacity(original.len()), 0, Vec::new());
        for edit in edits {
            if edit.bytes.start < copied {
                continue;
            }
            text.push_str(&original[copied..edit.bytes.start]);
            copied = edit.bytes.end;
            places.push((text.len()..text.len() + edit.text.len(), edit.bytes, edit.tag));
            text.push_str(&edit.text);
        }
        text.push_str(&original[copied..]);
        Self { text: Text::new(&text), edits: places }
    }
}

fn edits_for_any_build<Tag>(sources: &Sources, file: &SourceFile) -> Vec<Edit<Tag>> {
    let text = file.tokens.text.as_str();
    let blanks = file.outline.unstable_annotations.iter().map(|bytes| Edit {
        bytes: bytes.clone(),
        tag: None,
        text: text[bytes.clone()].chars().map(|character| if character == '\n' { '\n' } else { ' ' }).collect(),
    });
    // A program that reads its own source must get the original.
    let redirections =
        file.outline.included_data.iter().filter(|(bytes, _)| !text[bytes.clone()].contains('\n')).filter_map(
            |(bytes, path)| {
                let original = sources.find(&file.path.parent()?.join(path))?;
                Some(Edit { bytes: bytes.clone(), tag: None, text: format!("{:?}", sources[original].path.as_str()) })
            },
        );
    // With the runtime linked in, even a test that reaches no probe shows that it could have.
    let runtime = file.is_crate_root().then(|| Edit {
        bytes: text.len()..text.len(),
        tag: None,
        text: "\n#[cfg(test)] extern crate __ctxcov_runtime as _;".to_owned(),
    });
    blanks.chain(redirections).chain(runtime).collect()
}
