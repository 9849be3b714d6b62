//! What one file declares, as far as its own tokens tell.

use super::condition::Condition;
use super::macros::{MacroCall, MacroDefinition};
use ctxcov_protocol::annotation::AnnotationImport;
use std::collections::BTreeSet;
use std::ops::Range;

/// All that [`scan`](super::scan) finds in a file.
#[derive(Default, Debug)]
pub struct Outline {
    /// In the order of their keywords.
    pub declarations: Vec<Declaration>,
    pub inline_modules: Vec<InlineModule>,
    pub references: Vec<FileReference>,
    pub regions: Vec<Region>,
    pub macro_definitions: Vec<MacroDefinition>,
    pub macro_calls: Vec<MacroCall>,
    /// Each alias and its original: `("B", "A")` for `use x::A as B` or `type B = x::A<u8>`.
    pub aliases: Vec<(String, String)>,
    /// The lowercase names that `use` imports from the standard library, such as the module `fmt`.
    pub standard_imports: Vec<String>,
    /// The annotations that `use ctxcov::...` brings in.
    pub annotation_imports: Vec<AnnotationImport>,
    /// The bytes of each annotation, which is an attribute of ctxcov's such as `#[ctxcov::state]`.
    pub annotations: Vec<Range<usize>>,
    /// Whether the file has any annotation other than `skip`.
    pub declares_contexts: bool,
    /// The bytes of the `skip` attributes where stable Rust allows no attribute macro.
    pub unstable_annotations: Vec<Range<usize>>,
    /// The paths in `context` attributes, each with the offset of its attribute.
    pub context_functions: Vec<(usize, Vec<String>)>,
    /// The paths that `include_str!` and `include_bytes!` name, each with the bytes of its literal.
    pub included_data: Vec<(Range<usize>, String)>,
    /// How many folders up a path in the file may lead: the largest number of `../` in one literal.
    pub reach_upwards: usize,
}

/// A function with a body, an impl, a trait or a type.
#[derive(Debug)]
pub struct Declaration {
    pub item: Item,
    /// For an impl, the name of its self type.
    pub name: Name,
    /// The index of the token `fn`, `impl` or the like.
    pub keyword: usize,
    /// From the first attribute or doc comment to the end of the item.
    pub bytes: Range<usize>,
    /// Where to insert an attribute so that it comes before all others.
    pub attribute_offset: usize,
    /// The enclosing declaration, as an index into [`Outline::declarations`].
    pub parent: Option<usize>,
    /// The outermost enclosing `macro_rules!`, as an index into [`Outline::macro_definitions`].
    pub macro_definition: Option<usize>,
    /// The enclosing macro calls, as indices into [`Outline::macro_calls`].
    pub macro_calls: Vec<usize>,
}

#[derive(Debug)]
pub enum Item {
    Function(Function),
    Impl {
        /// The trait, or `None` for an inherent impl.
        implemented: Option<Name>,
        /// Whether the trait's path starts in the standard library, as `std::ops::Add` and `fmt::Debug` do.
        is_standard_trait: bool,
    },
    Trait {
        /// Whether the trait has a provided method, or holds a macro call that might write such a method.
        may_provide: bool,
    },
    Type {
        is_enum: bool,
        states: Vec<StateAnnotation>,
    },
}

#[derive(Debug)]
pub struct Function {
    pub name_offset: usize,
    pub body_offset: usize,
    pub has_receiver: bool,

    pub has_visibility: bool,
    /// The token indices between the parentheses.
    pub parameters: Range<usize>,
    /// The token indices after the `->`. Empty if there is none.
    pub return_type: Range<usize>,
}

/// The name of a declaration, or the last segment of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Known(String),
    /// A macro supplies the name, as in `fn $name()`.
    Variable,
    /// The type has no name, as in `impl Trait for (A, B)`.
    Nameless,
}

impl Declaration {
    /// Whether the declaration is in a macro's definition or in a macro's input.
    pub fn is_in_macro(&self) -> bool {
        self.macro_definition.is_some() || !self.macro_calls.is_empty()
    }
}

impl Name {
    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Known(name) => Some(name),
            _ => None,
        }
    }
}

/// `#[ctxcov::state]` on a type.
#[derive(Clone, Debug)]
pub struct StateAnnotation {
    /// The first argument: the method or field that gives a value's state.
    pub member: Option<Name>,
    /// Whether more arguments follow it.
    pub has_values: bool,
}

/// `mod name { ... }`.
#[derive(Debug)]
pub struct InlineModule {
    pub name: String,
    pub bytes: Range<usize>,
    /// The subfolder for the files of the modules inside: the value of `#[path]`, or else the module's name.
    pub folder: String,
    pub has_path_attribute: bool,
}

/// A place that makes another file part of the crate.
#[derive(Debug)]
pub struct FileReference {
    pub offset: usize,
    pub kind: ReferenceKind,
}

#[derive(Debug)]
pub enum ReferenceKind {
    /// `mod name;`, with the value of its `#[path]` if it has one.
    Module { name: String, path: Option<String> },
    /// `include!("path")`.
    Include { path: String },
}

/// The code that a `cfg`, a test attribute, or a skip attribute or comment applies to.
#[derive(Clone, Debug)]
pub struct Region {
    pub bytes: Range<usize>,
    pub kind: RegionKind,
    pub condition: Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    /// Compiled if the condition holds.
    Cfg,
    /// A test if the condition holds.
    Test,
    /// Without goals or mutants if the condition holds.
    Skip,
    /// Without goals, but with mutants. Made by the markers of other coverage tools, such as `#[coverage(off)]`.
    SkipGoals,
    /// Without mutants, but with goals. Made by `#[mutants::skip]`.
    SkipMutants,
}

impl Region {
    /// Whether the region's code is a test, or is compiled only for tests.
    pub fn is_test_only(&self, options: Option<&BTreeSet<String>>) -> bool {
        matches!(self.kind, RegionKind::Cfg | RegionKind::Test)
            && !self.condition_for_goals().may_hold_outside_tests(options)
    }

    /// The condition under which the region's code, once compiled, has goals.
    pub fn condition_for_goals(&self) -> Condition {
        match self.kind {
            RegionKind::Cfg if self.condition.mentions_tests() => self.condition.clone(),
            RegionKind::Cfg | RegionKind::SkipMutants => Condition::ALWAYS,
            RegionKind::Test | RegionKind::Skip | RegionKind::SkipGoals => self.condition.clone().negated(),
        }
    }
}

impl Outline {
    pub fn regions_at(&self, offset: usize) -> impl Iterator<Item = &Region> {
        self.regions.iter().filter(move |region| region.bytes.contains(&offset))
    }

    pub fn inline_modules_at(&self, offset: usize) -> impl Iterator<Item = &InlineModule> {
        self.inline_modules.iter().filter(move |module| module.bytes.contains(&offset))
    }

    /// The indices of the declarations around `offset`, innermost first.
    pub fn declarations_at(&self, offset: usize) -> impl Iterator<Item = usize> {
        // Only the last declaration to start at or before `offset`, and its ancestors, can contain `offset`.
        let started_count = self.declarations.partition_point(|declaration| declaration.bytes.start <= offset);
        let last_started = started_count.checked_sub(1);
        let ancestors = std::iter::successors(last_started, |index| self.declarations[*index].parent);
        ancestors.filter(move |index| self.declarations[*index].bytes.contains(&offset))
    }
}
