//! Pairs the binaries that the stand-ins hand over with the names of their doctests.
//!
//! rustdoc does not tell a runner the test's name. So each stand-in waits until it is released, and only one is
//! released at a time: the next result that rustdoc prints is then that stand-in's.

use super::model::Program;
use super::stand_in::MERGED_MARK;
use super::transcript::ResultLine;
use crate::files;
use crate::process::os::LocalStream;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{HashMap, VecDeque};

/// A stand-in that is waiting. Dropping `connection` releases it.
pub struct Waiting {
    pub connection: LocalStream,
    pub program: Program,
}

pub enum Event {
    Arrived(Waiting),
    /// A line of rustdoc's standard output.
    Line(String),
    OutputEnded,
}

#[derive(Default)]
pub struct Paired {
    /// What rustdoc printed, amended so that each program has one result line.
    pub output: String,
    /// In the order of their result lines. The paths are those of our copies.
    pub programs: Vec<Program>,
}

/// Pairs each binary with its result line, and copies the binaries into `folder`.
/// `ignored` names the ignored doctests, if the user has asked to run those.
pub fn pair(events: impl IntoIterator<Item = Event>, folder: &Utf8Path, ignored: &[String]) -> Result<Paired> {
    let mut pairing = Pairing {
        folder,
        ignored,
        paired: Paired::default(),
        copies: HashMap::new(),
        is_awaiting_result: false,
        is_in_merged_binary: false,
    };
    let mut queue = VecDeque::new();
    for event in events {
        match event {
            Event::Arrived(waiting) => queue.push_back(waiting),
            Event::Line(line) => pairing.add_line(line),
            Event::OutputEnded => break,
        }
        if !pairing.is_awaiting_result
            && let Some(waiting) = queue.pop_front()
        {
            // rustdoc may delete the binary once the stand-in is released, so the copy comes first.
            pairing.add_program(waiting.program)?;
            drop(waiting.connection);
        }
    }
    Ok(pairing.paired)
}

struct Pairing<'a> {
    folder: &'a Utf8Path,
    ignored: &'a [String],
    paired: Paired,
    /// By rustdoc's path, our copy of each binary. A merged binary is handed over once for each of its tests.
    copies: HashMap<Utf8PathBuf, Utf8PathBuf>,
    /// Whether a stand-in has been released, and rustdoc has not yet printed its result.
    is_awaiting_result: bool,
    is_in_merged_binary: bool,
}

impl Pairing<'_> {
    fn add_line(&mut self, mut line: String) {
        if line == MERGED_MARK {
            self.is_in_merged_binary = true;
        } else if line.starts_with("test result: ") {
            self.is_in_merged_binary = false;
        }
        if let Some(result) = ResultLine::parse(&line) {
            if self.is_in_merged_binary && self.ignored.iter().any(|name| name == result.name) {
                // A merged binary has no code for an ignored test, and reports a pass without starting a stand-in.
                line = format!("test {} - compile ... ok", result.name);
            } else if result.may_have_run() {
                self.is_awaiting_result = false;
            }
        }
        self.paired.output.push_str(&line);
        self.paired.output.push('\n');
    }

    fn add_program(&mut self, mut program: Program) -> Result<()> {
        program.path = self.copy_of(&program.path)?;
        if program.index.is_none() && is_merged(&std::fs::read(&program.path)?) {
            // rustdoc prints no result line for a merged binary that is handed over whole.
            self.paired.output.push_str("test merged doctests ... ok\n");
        } else {
            self.is_awaiting_result = true;
        }
        self.paired.programs.push(program);
        Ok(())
    }

    fn copy_of(&mut self, binary: &Utf8Path) -> Result<Utf8PathBuf> {
        if let Some(copy) = self.copies.get(binary) {
            return Ok(copy.clone());
        }
        let copy = self.folder.join(self.copies.len().to_string());
        files::link_or_copy(binary.as_std_path(), &copy)?;
        self.copies.insert(binary.to_owned(), copy.clone());
        Ok(copy)
    }
}

/// rustdoc gives the crate of a merged binary a name such as `doctest_runner_2024`.
fn is_merged(binary: &[u8]) -> bool {
    memchr::memmem::find(binary, b"doctest_runner_").is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pairs a script of events, in which `> TEXT` is the arrival of a binary with that content, and the rest are
    /// rustdoc's lines. Returns the output and then, for each program, the name and content of its copy.
    fn paired(script: &[&str], ignored: &[String]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(folder.path()).unwrap();
        let event = |line: &&str| {
            let Some(content) = line.strip_prefix("> ") else { return Event::Line(line.to_string()) };
            let path = folder.join(content);
            std::fs::write(&path, content).unwrap();
            let (connection, _) = LocalStream::pair().unwrap();
            Event::Arrived(Waiting { connection, program: Program { path, folder: "".into(), index: None } })
        };
        let Paired { mut output, programs } = pair(script.iter().map(event), &folder.join("copies"), ignored).unwrap();
        for Program { path, .. } in programs {
            output += &format!("{}: {}\n", path.file_name().unwrap(), std::fs::read_to_string(&path).unwrap());
        }
        output
    }

    #[test]
    fn the_next_stand_in_is_released_only_after_a_result_that_can_be_the_last_ones() {
        let script = ["> one", "> two", "test a - compile ... ok", "test b ... ignored"];
        assert_eq!(paired(&script, &[]), "test a - compile ... ok\ntest b ... ignored\n0: one\n");
        assert_eq!(paired(&["> one", "> two", "test a ... ok"], &[]), "test a ... ok\n0: one\n1: two\n");
    }

    #[test]
    fn a_binary_that_is_handed_over_twice_is_copied_once() {
        assert_eq!(paired(&["> one", "test a ... ok", "> one"], &[]), "test a ... ok\n0: one\n0: one\n");
    }

    #[test]
    fn a_merged_binary_that_is_handed_over_whole_gets_a_result_line() {
        let expected = "test merged doctests ... ok\n0: doctest_runner_2024\n1: two\n";
        assert_eq!(paired(&["> doctest_runner_2024", "> two"], &[]), expected);
    }

    #[test]
    fn an_ignored_test_in_a_merged_binary_counts_as_only_compiled() {
        let script = [MERGED_MARK, "test a ... ok", "test result: ok", "test a ... ok"];
        let expected = format!("{MERGED_MARK}\ntest a - compile ... ok\ntest result: ok\ntest a ... ok\n");
        assert_eq!(paired(&script, &["a".to_owned()]), expected);
    }
}
