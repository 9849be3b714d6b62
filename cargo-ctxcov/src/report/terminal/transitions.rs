//! The transitions that tests made.

use super::layout::{self, Cell, Section, escape, name_list, paint, shorten};
use crate::console::{BAD, CAUTION, DIM, GOOD, count};
use crate::criteria::{Coverage, Permission};
use crate::report::detail::Detail;
use crate::report::machines::Machine;
use crate::report::wording;
use crate::run::Run;
use itertools::Itertools;

/// The room for the names of a transition's methods, and for those of its tests.
const NAMES_WIDTH: usize = 36;

/// A transition that its type does not declare is a fault of the code or of the declaration.
pub fn undeclared(coverage: &Coverage, detail: Detail) -> Section {
    let run = coverage.run;
    let forbidden = coverage.transitions().into_iter().filter(|seen| seen.permission == Permission::Forbidden);
    let lines = forbidden.map(|seen| {
        let location = seen.methods.first().map(|method| run.location(run[*method].place)).unwrap_or_default();
        format!("{}  {}", paint(&wording::forbidden_transition(run, &seen), CAUTION), escape(&location))
    });
    shorten(lines.collect(), detail, "more undeclared transition")
}

/// The short report only counts the transitions.
pub fn seen(coverage: &Coverage, detail: Detail) -> Section {
    let machines = Machine::all(coverage);
    let seen_count: usize = machines.iter().map(|machine| machine.seen.len()).sum();
    match detail {
        Detail::Full => machines.iter().flat_map(|machine| table(coverage.run, machine, detail)).collect(),
        Detail::Short if seen_count > 0 => {
            let names = machines.iter().map(|machine| format!("`{}`", machine.type_name)).dedup().collect_vec();
            let transitions = count(seen_count, "transition");
            let types = name_list(&names, NAMES_WIDTH);
            vec![escape(&format!("Tests made {transitions} of {types}; `cargo ctxcov transitions` lists them."))]
        }
        Detail::Short => Vec::new(),
    }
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
