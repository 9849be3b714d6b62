//! What a method needs to know about the impl or trait that it is in.
//!
//! A method that a macro call writes is woven after its impl was. rustc expands
//! depth first, so markers around the call hand the scope to it.

use super::settings::Annotations;
use crate::annotation::ContextFunction;
use ctxcov_protocol::annotation::SkippedPairing;
use ctxcov_protocol::ids::{ClaimId, ItemId};
use ctxcov_protocol::manifest::Place;
use proc_macro2::TokenStream;
use quote::quote;
use std::cell::RefCell;

#[derive(Clone, Default)]
pub struct Scope {
    pub facts: Facts,
    pub annotations: Annotations,
}

/// The part of a scope that holds no tokens, which do not outlive their expansion.
#[derive(Clone, Default)]
pub struct Facts {
    /// The impl's type, or the trait's name.
    pub owner: Option<String>,
    /// Where that is written, which for a macro's impl is at the call.
    pub owner_place: Option<Place>,
    pub implemented_trait: Option<String>,
    pub type_parameters: Vec<String>,
    pub provider: Option<Provider>,
    pub state: Option<StateType>,
    pub skipped: bool,
}

/// The trait whose provided methods are being woven.
#[derive(Clone)]
pub struct Provider {
    pub id: ItemId,
    /// The trait with its own parameters as arguments.
    pub path: String,
    pub methods: Vec<String>,
}

/// The annotated type that an impl seems to be for.
#[derive(Clone)]
pub struct StateType {
    pub id: ItemId,
    pub claim: ClaimId,
    /// The state function's name. An enum that is its own state has none.
    pub method: Option<String>,
    /// The id of the enum that the method returns, if the impl that holds it is to read the state.
    pub reads_enum: Option<ItemId>,
    pub counts_private_methods: bool,
}

impl StateType {
    pub fn is_state_function(&self, name: &proc_macro2::Ident) -> bool {
        self.method.as_ref().is_some_and(|method| name == method)
    }
}

#[derive(Clone)]
struct Stored {
    facts: Facts,
    roles: Option<Vec<String>>,
    context: Option<(String, Option<Vec<String>>)>,
    skipped_pairings: Vec<SkippedPairing>,
}

thread_local! {
    static STORED: RefCell<Vec<Stored>> = const { RefCell::new(Vec::new()) };
    /// Indices of stored scopes, innermost last. Inside a method's body there is none.
    static OPEN: RefCell<Vec<Option<usize>>> = const { RefCell::new(Vec::new()) };
}

impl Scope {
    /// Puts a macro call between markers that give this scope to the methods that it writes.
    pub fn around(&self, call: TokenStream) -> TokenStream {
        let Annotations { roles, context, skipped_pairings } = self.annotations.clone();
        let context = context.map(|function| (function.path.to_string().replace("$crate", "crate"), function.values));
        let index = STORED.with_borrow_mut(|stored| {
            stored.push(Stored { facts: self.facts.clone(), roles, context, skipped_pairings });
            proc_macro2::Literal::usize_unsuffixed(stored.len() - 1)
        });
        let ctxcov = super::macro_crate();
        quote!(::#ctxcov::scope! { #index } #call ::#ctxcov::scope! {})
    }
}

/// Opens the stored scope that `index` names, or without one closes the innermost.
pub fn mark(index: &str) {
    OPEN.with_borrow_mut(|open| match index.trim().parse() {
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
    let context = stored.context.and_then(|(path, values)| Some(ContextFunction { path: path.parse().ok()?, values }));
    let annotations = Annotations { roles: stored.roles, context, skipped_pairings: stored.skipped_pairings };
    let function = weave(&Scope { facts: stored.facts, annotations });
    OPEN.with_borrow_mut(|open| open.push(None));
    let ctxcov = super::macro_crate();
    quote!(#function ::#ctxcov::scope! {})
}
