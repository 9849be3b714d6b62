//! The output of `transitions`: the attribute that declares what the tests were seen to do, for the user to correct.

use super::machines::Machine;
use super::terminal::matches_name;
use crate::criteria::{Coverage, Criterion, Permission};
use crate::exit::BadUsage;
use crate::run::{Run, TransitionEnds};
use itertools::Itertools;

/// An attribute for each state machine of the type `wanted`, or of every type.
pub fn write(coverage: &Coverage, wanted: Option<&str>) -> Result<String, BadUsage> {
    let machines = Machine::all(coverage);
    let chosen = machines.iter().filter(|machine| wanted.is_none_or(|name| matches_name(machine.type_name, name)));
    let text = chosen.map(|machine| attribute(coverage.run, machine)).join("\n");
    match wanted {
        _ if !text.is_empty() => Ok(text),
        Some(name) if !machines.is_empty() => {
            let known = machines.iter().map(|machine| machine.type_name).dedup().join("`, `");
            Err(BadUsage(format!("the run has no transitions of `{name}`; it has those of `{known}`")))
        }
        _ => {
            let advice = Criterion::Dependent.when_it_applies();
            Err(BadUsage(format!("no call in this run changed a state; {advice}, and measure again")))
        }
    }
}

/// It keeps the declared transitions that no test made, so that it can replace an attribute.
fn attribute(run: &Run, machine: &Machine) -> String {
    let seen = machine.seen.iter().map(|seen| {
        let remark = if seen.permission == Permission::Forbidden { "undeclared; " } else { "" };
        (seen.ends, format!("{remark}{}", seen.method_names(run).join(", ")))
    });
    let missed = machine.missed.iter().map(|ends| (*ends, "no test made it".to_owned()));
    let all = seen.chain(missed).sorted_by_key(|(ends, _)| ends.order);
    let lines = all.map(|(ends, comment)| format!("    {}, // {comment}\n", arrow(ends))).join("");
    let set_name = machine.set_name.map(|name| format!("{name}:")).unwrap_or_default();
    let attribute = format!("ctxcov::transitions({set_name}\n{lines})");
    // The other spelling would warn of an unknown `cfg` in a crate that depends on the macros.
    let is_spelt_plainly = run.files.iter().any(|file| file.text.contains("#[ctxcov::"));
    let attribute = if is_spelt_plainly { attribute } else { format!("cfg_attr(ctxcov, {attribute})") };
    let needs = if run.infer_states { " (if it has no `state` attribute, keep --infer-states)" } else { "" };
    format!("// On `{}`{needs}:\n#[{attribute}]\n", machine.type_name)
}

fn arrow(ends: &TransitionEnds) -> String {
    let as_written = |state: &String| if ends.are_strings { format!("{state:?}") } else { state.clone() };
    format!("{} -> {}", as_written(&ends.from), as_written(&ends.to))
}
