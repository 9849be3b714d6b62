//! The mutation operators, a file for each family.

mod arms;
mod binary;
mod bodies;
mod conditions;
mod fields;
mod jumps;
mod literals;
mod methods;
mod ranges;
mod statements;
mod unary;

pub(super) use conditions::binds;

use super::carriers::Step;
use super::finder::Finder;
use crate::console;

pub struct Operator {
    pub name: &'static str,
    pub meaning: &'static str,
    pub tier: Tier,
    pub find: fn(Node, &mut Finder),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Sensible, and made by cargo-mutants too.
    Shared,
    /// It nearly always changes what the code does.
    Sensible,
    /// It often does not, so its survivors waste the reader's time.
    Foolish,
}

/// What an operator is shown.
#[derive(Clone, Copy)]
pub enum Node<'a, 'ast> {
    Body(&'a syn::ReturnType, &'a syn::Block),
    Statement(&'a syn::Stmt),
    /// The last step of this path.
    Expression(&'a [Step<'ast>]),
    Guard(&'a syn::Expr),
    /// That of a `matches!`.
    Pattern(&'a syn::Pat),
}

impl<'a, 'ast> Node<'a, 'ast> {
    fn expression(self) -> Option<(&'ast syn::Expr, &'a [Step<'ast>])> {
        let Self::Expression(path) = self else { return None };
        Some((path.last()?.expression, path))
    }
}

pub fn all() -> impl Iterator<Item = &'static Operator> {
    let families = [
        bodies::OPERATORS,
        binary::OPERATORS,
        unary::OPERATORS,
        conditions::OPERATORS,
        arms::OPERATORS,
        fields::OPERATORS,
        ranges::OPERATORS,
        statements::OPERATORS,
        literals::OPERATORS,
        methods::OPERATORS,
        jumps::OPERATORS,
    ];
    families.into_iter().flatten()
}

const PRESETS: [(&str, Tier); 3] =
    [("cargo-mutants", Tier::Shared), ("default", Tier::Sensible), ("all", Tier::Foolish)];

/// Which mutants to make.
pub struct Selection {
    pub operators: Vec<&'static Operator>,
    /// Whether also in the code that cargo-mutants passes over.
    pub goes_further: bool,
    /// Expressions `e` for which a body that returns a `Result` becomes `Err(e)`.
    pub errors: Vec<String>,
}

/// Checks the name of a preset or an operator.
pub fn known_name(name: &str) -> Result<String, String> {
    let names = || PRESETS.iter().map(|(preset, _)| *preset).chain(all().map(|operator| operator.name));
    match console::nearest(name, names()) {
        Some(nearest) if nearest == name => Ok(name.to_owned()),
        nearest => Err(format!(
            "there is no operator or preset `{name}`; did you mean `{}`? --list-operators shows all",
            nearest.unwrap_or_default()
        )),
    }
}

/// Checks the value of `--error`.
pub fn expression(text: &str) -> Result<String, String> {
    syn::parse_str::<syn::Expr>(text)
        .map(|_| text.to_owned())
        .map_err(|error| format!("`{text}` is no Rust expression: {error}"))
}

impl Selection {
    /// No names stand for the preset `default`.
    pub fn new(names: &[String], errors: Vec<String>) -> Self {
        let is_named = |name: &str| names.iter().any(|given| given == name) || names.is_empty() && name == "default";
        let is_chosen = |operator: &&Operator| {
            is_named(operator.name) || PRESETS.iter().any(|(preset, tier)| is_named(preset) && operator.tier <= *tier)
        };
        Self { operators: all().filter(is_chosen).collect(), goes_further: names != [PRESETS[0].0], errors }
    }
}

impl Tier {
    /// The smallest preset that has it.
    pub fn preset(self) -> &'static str {
        PRESETS[self as usize].0
    }
}
