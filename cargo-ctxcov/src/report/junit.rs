//! `--junit`: the tests' results.

use super::xml;
use crate::run::{Outcome, Run, Test};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::collections::BTreeMap;
use std::time::Duration;

pub fn write(run: &Run) -> anyhow::Result<String> {
    let mut suites = BTreeMap::<_, Vec<_>>::new();
    for test in &run.tests {
        suites.entry(&test.suite).or_default().push(test);
    }
    let mut report = Report::new("ctxcov");
    report.set_time(total_time(&run.tests));
    for (name, tests) in suites {
        let mut suite = TestSuite::new(protect(name));
        suite.set_time(total_time(tests.iter().copied()));
        suite.add_test_cases(tests.into_iter().map(test_case));
        report.add_test_suite(suite);
    }
    Ok(restore(&report.to_string()?))
}

fn total_time<'a>(tests: impl IntoIterator<Item = &'a Test>) -> Duration {
    let seconds = tests.into_iter().map(|test| test.seconds).sum();
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

fn test_case(test: &Test) -> TestCase {
    let mut case = TestCase::new(protect(&test.name), status(test));
    case.set_classname(protect(&test.suite));
    case.set_time(total_time([test]));
    case
}

fn status(test: &Test) -> TestCaseStatus {
    let message = match test.outcome {
        Outcome::Passed => return TestCaseStatus::success(),
        Outcome::Failed => "failed",
        Outcome::TimedOut => "timed out",
        Outcome::Exited => "it ended its process before it passed",
        Outcome::Ignored => "ignored",
        Outcome::Excluded => "excluded",
        Outcome::NotRun => "the run was interrupted",
    };
    let mut status = if test.outcome.is_failure() {
        TestCaseStatus::non_success(NonSuccessKind::Failure)
    } else {
        TestCaseStatus::skipped()
    };
    status.set_message(message);
    if !test.output.is_empty() {
        status.set_description(protect(&test.output));
    }
    status
}

/// `protect` writes a control character as its number between two of these markers. A marker cannot come from the
/// user's text: XML forbids U+FFFF, so `protect` replaces it first.
const MARKER: char = '\u{ffff}';

/// Hides control characters from quick-junit, which would silently drop them: tabs, carriage returns, and whole
/// sequences that start with ESC. A tab becomes `9` between two markers, and `restore` turns that back.
fn protect(text: &str) -> String {
    let mut protected = String::new();
    for character in xml::replace_forbidden(text).chars() {
        if character.is_control() {
            protected += &format!("{MARKER}{}{MARKER}", u32::from(character));
        } else {
            protected.push(character);
        }
    }
    protected
}

fn restore(document: &str) -> String {
    let mut restored = String::new();
    for (index, part) in document.split(MARKER).enumerate() {
        let is_between_markers = index % 2 == 1;
        if is_between_markers {
            restored.extend(part.parse().ok().and_then(char::from_u32));
        } else {
            restored += part;
        }
    }
    restored
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::tests::saved;

    #[test]
    fn control_characters_are_kept_or_replaced_but_never_dropped() {
        let mut run = saved();
        run.tests[0].outcome = Outcome::Failed;
        run.tests[0].name = "a\tb".into();
        run.tests[0].output = "\t1\r\n\u{7f}\u{9b}2 \0\u{1b}[0m\u{ffff}9\u{ffff}".into();
        let document = write(&run).unwrap();
        assert!(document.contains("name=\"a\tb\""), "{document}");
        assert!(document.contains(">\t1\r\n\u{7f}\u{9b}2 ��[0m�9�</failure>"), "{document}");
    }

    #[test]
    fn each_outcome_has_its_element_and_message() {
        use Outcome::*;
        let mut run = saved();
        let test = |outcome| Test { name: "t".into(), outcome, seconds: 0.25, ..run.tests[0].clone() };
        run.tests = [TimedOut, Exited, Ignored, Excluded, NotRun].map(test).into();
        run.tests[0].suite = "z".into();
        let document = write(&run).unwrap();
        let lines = document.lines().map(str::trim).filter(|line| !line.contains("testcase") && !line.contains("</"));
        insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"), @r#"
        <?xml version="1.0" encoding="UTF-8"?>
        <testsuites name="ctxcov" tests="5" skipped="4" failures="1" errors="0" time="1.250">
        <testsuite name="shapes" tests="4" skipped="4" errors="0" failures="0" time="1.000">
        <skipped message="it ended its process before it passed"/>
        <skipped message="ignored"/>
        <skipped message="excluded"/>
        <skipped message="the run was interrupted"/>
        <testsuite name="z" tests="1" skipped="0" errors="0" failures="1" time="0.250">
        <failure message="timed out"/>
        "#);
    }
}
