//! Where the scratch copy lies, and the links that make paths work in it.
//!
//! For a workspace at `/home/me/project`, the copy is at `target/ctxcov/scratch/home/me/project`. All else in `/`,
//! `/home` and `/home/me` is linked into the folders above the copy, so that `../data` still opens.

use crate::build::mirror::mirrored;
use crate::files;
use crate::process::{guardian, os};
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::fs;
use std::path::{Path, PathBuf};

pub struct CopyLocation {
    /// What is copied: the workspace or, for tests that use git, the repository around it.
    pub original: Utf8PathBuf,
    /// The folder that stands for `/`.
    mirror_root: Utf8PathBuf,
    pub copy: Utf8PathBuf,
    /// The copy's path as tests see it. It equals `copy`, unless [`Self::shorten`] was called.
    pub visible_copy: Utf8PathBuf,
}

impl CopyLocation {
    pub fn new(original: &Utf8Path, mirror_root: Utf8PathBuf) -> Self {
        let copy = mirrored(&mirror_root, original);
        Self { original: original.to_owned(), mirror_root, visible_copy: copy.clone(), copy }
    }

    /// Gives tests a short path to the copy, through a link in `/tmp`, since a socket's path has a length limit.
    pub fn shorten(&mut self) {
        if let Some(name) = self.original.file_name() {
            let link = Utf8PathBuf::from(format!("/tmp/cx{:08x}", files::fingerprint(&self.copy) as u32));
            self.visible_copy = link.join(name);
        }
    }

    /// The file that records what was copied, so that the next run can keep the unchanged files.
    pub fn record_path(&self) -> Utf8PathBuf {
        self.mirror_root.with_extension("json")
    }

    /// `path` relative to [`Self::original`]. `None` if it is outside that folder.
    pub fn relative<'a>(&self, path: &'a Utf8Path) -> Option<&'a Utf8Path> {
        path.strip_prefix(&self.original).ok()
    }

    /// Maps a user's path to the same path in the copy. A path outside the copied folder is returned unchanged.
    pub fn moved(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.original) {
            // Going through the components drops the `/` that joining an empty path leaves at the end.
            Ok(inside) => self.visible_copy.as_std_path().join(inside).components().collect(),
            Err(_) => path.to_owned(),
        }
    }

    /// Makes the copy's folder and the links around it.
    pub fn create(&self) -> Result<()> {
        self.remove_links_on_the_way()?;
        fs::create_dir_all(&self.copy).with_context(|| format!("cannot make {}", self.copy))?;
        self.link_surroundings();
        if let Some(link) = self.visible_copy.parent()
            && let Some(parent) = self.copy.parent()
            && link != parent
        {
            os::replace_link(parent.as_std_path(), link.as_std_path())
                .with_context(|| format!("cannot make {link}"))?;
            guardian::remove_at_end(link);
        }
        Ok(())
    }

    /// Removes any link on the path to the copy. An earlier run that copied a different folder may have left one, and
    /// writing through it would change the user's files.
    fn remove_links_on_the_way(&self) -> Result<()> {
        let on_the_way: Vec<_> = self.copy.ancestors().take_while(|folder| *folder != self.mirror_root).collect();
        for path in on_the_way.into_iter().rev() {
            if path.is_symlink() {
                fs::remove_file(path).with_context(|| format!("cannot remove {path}"))?;
            }
        }
        Ok(())
    }

    fn link_surroundings(&self) {
        let mut inner = self.original.as_path();
        let parents = self.original.ancestors().zip(self.copy.ancestors()).skip(1);
        for (folder, mirror) in parents.take_while(|(_, mirror)| mirror.starts_with(&self.mirror_root)) {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            for entry in entries.filter(|entry| entry.path() != inner) {
                // Linking fails if a test has made a file or folder of that name. The test's entry then stays.
                os::replace_link(&entry.path(), &mirror.as_std_path().join(entry.file_name())).ok();
            }
            inner = folder;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_inside_the_original_is_moved() {
        let location = CopyLocation::new("/home/project".into(), "/scratch".into());
        let moved = |path: &str| location.moved(Path::new(path)).into_os_string();
        assert_eq!(moved("/home/project"), "/scratch/home/project");
        assert_eq!(moved("/home/project/src"), "/scratch/home/project/src");
        assert_eq!(moved("/home/project-2"), "/home/project-2");
    }

    #[test]
    fn a_short_path_keeps_the_folders_name_and_differs_between_copies() {
        let short_path = |mirror_root: &str| {
            let mut location = CopyLocation::new("/a/long/way/to/project".into(), mirror_root.into());
            location.shorten();
            location.visible_copy
        };
        assert_eq!(short_path("/one").file_name(), Some("project"));
        assert_eq!(short_path("/one").as_str().len(), "/tmp/cx01234567/project".len());
        assert_ne!(short_path("/one"), short_path("/other"));
    }
}
