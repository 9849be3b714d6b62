//! Reads what rustdoc printed while every binary that it started "succeeded".

use super::{Doctest, Program, State};
use crate::testing::Outcome;
use anyhow::{Context, Result, ensure};

/// `test NAME - MODE ... RESULT`.
pub struct ResultLine<'a> {
    pub name: &'a str,
    mode: &'a str,
    result: &'a str,
}

impl<'a> ResultLine<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (title, result) = line.strip_prefix("test ")?.rsplit_once(" ... ")?;
        let modes = [" - compile", " - compile fail", " - should panic", ""];
        let (name, mode) = modes.into_iter().find_map(|mode| Some((title.strip_suffix(mode)?, mode)))?;
        Some(Self { name, mode, result })
    }

    pub fn may_have_run(&self) -> bool {
        !self.mode.starts_with(" - compile") && !self.result.starts_with("ignored")
    }
}

/// `programs` are in the order of their result lines.
pub(super) fn doctests(output: &str, programs: Vec<Program>) -> Result<Vec<Doctest>> {
    let mut programs = programs.into_iter();
    let mut doctests = Vec::new();
    let mut in_failures = false;
    for line in output.lines() {
        in_failures = (in_failures || line == "failures:") && !line.starts_with("test result: ");
        let Some(line) = ResultLine::parse(line).filter(|_| !in_failures) else { continue };
        let failure = (line.result == "FAILED").then(|| failure_of(output, line.name));
        let should_panic =
            line.mode == " - should panic" || failure.is_some_and(|text| text.contains("it's marked `should_panic`"));
        let state = match failure {
            _ if line.result.starts_with("ignored") => {
                State::Settled { outcome: Outcome::Ignored, output: String::new() }
            }
            Some(text) if !should_panic => State::Settled { outcome: Outcome::Failed, output: text.trim().to_owned() },
            _ if !line.may_have_run() => State::Settled { outcome: Outcome::Passed, output: String::new() },
            _ => State::Runs {
                program: programs.next().with_context(|| {
                    format!("rustdoc did not hand over `{}`; `--tests` leaves doctests out", line.name)
                })?,
                should_panic,
            },
        };
        doctests.push(Doctest { name: line.name.to_owned(), state });
    }
    ensure!(programs.next().is_none(), "rustdoc ran a doctest that it did not name; `--tests` leaves doctests out");
    doctests.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(doctests)
}

fn failure_of<'a>(output: &'a str, name: &str) -> &'a str {
    let rest = output.split_once(&format!("---- {name} stdout ----\n")).map_or("", |(_, rest)| rest);
    rest.split("\n---- ").next().and_then(|text| text.split("\nfailures:\n").next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let program = |path: &str| Program { path: path.into(), folder: "".into(), index: None };
        let states: Vec<_> = doctests(output, vec![program("first"), program("second")])
            .unwrap()
            .into_iter()
            .map(|test| test.state)
            .collect();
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
