//! The state of one walk through one method, and its blocks and plain expressions.

use super::dead_code::{DeadCode, Outcome};
use super::program::{Object, Program};
use super::value::{Flow, Value};
use crate::source::{DeclarationId, Tokens};
use proc_macro2::Span;
use std::collections::BTreeSet;
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Block, Expr, ExprBinary, Lit, Stmt, UnOp};

/// What a call of a method does.
#[derive(Clone)]
pub struct Summary {
    pub result: Value,
    /// As the call returns.
    pub flow: Flow,
    pub has_effect: bool,
    pub callees: BTreeSet<String>,
}

/// A loop or a labelled block that is being walked.
pub struct JumpTarget {
    pub label: Option<String>,
    pub is_loop: bool,
    pub after_break: Flow,
    pub after_continue: Flow,
}

pub struct Walker<'a> {
    pub program: &'a Program<'a>,
    pub object: &'a Object<'a>,
    pub method: DeclarationId,
    /// Where the method's body starts in its file.
    body_offset: usize,
    has_inner_attributes: bool,
    /// False for `&self`, through which nothing can change a stable state.
    pub may_mutate: bool,
    /// At the point that the walk has come to.
    pub flow: Flow,
    /// The locals in scope, innermost last.
    pub locals: Vec<(String, Value)>,
    pub jump_targets: Vec<JumpTarget>,
    /// Of the paths that have returned so far.
    pub summary: Summary,
    /// `None` if the walk is only for its summary, or for the flow around a loop.
    pub dead_code: Option<DeadCode>,
}

impl<'a> Walker<'a> {
    pub fn new(
        program: &'a Program<'a>,
        object: &'a Object<'a>,
        method: DeclarationId,
        dead_code: Option<DeadCode>,
    ) -> Self {
        let tokens = program.types.tokens(method);
        let mut body = program.types.sources.body(method);
        Self {
            program,
            object,
            method,
            body_offset: tokens.start(body.start),
            has_inner_attributes: body.any(|index| tokens.at(index) == "#"),
            may_mutate: !program.types.sources.shares_self(method),
            flow: Flow::SameState,
            locals: Vec::new(),
            jump_targets: Vec::new(),
            summary: Summary {
                result: Value::Never,
                flow: Flow::Unreachable,
                has_effect: false,
                callees: BTreeSet::new(),
            },
            dead_code,
        }
    }

    pub fn method_body(&mut self, body: &Block) -> Summary {
        let result = self.block(body);
        self.add_return(result);
        self.summary.clone()
    }

    /// Notes that the method may return `result` from here.
    pub fn add_return(&mut self, result: Value) {
        if self.flow != Flow::Unreachable {
            self.summary.result = std::mem::replace(&mut self.summary.result, Value::Never).join(result);
            self.summary.flow = self.summary.flow.max(self.flow);
        }
    }

    pub fn block(&mut self, block: &Block) -> Value {
        let outer_locals = self.locals.len();
        let mut value = Value::Unknown;
        for statement in &block.stmts {
            if self.flow == Flow::Unreachable {
                self.mark_dead_up_to(statement, block.brace_token.span.close());
                break;
            }
            value = self.statement(statement);
        }
        self.locals.truncate(outer_locals);
        self.unless_unreachable(value)
    }

    fn statement(&mut self, statement: &Stmt) -> Value {
        let is_conditional = self.has_attribute(statement);
        let before = self.flow;
        let first_new_local = self.locals.len();
        let value = match statement {
            Stmt::Local(local) => self.let_statement(local),
            Stmt::Expr(expression, _) => self.expression(expression),
            Stmt::Macro(call) => self.macro_call(&call.mac),
            Stmt::Item(_) => Value::Unknown,
        };
        if !is_conditional {
            return value;
        }
        // A `cfg` may leave the statement out.
        self.flow = self.flow.max(before);
        self.locals[first_new_local..].iter_mut().for_each(|(_, value)| *value = Value::Unknown);
        Value::Unknown
    }

    /// Any attribute may be a `cfg`.
    pub fn has_attribute(&self, node: &impl Spanned) -> bool {
        // Finding a node's span takes long, and few methods have an attribute inside them.
        self.has_inner_attributes && self.tokens().text.as_str()[self.bytes(node.span())].starts_with('#')
    }

    /// Walks an expression, and gives its value.
    pub fn expression(&mut self, expression: &Expr) -> Value {
        if self.flow == Flow::Unreachable {
            return Value::Never;
        }
        let value = match expression {
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(literal), .. }) => Value::Bool(literal.value),
            Expr::Paren(inner) => self.expression(&inner.expr),
            Expr::Tuple(tuple) => Value::Tuple(tuple.elems.iter().map(|element| self.argument(element)).collect()),
            Expr::Path(_) | Expr::Field(_) => self.read(expression),
            Expr::Unary(unary) => match unary.op {
                UnOp::Deref(_) => self.read(expression),
                UnOp::Not(_) => self.condition_as_value(expression),
                _ => self.children(expression),
            },
            Expr::Reference(reference) if reference.mutability.is_some() => self.write(&reference.expr),
            Expr::Reference(reference) => self.borrow(&reference.expr),
            Expr::RawAddr(address) => self.write(&address.expr),
            Expr::Assign(assignment) => self.assignment(&assignment.left, &assignment.right),
            Expr::Binary(binary) => self.binary(binary, expression),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Closure(_) | Expr::Async(_) => self.opaque_mentions(expression.span()),
            Expr::Verbatim(_) | Expr::TryBlock(_) | Expr::Let(_) => self.opaque_code(expression.span()),
            Expr::Const(_) => Value::Unknown,
            _ => self.control_flow(expression),
        };
        self.unless_unreachable(value)
    }

    /// An element of a list, which a `cfg` may leave out.
    pub fn argument(&mut self, expression: &Expr) -> Value {
        if self.has_attribute(expression) { self.optional(expression) } else { self.expression(expression) }
    }

    /// Walks an expression that may or may not run.
    pub fn optional(&mut self, expression: &Expr) -> Value {
        let before = self.flow;
        self.expression(expression);
        self.flow = self.flow.max(before);
        Value::Unknown
    }

    /// Walks the parts of an expression that has no rule of its own, in the order of the source.
    pub fn children(&mut self, expression: &Expr) -> Value {
        visit::visit_expr(&mut Children(self), expression);
        Value::Unknown
    }

    fn binary(&mut self, binary: &ExprBinary, whole: &Expr) -> Value {
        use BinOp::*;
        match binary.op {
            And(_) | Or(_) => self.condition_as_value(whole),
            Eq(_) | Ne(_) => {
                let left = self.borrow(&binary.left);
                let right = self.borrow(&binary.right);
                let is_equal = self.are_equal(&left, &right);
                is_equal.map_or(Value::Unknown, |is_equal| Value::Bool(is_equal == matches!(binary.op, Eq(_))))
            }
            AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_) | BitXorAssign(_)
            | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_) => {
                self.assignment(&binary.left, &binary.right)
            }
            _ => self.children(whole),
        }
    }

    fn unless_unreachable(&self, value: Value) -> Value {
        if self.flow == Flow::Unreachable { Value::Never } else { value }
    }

    pub fn tokens(&self) -> &'a Tokens {
        self.program.types.tokens(self.method)
    }

    /// The bytes of the file that a span of the method's body covers.
    pub fn bytes(&self, span: Span) -> Range<usize> {
        let range = span.byte_range();
        self.body_offset + range.start..self.body_offset + range.end
    }

    pub fn mark_dead(&mut self, node: &impl Spanned) {
        if self.dead_code.is_some() {
            self.mark_dead_up_to(node, node.span());
        }
    }

    fn mark_dead_up_to(&mut self, first: &impl Spanned, last: Span) {
        let range = self.dead_code.is_some().then(|| self.bytes(first.span()).start..self.bytes(last).end);
        self.dead_code.iter_mut().zip(range).for_each(|(dead_code, range)| dead_code.ranges.push(range));
    }

    /// Marks each side of the decision at `node` that is unreachable. `flows` has the true side first.
    pub fn mark_outcomes(&mut self, node: &impl Spanned, outcome: fn(bool) -> Outcome, flows: [Flow; 2]) {
        if self.dead_code.is_none() || !flows.contains(&Flow::Unreachable) {
            return;
        }
        let offset = self.bytes(node.span()).start;
        let dead_sides = [true, false].into_iter().zip(flows).filter(|(_, flow)| *flow == Flow::Unreachable);
        if let Some(dead_code) = &mut self.dead_code {
            dead_code.outcomes.extend(dead_sides.map(|(side, _)| (offset, outcome(side))));
        }
    }
}

struct Children<'w, 'a>(&'w mut Walker<'a>);

impl Visit<'_> for Children<'_, '_> {
    fn visit_expr(&mut self, expression: &Expr) {
        self.0.argument(expression);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if field.attrs.is_empty() {
            self.0.expression(&field.expr)
        } else {
            self.0.optional(&field.expr)
        };
    }

    // Any expression inside these is a constant.
    fn visit_attribute(&mut self, _: &Attribute) {}
    fn visit_path(&mut self, _: &syn::Path) {}
    fn visit_type(&mut self, _: &syn::Type) {}
}
