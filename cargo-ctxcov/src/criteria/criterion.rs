//! The criteria and their names.

use crate::run::{ContextKind, SiteKind};
use std::cmp::Ordering;
use std::fmt;

/// A criterion that asks only that code runs, in any context. The variants go from coarse to fine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Plain {
    Function,
    Statement,
    Branch,
    Condition,
}

/// A rule that gives code its goals. `docs/criteria.md` defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Criterion {
    Plain(Plain),
    /// Such as `state.branch`: each goal of the plain criterion, once in each context of the kind.
    Context(ContextKind, Plain),
    /// `mcdc`: each operand of `&&` and `||` is shown to decide the outcome on its own.
    Mcdc,
    /// `state.dependent`: `state.function` for the methods that read or write the state.
    Dependent,
    /// `state.transition`: each declared change of state.
    Transition,
    /// `implementor.call`: each call of a provided method to another method of its trait, for each implementor.
    Call,
    /// `implementor.once_full`: at least one implementor runs all of a provided method.
    OnceFull,
    /// `expression`: each statement, and each expression that may be skipped while its statement runs.
    Expression,
    /// `dataflow.constructor` or `dataflow.closure`.
    Flow(ContextKind),
}

/// What a gate is set on, what an alert is about, or what `minimize` keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// The mutation score, or for `minimize` all kills.
    Mutation,
    /// The score of `--by-context`.
    ContextMutation,
    Criterion(Criterion),
}

impl Subject {
    /// Every subject that the user can name.
    pub fn all() -> impl Iterator<Item = Self> {
        Criterion::all().map(Self::Criterion).chain([Self::Mutation, Self::ContextMutation])
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mutation => formatter.pad("mutation"),
            Self::ContextMutation => formatter.pad("mutation.context"),
            Self::Criterion(criterion) => criterion.fmt(formatter),
        }
    }
}

impl Plain {
    pub const ALL: [Self; 4] = [Self::Function, Self::Statement, Self::Branch, Self::Condition];

    /// The plain criterion that a site is a goal of.
    pub fn of(kind: SiteKind) -> Option<Self> {
        match kind {
            SiteKind::Function => Some(Self::Function),
            SiteKind::Statement => Some(Self::Statement),
            SiteKind::True | SiteKind::False => Some(Self::Condition),
            SiteKind::Call
            | SiteKind::Expression
            | SiteKind::Constructor
            | SiteKind::Receiver
            | SiteKind::Closure
            | SiteKind::Application
            | SiteKind::Transition => None,
            _ => Some(Self::Branch),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Statement => "statement",
            Self::Branch => "branch",
            Self::Condition => "condition",
        }
    }
}

impl Criterion {
    /// Every criterion, in the order of reports. One that is missing here cannot be named by the user.
    pub fn all() -> impl Iterator<Item = Self> {
        let mut all = Plain::ALL.map(Self::Plain).to_vec();
        all.extend([Self::Mcdc, Self::Expression, Self::Call, Self::OnceFull, Self::Dependent, Self::Transition]);
        for kind in ContextKind::PER_FUNCTION {
            all.extend(Plain::ALL.map(|plain| Self::Context(kind, plain)));
        }
        all.extend(ContextKind::FLOWS.map(Self::Flow));
        all.sort();
        all.into_iter()
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::all().find(|criterion| criterion.to_string() == name)
    }

    pub fn context_kind(self) -> Option<ContextKind> {
        match self {
            Self::Plain(_) | Self::Mcdc | Self::Expression => None,
            Self::Dependent | Self::Transition => Some(ContextKind::State),
            Self::Context(kind, _) | Self::Flow(kind) => Some(kind),
            Self::Call | Self::OnceFull => Some(ContextKind::Implementor),
        }
    }

    /// The part of its name before the dot, such as `state` in `state.branch`.
    pub fn group(self) -> Option<&'static str> {
        if matches!(self, Self::Flow(_)) { Some("dataflow") } else { self.context_kind().map(ContextKind::name) }
    }

    /// Whether it has goals only under `--dataflow`.
    pub fn needs_dataflow(self) -> bool {
        matches!(self, Self::Expression | Self::Flow(_))
    }

    /// Whether baselines and saved runs from before format 5 know nothing of it.
    pub fn came_with_format_5(self) -> bool {
        matches!(self, Self::Mcdc | Self::Dependent | Self::Transition | Self::Context(ContextKind::Expansion, _))
    }

    /// Whether a goal is covered as soon as its site runs in its context. Any other takes several runs together.
    pub fn is_covered_by_one_hit(self) -> bool {
        !matches!(self, Self::OnceFull | Self::Mcdc)
    }

    /// Whether it only counts what ran. Such a criterion has no gaps and no total.
    pub fn is_count(self) -> bool {
        self == Self::Flow(ContextKind::Closure)
    }

    /// The plain criterion that this criterion makes stricter, such as `branch` for `state.branch`.
    pub fn refines(self) -> Option<Self> {
        match self {
            Self::Plain(_) => None,
            Self::Mcdc => Some(Self::Plain(Plain::Condition)),
            Self::Dependent | Self::Transition => Some(Self::Plain(Plain::Function)),
            Self::Context(_, plain) => Some(Self::Plain(plain)),
            Self::Flow(ContextKind::Constructor) => Some(Self::Plain(Plain::Branch)),
            Self::Call | Self::OnceFull | Self::Expression | Self::Flow(_) => Some(Self::Plain(Plain::Statement)),
        }
    }

    /// Advice for a user whose run has no goals of this criterion.
    pub fn when_it_applies(self) -> &'static str {
        match self.context_kind() {
            None if self == Self::Expression => "pass --dataflow",
            None if self == Self::Mcdc => "needs --mcdc, and code with `&&` or `||`",
            None => "the selected code has none",
            _ if self == Self::Transition => {
                "needs a `transitions` attribute on a type; `cargo ctxcov transitions` prints one"
            }
            Some(ContextKind::Implementor) => "needs a trait with provided methods, and an impl outside tests",
            Some(ContextKind::State | ContextKind::Transition) => {
                "put #[cfg_attr(ctxcov, ctxcov::state(FIELD))] on a type, or pass --infer-states"
            }
            Some(ContextKind::Expansion) => "needs a function that a macro writes more than once",
            Some(ContextKind::Thread) => {
                "put #[cfg_attr(ctxcov, ctxcov::threads(..))] on a function, or pass --count-seen"
            }
            Some(ContextKind::User) => "put #[cfg_attr(ctxcov, ctxcov::context(..))] on a function",
            Some(ContextKind::Constructor | ContextKind::Closure) => "needs --dataflow, and a flow that it can see",
            Some(ContextKind::Instance) => "pass --count-seen to count each instance of a generic function",
        }
    }
}

/// The order of reports: by kind of context, then from coarse to fine. No two criteria may share a key.
impl Ord for Criterion {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |criterion: &Self| match *criterion {
            Self::Dependent => (criterion.context_kind(), 0, None),
            Self::Transition => (criterion.context_kind(), 1, None),
            Self::Plain(plain) | Self::Context(_, plain) => (criterion.context_kind(), 2, Some(plain)),
            Self::Mcdc | Self::Call | Self::Flow(_) => (criterion.context_kind(), 3, None),
            Self::Expression | Self::OnceFull => (criterion.context_kind(), 4, None),
        };
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Criterion {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(plain) => formatter.pad(plain.name()),
            Self::Context(kind, plain) => formatter.pad(&format!("{}.{}", kind.name(), plain.name())),
            Self::Expression => formatter.pad("expression"),
            Self::Mcdc => formatter.pad("mcdc"),
            Self::Dependent => formatter.pad("state.dependent"),
            Self::Transition => formatter.pad("state.transition"),
            Self::Flow(kind) => formatter.pad(&format!("dataflow.{}", kind.name())),
            Self::Call => formatter.pad("implementor.call"),
            Self::OnceFull => formatter.pad("implementor.once_full"),
        }
    }
}
