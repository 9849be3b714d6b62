//! The transitions that tests made, and the types that could have states.

use super::layout::{self, Cell, Section, WIDTH, escape, name_list, paint, shorten};
use crate::console::{BAD, CAUTION, DIM, GOOD, count};
use crate::criteria::{Coverage, Permission};
use crate::report::detail::Detail;
use crate::report::machines::Machine;
use crate::report::wording;
use crate::run::Run;
use itertools::Itertools;

/// The room for the names of a transition's methods, and for those of its tests.
const NAMES_WIDTH: usize = 36;

/// The short report names each undeclared transition, and counts the others.
pub fn section(coverage: &Coverage, detail: Detail) -> Section {
    let run = coverage.run;
    let machines = Machine::all(coverage);
    let forbidden =
        machines.iter().flat_map(|machine| &machine.seen).filter(|seen| seen.permission == Permission::Forbidden);
    let forbidden = forbidden.map(|seen| paint(&wording::forbidden_transition(run, seen), CAUTION));
    let mut lines = shorten(forbidden.collect(), detail, "more undeclared transition");

    let seen_count: usize = machines.iter().map(|machine| machine.seen.len()).sum();
    match detail {
        Detail::Full => lines.extend(machines.iter().flat_map(|machine| table(run, machine, detail))),
        Detail::Short if seen_count > 0 => {
            let names = machines.iter().map(|machine| format!("`{}`", machine.type_name)).dedup().collect_vec();
            let transitions = count(seen_count, "transition");
            let sentence = format!(
                "Tests made {transitions} of {}; `cargo ctxcov transitions` lists them.",
                name_list(&names, NAMES_WIDTH)
            );
            lines.push(escape(&sentence));
        }
        Detail::Short => {}
    }
    lines.extend(invitation(coverage, detail));
    lines
}

fn invitation(coverage: &Coverage, detail: Detail) -> Option<String> {
    const START: &str = "--infer-states would give states to ";
    let names = coverage.inferable_types().map(|each| format!("`{}`", each.name)).collect_vec();
    (!names.is_empty())
        .then(|| escape(&format!("{START}{}.", name_list(&names, detail.limit(WIDTH - START.len() - 1)))))
}

/// A row for each transition of one state machine, with the methods and the tests that make it.
pub fn table(run: &Run, machine: &Machine, detail: Detail) -> Section {
    let width = detail.limit(NAMES_WIDTH);
    let seen = machine.seen.iter().map(|seen| {
        let status = match seen.permission {
            Permission::Forbidden => Cell::styled("UNDECLARED", BAD),
            Permission::Declared | Permission::Unspecified => Cell::styled("ran", GOOD),
        };
        let tests = seen.tests.iter().map(|test| &test.name).collect_vec();
        (
            seen.ends,
            vec![
                status,
                name_list(&seen.method_names(run), width).into(),
                Cell::styled(name_list(&tests, NAMES_WIDTH), DIM),
            ],
        )
    });
    let missed = machine.missed.iter().map(|ends| (*ends, vec![Cell::styled("NEVER", BAD)]));
    let rows = seen.chain(missed).sorted_by_key(|(ends, _)| ends.order);
    let rows = rows.map(|(ends, cells)| [vec![format!("{} -> {}", ends.from, ends.to).into()], cells].concat());
    layout::section(&format!("Transitions of `{}`", machine.name()), layout::table(&rows.collect_vec()))
}
