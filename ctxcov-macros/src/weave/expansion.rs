//! The state of one call of the macro.

use super::callable::Callable;
use crate::environment::Build;
use crate::syntax::place::place_of;
use ctxcov_protocol::manifest::{Measured, Note, Record};
use proc_macro2::Span;

pub struct Expansion<'a> {
    pub build: &'a Build,
    /// What this expansion adds to the manifest.
    pub records: Vec<Record>,
    /// The methods of the impl or trait that is being woven, if `hunt` can call them.
    pub callables: Vec<Callable>,
}

impl<'a> Expansion<'a> {
    pub fn new(build: &'a Build) -> Self {
        Self { build, records: Vec::new(), callables: Vec::new() }
    }

    /// Tells the user why the code at `span` has no goals, or only some.
    pub fn note(&mut self, span: Span, measured: Measured, reason: &str) {
        self.records.push(Record::Note(Note { place: place_of(span), measured, reason: reason.to_owned() }));
    }
}
