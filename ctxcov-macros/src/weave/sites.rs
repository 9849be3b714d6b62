//! The sites of one function: the places that have goals, and the slots that their probes hit.

use super::places::{self, Candidates};
use crate::place::{self, place_of};
use ctxcov_protocol::manifest::{self, Place, SiteKind};
use proc_macro2::{Group, Literal, Span, TokenStream};
use quote::ToTokens;
use std::ops::RangeInclusive;

/// An index into a function's row of hits. Sites that always run together share one.
#[derive(Clone, Copy)]
pub struct Slot(pub u32);

impl Slot {
    pub const ENTRY: Self = Self(0);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl ToTokens for Slot {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        Literal::u32_unsuffixed(self.0).to_tokens(tokens);
    }
}

#[derive(Clone)]
pub struct Sites {
    file: String,
    /// The braces of a function in a macro. Only there can a token come from anywhere else.
    body: Option<RangeInclusive<Place>>,
    list: Vec<Site>,
    /// Whether the sites being added are in a closure or `async` block.
    pub deferred: bool,
    /// The index of a site that always runs before those being added, so that a report can leave out implied gaps.
    pub dominator: usize,
    /// For each slot, the first site that has it.
    owners: Vec<Option<usize>>,
}

#[derive(Clone)]
struct Site {
    slot: Slot,
    candidates: Candidates,
    deferred: bool,
    dominator: usize,
}

impl Sites {
    /// `body_in_macro` is given for a function in a macro's definition or input.
    pub fn new(keyword: Span, body_in_macro: Option<&Group>) -> Self {
        let mut sites = Self {
            file: place::file(keyword),
            body: body_in_macro.map(|body| place_of(body.span_open())..=place_of(body.span_close())),
            list: Vec::new(),
            deferred: false,
            dominator: 0,
            owners: vec![None],
        };
        sites.add(SiteKind::Function, keyword, Slot::ENTRY);
        sites
    }

    pub fn is_in_macro(&self) -> bool {
        self.body.is_some()
    }

    pub fn slot_count(&self) -> u32 {
        self.owners.len() as u32
    }

    pub fn new_slot(&mut self) -> Slot {
        self.owners.push(None);
        Slot(self.slot_count() - 1)
    }

    /// Notes that the sites added next run only after `slot`.
    pub fn follow(&mut self, slot: Slot) {
        self.dominator = self.owners[slot.0 as usize].unwrap_or(self.dominator);
    }

    /// Notes that the sites added next run only after the one added last.
    pub fn follow_last(&mut self) {
        self.dominator = self.list.len() - 1;
    }

    pub fn add(&mut self, kind: SiteKind, span: Span, slot: Slot) {
        self.add_with_tokens(kind, span, slot, TokenStream::new);
    }

    /// For a site that may start with a macro's argument, as the arm `$kind::Left => 1` does.
    pub fn add_with_tokens(&mut self, kind: SiteKind, span: Span, slot: Slot, tokens: impl FnOnce() -> TokenStream) {
        let candidates = match &self.body {
            Some(body) => Candidates::in_macro(kind, place_of(span), body, tokens),
            None => {
                let (line, column) = place::line_and_column(span);
                Candidates::only(kind, Place { file: self.file.clone(), line, column })
            }
        };
        self.owners[slot.0 as usize].get_or_insert(self.list.len());
        self.list.push(Site { slot, candidates, deferred: self.deferred, dominator: self.dominator });
    }

    /// Adds a site with a slot of its own.
    pub fn add_new(&mut self, kind: SiteKind, span: Span) -> Slot {
        let slot = self.new_slot();
        self.add(kind, span, slot);
        slot
    }

    /// Adds the two outcomes of a decision, and gives the first one's slot. The other's is the next.
    pub fn add_outcomes(&mut self, kinds: [SiteKind; 2], span: Span) -> Slot {
        kinds.map(|kind| self.add_new(kind, span))[0]
    }

    /// The number of slots, the files, and the sites.
    pub fn finish(self) -> (u32, Vec<String>, Vec<manifest::Site>) {
        let chosen = places::choose(&self.list.iter().map(|site| &site.candidates).collect::<Vec<_>>());
        let mut files = vec![self.file.clone()];
        let sites = self.list.iter().zip(chosen).map(|(site, (place, template))| {
            let file = files.iter().position(|known| *known == place.file).unwrap_or_else(|| {
                files.push(place.file.clone());
                files.len() - 1
            });
            manifest::Site {
                kind: site.candidates.kind,
                slot: site.slot.0,
                file,
                line: place.line,
                column: place.column,
                deferred: site.deferred,
                dominator: site.dominator,
                repetition: template as u32,
            }
        });
        let sites = sites.collect();
        (self.slot_count(), files, sites)
    }
}
