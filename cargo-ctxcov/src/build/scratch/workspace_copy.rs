//! Chooses what the scratch copy holds, and moves tests into it.

use super::contents::{Contents, GIT_OBJECTS};
use super::listing::{self, Entry, Listing, Visit};
use super::location::CopyLocation;
use super::nested_cargo::{self, FolderVariable};
use super::{needs, programs};
use crate::build::builder::Builder;
use crate::build::environment;
use crate::build::folders::Folders;
use crate::build::outcome::Built;
use crate::files::{self, CacheUse};
use crate::process::Launch;
use crate::source::Sources;
use crate::workspace::Workspace;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use globset::GlobSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// A larger file is fingerprinted by its length and times, and not by its content.
const MAX_HASHED_FILE_BYTES: u64 = 1 << 20;
/// So is every file after this much content in all.
const MAX_HASHED_BYTES: u64 = 64 << 20;

/// The scratch copy. Nothing is on disk until [`Self::create`] is called.
pub struct Scratch<'a> {
    /// The workspace's root in the copy. The path is compiled into the tests, so it must be the same in every run.
    pub root: Utf8PathBuf,
    /// The folders that are left out because no test seems to need them, relative to the top of the copy.
    pub unneeded: Vec<Utf8PathBuf>,
    workspace: Folders<'a>,
    /// The crate names of the workspace's libraries and binaries.
    crate_names: Vec<String>,
    location: CopyLocation,
    contents: Contents,
    /// What the user wants left out, as globs relative to the workspace's root.
    excluded: GlobSet,
    /// See [`nested_cargo::variables_to_redirect`].
    redirected_variables: Vec<FolderVariable<'a>>,
    /// What the copy's target folder holds, by paths relative to that folder.
    programs: Listing,
    /// A `.d` file that shows that a test has built the source with cargo. The path is relative to the top of the copy.
    build_evidence: Mutex<Option<PathBuf>>,
}

impl<'a> Scratch<'a> {
    pub fn plan(workspace: &'a Workspace, sources: &Sources, excluded: GlobSet, cache_use: CacheUse) -> Self {
        let crate_names = nested_cargo::crate_names(workspace.targets());
        let mut scratch = Self::new(Folders::of(workspace), workspace.repository(), crate_names, sources, excluded);
        if cache_use == CacheUse::Reuse {
            scratch.reuse_earlier_copy();
        }
        scratch
    }

    /// `repository` is the root of the git repository that the workspace is in.
    pub(super) fn new(
        workspace: Folders<'a>,
        repository: Option<&Utf8Path>,
        crate_names: Vec<String>,
        sources: &Sources,
        excluded: GlobSet,
    ) -> Self {
        let original = repository.filter(|_| needs::uses_git(sources)).unwrap_or(workspace.root);
        let mut location = CopyLocation::new(original, workspace.own.join("scratch"));
        if needs::uses_socket_paths(sources) {
            location.shorten();
        }
        let root_from_top = location.relative(workspace.root).unwrap_or("".into());
        let unneeded = match repository {
            Some(_) => needs::unneeded_folders(&workspace, sources, original, needs::ignored_folders(original)),
            None => Vec::new(),
        };
        let redirected_variables =
            nested_cargo::variables_to_redirect(&workspace, sources, original, environment::user_value);
        Self {
            root: files::normalised(&location.visible_copy.join(root_from_top)),
            unneeded,
            workspace,
            crate_names,
            contents: Contents::new(&location),
            location,
            excluded,
            redirected_variables,
            programs: Listing::new(),
            build_evidence: Mutex::default(),
        }
    }

    pub(super) fn reuse_earlier_copy(&mut self) {
        self.contents.load_record(&self.location.record_path());
    }

    /// Makes the copy, or brings it up to date with the workspace.
    pub fn create(&mut self) -> Result<()> {
        self.contents.wanted = self.list_wanted();
        self.location.create()?;
        self.restore()?;
        self.contents.save_record(&self.location.record_path())
    }

    /// What the copy should hold, given what the workspace holds now.
    fn list_wanted(&self) -> Listing {
        let CopyLocation { original, copy, .. } = &self.location;
        let mut wanted = listing::list(original.as_std_path(), |path| self.how_to_copy(path));
        // A link into the workspace must lead to the copy.
        for entry in wanted.values_mut() {
            if let Entry::Link(target) = entry
                && let Ok(inside) = target.strip_prefix(original)
            {
                *target = copy.as_std_path().join(inside);
            }
        }
        if let Some(target_folder) = self.location.relative(self.workspace.target).map(Utf8Path::as_std_path)
            && wanted.get(target_folder) == Some(&Entry::Folder)
        {
            wanted.extend(self.programs.iter().map(|(path, entry)| (target_folder.join(path), entry.clone())));
        }
        wanted
    }

    /// `path` is relative to the top of the copy.
    fn how_to_copy(&self, path: &Path) -> Visit {
        let original = self.location.original.as_std_path().join(path);
        let is_excluded = original.strip_prefix(self.workspace.root).is_ok_and(|path| self.excluded.is_match(path));
        if is_excluded || self.unneeded.iter().any(|folder| folder == path) {
            Visit::Skip
        } else if path == GIT_OBJECTS || self.workspace.is_build_output(&original) {
            Visit::SkipContents
        } else {
            Visit::Include
        }
    }

    /// Puts the programs of a build into the copy's target folder, if some test may look for them there.
    pub fn add_programs(&mut self, sources: &Sources, builder: &Builder, built: &Built) -> Result<()> {
        if !sources.has_token(needs::names_built_programs) {
            return Ok(());
        }
        let scripts_folder = self.workspace.own.join("programs");
        self.programs = programs::write(&built.executables, &builder.settings.target_folder(), &scripts_folder)?;
        self.create()
    }

    /// A hash of all that a test could read in the workspace, except the `outputs` that this run writes and the
    /// files of `sources`. The copy need not exist.
    pub fn fingerprint(&self, outputs: &[Utf8PathBuf], sources: &Sources) -> u64 {
        let original = self.location.original.as_std_path();
        // A folder above an output is skipped too, since it may exist only to hold that output.
        let is_output = |path: &Path| {
            let is_above = |output: &Utf8PathBuf| output.as_std_path().starts_with(path) && path.is_dir();
            outputs.iter().any(|output| path.starts_with(output) || is_above(output))
        };
        let leads_outside = |link: &Path| {
            let target = link.canonicalize().unwrap_or_default();
            !target.starts_with(original) && !original.starts_with(&target)
        };
        let is_source = |path: &Path| {
            let file = Utf8Path::from_path(path).and_then(|path| sources.find(path));
            file.is_some_and(|file| sources[file].unreadable.is_none())
        };
        let mut hashes = Vec::new();
        let mut hashed_bytes = 0;
        let listing = listing::list(original, |path| if path == ".git" { Visit::Skip } else { self.how_to_copy(path) });
        for (path, entry) in &listing {
            let path = original.join(path);
            if is_output(&path) || is_source(&path) || self.workspace.is_build_output(&path) {
                continue;
            }
            hashes.push(match entry {
                Entry::File { length_bytes: length @ ..=MAX_HASHED_FILE_BYTES, .. }
                    if hashed_bytes < MAX_HASHED_BYTES =>
                {
                    hashed_bytes += length;
                    files::fingerprint((&path, fs::read(&path).ok()))
                }
                Entry::Link(_) if leads_outside(&path) => listing::fingerprint(&self.workspace, &path),
                _ => files::fingerprint((&path, entry)),
            });
        }
        files::fingerprint(hashes)
    }

    /// Whether anything was added to the copy, removed or written since it was last restored.
    pub fn has_changed(&self) -> bool {
        self.contents.has_changed()
    }

    /// Undoes every change to the copy. No test may be running.
    pub fn restore(&self) -> Result<()> {
        self.contents.restore(self.contents.present(&[]), &[])
    }

    /// As [`Self::restore`], but if tests have built the source with cargo, their builds are kept. The next tests then
    /// need not build the dependencies again.
    pub fn restore_all_but_builds(&self) -> Result<()> {
        let build_folders = [self.workspace.target, self.workspace.build].map(|folder| self.folder_in_copy(folder));
        // A build has thousands of files, so it is not walked again once it is known to be there.
        if self.still_holds_known_build() {
            return self.contents.restore(self.contents.present(&build_folders), &build_folders);
        }
        let present = self.contents.present(&[]);
        let kept = if self.detect_build(&present) { build_folders.as_slice() } else { &[] };
        self.contents.restore(present, kept)
    }

    /// Whether a test has had cargo compile a crate of the workspace since the copy was last restored.
    pub fn holds_a_build_of_the_source(&self) -> bool {
        self.detect_build(&self.contents.present(&[]))
    }

    /// Whether `present` has a build of the source. Remembers the file that shows it.
    fn detect_build(&self, present: &Listing) -> bool {
        let mut added = present.keys().filter(|path| !self.contents.wanted.contains_key(*path));
        let evidence = added.find(|path| nested_cargo::is_dep_info_of(path, &self.crate_names));
        *self.build_evidence.lock().unwrap_or_else(PoisonError::into_inner) = evidence.cloned();
        evidence.is_some()
    }

    fn still_holds_known_build(&self) -> bool {
        let evidence = self.build_evidence.lock().unwrap_or_else(PoisonError::into_inner);
        evidence.as_ref().is_some_and(|path| self.location.copy.as_std_path().join(path).exists())
    }

    /// The copy's counterpart of the user's target or build `folder`, relative to the top of the copy. A folder outside
    /// the copy maps to the workspace's `target`.
    fn folder_in_copy(&self, folder: &Utf8Path) -> Utf8PathBuf {
        let default_folder = self.workspace.root.join("target");
        let inside = self.location.relative(folder).or_else(|| self.location.relative(&default_folder));
        inside.map(Utf8Path::to_owned).unwrap_or_default()
    }

    /// The variables that a test needs, so that a cargo which it runs builds in the copy.
    pub fn cargo_variables(&self) -> Vec<(&'static str, Utf8PathBuf)> {
        let in_copy = |folder| self.location.visible_copy.join(self.folder_in_copy(folder));
        self.redirected_variables.iter().map(|variable| (variable.name, in_copy(variable.user_folder))).collect()
    }

    /// Maps a user's path to the same path in the copy. A path outside the copied folder is returned unchanged.
    pub fn moved(&self, path: &Path) -> PathBuf {
        self.location.moved(path)
    }

    /// The copy of one of the user's files. `None` if it is missing, or if a link leads out of the copy, so that a
    /// write could change the user's file.
    pub fn own_copy_of(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let real_path = self.moved(path.as_std_path()).canonicalize().ok()?;
        let real_path = Utf8PathBuf::try_from(real_path).ok()?;
        let real_copy = self.location.copy.canonicalize_utf8().ok()?;
        real_path.starts_with(real_copy).then_some(real_path)
    }

    /// Makes a launch start in the copy, and look for its package there.
    pub fn move_launch(&self, launch: &mut Launch) {
        launch.folder = self.moved(&launch.folder);
        for name in ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH", "PWD"] {
            if let Some(value) = launch.environment.get_mut(OsStr::new(name)) {
                *value = self.moved(Path::new(value)).into();
            }
        }
        for (name, folder) in self.cargo_variables() {
            launch.environment.insert(name.into(), folder.into());
        }
        // Nobody reads the backtrace of a test that kills a mutant, and making one takes longer than most tests.
        launch.environment.insert("RUST_BACKTRACE".into(), "0".into());
    }
}
