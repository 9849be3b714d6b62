//! Finds the contexts that a `skip(state = "Shut")` names, and warns of a skip that names none.

use crate::run::{Assembler, Context, ContextId, ContextKind, FunctionId};
use ctxcov_protocol::annotation::SkippedPairing;
use itertools::Itertools;
use std::collections::HashMap;

/// The skips seen so far, by kind and name. A skip that several functions have draws no warning as long as it names a
/// context of one of them.
#[derive(Default)]
pub struct Skips(HashMap<(ContextKind, String), Usage>);

struct Usage {
    /// The file and line of the first function that has the skip.
    location: String,
    names_a_context: bool,
}

impl Skips {
    /// The contexts that a skip on `function` names. `contexts` are those that the function is paired with.
    pub fn resolve(
        &mut self,
        skip: &SkippedPairing,
        function: FunctionId,
        contexts: &[ContextId],
        assembler: &mut Assembler,
    ) -> Vec<ContextId> {
        let kind = ContextKind::from(skip.kind);
        let run = &assembler.run;
        let mut candidates = contexts.iter().copied().filter(|context| run[*context].kind == kind).collect_vec();
        let Some(name) = &skip.name else { return candidates };
        if candidates.is_empty() {
            // Roles and user contexts need not be declared, and then there is no list to check the name against.
            let may_be_undeclared = matches!(kind, ContextKind::Thread | ContextKind::User);
            return if may_be_undeclared { vec![assembler.named_context(kind, name)] } else { Vec::new() };
        }
        candidates.retain(|context| names(name, &run[*context]));
        let unused = || Usage { location: run.location(run[function].place), names_a_context: false };
        let usage = self.0.entry((kind, name.clone())).or_insert_with(unused);
        usage.names_a_context |= !candidates.is_empty();
        candidates
    }

    /// A warning for each skip that named no context, in no particular order.
    pub fn warnings(self) -> Vec<String> {
        let mut warnings = Vec::new();
        for ((kind, name), Usage { location, names_a_context }) in self.0 {
            if !names_a_context {
                let kind = kind.name();
                warnings.push(format!("{location}: `skip({kind} = {name:?})` names no {kind} of this function"));
            }
        }
        warnings
    }
}

/// Whether the name in a skip means `context`.
///
/// Users copy the name from a report, so it is compared with the name shown there. Spaces are ignored. A type may be
/// written with more or less of its path, and an implementor without its type arguments or its `as Trait`.
pub fn names(skipped_name: &str, context: &Context) -> bool {
    let wanted = skipped_name.replace(' ', "");
    let is_wanted =
        |name: &str| name == wanted || name.ends_with(&format!("::{wanted}")) || wanted.ends_with(&format!("::{name}"));
    let shown = context.name.replace(' ', "");
    match context.kind {
        ContextKind::Implementor => {
            let without_trait = context.name.split(" as ").next().unwrap_or_default().replace(' ', "");
            is_wanted(&without_trait) || without_trait.split('<').next().is_some_and(is_wanted)
        }
        // A report shows the name of the method or field before some states, as in `dirty = true`.
        ContextKind::State => is_wanted(&shown) || shown.split_once('=').is_some_and(|(_, value)| is_wanted(value)),
        _ => shown == wanted,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_implementors_name_ends_at_as() {
        let named = |kind, name: &str| Context {
            kind,
            name: name.into(),
            path: String::new(),
            owner: None,
            place: None,
            ends: None,
        };
        assert!(names("Grid", &named(ContextKind::Implementor, "Grid<u8> as Shape<i8>")));
        assert!(names("ready as ever", &named(ContextKind::State, "ready as ever")));
        assert!(!names("ready", &named(ContextKind::State, "ready as ever")));
    }
}
