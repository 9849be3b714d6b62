//! The criteria and their names.

use crate::run::{ContextKind, SiteKind};
use std::cmp::Ordering;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Plain {
    Function,
    Statement,
    Branch,
    Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Criterion {
    Plain(Plain),
    Context(ContextKind, Plain),
    /// `implementor.call`.
    Call,
    /// `implementor.once_full`.
    OnceFull,
    Expression,
    /// `dataflow.constructor` or `dataflow.closure`.
    Flow(ContextKind),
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
            | SiteKind::Application => None,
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
    pub fn all() -> impl Iterator<Item = Self> {
        let of_kind = |kind| {
            let further = [Self::Call, Self::OnceFull].into_iter().filter(move |_| kind == ContextKind::Implementor);
            Plain::ALL.map(|plain| Self::Context(kind, plain)).into_iter().chain(further)
        };
        let plain = Plain::ALL.map(Self::Plain).into_iter().chain([Self::Expression]);
        plain.chain(ContextKind::ALL.into_iter().flat_map(of_kind)).chain(ContextKind::FLOWS.map(Self::Flow))
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::all().find(|criterion| criterion.to_string() == name)
    }

    pub fn context_kind(self) -> Option<ContextKind> {
        match self {
            Self::Plain(_) | Self::Expression => None,
            Self::Context(kind, _) | Self::Flow(kind) => Some(kind),
            Self::Call | Self::OnceFull => Some(ContextKind::Implementor),
        }
    }

    /// The start of its name, if that has two parts.
    pub fn group(self) -> Option<&'static str> {
        if matches!(self, Self::Flow(_)) { Some("dataflow") } else { self.context_kind().map(ContextKind::name) }
    }

    pub fn needs_dataflow(self) -> bool {
        matches!(self, Self::Expression | Self::Flow(_))
    }

    /// Whether its goals are only those that were met, so that it has no total.
    pub fn is_count(self) -> bool {
        self == Self::Flow(ContextKind::Closure)
    }

    /// The plain criterion whose goals it repeats or divides.
    pub fn refines(self) -> Option<Self> {
        match self {
            Self::Plain(_) => None,
            Self::Context(_, plain) => Some(Self::Plain(plain)),
            Self::Flow(ContextKind::Constructor) => Some(Self::Plain(Plain::Branch)),
            Self::Call | Self::OnceFull | Self::Expression | Self::Flow(_) => Some(Self::Plain(Plain::Statement)),
        }
    }

    /// Why it may have no goals, and what would give it some.
    pub fn when_it_applies(self) -> &'static str {
        match self.context_kind() {
            None if self == Self::Expression => "pass --dataflow",
            None => "the selected code has none",
            Some(ContextKind::Implementor) => "needs a trait with provided methods, and an impl outside tests",
            Some(ContextKind::State) => "put #[ctxcov::state(method)] on a type, or pass --auto-states",
            Some(ContextKind::Thread) => "put #[ctxcov::threads(\"role\", ..)] on a function, or pass --count-seen",
            Some(ContextKind::User) => "put #[ctxcov::context(function, values = [..])] on a function",
            Some(ContextKind::Constructor | ContextKind::Closure) => "needs --dataflow, and a flow that it can see",
            Some(ContextKind::Instance) => "pass --count-seen to count each instance of a generic function",
        }
    }
}

/// The order of reports: by kind of context, then from coarse to fine.
impl Ord for Criterion {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |criterion: &Self| match *criterion {
            Self::Plain(plain) | Self::Context(_, plain) => (criterion.context_kind(), 0, Some(plain)),
            Self::Call | Self::Expression | Self::Flow(_) => (criterion.context_kind(), 1, None),
            Self::OnceFull => (criterion.context_kind(), 2, None),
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
            Self::Flow(kind) => formatter.pad(&format!("dataflow.{}", kind.name())),
            Self::Call => formatter.pad("implementor.call"),
            Self::OnceFull => formatter.pad("implementor.once_full"),
        }
    }
}
