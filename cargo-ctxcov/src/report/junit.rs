//! `--junit`: the tests' results.

use super::xml::{self, Xml};
use crate::run::{Outcome, Run, Test};
use itertools::Itertools;
use std::io;

pub fn write(run: &Run) -> anyhow::Result<String> {
    let suites = run.tests.iter().into_group_map_by(|test| &test.suite).into_iter().sorted_by_key(|(suite, _)| *suite);
    xml::document(|xml| {
        xml::element(xml, "testsuites", &totals("ctxcov", &run.tests.iter().collect_vec()), |xml| {
            suites.into_iter().try_for_each(|(suite, tests)| {
                xml::element(xml, "testsuite", &totals(suite, &tests), |xml| {
                    tests.iter().try_for_each(|test| case(xml, test))
                })
            })
        })
    })
}

fn totals(name: &str, tests: &[&Test]) -> [(&'static str, String); 6] {
    let failures = tests.iter().filter(|test| test.outcome.is_failure()).count();
    let passed = tests.iter().filter(|test| test.outcome == Outcome::Passed).count();
    [
        ("name", name.to_owned()),
        ("tests", tests.len().to_string()),
        ("failures", failures.to_string()),
        ("errors", "0".to_owned()),
        ("skipped", (tests.len() - passed - failures).to_string()),
        ("time", format!("{:.3}", tests.iter().fold(0.0, |sum, test| sum + test.seconds))),
    ]
}

fn case(xml: &mut Xml, test: &Test) -> io::Result<()> {
    let attributes =
        [("name", test.name.clone()), ("classname", test.suite.clone()), ("time", format!("{:.3}", test.seconds))];
    let (element, message) = match test.outcome {
        Outcome::Passed => return xml::leaf(xml, "testcase", &attributes, ""),
        Outcome::Failed => ("failure", "failed"),
        Outcome::TimedOut => ("failure", "timed out"),
        Outcome::Exited => ("skipped", "it ended its process before it passed"),
        Outcome::Ignored => ("skipped", "ignored"),
        Outcome::Excluded => ("skipped", "excluded"),
        Outcome::NotRun => ("skipped", "the run was interrupted"),
    };
    xml::element(xml, "testcase", &attributes, |xml| {
        xml::leaf(xml, element, &[("message", message.to_owned())], &test.output)
    })
}
