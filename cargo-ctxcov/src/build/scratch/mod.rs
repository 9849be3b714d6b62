//! The copy of the workspace that mutated tests run in, since they may write or delete anything.

mod listing;
mod needs;
mod nested_cargo;
mod programs;

pub use listing::fingerprint as fingerprint_of;
pub use nested_cargo::names_cargo;
pub use programs::VARIABLE as TARGET_FOLDER_VARIABLE;

use super::{Builder, Built};
use crate::files;
use crate::process::{Launch, guardian, os};
use crate::source::Sources;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use globset::GlobSet;
use listing::{Entry, Listing, Visit, list};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::{PoisonError, RwLock};

/// git's objects are large and never change, so the copy borrows them.
const BORROWED: &str = ".git/objects";

pub struct Scratch<'a> {
    workspace: &'a Workspace,
    /// What is copied: the workspace or, for tests that use git, the repository around it.
    original: Utf8PathBuf,
    /// Stands for the root of the file system.
    top: Utf8PathBuf,
    copy: Utf8PathBuf,
    /// The path by which tests know the copy. It may lead through a short link.
    copy_as_seen: Utf8PathBuf,
    /// The workspace's root in the copy. It is compiled in, so it is the same in every run.
    pub root: Utf8PathBuf,
    /// By paths from the workspace's root.
    excluded: GlobSet,
    /// The folders that are left out because no test seems to need them, by their paths from `original`.
    pub unneeded: Vec<Utf8PathBuf>,
    /// See [`nested_cargo::shared_folders`].
    shared_folders: Vec<(&'static str, &'a Utf8Path)>,
    /// What the target folder holds, by paths from there.
    programs: Listing,
    wanted: Listing,
    /// For each file that was copied, a fingerprint of it and its original as they were just then.
    copied: RwLock<BTreeSet<u64>>,
}

impl<'a> Scratch<'a> {
    /// With `fresh`, no file of an earlier copy is kept.
    pub fn plan(workspace: &'a Workspace, sources: &Sources, excluded: GlobSet, fresh: bool) -> Self {
        let repository = workspace.repository().filter(|_| needs::uses_git(sources));
        let original = repository.unwrap_or(&workspace.root).to_owned();
        let top = workspace.own_folder().join("scratch");
        let copy = super::overlay::twin(&top, &original);
        let copy_as_seen = match original.file_name().filter(|_| needs::uses_socket_paths(sources)) {
            Some(name) => Utf8PathBuf::from(format!("/tmp/cx{:08x}", files::fingerprint(&copy) as u32)).join(name),
            None => copy.clone(),
        };
        let root = files::normalised(&copy_as_seen.join(workspace.root.strip_prefix(&original).unwrap_or("".into())));
        let copied = files::recall(&top.with_extension("json")).filter(|_| !fresh).unwrap_or_default();
        Self {
            workspace,
            unneeded: needs::unneeded_folders(workspace, sources, &original),
            shared_folders: nested_cargo::shared_folders(workspace, sources, &original),
            original,
            top,
            copy,
            copy_as_seen,
            root,
            excluded,
            programs: Listing::new(),
            wanted: Listing::new(),
            copied: RwLock::new(copied),
        }
    }

    /// Notes what the workspace holds now.
    fn survey(&mut self) {
        self.wanted = list(self.original.as_std_path(), |path| {
            let whole_path = self.original.as_std_path().join(path);
            let is_excluded =
                whole_path.strip_prefix(&self.workspace.root).is_ok_and(|path| self.excluded.is_match(path));
            if is_excluded || self.unneeded.iter().any(|folder| folder == path) {
                Visit::Not
            } else if path == BORROWED || listing::is_build_output(self.workspace, &whole_path) {
                Visit::WithoutContent
            } else {
                Visit::Whole
            }
        });
        // A link into the workspace must lead to the copy.
        for entry in self.wanted.values_mut() {
            if let Entry::Link(target) = entry
                && let Ok(inside) = target.strip_prefix(&self.original)
            {
                *target = self.copy.as_std_path().join(inside);
            }
        }
        if let Ok(folder) = self.workspace.target_folder.as_std_path().strip_prefix(&self.original)
            && self.wanted.get(folder) == Some(&Entry::Folder)
        {
            self.wanted.extend(self.programs.iter().map(|(path, entry)| (folder.join(path), entry.clone())));
        }
    }

    /// Puts the programs of a build into the copy's target folder, if some test may look for them there.
    pub fn add_programs(&mut self, sources: &Sources, builder: &Builder, built: &Built) -> Result<()> {
        if !sources.has_token(needs::names_built_programs) {
            return Ok(());
        }
        self.programs = programs::write(builder, built, &self.workspace.own_folder().join("programs"))?;
        self.create()
    }

    /// Of all that a test could read in the workspace, but for `outputs`, which this run writes.
    pub fn fingerprint(&self, outputs: &[Utf8PathBuf]) -> u64 {
        const LARGEST_HASHED: u64 = 1 << 20;
        let is_output = |path: &Path| {
            outputs
                .iter()
                .any(|output| path.starts_with(output) || output.as_std_path().starts_with(path) && path.is_dir())
        };
        let leads_outside = |link: &Path| {
            let target = link.canonicalize().unwrap_or_default();
            !target.starts_with(&self.original) && !self.original.as_std_path().starts_with(&target)
        };
        let mut digests = Vec::new();
        for (path, entry) in self.wanted.iter().filter(|(path, _)| !path.starts_with(".git")) {
            let path = self.original.as_std_path().join(path);
            digests.push(match entry {
                _ if is_output(&path) => continue,
                Entry::File { length: ..=LARGEST_HASHED, .. } => files::fingerprint((&path, fs::read(&path).ok())),
                Entry::Link(_) if leads_outside(&path) => fingerprint_of(self.workspace, &path),
                _ => files::fingerprint((&path, entry)),
            });
        }
        files::fingerprint(digests)
    }

    fn present(&self) -> Listing {
        self.present_outside(&[])
    }

    /// Lists the `folders` as if they were empty.
    fn present_outside(&self, folders: &[Utf8PathBuf]) -> Listing {
        let is_skipped = |path: &Path| path == BORROWED || folders.iter().any(|folder| folder == path);
        list(self.copy.as_std_path(), |path| if is_skipped(path) { Visit::WithoutContent } else { Visit::Whole })
    }

    /// Whether an entry of the copy is as it should be.
    fn is_right(&self, path: &Path, present: &Entry) -> bool {
        let Some(wanted) = self.wanted.get(path) else { return false };
        match present {
            Entry::File { .. } => {
                let copied = self.copied.read().unwrap_or_else(PoisonError::into_inner);
                copied.contains(&files::fingerprint((path, wanted, present)))
            }
            Entry::Folder | Entry::Link(_) => present == wanted,
        }
    }

    pub fn has_changed(&self) -> bool {
        let present = self.present();
        present.len() != self.wanted.len() || !present.iter().all(|(path, entry)| self.is_right(path, entry))
    }

    /// Makes the copy, and links to what lies around it so that `../data` still opens.
    pub fn create(&mut self) -> Result<()> {
        self.survey();
        // Another run may have copied less, and have had links here.
        for link in self.copy.ancestors().take_while(|twin| *twin != self.top).collect::<Vec<_>>().into_iter().rev() {
            if link.is_symlink() {
                fs::remove_file(link).with_context(|| format!("cannot remove {link}"))?;
            }
        }
        fs::create_dir_all(&self.copy).with_context(|| format!("cannot make {}", self.copy))?;
        let mut inner = self.original.as_path();
        let around = self.original.ancestors().zip(self.copy.ancestors()).skip(1);
        for (folder, twin) in around.take_while(|(_, twin)| twin.starts_with(&self.top)) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.path() != inner) {
                // What a test made there, in place of the link, stays.
                os::replace_link(&entry.path(), &twin.as_std_path().join(entry.file_name())).ok();
            }
            inner = folder;
        }
        if let Some((link, folder)) =
            self.copy_as_seen.parent().zip(self.copy.parent()).filter(|(link, folder)| link != folder)
        {
            os::replace_link(folder.as_std_path(), link.as_std_path())
                .with_context(|| format!("cannot make {link}"))?;
            guardian::remove_at_end(link);
        }
        self.restore()?;
        files::note(&self.top.with_extension("json"), &*self.copied.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// No test may be running.
    pub fn restore(&self) -> Result<()> {
        self.restore_outside(&[])
    }

    /// Keeps what tests have built with cargo, so that the next ones need not build the dependencies again.
    pub fn restore_all_but_builds(&self) -> Result<()> {
        let folders = [&self.workspace.target_folder, &self.workspace.build_folder];
        let folders = folders.map(|folder| nested_cargo::folder_in_copy(self, folder));
        self.restore_outside(if self.holds_a_build_of_the_source() { &folders } else { &[] })
    }

    fn restore_outside(&self, kept: &[Utf8PathBuf]) -> Result<()> {
        let copy = self.copy.as_std_path();
        let is_kept = |path: &Path| kept.iter().any(|folder| path.starts_with(folder));
        let present = self.present_outside(kept).into_iter().filter(|(path, _)| !is_kept(path));
        let (right, wrong): (Listing, Listing) = present.partition(|(path, entry)| self.is_right(path, entry));
        let missing = self.wanted.iter().filter(|(path, _)| !right.contains_key(*path) && !is_kept(path));
        let missing: Vec<_> = missing.collect();
        if wrong.is_empty() && missing.is_empty() {
            return Ok(());
        }
        // Outer entries go first, so that nothing is ever reached through a link.
        let mut removed: Option<&Path> = None;
        for (path, entry) in &wrong {
            if !removed.is_some_and(|folder| path.starts_with(folder)) {
                let remove = if *entry == Entry::Folder { fs::remove_dir_all } else { fs::remove_file };
                remove(copy.join(path)).with_context(|| format!("cannot remove {}", copy.join(path).display()))?;
                removed = Some(path);
            }
        }
        fs::create_dir_all(copy)?;
        for (path, entry) in missing {
            self.copy_entry(path, entry).with_context(|| format!("cannot copy {} to {copy:?}", path.display()))?;
        }
        let present = self.present_outside(kept);
        let copied =
            present.iter().filter_map(|(path, entry)| Some(files::fingerprint((path, self.wanted.get(path)?, entry))));
        *self.copied.write().unwrap_or_else(PoisonError::into_inner) = copied.collect();
        Ok(())
    }

    fn copy_entry(&self, path: &Path, entry: &Entry) -> std::io::Result<()> {
        let original = self.original.as_std_path().join(path);
        let copy = self.copy.as_std_path().join(path);
        match entry {
            Entry::Folder if path == BORROWED => {
                fs::create_dir_all(copy.join("info"))?;
                fs::write(copy.join("info/alternates"), format!("{}\n", original.display()))
            }
            Entry::Folder => fs::create_dir(copy),
            Entry::Link(target) => os::replace_link(target, &copy),
            Entry::File { modified, .. } => {
                if original.metadata()?.modified().ok() != *modified {
                    return Err(std::io::Error::other(
                        "it was changed during the run; run again, and leave it as it is",
                    ));
                }
                fs::copy(original, &copy)?;
                modified.map_or(Ok(()), |time| fs::File::open(copy)?.set_modified(time))
            }
        }
    }

    /// The path in the copy for one of the user's. One that is not copied stays as it is.
    pub fn moved(&self, path: &Path) -> std::path::PathBuf {
        match path.strip_prefix(&self.original) {
            Ok(inside) => self.copy_as_seen.as_std_path().join(inside).components().collect(),
            Err(_) => path.to_owned(),
        }
    }

    /// The copy of one of the user's files, unless writing to it would reach the user's own through a link.
    pub fn own_copy_of(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let real = Utf8PathBuf::try_from(self.moved(path.as_std_path()).canonicalize().ok()?).ok()?;
        real.starts_with(self.copy.canonicalize_utf8().ok()?).then_some(real)
    }

    /// Makes a launch start in the copy, and take that for its package.
    pub fn move_launch(&self, launch: &mut Launch) {
        launch.folder = self.moved(&launch.folder);
        for name in ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH", "PWD"] {
            if let Some(value) = launch.environment.get_mut(std::ffi::OsStr::new(name)) {
                *value = self.moved(Path::new(value)).into();
            }
        }
        launch.environment.extend(self.cargo_variables().map(|(name, folder)| (name.into(), folder.into())));
        // Nobody reads the backtrace of a kill, and it takes longer than most tests.
        launch.environment.insert("RUST_BACKTRACE".into(), "0".into());
    }
}
