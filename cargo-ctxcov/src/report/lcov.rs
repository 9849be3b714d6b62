//! `--lcov`: lines, functions and branches, as `geninfo(1)` describes them.

use super::lines;
use crate::criteria::Coverage;
use std::collections::HashMap;
use std::fmt::Write;

pub fn write(coverage: &Coverage) -> anyhow::Result<String> {
    let (run, mut text) = (coverage.run, String::new());
    for file in lines::by_file(coverage) {
        writeln!(text, "SF:{}", run[file.file].path.replace(['\n', '\r'], " "))?;
        // Readers take a function's name as its key, and some end it at a comma.
        let mut namesakes = HashMap::new();
        let names = file.functions.iter().map(|(function, _)| {
            let name = run[*function].name.replace(',', ";").replace(['\n', '\r'], " ");
            match namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => name,
                count => format!("{name} ({count})"),
            }
        });
        let names: Vec<_> = names.collect();
        for ((function, _), name) in file.functions.iter().zip(&names) {
            writeln!(text, "FN:{},{name}", run[*function].place.line)?;
        }
        for ((_, count), name) in file.functions.iter().zip(&names) {
            writeln!(text, "FNDA:{count},{name}")?;
        }
        writeln!(
            text,
            "FNF:{}\nFNH:{}",
            file.functions.len(),
            file.functions.iter().filter(|(_, count)| *count > 0).count()
        )?;

        for (line, outcomes) in &file.branches {
            // lcov 2 refuses a line that ran if none of its decisions did, as when the only one is in a closure.
            let is_contradictory =
                file.lines.get(line).is_some_and(|count| *count > 0) && outcomes.iter().all(Option::is_none);
            for (index, count) in outcomes.iter().enumerate() {
                let count = count.or(is_contradictory.then_some(0));
                writeln!(text, "BRDA:{line},0,{index},{}", count.map_or("-".to_owned(), |count| count.to_string()))?;
            }
        }
        let outcomes = file.branches.values().flatten();
        writeln!(text, "BRF:{}\nBRH:{}", outcomes.clone().count(), outcomes.filter(|count| **count > Some(0)).count())?;

        for (line, count) in &file.lines {
            writeln!(text, "DA:{line},{count}")?;
        }
        writeln!(
            text,
            "LF:{}\nLH:{}\nend_of_record",
            file.lines.len(),
            file.lines.values().filter(|count| **count > 0).count()
        )?;
    }
    Ok(text)
}
