//! `--since REF`.

use super::Tree;
use crate::criteria::Changes;
use crate::exit::BadUsage;
use crate::process;
use anyhow::{Context, Result};
use std::process::Command;

/// What the working tree has changed since it parted from `reference`, files that git does not track yet included.
pub fn since(reference: &str, tree: &Tree) -> Result<Changes> {
    let root = tree.root.ok_or_else(|| BadUsage("--since needs the project; run it in the workspace".into()))?;
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        command
            .current_dir(root)
            .args(["--no-optional-locks", "-c", "diff.relative=false", "-c", "diff.suppressBlankEmpty=false"])
            .args(arguments);
        command
    };
    let base = process::run(&mut git(&["merge-base", "--end-of-options", reference, "HEAD"]), |_| {})
        .context("--since needs git")?;
    if !base.status.success() {
        let advice = "check the name, and in a shallow clone fetch the history (`fetch-depth: 0`)";
        return Err(BadUsage(
            format!("git finds no commit that `{reference}` and HEAD share; {advice}\n{}", base.stderr)
                .trim_end()
                .to_owned(),
        )
        .into());
    }
    let plain = [
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--find-renames",
        "--submodule=diff",
        "--src-prefix=a/",
        "--dst-prefix=b/",
    ];
    let diff = process::output_of(git(&["diff"]).args(plain).args([base.stdout.trim(), "--"]))?;
    let mut changes = super::changes(&diff, &format!("the diff since `{reference}`"), tree)?;

    let untracked = process::output_of(&mut git(&[
        "ls-files",
        "--others",
        "--exclude-standard",
        "-z",
        "--",
        "*.rs",
        ":!:target/",
    ]))?;
    for path in untracked.split_terminator('\0') {
        let lines =
            std::fs::read(root.join(path)).map_or(0, |content| memchr::memchr_iter(b'\n', &content).count() + 1);
        changes.0.entry(path.to_owned()).or_default().added.extend(1..=lines as u32);
    }
    Ok(changes)
}
