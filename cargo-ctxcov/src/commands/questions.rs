//! The commands that answer a question about a saved run.

use super::saved::open;
use crate::analysis::{Pool, locate, minimize};
use crate::cli::{Minimizing, Saved, Selector};
use crate::criteria::{Coverage, Scope};
use crate::exit::{BadUsage, Exit};
use crate::report::{patch, selection, terminal};
use crate::run::{Kind, Run};
use crate::{console, files};
use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

fn with_coverage(saved: Saved, is_wanted: impl Fn(&Run) -> bool) -> Result<Run> {
    let (run, _) = open(saved.run, saved.project, is_wanted)?;
    ensure!(
        run.has_coverage(),
        BadUsage("a run of `mutate` has no coverage; `cargo ctxcov` and `analyze` measure it".into())
    );
    Ok(run)
}

pub fn explain(subject: &str, saved: Saved, everything: bool) -> Result<Exit> {
    let family = subject.split('.').next().unwrap_or_default();
    if family.len() == 16 && family.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        explain_mutant(subject, saved)?;
    } else {
        let run = with_coverage(saved, Run::has_coverage)?;
        console::results(&terminal::explain(&Coverage::new(&run, &Scope::default()), subject, everything)?)?;
    }
    Ok(Exit::Done)
}

fn explain_mutant(id: &str, saved: Saved) -> Result<()> {
    let (run, workspace) = open(saved.run, saved.project, |run| run.mutants().iter().any(|mutant| mutant.id == id))?;
    let mutant = run.mutants().iter().find(|mutant| mutant.id == id);
    let mutant =
        mutant.ok_or_else(|| BadUsage(format!("the run has no mutant `{id}`; `cargo ctxcov mutate` gives the ids")))?;
    // git patches no file behind a link.
    let path = Utf8Path::new(&run[mutant.place.file].path);
    let real = workspace.and_then(|workspace| files::without_links(&workspace.root, path));
    let path = real.as_deref().unwrap_or(path);
    let inside: Utf8PathBuf = path.iter().skip_while(|part| *part == "..").collect();
    if inside != path {
        let folder = path.iter().take_while(|part| *part == "..").join("/");
        console::warning(format_args!(
            "the file lies outside the workspace; apply the patch in {folder}, from its root"
        ));
    }
    console::results(&terminal::explain_mutant(&run, mutant))?;
    Ok(console::verbatim(&patch::unified(&run, mutant, inside.as_str()))?)
}

pub fn locate(saved: Saved, everything: bool) -> Result<Exit> {
    // An older run must not answer for failures that only the latest one saw.
    let run = with_coverage(saved, |run| run.has_coverage() || run.tests.iter().any(|test| test.outcome.is_failure()))?;
    console::results(&terminal::suspects(&run, &locate::suspects(&run), everything))?;
    Ok(Exit::Done)
}

pub fn minimize(Minimizing { keep, selector, saved }: Minimizing) -> Result<Exit> {
    let is_enough = |run: &Run| if keep.contains(&None) { run.kind() == Kind::Analysis } else { run.has_coverage() };
    let (run, scope) = (with_coverage(saved, is_enough)?, Scope::default());
    ensure!(is_enough(&run), BadUsage("keeping kills needs the full matrix; run `cargo ctxcov analyze` first".into()));
    ensure!(!run.interrupted, "the run was interrupted, so it does not show what every test covers; run it again");
    let coverage = Coverage::new(&run, &scope);
    let pool = Pool::of(&coverage);
    if let Some(idle) = keep.iter().flatten().find(|criterion| !coverage.unnarrowed.contains_key(criterion)) {
        return Err(BadUsage(format!("the run has no goals of `{idle}` ({})", idle.when_it_applies())).into());
    } else if pool.tests.is_empty() {
        console::error("no test passed in this run, so there is none to choose");
        return Ok(Exit::NoTestRan);
    }
    let kept = if keep.is_empty() { coverage.unnarrowed.keys().copied().map(Some).collect() } else { keep };
    let chosen = minimize::minimize(&pool, &kept);
    console::aside(selection::promise(&pool, &chosen, &kept));
    let tests = chosen.iter().map(|index| pool.tests[*index]).collect_vec();
    console::results(&match selector {
        Selector::Names => tests.iter().map(|test| format!("{}\n", test.name)).collect(),
        _ => selection::commands(&run, &tests, selector == Selector::Nextest),
    })?;
    Ok(Exit::Done)
}
