//! The other programs that this one stands in for.
//!
//! cargo and rustdoc are given a link to this program. The name of that link tells the new process its role.

use super::os;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Rustc,
    /// Stands in for the user's own `RUSTC_WRAPPER`.
    OuterWrapper,
    /// The runner that cargo starts for a test binary.
    Runner,
    Rustdoc,
    /// The runner that rustdoc starts for a doctest.
    Doctest,
    /// The process that cleans up if this program is killed.
    Guardian,
}

impl Role {
    const ALL: [Self; 6] =
        [Self::Rustc, Self::OuterWrapper, Self::Runner, Self::Rustdoc, Self::Doctest, Self::Guardian];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Rustc => "ctxcov-rustc",
            Self::OuterWrapper => "ctxcov-outer-wrapper",
            Self::Runner => "ctxcov-runner",
            Self::Rustdoc => "ctxcov-rustdoc",
            Self::Doctest => "ctxcov-doctest",
            Self::Guardian => "ctxcov-guardian",
        }
    }

    /// `None` if this process is the subcommand itself.
    pub fn of_this_process() -> Option<Self> {
        Self::of_link(&Self::link_of_this_process())
    }

    pub fn of_link(link: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|role| link.ends_with(role.name()))
    }

    /// The path that this process was started by.
    pub fn link_of_this_process() -> PathBuf {
        std::env::args_os().next().unwrap_or_default().into()
    }

    /// Makes, in `folder`, the link that starts this program in this role.
    pub fn link_in(self, folder: &Utf8Path) -> Result<Utf8PathBuf> {
        let link = folder.join(self.name());
        let program = std::env::current_exe()?;
        os::replace_link(&program, link.as_std_path()).with_context(|| format!("cannot make {link}"))?;
        Ok(link)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_role_is_known_by_its_link() {
        let folder = tempfile::tempdir().unwrap();
        for role in Role::ALL {
            let link = role.link_in(Utf8Path::from_path(folder.path()).unwrap()).unwrap();
            assert_eq!(link.read_link().unwrap(), std::env::current_exe().unwrap());
            assert_eq!(Role::of_link(link.as_std_path()), Some(role));
        }
        assert_eq!(Role::of_this_process(), None);
    }
}
