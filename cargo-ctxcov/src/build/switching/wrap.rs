//! Text that goes around parts of a file, and the order in which it nests.

use super::tags::Tag;
use crate::build::overlay::Edit;
use itertools::Itertools;
use std::cmp::Reverse;
use std::ops::Range;

/// Text to insert, and the tag that says which mutant to blame for an error in the text.
pub struct Part {
    pub text: String,
    pub tag: Option<Tag>,
}

impl Part {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), tag: None }
    }
}

/// The nesting order of wraps around the same bytes, or of insertions at the same offset. The first is outermost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// What goes around all the statements of a function.
    Body,
    /// Turn counters, the guards of arms, and all that goes around the value of a constant.
    Outermost,
    /// The probes at a function's entry, and the switches around statements.
    Statement,
    /// The switches of bodies and expressions.
    Switch,
    /// A switch that is wrapped in parentheses. It is valid inside any other switch.
    ParenthesisedSwitch,
    /// The probe around an operand. Probes go inside the switches, so that a patched copy has none.
    Operand,
    /// The probe around a formula.
    Formula,
}

/// Text to put before and after some bytes.
pub struct Wrap {
    pub bytes: Range<usize>,
    pub layer: Layer,
    pub before: Vec<Part>,
    pub after: Vec<Part>,
}

impl Wrap {
    pub fn around(bytes: Range<usize>, layer: Layer, before: String, after: &str) -> Self {
        Self { bytes, layer, before: vec![Part::plain(before)], after: vec![Part::plain(after)] }
    }

    /// Text at one offset. The range ends at `usize::MAX`, so that the text sorts before any wrap that starts there.
    pub fn insertion(offset: usize, layer: Layer, parts: Vec<Part>) -> Self {
        Self { bytes: offset..usize::MAX, layer, before: parts, after: Vec::new() }
    }

    /// Turns a `value` into the block `{ items value }`.
    pub fn with_items(value: Range<usize>, items: impl IntoIterator<Item = Part>) -> Self {
        let before = [Part::plain("{")].into_iter().chain(items).collect();
        Self { bytes: value, layer: Layer::Outermost, before, after: vec![Part::plain("}")] }
    }
}

/// Turns wraps into insertions, in the order that nests them.
pub fn edits(mut wraps: Vec<Wrap>) -> Vec<Edit<Tag>> {
    wraps.sort_by_key(|wrap| (wrap.bytes.start, Reverse(wrap.bytes.end), wrap.layer));
    let insertions = |offset: usize, parts: &[Part]| {
        parts.iter().map(|part| Edit { bytes: offset..offset, text: part.text.clone(), tag: part.tag }).collect_vec()
    };
    // The overlay keeps this order among edits at one offset: what ends there closes before anything opens.
    let closing = wraps.iter().rev().flat_map(|wrap| insertions(wrap.bytes.end, &wrap.after));
    let opening = wraps.iter().flat_map(|wrap| insertions(wrap.bytes.start, &wrap.before));
    closing.chain(opening).collect()
}
