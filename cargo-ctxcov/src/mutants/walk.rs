//! Walks a piece's syntax, keeping the path of expressions from its top.

use super::captures::Captures;
use super::carriers::{Position, Step, takes_a_guard};
use super::finder::Finder;
use super::operators::Node;
use super::{Carrier, Turn};
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Stmt};

/// cargo-mutants makes no mutant in the first of these.
const CAPACITY_HINTS: &[&str] =
    &["with_capacity", "with_capacity_and_hasher", "reserve", "reserve_exact", "shrink_to", "shrink_to_fit"];
const PRIMITIVES: &[&str] =
    &["bool", "char", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

/// In bytes. Each mutant of a constant has a copy of all of it.
const LONGEST_COPIED_CONSTANT: usize = 2000;

pub struct Walker<'ast, 'finder, 'a> {
    pub finder: &'finder mut Finder<'a>,
    pub path: Vec<Step<'ast>>,
}

pub fn item(item: &syn::Item, finder: &mut Finder) {
    Walker { finder, path: Vec::new() }.visit_item(item);
}

pub fn function(signature: Option<&syn::Signature>, body: &syn::ExprBlock, finder: &mut Finder) {
    let entry = statements_start(finder, &body.block);
    finder.found.entries.extend(finder.piece.function.filter(|_| finder.may_edit).map(|function| (function, entry)));
    finder.count_turns_at(Turn::Block(entry));
    let mut walker = Walker { finder, path: Vec::new() };
    if let Some(signature) = signature {
        walker.visit_signature(signature);
        walker.finder.offer(Node::Body(&signature.output, &body.block));
    }
    walker.block(&body.block, Position::Whole);
}

/// After the brace, and after any inner attributes.
fn statements_start(finder: &Finder, block: &Block) -> usize {
    let tokens = &finder.sources[finder.piece.file].tokens;
    let mut last = tokens.index_at(finder.bytes(&block.brace_token.span.open()).start);
    while tokens.at(last + 1) == "#" && tokens.at(last + 2) == "!" || tokens.at(last + 1).starts_with("//!") {
        last = if tokens.at(last + 1) == "#" { tokens.after(last + 3) - 1 } else { last + 1 };
    }
    if tokens.at(last).starts_with("//!") { tokens.start(last + 1) } else { tokens.end(last) }
}

pub fn called_name(expression: &Expr) -> Option<String> {
    match expression {
        Expr::MethodCall(call) => Some(call.method.to_string()),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => function.path.segments.last().map(|last| last.ident.to_string()),
            _ => None,
        },
        _ => None,
    }
}

pub fn is_capacity_hint(expression: &Expr) -> bool {
    called_name(expression).is_some_and(|name| CAPACITY_HINTS.contains(&name.as_str()))
}

impl<'ast> Walker<'ast, '_, '_> {
    pub fn expression(&mut self, expression: &'ast Expr, position: Position) {
        self.step(Step { expression, position, guarded_block: None });
    }

    fn step(&mut self, step: Step<'ast>) {
        let expression = step.expression;
        if called_name(expression).as_deref() == Some(CAPACITY_HINTS[0]) {
            return;
        }
        let was_hint = self.finder.is_hint;
        self.finder.is_hint |= is_capacity_hint(expression);
        self.path.push(step);
        self.finder.offer(Node::Expression(&self.path));
        self.parts(expression);
        self.path.pop();
        self.finder.is_hint = was_hint;
    }

    fn parts(&mut self, expression: &'ast Expr) {
        match expression {
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.expression(&binary.left, Position::Scope);
                self.expression(&binary.right, Position::Scope);
            }
            Expr::If(decision) => {
                self.expression(&decision.cond, Position::Scope);
                self.block(&decision.then_branch, Position::Whole);
                match decision.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
                    Some(Expr::Block(otherwise)) => self.block(&otherwise.block, Position::Whole),
                    Some(chained) => self.expression(chained, Position::Else),
                    None => {}
                }
            }
            Expr::Let(binding) => self.expression(&binding.expr, Position::Scrutinee),
            Expr::Match(decision) => {
                self.expression(&decision.expr, Position::Scrutinee);
                for arm in &decision.arms {
                    if let syn::Pat::Guard(guarded) = &arm.pat {
                        self.guard(&guarded.guard);
                    }
                    self.expression(&arm.body, Position::Whole);
                }
            }
            Expr::While(turns) => {
                self.expression(&turns.cond, Position::Scope);
                self.counted_block(&turns.body);
            }
            Expr::ForLoop(turns) => {
                self.expression(&turns.expr, Position::Scrutinee);
                self.counted_block(&turns.body);
            }
            Expr::Loop(turns) => self.counted_block(&turns.body),
            Expr::Async(future) => self.capturing(expression, |walker| walker.block(&future.block, Position::Whole)),
            Expr::Closure(closure) => self.capturing(expression, |walker| walker.closure(&closure.body)),
            Expr::Const(constant) => self.constant(None, |walker| walker.block(&constant.block, Position::Whole)),
            Expr::Repeat(array) => {
                self.expression(&array.expr, Position::Inner);
                self.constant(None, |walker| walker.expression(&array.len, Position::Scope));
            }
            Expr::Macro(call) => self.macro_call(
                &call.mac,
                self.finder.keeping_temporaries(&self.path),
                self.finder.scope_of(&self.path),
            ),
            _ => visit::visit_expr(self, expression),
        }
    }

    pub fn guard(&mut self, guard: &'ast Expr) {
        self.finder.offer(Node::Guard(guard));
        self.expression(guard, Position::Scope);
    }

    /// Walks a closure or an `async` block.
    fn capturing(&mut self, expression: &Expr, walk: impl FnOnce(&mut Self)) {
        let (piece, depth) = (self.finder.piece, self.finder.closures.len());
        let tokens = &self.finder.sources[piece.file].tokens;
        let captures = Captures::of(tokens, piece.bytes.start, &self.finder.bytes_without_attributes(expression));
        self.finder.closures.extend(captures);
        walk(self);
        self.finder.closures.truncate(depth);
    }

    /// A closure in a `static` runs with the tests.
    fn closure(&mut self, body: &'ast Expr) {
        let was_constant = std::mem::replace(&mut self.finder.is_constant, false);
        let of_constant = self.finder.fixed_carrier.take_if(|carrier| matches!(carrier, Carrier::Constant { .. }));
        match body {
            Expr::Block(body) if body.label.is_none() => self.counted_block(&body.block),
            _ => {
                self.finder.count_turns_at(Turn::Closure(self.finder.bytes(body)));
                self.expression(body, Position::Scope);
            }
        }
        self.finder.is_constant = was_constant;
        self.finder.fixed_carrier = of_constant.or(self.finder.fixed_carrier.take());
    }

    fn counted_block(&mut self, block: &'ast Block) {
        self.finder.count_turns_at(Turn::Block(statements_start(self.finder, block)));
        self.block(block, Position::Whole);
    }

    /// `tail` is the position of the block's value.
    fn block(&mut self, block: &'ast Block, tail: Position) {
        for (index, statement) in block.stmts.iter().enumerate() {
            self.finder.offer(Node::Statement(statement));
            match statement {
                Stmt::Expr(value, None) if index + 1 == block.stmts.len() => {
                    let bytes = self.finder.bytes(&block.brace_token.span.join());
                    let guarded_block = self.holds_guard(block).then_some((bytes.start, bytes.end));
                    self.step(Step { expression: value, position: tail, guarded_block });
                }
                Stmt::Expr(expression, _) => self.expression(expression, Position::Whole),
                Stmt::Local(local) => {
                    self.visit_pat(&local.pat);
                    local.init.iter().for_each(|initialiser| self.expression(&initialiser.expr, Position::Scope));
                    if let Some((_, otherwise)) =
                        local.init.as_ref().and_then(|initialiser| initialiser.diverge.as_ref())
                    {
                        self.expression(otherwise, Position::Else);
                    }
                }
                Stmt::Macro(call) => {
                    let bytes = self.finder.bytes(&call.mac);
                    let whole =
                        Carrier::Expression { start: bytes.start, end: bytes.end, wrapping: super::Wrapping::Nothing };
                    self.macro_call(&call.mac, whole.clone(), Some(whole));
                }
                Stmt::Item(item) => self.visit_item(item),
            }
        }
    }

    /// Whether a block has a local that is there for its destructor, as its name or what makes it says.
    fn holds_guard(&self, block: &Block) -> bool {
        let mut locals = block
            .stmts
            .iter()
            .filter_map(|statement| if let Stmt::Local(local) = statement { Some(local) } else { None });
        locals.any(|local| {
            let is_unused =
                matches!(&local.pat, syn::Pat::Ident(binding) if binding.ident.to_string().starts_with('_'));
            let text = self.finder.text(self.finder.bytes(local));
            is_unused || takes_a_guard(text)
        })
    }

    /// Walks what the compiler evaluates.
    fn constant(&mut self, carrier: Option<Carrier>, walk: impl FnOnce(&mut Self)) {
        let outer = (
            std::mem::replace(&mut self.finder.is_constant, true),
            self.finder.fixed_carrier.clone(),
            std::mem::take(&mut self.path),
        );
        self.finder.fixed_carrier = if outer.1.is_some() { Some(Carrier::None) } else { carrier };
        walk(self);
        (self.finder.is_constant, self.finder.fixed_carrier, self.path) = outer;
    }
}

impl<'ast> Visit<'ast> for Walker<'ast, '_, '_> {
    fn visit_expr(&mut self, expression: &'ast Expr) {
        self.expression(expression, Position::Inner);
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.block(block, Position::Inner);
    }

    fn visit_item(&mut self, item: &'ast syn::Item) {
        match item {
            syn::Item::Const(constant) => {
                let (bytes, type_name) =
                    (self.finder.bytes(&constant.expr), self.finder.text(self.finder.bytes(&constant.ty)).to_owned());
                let is_comparable = PRIMITIVES.contains(&type_name.as_str());
                let carrier = (bytes.len() <= LONGEST_COPIED_CONSTANT).then_some(Carrier::Constant {
                    start: bytes.start,
                    end: bytes.end,
                    type_name,
                    is_comparable,
                });
                self.constant(carrier, |walker| visit::visit_item(walker, item));
            }
            syn::Item::Static(_) | syn::Item::Enum(_) | syn::Item::Struct(_) | syn::Item::Type(_) => {
                self.constant(None, |walker| visit::visit_item(walker, item))
            }
            // A nested function is a piece of its own.
            _ => {}
        }
    }

    fn visit_type(&mut self, written: &'ast syn::Type) {
        self.constant(None, |walker| visit::visit_type(walker, written));
    }

    fn visit_generic_argument(&mut self, argument: &'ast syn::GenericArgument) {
        self.constant(None, |walker| visit::visit_generic_argument(walker, argument));
    }

    fn visit_pat(&mut self, pattern: &'ast syn::Pat) {
        if let syn::Pat::Type(typed) = pattern {
            self.visit_type(&typed.ty);
        }
    }

    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}
}
