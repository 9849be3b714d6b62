//! The commands that report on saved runs, join them and remove them.

use super::present::{Presentation, keep};
use crate::cli::{Reporting, Whereabouts};
use crate::exit::{BadUsage, Exit};
use crate::run::{self, Kind, Run, store};
use crate::settings::Settings;
use crate::source::Sources;
use crate::workspace::Workspace;
use crate::{build, console};
use anyhow::Result;
use camino::Utf8PathBuf;

/// A run that is named by its path can be read where there is no project.
fn project_if_any(project: Whereabouts) -> Result<Option<Workspace>> {
    let flags = project.into_flags();
    let folder = std::env::current_dir()?;
    let exists = flags.manifest_path.is_some() || folder.ancestors().any(|folder| folder.join("Cargo.toml").exists());
    exists.then(|| Workspace::load(&flags)).transpose()
}

pub fn open(
    path: Option<Utf8PathBuf>,
    project: Whereabouts,
    is_wanted: impl Fn(&Run) -> bool,
) -> Result<(Run, Option<Workspace>)> {
    if let Some(path) = path {
        return Ok((store::load(&path)?, project_if_any(project)?));
    }
    let workspace = Workspace::load(&project.into_flags())?;
    Ok((store::Shelf::in_folder(&workspace.own_folder()).latest(is_wanted)?, Some(workspace)))
}

fn presentation<'a>(
    reporting: &'a Reporting,
    run: &Run,
    workspace: Option<&Workspace>,
    reads_settings: bool,
) -> Result<Presentation<'a>> {
    let root = workspace.map(|workspace| workspace.root.as_path());
    let settings = root.filter(|_| reads_settings).map(Settings::load).transpose()?.unwrap_or_default();
    Presentation::prepare(reporting, &settings, workspace, Some(run))
}

pub fn report(
    path: Option<Utf8PathBuf>,
    seed: Option<u64>,
    project: Whereabouts,
    reporting: &Reporting,
    reads_settings: bool,
) -> Result<Exit> {
    let can_answer = |run: &Run| {
        reporting.objection_to(run.kind()).is_none()
            && reporting.gates().all(|gate| gate.suits(run))
            && (seed.is_none() || run.kind() == Kind::Analysis)
    };
    let is_latest = path.is_none();
    let (mut run, workspace) = open(path, project, can_answer)?;
    let outdated = workspace.as_ref().filter(|_| is_latest).and_then(|workspace| why_outdated(&run, workspace));
    run.warnings.extend(outdated.iter().map(|reason| format!("{reason}; measure again")));
    if let Some(seed) = seed {
        let own = run.mutation.as_mut().and_then(|mutation| mutation.analysis_seed.as_mut());
        *own.ok_or_else(|| BadUsage("--seed is for a run of `cargo ctxcov analyze`, and this is none".into()))? = seed;
    }
    let mut presentation = presentation(reporting, &run, workspace.as_ref(), reads_settings)?;
    presentation.outdated = outdated;
    presentation.present(&run)
}

/// Nothing if a saved run still tells of the project as it is.
fn why_outdated(run: &Run, workspace: &Workspace) -> Option<String> {
    match run.source_difference(&Run::of_source(workspace, &Sources::of(workspace))) {
        Some(difference) => Some(format!("the source has changed since this run ({difference})")),
        None if store::Shelf::in_folder(&workspace.own_folder()).has_unfinished_run() => {
            Some("a later run did not finish".to_owned())
        }
        None => None,
    }
}

pub fn merge(paths: &[Utf8PathBuf], project: Whereabouts, reporting: &Reporting, reads_settings: bool) -> Result<Exit> {
    let runs = paths.iter().map(|path| Ok((path.to_string(), store::load(path)?))).collect::<Result<_>>()?;
    let (run, workspace) = (run::merge(runs)?, project_if_any(project)?);
    let presentation = presentation(reporting, &run, workspace.as_ref(), reads_settings)?;
    if let Some(workspace) = &workspace {
        let _lock = workspace.lock()?;
        keep(&run, workspace)?;
    }
    presentation.present(&run)
}

pub fn clean(project: Whereabouts, also_cache: bool) -> Result<Exit> {
    let workspace = if also_cache { project_if_any(project)? } else { Some(Workspace::load(&project.into_flags())?) };
    if let Some(workspace) = workspace.filter(|workspace| workspace.own_folder().exists()) {
        let _lock = workspace.lock()?;
        build::leftovers::remove(&workspace)?;
        console::status("Removed", workspace.own_folder());
    }
    if also_cache {
        console::status("Removed", format_args!("the macro and runtime in {}", build::Toolkit::remove_all()?));
    }
    Ok(Exit::Done)
}
