//! The page's data for state diagrams. `Machine` in `page/types.d.ts` describes each.

use crate::criteria::{Coverage, Permission, SeenTransition};
use crate::report::machines::Machine;
use crate::run::{Context, FunctionId, Run, TransitionEnds};
use itertools::Itertools;
use serde_json::{Value, json};

pub fn data(coverage: &Coverage) -> Vec<Value> {
    Machine::all(coverage).iter().map(|machine| machine_data(coverage.run, machine)).collect()
}

fn machine_data(run: &Run, machine: &Machine) -> Value {
    let seen = machine.seen.iter().map(|seen| (seen.ends, seen_data(run, seen)));
    let missed = machine.missed.iter().filter_map(|ends| {
        let context = run.contexts.iter().find(|context| context.ends.as_ref() == Some(ends))?;
        Some((*ends, transition(context, ends, "missed")))
    });
    let transitions = seen.chain(missed).sorted_by_key(|(ends, _)| ends.order).collect_vec();
    let states = transitions.iter().flat_map(|(ends, _)| ends.order.into_iter().zip([&ends.from, &ends.to]));
    json!({
        "name": machine.name(),
        "type": machine.type_name,
        "states": states.sorted().dedup().map(|(_, name)| name).collect_vec(),
        "transitions": transitions.iter().map(|(_, data)| data).collect_vec(),
    })
}

fn seen_data(run: &Run, seen: &SeenTransition) -> Value {
    let status = if seen.permission == Permission::Forbidden { "undeclared" } else { "seen" };
    let method = |id: &FunctionId| {
        let function = &run[*id];
        json!({"name": function.own_name(), "file": function.place.file, "line": function.place.line})
    };
    // Both lists are in the run's order, so one pass finds every index.
    let mut all_tests = run.tests.iter().enumerate();
    let tests = seen.tests.iter().filter_map(|test| all_tests.find(|(_, other)| std::ptr::eq(*other, *test)));
    let mut data = transition(seen.context, seen.ends, status);
    data["methods"] = seen.methods.iter().map(method).collect();
    data["tests"] = tests.map(|(index, _)| index).collect();
    data
}

fn transition(context: &Context, ends: &TransitionEnds, status: &str) -> Value {
    json!({
        "key": context.path,
        "from": ends.from,
        "to": ends.to,
        "status": status,
        "declaration": context.place.map(|place| json!({"file": place.file, "line": place.line})),
        "methods": [],
        "tests": [],
    })
}
