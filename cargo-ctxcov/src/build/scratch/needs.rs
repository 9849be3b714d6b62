//! What the tests may need of the scratch copy, as far as their source shows.
//!
//! A wrong guess makes a test fail in the baseline, before any mutant is tried, so it cannot silently change a verdict.

use crate::build::folders::Folders;
use crate::process;
use crate::source::Sources;
use camino::{Utf8Path, Utf8PathBuf};
use std::process::Command;

/// A folder within both of these limits is always copied.
const MAX_SMALL_FOLDER_ENTRIES: usize = 1000;
const MAX_SMALL_FOLDER_BYTES: u64 = 16 << 20;

/// Whether some test may run git, or read the repository through a library.
pub fn uses_git(sources: &Sources) -> bool {
    sources.has_token(|token| ["git2", "gix", "\"git\""].contains(&token) || token.starts_with("\"git "))
}

/// Whether some test may bind a socket to a path, which has a limit of about 100 bytes.
pub fn uses_socket_paths(sources: &Sources) -> bool {
    let names = ["UnixListener", "UnixDatagram", "UnixSocket", "UnixStream", "UnixAddr", "sockaddr_un"];
    sources.has_token(|token| names.contains(&token))
}

/// Whether a token is a string that may lead to cargo's programs, such as `"../target/debug/tool"`.
pub fn names_built_programs(token: &str) -> bool {
    token.starts_with('"')
        && (token == "\"target\"" || token.contains("target/debug") || token.contains("target/release"))
}

/// The folders that git ignores, relative to `base`. Empty if git cannot be run.
pub fn ignored_folders(base: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut git = Command::new("git");
    git.current_dir(base).args(["--no-optional-locks", "ls-files", "-z", "--others", "--ignored"]);
    git.args(["--exclude-standard", "--directory"]);
    let ignored = process::output_of(&mut git).unwrap_or_default();
    ignored.split_terminator('\0').filter_map(|path| path.strip_suffix('/')).map(Utf8PathBuf::from).collect()
}

/// Those of the `ignored` folders below `base` that are large, and that no string in the source names.
pub fn unneeded_folders(
    workspace: &Folders,
    sources: &Sources,
    base: &Utf8Path,
    ignored: Vec<Utf8PathBuf>,
) -> Vec<Utf8PathBuf> {
    let is_unneeded = |folder: &Utf8PathBuf| {
        let path = base.join(folder);
        let name = folder.file_name().unwrap_or_default();
        let holds_source =
            workspace.root.starts_with(&path) || sources.files.iter().any(|file| file.path.starts_with(&path));
        // A string ends with `"` or, if it is raw, with `#`.
        let is_named = || sources.has_token(|token| token.ends_with(['"', '#']) && token.contains(name));
        // The copy has an empty folder in place of build output anyway.
        let is_build_output = workspace.is_build_output(path.as_std_path());
        !holds_source && !is_build_output && !is_named() && is_large(&path)
    };
    ignored.into_iter().filter(is_unneeded).collect()
}

fn is_large(folder: &Utf8Path) -> bool {
    let mut total_bytes = 0;
    for (count, entry) in walkdir::WalkDir::new(folder).into_iter().flatten().enumerate() {
        total_bytes += entry.metadata().map_or(0, |metadata| metadata.len());
        if count > MAX_SMALL_FOLDER_ENTRIES || total_bytes > MAX_SMALL_FOLDER_BYTES {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::Sandbox;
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

    #[test]
    fn an_ignored_folder_is_left_out_only_if_it_is_large_and_no_string_names_it() {
        let sandbox = Sandbox::new();
        for folder in ["node_modules", "corpus", "generated", "target"] {
            let file = std::fs::File::create(sandbox.write(format!("{folder}/file"), "")).unwrap();
            file.set_len(MAX_SMALL_FOLDER_BYTES + 1).unwrap();
        }
        sandbox.write("small/file", "");
        let root_file = sandbox.root.join("generated/lib.rs");
        let sources = sources(&[(root_file.as_str(), r#"fn node_modules() { open("corpus/1"); }"#)]);
        let ignored = ["node_modules", "corpus", "generated", "target", "small"].map(Utf8PathBuf::from);
        let unneeded = unneeded_folders(&sandbox.folders(), &sources, &sandbox.root, ignored.into());
        assert_eq!(unneeded, [Utf8Path::new("node_modules")]);
    }
}
