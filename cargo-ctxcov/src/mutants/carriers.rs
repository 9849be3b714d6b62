//! Works out which expression a switch must enclose, so that each of its arms means what the patched text does.

use super::finder::Finder;
use super::operators::binds;
use super::{Carrier, Wrapping};
use syn::Expr;
use syn::visit::{self, Visit};

/// Methods that are done with a closure when they return.
const USE_CLOSURES_UP: &[&str] = &[
    "all",
    "and_then",
    "any",
    "collect",
    "count",
    "find",
    "find_map",
    "fold",
    "for_each",
    "is_some_and",
    "last",
    "map_err",
    "map_or",
    "map_or_else",
    "max",
    "min",
    "next",
    "ok_or_else",
    "position",
    "product",
    "sum",
    "unwrap",
    "unwrap_or",
    "unwrap_or_else",
];

/// In bytes. Each mutant has a copy of all that its switch encloses, so in a table the build would grow with the
/// square of its length. Past this, only a guard is worth keeping alive.
const LONGEST_WIDENED: usize = 1000;

/// Whether code takes a lock or a borrow, so that it matters when its value is dropped.
pub fn takes_a_guard(code: &str) -> bool {
    [".lock()", ".borrow()", ".borrow_mut()", ".read()", ".write()"].iter().any(|call| code.contains(call))
}

/// An expression, and how it stands in the one around it.
#[derive(Clone, Copy)]
pub struct Step<'ast> {
    pub expression: &'ast Expr,
    pub position: Position,
    /// For the tail of a block that holds a guard, the block's bytes. Before edition 2024 its temporaries outlive the guard.
    pub guarded_block: Option<(usize, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// A whole statement or arm, at whose end its temporaries are dropped.
    Whole,
    /// A condition, initialiser or the like, at whose end they are dropped too.
    Scope,
    /// Its temporaries live through the `match`, `if let` or `for`.
    Scrutinee,
    Else,
    /// Of a macro call.
    Argument,
    Inner,
}

impl Finder<'_> {
    /// A switch at exactly the last step of `path`.
    pub fn exactly(&self, path: &[Step]) -> Carrier {
        let Some(step) = path.last() else { return Carrier::None };
        let bytes = self.bytes_without_attributes(step.expression);
        let wrapping = match step.position {
            Position::Whole => Wrapping::Nothing,
            Position::Else => Wrapping::Braces,
            _ => Wrapping::Parentheses,
        };
        Carrier::Expression { start: bytes.start, end: bytes.end, wrapping }
    }

    /// A switch at the last step of `path`, or as far above it as keeps the original's meaning.
    pub fn around(&self, path: &[Step]) -> Carrier {
        let mut path = path;
        // A literal takes its type from a cast, and `&` makes a constant `'static`. Neither looks into a `match`.
        let is_constant_part = |step: &&Step| {
            matches!(
                step.expression,
                Expr::Paren(_) | Expr::Array(_) | Expr::Tuple(_) | Expr::Unary(_) | Expr::Binary(_) | Expr::Cast(_)
            )
        };
        let inner = |path: &[Step]| {
            path.iter().rev().take_while(|step| step.position == Position::Inner).count().min(path.len() - 1)
        };
        let parts = path.iter().rev().skip(1).take(inner(path)).take_while(is_constant_part).count();
        if parts < inner(path) && matches!(path[path.len() - 2 - parts].expression, Expr::Reference(_)) {
            path = &path[..path.len() - 1 - parts];
        }
        let takes_type = |step: &&Step| matches!(step.expression, Expr::Paren(_) | Expr::Unary(_) | Expr::Cast(_));
        let parents: Vec<_> = path.iter().rev().skip(1).take(inner(path)).take_while(takes_type).collect();
        path = &path[..path.len()
            - parents.iter().position(|step| matches!(step.expression, Expr::Cast(_))).map_or(0, |cast| cast + 1)];

        self.keeping_temporaries(path)
    }

    /// An arm drops its temporaries early, so a switch around any goes where they would be dropped anyway.
    pub fn keeping_temporaries(&self, path: &[Step]) -> Carrier {
        let exact = self.exactly(path);
        let has_temporary = path.last().is_some_and(|step| Temporaries::are_in(step.expression));
        let Some(wide) = has_temporary.then(|| self.scope_of(path)).flatten() else { return exact };
        match (&wide, &exact) {
            (Carrier::Expression { start, end, .. }, Carrier::Expression { start: from, end: to, .. })
                if end - start > LONGEST_WIDENED && !takes_a_guard(self.text(*from..*to)) =>
            {
                exact
            }
            _ => wide,
        }
    }

    /// A switch around all in which the last step's temporaries live, unless two copies of that would have two types.
    pub fn scope_of(&self, mut path: &[Step]) -> Option<Carrier> {
        while let [outer @ .., step] = path
            && let Some(parent) = outer.last()
            && (matches!(step.position, Position::Inner | Position::Scrutinee) || binds(step.expression))
        {
            path = outer;
            if matches!(parent.expression, Expr::ForLoop(_) | Expr::While(_)) {
                break;
            }
        }
        let scope = path.last()?;
        match scope.guarded_block {
            _ if scope.position == Position::Argument => self.outer_scope.clone(),
            _ if may_be_closure(scope.expression) => None,
            Some((start, end)) => Some(Carrier::Expression { start, end, wrapping: Wrapping::Braces }),
            None => Some(self.exactly(path)),
        }
    }

    /// A switch for a patch that changes the type of the last step, around all that the new type passes through.
    pub fn around_its_use(&self, path: &[Step]) -> Carrier {
        let mut end = path.iter().rposition(|step| step.position != Position::Inner).map_or(1, |index| index + 1);
        if end >= 2
            && path[end - 1].position == Position::Scrutinee
            && matches!(path[end - 2].expression, Expr::ForLoop(_))
        {
            end -= 1;
        }
        self.keeping_temporaries(&path[..end])
    }
}

/// Whether the type of its value may hold that of a closure in it.
fn may_be_closure(expression: &Expr) -> bool {
    let tail =
        |block: &syn::Block| matches!(block.stmts.last(), Some(syn::Stmt::Expr(tail, None)) if may_be_closure(tail));
    match expression {
        Expr::Closure(_) | Expr::Async(_) => true,
        Expr::MethodCall(call) => {
            !USE_CLOSURES_UP.iter().any(|name| call.method == name)
                && call.args.iter().chain([&*call.receiver]).any(may_be_closure)
        }
        Expr::Call(syn::ExprCall { args: parts, .. }) | Expr::Tuple(syn::ExprTuple { elems: parts, .. }) => {
            parts.iter().any(may_be_closure)
        }
        Expr::Struct(literal) => literal.fields.iter().any(|field| may_be_closure(&field.expr)),
        Expr::Paren(inner) => may_be_closure(&inner.expr),
        Expr::Block(inner) => tail(&inner.block),
        _ => false,
    }
}

/// Looks for a value that is made and then only borrowed.
struct Temporaries(bool);

impl Temporaries {
    fn are_in(expression: &Expr) -> bool {
        let mut found = Self(false);
        found.visit_expr(expression);
        found.0
    }
}

fn is_made(expression: &Expr) -> bool {
    match expression {
        Expr::Paren(inner) => is_made(&inner.expr),
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Struct(_) | Expr::Macro(_) | Expr::Try(_) | Expr::Await(_) => true,
        other => matches!(other, Expr::If(_) | Expr::Match(_) | Expr::Block(_)),
    }
}

impl Visit<'_> for Temporaries {
    fn visit_expr(&mut self, expression: &Expr) {
        self.0 |= match expression {
            Expr::Closure(_) | Expr::Async(_) => return,
            Expr::MethodCall(syn::ExprMethodCall { receiver: borrowed, .. })
            | Expr::Field(syn::ExprField { base: borrowed, .. })
            | Expr::Index(syn::ExprIndex { expr: borrowed, .. })
            | Expr::Reference(syn::ExprReference { expr: borrowed, .. })
            | Expr::Match(syn::ExprMatch { expr: borrowed, .. })
            | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: borrowed, .. }) => is_made(borrowed),
            Expr::Macro(call) => call.mac.tokens.to_string().contains(") ."),
            _ => false,
        };
        visit::visit_expr(self, expression);
    }
}
