//! Numbers the formulas of a build, and writes their probes. The runtime's `formula/probes.rs` shows the result.

use super::tags::Tag;
use super::wrap::{Layer, Part, Wrap};
use crate::mutants::formulas::{Access, Formula, Pair, SlotScope, Variant};
use crate::mutants::{Found, Mutant};
use itertools::Itertools;

/// The mutants that change one formula. Its number is its position in a list of all.
#[derive(Clone)]
pub struct FormulaGroup {
    /// Indices of mutants. One that loses its switch stays listed, so that the probes do not change between rounds.
    pub members: Vec<usize>,
}

/// Where a test's hits have the outcomes of one mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probed {
    pub formula: u32,
    /// The position of [`Variant::whole`] among the formula's pairs.
    pub whole: usize,
    /// The position of [`Variant::patched_part`].
    pub patched_part: usize,
}

impl FormulaGroup {
    pub fn all(mutants: &[Mutant], switched: &[usize]) -> Vec<Self> {
        let place_of = |index: &usize| {
            let bytes = &mutants[*index].variant()?.formula.bytes;
            Some((mutants[*index].file, bytes.start, bytes.end))
        };
        let comparable = switched.iter().copied().filter(|index| place_of(index).is_some());
        let sorted = comparable.sorted_by_key(|index| (place_of(index), *index)).collect_vec();
        let groups = sorted.chunk_by(|one, other| place_of(one) == place_of(other));
        groups.map(|members| Self { members: members.to_vec() }).collect()
    }

    fn variants<'a>(&self, found: &'a Found) -> impl Iterator<Item = &'a Variant> {
        self.members.iter().filter_map(|index| found.mutants[*index].variant())
    }

    pub fn formula<'a>(&self, found: &'a Found) -> &'a Formula {
        &self.variants(found).next().expect("a group has a member").formula
    }

    fn pairs<'a>(&self, found: &'a Found) -> Vec<Pair<'a>> {
        self.variants(found).flat_map(|variant| [variant.whole(), variant.patched_part()]).dedup().collect()
    }

    /// For each member, where its outcomes are.
    pub fn probed(&self, number: u32, found: &Found) -> Vec<(usize, Probed)> {
        let pairs = self.pairs(found);
        let position = |wanted: Pair| pairs.iter().position(|pair| *pair == wanted).expect("each pair is listed");
        let probed = self.variants(found).map(|variant| Probed {
            formula: number,
            whole: position(variant.whole()),
            patched_part: position(variant.patched_part()),
        });
        self.members.iter().copied().zip(probed).collect()
    }

    /// `probes` is the path of the runtime's probes.
    pub fn wraps(&self, number: u32, found: &Found, probes: &str) -> Vec<Wrap> {
        let formula = self.formula(found);
        let slots = format!("__ctxcov_slots_{number}");
        let tagged = |text: String| vec![Part { text, tag: Some(Tag::Formula(number)) }];
        let declaration = format!(" let mut {slots};");
        let mut wraps = vec![match &formula.scope {
            SlotScope::Block(start) => Wrap::insertion(*start, Layer::Outermost, tagged(declaration)),
            SlotScope::Closure(body) => Wrap::with_items(body.clone(), tagged(declaration)),
        }];

        let pairs = self.pairs(found);
        let terms = pairs.iter().flat_map(|pair| [pair.original, pair.patched]);
        let programs = std::iter::once(&formula.term).chain(terms).map(|term| formula.program(term)).join(" ");
        let cleared = format!("{{ {slots} = [0; {}]; &mut {slots} }}", formula.operands.len());
        let begin = format!("{probes}::begin_formula({number}, {}, {cleared})", pairs.len());
        wraps.push(Wrap {
            bytes: formula.bytes.clone(),
            layer: Layer::Formula,
            before: tagged(format!(" {probes}::end_formula({begin}, ")),
            after: tagged(format!(", &mut {slots}, \"{programs}\")")),
        });

        // `end_formula` fills the last slot.
        for (slot, operand) in formula.operands.iter().enumerate().dropping_back(1) {
            let before = match operand.access {
                Access::Value => format!(" {probes}::operand(("),
                Access::Compared => format!(" *{probes}::compared(&("),
                Access::Assigned => format!(" *{probes}::assigned(&mut ("),
            };
            let after = tagged(format!("), &mut {slots}[{slot}])"));
            wraps.push(Wrap { bytes: operand.bytes.clone(), layer: Layer::Operand, before: tagged(before), after });
        }
        wraps
    }
}
