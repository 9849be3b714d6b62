//! `explain`, `transitions`, `locate` and `minimize`: the commands that answer a question about a saved run.

use super::saved;
use crate::analysis::{Pool, locate, minimize};
use crate::cli::{
    ExplainArguments, LocateArguments, MinimizeArguments, SavedRunFlags, SetFormat, TransitionsArguments,
};
use crate::criteria::{Coverage, Scope, Subject};
use crate::exit::{BadUsage, Exit};
use crate::report::detail::Detail;
use crate::report::selection::TestRunner;
use crate::report::{patch, selection, terminal, transitions_attribute};
use crate::run::{Kind, Mutant, Run};
use crate::workspace::Workspace;
use crate::{console, files};
use anyhow::{Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

/// As [`saved::open`], but refuses a run without coverage.
fn open_with_coverage(location: SavedRunFlags, is_wanted: impl Fn(&Run) -> bool) -> Result<Run> {
    let (run, _) = saved::open(location.run.as_deref(), location.project, is_wanted)?;
    ensure!(
        run.has_coverage(),
        BadUsage("a run of `mutate` has no coverage; `cargo ctxcov` and `analyze` measure it".into())
    );
    Ok(run)
}

pub fn explain(arguments: ExplainArguments) -> Result<Exit> {
    let ExplainArguments { subject, all_gaps, saved } = arguments;
    if is_id(&subject) {
        explain_id(&subject, saved)?;
    } else {
        console::results(&explain_code(&subject, saved, all_gaps)?)?;
    }
    Ok(Exit::Done)
}

/// The goals of some code in the latest run of coverage, and its survivors if the latest run of all has mutants.
fn explain_code(subject: &str, location: SavedRunFlags, detail: Detail) -> Result<String> {
    let scope = Scope::default();
    let (latest, _) = saved::open(location.run.as_deref(), location.project.clone(), |_| true)?;
    let mutants = terminal::explain_mutants_in(&Coverage::new(&latest, &scope), subject);
    let measured = if latest.has_coverage() { Ok(latest) } else { open_with_coverage(location, Run::has_coverage) };
    let goals = measured.and_then(|run| Ok(terminal::explain(&Coverage::new(&run, &scope), subject, detail)?));
    match goals {
        Ok(goals) if !mutants.is_empty() => Ok(format!("{goals}\n{mutants}")),
        Err(_) if !mutants.is_empty() => Ok(mutants),
        goals => goals,
    }
}

/// An id is 16 hexadecimal digits. Mutants that would share one are told apart by `.1`, `.2` and so on.
fn is_id(subject: &str) -> bool {
    let digest = subject.split_once('.').map_or(subject, |(digest, _)| digest);
    digest.len() == 16 && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Prints the finding or the mutant that has this id.
fn explain_id(id: &str, location: SavedRunFlags) -> Result<()> {
    let has_id =
        |run: &Run| run.findings().iter().any(|each| each.id == id) || run.mutants().iter().any(|each| each.id == id);
    let (run, workspace) = saved::open(location.run.as_deref(), location.project, has_id)?;
    if let Some(finding) = run.findings().iter().find(|finding| finding.id == id) {
        return Ok(console::results(&terminal::finding(&run, finding))?);
    }
    match run.mutants().iter().find(|mutant| mutant.id == id) {
        Some(mutant) => explain_mutant(&run, mutant, workspace),
        None if run.hunt.is_some() => {
            bail!(BadUsage(format!("the run has no finding `{id}`; `cargo ctxcov report` gives the ids")))
        }
        None => bail!(BadUsage(format!("the run has no mutant `{id}`; `cargo ctxcov mutate` gives the ids"))),
    }
}

/// Prints what became of a mutant, and then its patch.
fn explain_mutant(run: &Run, mutant: &Mutant, workspace: Option<Workspace>) -> Result<()> {
    // `git apply` refuses a path that goes through a symbolic link.
    let path = Utf8Path::new(&run[mutant.place.file].path);
    let resolved = workspace.and_then(|workspace| files::without_links(&workspace.root, path));
    let target = PatchTarget::of(resolved.as_deref().unwrap_or(path));
    if let Some(folder) = &target.outer_folder {
        console::warning(format_args!(
            "the file lies outside the workspace; apply the patch in {folder}, from its root"
        ));
    }
    console::results(&terminal::explain_mutant(run, mutant))?;
    Ok(console::verbatim(&patch::unified(run, mutant, target.path.as_str()))?)
}

/// The file that a patch changes. A path in a patch may not start with `..`, so `../../a.rs` becomes `a.rs`, to be
/// applied in the folder `../..`.
struct PatchTarget {
    /// Where the patch is to be applied, if not in the workspace's root.
    outer_folder: Option<String>,
    path: Utf8PathBuf,
}

impl PatchTarget {
    fn of(path: &Utf8Path) -> Self {
        let levels_up = path.iter().take_while(|part| *part == "..").count();
        Self {
            outer_folder: (levels_up > 0).then(|| path.iter().take(levels_up).join("/")),
            path: path.iter().skip(levels_up).collect(),
        }
    }
}

pub fn transitions(arguments: TransitionsArguments) -> Result<Exit> {
    let run = open_with_coverage(arguments.saved, Run::has_coverage)?;
    let scope = Scope::default();
    console::results(&transitions_attribute::write(&Coverage::new(&run, &scope), arguments.type_name.as_deref())?)?;
    Ok(Exit::Done)
}

pub fn locate(arguments: LocateArguments) -> Result<Exit> {
    // If a test failed in a later run of `mutate`, refuse that run rather than answer from an older one.
    let is_wanted = |run: &Run| run.has_coverage() || run.tests.iter().any(|test| test.outcome.is_failure());
    let run = open_with_coverage(arguments.saved, is_wanted)?;
    console::results(&terminal::suspects(&run, &locate::suspects(&run), arguments.all_gaps))?;
    Ok(Exit::Done)
}

pub fn minimize(arguments: MinimizeArguments) -> Result<Exit> {
    let MinimizeArguments { keep, selector: format, saved } = arguments;
    let run = open_with_coverage(saved, |run| has_data_to_keep(run, &keep))?;
    let Some(set) = minimal_set(&run, keep, format)? else {
        console::error("no test passed in this run, so there is none to choose");
        return Ok(Exit::NoTestRan);
    };
    console::to_stderr(set.summary);
    console::results(&set.tests)?;
    Ok(Exit::Done)
}

/// Whether `run` has the data for `--keep`. Keeping kills needs every killer of each mutant, and so a run of `analyze`.
fn has_data_to_keep(run: &Run, keep: &[Subject]) -> bool {
    if keep.contains(&Subject::Mutation) { run.kind() == Kind::Analysis } else { run.has_coverage() }
}

/// The output of `minimize`.
#[derive(Debug)]
struct MinimalSet {
    /// Says what the set keeps.
    summary: String,
    /// The chosen tests, as names or as commands, according to `--as`.
    tests: String,
}

/// `None` if no test passed. An empty `keep` stands for every criterion.
fn minimal_set(run: &Run, keep: Vec<Subject>, format: SetFormat) -> Result<Option<MinimalSet>> {
    ensure!(
        !keep.contains(&Subject::ContextMutation),
        BadUsage("no run has every killer of a mutant in one context; keep `mutation` and a context criterion".into())
    );
    ensure!(
        has_data_to_keep(run, &keep),
        BadUsage("keeping kills needs the full matrix; run `cargo ctxcov analyze` first".into())
    );
    ensure!(!run.interrupted, "the run was interrupted, so it does not show what every test covers; run it again");
    let scope = Scope::default();
    let coverage = Coverage::new(run, &scope);
    for subject in &keep {
        if let Subject::Criterion(criterion) = subject
            && !coverage.unnarrowed.contains_key(criterion)
        {
            bail!(BadUsage(format!("the run has no goals of `{criterion}` ({})", criterion.when_it_applies())));
        }
    }
    let pool = Pool::of(&coverage);
    if pool.tests.is_empty() {
        return Ok(None);
    }
    let kept =
        if keep.is_empty() { coverage.unnarrowed.keys().copied().map(Subject::Criterion).collect() } else { keep };
    let chosen = minimize::minimize(&pool, &kept);
    let tests = chosen.iter().map(|index| pool.tests[*index]).collect_vec();
    let tests = match format {
        SetFormat::Names => tests.iter().map(|test| format!("{}\n", test.name)).collect(),
        SetFormat::Cargo => selection::commands(run, &tests, TestRunner::Cargo),
        SetFormat::Nextest => selection::commands(run, &tests, TestRunner::Nextest),
    };
    Ok(Some(MinimalSet { summary: selection::summary(&pool, &chosen, &kept), tests }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::tests::saved;

    #[test]
    fn an_id_is_told_from_a_name_and_a_place() {
        for (subject, expected) in [
            ("5b0c6e1f2a9d4c37", true),
            ("5b0c6e1f2a9d4c37.2", true),
            ("5b0c6e1f2a9d4c3", false),
            ("sixteen_letters_", false),
            ("lib.rs:12", false),
        ] {
            assert_eq!(is_id(subject), expected, "{subject}");
        }
    }

    #[test]
    fn a_patch_outside_the_workspace_applies_in_a_folder_above() {
        let outside = PatchTarget::of("../../common/a.rs".into());
        assert_eq!(outside.outer_folder.unwrap(), "../..");
        assert_eq!(outside.path, "common/a.rs");
        assert_eq!(PatchTarget::of("src/a.rs".into()).outer_folder, None);
    }

    #[test]
    fn the_minimal_set_is_written_in_each_format() {
        let run = saved();
        let tests = |format| minimal_set(&run, Vec::new(), format).unwrap().unwrap().tests;
        assert!(tests(SetFormat::Cargo).starts_with("cargo test"));
        assert!(tests(SetFormat::Nextest).contains("cargo nextest run"));
        let names = tests(SetFormat::Names);
        assert!(!names.is_empty());
        assert!(names.lines().all(|name| run.tests.iter().any(|test| test.name == name)), "{names}");
    }

    #[test]
    fn minimize_refuses_a_run_that_cannot_show_what_to_keep() {
        let error = |run: Run, keep| minimal_set(&run, keep, SetFormat::Names).unwrap_err().to_string();
        assert!(error(saved(), vec![Subject::Mutation]).starts_with("keeping kills needs the full matrix"));
        assert!(error(Run { interrupted: true, ..saved() }, Vec::new()).starts_with("the run was interrupted"));
        let of_user_contexts = crate::gates::subject_named("user.function").unwrap();
        assert!(error(saved(), vec![of_user_contexts]).starts_with("the run has no goals of `user.function`"));

        let without_tests = Run { tests: Vec::new(), ..saved() };
        assert!(minimal_set(&without_tests, Vec::new(), SetFormat::Names).unwrap().is_none());
    }
}
