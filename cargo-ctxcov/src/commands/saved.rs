//! The commands that build nothing.

use super::present::{Presentation, keep};
use crate::cli::{Reporting, Whereabouts};
use crate::criteria::{Coverage, Scope};
use crate::exit::Exit;
use crate::report::terminal;
use crate::run::{self, Run, store};
use crate::settings::Settings;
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

fn open(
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
    Presentation::prepare(reporting, &settings, root, Some(run))
}

pub fn report(
    path: Option<Utf8PathBuf>,
    project: Whereabouts,
    reporting: &Reporting,
    reads_settings: bool,
) -> Result<Exit> {
    let (needs_mutants, needs_coverage) = (
        reporting.stryker.is_some() || reporting.gates().any(|gate| gate.criterion.is_none()),
        reporting.needs_coverage() || reporting.gates().any(|gate| gate.criterion.is_some()),
    );
    let (run, workspace) =
        open(path, project, |run| if run.mutation.is_some() { !needs_coverage } else { !needs_mutants })?;
    presentation(reporting, &run, workspace.as_ref(), reads_settings)?.present(&run)
}

pub fn explain(subject: &str, path: Option<Utf8PathBuf>, project: Whereabouts, everything: bool) -> Result<Exit> {
    let is_id = subject
        .split('.')
        .next()
        .is_some_and(|family| family.len() == 16 && family.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let (run, _) = open(path, project, |run| {
        if is_id { run.mutants().iter().any(|mutant| mutant.id == subject) } else { run.mutation.is_none() }
    })?;
    if let Some(mutant) = run.mutants().iter().find(|mutant| mutant.id == subject) {
        console::results(&terminal::explain_mutant(&run, mutant))?;
        return Ok(Exit::Done);
    } else if run.mutation.is_some() {
        return Err(crate::exit::BadUsage(format!(
            "the run has no mutant `{subject}`; to explain code or a test, run `cargo ctxcov` first"
        ))
        .into());
    }
    console::results(&terminal::explain(&Coverage::new(&run, &Scope::default()), subject, everything)?)?;
    Ok(Exit::Done)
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
