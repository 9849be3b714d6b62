//! Walks the syntax of a piece, offers each node to the finder, and keeps track of what the node is inside.

use super::captures::Captures;
use super::finder::Finder;
use super::formulas::SlotScope;
use super::macro_calls::{self, Arguments};
use super::mutant::{Extent, Turn};
use super::operator::Node;
use super::placement::{Role, Step};
use super::switch_site::{SwitchSite, Wrapping};
use super::syntax::{called_name, is_capacity_hint, is_discrete, words};
use std::mem;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Stmt};

#[cfg(test)]
mod tests;

/// The longest constant value that gets a switch, since each mutant copies it whole.
/// In a longer value, each mutant gets a build of its own.
const MAX_COPIED_CONSTANT_BYTES: usize = 2000;
/// The longest body that a mutant may copy whole.
const MAX_COPIED_BODY_BYTES: usize = 8000;
/// An item may be seen outside the body that declares it, as an `impl` is, and so must not be copied.
const ITEM_KEYWORDS: &[&str] = &["fn", "impl", "macro_rules", "mod", "static"];

struct Walker<'ast, 'finder, 'a> {
    finder: &'finder mut Finder<'a>,
    /// The expressions that the walk is inside, the outermost first.
    steps: Vec<Step<'ast>>,
}

/// Walks an item that is not a function.
pub fn item(item: &syn::Item, finder: &mut Finder) {
    Walker::new(finder).visit_item(item);
}

/// Walks a function. `signature` is `None` if syn rejected it.
pub fn function(signature: Option<&syn::Signature>, body: &Block, finder: &mut Finder) {
    let entry = finder.code.statements_start(body);
    if finder.may_edit
        && let Some(function) = finder.piece.function
    {
        finder.found.entries.insert(function, entry);
    }
    finder.count_turns_at(Turn::Block(entry));
    finder.slot_scope = Some(SlotScope::Block(entry));
    finder.fallback_site = signature.map_or(SwitchSite::None, |signature| body_copy_site(signature, body, finder));
    let mut walker = Walker::new(finder);
    if let Some(signature) = signature {
        walker.visit_signature(signature);
        walker.offer(Node::Body(&signature.output, body));
    }
    walker.block(body, Role::Statement);
}

/// [`SwitchSite::BodyCopy`], unless a test could tell a copy of this body from the real patch.
fn body_copy_site(signature: &syn::Signature, body: &Block, finder: &Finder) -> SwitchSite {
    let Some(last) = body.stmts.last() else { return SwitchSite::None };
    let start = finder.code.statements_start(body);
    let end = finder.code.bytes(last).end;
    // The copy would give an `impl Trait` a second type.
    let is_opaque = matches!(&signature.output, syn::ReturnType::Type(_, returned)
        if words(finder.code.text_of(returned)).any(|word| word == "impl"));
    let declares_items = words(finder.code.text(start..end)).any(|word| ITEM_KEYWORDS.contains(&word));
    // The copy stands on one line.
    let needs_its_lines = finder.sources.observes_positions();
    if is_opaque || declares_items || needs_its_lines || end - start > MAX_COPIED_BODY_BYTES {
        return SwitchSite::None;
    }
    SwitchSite::BodyCopy { start, end }
}

impl<'ast, 'finder, 'a> Walker<'ast, 'finder, 'a> {
    fn new(finder: &'finder mut Finder<'a>) -> Self {
        Self { finder, steps: Vec::new() }
    }

    fn offer(&mut self, node: Node) {
        self.finder.offer(node, &self.steps);
    }

    fn expression(&mut self, expression: &'ast Expr, role: Role) {
        self.step(Step { expression, role, guarded_block: None });
    }

    fn step(&mut self, step: Step<'ast>) {
        let expression = step.expression;
        // Skip `with_capacity(..)` entirely, as cargo-mutants does. It skips no other capacity hint.
        if called_name(expression).is_some_and(|name| name == "with_capacity") {
            return;
        }
        let was_in_hint = self.finder.is_in_capacity_hint;
        self.finder.is_in_capacity_hint |= is_capacity_hint(expression);
        self.steps.push(step);
        self.offer(Node::Expression(expression));
        self.children(expression);
        self.steps.pop();
        self.finder.is_in_capacity_hint = was_in_hint;
    }

    /// Walks the parts of an expression, each with its [`Role`].
    fn children(&mut self, expression: &'ast Expr) {
        match expression {
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.expression(&binary.left, Role::Scope);
                self.expression(&binary.right, Role::Scope);
            }
            Expr::If(decision) => {
                self.expression(&decision.cond, Role::Scope);
                self.block(&decision.then_branch, Role::Statement);
                match decision.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
                    Some(Expr::Block(otherwise)) => self.block(&otherwise.block, Role::Statement),
                    Some(chained) => self.expression(chained, Role::Else),
                    None => {}
                }
            }
            Expr::Let(binding) => self.expression(&binding.expr, Role::Scrutinee),
            Expr::Match(decision) => {
                self.expression(&decision.expr, Role::Scrutinee);
                for arm in &decision.arms {
                    if let syn::Pat::Guard(guarded) = &arm.pat {
                        self.guard(&guarded.guard);
                    }
                    self.expression(&arm.body, Role::Statement);
                }
            }
            Expr::While(while_loop) => {
                self.expression(&while_loop.cond, Role::Scope);
                self.counted_block(&while_loop.body);
            }
            Expr::ForLoop(for_loop) => {
                self.expression(&for_loop.expr, Role::Scrutinee);
                self.counted_block(&for_loop.body);
            }
            Expr::Loop(plain_loop) => self.counted_block(&plain_loop.body),
            Expr::Async(future) => {
                self.capturing(expression, |walker| walker.block(&future.block, Role::Statement));
            }
            Expr::Closure(closure) => self.capturing(expression, |walker| walker.closure_body(&closure.body)),
            Expr::Const(constant) => self.constant(None, |walker| walker.block(&constant.block, Role::Statement)),
            Expr::Repeat(array) => {
                self.expression(&array.expr, Role::Inner);
                self.constant(None, |walker| walker.expression(&array.len, Role::Scope));
            }
            Expr::Macro(call) => {
                let ancestry = self.finder.ancestry(&self.steps);
                let whole_call = ancestry.keeping_temporaries();
                let scope = ancestry.temporary_scope();
                self.macro_call(&call.mac, whole_call, scope);
            }
            _ => visit::visit_expr(self, expression),
        }
    }

    fn guard(&mut self, guard: &'ast Expr) {
        self.offer(Node::Guard(guard));
        self.expression(guard, Role::Scope);
    }

    /// Runs `walk` inside a closure or an `async` block.
    fn capturing(&mut self, expression: &Expr, walk: impl FnOnce(&mut Self)) {
        let code = self.finder.code;
        let depth = self.finder.closures.len();
        let captures = Captures::of(code.tokens, code.piece_start, &code.bytes_without_attributes(expression));
        self.finder.closures.extend(captures);
        walk(self);
        self.finder.closures.truncate(depth);
    }

    /// Walks a closure's body, which can have switches even in a constant or a static, since it runs with the tests.
    fn closure_body(&mut self, body: &'ast Expr) {
        let was_constant = mem::replace(&mut self.finder.is_constant, false);
        let constant_site = self.finder.shared_site.take_if(|site| matches!(site, SwitchSite::Constant { .. }));
        match body {
            Expr::Block(body) if body.label.is_none() => self.counted_block(&body.block),
            _ => {
                let bytes = self.finder.code.bytes(body);
                self.finder.count_turns_at(Turn::Closure(bytes.clone()));
                let outer_scope = self.finder.slot_scope.replace(SlotScope::Closure(bytes));
                self.expression(body, Role::Scope);
                self.finder.slot_scope = outer_scope;
            }
        }
        self.finder.is_constant = was_constant;
        if constant_site.is_some() {
            self.finder.shared_site = constant_site;
        }
    }

    /// Walks the body of a loop or closure, each run of which counts as a turn.
    fn counted_block(&mut self, block: &'ast Block) {
        self.finder.count_turns_at(Turn::Block(self.finder.code.statements_start(block)));
        self.block(block, Role::Statement);
    }

    fn block(&mut self, block: &'ast Block, tail_role: Role) {
        let outer_scope = self.finder.slot_scope.replace(SlotScope::Block(self.finder.code.statements_start(block)));
        for (index, statement) in block.stmts.iter().enumerate() {
            self.offer(Node::Statement(statement));
            match statement {
                Stmt::Expr(tail, None) if index + 1 == block.stmts.len() => {
                    let guarded_block = self.finder.code.holds_guard(block).then_some(block);
                    self.step(Step { expression: tail, role: tail_role, guarded_block });
                }
                Stmt::Expr(expression, _) => self.expression(expression, Role::Statement),
                Stmt::Local(local) => self.local(local),
                Stmt::Macro(call) => {
                    let whole_call = SwitchSite::expression(self.finder.code.bytes(&call.mac), Wrapping::Nothing);
                    self.macro_call(&call.mac, whole_call.clone(), Some(whole_call));
                }
                Stmt::Item(item) => self.visit_item(item),
            }
        }
        self.finder.slot_scope = outer_scope;
    }

    fn local(&mut self, local: &'ast syn::Local) {
        self.visit_pat(&local.pat);
        let Some(initialiser) = &local.init else { return };
        self.expression(&initialiser.expr, Role::Scope);
        if let Some((_, otherwise)) = &initialiser.diverge {
            self.expression(otherwise, Role::Else);
        }
    }

    /// Runs `walk` inside code that the compiler evaluates. Its mutants share `site`, or have no switch.
    fn constant(&mut self, site: Option<SwitchSite>, walk: impl FnOnce(&mut Self)) {
        let was_constant = mem::replace(&mut self.finder.is_constant, true);
        let outer_site = self.finder.shared_site.take();
        let outer_steps = mem::take(&mut self.steps);
        self.finder.shared_site = if outer_site.is_some() { Some(SwitchSite::None) } else { site };
        walk(self);
        self.finder.is_constant = was_constant;
        self.finder.shared_site = outer_site;
        self.steps = outer_steps;
    }

    /// The site for the mutants of a constant, or `None` if its value is too long to copy.
    fn constant_site(&self, constant: &syn::ItemConst) -> Option<SwitchSite> {
        let value = self.finder.code.bytes(&constant.expr);
        let type_name = self.finder.code.text_of(&constant.ty);
        (value.len() <= MAX_COPIED_CONSTANT_BYTES).then(|| SwitchSite::Constant {
            start: value.start,
            end: value.end,
            type_name: type_name.to_owned(),
            is_comparable: is_discrete(type_name),
        })
    }

    /// Walks a macro call's input. `whole_call` is the site around the call, which works for any macro because no
    /// switch goes into the input. `scope` is the site around the code that the call's temporaries live through.
    fn macro_call(&mut self, call: &syn::Macro, whole_call: SwitchSite, scope: Option<SwitchSite>) {
        let finder = &mut *self.finder;
        let name = macro_calls::name(call);
        if !macro_calls::has_mutants(&name) || !finder.selection.goes_beyond_cargo_mutants {
            return;
        }
        let Ok(arguments) = macro_calls::arguments(&name, call) else {
            // Input without a brace is seldom code, and is not worth a note.
            if finder.code.text_of(call).contains('{') {
                let reason = format!("the code inside `{name}!` has no mutants: ctxcov does not know its grammar");
                finder.note(finder.code.bytes(call).start, Extent::Whole, reason);
            }
            return;
        };
        let was_skipped = mem::replace(&mut finder.is_skipped_by_cargo_mutants, true);
        let outer_site = finder.shared_site.clone();
        // An arm drops its own temporaries, so a switch inside an arm need not widen to keep them alive.
        let scope = if macro_calls::has_arms(&name) { None } else { scope };
        let outer_scope = mem::replace(&mut finder.macro_scope, scope);
        let is_transparent = macro_calls::is_transparent(&name) && !finder.macros.stringifies(&name);
        if !is_transparent && !finder.is_constant {
            finder.shared_site.get_or_insert(whole_call);
        }
        Walker::new(finder).macro_arguments(&name, &arguments);
        finder.is_skipped_by_cargo_mutants = was_skipped;
        finder.shared_site = outer_site;
        finder.macro_scope = outer_scope;
    }

    fn macro_arguments(&mut self, name: &str, arguments: &'ast Arguments) {
        for argument in &arguments.expressions {
            match argument {
                // A format string must stay a literal.
                Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. }) => {}
                // `width = 2` is a named argument, not an assignment.
                Expr::Assign(named) if !macro_calls::has_arms(name) => {
                    self.expression(&named.right, Role::MacroArgument);
                }
                _ => self.expression(argument, Role::MacroArgument),
            }
        }
        if let Some(pattern) = &arguments.pattern {
            self.offer(Node::Pattern(pattern));
        }
        if let Some(guard) = &arguments.guard {
            self.guard(guard);
        }
    }
}

impl<'ast> Visit<'ast> for Walker<'ast, '_, '_> {
    fn visit_expr(&mut self, expression: &'ast Expr) {
        self.expression(expression, Role::Inner);
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.block(block, Role::Inner);
    }

    fn visit_item(&mut self, item: &'ast syn::Item) {
        let site = match item {
            syn::Item::Const(constant) => self.constant_site(constant),
            syn::Item::Static(_) | syn::Item::Enum(_) | syn::Item::Struct(_) | syn::Item::Type(_) => None,
            // A nested function is a piece of its own.
            _ => return,
        };
        self.constant(site, |walker| visit::visit_item(walker, item));
    }

    fn visit_type(&mut self, written: &'ast syn::Type) {
        self.constant(None, |walker| visit::visit_type(walker, written));
    }

    fn visit_generic_argument(&mut self, argument: &'ast syn::GenericArgument) {
        self.constant(None, |walker| visit::visit_generic_argument(walker, argument));
    }

    /// The literals and ranges in a pattern are not mutated, but the length in `let a: [u8; N + 1]` is.
    fn visit_pat(&mut self, pattern: &'ast syn::Pat) {
        if let syn::Pat::Type(typed) = pattern {
            self.visit_type(&typed.ty);
        }
    }

    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}
}
