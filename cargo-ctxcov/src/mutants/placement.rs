//! Works out which expression a switch must enclose, so that each of its arms means what the patched text does.
//!
//! A switch is a `match`, and an arm of a `match` drops its temporaries when it ends. In `g(!a.lock().b, c)` a switch
//! around `!a.lock().b` would release the lock before `g` runs, so the switch goes around the whole call.

use super::switch_site::{SwitchSite, Wrapping};
use super::syntax::{Code, has_let, takes_guard};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Stmt};

#[cfg(test)]
mod tests;

/// Methods whose result type holds no closure from their arguments or receiver: `any` is one, and `map` is not.
const CLOSURE_CONSUMERS: &[&str] = &[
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

/// How wide a switch may grow to keep temporaries alive. There is no limit for a lock guard or a `RefCell` borrow.
///
/// Each mutant copies all the code in its switch.
/// Without a limit, the code built for a large table would grow with the square of the table's length.
const MAX_WIDENED_BYTES: usize = 1000;

/// An expression, and its role in its parent.
#[derive(Clone, Copy)]
pub struct Step<'ast> {
    pub expression: &'ast Expr,
    pub role: Role,
    /// The block whose tail this expression is, if that block holds a guard such as a lock. Before edition 2024 the
    /// tail's temporaries outlive the guard, so a switch must enclose the whole block to keep that order.
    pub guarded_block: Option<&'ast Block>,
}

/// How an expression stands in its parent, which decides when its temporaries are dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A whole statement, or the body of an arm. Its temporaries are dropped at its end.
    Statement,
    /// A condition, an initialiser or the like. Its temporaries are dropped at its end too.
    Scope,
    /// What a `match`, `if let` or `for` examines. Its temporaries live to the end of that construct.
    Scrutinee,
    /// What follows `else`, where only a block or an `if` may stand.
    Else,
    MacroArgument,
    /// Any other part of a larger expression. Its temporaries live as long as its parent's.
    Inner,
}

/// An expression and its ancestors. The methods give the sites where a switch for that expression can go.
#[derive(Clone, Copy)]
pub struct Ancestry<'a> {
    /// From the outermost expression to the one in question.
    pub steps: &'a [Step<'a>],
    pub code: Code<'a>,
    /// Inside a macro call's arguments, the [`Self::temporary_scope`] of the call.
    pub macro_scope: Option<&'a SwitchSite>,
}

impl<'a> Ancestry<'a> {
    pub fn expression(self) -> Option<&'a Expr> {
        self.steps.last().map(|step| step.expression)
    }

    /// The expressions around this one, from the inside out.
    pub fn parents(self) -> impl Iterator<Item = &'a Expr> {
        self.steps.iter().rev().skip(1).map(|step| step.expression)
    }

    /// The ancestry of the expression `levels` further out: `up(1)` is that of the parent.
    pub fn up(self, levels: usize) -> Self {
        Self { steps: &self.steps[..self.steps.len() - levels], ..self }
    }

    /// The usual site: at this expression, or further out where a switch here would change the code's meaning.
    pub fn default_site(self) -> SwitchSite {
        self.up_to_reference().up_to_cast().keeping_temporaries()
    }

    /// The site at exactly this expression.
    pub fn exact_site(self) -> SwitchSite {
        let Some(step) = self.steps.last() else { return SwitchSite::None };
        let wrapping = match step.role {
            Role::Statement => Wrapping::Nothing,
            Role::Else => Wrapping::Braces,
            _ => Wrapping::Parentheses,
        };
        SwitchSite::expression(self.code.bytes_without_attributes(step.expression), wrapping)
    }

    /// The site at this expression or, if it has temporaries, around the code that they live through.
    pub fn keeping_temporaries(self) -> SwitchSite {
        let exact = self.exact_site();
        if !self.expression().is_some_and(has_temporary) {
            return exact;
        }
        let Some(wide) = self.temporary_scope() else { return exact };
        let is_too_wide = matches!(wide, SwitchSite::Expression { start, end, .. } if end - start > MAX_WIDENED_BYTES);
        if is_too_wide && exact.enclosed().is_some_and(|bytes| !takes_guard(self.code.text(bytes))) {
            return exact;
        }
        wide
    }

    /// The site around the code that this expression's temporaries live through, often the whole statement.
    /// `None` if that code's value holds a closure: each arm of the switch would then have a different type.
    pub fn temporary_scope(self) -> Option<SwitchSite> {
        let mut steps = self.steps;
        while let [outer @ .., step] = steps
            && let Some(parent) = outer.last()
            && (matches!(step.role, Role::Inner | Role::Scrutinee) || has_let(step.expression))
        {
            steps = outer;
            if matches!(parent.expression, Expr::ForLoop(_) | Expr::While(_)) {
                break;
            }
        }
        let scope = steps.last()?;
        if scope.role == Role::MacroArgument {
            return self.macro_scope.cloned();
        }
        if may_hold_closure(scope.expression) {
            return None;
        }
        Some(match scope.guarded_block {
            Some(block) => SwitchSite::expression(self.code.bytes(&block.brace_token.span.join()), Wrapping::Braces),
            None => Self { steps, ..self }.exact_site(),
        })
    }

    /// The site for a patch that changes this expression's type. It encloses all the code that uses the value.
    /// `0..n` and `0..=n` differ in type, so in `for i in 0..n {}` the switch encloses the loop.
    pub fn site_around_its_use(self) -> SwitchSite {
        let mut outermost = self.steps.iter().rposition(|step| step.role != Role::Inner).unwrap_or(0);
        let is_iterated = outermost > 0
            && self.steps[outermost].role == Role::Scrutinee
            && matches!(self.steps[outermost - 1].expression, Expr::ForLoop(_));
        if is_iterated {
            outermost -= 1;
        }
        Self { steps: &self.steps[..=outermost], ..self }.keeping_temporaries()
    }

    /// False where rustc may promote the expression to `'static`, and for the `!0` that takes its type from a cast.
    pub fn may_be_passed_through_a_call(self) -> bool {
        let stays = |moved: Self| moved.steps.len() == self.steps.len();
        let mut inside_parentheses = std::iter::successors(self.expression(), |outer| match outer {
            Expr::Paren(inner) => Some(&inner.expr),
            _ => None,
        });
        let is_binary = inside_parentheses.any(|expression| matches!(expression, Expr::Binary(_)));
        stays(self.up_to_reference()) && (is_binary || stays(self.up_to_cast()))
    }

    /// The ancestors reached through [`Role::Inner`] steps only, from the inside out.
    fn inner_parents(self) -> impl Iterator<Item = &'a Expr> {
        let levels = self.steps.iter().rev().take_while(|step| step.role == Role::Inner).count();
        self.parents().take(levels)
    }

    /// Moves out from the `-2` to the whole of `&[-2]`.
    /// rustc promotes that array to `'static`, but would not if it held a `match`.
    fn up_to_reference(self) -> Self {
        let may_be_constant = |parent: &Expr| {
            matches!(
                parent,
                Expr::Paren(_) | Expr::Array(_) | Expr::Tuple(_) | Expr::Unary(_) | Expr::Binary(_) | Expr::Cast(_)
            )
        };
        match self.inner_parents().enumerate().find(|(_, parent)| !may_be_constant(parent)) {
            Some((between, Expr::Reference(_))) => self.up(between + 1),
            _ => self,
        }
    }

    /// Moves out from the `1` to the whole of `-1 as u64`. A literal takes its type from a cast, but not through a
    /// `match`.
    fn up_to_cast(self) -> Self {
        match self.inner_parents().enumerate().find(|(_, parent)| !matches!(parent, Expr::Paren(_) | Expr::Unary(_))) {
            Some((between, Expr::Cast(_))) => self.up(between + 1),
            _ => self,
        }
    }
}

/// Whether the type of the expression's value may hold the type of a closure or `async` block written in it.
fn may_hold_closure(expression: &Expr) -> bool {
    match expression {
        Expr::Closure(_) | Expr::Async(_) => true,
        Expr::MethodCall(call) => {
            !CLOSURE_CONSUMERS.iter().any(|name| call.method == name)
                && call.args.iter().chain([&*call.receiver]).any(may_hold_closure)
        }
        Expr::Call(syn::ExprCall { args: parts, .. }) | Expr::Tuple(syn::ExprTuple { elems: parts, .. }) => {
            parts.iter().any(may_hold_closure)
        }
        Expr::Struct(literal) => literal.fields.iter().any(|field| may_hold_closure(&field.expr)),
        Expr::Paren(inner) => may_hold_closure(&inner.expr),
        Expr::Block(inner) => {
            matches!(inner.block.stmts.last(), Some(Stmt::Expr(tail, None)) if may_hold_closure(tail))
        }
        _ => false,
    }
}

/// Whether the expression makes a value and then only borrows it, as `a.lock().b` does.
fn has_temporary(expression: &Expr) -> bool {
    let mut search = TemporarySearch { is_found: false };
    search.visit_expr(expression);
    search.is_found
}

struct TemporarySearch {
    is_found: bool,
}

impl Visit<'_> for TemporarySearch {
    fn visit_expr(&mut self, expression: &Expr) {
        self.is_found |= match expression {
            Expr::Closure(_) | Expr::Async(_) => return,
            Expr::MethodCall(syn::ExprMethodCall { receiver: borrowed, .. })
            | Expr::Field(syn::ExprField { base: borrowed, .. })
            | Expr::Index(syn::ExprIndex { expr: borrowed, .. })
            | Expr::Reference(syn::ExprReference { expr: borrowed, .. })
            | Expr::Match(syn::ExprMatch { expr: borrowed, .. })
            | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: borrowed, .. }) => makes_value(borrowed),
            // A macro's input is not parsed here. Tokens print with spaces, so `a.lock().b` shows as `a . lock () . b`.
            Expr::Macro(call) => call.mac.tokens.to_string().contains(") ."),
            _ => false,
        };
        visit::visit_expr(self, expression);
    }
}

/// Whether the expression makes a new value, unlike a variable or a field, which names a place.
fn makes_value(expression: &Expr) -> bool {
    match expression {
        Expr::Paren(inner) => makes_value(&inner.expr),
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Struct(_) | Expr::Macro(_) | Expr::Try(_) | Expr::Await(_) => true,
        Expr::If(_) | Expr::Match(_) | Expr::Block(_) => true,
        _ => false,
    }
}
