//! The digests that show whether a saved run was made from the present source.

use crate::files;
use crate::run::Run;
use crate::source::Sources;
use crate::workspace::Workspace;
use itertools::Itertools;

impl Run {
    /// A run that has only the digests of the workspace's source files.
    pub fn of_source(workspace: &Workspace, sources: &Sources) -> Self {
        let mut digests = Vec::new();
        for (path, text) in sources.texts() {
            digests.push((workspace.relative(path), files::digest(&with_unix_line_ends(text))));
        }
        digests.sort();
        let listing = digests.iter().map(|(path, digest)| format!("{path} {digest}\n")).join("");
        let file_digests = digests.into_iter().map(|(path, digest)| (path.into_string(), format!("{digest:016x}")));
        Self {
            source_digest: format!("{:016x}", files::digest(&listing)),
            file_digests: file_digests.collect(),
            ..Self::default()
        }
    }
}

/// Replaces `\r\n` with `\n`, so that checkouts which differ only in their line ends give the same run.
pub fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n")
}
