//! Follows the ids in a test's hits from one coverage build to the next. An id is a hash of a place, so it changes when
//! an edit above moves its code.

use super::edits::Edits;
use super::snapshot::Part;
use crate::build::weaving::Woven;
use crate::files;
use crate::source::{DeclarationId, Sources};
use ctxcov_protocol::expansion::Expansion;
use ctxcov_protocol::manifest::{Function, Record};
use ctxcov_runtime::map::{entry_bit, expansion_id};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet};

/// The functions, impls and expansions of a coverage build, in the order in which rustc wove them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct WovenIds(pub(super) Vec<WovenId>);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct WovenId {
    pub id: u64,
    /// How many ids, from `id` on, belong to it. Each site of a function has one.
    pub count: u32,
    /// A hash of all that the macro recorded of it, other than places and ids.
    pub shape: u64,
    /// The [`Sources::body_id`] of the outermost function that it is in.
    pub body: Option<u64>,
}

/// For the first id of each thing in the earlier build: its count of ids, and its first id now. That is `None` if the
/// thing is edited, or is not found again.
pub struct Translation {
    by_earlier_id: BTreeMap<u64, (u32, Option<u64>)>,
    /// For each entry bit, the earlier ids that have it.
    by_entry_bit: HashMap<u16, Vec<u64>>,
    has_moved: bool,
}

impl WovenIds {
    /// Also gives the functions that have probes.
    pub fn of(woven: &Woven, sources: &Sources) -> (Self, HashSet<DeclarationId>) {
        let mut ids = Vec::new();
        let mut probed = HashSet::new();
        for (unit, records) in woven.built.units.iter().zip(&woven.records) {
            let unit_name = (&unit.target.src_path, &unit.report.options);
            let mut shapes_in_macros = HashMap::new();
            for record in records {
                match record {
                    Record::Function(function) => {
                        let location = woven.location(&function.body_place);
                        let outermost = location.and_then(|location| sources.outermost_function_at(location));
                        let is_at_body = |id: &DeclarationId| {
                            sources.function(*id).map(|it| it.body_offset) == location.map(|it| it.offset)
                        };
                        probed.extend(outermost.filter(is_at_body));
                        let body = outermost.map(|id| sources.body_id(id));
                        let shape = files::fingerprint((unit_name, body, shape_of(function)));
                        shapes_in_macros.extend(function.expanded_as.map(|id| (id, shape)));
                        let count = function.sites.iter().map(|site| site.slot + 1).max().unwrap_or(1);
                        ids.push(WovenId { id: function.key.0, count, shape, body });
                    }
                    Record::Impl(each) => {
                        let shape = files::fingerprint((unit_name, &each.implemented_trait, &each.owner));
                        ids.push(WovenId { id: each.id.0, count: 1, shape, body: None });
                    }
                    _ => {}
                }
            }
            let expansions = unit.report.expansions.iter().filter_map(|text| Expansion::parse(text));
            for expansion in expansions.sorted_by(|one, other| one.call.cmp(&other.call)) {
                let shape = files::fingerprint((shapes_in_macros.get(&expansion.function), expansion.module));
                ids.push(WovenId { id: expansion_id(&expansion.identity()), count: 1, shape, body: None });
            }
        }
        (Self(ids), probed)
    }

    /// Pairs the things of one shape in their order, which no edit to a body changes.
    pub fn translation_to(&self, now: &Self, edits: &Edits) -> Translation {
        let current = now.0.iter().into_group_map_by(|each| each.shape);
        let mut by_earlier_id = BTreeMap::new();
        for (shape, earlier) in self.0.iter().into_group_map_by(|each| each.shape) {
            let partners = current.get(&shape).filter(|partners| partners.len() == earlier.len());
            for (index, each) in earlier.into_iter().enumerate() {
                let is_edited = each.body.is_some_and(|body| edits.parts.contains(&Part::Body(body)));
                let id = partners.filter(|_| !is_edited).map(|partners| partners[index].id);
                // Two crates may compile one function under one id. They must then agree on what became of it.
                let (_, known) = by_earlier_id.entry(each.id).or_insert((each.count, id));
                *known = known.filter(|known| Some(*known) == id);
            }
        }
        let by_entry_bit = by_earlier_id.keys().copied().into_group_map_by(|id| entry_bit(*id));
        Translation { by_earlier_id, by_entry_bit, has_moved: edits.has_moved }
    }
}

fn shape_of(function: &Function) -> impl std::hash::Hash {
    let Function { name, owner, implemented_trait, files, .. } = function;
    let recorded = [function.records_implementor, function.records_state, function.records_private_state];
    let more = [function.hides_transitions, function.closures_know_instance, function.uncallable.is_some()];
    let sites = function.sites.iter().map(|site| (site.kind, site.slot, site.deferred)).collect_vec();
    (name, owner, implemented_trait, files, recorded, more, sites, &function.decisions, &function.flows)
}

impl Translation {
    /// `None` if a test that recorded this id must run again. An id of an unknown kind holds unless code has moved.
    pub fn id(&self, earlier: u64) -> Option<u64> {
        let before = self.by_earlier_id.range(..=earlier).next_back();
        match before.filter(|(first, (count, _))| earlier - *first < u64::from(*count)) {
            Some((first, (_, now))) => Some(now.as_ref()?.wrapping_add(earlier - first)),
            None => (!self.has_moved).then_some(earlier),
        }
    }

    /// The same for the entry bits of a test. A bit stands for every function that has it.
    pub fn entry_bits(&self, earlier: &[u16]) -> Option<Vec<u16>> {
        let functions = earlier.iter().flat_map(|bit| self.by_entry_bit.get(bit)).flatten();
        functions.map(|function| self.id(*function).map(entry_bit)).collect()
    }
}
