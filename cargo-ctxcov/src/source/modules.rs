//! Follows `mod` and `include!` from each target's root to its files, by rustc's rules.
//!
//! The search is breadth-first, so that the files of each level can be scanned in parallel.

use super::condition::Condition;
use super::file::{Route, SourceFile};
use super::outline::{FileReference, InlineModule, ReferenceKind, Region, RegionKind};
use super::sources::{SourceId, Sources};
use crate::files::normalised;
use crate::workspace::Workspace;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Edition, Package, Target, TargetKind};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashSet;

/// A larger source file is not measured.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// The file that a target starts at.
pub struct Root {
    pub path: Utf8PathBuf,
    pub package: String,
    pub crate_name: String,
    pub is_edition_2015: bool,
    /// See [`is_product`].
    pub is_product: bool,
}

/// Gives a file's text or the reason why it cannot be read, and `None` if there is no such file.
pub type Reader<'a> = dyn Fn(&Utf8Path) -> Option<Result<String, String>> + Sync + 'a;

/// A path at which a route may find a file.
#[derive(Clone)]
struct Visit {
    path: Utf8PathBuf,
    route: Route,
    submodules: Submodules,
    /// The files earlier on the route, kept to detect a cycle.
    ancestors: Vec<SourceId>,
}

/// Where rustc looks for the files of a file's `mod` items.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Submodules {
    /// In the file's own folder, as for `lib.rs` and `mod.rs`.
    BesideFile,
    /// In `name/`, for `name.rs`.
    InFolderOfSameName,
}

/// Whether a target is a library or a binary, whose code has goals.
pub fn is_product(target: &Target) -> bool {
    let other_kinds = [TargetKind::Test, TargetKind::Bench, TargetKind::Example, TargetKind::CustomBuild];
    !other_kinds.into_iter().any(|kind| target.is_kind(kind))
}

impl Sources {
    /// Reads the files of every target in the workspace, except those of build scripts.
    pub fn of(workspace: &Workspace) -> Self {
        let mut roots = Vec::new();
        for package in &workspace.packages {
            let targets = package.targets.iter().filter(|target| !target.is_custom_build());
            roots.extend(targets.map(|target| Root::of(package, target)));
        }
        Self::load(roots, &read_from_disk)
    }

    pub fn load(roots: Vec<Root>, read: &Reader) -> Self {
        let (product_roots, test_roots): (Vec<_>, Vec<_>) = roots.into_iter().partition(|root| root.is_product);
        let mut sources = Self::default();
        // Libraries and binaries go first, because a file takes its module path from its first route.
        sources.search_from(product_roots, read);
        sources.search_from(test_roots, read);
        sources
    }

    fn search_from(&mut self, roots: Vec<Root>, read: &Reader) {
        let mut level: Vec<_> = roots.into_iter().map(Visit::of_root).collect();
        let mut visited = Vec::new();
        while !level.is_empty() {
            self.scan_new_files(&level, read);
            let mut next_level = Vec::new();
            for visit in level {
                let Some(id) = self.record_route(&visit) else { continue };
                for reference in &self[id].outline.references {
                    self.follow(id, &visit, reference, &mut next_level);
                }
                visited.push((id, visit));
            }
            // Macro calls come last, because a macro may be defined in any of the files found so far.
            if next_level.is_empty() {
                next_level = self.follow_macro_calls(std::mem::take(&mut visited));
            }
            level = next_level;
        }
    }

    fn scan_new_files(&mut self, visits: &[Visit], read: &Reader) {
        let paths = visits.iter().map(|visit| normalised(&visit.path));
        let new_paths: Vec<_> = paths.filter(|path| !self.contains(path)).unique().collect();
        let scan = |path: Utf8PathBuf| {
            let content = read(&path)?;
            Some(SourceFile::scan(path, content))
        };
        let new_files: Vec<_> = new_paths.into_par_iter().filter_map(scan).collect();
        for file in new_files {
            self.add(file);
        }
    }

    /// Adds a visit's route to its file. Gives `None` if there is no such file, or if the route has been there before.
    fn record_route(&mut self, visit: &Visit) -> Option<SourceId> {
        let id = self.find(&visit.path).filter(|id| !visit.ancestors.contains(id))?;
        let steps_up = visit.path.ancestors().filter(|prefix| prefix.ends_with(".."));
        self.folders_passed.extend(steps_up.filter_map(Utf8Path::parent).map(normalised));
        self.files[id.0].routes.push(visit.route.clone());
        Some(id)
    }

    /// Adds to `visits` each path that a reference may mean. The reference is in the file `id`, which `visit` found.
    fn follow(&self, id: SourceId, visit: &Visit, reference: &FileReference, visits: &mut Vec<Visit>) {
        let file = &self[id];
        let inline_modules: Vec<_> = file.outline.inline_modules_at(reference.offset).collect();

        let mut ancestors = visit.ancestors.clone();
        ancestors.push(id);
        let mut route = visit.route.clone();
        route.is_root = false;
        route.regions.extend(file.outline.regions_at(reference.offset).cloned());
        route.module.extend(inline_modules.iter().map(|module| module.name.clone()));

        let path = match &reference.kind {
            ReferenceKind::Include { path } => folder_of(&file.path).join(path),
            ReferenceKind::Module { name, path: Some(path) } => {
                route.module.push(name.clone());
                module_folder(&file.path, visit.submodules, &inline_modules, reference).join(path)
            }
            ReferenceKind::Module { name, path: None } => {
                route.module.push(name.clone());
                let folder = module_folder(&file.path, visit.submodules, &inline_modules, reference);
                visits.push(Visit {
                    path: folder.join(format!("{name}.rs")),
                    route: route.clone(),
                    submodules: Submodules::InFolderOfSameName,
                    ancestors: ancestors.clone(),
                });
                folder.join(name).join("mod.rs")
            }
        };
        visits.push(Visit { path, route, submodules: Submodules::BesideFile, ancestors });
    }

    /// Guesses the modules that macros declare: if a macro writes `mod $name;`, any word in a call may name a module.
    fn follow_macro_calls(&self, visited: Vec<(SourceId, Visit)>) -> Vec<Visit> {
        let macros = self.macros();
        let mut visits = Vec::new();
        for (id, visit) in visited {
            let SourceFile { tokens, outline, .. } = &self[id];
            let calls = outline.macro_calls.iter().filter(|call| macros.declares_modules(&call.name));
            for index in calls.flat_map(|call| call.arguments.clone()) {
                let Some(name) = tokens.word(index) else { continue };
                let kind = ReferenceKind::Module { name: name.to_owned(), path: None };
                self.follow(id, &visit, &FileReference { offset: tokens.start(index), kind }, &mut visits);
            }
        }
        let mut seen = HashSet::new();
        visits.retain(|visit| self.find(&visit.path).is_none() && seen.insert(visit.path.clone()));
        visits
    }
}

/// The folder in which rustc looks for the file of a `mod` item, which stands in `file` inside `inline_modules`.
fn module_folder(
    file: &Utf8Path,
    submodules: Submodules,
    inline_modules: &[&InlineModule],
    reference: &FileReference,
) -> Utf8PathBuf {
    // A `#[path]` at the top level of a file is relative to the file's folder, whatever the file's name.
    let has_top_level_path = match inline_modules.first() {
        Some(outermost) => outermost.has_path_attribute,
        None => matches!(reference.kind, ReferenceKind::Module { path: Some(_), .. }),
    };
    let starts_beside_file = submodules == Submodules::BesideFile || has_top_level_path;
    let mut folder = if starts_beside_file { folder_of(file).to_owned() } else { file.with_extension("") };
    folder.extend(inline_modules.iter().map(|module| &module.folder));
    folder
}

fn folder_of(file: &Utf8Path) -> &Utf8Path {
    file.parent().unwrap_or(file)
}

/// The [`Reader`] for real files.
fn read_from_disk(path: &Utf8Path) -> Option<Result<String, String>> {
    let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    if metadata.len() > MAX_FILE_BYTES {
        return Some(Err(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Some(std::fs::read_to_string(path).map_err(|error| format!("ctxcov cannot read the file: {error}")))
}

impl Root {
    fn of(package: &Package, target: &Target) -> Self {
        Self {
            path: target.src_path.clone(),
            package: package.name.to_string(),
            crate_name: target.name.replace('-', "_"),
            is_edition_2015: target.edition == Edition::E2015,
            is_product: is_product(target),
        }
    }
}

impl Visit {
    fn of_root(root: Root) -> Self {
        let test_region = Region { bytes: 0..0, kind: RegionKind::Test, condition: Condition::ALWAYS };
        let route = Route {
            package: root.package,
            module: vec![root.crate_name],
            is_edition_2015: root.is_edition_2015,
            is_root: true,
            regions: if root.is_product { Vec::new() } else { vec![test_region] },
        };
        Self { path: root.path, route, submodules: Submodules::BesideFile, ancestors: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;
    use crate::source::tests::sources;
    use crate::workspace::tests::{package, target, workspace};

    /// The module path of each file that has goals, without the crate's name.
    fn product_modules(sources: &Sources) -> Vec<String> {
        let files = sources.files.iter().filter(|file| file.has_goals(0, None));
        files.map(|file| file.routes[0].module[1..].join("::")).sorted().collect()
    }

    #[test]
    fn modules_are_found_by_rustcs_rules() {
        let root = r#"mod r#type; mod a { mod b; } #[path = "x"] mod c { #[path = "y.rs"] mod d; }
                      mod missing; #[cfg(test)] mod tests;"#;
        let sources = sources(&[
            ("src/lib.rs", root),
            ("src/type.rs", "mod deep; #[path = \"beside.rs\"] mod e; include!(\"lib.rs\");"),
            ("src/type/deep/mod.rs", ""),
            ("src/beside.rs", "mod next;"),
            ("src/next.rs", ""),
            ("src/a/b.rs", ""),
            ("src/x/y.rs", ""),
            ("src/tests.rs", ""),
        ]);
        assert_eq!(product_modules(&sources), ["", "a::b", "c::d", "type", "type::deep", "type::e", "type::e::next"]);
    }

    #[test]
    fn modules_that_a_macro_declares_are_found() {
        let root = "macro_rules! modules { ($($name:ident)*) => { $(mod $name;)* } } modules!(a); other!(b);";
        let sources = sources(&[("lib.rs", root), ("a.rs", "mod c;"), ("a/c.rs", ""), ("b.rs", "")]);
        assert_eq!(product_modules(&sources), ["", "a", "a::c"]);
    }

    #[test]
    fn a_folder_that_a_path_only_passes_through_is_recorded() {
        let sources = sources(&[("lib.rs", r#"#[path = "empty/../a.rs"] mod a;"#), ("a.rs", "")]);
        assert_eq!(sources.folders_passed.iter().collect_vec(), ["/project/empty"]);
    }

    #[test]
    fn a_file_that_tests_share_with_a_library_is_named_for_the_library() {
        let folder = Folder::with(&[
            ("it.rs", "#[path = \"shared.rs\"] mod borrowed;"),
            ("lib.rs", "mod shared;"),
            ("shared.rs", ""),
            ("build.rs", ""),
        ]);
        let mut package = package("my-app", folder.path());
        package.targets = vec![
            target("it", "test", &folder.join("it.rs")),
            target("my-app", "lib", &folder.join("lib.rs")),
            target("build-script-build", "custom-build", &folder.join("build.rs")),
        ];
        let sources = Sources::of(&workspace(folder.path(), vec![package]));
        let modules = sources.files.iter().map(|file| file.routes[0].module.join("::"));
        assert_eq!(modules.collect_vec(), ["my_app", "my_app::shared", "it"]);
        assert_eq!(product_modules(&sources), ["", "shared"]);
    }

    #[test]
    fn a_file_that_is_too_large_or_not_utf8_gives_the_reason() {
        let folder = Folder::with(&[]);
        std::fs::File::create(folder.join("large.rs")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
        std::fs::write(folder.join("latin1.rs"), b"// \xe9").unwrap();
        let reason = |name| read_from_disk(&folder.join(name)).unwrap().unwrap_err();
        assert_eq!(reason("large.rs"), "the file is larger than 64 MiB");
        assert!(reason("latin1.rs").starts_with("ctxcov cannot read the file: "));
        assert_eq!(read_from_disk(folder.path()), None);
    }
}
