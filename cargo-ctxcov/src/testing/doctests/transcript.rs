//! Reads the doctests from what rustdoc printed.
//!
//! The stand-in always exits with success. So a `FAILED` means that the doctest did not compile, or that it is marked
//! `should_panic`.

use super::model::{Doctest, Program, State};
use crate::testing::model::Outcome;
use anyhow::{Context, Result, ensure};

/// A line of the form `test NAME - MODE ... RESULT`, in which the mode may be missing.
pub struct ResultLine<'a> {
    pub name: &'a str,
    mode: Mode,
    result: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Run,
    ShouldPanic,
    /// `no_run` or `compile_fail`.
    CompileOnly,
}

const MODE_SUFFIXES: [(&str, Mode); 4] = [
    (" - compile", Mode::CompileOnly),
    (" - compile fail", Mode::CompileOnly),
    (" - should panic", Mode::ShouldPanic),
    ("", Mode::Run),
];

impl<'a> ResultLine<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (title, result) = line.strip_prefix("test ")?.rsplit_once(" ... ")?;
        MODE_SUFFIXES
            .into_iter()
            .find_map(|(suffix, mode)| Some(Self { name: title.strip_suffix(suffix)?, mode, result }))
    }

    /// Whether rustdoc started a stand-in for this doctest, provided that it compiled.
    pub fn may_have_run(&self) -> bool {
        self.mode != Mode::CompileOnly && !self.is_ignored()
    }

    fn is_ignored(&self) -> bool {
        self.result.starts_with("ignored")
    }
}

/// The doctests, sorted by name. `programs` are in the order of their result lines.
pub fn doctests(output: &str, programs: Vec<Program>) -> Result<Vec<Doctest>> {
    let mut programs = programs.into_iter();
    let mut doctests = Vec::new();
    for line in result_lines(output) {
        doctests.push(Doctest { name: line.name.to_owned(), state: state_of(&line, output, &mut programs)? });
    }
    ensure!(programs.next().is_none(), "rustdoc ran a doctest that it did not name; `--tests` leaves doctests out");
    doctests.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(doctests)
}

/// The result lines in the output. The reports of failures are skipped, since they may quote such a line.
fn result_lines(output: &str) -> Vec<ResultLine<'_>> {
    let mut results = Vec::new();
    let mut is_in_failures = false;
    for line in output.lines() {
        if line == "failures:" {
            is_in_failures = true;
        } else if line.starts_with("test result: ") {
            is_in_failures = false;
        }
        if !is_in_failures {
            results.extend(ResultLine::parse(line));
        }
    }
    results
}

/// The state of the doctest on `line`. If the doctest runs, this takes the next of the `programs` for it.
fn state_of(line: &ResultLine, output: &str, programs: &mut impl Iterator<Item = Program>) -> Result<State> {
    let settled = |outcome, output: &str| Ok(State::Settled { outcome, output: output.to_owned() });
    if line.is_ignored() {
        return settled(Outcome::Ignored, "");
    }
    let mut should_panic = line.mode == Mode::ShouldPanic;
    if line.result == "FAILED" {
        let report = failure_report(output, line.name);
        should_panic |= report.contains("it's marked `should_panic`");
        if !should_panic {
            return settled(Outcome::Failed, report.trim());
        }
    }
    if !line.may_have_run() {
        return settled(Outcome::Passed, "");
    }
    let missing = || format!("rustdoc did not hand over `{}`; `--tests` leaves doctests out", line.name);
    Ok(State::Runs { program: programs.next().with_context(missing)?, should_panic })
}

/// The text under `---- NAME stdout ----`.
fn failure_report<'a>(output: &'a str, name: &str) -> &'a str {
    let up_to = |text: &'a str, end: &str| text.split_once(end).map_or(text, |(before, _)| before);
    let Some((_, rest)) = output.split_once(&format!("---- {name} stdout ----\n")) else { return "" };
    up_to(up_to(rest, "\n---- "), "\nfailures:\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(path: &str) -> Program {
        Program { path: path.into(), folder: "".into(), index: None }
    }

    #[test]
    fn a_binary_too_few_or_too_many_is_an_error() {
        let error = |output, programs| doctests(output, programs).unwrap_err().to_string();
        assert!(error("test a ... ok", vec![]).starts_with("rustdoc did not hand over `a`"));
        assert!(error("", vec![program("first")]).starts_with("rustdoc ran a doctest that it did not name"));
    }

    #[test]
    fn each_binary_goes_to_the_next_test_that_ran() {
        let output = "\
test a.rs - f (line 1) - compile ... ok
test a.rs - f (line 2) ... FAILED
test a.rs - f (line 3) ... FAILED
test a.rs - f (line 4) ... ignored
test a.rs - f (line 5) ... ok

failures:

---- a.rs - f (line 2) stdout ----
test x ... ok
Couldn't compile the test.
---- a.rs - f (line 3) stdout ----
Test executable succeeded, but it's marked `should_panic`.

failures:
";
        let doctests = doctests(output, vec![program("first"), program("second")]).unwrap();
        let states: Vec<_> = doctests.into_iter().map(|doctest| doctest.state).collect();
        let settled = |outcome, output: &str| State::Settled { outcome, output: output.into() };
        let expected = [
            settled(Outcome::Passed, ""),
            settled(Outcome::Failed, "test x ... ok\nCouldn't compile the test."),
            State::Runs { program: program("first"), should_panic: true },
            settled(Outcome::Ignored, ""),
            State::Runs { program: program("second"), should_panic: false },
        ];
        assert_eq!(states, expected);
    }
}
