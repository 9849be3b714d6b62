//! Follows `mod` and `include!` from each target's root to its files, by rustc's rules.

use super::outline::{FileReference, Region, RegionKind};
use super::{Condition, Route, SourceFile, SourceId, Sources, Tokens, Unreadable, scan};
use crate::files::normalised;
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashSet;

pub struct Root {
    pub path: Utf8PathBuf,
    pub package: String,
    pub crate_name: String,
    pub is_edition_2015: bool,
    pub is_product: bool,
}

/// Gives a file's text or why it cannot be read, and nothing if there is no such file.
pub type Reader<'a> = dyn Fn(&Utf8Path) -> Option<Result<String, String>> + Sync + 'a;

#[derive(Clone)]
struct Visit {
    path: Utf8PathBuf,
    route: Route,
    /// Whether its modules lie beside it, as those of a `mod.rs` do, and not in a folder of its name.
    owns_folder: bool,
    /// The files on the way here. One that came again would be an endless loop.
    ancestors: Vec<SourceId>,
}

impl Sources {
    pub fn load(roots: Vec<Root>, read: &Reader) -> Self {
        let mut sources = Self::default();
        let (product, tests): (Vec<_>, Vec<_>) = roots.into_iter().partition(|root| root.is_product);
        for roots in [product, tests] {
            let mut wave: Vec<_> = roots.into_iter().map(Visit::of_root).collect();
            let mut visited = Vec::new();
            while !wave.is_empty() {
                let arrived = sources.arrive(wave, read);
                wave = arrived
                    .iter()
                    .flat_map(|(file, visit)| sources.onward(*file, visit, &sources[*file].outline.references))
                    .collect();
                visited.extend(arrived);
                if wave.is_empty() {
                    wave = sources.modules_of_macros(std::mem::take(&mut visited));
                }
            }
        }
        sources
    }

    /// Scans the files that are new, and gives the visits whose file exists.
    fn arrive(&mut self, wave: Vec<Visit>, read: &Reader) -> Vec<(SourceId, Visit)> {
        let new: Vec<_> = wave
            .iter()
            .map(|visit| normalised(&visit.path))
            .filter(|path| !self.by_path.contains_key(path))
            .unique()
            .collect();
        for file in
            new.into_par_iter().filter_map(|path| Some(SourceFile::scan(read(&path)?, path))).collect::<Vec<_>>()
        {
            self.by_path.insert(file.path.clone(), SourceId(self.files.len()));
            self.files.push(file);
        }
        let arrived = wave.into_iter().filter_map(|visit| {
            let file = self.find(&visit.path).filter(|file| !visit.ancestors.contains(file))?;
            let left_again =
                visit.path.ancestors().filter(|prefix| prefix.ends_with("..")).filter_map(Utf8Path::parent);
            self.folders_passed.extend(left_again.map(normalised));
            self.files[file.0].routes.push(visit.route.clone());
            Some((file, visit))
        });
        arrived.collect()
    }

    fn onward(&self, id: SourceId, visit: &Visit, references: &[FileReference]) -> Vec<Visit> {
        let file = &self[id];
        let beside = file.path.parent().unwrap_or(&file.path);
        let mut onward = Vec::new();
        for reference in references {
            let mut next = visit.clone();
            next.ancestors.push(id);
            next.route.is_root = false;
            next.route.regions.extend(file.outline.regions_at(reference.offset).cloned());
            let inline: Vec<_> = file.outline.inline_modules_at(reference.offset).collect();
            next.route.module.extend(inline.iter().map(|module| module.name.clone()).chain(reference.module.clone()));

            let starts_beside = visit.owns_folder
                || inline.first().map_or(reference.path.is_some(), |outermost| outermost.has_path_attribute);
            let mut folder = if starts_beside { beside.to_owned() } else { file.path.with_extension("") };
            folder.extend(inline.iter().map(|module| &module.folder));
            let candidates = match (&reference.module, &reference.path) {
                (None, Some(path)) => vec![(beside.join(path), true)],
                (Some(_), Some(path)) => vec![(folder.join(path), true)],
                (Some(name), None) => {
                    vec![(folder.join(format!("{name}.rs")), false), (folder.join(name).join("mod.rs"), true)]
                }
                (None, None) => Vec::new(),
            };
            onward.extend(candidates.into_iter().map(|(path, owns_folder)| Visit {
                path,
                owns_folder,
                ..next.clone()
            }));
        }
        onward
    }

    /// Tries each name that is given to a macro which writes `mod $name;`.
    fn modules_of_macros(&self, visited: Vec<(SourceId, Visit)>) -> Vec<Visit> {
        let macros = self.macros();
        let mut onward = Vec::new();
        for (id, visit) in visited {
            let SourceFile { tokens, outline, .. } = &self[id];
            let calls = outline.macro_calls.iter().filter(|call| macros.declares_modules(&call.name));
            let names = calls.flat_map(|call| call.arguments.clone()).filter_map(|index| {
                Some(FileReference {
                    offset: tokens.start(index),
                    module: Some(tokens.word(index)?.to_owned()),
                    path: None,
                })
            });
            onward.extend(self.onward(id, &visit, &names.collect::<Vec<_>>()));
        }
        let mut seen = HashSet::new();
        onward.retain(|visit| self.find(&visit.path).is_none() && seen.insert(visit.path.clone()));
        onward
    }
}

impl Visit {
    fn of_root(root: Root) -> Self {
        let tests =
            (!root.is_product).then_some(Region { bytes: 0..0, kind: RegionKind::Test, condition: Condition::ALWAYS });
        let route = Route {
            package: root.package,
            module: vec![root.crate_name],
            is_edition_2015: root.is_edition_2015,
            is_root: true,
            regions: tests.into_iter().collect(),
        };
        Self { path: root.path, route, owns_folder: true, ancestors: Vec::new() }
    }
}

impl SourceFile {
    fn scan(content: Result<String, String>, path: Utf8PathBuf) -> Self {
        let (tokens, unreadable) =
            match content.map_err(|reason| Unreadable { line: 1, reason }).and_then(|content| Tokens::lex(&content)) {
                Ok(tokens) => (tokens, None),
                Err(unreadable) => (Tokens::empty(), Some(unreadable)),
            };
        Self { path, outline: scan::outline(&tokens), tokens, unreadable, routes: Vec::new() }
    }
}
