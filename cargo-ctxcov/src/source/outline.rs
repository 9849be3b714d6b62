//! What one file declares, as far as its own tokens tell.

use super::condition::Condition;
use super::macros::{MacroCall, MacroDefinition};
use std::ops::Range;

#[derive(Default, Debug)]
pub struct Outline {
    /// In the order of their keywords.
    pub declarations: Vec<Declaration>,
    pub inline_modules: Vec<InlineModule>,
    pub references: Vec<FileReference>,
    pub regions: Vec<Region>,
    pub macro_definitions: Vec<MacroDefinition>,
    pub macro_calls: Vec<MacroCall>,
    /// Each name that `use ... as` or `type` gives, and the name that it stands for.
    pub aliases: Vec<(String, String)>,
    /// The names that `use` brings in from the standard library.
    pub standard_imports: Vec<String>,
    /// Each name that `use ctxcov::...` brings in, and the attribute that it stands for.
    pub annotation_imports: Vec<(String, String)>,
    /// The bytes of each attribute of ctxcov's.
    pub annotations: Vec<Range<usize>>,
    /// Whether any of them declares a context.
    pub declares_contexts: bool,
    /// The bytes of the `skip` attributes where stable Rust allows no attribute macro.
    pub unstable_annotations: Vec<Range<usize>>,
    /// The paths in `context` attributes, each with the offset of its attribute.
    pub context_functions: Vec<(usize, Vec<String>)>,
    /// The paths that `include_str!` and `include_bytes!` name, each with the bytes of its literal.
    pub included_data: Vec<(Range<usize>, String)>,
    /// The most `..` in one string.
    pub reach_upwards: usize,
}

#[derive(Debug)]
pub struct Declaration {
    pub item: Item,
    pub name: Name,
    /// The index of the token `fn`, `impl` or the like.
    pub keyword: usize,
    /// From its first attribute to its end.
    pub bytes: Range<usize>,
    /// Where an attribute can be put first.
    pub attribute_offset: usize,
    /// The index of the declaration around it.
    pub parent: Option<usize>,
    /// The index of the outermost `macro_rules!` around it.
    pub macro_definition: Option<usize>,
    /// The indices of the macro calls around it.
    pub macro_calls: Vec<usize>,
}

#[derive(Debug)]
pub enum Item {
    Function(Function),
    /// The name is that of the type.
    Impl {
        implemented: Option<Name>,
        is_standard_trait: bool,
    },
    Trait {
        may_provide: bool,
    },
    Type {
        is_enum: bool,
        state: Option<StateAnnotation>,
    },
}

#[derive(Debug)]
pub struct Function {
    /// The offsets of its name and of its body.
    pub landmarks: [usize; 2],
    pub has_receiver: bool,
    pub has_parameters: bool,
    pub has_visibility: bool,
    /// The names in its return type.
    pub returns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Known(String),
    /// A macro supplies it.
    Variable,
    /// A tuple or a slice, say.
    Nameless,
}

impl Declaration {
    /// Whether it is in a macro's definition or in a macro's input.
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

#[derive(Clone, Debug)]
pub struct StateAnnotation {
    pub method: Option<Name>,
    pub has_values: bool,
}

#[derive(Debug)]
pub struct InlineModule {
    pub name: String,
    pub bytes: Range<usize>,
    /// What it adds to the folder of the modules in it.
    pub folder: String,
    pub has_path_attribute: bool,
}

/// `mod name;` or `include!("path")`.
#[derive(Debug)]
pub struct FileReference {
    pub offset: usize,
    /// Nothing for an `include!`.
    pub module: Option<String>,
    /// Nothing where the module's name gives it.
    pub path: Option<String>,
}

/// Bytes whose code has goals only under a condition.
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
    SkipGoals,
    SkipMutants,
}

impl Region {
    /// The condition under which the region's code, once compiled, has goals.
    pub fn has_goals(&self) -> Condition {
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
        let last_started =
            self.declarations.partition_point(|declaration| declaration.bytes.start <= offset).checked_sub(1);
        std::iter::successors(last_started, |index| self.declarations[*index].parent)
            .filter(move |index| self.declarations[*index].bytes.contains(&offset))
    }
}
