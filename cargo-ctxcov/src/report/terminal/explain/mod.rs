//! The output of `explain`: the goals of some code by context, with the tests that cover each.

mod grid;
mod lookup;
mod test_goals;

pub use lookup::{matches as matches_name, without_generics};

use super::layout::{self, Section, escape, paint};
use super::transitions;
use crate::console::{self, BOLD};
use crate::criteria::Coverage;
use crate::exit::BadUsage;
use crate::report::detail::Detail;
use crate::report::machines::Machine;
use crate::run::{FunctionId, Place, Run, SiteKind};
use grid::GridWriter;
use itertools::Itertools;

/// `subject` is a `FILE:LINE`, or names a function, type, trait or test.
pub fn explain(coverage: &Coverage, subject: &str, detail: Detail) -> Result<String, BadUsage> {
    let file_and_line = subject.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
    let sections = match file_and_line {
        Some((file, line)) => explain_line(coverage, file, line, detail)?,
        None => explain_name(coverage, subject, detail)?,
    };
    Ok(layout::join_sections(sections))
}

/// Explains what is on a line. The first match wins: a function's signature, the line's sites, the enclosing function,
/// a note on unmeasured code, or a context such as an `impl`.
fn explain_line(coverage: &Coverage, file: &str, line: u32, detail: Detail) -> Result<Vec<Section>, BadUsage> {
    let run = coverage.run;
    let path = lookup::file(&run.files.iter().map(|file| file.path.as_str()).collect_vec(), file)?;
    let spans_line = |place: Place| run[place.file].path == path && (place.line..=place.end_line).contains(&line);
    let grids = GridWriter::new(coverage, detail);

    let sites = run.site_ids().filter(|site| spans_line(run[*site].place) && run[*site].kind != SiteKind::Function);
    let sites_by_function = sites.into_group_map_by(|site| run[*site].function);
    let enclosing_functions = run.function_ids().filter(|function| spans_line(run[*function].place));
    if let Some(innermost) = enclosing_functions.max_by_key(|function| run[*function].place)
        && (run[innermost].place.line == line || sites_by_function.is_empty())
    {
        return Ok(vec![grids.of_sites(innermost, coverage.sites_of(innermost))]);
    }
    if !sites_by_function.is_empty() {
        let sorted = sites_by_function.iter().sorted();
        return Ok(sorted.map(|(function, sites)| grids.of_sites(*function, sites)).collect());
    }
    if let Some(note) = run.notes.iter().find(|note| note.file == path && note.line == line) {
        return Ok(vec![vec![escape(&format!("{path}:{line} is not measured: {}", note.reason))]]);
    }
    let context = run.contexts.iter().find(|context| context.place.is_some_and(spans_line));
    if let Some(owner) = context.and_then(|context| context.owner.as_deref()) {
        return explain_name(coverage, owner, detail);
    }
    Err(BadUsage(format!("{path}:{line} has no goals in this run; name a line of a function that was compiled")))
}

/// Explains everything that has this name: a type or trait, an implementor, functions and tests.
fn explain_name(coverage: &Coverage, name: &str, detail: Detail) -> Result<Vec<Section>, BadUsage> {
    let run = coverage.run;
    let grids = GridWriter::new(coverage, detail);
    let functions = coverage.functions();
    let mut sections = Vec::new();

    let members = functions.iter().copied().filter(|function| lookup::is_member_of(run, &run[*function], name));
    sections.extend(grids.of_functions(paint(&format!("`{name}`"), BOLD), members, |_| true));

    let inherited = functions.iter().copied().filter(|function| lookup::is_inherited_by(run, &run[*function], name));
    let title = paint(&format!("What `{name}` inherits"), BOLD);
    sections.extend(grids.of_functions(title, inherited, |context| lookup::matches(&context.name, name)));

    let machines = Machine::all(coverage).into_iter().filter(|machine| lookup::matches(machine.type_name, name));
    sections.extend(machines.map(|machine| transitions::table(run, &machine, detail)));

    // A type that declares transitions is among the run's functions, and has been explained above.
    let is_type =
        |function: &FunctionId| coverage.sites_of(*function).iter().any(|site| run[*site].kind == SiteKind::Transition);
    for function in
        functions.iter().filter(|function| lookup::is_function_named(&run[**function], name) && !is_type(function))
    {
        sections.push(grids.of_sites(*function, coverage.sites_of(*function)));
    }
    for test in run.tests.iter().filter(|test| lookup::matches(&test.name, name)) {
        sections.push(test_goals::section(coverage, test, detail));
    }
    if sections.is_empty() { Err(unknown_name(run, name)) } else { Ok(sections) }
}

fn unknown_name(run: &Run, name: &str) -> BadUsage {
    let mut known = Vec::new();
    for function in &run.functions {
        known.extend([function.name.as_str(), function.own_name()]);
        known.extend(function.owner.as_deref());
    }
    known.extend(run.tests.iter().map(|test| test.name.as_str()));
    let hint = console::nearest(name, known).map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default();
    BadUsage(format!("the run has no function, type, trait or test `{name}`{hint}"))
}
