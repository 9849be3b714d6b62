//! The statements at the start of a function that clear the runtime's pending result and pending call.
//!
//! The runtime holds a function's result until a receiver takes it, and a call until its closure starts. A pair counts
//! only if no other woven code runs in between, so each woven function clears both.

use crate::environment::Build;
use crate::syntax::item::Item;
use crate::weave::emit::{hygienic, runtime};
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

/// Whether a function tells the runtime which constructor made its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResultOrigin {
    /// Its body has a `ResultGuard`.
    Reported,
    Unknown,
}

/// The statement that goes first in a function or closure. `None` unless data flow is measured.
pub fn clear_pending(build: &Build, span: Span) -> Option<TokenStream> {
    build.features.dataflow.then(|| {
        let runtime = runtime(span);
        quote_spanned!(span=> #runtime::clear_pending();)
    })
}

/// The statements that go first in a function. `None` unless data flow is measured.
///
/// A function that does not report its result gets an `ExitGuard`, so that the result of its last call is not
/// mistaken for its own.
pub fn prologue(build: &Build, function: &Item, result: ResultOrigin) -> Option<TokenStream> {
    let span = hygienic(function.keyword().span());
    let clear_pending = clear_pending(build, span)?;
    // A `const fn` cannot run the guard's destructor.
    if result == ResultOrigin::Reported || function.has_qualifier("const") {
        return Some(clear_pending);
    }
    // `drop` may run after a function has returned and before its result is received.
    let is_destructor = function.name().is_some_and(|name| name == "drop") && !function.has_qualifier("async");
    let constructor = if is_destructor { quote_spanned!(span=> preserving) } else { quote_spanned!(span=> clearing) };
    let runtime = runtime(span);
    Some(quote_spanned!(span=> let __ctxcov_leaving = #runtime::ExitGuard::#constructor(); #clear_pending))
}
