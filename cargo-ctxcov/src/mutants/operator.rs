//! What a mutation operator is: a function from a node of syntax to patches. `operators/` holds them all.

use super::placement::Ancestry;
use super::switch_site::SwitchSite;
use super::syntax::Code;
use std::ops::Range;

pub struct Operator {
    /// The word for `--operators`. Mutants' ids depend on it.
    pub name: &'static str,
    /// The description that `--list-operators` prints.
    pub description: &'static str,
    pub preset: Preset,
    /// Gives the patches for one node. It is called for every node, and gives none for most.
    pub find: fn(&Input) -> Vec<Patch>,
}

/// The smallest preset that holds an operator. Each preset also holds those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preset {
    /// cargo-mutants makes these mutants too.
    CargoMutants,
    /// These mutants nearly always change what the code does.
    Default,
    /// These mutants often change nothing, so their survivors waste the reader's time. Every new operator goes here
    /// too, because in another preset it would change the scores that users gate on.
    All,
    /// The operator applies only when it is named.
    None,
}

impl Preset {
    pub const EACH: [Self; 3] = [Self::CargoMutants, Self::Default, Self::All];

    /// The preset's word for `--operators`.
    pub fn name(self) -> &'static str {
        match self {
            Self::CargoMutants => "cargo-mutants",
            Self::Default => "default",
            Self::All => "all",
            Self::None => "none",
        }
    }
}

/// The kinds of syntax that operators are shown.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    /// A function's return type and body.
    Body(&'a syn::ReturnType, &'a syn::Block),
    Statement(&'a syn::Stmt),
    Expression(&'a syn::Expr),
    /// The guard of an arm or of a `matches!`. It is shown as an expression too.
    Guard(&'a syn::Expr),
    /// The pattern of a `matches!`.
    Pattern(&'a syn::Pat),
}

/// A node, and what an operator may need to know about it.
pub struct Input<'a> {
    pub node: Node<'a>,
    /// Gives the bytes and the text of any part of the node.
    pub code: Code<'a>,
    /// Gives the switch site for a patch of a [`Node::Expression`].
    pub ancestry: Ancestry<'a>,
    /// Whether the compiler evaluates the node.
    pub is_constant: bool,
    /// The values of `--error`.
    pub errors: &'a [String],
}

/// One change that an operator proposes.
pub struct Patch {
    /// What the patch replaces, in the file.
    pub bytes: Range<usize>,
    pub replacement: String,
    /// Where the switch should go. The finder overrules this in constants, closures and macro calls.
    pub site: SwitchSite,
}

impl Patch {
    pub fn new(bytes: Range<usize>, replacement: impl Into<String>, site: SwitchSite) -> Self {
        Self { bytes, replacement: replacement.into(), site }
    }
}

impl Input<'_> {
    /// The common patch: it replaces a `part` of the expression, and the switch goes around the expression.
    pub fn replace(&self, part: &impl syn::spanned::Spanned, replacement: impl Into<String>) -> Patch {
        Patch::new(self.code.bytes(part), replacement, self.ancestry.default_site())
    }
}
