//! The lines of a baseline file. The description is for readers; only the id and the marks are read back.
//!
//! ```text
//! src/lib.rs  Shape::describe  branch if_true  d19e80f6146c844d
//! racy src/lib.rs  retry  statement  4c20fe8fc046fe16.1
//! src/lib.rs  in `add`, `+` becomes `-`  mutation  0da90477bcd627fe
//! src/lib.rs  Iter::len  finding  7be1c0d3a6f4e952
//! ```

use crate::exit::BadUsage;
use crate::run::Run;

pub const HEADING: &str = "# ctxcov baseline, format 1. Each line is a known gap; its last word is what counts.";
/// Starts the comment that lists the later criteria which the file was written with. The gaps of any other later
/// criterion cannot be in the file, and so fail no run.
pub const CRITERIA_MARK: &str = "# Also written for:";

/// Starts the line of a goal that only some runs cover. The line stays in the file even while the goal is covered.
pub const RACY_MARK: &str = "racy ";
/// Stands before the id on the line of a survivor.
pub const SURVIVOR_MARK: &str = "  mutation  ";
/// Stands before the id on the line of a finding.
pub const FINDING_MARK: &str = "  finding  ";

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
    Finding,
}

impl EntryKind {
    /// Coverage, mutation and `hunt` share one file. A run judges and rewrites only the kinds that it measures.
    pub fn is_measured_by(self, run: &Run) -> bool {
        match self {
            Self::Gap => run.has_coverage() && run.hunt.is_none(),
            Self::Finding => run.hunt.is_some(),
            Self::Survivor => run.mutation.is_some(),
        }
    }
}

impl<'a> Entry<'a> {
    /// Reads the marks and the id from a trimmed line, without checking the id.
    pub fn of(line: &'a str) -> Self {
        let id = line.rsplit(char::is_whitespace).next().unwrap_or_default();
        let before_id = &line[..line.len() - id.len()];
        let marks = [(SURVIVOR_MARK, EntryKind::Survivor), (FINDING_MARK, EntryKind::Finding)];
        let kind =
            marks.into_iter().find(|(mark, _)| before_id.ends_with(mark)).map_or(EntryKind::Gap, |(_, kind)| kind);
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
        if !is_id(entry.id) {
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

/// The lines that start with [`CRITERIA_MARK`]. A merge of two branches may have left several.
pub fn criteria_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| line.starts_with(CRITERIA_MARK))
}

/// Whether a word has the form of the id of a gap, a mutant or a finding.
pub fn is_id(word: &str) -> bool {
    let digest = digest_of(word);
    digest.len() == 16 && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// An id without its suffix: `4c20fe8fc046fe16.1` gives `4c20fe8fc046fe16`.
///
/// The suffix numbers the sites that look the same, so it shifts when such a site is inserted. A baseline therefore
/// compares the number of gaps for each digest, and not whole ids.
pub fn digest_of(id: &str) -> &str {
    id.split('.').next().unwrap_or(id)
}
