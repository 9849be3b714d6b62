//! Reads the table `[fail-under]`, with its subtables `[fail-under.package.NAME]` and `[fail-under.path.GLOB]`.

use super::document::Entry;
use crate::exit::BadUsage;
use crate::gates::{Area, Gate, gateable};

pub fn read(fail_under: &Entry) -> Result<Vec<Gate>, BadUsage> {
    let mut gates = Vec::new();
    for entry in fail_under.table()? {
        match entry.key {
            "package" => add_areas(&mut gates, &entry, Area::packages)?,
            "path" => add_areas(&mut gates, &entry, Area::paths)?,
            plural @ ("packages" | "paths") => {
                let singular = plural.trim_end_matches('s');
                return Err(entry.error(format!("there is no table `{plural}`; did you mean `{singular}`?")));
            }
            _ => add_gates(&mut gates, &Area::Whole, "", &entry)?,
        }
    }
    Ok(gates)
}

/// Adds the gates in a table whose keys are patterns, each with its own table of thresholds.
fn add_areas(
    gates: &mut Vec<Gate>,
    table: &Entry,
    parse_area: impl Fn(&str) -> Result<Area, String>,
) -> Result<(), BadUsage> {
    for pattern in table.table()? {
        let area = parse_area(pattern.key).map_err(|message| pattern.error(message))?;
        for entry in pattern.table()? {
            add_gates(gates, &area, "", &entry)?;
        }
    }
    Ok(())
}

/// Adds the gate for an entry such as `branch = 80`.
///
/// TOML reads `state.function = 90` as a table `state` with the key `function`. Such a table is walked, with `prefix`
/// holding the start of the criterion's name: `state.`.
fn add_gates(gates: &mut Vec<Gate>, area: &Area, prefix: &str, entry: &Entry) -> Result<(), BadUsage> {
    let name = format!("{prefix}{}", entry.key);
    if entry.is_table() {
        for inner in entry.table()? {
            add_gates(gates, area, &format!("{name}."), &inner)?;
        }
        return Ok(());
    }
    let subject = gateable(&name).map_err(|message| entry.error(message))?;
    let threshold = entry.number("a number from 0 to 100", |text| text.parse().ok())?;
    gates.push(Gate { area: area.clone(), subject, threshold });
    Ok(())
}
