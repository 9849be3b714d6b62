//! Notes on declarations that the build could not give the `weave` attribute, as in a call of another crate's macro.

use super::files::UnitsByFile;
use crate::collect::builder::RunBuilder;
use crate::collect::compiled::Compiled;
use crate::collect::contexts::Implementors;
use crate::source::{DeclarationId, Item, Sources};
use ctxcov_protocol::manifest::Measured;
use std::collections::HashSet;

/// Adds a note for each declaration that lacks the attribute and would have had goals.
pub fn note_declarations(
    compiled: &Compiled,
    units_by_file: &UnitsByFile,
    seen_by_macro: &HashSet<DeclarationId>,
    implementors: &Implementors,
    builder: &mut RunBuilder,
) {
    let sources = compiled.sources;
    let macro_calls = sources.files.iter().flat_map(|file| &file.outline.macro_calls);
    let called_macros: HashSet<_> = macro_calls.map(|call| call.name.as_str()).collect();
    for (&id, reason) in &compiled.woven.plan.unmarked {
        let is_in_unused_macro = enclosing_macro(id, sources).is_some_and(|name| !called_macros.contains(name));
        if seen_by_macro.contains(&id) || is_in_unused_macro || !is_compiled_with_goals(id, units_by_file, compiled) {
            continue;
        }
        let keyword = sources.keyword(id);
        let name = describe(id, sources);
        match &sources[id].item {
            Item::Function(_) => builder.note(keyword, Measured::NotAtAll, format!("{name}: {reason}")),
            Item::Trait { may_provide: true } => {
                builder.note(keyword, Measured::Partly, format!("{name} has no implementor goals: {reason}"));
            }
            Item::Impl { .. }
                if may_have_contexts(id, compiled) && !is_implementor(id, sources, implementors, builder) =>
            {
                builder.note(keyword, Measured::Partly, format!("this impl has no context goals: {reason}"));
            }
            _ => {}
        }
    }
}

pub fn note_uncounted_assertions(compiled: &Compiled, builder: &mut RunBuilder) {
    for id in &compiled.woven.plan.uncounted_assertions {
        let reason = "this test code can hold no probe, so its assertions are not counted";
        builder.note(compiled.sources.keyword(*id), Measured::Partly, reason.to_owned());
    }
}

/// The name of the `macro_rules!` that a declaration is in.
fn enclosing_macro(id: DeclarationId, sources: &Sources) -> Option<&str> {
    let index = sources[id].macro_definition?;
    Some(&sources[id.file].outline.macro_definitions[index].name)
}

fn is_compiled_with_goals(id: DeclarationId, units_by_file: &UnitsByFile, compiled: &Compiled) -> bool {
    let keyword = compiled.sources.keyword(id);
    let mut units = units_by_file.get(&id.file).into_iter().flatten();
    units.any(|unit| compiled.has_goals(keyword, unit) && compiled.may_be_compiled(keyword, unit))
}

/// The name in backticks or, if a macro's call supplies the name, words such as "this `fn`".
fn describe(id: DeclarationId, sources: &Sources) -> String {
    match sources[id].name.known() {
        Some(name) => format!("`{name}`"),
        None => format!("this `{}`", sources[id.file].tokens.at(sources[id].keyword)),
    }
}

/// Whether an impl seems to be of a trait that has provided methods, or for a type that has states.
fn may_have_contexts(id: DeclarationId, compiled: &Compiled) -> bool {
    let guesses = &compiled.woven.plan.guesses;
    let declaration = &compiled.sources[id];
    let Item::Impl { implemented, .. } = &declaration.item else { return false };
    let may_be_implementor = implemented.as_ref().is_some_and(|name| !guesses.traits_named(name, id).is_empty());
    may_be_implementor || !guesses.state_types_named(&declaration.name, id).is_empty()
}

/// Whether the run has an implementor within an impl's lines. That happens if the enclosing macro rewrote the impl, and
/// the rewritten impl has the attribute.
fn is_implementor(id: DeclarationId, sources: &Sources, implementors: &Implementors, builder: &RunBuilder) -> bool {
    let text = &sources[id.file].tokens.text;
    let lines = text.line_of(sources[id].bytes.start)..=text.line_of(sources[id].bytes.end);
    let file = builder.file_id(id.file);
    let mut places = implementors.contexts().filter_map(|context| builder.assembler.run[context].place);
    places.any(|place| Some(place.file) == file && lines.contains(&place.line))
}
