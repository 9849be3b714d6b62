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
    // An attribute may call Rust files binary. Files that really are would make the diff large.
    let mut diff = String::new();
    for files in [["--text", "--", ":(top)*.rs"], ["--", ":(top)", ":(top,exclude)*.rs"]] {
        diff += &process::output_of(git(&["diff"]).args(plain).arg(base.stdout.trim()).args(files))?;
    }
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
        changes.0.insert(path.to_owned(), super::whole_file(&root.join(path)));
    }
    Ok(changes)
}
