//! The sites of one function: the places that have goals, and the slots that their probes hit.

use crate::manifest::{self, Json};
use proc_macro2::{Literal, Span, TokenStream};
use quote::ToTokens;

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
    files: Vec<String>,
    /// Only a macro can bring tokens of several files into one function.
    mixes_files: bool,
    list: Vec<Json>,
    /// Whether the sites being added are in a closure or `async` block.
    pub deferred: bool,
    /// The index of a site that always runs before those being added, so that a report can leave out implied gaps.
    pub dominator: usize,
    /// For each slot, the first site that has it.
    owners: Vec<Option<usize>>,
}

impl Sites {
    pub fn new(keyword: Span, mixes_files: bool) -> Self {
        let mut sites = Self {
            files: vec![manifest::file(keyword)],
            mixes_files,
            list: Vec::new(),
            deferred: false,
            dominator: 0,
            owners: vec![None],
        };
        sites.add("function", keyword, Slot::ENTRY);
        sites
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

    pub fn add(&mut self, kind: &str, span: Span, slot: Slot) {
        let file = if self.mixes_files { self.file_index(manifest::file(span)) } else { 0 };
        let (line, column) = manifest::position(span);
        self.owners[slot.0 as usize].get_or_insert(self.list.len());
        self.list
            .push(Json(format!("[\"{kind}\",{},{file},{line},{column},{},{}]", slot.0, self.deferred, self.dominator)));
    }

    /// Adds a site with a slot of its own.
    pub fn add_new(&mut self, kind: &str, span: Span) -> Slot {
        let slot = self.new_slot();
        self.add(kind, span, slot);
        slot
    }

    /// Adds the two outcomes of a decision, and gives the first one's slot. The other's is the next.
    pub fn add_outcomes(&mut self, kinds: [&str; 2], span: Span) -> Slot {
        kinds.map(|kind| self.add_new(kind, span))[0]
    }

    /// The number of slots, the files, and the sites.
    pub fn finish(self) -> (u32, Vec<String>, Vec<Json>) {
        (self.slot_count(), self.files, self.list)
    }

    fn file_index(&mut self, file: String) -> usize {
        self.files.iter().position(|known| *known == file).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        })
    }
}
