//! Notes on code that the macro saw, but gave fewer probes or none. The cause is often a fallback: the code did not
//! compile with all its probes, so the build turned some off.

use crate::build::weaving::Corrections;
use crate::collect::builder::RunBuilder;
use crate::collect::compiled::{Compiled, UnitRecord};
use crate::collect::functions::MeasuredCopy;
use ctxcov_protocol::directive::DisabledProbes;
use ctxcov_protocol::manifest::{self, Measured, Record};

/// Passes on the notes that the macro wrote. Where a fallback turned all probes off, this adds rustc's error.
pub fn add_macro_notes(compiled: &Compiled, corrections: &Corrections, builder: &mut RunBuilder) {
    for &UnitRecord { unit, record, .. } in compiled.product_records() {
        let Record::Note(note) = record else { continue };
        let Some(location) = compiled.location(&note.place).filter(|location| compiled.has_goals(*location, unit))
        else {
            continue;
        };
        let fallback = compiled.declaration_at(location).and_then(|id| corrections.fallback(compiled.sources, id));
        let reason = match fallback {
            Some(fallback) if fallback.disabled.all => format!("{} ({})", note.reason, fallback.cause),
            _ => note.reason.clone(),
        };
        builder.note(location, note.measured, reason);
    }
}

/// Says which goals a function lacks because a fallback turned some of its probes off.
pub fn note_disabled_probes(
    measured: &[MeasuredCopy],
    compiled: &Compiled,
    corrections: &Corrections,
    builder: &mut RunBuilder,
) {
    for MeasuredCopy { record, declaration, .. } in measured {
        let Some(fallback) = corrections.fallback(compiled.sources, *declaration) else { continue };
        let lost = lost_goals(&fallback.disabled, record);
        if lost.is_empty() {
            continue;
        }
        let cause = if fallback.disabled.state {
            "the state function needs bounds that its impl lacks"
        } else {
            &fallback.cause
        };
        let reason = format!("`{}`: {} have no goals ({cause})", record.name, lost.join(", and "));
        builder.note(compiled.sources.keyword(*declaration), Measured::Partly, reason);
    }
}

fn lost_goals(disabled: &DisabledProbes, function: &manifest::Function) -> Vec<&'static str> {
    let mut lost = Vec::new();
    if disabled.dataflow {
        lost.push("its flows of closures and enum values");
    }
    if disabled.expressions {
        lost.push("its guards, conditions, `?` and macro arguments");
    }
    let can_have_contexts = function.provided_by.is_some() || function.has_receiver;
    if disabled.contexts && can_have_contexts {
        lost.push("its contexts");
    }
    if disabled.state && !disabled.contexts {
        lost.push("its states");
    }
    lost
}
