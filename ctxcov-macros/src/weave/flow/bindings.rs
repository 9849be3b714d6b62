//! The code that binds or changes a local: `let`, assignments and mutable borrows.

use super::locals::{FollowedLocal, Mutability};
use super::weaver::{Destination, FlowWeaver};
use crate::syntax::ast::as_name;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Expr, LocalInit, Pat, PatIdent};

/// Methods of `Option` and `Result` that cannot change them.
const READ_ONLY_METHODS: &[&str] = &["as_deref", "as_ref", "clone", "is_err", "is_none", "is_ok", "is_some"];

impl FlowWeaver<'_> {
    /// Weaves a `let`. Returns a statement to put before it, if one is needed.
    pub fn weave_let(&mut self, local: &mut syn::Local) -> Option<TokenStream> {
        let pattern = if let Pat::Type(typed) = &mut local.pat { &mut *typed.pat } else { &mut local.pat };
        let has_else = local.init.as_ref().is_some_and(|initialiser| initialiser.diverge.is_some());
        if let Pat::Ident(binding @ PatIdent { by_ref: None, subpat: None, .. }) = pattern
            && !has_else
            && !self.function.is_in_macro
        {
            return self.weave_simple_let(binding, local.init.as_mut());
        }
        let mut probe = None;
        if let Some(LocalInit { expr, diverge, .. }) = &mut local.init {
            self.note_ref_mut(pattern, expr);
            match diverge {
                Some((else_token, else_branch)) => {
                    probe = self.weave_received(expr, else_token.span);
                    self.visit_expr_mut(else_branch);
                }
                None => self.visit_expr_mut(expr),
            }
        }
        self.locals.bind_pattern(pattern);
        probe.map(|probe| quote_spanned!(self.span=> #probe;))
    }

    /// Weaves `let name = value;`. If the local is followed, returns the statement that resets its tag.
    fn weave_simple_let(&mut self, binding: &PatIdent, initialiser: Option<&mut LocalInit>) -> Option<TokenStream> {
        let tag = self.locals.should_follow_next().then(|| self.new_variable(quote_spanned!(self.span=> 0_u64)));
        let mutability = if binding.mutability.is_some() { Mutability::Mutable } else { Mutability::Immutable };
        let id = self.locals.declare(&binding.ident, mutability, tag.clone());
        if let Some(initialiser) = initialiser {
            let destination = tag.clone().map(|tag| Destination::NewLocal(FollowedLocal { id, tag }));
            self.weave_value(&mut initialiser.expr, destination.as_ref());
        }
        self.locals.finish_assignment(id);
        self.locals.in_scope.push(id);
        tag.map(|tag| quote_spanned!(self.span=> #tag = 0;))
    }

    /// Stops following the local `matched` if `pattern` borrows it with `ref mut`.
    pub fn note_ref_mut(&mut self, pattern: &Pat, matched: &mut Expr) {
        if let Some(name) = as_name(matched)
            && pattern.to_token_stream().to_string().contains("ref mut")
        {
            self.locals.stop_following_if_mutable(&name);
        }
    }

    pub fn weave_assignment(&mut self, assignment: &mut syn::ExprAssign) {
        match as_name(&mut assignment.left).and_then(|name| self.locals.followed(&name)) {
            Some(local) => {
                let id = local.id;
                self.weave_value(&mut assignment.right, Some(&Destination::ExistingLocal(local)));
                self.locals.finish_assignment(id);
            }
            None => {
                self.locals.stop_following_all_in(assignment.left.to_token_stream());
                self.weave_value(&mut assignment.right, None);
            }
        }
        self.visit_expr_mut(&mut assignment.left);
    }

    pub fn note_mutable_borrow(&mut self, expression: &mut Expr) {
        if let Some(name) = name_borrowed_mutably(expression) {
            self.locals.stop_following_if_mutable(&name);
        }
    }
}

/// The `a` of `&mut a`, `a.take()`, `a += 1`, `a[0]` or `*a`, each of which may borrow it mutably.
fn name_borrowed_mutably(expression: &mut Expr) -> Option<Ident> {
    let operand = match expression {
        Expr::Reference(syn::ExprReference { mutability: Some(_), expr, .. })
        | Expr::RawAddr(syn::ExprRawAddr { expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => expr,
        Expr::MethodCall(call) if !READ_ONLY_METHODS.iter().any(|name| call.method == name) => &mut call.receiver,
        Expr::Binary(operation) if operation.op.to_token_stream().to_string().ends_with('=') => &mut operation.left,
        _ => return None,
    };
    as_name(operand)
}
