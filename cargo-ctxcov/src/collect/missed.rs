//! Holds the functions and impls that were found in the source against the crate as rustc expanded it.
//!
//! The expanded crate has no positions. So an item there that has no mark is listed where the source shows that it is
//! the crate's own: at a declaration of that name, or at a macro call that supplies the name. What is left was written
//! by another crate's macro, and has no goals.

use super::Collector;
use crate::build::Unit;
use crate::build::expansion::{Unmarked, UnmarkedItem};
use crate::source::{self, DeclarationId, Item, MacroCall, SourceId, Spot, Tokens};
use itertools::Itertools;
use std::collections::HashMap;
use std::ops::Range;

/// What one crate's source says, by the names in it.
#[derive(Default)]
struct Evidence<'a> {
    declarations: HashMap<&'a str, Vec<DeclarationId>>,
    /// The calls among items that have the name in their input, or in the definition of their macro.
    calls: HashMap<&'a str, Vec<(SourceId, &'a MacroCall)>>,
}

impl<'a> Collector<'a> {
    pub(super) fn note_missed(&mut self) {
        let units = self.woven.built.units.iter().filter(|unit| source::is_product(&unit.target));
        for unit in units.unique_by(|unit| &unit.target.src_path) {
            let Some(expanded) = &unit.report.expanded else {
                let reason = "rustc did not show this crate expanded, so what its macros hide may be missing here";
                let root = self.sources.find(&unit.target.src_path);
                root.into_iter().for_each(|file| self.note(Spot { file, offset: 0 }, true, reason.to_owned()));
                continue;
            };
            let evidence = std::cell::LazyCell::new(|| self.evidence(unit));
            let notes =
                expanded.unmarked.iter().filter_map(|unmarked| self.place_of(unmarked, &evidence, unit)).collect_vec();
            for (spot, item) in notes {
                match item {
                    UnmarkedItem::Function { name } => self.note(
                        spot,
                        false,
                        format!("`{name}`: a macro writes it in a way that leaves no place for probes"),
                    ),
                    UnmarkedItem::Impl { trait_name, type_name } => {
                        let implementor = type_name.as_ref().map_or("a type".to_owned(), |name| format!("`{name}`"));
                        self.note(spot, true, format!("{implementor} has no goals as an implementor of `{trait_name}`: a macro writes its impl"))
                    }
                }
            }
        }
    }

    fn evidence(&self, unit: &Unit) -> Evidence<'a> {
        let sources = self.sources;
        let mut supplied = HashMap::<_, Vec<_>>::new();
        for file in &sources.files {
            for definition in &file.outline.macro_definitions {
                let body = file.tokens.index_at(definition.bytes.start)..file.tokens.index_at(definition.bytes.end);
                let declared =
                    |index: &usize| file.outline.declarations.iter().any(|known| known.keyword + 1 == *index);
                let names = names_in(&file.tokens, body)
                    .filter(|index| may_head_an_item(&file.tokens, *index) && !declared(index));
                supplied.entry(definition.name.as_str()).or_default().extend(names.map(|index| file.tokens.at(index)));
            }
        }
        let mut evidence = Evidence::default();
        for file in unit.report.inputs.iter().filter_map(|path| sources.find(path)).unique() {
            let (tokens, outline) = (&sources[file].tokens, &sources[file].outline);
            for (index, declaration) in outline.declarations.iter().enumerate() {
                let id = DeclarationId { file, index };
                declaration
                    .name
                    .known()
                    .into_iter()
                    .for_each(|name| evidence.declarations.entry(name).or_default().push(id));
            }
            for call in outline.macro_calls.iter().filter(|call| call.is_item) {
                let is_outside_items = |index: &usize| {
                    let innermost = outline.declarations_at(tokens.start(*index)).next();
                    innermost.is_none_or(|innermost| !call.arguments.contains(&outline.declarations[innermost].keyword))
                };
                let given =
                    names_in(tokens, call.arguments.clone()).filter(is_outside_items).map(|index| tokens.at(index));
                for name in given.chain(supplied.get(call.name.as_str()).into_iter().flatten().copied()).unique() {
                    evidence.calls.entry(name).or_default().push((file, call));
                }
            }
        }
        evidence
    }

    /// Nothing for an item that is not the crate's own, has no goals, or is listed already.
    fn place_of<'u>(
        &self,
        unmarked: &'u Unmarked,
        evidence: &Evidence,
        unit: &Unit,
    ) -> Option<(Spot, &'u UnmarkedItem)> {
        let (sources, plan) = (self.sources, &self.woven.plan);
        let is_around = |spot: Spot| {
            let module = sources.module_at(spot);
            module.len() <= unmarked.module.len() + 1
                && module[1..].iter().zip(&unmarked.module).all(|(one, other)| one == other)
        };
        let (name, declared_as) = match &unmarked.item {
            UnmarkedItem::Function { name } => (name, Some(name)),
            UnmarkedItem::Impl { trait_name, type_name }
                if plan.guesses.traits.iter().any(|known| known.name == *trait_name) =>
            {
                (trait_name, type_name.as_ref())
            }
            UnmarkedItem::Impl { .. } => return None,
        };
        let is_alike = |id: &DeclarationId| match (&sources[*id].item, &unmarked.item) {
            (Item::Function(_), UnmarkedItem::Function { .. }) => true,
            (Item::Impl { implemented: Some(implemented), .. }, UnmarkedItem::Impl { .. }) => {
                implemented.known() == Some(name)
            }
            _ => false,
        };
        let declarations =
            declared_as.and_then(|name| evidence.declarations.get(name.as_str())).into_iter().flatten().copied();
        let declarations = declarations
            .filter(is_alike)
            .filter(|id| sources[*id].macro_definition.is_some() || is_around(sources.keyword(*id)));
        let declarations = declarations
            .filter(|id| sources[id.file].may_be_compiled(sources.keyword(*id).offset, &unit.report.options));
        let declarations = declarations.collect_vec();
        if declarations.iter().any(|id| !plan.directives.contains_key(id) && !sources.is_test_function(*id)) {
            return None;
        }
        let is_function = matches!(unmarked.item, UnmarkedItem::Function { .. });
        let lost = declarations.iter().find(|id| {
            let was_woven = is_function && self.accounted_for.contains(id);
            !was_woven && sources[**id].macro_definition.is_none() && self.has_goals(sources.keyword(**id), unit)
        });
        let calls_with = |name: &str| evidence.calls.get(name).into_iter().flatten();
        let start = |(file, call): &(SourceId, &MacroCall)| {
            let offset = sources[*file].tokens.start(call.arguments.start - 1);
            Spot { file: *file, offset }
        };
        let calls = calls_with(name).filter(|(file, call)| !is_function || self.may_supply_a_body(*file, call));
        let calls = calls.filter(|(_, call)| !self.leaves_some_unmarked(call)).map(start);
        let calls = calls.filter(|spot| is_around(*spot) && self.has_goals(*spot, unit));
        // Of several calls that name a trait, the impl is in the one that names its type too.
        let naming_the_type = declared_as.into_iter().flat_map(|name| calls_with(name)).map(start).collect_vec();
        let in_call = || calls.find_or_first(|spot| naming_the_type.contains(spot));
        Some((lost.map(|id| sources.keyword(*id)).or_else(in_call)?, &unmarked.item))
    }

    /// Another crate's macro that is given only a name, as in `wrapper!(pub wait();)`, writes a body of its own.
    fn may_supply_a_body(&self, file: SourceId, call: &MacroCall) -> bool {
        let mut definitions = self.sources.files.iter().flat_map(|file| &file.outline.macro_definitions);
        let has_block_or_closure =
            call.arguments.clone().any(|index| matches!(self.sources[file].tokens.at(index), "{" | "|"));
        has_block_or_closure || definitions.any(|definition| definition.name == call.name)
    }

    /// Whether the macro has a declaration that is skipped or listed, which a call may have given any name.
    fn leaves_some_unmarked(&self, call: &MacroCall) -> bool {
        self.sources.ids().any(|file| {
            let outline = &self.sources[file].outline;
            let definitions =
                outline.macro_definitions.iter().positions(|definition| definition.name == call.name).collect_vec();
            let mut declarations = outline.declarations.iter().enumerate().take_while(|_| !definitions.is_empty());
            declarations.any(|(index, declaration)| {
                matches!(declaration.item, Item::Function(_) | Item::Impl { .. })
                    && declaration.macro_definition.is_some_and(|definition| definitions.contains(&definition))
                    && !self.woven.plan.directives.contains_key(&DeclarationId { file, index })
            })
        })
    }
}

/// The words that could name a function or trait: not a method that is called, a key, or a macro's variable.
fn names_in(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = usize> {
    range.filter(|index| {
        let is_key = matches!(tokens.at(index + 1), "=" | ":" | "!") && !tokens.spells(index + 1, "=>");
        tokens.word(*index).is_some() && !matches!(tokens.before(*index), "." | "$") && !is_key
    })
}

/// Whether a word in a macro's definition follows `fn`, `impl` or a variable that may stand for either.
fn may_head_an_item(tokens: &Tokens, index: usize) -> bool {
    matches!(tokens.before(index), "fn" | "impl")
        || tokens.at(index.wrapping_sub(2)) == "$"
        || tokens.at(index + 1) == "for"
}
