//! The lines of a baseline file. The description is for readers; only the id and two marks are read back.
//!
//! ```text
//! src/lib.rs  Shape::describe  branch if_true  d19e80f6146c844d
//! racy src/lib.rs  retry  statement  4c20fe8fc046fe16.1
//! src/lib.rs  in `add`, `+` becomes `-`  mutation  0da90477bcd627fe
//! ```

use crate::exit::BadUsage;
use crate::run::Run;

pub const HEADING: &str = "# ctxcov baseline, format 1. Each line is a known gap; its last word is what counts.";
/// Starts the line of a goal that only some runs cover. The line stays in the file even while the goal is covered.
pub const RACY_MARK: &str = "racy ";
/// Stands before the id on the line of a survivor.
pub const SURVIVOR_MARK: &str = "  mutation  ";

/// A line that lists a gap or a survivor.
pub struct Entry<'a> {
    pub line: &'a str,
    pub id: &'a str,
    pub kind: EntryKind,
    pub is_racy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum EntryKind {
    Gap,
    Survivor,
}

impl EntryKind {
    /// Coverage and mutation share one file. A run judges and rewrites only the entries of the kinds that it measures.
    pub fn is_measured_by(self, run: &Run) -> bool {
        match self {
            Self::Gap => run.has_coverage(),
            Self::Survivor => run.mutation.is_some(),
        }
    }
}

impl<'a> Entry<'a> {
    /// Reads the marks and the id from a trimmed line, without checking the id.
    pub fn of(line: &'a str) -> Self {
        let id = line.rsplit(char::is_whitespace).next().unwrap_or_default();
        let before_id = &line[..line.len() - id.len()];
        let kind = if before_id.ends_with(SURVIVOR_MARK) { EntryKind::Survivor } else { EntryKind::Gap };
        Self { line, id, kind, is_racy: line.starts_with(RACY_MARK) }
    }

    /// `None` for a comment or an empty line.
    fn parse(line: &'a str) -> Result<Option<Self>, &'static str> {
        if line.starts_with("# ctxcov baseline") && !line.starts_with("# ctxcov baseline, format 1.") {
            return Err("a later release wrote this baseline; update cargo-ctxcov");
        }
        if line.is_empty() || line.starts_with('#') {
            return Ok(None);
        }
        if line.starts_with("<<<<<<<") {
            return Err("a merge conflict is still open here; keep the lines of both sides");
        }
        let entry = Self::of(line);
        let digest = digest_of(entry.id);
        if digest.len() != 16 || !digest.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err("this line does not end in a gap's id, or is not UTF-8; --write-baseline writes the file anew");
        }
        Ok(Some(entry))
    }
}

/// The entries of a file, whatever its line ends. `file_name` is for messages.
pub fn parse_all<'a>(text: &'a str, file_name: &str) -> Result<Vec<Entry<'a>>, BadUsage> {
    let lines = text.trim_start_matches('\u{feff}').split("\r\n").flat_map(|part| part.split(['\n', '\r']));
    let mut entries = Vec::new();
    for (number, line) in (1..).zip(lines) {
        let entry = Entry::parse(line.trim()).map_err(|error| BadUsage(format!("{file_name}:{number}: {error}")))?;
        entries.extend(entry);
    }
    Ok(entries)
}

/// An id without its suffix: `4c20fe8fc046fe16.1` gives `4c20fe8fc046fe16`.
///
/// The suffix numbers the sites that look the same, so it shifts when such a site is inserted. A baseline therefore
/// compares the number of gaps for each digest, and not whole ids.
pub fn digest_of(id: &str) -> &str {
    id.split('.').next().unwrap_or(id)
}
