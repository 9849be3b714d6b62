//! The user's source: which files each target is made of, and what they declare.

mod attributes;
mod comments;
mod condition;
mod declarations;
mod extent;
mod imports;
mod macros;
mod modules;
mod outline;
mod scan;
mod statics;
#[cfg(test)]
pub mod tests;
mod text;
mod tokens;

pub use condition::Condition;
pub use extent::{after_attributes, end_of, head_end, too_deep};
pub use macros::{MacroCall, Macros, Tolerance};
pub use modules::Root;
pub use outline::{Declaration, Item, Name, Outline, Region, RegionKind};
pub use scan::outline as outline_of;
pub use statics::SharedState;
pub use text::{Position, Text};
pub use tokens::{Tokens, Unreadable};

use crate::workspace::Workspace;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Target, TargetKind};
use std::collections::{BTreeSet, HashMap};

/// The largest source file that is measured, in bytes.
const LARGEST_FILE: u64 = 64 << 20;

/// An index into [`Sources::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct SourceId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct DeclarationId {
    pub file: SourceId,
    pub index: usize,
}

/// A byte of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub file: SourceId,
    pub offset: usize,
}

#[derive(Default)]
pub struct Sources {
    pub files: Vec<SourceFile>,
    by_path: HashMap<Utf8PathBuf, SourceId>,
    /// Folders that a path goes into and leaves again by `..`.
    pub folders_passed: BTreeSet<Utf8PathBuf>,
}

pub struct SourceFile {
    pub path: Utf8PathBuf,
    pub tokens: Tokens,
    pub outline: Outline,
    pub unreadable: Option<Unreadable>,
    /// The ways in which targets come to this file, those of libraries and binaries first.
    pub routes: Vec<Route>,
}

#[derive(Clone)]
pub struct Route {
    pub package: String,
    /// The crate's name, then the modules'.
    pub module: Vec<String>,
    pub is_edition_2015: bool,
    /// Whether the target starts at this file.
    pub is_root: bool,
    /// What holds around the `mod` items on the way. For a test target, that is a region of tests.
    pub regions: Vec<Region>,
}

/// Whether a target is a library or a binary, whose code has goals.
pub fn is_product(target: &Target) -> bool {
    ![TargetKind::Test, TargetKind::Bench, TargetKind::Example, TargetKind::CustomBuild]
        .into_iter()
        .any(|kind| target.is_kind(kind))
}

impl Sources {
    pub fn of(workspace: &Workspace) -> Self {
        let targets =
            workspace.packages.iter().flat_map(|package| package.targets.iter().map(move |target| (package, target)));
        let roots = targets.filter(|(_, target)| !target.is_custom_build()).map(|(package, target)| Root {
            path: target.src_path.clone(),
            package: package.name.to_string(),
            crate_name: target.name.replace('-', "_"),
            is_edition_2015: target.edition == cargo_metadata::Edition::E2015,
            is_product: is_product(target),
        });
        Self::load(roots.collect(), &|path| {
            let size = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
            Some(match size {
                ..=LARGEST_FILE => {
                    std::fs::read_to_string(path).map_err(|error| format!("ctxcov cannot read the file: {error}"))
                }
                _ => Err(format!("the file is larger than {} MiB", LARGEST_FILE >> 20)),
            })
        })
    }

    pub fn find(&self, path: &Utf8Path) -> Option<SourceId> {
        self.by_path.get(&crate::files::normalised(path)).copied()
    }

    pub fn ids(&self) -> impl Iterator<Item = SourceId> + use<> {
        (0..self.files.len()).map(SourceId)
    }

    /// Each file's path and text.
    pub fn texts(&self) -> Vec<(&Utf8Path, &str)> {
        self.files.iter().map(|file| (file.path.as_path(), file.tokens.text.as_str())).collect()
    }

    pub fn has_token(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.files.iter().any(|file| (0..file.tokens.len()).any(|index| is_wanted(file.tokens.at(index))))
    }

    pub fn macros(&self) -> Macros<'_> {
        Macros::new(self.files.iter().flat_map(|file| &file.outline.macro_definitions))
    }

    /// All declarations that have goals in some build.
    pub fn product_declarations(&self) -> impl Iterator<Item = (DeclarationId, &Declaration)> {
        self.ids().flat_map(move |file| {
            let declarations = self[file].outline.declarations.iter().enumerate();
            let product = declarations.filter(move |(_, declaration)| {
                self[file].has_goals(self[file].tokens.start(declaration.keyword), None)
            });
            product.map(move |(index, declaration)| (DeclarationId { file, index }, declaration))
        })
    }

    /// Whether it is a test, or a function that only tests have.
    pub fn is_test_function(&self, id: DeclarationId) -> bool {
        matches!(self[id].item, Item::Function(_)) && self[id.file].is_test_code(self.keyword(id).offset, None)
    }

    /// Why a function is too deep to parse, if it is.
    pub fn too_deep(&self, id: DeclarationId) -> Option<String> {
        matches!(self[id].item, Item::Function(_)).then(|| too_deep(&self[id.file].tokens, &self[id].bytes))?
    }

    /// The last names of a declaration's attributes that are not the compiler's or ours, also inside `cfg_attr`.
    pub fn attribute_macros(&self, id: DeclarationId) -> impl Iterator<Item = &str> {
        const BUILT_IN: &[&str] = &[
            "allow",
            "cfg",
            "clippy",
            "ctxcov",
            "deny",
            "deprecated",
            "diagnostic",
            "doc",
            "expect",
            "must_use",
            "rustfmt",
            "warn",
        ];
        let tokens = &self[id.file].tokens;
        let attributes = attributes::starting_at(tokens, tokens.index_at(self[id].bytes.start)).into_iter();
        let others =
            attributes.filter(|attribute| !attribute.path.first().is_some_and(|first| BUILT_IN.contains(first)));
        others.filter_map(|attribute| attribute.path.last().copied())
    }

    pub fn is_const_fn(&self, id: DeclarationId) -> bool {
        let (tokens, declaration) = (&self[id.file].tokens, &self[id]);
        let mut qualifiers = tokens.index_at(declaration.bytes.start)..declaration.keyword;
        matches!(declaration.item, Item::Function(_)) && qualifiers.any(|index| tokens.at(index) == "const")
    }

    /// Also true where one of its attributes has `const` in its name.
    pub fn may_be_const_fn(&self, id: DeclarationId) -> bool {
        let (tokens, declaration) = (&self[id.file].tokens, &self[id]);
        let mut words =
            (tokens.index_at(declaration.bytes.start)..declaration.keyword).filter_map(|index| tokens.word(index));
        words.any(|word| word.contains("const"))
    }

    pub fn is_in_exported_macro(&self, id: DeclarationId) -> bool {
        self[id].macro_definition.is_some_and(|index| self[id.file].outline.macro_definitions[index].is_exported)
    }

    /// Where a declaration's keyword is.
    pub fn keyword(&self, id: DeclarationId) -> Spot {
        Spot { file: id.file, offset: self[id.file].tokens.start(self[id].keyword) }
    }

    /// The crate and the modules that a spot is in.
    pub fn module_at(&self, spot: Spot) -> Vec<&str> {
        let file = &self[spot.file];
        let inline = file.outline.inline_modules_at(spot.offset).map(|module| module.name.as_str());
        file.routes[0].module.iter().map(String::as_str).chain(inline).collect()
    }
}

impl std::ops::Index<SourceId> for Sources {
    type Output = SourceFile;

    fn index(&self, id: SourceId) -> &SourceFile {
        &self.files[id.0]
    }
}

impl std::ops::Index<DeclarationId> for Sources {
    type Output = Declaration;

    fn index(&self, id: DeclarationId) -> &Declaration {
        &self[id.file].outline.declarations[id.index]
    }
}

impl SourceFile {
    /// What goes before another crate's name in a path.
    ///
    /// Only edition 2015 takes `::name` to start at the crate's root, and only the others survive `no_implicit_prelude`.
    pub fn extern_prefix(&self) -> &'static str {
        if self.routes[0].is_edition_2015 { "" } else { "::" }
    }

    pub fn is_crate_root(&self) -> bool {
        self.routes.iter().any(|route| route.is_root)
    }

    pub fn package(&self) -> &str {
        &self.routes[0].package
    }

    /// Whether the code there is neither a test's nor skipped: in a build with these options, or else in some.
    pub fn has_goals(&self, offset: usize, options: Option<&BTreeSet<String>>) -> bool {
        let allows = |region: &Region| region.has_goals().may_hold_outside_tests(options);
        self.routes.iter().any(|route| route.regions.iter().all(allows)) && self.outline.regions_at(offset).all(allows)
    }

    /// False if a `cfg` around the code there surely leaves it out of a build with these options.
    pub fn may_be_compiled(&self, offset: usize, options: &BTreeSet<String>) -> bool {
        let mut conditions = self.outline.regions_at(offset).filter(|region| region.kind == RegionKind::Cfg);
        conditions.all(|region| region.condition.evaluate(&|option| Some(options.contains(option))) != Some(false))
    }

    /// Whether an attribute or comment asks for no mutants there.
    pub fn skips_mutants(&self, offset: usize) -> bool {
        let skips = |region: &Region| {
            matches!(region.kind, RegionKind::Skip | RegionKind::SkipMutants)
                && !region.condition.clone().negated().may_hold_outside_tests(None)
        };
        self.routes[0].regions.iter().chain(self.outline.regions_at(offset)).any(skips)
    }

    /// Whether the code there is a test's: in a build with these options, or else in every build.
    pub fn is_test_code(&self, offset: usize, options: Option<&BTreeSet<String>>) -> bool {
        let is_test = |region: &Region| {
            matches!(region.kind, RegionKind::Cfg | RegionKind::Test)
                && !region.has_goals().may_hold_outside_tests(options)
        };
        self.routes.iter().all(|route| route.regions.iter().any(is_test))
            || self.outline.regions_at(offset).any(is_test)
    }
}
