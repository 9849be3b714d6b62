//! The names that the subcommand and the macro must agree on, in generated code and in compiler errors.

use crate::ids::{ContextFunctionId, ItemId};

/// The runtime's probe that the subcommand writes for a switch in a coverage build. The macro makes it
/// `switch_in_frame`, and adds the frame of the running call.
pub const SWITCH_WITHOUT_FRAME: &str = "switch_without_frame";

/// The name under which the subcommand links the macro, beside any copy that the user depends on.
pub const MACRO_CRATE: &str = "__ctxcov";
/// The name under which the subcommand links the runtime.
pub const RUNTIME_CRATE: &str = "__ctxcov_runtime";
/// The name under which the subcommand links the code that hunts inside a test.
pub const HUNT_CRATE: &str = "__ctxcov_hunt";
/// The attribute that carries a [`Directive`](crate::directive::Directive).
pub const WEAVE_ATTRIBUTE: &str = "weave";
/// The macro that writes a [`Record::Compiled`](crate::manifest::Record::Compiled).
pub const COMPILED_MACRO: &str = "compiled";

/// How many impls of one type `hunt` can tell apart. The marker beside each has a number below this.
pub const MARKER_NUMBERS: usize = 32;

/// Starts the name of each method that the macro adds.
pub const HIDDEN_PREFIX: &str = "__ctxcov_";

/// A string literal that the macro adds to each function and impl, so that the expanded crate shows which ones it saw.
pub const MARK: &str = "__ctxcov_marked";

/// Starts the compiler error by which the macro says that it cannot write its manifest. The reason follows.
pub const CANNOT_WRITE: &str = "ctxcov-cannot-write ";

/// The hidden method of a trait, which each impl overrides to return its own id.
pub fn impl_id_method(trait_id: ItemId) -> String {
    format!("{HIDDEN_PREFIX}{}", trait_id.0)
}

/// The inverse of [`impl_id_method`].
pub fn trait_of_impl_id_method(method: &str) -> Option<ItemId> {
    method.strip_prefix(HIDDEN_PREFIX)?.parse().ok().map(ItemId)
}

/// The function through which the code in a module calls the module's context function `name`.
pub fn context_forwarder(id: ContextFunctionId, name: &str) -> String {
    format!("{HIDDEN_PREFIX}{}__{name}", id.0)
}

/// The context function's name as the user wrote it. `path` is either that name, or the path of a
/// [`context_forwarder`].
pub fn context_function_as_written(path: &str) -> &str {
    let forwarded = path.split_once(HIDDEN_PREFIX).and_then(|(_, rest)| rest.split_once("__"));
    forwarded.map_or(path, |(_, name)| name)
}
