//! Carries what `hunt` saw in untried pairings over to later runs of coverage, whose reports rank those gaps first.

use crate::files;
use crate::run::Run;
use crate::workspace::Workspace;
use anyhow::Result;
use camino::Utf8PathBuf;
use std::collections::BTreeSet;

fn path(workspace: &Workspace) -> Utf8PathBuf {
    workspace.own_folder().join("noticed-by-hunt.json")
}

/// For a run of `hunt`.
pub fn remember(run: &mut Run, workspace: &Workspace) -> Result<()> {
    run.noticed_by_hunt = run.hunt.as_ref().map(|hunt| hunt.noticed_pairings()).unwrap_or_default();
    files::write_cache(&path(workspace), &(&run.source_digest, &run.noticed_by_hunt))
}

/// Empty unless the last `hunt` was on the source with this digest.
pub fn recall(source_digest: &str, workspace: &Workspace) -> BTreeSet<(String, String)> {
    let remembered: Option<(String, _)> = files::read_cache(&path(workspace));
    remembered.filter(|(digest, _)| digest == source_digest).map(|(_, pairings)| pairings).unwrap_or_default()
}
