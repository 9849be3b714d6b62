use super::baseline::{self, Baseline};
use super::*;
use crate::criteria::{Changes, Scope};
use crate::run::tests::saved;

fn verdicts(area: Area, gate: &str, scope: &Scope) -> Vec<String> {
    let run = saved();
    let coverage = Coverage::new(&run, scope);
    let verdicts = judge(&[Gate::parse(area, gate).unwrap()], &coverage);
    verdicts
        .iter()
        .map(|verdict| format!("{} {}", if verdict.passed { "passed" } else { "missed" }, verdict.message))
        .collect()
}

#[test]
fn each_package_is_judged_by_itself() {
    assert_eq!(
        verdicts(Area::packages("*").unwrap(), "function=65", &Scope::default()),
        [
            "passed function at 65% in package `api`: 2 of 3 is 66.6%",
            "missed function at 65% in package `shapes`: 3 of 5 is 60.0%, 1 goal short"
        ]
    );
}

#[test]
fn a_gate_on_nothing_is_missed_unless_narrowing_emptied_it() {
    let (whole, empty_diff) = (Scope::default(), Scope { changes: Some(Changes::default()), ..Scope::default() });
    assert!(
        verdicts(Area::Whole, "thread.function=0", &empty_diff)[0]
            .starts_with("missed thread.function at 0%: the run has no goals")
    );
    assert_eq!(
        verdicts(Area::paths("scr/**").unwrap(), "branch=1", &whole),
        ["missed branch at 1% in `scr/**`: no measured file matches"]
    );
    assert_eq!(
        verdicts(Area::packages("app").unwrap(), "branch=1", &whole),
        ["missed branch at 1% in package `app`: the workspace has no such package"]
    );
    assert_eq!(
        verdicts(Area::paths("shapes/").unwrap(), "branch=1", &whole),
        ["passed branch at 1% in `shapes`: it has no goals there"]
    );
    assert_eq!(
        verdicts(Area::Whole, "branch=100", &empty_diff),
        ["passed branch at 100%: the diff touches none of its goals"]
    );
}

#[test]
fn a_baseline_of_format_1_still_knows_its_gaps() {
    let (run, scope) = (saved(), Scope::default());
    let coverage = Coverage::new(&run, &scope);
    let text = include_str!("../../testdata/baseline-format-1.txt");
    assert_eq!(baseline::write(&coverage, &[], &[], ""), text);
    let judged = |text: &str| Baseline::parse(text, "known").unwrap().judge(&coverage, &[]).message;
    assert_eq!(judged(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), "baseline: no new gap");
    assert_eq!(judged(text.trim_end().rsplit_once('\n').unwrap().0), "baseline: 1 new gap");
    assert!(judged(&format!("{text}gone 0123456789abcdef")).contains("1 known gap gone"));
}

#[test]
fn a_spoilt_baseline_is_refused_with_its_line() {
    let refusal = |text| Baseline::parse(text, "known").err().unwrap().0;
    assert!(refusal("# note\n<<<<<<< HEAD\n").starts_with("known:2: a merge conflict"));
    assert!(refusal("src/lib.rs  cut short").starts_with("known:1: this line does not end in a gap's id"));
}
