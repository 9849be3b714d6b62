//! Names the contexts that the runtime knows only by `std::any::type_name`: instances, and implementors without goals.

use crate::collect::names;
use crate::run::{Context, ContextKind};
use crate::testing;
use itertools::Itertools;

/// The type arguments of an instance, such as `u8, alloc::string::String`. `None` if the function is not generic.
///
/// The runtime records them as a list of texts. `last` is the id of the last.
pub fn type_arguments(recorded: &testing::Hits, last: u64) -> Option<String> {
    let names = Some(recorded.list_of_texts(last)).filter(|names| !names.is_empty())?;
    // A closure shows as `_`. Every closure has a type of its own, so each caller would otherwise make a new instance.
    let mut arguments = names.into_iter().map(|name| if name.contains("{{closure}}") { "_" } else { name });
    Some(arguments.join(", "))
}

/// Removes the module paths from type names, except where two contexts of one kind would then look the same.
pub fn shorten_type_names(contexts: &mut [Context]) {
    let short_names = contexts.iter().map(|context| names::without_paths(&context.name)).collect_vec();
    let counts = contexts.iter().zip(&short_names).counts_by(|(context, short_name)| (context.kind, short_name));
    for (context, short_name) in contexts.iter_mut().zip(&short_names) {
        let is_type_name =
            context.place.is_none() && matches!(context.kind, ContextKind::Implementor | ContextKind::Instance);
        if is_type_name && counts[&(context.kind, short_name)] == 1 {
            context.name.clone_from(short_name);
        }
    }
}
