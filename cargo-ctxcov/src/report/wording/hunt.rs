//! Words for findings and observations, and for how much a hunt tried.

use crate::console::count;
use crate::criteria::Coverage;
use crate::run::{Finding, FindingKind, HuntTargetKind, Observation, Run};
use itertools::Itertools;

/// Such as "`Iter::len` breaks a law of its trait".
pub fn finding_title(finding: &Finding) -> String {
    match (finding.kind, &finding.context) {
        (FindingKind::Panic, Some(context)) => {
            format!("`{}` fails with `{context}`, which no test tries", finding.function)
        }
        _ => format!("`{}` breaks a law of its trait", finding.function),
    }
}

/// The whole finding in one paragraph.
pub fn finding(finding: &Finding) -> String {
    let given =
        if finding.values.is_empty() { String::new() } else { format!(" Given: {}.", finding.values.join("; ")) };
    let Finding { rule, test, expected, got, .. } = finding;
    let calls = finding.calls.join(", ");
    format!(
        "{}. {rule} Test: `{test}`.{given} Calls: {calls}. Expected: {expected}. Got: {got}.",
        finding_title(finding)
    )
}

/// Each part of a finding with its label, in the order in which to read them.
pub fn finding_parts(run: &Run, finding: &Finding) -> Vec<(&'static str, String)> {
    let mut parts = vec![("rule", finding.rule.clone()), ("test", finding.test.clone())];
    parts.extend(finding.values.iter().map(|value| ("given", value.clone())));
    parts.extend([
        ("calls", finding.calls.join(", ")),
        ("expected", finding.expected.clone()),
        ("got", finding.got.clone()),
    ]);
    parts.extend((!finding.also_in.is_empty()).then(|| ("also in", finding.also_in.join(", "))));
    parts.push(("repeat", repeat_command(run, finding)));
    parts
}

/// The command that has a finding fail its test.
pub fn repeat_command(run: &Run, finding: &Finding) -> String {
    let mut words = vec!["cargo", "ctxcov", "hunt"];
    if run.members.len() > 1 && run.packages == run.members {
        words.push("--workspace");
    } else if run.members.len() > 1 {
        words.extend(run.packages.iter().flat_map(|package| ["-p", package]));
    }
    words.extend(run.build_flags.iter().map(String::as_str));
    words.extend(run.auto_states.then_some("--auto-states"));
    words.extend(run.infer_states.then_some("--infer-states"));
    words.extend(["--repeat", &finding.id]);
    shlex::try_join(words).unwrap_or_default()
}

/// Such as "`Ring::to_vec` with `Full`: to_vec() gives []".
pub fn observation(observation: &Observation) -> String {
    let Observation { function, context, call, result, .. } = observation;
    format!("`{function}` with `{context}`: {call} gives {result}")
}

/// Such as "`Empty` gives [], and `Partial` gives [1]". `None` if there is nothing to compare with.
pub fn elsewhere(observation: &Observation) -> Option<String> {
    let results = observation.elsewhere.iter().map(|(context, result)| format!("{context}: {result}"));
    Some(results.collect_vec().join("; ")).filter(|text| !text.is_empty())
}

/// Such as "2 findings and 1 accepted. Tried 7 of 9 impls and 3 of 3 pairings."
pub fn hunt_summary(coverage: &Coverage) -> String {
    let (accepted, open): (Vec<_>, Vec<_>) = coverage.findings().partition(|finding| finding.is_accepted);
    let mut text = if open.is_empty() { "No finding".to_owned() } else { count(open.len(), "finding") };
    if !accepted.is_empty() {
        text += &format!(", apart from {} accepted", accepted.len());
    }
    let tried = [(HuntTargetKind::Impl, "impl"), (HuntTargetKind::Pairing, "pairing")].map(|(kind, noun)| {
        let targets = coverage.hunt_targets().filter(|target| target.kind == kind).collect_vec();
        let tried_count = targets.iter().filter(|target| target.why_untried.is_none()).count();
        (!targets.is_empty()).then(|| format!("{tried_count} of {}", count(targets.len(), noun)))
    });
    match tried.into_iter().flatten().join(" and ") {
        tried if tried.is_empty() && coverage.scope.changes.is_some() => {
            format!("{text}. The diff touches no type that has laws, and no state or implementor gap.")
        }
        tried if tried.is_empty() => {
            format!("{text}. There is no impl of a standard trait, and no state or implementor gap, to try.")
        }
        tried => format!("{text}. Tried {tried}."),
    }
}
