//! One source file, and which of its code has goals, has mutants, or belongs to tests.

use super::lexer::Unreadable;
use super::outline::{Outline, Region, RegionKind};
use super::scan;
use super::tokens::Tokens;
use camino::Utf8PathBuf;
use std::collections::BTreeSet;
use std::ops::Range;

pub struct SourceFile {
    pub path: Utf8PathBuf,
    pub tokens: Tokens,
    pub outline: Outline,
    /// Why the file has no tokens, if reading or lexing it failed.
    pub unreadable: Option<Unreadable>,
    /// The routes to this file: at least one, once all files are loaded. Those from libraries and binaries come first.
    pub routes: Vec<Route>,
}

/// One chain of `mod` items and `include!` calls from a target's root to a file. A file may be on several.
#[derive(Clone)]
pub struct Route {
    pub package: String,
    /// The file's module path, starting with the crate's name.
    pub module: Vec<String>,
    pub is_edition_2015: bool,
    /// Whether the target starts at this file.
    pub is_root: bool,
    /// The regions around each `mod` item in the chain: `#[cfg(test)] mod tests;` applies to all of `tests.rs`.
    /// A route from a test, bench or example starts with a region of kind `Test`.
    pub regions: Vec<Region>,
}

impl SourceFile {
    /// Lexes and outlines a file. `content` is its text, or the reason why that cannot be read.
    pub(super) fn scan(path: Utf8PathBuf, content: Result<String, String>) -> Self {
        let lexed = match content {
            Ok(text) => Tokens::lex(&text),
            Err(reason) => Err(Unreadable { line: 1, reason }),
        };
        let (tokens, unreadable) = match lexed {
            Ok(tokens) => (tokens, None),
            Err(unreadable) => (Tokens::empty(), Some(unreadable)),
        };
        let outline = scan::outline(&tokens);
        Self { path, tokens, outline, unreadable, routes: Vec::new() }
    }

    /// What to write before another crate's name in a path.
    ///
    /// `::name` is preferred, since it resolves even under `no_implicit_prelude`. Edition 2015 needs a plain `name`,
    /// because there `::name` means an item in the crate's own root.
    pub fn extern_prefix(&self) -> &'static str {
        if self.routes[0].is_edition_2015 { "" } else { "::" }
    }

    /// The bytes in which a comment accepts the findings of `hunt`.
    pub fn accepted_code(&self) -> impl Iterator<Item = Range<usize>> {
        super::comments::accepted_code(&self.tokens)
    }

    pub fn is_crate_root(&self) -> bool {
        self.routes.iter().any(|route| route.is_root)
    }

    pub fn package(&self) -> &str {
        &self.routes[0].package
    }

    /// Whether the code at `offset` is neither test code nor skipped.
    ///
    /// `options` are the `cfg` options of one build. With `None`, it is enough that some build gives the code goals.
    pub fn has_goals(&self, offset: usize, options: Option<&BTreeSet<String>>) -> bool {
        let allows_goals = |region: &Region| region.condition_for_goals().may_hold_outside_tests(options);
        let is_file_allowed = self.routes.iter().any(|route| route.regions.iter().all(allows_goals));
        is_file_allowed && self.outline.regions_at(offset).all(allows_goals)
    }

    /// False only if a `cfg` in this file surely leaves the code at `offset` out of a build with these options.
    pub fn may_be_compiled(&self, offset: usize, options: &BTreeSet<String>) -> bool {
        let is_set = |option: &str| Some(options.contains(option));
        let mut cfg_regions = self.outline.regions_at(offset).filter(|region| region.kind == RegionKind::Cfg);
        cfg_regions.all(|region| region.condition.evaluate(&is_set) != Some(false))
    }

    /// Whether an attribute or comment forbids mutants at `offset`, in every build.
    pub fn skips_mutants(&self, offset: usize) -> bool {
        let always_skips = |region: &Region| {
            matches!(region.kind, RegionKind::Skip | RegionKind::SkipMutants)
                && !region.condition.clone().negated().may_hold_outside_tests(None)
        };
        self.routes[0].regions.iter().chain(self.outline.regions_at(offset)).any(always_skips)
    }

    /// Whether the code at `offset` is a test, or is compiled only for tests.
    ///
    /// `options` are the `cfg` options of one build. With `None`, the code must be test code in every build.
    pub fn is_test_code(&self, offset: usize, options: Option<&BTreeSet<String>>) -> bool {
        let is_test_only = |region: &Region| region.is_test_only(options);
        self.is_test_file(options) || self.outline.regions_at(offset).any(is_test_only)
    }

    /// The bytes that are test code in every build. The ranges may overlap.
    pub fn test_code(&self) -> impl Iterator<Item = Range<usize>> {
        let regions = self.outline.regions.iter().filter(|region| region.is_test_only(None));
        let whole = self.is_test_file(None).then(|| 0..self.tokens.text.as_str().len());
        whole.into_iter().chain(regions.map(|region| region.bytes.clone()))
    }

    /// The bytes of each item that an attribute such as `#[test]` makes a test.
    pub fn tests(&self) -> impl Iterator<Item = Range<usize>> {
        let regions = self.outline.regions.iter().filter(|region| region.kind == RegionKind::Test);
        regions.map(|region| region.bytes.clone())
    }

    fn is_test_file(&self, options: Option<&BTreeSet<String>>) -> bool {
        self.routes.iter().all(|route| route.regions.iter().any(|region| region.is_test_only(options)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::{letters_where, letters_with_goals};

    #[test]
    fn test_code_has_no_goals() {
        let source = "#[test] fn a() {} fn b() {} #[cfg(all(test, unix))] mod c { fn d() {} }
                      #[tokio::test] async fn e() {}";
        assert_eq!(letters_with_goals(source), "b");
        assert_eq!(letters_with_goals("mod a { #![cfg(test)] fn b() {} } #[cfg(any(test, unix))] fn c() {}"), "c");
        assert_eq!(letters_with_goals("cfg_if! { if #[cfg(test)] { fn a() {} } else { fn b() {} } }"), "b");
    }

    #[test]
    fn the_options_of_a_build_decide_what_is_test_code() {
        let source = "#[cfg(any(test, unix))] fn a() {} #[cfg(any(test, windows))] fn b() {}";
        let unix = BTreeSet::from(["unix".to_owned()]);
        assert_eq!(letters_where(source, |file, offset| file.is_test_code(offset, Some(&unix))), "b");
        assert_eq!(letters_where(source, |file, offset| file.is_test_code(offset, None)), "");
    }

    #[test]
    fn code_may_be_compiled_unless_its_cfg_is_surely_false() {
        let source = "#[cfg(unix)] fn a() {} #[cfg(windows)] fn b() {} #[cfg($meta)] fn c() {} #[test] fn d() {}";
        let unix = BTreeSet::from(["unix".to_owned()]);
        assert_eq!(letters_where(source, |file, offset| file.may_be_compiled(offset, &unix)), "acd");
    }

    #[test]
    fn each_kind_of_skip_removes_goals_or_mutants_or_both() {
        let source = "#[ctxcov::skip] fn a() {}
                      #[mutants::skip] fn b() {}
                      #[coverage(off)] fn c() {}
                      #[cfg(not(tarpaulin_include))] fn d() {}
                      #[cfg_attr(unix, ctxcov::skip)] fn e() {}
                      #[cfg_attr(ctxcov, ctxcov::skip)] fn f() {}";
        assert_eq!(letters_with_goals(source), "be");
        assert_eq!(letters_where(source, SourceFile::skips_mutants), "abf");
    }
}
