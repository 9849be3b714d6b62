//! All source files of the workspace, with ids for each file and each declaration.

use super::file::SourceFile;
use super::macros::Macros;
use super::outline::{Declaration, Function, Item};
use super::{attributes, depth, side_effects};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::OnceLock;

/// An index into [`Sources::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct SourceId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct DeclarationId {
    pub file: SourceId,
    /// An index into the declarations of the file's outline.
    pub index: usize,
}

/// A byte of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: SourceId,
    pub offset: usize,
}

/// Every file that some target of the workspace reaches. [`Sources::of`] finds them.
#[derive(Default)]
pub struct Sources {
    pub files: Vec<SourceFile>,
    by_path: HashMap<Utf8PathBuf, SourceId>,
    /// The folders that a module's path enters and leaves again, such as `a` in `a/../b.rs`. A copy of the source
    /// needs them even if they hold no file, or the path would not resolve.
    pub folders_passed: BTreeSet<Utf8PathBuf>,
    acting_names: OnceLock<HashSet<String>>,
    observes_positions: OnceLock<bool>,
}

impl Sources {
    /// Adds a file. Its path must be normalised already.
    pub(super) fn add(&mut self, file: SourceFile) {
        self.by_path.insert(file.path.clone(), SourceId(self.files.len()));
        self.files.push(file);
    }

    pub(super) fn contains(&self, normalised_path: &Utf8Path) -> bool {
        self.by_path.contains_key(normalised_path)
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

    /// The names of the crates that have a path or an import whose first segment is `name`.
    pub fn crates_with_path_from(&self, name: &str) -> BTreeSet<String> {
        let has_path = |file: &&SourceFile| {
            let tokens = &file.tokens;
            let mut uses = (0..tokens.len()).filter(|index| tokens.at(*index) == name && tokens.before(*index) != ":");
            uses.any(|index| tokens.before(index) == "use" || tokens.spells(index + 1, "::"))
        };
        let routes = self.files.iter().filter(has_path).flat_map(|file| &file.routes);
        routes.map(|route| route.module[0].clone()).collect()
    }

    /// The names of the methods that change something.
    pub fn acting_names(&self) -> &HashSet<String> {
        self.acting_names.get_or_init(|| side_effects::acting_names(self))
    }

    /// Whether any code seems to tell where other code is, so that moving a line may change a test.
    pub fn observes_positions(&self) -> bool {
        *self.observes_positions.get_or_init(|| super::positions::are_observed(self))
    }

    /// The `macro_rules!` definitions of all files.
    pub fn macros(&self) -> Macros<'_> {
        Macros::new(self.files.iter().flat_map(|file| &file.outline.macro_definitions))
    }

    pub fn declarations_in(&self, file: SourceId) -> impl Iterator<Item = DeclarationId> {
        (0..self[file].outline.declarations.len()).map(move |index| DeclarationId { file, index })
    }

    pub fn test_functions_in(&self, file: SourceId) -> impl Iterator<Item = DeclarationId> {
        self.declarations_in(file).filter(|id| self.is_test_function(*id))
    }

    /// All declarations that have goals in some build.
    pub fn product_declarations(&self) -> impl Iterator<Item = (DeclarationId, &Declaration)> {
        let ids = self.ids().flat_map(|file| self.declarations_in(file));
        ids.filter(|id| self[id.file].has_goals(self.keyword(*id).offset, None)).map(|id| (id, &self[id]))
    }

    /// Whether a declaration is a test, or a function that is compiled only for tests.
    pub fn is_test_function(&self, id: DeclarationId) -> bool {
        self.is_function(id) && self[id.file].is_test_code(self.keyword(id).offset, None)
    }

    /// Why a function is too deep to parse, if it is.
    pub fn too_deep(&self, id: DeclarationId) -> Option<String> {
        if !self.is_function(id) {
            return None;
        }
        depth::too_deep(&self[id.file].tokens, &self[id].bytes)
    }

    /// The names of a declaration's attributes that may be macros, including those inside `cfg_attr`.
    ///
    /// A name is the last segment of the path: `instrument` for `#[tracing::instrument]`.
    pub fn attribute_macros(&self, id: DeclarationId) -> impl Iterator<Item = &str> {
        let tokens = &self[id.file].tokens;
        let attributes = attributes::starting_at(tokens, tokens.index_at(self[id].bytes.start));
        let macros = attributes.into_iter().filter(|attribute| !attribute.is_built_in());
        macros.filter_map(|attribute| attribute.path.last().copied())
    }

    pub fn is_const_fn(&self, id: DeclarationId) -> bool {
        let tokens = &self[id.file].tokens;
        self.tokens_before_keyword(id).any(|index| tokens.at(index) == "const") && self.is_function(id)
    }

    /// Whether a declaration is `const`, or has an attribute that may make it so, such as `#[const_fn]`.
    pub fn may_be_const_fn(&self, id: DeclarationId) -> bool {
        let tokens = &self[id.file].tokens;
        let mut words = self.tokens_before_keyword(id).filter_map(|index| tokens.word(index));
        words.any(|word| word.contains("const"))
    }

    pub fn is_in_exported_macro(&self, id: DeclarationId) -> bool {
        let definitions = &self[id.file].outline.macro_definitions;
        self[id].macro_definition.is_some_and(|index| definitions[index].is_exported)
    }

    /// Where a declaration's keyword is.
    pub fn keyword(&self, id: DeclarationId) -> Location {
        Location { file: id.file, offset: self[id.file].tokens.start(self[id].keyword) }
    }

    /// The crate and the modules that a location is in, outermost first.
    pub fn module_at(&self, location: Location) -> Vec<&str> {
        let file = &self[location.file];
        let of_file = file.routes[0].module.iter().map(String::as_str);
        let inline = file.outline.inline_modules_at(location.offset).map(|module| module.name.as_str());
        of_file.chain(inline).collect()
    }

    /// A hash of a function's file and name, which no edit to a body changes. Namesakes in one impl or file share it.
    pub fn body_id(&self, id: DeclarationId) -> u64 {
        let owner = self.parent(id).and_then(|parent| self[parent].name.known());
        crate::files::fingerprint((&self[id.file].path, owner, self[id].name.known()))
    }

    /// The outermost function that a location is in.
    pub fn outermost_function_at(&self, location: Location) -> Option<DeclarationId> {
        let around = self[location.file].outline.declarations_at(location.offset);
        around.map(|index| DeclarationId { file: location.file, index }).filter(|id| self.is_function(*id)).last()
    }

    /// `None` if the declaration is no function.
    pub fn function(&self, id: DeclarationId) -> Option<&Function> {
        match &self[id].item {
            Item::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The enclosing declaration, such as a method's impl.
    pub fn parent(&self, id: DeclarationId) -> Option<DeclarationId> {
        Some(DeclarationId { index: self[id].parent?, ..id })
    }

    /// The token indices of a function's body, with its braces. Empty for any other declaration.
    pub fn body(&self, id: DeclarationId) -> Range<usize> {
        let tokens = &self[id.file].tokens;
        let end = tokens.index_at(self[id].bytes.end);
        self.function(id).map_or(end, |function| tokens.index_at(function.body_offset))..end
    }

    /// The token indices of a function's first parameter, if that is `self`.
    pub fn receiver(&self, id: DeclarationId) -> Option<Range<usize>> {
        let function = self.function(id).filter(|function| function.has_receiver)?;
        self[id.file].tokens.list(function.parameters.clone()).into_iter().next()
    }

    /// Whether a token such as `&` or `mut` is part of a method's `self` parameter.
    pub fn receiver_has(&self, id: DeclarationId, token: &str) -> bool {
        self.receiver(id).into_iter().flatten().any(|index| self[id.file].tokens.at(index) == token)
    }

    /// Whether a method takes `&self`, as opposed to `&mut self` or `self` in any form.
    pub fn shares_self(&self, id: DeclarationId) -> bool {
        self.receiver_has(id, "&") && !self.receiver_has(id, "mut")
    }

    /// The token index of a word such as `async` or `pub`, if it stands before a declaration's keyword.
    pub fn qualifier(&self, id: DeclarationId, word: &str) -> Option<usize> {
        let tokens = &self[id.file].tokens;
        let before_keyword = self.tokens_before_keyword(id);
        let mut outside_brackets =
            tokens.siblings(before_keyword.start).take_while(|index| *index < before_keyword.end);
        outside_brackets.find(|index| tokens.at(*index) == word)
    }

    fn is_function(&self, id: DeclarationId) -> bool {
        matches!(self[id].item, Item::Function(_))
    }

    /// False for `pub(crate)` and its like.
    pub fn has_plain_pub(&self, id: DeclarationId) -> bool {
        self.qualifier(id, "pub").is_some_and(|index| self[id.file].tokens.at(index + 1) != "(")
    }

    /// The token indices of a declaration's attributes and qualifiers.
    pub fn tokens_before_keyword(&self, id: DeclarationId) -> Range<usize> {
        let declaration = &self[id];
        self[id.file].tokens.index_at(declaration.bytes.start)..declaration.keyword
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::{library, sources};
    use itertools::Itertools;

    fn declaration(index: usize) -> DeclarationId {
        DeclarationId { file: SourceId(0), index }
    }

    /// The names of the declarations for which `passes` holds, joined.
    fn names_where(source: &str, passes: fn(&Sources, DeclarationId) -> bool) -> String {
        let sources = library(source);
        let ids = (0..sources.files[0].outline.declarations.len()).map(declaration);
        ids.filter(|id| passes(&sources, *id)).map(|id| sources[id].name.known().unwrap()).join(" ")
    }

    #[test]
    fn test_functions_include_the_helpers_of_tests() {
        let source = "fn product() {} #[test] fn test() {} #[cfg(test)] mod tests { struct Data; fn helper() {} }";
        assert_eq!(names_where(source, Sources::is_test_function), "test helper");
    }

    #[test]
    fn an_attribute_may_make_a_function_const() {
        let source = "const fn sure() {} #[const_fn] fn maybe() {} fn plain<const N: usize>() {}";
        assert_eq!(names_where(source, Sources::is_const_fn), "sure");
        assert_eq!(names_where(source, Sources::may_be_const_fn), "sure maybe");
    }

    #[test]
    fn a_declaration_knows_whether_its_macro_is_exported() {
        let source = "#[macro_export] macro_rules! a { () => { fn exported() {} } }
                      macro_rules! b { () => { fn private() {} } }
                      fn outside() {}";
        assert_eq!(names_where(source, Sources::is_in_exported_macro), "exported");
    }

    #[test]
    fn attribute_macros_leave_out_built_in_attributes() {
        let sources = library("#[must_use] #[tracing::instrument] #[cfg_attr(unix, ctxcov::skip, traced)] fn f() {}");
        assert_eq!(sources.attribute_macros(declaration(0)).collect_vec(), ["instrument", "traced"]);
    }

    #[test]
    fn files_are_found_by_path_and_know_their_module() {
        let sources = sources(&[("lib.rs", "mod a;"), ("a.rs", "mod b { fn f() {} }")]);
        assert_eq!(sources.texts()[1], ("/project/a.rs".into(), "mod b { fn f() {} }"));
        let file = sources.find("/project/x/../a.rs".into()).unwrap();
        assert_eq!(sources.module_at(sources.keyword(DeclarationId { file, index: 0 })), ["subject", "a", "b"]);
        assert_eq!(sources.find("/project/b.rs".into()), None);
    }
}
