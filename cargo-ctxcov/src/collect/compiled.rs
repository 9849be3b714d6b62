//! The input of the stage: the records that the macro wrote, and the source that they point into.

use crate::build::Unit;
use crate::build::weaving::Woven;
use crate::source::{self, DeclarationId, Item, Location, Sources};
use ctxcov_protocol::manifest::{Place, Record};

pub struct Compiled<'a> {
    pub woven: &'a Woven<'a>,
    pub sources: &'a Sources,
    /// The records of all units, in order.
    pub records: Vec<UnitRecord<'a>>,
}

/// A record, with the unit whose manifest has it.
#[derive(Clone, Copy)]
pub struct UnitRecord<'a> {
    pub unit: &'a Unit,
    pub record: &'a Record,
    /// Whether the unit builds a library or binary, and is not the `cfg(test)` twin of another unit. Records of other
    /// units give no goals, except for the functions of exported macros.
    pub is_product: bool,
}

impl<'a> Compiled<'a> {
    pub fn new(woven: &'a Woven<'a>) -> Self {
        let units = &woven.built.units;
        let mut records = Vec::new();
        for (unit, manifest) in units.iter().zip(&woven.records) {
            let is_product = source::is_product(&unit.target) && !is_also_built_without_cfg_test(unit, units);
            records.extend(manifest.iter().map(|record| UnitRecord { unit, record, is_product }));
        }
        Self { woven, sources: woven.overlay.sources, records }
    }

    pub fn product_records(&self) -> impl Iterator<Item = &UnitRecord<'a>> {
        self.records.iter().filter(|record| record.is_product)
    }

    /// The builds of libraries and binaries, with or without `cfg(test)`.
    pub fn library_and_binary_units(&self) -> impl Iterator<Item = &'a Unit> + use<'a> {
        self.woven.built.units.iter().filter(|unit| source::is_product(&unit.target))
    }

    /// Where a record's place is in the user's source. `None` if it is outside the workspace.
    pub fn location(&self, place: &Place) -> Option<Location> {
        self.woven.location(place)
    }

    pub fn has_goals(&self, location: Location, unit: &Unit) -> bool {
        self.sources[location.file].has_goals(location.offset, Some(&unit.report.options))
    }

    pub fn is_test_code(&self, location: Location, unit: &Unit) -> bool {
        self.sources[location.file].is_test_code(location.offset, Some(&unit.report.options))
    }

    pub fn may_be_compiled(&self, location: Location, unit: &Unit) -> bool {
        self.sources[location.file].may_be_compiled(location.offset, &unit.report.options)
    }

    /// Whether the overlay gives a declaration the `weave` attribute.
    pub fn is_marked(&self, id: DeclarationId) -> bool {
        self.woven.plan.directives.contains_key(&id)
    }

    /// The innermost declaration around a location.
    pub fn declaration_at(&self, location: Location) -> Option<DeclarationId> {
        let index = self.sources[location.file].outline.declarations_at(location.offset).next()?;
        Some(DeclarationId { file: location.file, index })
    }

    /// The function whose name or body starts at `place`.
    pub fn function_with_name_or_body_at(&self, place: &Place) -> Option<DeclarationId> {
        let location = self.location(place)?;
        let id = self.declaration_at(location)?;
        let Item::Function(function) = &self.sources[id].item else { return None };
        [function.name_offset, function.body_offset].contains(&location.offset).then_some(id)
    }

    /// The crate and the modules that a location is in, outermost first.
    pub fn module_at(&self, location: Location) -> Vec<String> {
        self.sources.module_at(location).into_iter().map(str::to_owned).collect()
    }
}

/// Whether `unit` has `cfg(test)`, and another unit is the same build without it. That other unit is then the better
/// source of goals, because it holds no test code.
fn is_also_built_without_cfg_test(unit: &Unit, units: &[Unit]) -> bool {
    let differs_only_in_cfg_test = |other: &Unit| {
        other.package == unit.package
            && other.target == unit.target
            && unit.report.options.symmetric_difference(&other.report.options).eq(["test"])
    };
    unit.report.is_for_tests() && units.iter().any(differs_only_in_cfg_test)
}
