use super::{Baseline, is_whole, write};
use crate::criteria::{Coverage, Criterion, Plain, Scope};
use crate::run::tests::{saved, saved_mutation, saved_with_states};
use crate::run::{Run, Shard};
use itertools::Itertools;

/// The baseline of [`saved`], as the first release wrote it.
const FORMAT_1: &str = include_str!("../../../testdata/baseline-format-1.txt");

fn written(run: &Run, repeats: &[Run], old_text: &str) -> String {
    write(&Coverage::new(run, &Scope::default()), repeats, &[], old_text)
}

fn judged(run: &Run, text: &str) -> String {
    let scope = Scope::default();
    Baseline::parse(text, "known").unwrap().judge(&Coverage::new(run, &scope), &[]).message
}

#[test]
fn a_baseline_of_format_1_still_knows_its_gaps() {
    let run = saved();
    assert_eq!(written(&run, &[], ""), FORMAT_1);

    let from_windows = format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"));
    assert_eq!(judged(&run, &from_windows), "baseline: no new gap");
    let (without_last_line, _) = FORMAT_1.trim_end().rsplit_once('\n').unwrap();
    assert_eq!(judged(&run, without_last_line), "baseline: 1 new gap");
    assert!(judged(&run, &format!("{FORMAT_1}gone 0123456789abcdef")).contains("1 known gap gone"));
}

#[test]
fn a_damaged_baseline_is_refused_with_its_line() {
    let error = |text| Baseline::parse(text, "known").err().unwrap().0;
    assert!(error("# note\n<<<<<<< HEAD\n").starts_with("known:2: a merge conflict"));
    assert!(error("#\r\n#\r#\n<<<<<<< HEAD").starts_with("known:4: a merge conflict"));
    assert!(error("src/lib.rs  cut short").starts_with("known:1: this line does not end in a gap's id"));
    assert!(error("# ctxcov baseline, format 2.").starts_with("known:1: a later release"));
}

#[test]
fn a_gap_is_known_by_its_digest_whatever_its_suffix() {
    let shifted = FORMAT_1.replace("d19e80f6146c844d", "d19e80f6146c844d.3");
    assert_ne!(shifted, FORMAT_1);
    assert_eq!(judged(&saved(), &shifted), "baseline: no new gap");
}

#[test]
fn a_goal_that_only_some_repeats_cover_is_racy_and_stays_so() {
    let run = saved();
    let mut unlucky = saved();
    unlucky.tests[0].hits.pop();

    let text = written(&run, std::slice::from_ref(&unlucky), "");
    let (racy, steady): (Vec<_>, Vec<_>) = text.lines().partition(|line| line.starts_with("racy "));
    assert!(!racy.is_empty());
    assert_eq!(steady, FORMAT_1.lines().collect_vec());
    assert_eq!(judged(&run, &text), "baseline: no new gap");
    assert_eq!(judged(&unlucky, &text), "baseline: no new gap");
    assert_eq!(written(&run, &[], &text), text);
}

#[test]
fn coverage_and_mutation_keep_each_others_entries() {
    let mutation = saved_mutation();
    assert_eq!(judged(&mutation, FORMAT_1), "baseline: 9 new survivors");

    let both = written(&mutation, &[], &format!("{FORMAT_1}a damaged line\n"));
    assert_eq!(both.lines().count(), FORMAT_1.lines().count() + 9);
    assert_eq!(judged(&mutation, &both), "baseline: no new survivor");
    assert_eq!(judged(&saved(), &both), "baseline: no new gap");
    assert_eq!(written(&saved(), &[], &both), both);
}

#[test]
fn only_the_named_criteria_are_listed() {
    let text = write(&Coverage::new(&saved(), &Scope::default()), &[], &[Criterion::Plain(Plain::Branch)], "");
    let entries = text.lines().skip(1).collect_vec();
    assert_eq!(entries.len(), 3);
    assert!(entries.iter().all(|line| line.contains("  branch ")), "{text}");
}

#[test]
fn a_partial_run_does_not_claim_that_entries_are_gone() {
    let mut run = saved_mutation();
    let text = written(&run, &[], "") + "gone  mutation  0123456789abcdef";
    assert!(judged(&run, &text).contains("1 known survivor gone"));

    run.mutation.as_mut().unwrap().shard = Some(Shard { index: 1, count: 2 });
    assert!(!is_whole(&Coverage::new(&run, &Scope::default())));
    assert_eq!(judged(&run, &text), "baseline: no new survivor");
    run.interrupted = true;
    assert_eq!(judged(&run, &text), "baseline: the run was interrupted");
}

#[test]
fn a_hunt_writes_and_judges_only_the_findings_that_no_comment_accepts() {
    let mut run = crate::run::tests::saved_hunt();
    let text = written(&run, &[], FORMAT_1);
    assert_eq!(text.lines().count(), FORMAT_1.lines().count() + 5);
    assert_eq!(judged(&run, &text), "baseline: no new finding");
    assert_eq!(judged(&saved(), &text), "baseline: no new gap");
    assert_eq!(judged(&run, FORMAT_1), "baseline: 5 new findings");

    let hunt = run.hunt.as_mut().unwrap();
    hunt.findings.iter_mut().for_each(|finding| finding.is_accepted = false);
    hunt.is_partial = true;
    assert_eq!(judged(&run, &text), "baseline: 1 new finding");
    assert!(!is_whole(&Coverage::new(&run, &Scope::default())));
}

#[test]
fn a_baseline_judges_only_the_later_criteria_that_it_was_written_with() {
    let run = saved_with_states();
    let text = written(&run, &[], "");
    assert_eq!(judged(&run, &text), "baseline: no new gap");

    let is_later =
        |line: &&str| ["mcdc", "state.dependent", "transition", "expansion."].iter().any(|name| line.contains(name));
    let earlier = text.lines().filter(|line| !is_later(line)).join("\n");
    let message = judged(&run, &earlier);
    assert!(message.starts_with("baseline: no new gap (it was written without mcdc, state.dependent, "), "{message}");
    let with_transitions = judged(&run, &format!("{earlier}\n# Also written for: state.transition"));
    assert!(with_transitions.starts_with("baseline: 2 new gaps"), "one transition is missed, and one undeclared");
}
