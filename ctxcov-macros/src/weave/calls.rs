//! Probes for `implementor.call`: a provided method's calls of the trait's other methods.

use super::body::{Weaver, take};
use ctxcov_protocol::manifest::SiteKind;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, Type, UnOp, visit_mut};

impl Weaver<'_, '_> {
    pub fn call(&mut self, call: &mut Expr) {
        let method = self.called_trait_method(call).filter(|_| !self.cautious);
        let Some(slot) = method.map(|method| self.sites.add_new(SiteKind::Call, method.span())) else {
            return visit_mut::visit_expr_mut(self, call);
        };
        // A probe before the call also counts one that panics, but an argument may leave first.
        let arguments_may_leave = may_leave(call.to_token_stream());
        visit_mut::visit_expr_mut(self, call);
        let (runtime, hit, original) = (&self.runtime, self.hit(slot), take(call));
        *call = Expr::Verbatim(if arguments_may_leave {
            quote_spanned!(self.span=> #runtime::after(#original, #hit))
        } else {
            quote_spanned!(self.span=> #runtime::before(#hit, #original))
        });
    }

    fn called_trait_method(&self, call: &Expr) -> Option<Ident> {
        let (trait_name, methods) = self.trait_methods.as_ref()?;
        let method = match call {
            Expr::MethodCall(call) if is_self(&call.receiver) => &call.method,
            Expr::Call(call) => {
                let Expr::Path(function) = &*call.func else { return None };
                let mut segments = function.path.segments.iter().rev();
                let (method, owner) = (segments.next()?, segments.next().map(|owner| &owner.ident));
                let names_the_trait = owner.is_some_and(|owner| owner == trait_name);
                let is_on_self = match &function.qself {
                    Some(qualified) => {
                        matches!(&*qualified.ty, Type::Path(path) if path.path.is_ident("Self"))
                            && (owner.is_none() || names_the_trait)
                    }
                    None => {
                        owner.is_some_and(|owner| owner == "Self")
                            || names_the_trait && call.args.first().is_some_and(is_self)
                    }
                };
                is_on_self.then_some(&method.ident)?
            }
            _ => return None,
        };
        methods.iter().any(|known| method.unraw() == known).then(|| method.clone())
    }
}

/// `self`, or a reborrow of it such as `&*self` or, for a pinned one, `self.as_mut()`.
fn is_self(expression: &Expr) -> bool {
    match expression {
        Expr::Path(path) => path.path.is_ident("self"),
        Expr::Group(inner) => is_self(&inner.expr),
        Expr::Paren(inner) => is_self(&inner.expr),
        Expr::Reference(inner) => is_self(&inner.expr),
        Expr::Unary(inner) => matches!(inner.op, UnOp::Deref(_)) && is_self(&inner.expr),
        Expr::MethodCall(inner) => inner.method == "as_mut" && is_self(&inner.receiver),
        _ => false,
    }
}

fn may_leave(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => may_leave(group.stream()),
        TokenTree::Punct(punct) => punct.as_char() == '?',
        TokenTree::Ident(word) => word == "return" || word == "break" || word == "continue",
        TokenTree::Literal(_) => false,
    })
}
