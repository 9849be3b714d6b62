//! What the tests may need of the scratch copy, as far as their source shows.
//!
//! A wrong guess here makes a test fail before any mutant is tried. It never changes a verdict unseen.

use crate::process;
use crate::source::Sources;
use crate::workspace::Workspace;
use camino::{Utf8Path, Utf8PathBuf};
use std::process::Command;

/// An ignored folder is large if it has more files than this, or more bytes than the next.
const MOST_FILES: usize = 1000;
const MOST_BYTES: u64 = 16 << 20;

/// Whether some test may run git, or read the repository through a library.
pub fn uses_git(sources: &Sources) -> bool {
    sources.has_token(|token| ["git2", "gix", "\"git\""].contains(&token) || token.starts_with("\"git "))
}

/// Whether some test may bind a socket to a path, which has a limit of about 100 bytes.
pub fn uses_socket_paths(sources: &Sources) -> bool {
    let names = ["UnixListener", "UnixDatagram", "UnixSocket", "UnixStream", "UnixAddr", "sockaddr_un"];
    sources.has_token(|token| names.contains(&token))
}

/// Whether a token is a string with the folder of cargo's programs in it.
pub fn names_built_programs(token: &str) -> bool {
    token.starts_with('"')
        && (token == "\"target\"" || token.contains("target/debug") || token.contains("target/release"))
}

/// The large folders below `base` that git ignores, and that nothing in the source names.
pub fn unneeded_folders(workspace: &Workspace, sources: &Sources, base: &Utf8Path) -> Vec<Utf8PathBuf> {
    if workspace.repository().is_none() {
        return Vec::new();
    }
    let mut git = Command::new("git");
    git.current_dir(base).args(["--no-optional-locks", "ls-files", "-z", "--others", "--ignored"]);
    // Without git, nothing is known to be ignored.
    let ignored = process::output_of(git.args(["--exclude-standard", "--directory"])).unwrap_or_default();
    let folders = ignored.split_terminator('\0').filter_map(|path| path.strip_suffix('/')).map(Utf8PathBuf::from);
    let is_unneeded = |folder: &Utf8PathBuf| {
        let path = base.join(folder);
        let name = folder.file_name().unwrap_or_default();
        let holds_source =
            workspace.root.starts_with(&path) || sources.files.iter().any(|file| file.path.starts_with(&path));
        let is_named = || sources.has_token(|token| token.ends_with(['"', '#']) && token.contains(name));
        let is_output = super::listing::is_build_output(workspace, path.as_std_path());
        !holds_source && !is_output && !is_named() && is_large(&path)
    };
    folders.filter(is_unneeded).collect()
}

fn is_large(folder: &Utf8Path) -> bool {
    let mut bytes = 0;
    walkdir::WalkDir::new(folder).into_iter().flatten().enumerate().any(|(count, entry)| {
        bytes += entry.metadata().map_or(0, |metadata| metadata.len());
        count > MOST_FILES || bytes > MOST_BYTES
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::sources;

    #[test]
    fn a_need_is_read_from_code_and_not_from_comments() {
        let needs = |text: &str| {
            let sources = sources(&[("lib.rs", text)]);
            [uses_git(&sources), uses_socket_paths(&sources), sources.has_token(names_built_programs)]
        };
        assert_eq!(needs(r#"fn f() { run("git status"); }"#), [true, false, false]);
        assert_eq!(needs("use std::os::unix::net::UnixListener;"), [false, true, false]);
        assert_eq!(needs(r#"fn f() { run("../target/debug/tool"); }"#), [false, false, true]);
        assert_eq!(needs("// git UnixListener target/debug\nfn f() { run(\"github\"); }"), [false; 3]);
    }
}
