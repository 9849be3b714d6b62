//! The table `[fail-under]`.

use super::document::Entry;
use crate::exit::BadUsage;
use crate::gates::{self, Area, Gate};

pub fn read(table: &Entry) -> Result<Vec<Gate>, BadUsage> {
    let mut all = Vec::new();
    for entry in table.table()? {
        let area_of = match entry.key {
            "package" => Area::packages,
            "path" => Area::paths,
            "packages" | "paths" => {
                return Err(entry.complaint(format!(
                    "there is no table `{}`; did you mean `{}`?",
                    entry.key,
                    entry.key.trim_end_matches('s')
                )));
            }
            _ => {
                add(&mut all, &Area::Whole, "", &entry)?;
                continue;
            }
        };
        for part in entry.table()? {
            let area = area_of(part.key).map_err(|message| part.complaint(message))?;
            part.table()?.iter().try_for_each(|gate| add(&mut all, &area, "", gate))?;
        }
    }
    Ok(all)
}

/// TOML takes `state.function = 90`, without quotes, for a table in a table.
fn add(all: &mut Vec<Gate>, area: &Area, prefix: &str, entry: &Entry) -> Result<(), BadUsage> {
    let name = format!("{prefix}{}", entry.key);
    if entry.is_table() {
        return entry.table()?.iter().try_for_each(|inner| add(all, area, &format!("{name}."), inner));
    }
    let criterion = gates::gateable(&name).map_err(|message| entry.complaint(message))?;
    let threshold = entry.number("a number from 0 to 100", |text| text.parse().ok())?;
    all.push(Gate { area: area.clone(), criterion, threshold });
    Ok(())
}
