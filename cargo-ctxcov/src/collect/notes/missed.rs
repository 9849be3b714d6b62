//! Notes on functions and impls that ctxcov missed in the source, but that are in the crate as rustc expanded it.
//!
//! The expanded crate has no positions, so a missed item is looked for by name: at a declaration, or at a macro call
//! that supplies the name. If neither is found, another crate's macro wrote the item, as a derive does, and the item
//! needs no goals.

use super::mentions::{ItemCall, Mentions};
use crate::build::Unit;
use crate::build::expansion::{Unmarked, UnmarkedItem};
use crate::collect::builder::RunBuilder;
use crate::collect::compiled::Compiled;
use crate::source::{DeclarationId, Item, Location, MacroCall};
use ctxcov_protocol::manifest::Measured;
use itertools::Itertools;
use std::collections::HashSet;

pub fn note_items(compiled: &Compiled, seen_by_macro: &HashSet<DeclarationId>, builder: &mut RunBuilder) {
    for unit in compiled.library_and_binary_units().unique_by(|unit| &unit.target.src_path) {
        let Some(expanded) = &unit.report.expanded else {
            note_unexpanded_crate(unit, compiled, builder);
            continue;
        };
        // `Mentions::new` reads every macro, so skip it when nothing was missed, as in most crates.
        if expanded.unmarked.is_empty() {
            continue;
        }
        let search = Search { compiled, unit, seen_by_macro, mentions: Mentions::new(unit, compiled.sources) };
        for missed in &expanded.unmarked {
            if let Some(location) = search.find(missed) {
                note_item(&missed.item, location, builder);
            }
        }
    }
}

fn note_unexpanded_crate(unit: &Unit, compiled: &Compiled, builder: &mut RunBuilder) {
    if let Some(file) = compiled.sources.find(&unit.target.src_path) {
        let reason = "rustc did not show this crate expanded, so what its macros hide may be missing here";
        builder.note(Location { file, offset: 0 }, Measured::Partly, reason.to_owned());
    }
}

fn note_item(item: &UnmarkedItem, location: Location, builder: &mut RunBuilder) {
    match item {
        UnmarkedItem::Function { name } => {
            let reason = format!("`{name}`: a macro writes it in a way that leaves no place for probes");
            builder.note(location, Measured::NotAtAll, reason);
        }
        UnmarkedItem::Impl { trait_name, type_name } => {
            let subject = type_name.as_ref().map_or("a type".to_owned(), |name| format!("`{name}`"));
            let reason = format!("{subject} has no goals as an implementor of `{trait_name}`: a macro writes its impl");
            builder.note(location, Measured::Partly, reason);
        }
    }
}

/// Looks for missed items in the source of one crate.
struct Search<'a> {
    compiled: &'a Compiled<'a>,
    unit: &'a Unit,
    seen_by_macro: &'a HashSet<DeclarationId>,
    mentions: Mentions<'a>,
}

impl Search<'_> {
    /// Where to note an item. `None` if the item is not the crate's own, needs no goals, or has a note already.
    fn find(&self, missed: &Unmarked) -> Option<Location> {
        let sources = self.compiled.sources;
        if let UnmarkedItem::Impl { trait_name, .. } = &missed.item
            && !self.compiled.woven.plan.guesses.traits.iter().any(|known| known.name == *trait_name)
        {
            return None;
        }
        let declarations = self.matching_declarations(missed);
        // The missed item may be a declaration that never got the attribute. That one is skipped or has its own note.
        if declarations.iter().any(|id| !self.compiled.is_marked(*id) && !sources.is_test_function(*id)) {
            return None;
        }
        match declarations.into_iter().find(|id| self.has_lost_its_attribute(*id)) {
            Some(id) => Some(sources.keyword(id)),
            None => self.call_that_writes(missed),
        }
    }

    /// The declarations that the item may be an expansion of.
    fn matching_declarations(&self, missed: &Unmarked) -> Vec<DeclarationId> {
        let sources = self.compiled.sources;
        let same_name = match &missed.item {
            UnmarkedItem::Function { name } => self.mentions.declarations(name),
            UnmarkedItem::Impl { type_name: Some(name), .. } => self.mentions.declarations(name),
            UnmarkedItem::Impl { type_name: None, .. } => &[],
        };
        let matches = |id: &DeclarationId| {
            let keyword = sources.keyword(*id);
            // A declaration inside a macro matches in any module, because the macro may be called from anywhere.
            is_same_kind(&sources[*id].item, &missed.item)
                && (sources[*id].macro_definition.is_some() || self.is_in_or_above_module(keyword, missed))
                && self.compiled.may_be_compiled(keyword, self.unit)
        };
        same_name.iter().copied().filter(matches).collect()
    }

    /// Whether a declaration should have goals, and there is no sign that its attribute reached the macro.
    fn has_lost_its_attribute(&self, id: DeclarationId) -> bool {
        let sources = self.compiled.sources;
        let was_seen = matches!(sources[id].item, Item::Function(_)) && self.seen_by_macro.contains(&id);
        !was_seen && sources[id].macro_definition.is_none() && self.compiled.has_goals(sources.keyword(id), self.unit)
    }

    fn call_that_writes(&self, missed: &Unmarked) -> Option<Location> {
        let may_write_it = |call: &&ItemCall| {
            !self.macro_has_unmarked_declaration(call.call)
                && self.is_in_or_above_module(call.location, missed)
                && self.compiled.has_goals(call.location, self.unit)
        };
        let call = match &missed.item {
            UnmarkedItem::Function { name } => {
                self.mentions.calls(name).iter().filter(|call| self.may_supply_a_body(call)).find(may_write_it)
            }
            UnmarkedItem::Impl { trait_name, type_name } => {
                // Of several calls that name the trait, prefer one that names the type too.
                let with_type = type_name.as_ref().map(|name| self.mentions.calls(name)).unwrap_or_default();
                let with_trait = self.mentions.calls(trait_name).iter().filter(may_write_it);
                with_trait.find_or_first(|call| with_type.iter().any(|other| other.location == call.location))
            }
        };
        call.map(|call| call.location)
    }

    /// Whether `location` is in the item's module or in one around it. A macro may put its output in a module of its own.
    fn is_in_or_above_module(&self, location: Location, missed: &Unmarked) -> bool {
        let module = self.compiled.sources.module_at(location);
        let without_crate = &module[1..];
        without_crate.len() <= missed.module.len()
            && without_crate.iter().zip(&missed.module).all(|(one, other)| one == other)
    }

    /// Whether the function that a call writes may have a body from the user's code. The answer is no for
    /// `wrapper!(pub wait();)`, where another crate's macro is given only a name.
    fn may_supply_a_body(&self, ItemCall { call, location }: &ItemCall) -> bool {
        let sources = self.compiled.sources;
        let tokens = &sources[location.file].tokens;
        let has_block_or_closure = call.arguments.clone().any(|index| matches!(tokens.at(index), "{" | "|"));
        let mut own_macros = sources.files.iter().flat_map(|file| &file.outline.macro_definitions);
        has_block_or_closure || own_macros.any(|definition| definition.name == call.name)
    }

    /// Whether the called macro holds a function or impl that is skipped or has a note already. The call could give
    /// that declaration any name, so the declaration may be the missed item.
    fn macro_has_unmarked_declaration(&self, call: &MacroCall) -> bool {
        self.compiled.sources.ids().any(|file| {
            let outline = &self.compiled.sources[file].outline;
            let definitions = outline.macro_definitions.iter().positions(|known| known.name == call.name).collect_vec();
            if definitions.is_empty() {
                return false;
            }
            outline.declarations.iter().enumerate().any(|(index, declaration)| {
                matches!(declaration.item, Item::Function(_) | Item::Impl { .. })
                    && declaration.macro_definition.is_some_and(|definition| definitions.contains(&definition))
                    && !self.compiled.is_marked(DeclarationId { file, index })
            })
        })
    }
}

/// Whether both are functions, or both are impls of the same trait.
fn is_same_kind(declared: &Item, missed: &UnmarkedItem) -> bool {
    match (declared, missed) {
        (Item::Function(_), UnmarkedItem::Function { .. }) => true,
        (Item::Impl { implemented: Some(implemented), .. }, UnmarkedItem::Impl { trait_name, .. }) => {
            implemented.known() == Some(trait_name)
        }
        _ => false,
    }
}
