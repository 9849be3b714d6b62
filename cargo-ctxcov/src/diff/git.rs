//! `--since REF`: asks git what has changed.

use super::hunks::whole_file;
use super::tree::Tree;
use super::unified;
use crate::criteria::Changes;
use crate::exit::BadUsage;
use crate::process::{self, Finished};
use anyhow::{Context, Result};
use camino::Utf8Path;
use std::process::Command;

/// The flags that fix the format of `git diff`, whatever the user's configuration says.
const DIFF_FORMAT: [&str; 7] = [
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--find-renames",
    "--submodule=diff",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

/// `.gitattributes` may mark Rust files as binary, and git would then hide their changes. `--text` prevents that.
const RUST_FILES: [&str; 3] = ["--text", "--", ":(top)*.rs"];
/// The other files get no `--text`, because real binaries would make the diff large.
const OTHER_FILES: [&str; 3] = ["--", ":(top)", ":(top,exclude)*.rs"];

/// What the working tree has changed since it branched from `reference`. Untracked Rust files count as all new.
pub fn since(reference: &str, tree: &Tree) -> Result<Changes> {
    let root = tree.root.ok_or_else(|| BadUsage("--since needs the project; run it in the workspace".into()))?;
    let mut find_merge_base = git(root, &["merge-base", "--end-of-options", reference, "HEAD"]);
    let finished = process::run(&mut find_merge_base, |_| {}).context("--since needs git")?;
    let merge_base = parse_merge_base(&finished, reference)?;

    let mut diff = String::new();
    for files in [RUST_FILES, OTHER_FILES] {
        diff += &process::output_of(&mut diff_command(root, merge_base, &files))?;
    }
    let mut changes = unified::changes(&diff, &format!("the diff since `{reference}`"), tree)?;

    let mut list_untracked =
        git(root, &["ls-files", "--others", "--exclude-standard", "-z", "--", "*.rs", ":!:target/"]);
    add_untracked(&mut changes, root, &process::output_of(&mut list_untracked)?);
    Ok(changes)
}

fn git(root: &Utf8Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(root);
    command.args(["--no-optional-locks", "-c", "diff.relative=false", "-c", "diff.suppressBlankEmpty=false"]);
    command.args(arguments);
    command
}

fn diff_command(root: &Utf8Path, commit: &str, files: &[&str]) -> Command {
    let mut command = git(root, &["diff"]);
    command.args(DIFF_FORMAT).arg(commit).args(files);
    command
}

/// The commit that `git merge-base` found.
fn parse_merge_base<'a>(finished: &'a Finished, reference: &str) -> Result<&'a str, BadUsage> {
    if finished.status.success() {
        return Ok(finished.stdout.trim());
    }
    let advice = "check the name, and in a shallow clone fetch the history (`fetch-depth: 0`)";
    let message = format!("git finds no commit that `{reference}` and HEAD share; {advice}\n{}", finished.stderr);
    Err(BadUsage(message.trim_end().to_owned()))
}

/// `listing` is the output of `git ls-files -z`.
fn add_untracked(changes: &mut Changes, root: &Utf8Path, listing: &str) {
    for path in listing.split_terminator('\0') {
        changes.0.insert(path.to_owned(), whole_file(&root.join(path)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::tests::describe;
    use crate::files::tests::Folder;
    use crate::workspace::tests::finished;
    use itertools::Itertools;

    #[test]
    fn since_is_bad_usage_without_a_workspace() {
        let error = since("main", &Tree { root: None, saved: None }).unwrap_err();
        assert_eq!(error.downcast::<BadUsage>().unwrap().0, "--since needs the project; run it in the workspace");
    }

    #[test]
    fn the_diff_is_taken_in_the_workspace_with_the_commit_before_the_paths() {
        let command = diff_command("/project".into(), "abc123", &RUST_FILES);
        assert_eq!(command.get_current_dir().unwrap(), "/project");
        let arguments = command.get_args().map(|argument| argument.display()).join(" ");
        assert!(arguments.starts_with("--no-optional-locks -c diff.relative=false "), "{arguments}");
        assert!(arguments.ends_with(" abc123 --text -- :(top)*.rs"), "{arguments}");
    }

    #[test]
    fn a_missing_merge_base_gives_advice_and_gits_own_words() {
        assert_eq!(parse_merge_base(&finished(0, "abc123\n", ""), "main").unwrap(), "abc123");
        assert_eq!(
            parse_merge_base(&finished(128, "", "fatal: no such name\n"), "mian").unwrap_err().0,
            "git finds no commit that `mian` and HEAD share; check the name, \
             and in a shallow clone fetch the history (`fetch-depth: 0`)\nfatal: no such name"
        );
    }

    #[test]
    fn every_line_of_an_untracked_file_is_added() {
        let folder = Folder::with(&[("a b.rs", "one\ntwo")]);
        let mut changes = Changes::default();
        add_untracked(&mut changes, folder.path(), "a b.rs\0gone.rs\0");
        assert_eq!(describe(&changes), "a b.rs +{1, 2} -{}, gone.rs +{} -{}");
    }
}
