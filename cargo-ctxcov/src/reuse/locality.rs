//! Decides which code can act only on a test that runs it. An edit to any other code may affect every test.

use super::inputs::without_placeholder;
use crate::source::{DeclarationId, SourceFile, Sources, Tokens};
use crate::workspace::Workspace;
use cargo_metadata::{DependencyKind, Package};
use std::collections::{BTreeSet, HashSet};

/// A body with one of these words may declare something that acts outside it.
const OUTWARD_WORDS: [&str; 7] = ["export_name", "impl", "link_section", "macro_rules", "mod", "no_mangle", "used"];

/// What cargo knows of the code that does not simply run in tests.
#[derive(Default)]
pub struct Targets {
    /// The packages whose functions a proc-macro or a build script may call.
    pub compile_time_packages: BTreeSet<String>,
    /// The crates of examples, which any test may start.
    pub examples: BTreeSet<String>,
}

impl Targets {
    pub fn of(workspace: &Workspace) -> Self {
        let is_macro = |package: &Package| package.targets.iter().any(|target| target.is_proc_macro());
        let mut compile_time_packages = BTreeSet::new();
        // Each pass follows one more level of dependencies.
        for _ in 0..=workspace.packages.len() {
            let count = compile_time_packages.len();
            for package in &workspace.packages {
                let name = package.name.to_string();
                let is_included = is_macro(package) || compile_time_packages.contains(&name);
                let needed = package.dependencies.iter().filter(|dependency| match dependency.kind {
                    DependencyKind::Development => false,
                    kind => is_included || kind == DependencyKind::Build,
                });
                compile_time_packages.extend(needed.map(|dependency| dependency.name.clone()));
                compile_time_packages.extend(is_included.then_some(name));
            }
            if compile_time_packages.len() == count {
                break;
            }
        }
        let examples = workspace.targets().filter(|target| target.is_example());
        Self { compile_time_packages, examples: examples.map(|target| target.name.replace('-', "_")).collect() }
    }
}

pub struct Locality<'a> {
    sources: &'a Sources,
    targets: &'a Targets,
    /// The size of a future depends on its body, and can be asked without running it.
    measures_values: bool,
    /// Whether any code seems to tell where other code is, so that moving a line may change a test.
    pub observes_positions: bool,
}

impl<'a> Locality<'a> {
    pub fn new(sources: &'a Sources, targets: &'a Targets) -> Self {
        let measures_values = sources.has_token(|token| token == "size_of_val");
        Self { sources, targets, measures_values, observes_positions: sources.observes_positions() }
    }

    /// Whether the body of a function outside test code matters only to a test that calls the function.
    pub fn is_local_body(&self, id: DeclarationId) -> bool {
        let Self { sources, targets, .. } = self;
        let file = &sources[id.file];
        let tokens = &file.tokens;
        let Some(function) = sources.function(id) else { return false };
        // A macro may do anything with the tokens that it is given.
        let mut around = std::iter::successors(Some(id), |id| sources.parent(*id));
        let is_in_macro = sources[id].is_in_macro() || around.any(|id| sources.attribute_macros(id).next().is_some());
        let runs_at_compile_time = sources.may_be_const_fn(id)
            || file.routes.iter().any(|route| targets.compile_time_packages.contains(&route.package));
        let decides_a_type = function.return_type.clone().any(|index| tokens.at(index) == "impl")
            || self.measures_values && sources.qualifier(id, "async").is_some();
        // A doc comment may hold a doctest.
        let acts_outside = |index| OUTWARD_WORDS.contains(&tokens.at(index)) || tokens.is_doc_comment(index);
        !is_in_macro && !runs_at_compile_time && !decides_a_type && !sources.body(id).any(acts_outside)
    }

    /// Whether a function that is marked as a test is one test, under its own name, and is not among the `used_names`.
    pub fn is_plain_test(&self, id: DeclarationId, used_names: &HashSet<&str>) -> bool {
        let sources = self.sources;
        sources.function(id).is_some_and(|function| !function.has_visibility)
            && sources[id].parent.is_none()
            && !sources[id].is_in_macro()
            && sources.attribute_macros(id).all(|name| matches!(name, "test" | "should_panic" | "ignore"))
            && sources[id].name.known().is_some_and(|name| !used_names.contains(name))
    }

    pub fn is_example(&self, file: &SourceFile) -> bool {
        file.routes.iter().any(|route| self.targets.examples.contains(&route.module[0]))
    }

    /// Whether a token of test code, or a doc comment, names a source file or their folder.
    pub fn names_source(&self, tokens: &Tokens, index: usize) -> bool {
        let is_source = |text: &str| {
            let path = without_placeholder(text).trim_start_matches(['.', '/']).trim_end_matches('/');
            let is_folder = path == "src" || path.ends_with("/src") || path.starts_with("src/*");
            let may_be_file = path.contains('/') && path.ends_with(".rs");
            is_folder || may_be_file && self.sources.files.iter().any(|file| file.path.ends_with(path))
        };
        tokens.is_macro_call(index, "file") || tokens.quoted_texts(index).into_iter().any(is_source)
    }
}

/// Whether an edit to a body can keep code from compiling that never calls it. An `async` body decides whether its
/// future is `Send`, and a `const` block may reject some type arguments.
pub fn may_break_callers(sources: &Sources, function: DeclarationId) -> bool {
    let tokens = &sources[function.file].tokens;
    sources.qualifier(function, "async").is_some() || sources.body(function).any(|index| tokens.at(index) == "const")
}

/// Whether the token may be the name of a function that is called with no argument, or is passed on as a value.
pub fn may_use_function(tokens: &Tokens, index: usize) -> bool {
    let is_called = tokens.at(index + 1) == "(" && tokens.at(index + 2) == ")";
    let is_value = matches!(tokens.at(index + 1), ")" | "," | "]" | ";");
    (is_called || is_value) && !matches!(tokens.before(index), "fn" | ".")
}
