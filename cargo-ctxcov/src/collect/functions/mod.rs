//! Functions and their sites.
//!
//! rustc may compile one function of the source many times: with and without `cfg(test)`, or once for each call of a
//! macro. Each of those is a *copy*, with a record of its own. The run has the function and its sites only once.

mod copies;
mod locate;
mod measured;
mod naming;
mod site_head;
mod sites;

pub use copies::{Copies, FunctionCopy, LocatedCopy};
pub use measured::MeasuredCopy;
pub use naming::name_giving_copies;

use super::builder::RunBuilder;
use super::compiled::{Compiled, UnitRecord};
use crate::run::Function;
use crate::source::DeclarationId;
use ctxcov_protocol::manifest::Record;
use measured::CopyKind;
use sites::Sites;
use std::collections::HashSet;

pub struct Functions<'a> {
    pub measured: Vec<MeasuredCopy<'a>>,
    pub sites: Sites,
    /// The declarations that have a woven copy, whether or not they have goals.
    pub woven: HashSet<DeclarationId>,
}

impl<'a> Functions<'a> {
    /// Adds to the run each function that has goals, with its sites and its name.
    pub fn add(compiled: &Compiled<'a>, builder: &mut RunBuilder) -> Self {
        let mut functions = Self { measured: Vec::new(), sites: Sites::new(compiled.sources), woven: HashSet::new() };
        for unit_record in &compiled.records {
            functions.add_record(unit_record, compiled, builder);
        }
        naming::name_functions(&functions.measured, compiled, &mut builder.assembler.run);
        functions
    }

    fn add_record(&mut self, unit_record: &UnitRecord<'a>, compiled: &Compiled, builder: &mut RunBuilder) {
        let Record::Function(record) = unit_record.record else { return };
        let Some(declaration) = locate::declaration(record, compiled) else { return };
        self.woven.insert(declaration);
        let Some(kind) = CopyKind::of(record, unit_record, declaration, compiled) else { return };

        let keyword = compiled.sources.keyword(declaration);
        let place = builder.place(keyword, compiled.sources[declaration].bytes.end);
        let function = builder.assembler.function(place, || Function {
            // `name`, `expansions` and `owner` depend on the other functions, so `name_functions` fills them in.
            name: String::new(),
            expansions: Vec::new(),
            owner: None,
            path: naming::path(record, declaration, compiled),
            place,
            pairings: Vec::new(),
            closures_know_instance: record.closures_know_instance,
            is_public: record.implemented_trait.is_some()
                || record.provided_by.is_some()
                || compiled.sources.has_plain_pub(declaration),
            may_change_self: compiled.sources.receiver_has(declaration, "mut"),
        });
        let sites = self.sites.add(record, unit_record.unit, function, keyword, compiled, builder);
        self.measured.push(MeasuredCopy { record, unit: unit_record.unit, declaration, function, sites, kind });
    }
}
