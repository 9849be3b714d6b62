//! Which copies of a function give goals.

use crate::build::Unit;
use crate::collect::compiled::{Compiled, UnitRecord};
use crate::run::{FunctionId, SiteId};
use crate::source::DeclarationId;
use ctxcov_protocol::manifest;

/// A copy of a function that gives goals.
pub struct MeasuredCopy<'a> {
    pub record: &'a manifest::Function,
    pub unit: &'a Unit,
    pub declaration: DeclarationId,
    pub function: FunctionId,
    pub sites: Vec<SiteId>,
    pub(super) kind: CopyKind,
}

impl MeasuredCopy<'_> {
    /// False if test code expanded the copy from an exported macro. Such a copy adds no contexts, because its types
    /// belong to the test.
    pub fn is_product(&self) -> bool {
        self.kind == CopyKind::Product
    }
}

/// Why a copy gives goals.
#[derive(Clone, Copy, PartialEq)]
pub enum CopyKind {
    /// It is part of a library or binary.
    Product,
    /// Test code expanded it from an exported macro. Other crates may call that macro, so its code needs testing.
    ExportedMacroInTest,
}

impl CopyKind {
    /// `None` for a copy that gives no goals.
    pub fn of(
        record: &manifest::Function,
        unit_record: &UnitRecord,
        declaration: DeclarationId,
        compiled: &Compiled,
    ) -> Option<Self> {
        let unit = unit_record.unit;
        if !compiled.has_goals(compiled.sources.keyword(declaration), unit) {
            return None;
        }
        let mut is_product = unit_record.is_product;
        // If a macro writes the function, its name and its owner's name may come from the macro's call. Their places
        // then show whether that call is skipped or in test code.
        let name_places = [&record.name_place].into_iter().chain(&record.owner_place);
        for location in name_places.filter_map(|place| compiled.location(place)) {
            if compiled.is_test_code(location, unit) {
                is_product = false;
            } else if !compiled.has_goals(location, unit) {
                return None;
            }
        }
        if is_product {
            return Some(Self::Product);
        }
        compiled.sources.is_in_exported_macro(declaration).then_some(Self::ExportedMacroInTest)
    }
}
