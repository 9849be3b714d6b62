//! Attributes that tell `cargo ctxcov` about the contexts that code runs in.
//!
//! Outside `cargo ctxcov` they only check that they are used rightly, and add
//! no code that runs. A crate without this dependency writes them as
//! `#[cfg_attr(ctxcov, ctxcov::state(fill))]`.

// A module imports only from those before it in this order: `syntax` (parse), `environment`, `annotation` (validate),
// `weave` and `keep_alive` (emit), `expand`.
mod annotation;
mod environment;
mod expand;
mod keep_alive;
mod syntax;
#[cfg(test)]
mod test_support;
mod weave;

use ctxcov_protocol::annotation::AnnotationName;
use proc_macro::TokenStream;

/// Gives a type states. Each of its methods then has goals in each state.
///
/// Name a method that returns an enum, or an `Option` of one:
///
/// ```
/// #[ctxcov::state(fill)]
/// pub struct Stack(Vec<u8>);
///
/// enum Fill { Empty, Used }
///
/// impl Stack {
///     fn fill(&self) -> Fill {
///         if self.0.is_empty() { Fill::Empty } else { Fill::Used }
///     }
/// }
/// ```
///
/// A field may be named instead, and the state may also be a `bool` or a tuple.
/// With `state(phase, values = ["idle", "busy"])` it is a `&str`. On an enum,
/// `state` alone takes the enum's own variants. Each further `state` attribute
/// gives the type another, independent set of states.
#[proc_macro_attribute]
pub fn state(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::annotation(AnnotationName::State, arguments.into(), item.into()).into()
}

/// Declares the changes of state that must occur, and that alone may.
///
/// ```
/// #[ctxcov::state(phase)]
/// #[ctxcov::transitions(Idle -> Open, Idle | Open -> Closed)]
/// pub struct Link { pub phase: Phase }
///
/// pub enum Phase { Idle, Open, Closed }
/// ```
///
/// If two sets of states have the same names, start with the one that you mean: `transitions(dirty: false -> true)`.
#[proc_macro_attribute]
pub fn transitions(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::annotation(AnnotationName::Transitions, arguments.into(), item.into()).into()
}

/// Declares the thread roles that must run a function, or each one in an impl or inline module.
///
/// A role is a thread's name with each run of digits replaced by `N`. The test's own thread has the role `test`.
///
/// ```
/// #[ctxcov::threads("reader", "writer-N")]
/// fn flush() {}
/// ```
#[proc_macro_attribute]
pub fn threads(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::annotation(AnnotationName::Threads, arguments.into(), item.into()).into()
}

/// Declares a context of your own for a function, or for each one in an impl or inline module. The function that you
/// name returns the context's current value.
///
/// ```
/// fn mode() -> &'static str { "strict" }
///
/// #[ctxcov::context(mode, values = ["strict", "lenient"])]
/// fn parse() {}
/// ```
#[proc_macro_attribute]
pub fn context(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::annotation(AnnotationName::Context, arguments.into(), item.into()).into()
}

/// Removes an item's goals and mutants. With an argument, it removes only one pairing that cannot occur.
///
/// ```
/// #[ctxcov::skip]
/// fn dump() {}
///
/// #[ctxcov::skip(thread = "reader")]
/// fn commit() {}
/// ```
///
/// The other kinds of pairing are `state`, `implementor` and `user`. `skip(state)` says that no state matters.
#[proc_macro_attribute]
pub fn skip(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::annotation(AnnotationName::Skip, arguments.into(), item.into()).into()
}

/// Weaves probes into an item. The subcommand writes this attribute into its overlay.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn weave(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::weave(arguments.into(), item.into()).into()
}

/// Another name for `weave`, for use with mockall. mockall copies a trait's attributes to places where no macro may
/// stand, but it does not copy an attribute named `instrument`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn instrument(arguments: TokenStream, item: TokenStream) -> TokenStream {
    weave(arguments, item)
}

/// Marks where a macro call in a woven impl or trait starts or ends.
#[doc(hidden)]
#[proc_macro]
pub fn scope(arguments: TokenStream) -> TokenStream {
    weave::scope::apply_marker(&arguments.to_string());
    TokenStream::new()
}

/// Tells a mutation build that the function or initialiser with this number, which is in a macro, was compiled.
#[doc(hidden)]
#[proc_macro]
pub fn compiled(number: TokenStream) -> TokenStream {
    expand::compiled(number.into()).into()
}
