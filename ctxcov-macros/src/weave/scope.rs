//! What a method needs to know about the impl or trait that it is in.
//!
//! A method that a macro call writes is woven in a later expansion than its impl. So the call is put between two
//! markers. rustc expands depth first, so the method is woven after the first marker opens the scope, and before the
//! second closes it:
//!
//! ```text
//! impl Stack { scope! { 3 } getters!(); scope! {} }
//! ```

use super::emit::{IdLiteral, macro_crate, runtime};
use super::hunt::OwnSide;
use crate::annotation::{Annotations, ContextFunction};
use crate::syntax::spelling::unraw;
use ctxcov_protocol::annotation::SkippedPairing;
use ctxcov_protocol::directive::StateGuess;
use ctxcov_protocol::ids::{ClaimId, ImplId, ItemId};
use ctxcov_protocol::manifest::Place;
use ctxcov_protocol::standard_traits::StandardTrait;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::cell::RefCell;

/// The default is the scope of a free function.
#[derive(Clone, Default)]
pub struct Scope {
    pub container: Container,
    pub annotations: Annotations,
}

/// An impl or trait. It holds no tokens, so it can be kept for a later expansion.
#[derive(Clone, Default)]
pub struct Container {
    /// The impl's type, or the trait's name.
    pub owner: Option<String>,
    /// Where the owner is written. If the owner is a macro's `$type`, this place is in the macro's call.
    pub owner_place: Option<Place>,
    pub implemented_trait: Option<String>,
    pub type_parameters: Vec<String>,
    /// Set for a trait whose provided methods record their implementor.
    pub providing_trait: Option<ProvidingTrait>,
    pub annotated_type: Option<AnnotatedType>,
    pub is_skipped: bool,
    /// Set for an impl of a trait whose laws `hunt` checks.
    pub standard_impl: Option<(ImplId, StandardTrait)>,
    /// Set if that impl compares with another type.
    pub own_side: Option<OwnSide>,
    /// For an impl of a trait that has provided methods, the path of the hidden method that lists them for `hunt`.
    pub trait_visitor: Option<String>,
    /// Whether the method is written by a macro that the impl or trait calls.
    pub is_in_macro_call: bool,
}

/// The trait whose provided methods are being woven.
#[derive(Clone)]
pub struct ProvidingTrait {
    pub id: ItemId,
    /// The trait with its own parameters as arguments, such as `Convert<'a,T>`.
    pub path: String,
    /// The names of the trait's methods, both required and provided.
    pub methods: Vec<String>,
}

/// The type with states that an impl seems to be for.
#[derive(Clone)]
pub struct AnnotatedType {
    pub guess: StateGuess,
    pub claim: ClaimId,
}

impl AnnotatedType {
    pub fn is_state_function(&self, name: &Ident) -> bool {
        self.guess.sets.iter().any(|set| set.has_state_function() && unraw(name) == set.name)
    }

    /// The type that lists the sets of states for the runtime, such as `Sets<1, Sets<2, ()>>`.
    pub fn sets_type(&self, span: Span) -> TokenStream {
        let runtime = runtime(span);
        self.guess.sets.iter().rev().fold(quote_spanned!(span=> ()), |rest, set| {
            let id = set.id.literal();
            quote_spanned!(span=> #runtime::Sets<#id, #rest>)
        })
    }

    /// A statement that compiles only if `Self` is this type.
    pub fn claim_statement(&self, span: Span) -> TokenStream {
        let runtime = runtime(span);
        let id = self.guess.id.literal();
        let claim = self.claim.literal();
        quote_spanned!(span=> #runtime::claim::<#id, #claim, Self>();)
    }
}

/// A [`Scope`] with its tokens as text, since tokens do not outlive their expansion.
#[derive(Clone)]
struct StoredScope {
    container: Container,
    roles: Option<Vec<String>>,
    context_path: Option<String>,
    context_values: Option<Vec<String>>,
    skipped_pairings: Vec<SkippedPairing>,
}

thread_local! {
    static STORED: RefCell<Vec<StoredScope>> = const { RefCell::new(Vec::new()) };
    /// The scopes whose markers are open, as indices into `STORED`, innermost last. `None` stands for the body of a
    /// method, in which functions have no scope.
    static OPEN: RefCell<Vec<Option<usize>>> = const { RefCell::new(Vec::new()) };
}

impl StoredScope {
    fn new(scope: &Scope) -> Self {
        let Annotations { roles, context, skipped_pairings } = &scope.annotations;
        Self {
            container: Container { is_in_macro_call: true, ..scope.container.clone() },
            roles: roles.clone(),
            context_path: context.as_ref().map(|function| function.path.to_string().replace("$crate", "crate")),
            context_values: context.as_ref().and_then(|function| function.values.clone()),
            skipped_pairings: skipped_pairings.clone(),
        }
    }

    fn restore(self) -> Scope {
        let Self { container, roles, context_path, context_values, skipped_pairings } = self;
        let path = context_path.and_then(|path| path.parse().ok());
        let context = path.map(|path| ContextFunction { path, values: context_values });
        Scope { container, annotations: Annotations { roles, context, skipped_pairings } }
    }
}

impl Scope {
    /// Puts a macro call between markers that give this scope to the methods that it writes.
    pub fn with_markers(&self, call: TokenStream) -> TokenStream {
        let index = STORED.with_borrow_mut(|stored| {
            stored.push(StoredScope::new(self));
            Literal::usize_unsuffixed(stored.len() - 1)
        });
        let ctxcov = macro_crate();
        quote!(::#ctxcov::scope! { #index } #call ::#ctxcov::scope! {})
    }
}

/// Carries out `scope! { index }`, which opens a stored scope, or `scope! {}`, which closes the innermost.
pub fn apply_marker(input: &str) {
    OPEN.with_borrow_mut(|open| match input.trim().parse() {
        Ok(index) => open.push(Some(index)),
        Err(_) => drop(open.pop()),
    });
}

/// Weaves a function in the open scope, and hides that scope from the functions nested in it.
pub fn within_current(weave: impl FnOnce(&Scope) -> TokenStream) -> TokenStream {
    let index = OPEN.with_borrow(|open| open.last().copied().flatten());
    let Some(stored) = index.and_then(|index| STORED.with_borrow(|stored| stored.get(index).cloned())) else {
        return weave(&Scope::default());
    };
    let function = weave(&stored.restore());
    OPEN.with_borrow_mut(|open| open.push(None));
    let ctxcov = macro_crate();
    quote!(#function ::#ctxcov::scope! {})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{pretty, tokens};

    /// The owner that a function would get if it were woven at this point.
    fn current_owner() -> Option<String> {
        let mut owner = None;
        within_current(|scope| {
            owner = scope.container.owner.clone();
            TokenStream::new()
        });
        owner
    }

    #[test]
    fn a_scope_reaches_the_methods_between_its_markers_and_not_the_functions_in_those() {
        let container = Container { owner: Some("Stack".to_owned()), ..Container::default() };
        let marked = Scope { container, ..Scope::default() }.with_markers(tokens("getters!();"));
        insta::assert_snapshot!(pretty(marked), @r"
        :: __ctxcov::scope ! {
          0
        }
        getters ! ();
        :: __ctxcov::scope ! {}
        ");

        apply_marker("0");
        assert_eq!(current_owner().as_deref(), Some("Stack"));
        assert_eq!(current_owner(), None, "inside the method");
        apply_marker("");
        assert_eq!(current_owner().as_deref(), Some("Stack"), "the next method");
        apply_marker("");
        apply_marker("");
        assert_eq!(current_owner(), None, "after the call");
    }
}
