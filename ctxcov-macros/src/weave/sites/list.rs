//! Collects a function's sites as its body is woven, and numbers their slots.

use super::places::{self, Candidates};
use crate::syntax::place::{Position, file_of, place_of, position_of};
use ctxcov_protocol::manifest::{self, Place, SiteKind};
use proc_macro2::{Group, Literal, Span, TokenStream};
use quote::ToTokens;
use std::ops::RangeInclusive;

/// An index into a function's row of hits. Sites that always run together share one.
#[derive(Clone, Copy)]
pub struct Slot(u32);

impl Slot {
    /// The slot that is hit when the function is entered.
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> u32 {
        self.0
    }
}

impl ToTokens for Slot {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        Literal::u32_unsuffixed(self.0).to_tokens(tokens);
    }
}

/// The slots of a decision's two outcomes. They are adjacent, so a probe that tests a value is given only the first.
#[derive(Clone, Copy)]
pub struct Outcomes {
    /// The condition held, the pattern matched, or the loop had an item.
    pub success: Slot,
    pub failure: Slot,
}

#[derive(Clone)]
pub struct Sites {
    /// The file of the function's `fn`.
    file: String,
    /// For a function in a macro, the range of its braces. A token outside that range is an argument of the macro.
    body_in_macro: Option<RangeInclusive<Place>>,
    list: Vec<Site>,
    /// For each slot, the index of the first site that has it.
    first_site_of_slot: Vec<Option<usize>>,
    /// Whether the sites being added are in a closure or `async` block.
    pub is_deferred: bool,
    /// The index of a site that always runs before those being added, so that a report can leave out implied gaps.
    pub dominator: usize,
}

#[derive(Clone)]
struct Site {
    slot: Slot,
    candidates: Candidates,
    is_deferred: bool,
    dominator: usize,
}

/// A function's sites, as the manifest has them.
pub struct SiteTable {
    pub slot_count: u32,
    pub files: Vec<String>,
    pub sites: Vec<manifest::Site>,
}

impl Sites {
    /// Starts with the function's own site. `body_in_macro` is given for a function in a macro's definition or input.
    pub fn new(keyword: Span, body_in_macro: Option<&Group>) -> Self {
        let mut sites = Self {
            file: file_of(keyword),
            body_in_macro: body_in_macro.map(|body| place_of(body.span_open())..=place_of(body.span_close())),
            list: Vec::new(),
            first_site_of_slot: vec![None],
            is_deferred: false,
            dominator: 0,
        };
        sites.add(SiteKind::Function, keyword, Slot::ENTRY);
        sites
    }

    pub fn is_in_macro(&self) -> bool {
        self.body_in_macro.is_some()
    }

    pub fn slot_count(&self) -> u32 {
        self.first_site_of_slot.len() as u32
    }

    pub fn new_slot(&mut self) -> Slot {
        self.first_site_of_slot.push(None);
        Slot(self.slot_count() - 1)
    }

    /// Notes that the sites added next run only after `slot` is hit.
    pub fn set_dominator(&mut self, slot: Slot) {
        self.dominator = self.first_site_of_slot[slot.0 as usize].unwrap_or(self.dominator);
    }

    /// Notes that the sites added next run only after the one added last.
    pub fn set_dominator_to_last(&mut self) {
        self.dominator = self.list.len() - 1;
    }

    pub fn add(&mut self, kind: SiteKind, span: Span, slot: Slot) {
        self.add_with_tokens(kind, span, slot, TokenStream::new);
    }

    /// Adds a site that may start with a macro's argument, as the arm `$kind::Left => 1` does. If it does, its place
    /// is chosen among its `tokens`.
    pub fn add_with_tokens(&mut self, kind: SiteKind, span: Span, slot: Slot, tokens: impl FnOnce() -> TokenStream) {
        let candidates = match &self.body_in_macro {
            Some(body) => Candidates::in_macro(kind, place_of(span), body, tokens),
            None => {
                let Position { line, column } = position_of(span);
                Candidates::only(kind, Place { file: self.file.clone(), line, column })
            }
        };
        self.first_site_of_slot[slot.0 as usize].get_or_insert(self.list.len());
        self.list.push(Site { slot, candidates, is_deferred: self.is_deferred, dominator: self.dominator });
    }

    pub fn add_with_new_slot(&mut self, kind: SiteKind, span: Span) -> Slot {
        let slot = self.new_slot();
        self.add(kind, span, slot);
        slot
    }

    pub fn new_outcome_slots(&mut self) -> Outcomes {
        let success = self.new_slot();
        let failure = self.new_slot();
        Outcomes { success, failure }
    }

    pub fn add_outcomes(&mut self, success: SiteKind, failure: SiteKind, span: Span) -> Outcomes {
        let outcomes = self.new_outcome_slots();
        self.add(success, span, outcomes.success);
        self.add(failure, span, outcomes.failure);
        outcomes
    }

    pub fn finish(self) -> SiteTable {
        let candidates: Vec<_> = self.list.iter().map(|site| &site.candidates).collect();
        let mut files = vec![self.file.clone()];
        let mut sites = Vec::with_capacity(self.list.len());
        for (site, chosen) in self.list.iter().zip(places::choose(&candidates)) {
            sites.push(manifest::Site {
                kind: site.candidates.kind,
                slot: site.slot.index(),
                file: intern(&mut files, &chosen.place.file),
                line: chosen.place.line,
                column: chosen.place.column,
                deferred: site.is_deferred,
                dominator: site.dominator,
                repetition: chosen.repetition,
            });
        }
        SiteTable { slot_count: self.slot_count(), files, sites }
    }
}

/// The index of `file`, which is added if it is new.
fn intern(files: &mut Vec<String>, file: &str) -> usize {
    files.iter().position(|known| known == file).unwrap_or_else(|| {
        files.push(file.to_owned());
        files.len() - 1
    })
}
