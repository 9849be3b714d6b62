//! `--lcov`: lines, functions and branches, as `geninfo(1)` describes them.

use super::line_coverage::{self, FileLines, branch_figure, line_figure};
use crate::criteria::{Coverage, Figure};
use crate::run::Run;
use std::collections::HashMap;
use std::fmt::{self, Write};

pub fn write(coverage: &Coverage) -> anyhow::Result<String> {
    let run = coverage.run;
    let mut text = String::new();
    for file in line_coverage::by_file(coverage) {
        writeln!(text, "SF:{}", on_one_line(&run[file.file].path))?;
        write_functions(&mut text, run, &file)?;
        write_branches(&mut text, &file)?;
        write_lines(&mut text, &file)?;
        writeln!(text, "end_of_record")?;
    }
    Ok(text)
}

fn on_one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}

fn write_functions(text: &mut String, run: &Run, file: &FileLines) -> fmt::Result {
    let names = distinct_names(file.functions.iter().map(|(function, _)| run[*function].name.as_str()));
    for ((function, _), name) in file.functions.iter().zip(&names) {
        writeln!(text, "FN:{},{name}", run[*function].place.line)?;
    }
    for ((_, hits), name) in file.functions.iter().zip(&names) {
        writeln!(text, "FNDA:{hits},{name}")?;
    }
    let Figure { covered, total } = file.functions.iter().map(|(_, hits)| *hits > 0).collect();
    writeln!(text, "FNF:{total}\nFNH:{covered}")
}

/// Numbers repeated names, since LCOV tools use a function's name as its key. Also turns `,` into `;`, since some tools
/// end a name at a comma.
fn distinct_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut occurrences = HashMap::new();
    let mut distinct = Vec::new();
    for name in names {
        let name = on_one_line(name).replace(',', ";");
        let occurrence = occurrences.entry(name.clone()).or_insert(0);
        *occurrence += 1;
        distinct.push(if *occurrence == 1 { name } else { format!("{name} ({occurrence})") });
    }
    distinct
}

fn write_branches(text: &mut String, file: &FileLines) -> fmt::Result {
    for (line, branches) in &file.branches {
        // `-` means that the branch's decision never ran. lcov 2 rejects a line that ran but has only `-` branches, as
        // when the line's only decision is in an uncalled closure. Such a line gets `0` instead.
        let line_ran = file.lines.get(line).is_some_and(|hits| *hits > 0);
        let never_ran = if line_ran && branches.iter().all(Option::is_none) { "0" } else { "-" };
        for (index, hits) in branches.iter().enumerate() {
            let hits = hits.map_or(never_ran.to_owned(), |hits| hits.to_string());
            writeln!(text, "BRDA:{line},0,{index},{hits}")?;
        }
    }
    let Figure { covered, total } = branch_figure(file.branches.values().flatten());
    writeln!(text, "BRF:{total}\nBRH:{covered}")
}

fn write_lines(text: &mut String, file: &FileLines) -> fmt::Result {
    for (line, hits) in &file.lines {
        writeln!(text, "DA:{line},{hits}")?;
    }
    let Figure { covered, total } = line_figure([file]);
    writeln!(text, "LF:{total}\nLH:{covered}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn function_names_are_distinct_and_have_no_commas() {
        assert_eq!(distinct_names(["f", "A<B, C>::g", "f", "f"]), ["f", "A<B; C>::g", "f (2)", "f (3)"]);
    }

    #[test]
    fn a_line_that_ran_has_a_decision_that_ran() {
        let file = FileLines {
            file: crate::run::FileId(0),
            functions: Vec::new(),
            lines: [(1, 1), (2, 0), (3, 1)].into(),
            branches: [(1, vec![None]), (2, vec![None]), (3, vec![Some(1), None])].into(),
        };
        let mut text = String::new();
        write_branches(&mut text, &file).unwrap();
        assert_eq!(text, "BRDA:1,0,0,0\nBRDA:2,0,0,-\nBRDA:3,0,0,1\nBRDA:3,0,1,-\nBRF:4\nBRH:1\n");
    }
}
