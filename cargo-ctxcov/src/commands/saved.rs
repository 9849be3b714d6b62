//! Saving and opening runs, and the commands `report`, `merge` and `clean`.

use super::reporting::{self, ReportRequest};
use crate::cli::{CleanArguments, MergeArguments, ProjectLocation, ReportArguments, ReportFlags, SettingsFiles};
use crate::exit::{BadUsage, Exit};
use crate::run::{self, Kind, Run, store};
use crate::settings::Settings;
use crate::source::Sources;
use crate::workspace::Workspace;
use crate::{build, console, stages};
use anyhow::Result;
use camino::Utf8Path;

/// Saves a run as the project's latest. The caller holds the project's lock.
pub fn save(run: &Run, workspace: &Workspace) -> Result<()> {
    let path = store::RunStore::in_folder(&workspace.own_folder()).add(&store::encode(run)?)?;
    stages::end("saving");
    console::status("Saved", path.strip_prefix(std::env::current_dir()?).unwrap_or(&path));
    Ok(())
}

/// Opens the run at `path`. Without a path, opens the latest run that `is_wanted` accepts, or else the very latest.
pub fn open(
    path: Option<&Utf8Path>,
    project: ProjectLocation,
    is_wanted: impl Fn(&Run) -> bool,
) -> Result<(Run, Option<Workspace>)> {
    if let Some(path) = path {
        let run = store::load(path)?;
        return Ok((run, workspace_if_any(project)?));
    }
    let workspace = Workspace::load(&project.into_flags())?;
    let run = store::RunStore::in_folder(&workspace.own_folder()).latest(is_wanted)?;
    Ok((run, Some(workspace)))
}

/// `None` outside any cargo project, where a run can still be opened by its path.
fn workspace_if_any(project: ProjectLocation) -> Result<Option<Workspace>> {
    let flags = project.into_flags();
    let folder = std::env::current_dir()?;
    let exists = flags.manifest_path.is_some() || folder.ancestors().any(|folder| folder.join("Cargo.toml").exists());
    exists.then(|| Workspace::load(&flags)).transpose()
}

pub fn report(arguments: ReportArguments, settings_files: SettingsFiles) -> Result<Exit> {
    let ReportArguments { run: path, seed, project, reporting: flags } = arguments;
    let (mut run, workspace) = open(path.as_deref(), project, |run| can_answer(run, &flags, seed))?;
    let stale_reason = match &workspace {
        // Check only a run that was not named by its path. A named run may be of another revision on purpose.
        Some(workspace) if path.is_none() => {
            let current = Run::of_source(workspace, &Sources::of(workspace));
            why_stale(&run, &current, &store::RunStore::in_folder(&workspace.own_folder()))
        }
        _ => None,
    };
    if let Some(reason) = &stale_reason {
        run.warnings.insert(format!("{reason}; measure again"));
    }
    if let Some(seed) = seed {
        replace_analysis_seed(&mut run, seed)?;
    }
    let mut request = request_for(&run, &flags, workspace.as_ref(), settings_files)?;
    request.stale_reason = stale_reason;
    reporting::present(&request, &run)
}

/// Whether `run` has the data for every format and gate that `report` is asked for.
fn can_answer(run: &Run, flags: &ReportFlags, seed: Option<u64>) -> bool {
    flags.unsupported_by(run.kind()).is_none()
        && flags.gates().all(|gate| gate.suits(run))
        && (seed.is_none() || run.kind() == Kind::Analysis)
}

/// Why `saved` no longer describes the project, or `None` if it does. `current` has the digests of today's source.
fn why_stale(saved: &Run, current: &Run, runs: &store::RunStore) -> Option<String> {
    match saved.source_difference(current) {
        Some(difference) => Some(format!("the source has changed since this run ({difference})")),
        None if runs.has_unfinished_run() => Some("a later run did not finish".to_owned()),
        None => None,
    }
}

fn replace_analysis_seed(run: &mut Run, seed: u64) -> Result<(), BadUsage> {
    let Some(saved_seed) = run.mutation.as_mut().and_then(|mutation| mutation.analysis_seed.as_mut()) else {
        return Err(BadUsage("--seed is for a run of `cargo ctxcov analyze`, and this is none".into()));
    };
    *saved_seed = seed;
    Ok(())
}

fn request_for<'a>(
    saved: &Run,
    flags: &'a ReportFlags,
    workspace: Option<&Workspace>,
    settings_files: SettingsFiles,
) -> Result<ReportRequest<'a>> {
    let settings = match workspace {
        Some(workspace) if settings_files == SettingsFiles::Read => Settings::load(&workspace.root)?,
        _ => Settings::default(),
    };
    ReportRequest::read(flags, &settings, workspace, Some(saved))
}

pub fn merge(arguments: MergeArguments, settings_files: SettingsFiles) -> Result<Exit> {
    let mut named_runs = Vec::new();
    for path in &arguments.runs {
        named_runs.push((path.to_string(), store::load(path)?));
    }
    let run = run::merge(named_runs)?;
    let workspace = workspace_if_any(arguments.project)?;
    let request = request_for(&run, &arguments.reporting, workspace.as_ref(), settings_files)?;
    if let Some(workspace) = &workspace {
        let _lock = workspace.lock()?;
        save(&run, workspace)?;
    }
    reporting::present(&request, &run)
}

pub fn clean(arguments: CleanArguments) -> Result<Exit> {
    let CleanArguments { cache, project } = arguments;
    // The shared cache can be removed from outside any project.
    let workspace = if cache { workspace_if_any(project)? } else { Some(Workspace::load(&project.into_flags())?) };
    if let Some(workspace) = workspace.filter(|workspace| workspace.own_folder().exists()) {
        let _lock = workspace.lock()?;
        build::stale_artifacts::remove(&workspace)?;
        console::status("Removed", workspace.own_folder());
    }
    if cache {
        let folder = build::Toolkit::remove_all()?;
        console::status("Removed", format_args!("the macro and runtime in {folder}"));
    }
    Ok(Exit::Done)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::tests::coverage_arguments;
    use crate::files::tests::Folder;
    use crate::run::Mutation;

    fn run_of(kind: Kind) -> Run {
        let analysis_seed = (kind == Kind::Analysis).then_some(0);
        let mutation = (kind != Kind::Coverage).then(|| Mutation { analysis_seed, ..Mutation::default() });
        Run { mutation, ..Run::default() }
    }

    #[test]
    fn report_wants_a_run_with_the_data_for_its_flags() {
        // Whether a run of `cargo ctxcov`, of `mutate` and of `analyze` will do.
        for (line, seed, expected) in [
            ("", None, [true, true, true]),
            ("--lcov -", None, [true, false, true]),
            ("--fail-under mutation=50", None, [false, true, true]),
            ("--fail-under mutation=50 --fail-under branch=50", None, [false, false, true]),
            ("", Some(1), [false, false, true]),
        ] {
            let flags = coverage_arguments(line).reporting;
            let runs = [Kind::Coverage, Kind::Mutation, Kind::Analysis].map(run_of);
            assert_eq!(runs.map(|run| can_answer(&run, &flags, seed)), expected, "{line}");
        }
    }

    #[test]
    fn a_run_is_stale_after_an_edit_or_an_unfinished_run() {
        let with_digest = |digest: &str| Run {
            source_digest: digest.to_owned(),
            file_digests: [("lib.rs".to_owned(), digest.to_owned())].into(),
            ..Run::default()
        };
        let folder = Folder::with(&[]);
        let runs = store::RunStore::in_folder(folder.path());
        let reason = |current| why_stale(&with_digest("old"), &with_digest(current), &runs);
        assert_eq!(reason("old"), None);

        runs.start_run().unwrap();
        assert_eq!(reason("old").unwrap(), "a later run did not finish");
        assert_eq!(reason("new").unwrap(), "the source has changed since this run (lib.rs differs)");
    }

    #[test]
    fn only_an_analysis_takes_another_seed() {
        let mut analysis = run_of(Kind::Analysis);
        replace_analysis_seed(&mut analysis, 7).unwrap();
        assert_eq!(analysis.analysis_seed(), Some(7));
        assert!(replace_analysis_seed(&mut run_of(Kind::Mutation), 7).is_err());
    }

    #[test]
    fn without_a_project_a_diff_must_match_the_source_in_the_run() {
        let run = crate::run::tests::saved();
        let first_line = run.files[0].text.lines().next().unwrap();
        let path = &run.files[0].path;
        let folder = Folder::with(&[]);
        let narrows_to_first_line = |added: &str| {
            let diff = folder.write("diff", &format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-old\n+{added}\n"));
            let mut flags = ReportFlags::default();
            flags.in_diff = Some(diff);
            let request = request_for(&run, &flags, None, SettingsFiles::Read)?;
            anyhow::Ok(request.scope.changes.unwrap().touches(path, 1, 1))
        };
        assert!(narrows_to_first_line(first_line).unwrap());
        assert!(narrows_to_first_line("another line").is_err());
    }
}
