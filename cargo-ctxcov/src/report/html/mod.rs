//! `--html`: a page that opens from disk. The Rust code writes the data, and the scripts in `page/` draw it.

mod analysis;
mod contexts;
mod decisions;
mod functions;
mod grids;
mod highlight;
mod hunt;
mod machines;
mod mutants;
mod source;
mod summary;
#[cfg(test)]
mod tests;

use super::detail::Detail;
use super::suggestions;
use crate::analysis::Analysis;
use crate::criteria::Coverage;
use crate::gates::Verdict;
use crate::run::FileId;
use anyhow::Result;
use rayon::prelude::*;

pub const INDEX: &str = "index.html";
/// Holds a script with the data of each source file, named for the file's number.
pub const SOURCE_FOLDER: &str = "ctxcov/source";

macro_rules! assets {
    ($($name:literal)*) => { [$((concat!("ctxcov/", $name), include_str!(concat!("page/", $name)))),*] };
}
/// The path and text of each style sheet and script. `page/index.html` must load each.
const ASSETS: [(&str, &str); 26] = assets!(
    "base.css" "views.css" "grids.css" "plots.css" "source.css"
    "elements.js" "routes.js" "controls.js" "tree.js" "overview.js" "hunt.js" "grids.js" "diagram.js" "transitions.js"
    "decisions.js" "mutants.js" "why.js" "checks.js" "line.js" "panel.js" "source.js" "search.js" "lookup.js"
    "plots.js" "position.js" "main.js"
);

/// Whether some release of ctxcov wrote this `index.html`, so that it is safe to overwrite.
pub fn is_own_index(page: &str) -> bool {
    page.contains("<title>ctxcov</title>") && page.contains("ctxcov/data.js")
}

/// The path and text of each file of the report. The paths start from the report's folder.
pub fn files<'a>(
    coverage: &'a Coverage,
    analysis: Option<&Analysis>,
    verdicts: &[Verdict<'a>],
) -> Result<Vec<(String, String)>> {
    let suggestions = suggestions::all(coverage, Detail::Short);
    let sources = source::Sources::new(coverage, &suggestions);
    let source_script = |file: FileId| {
        let script = format!("SOURCES.set({}, {});\n", file.0, sources.data(file));
        (format!("{SOURCE_FOLDER}/{}.js", file.0), script)
    };
    let mut files: Vec<_> = sources.files().into_par_iter().map(source_script).collect();
    let summary = summary::data(coverage, &suggestions, &sources.files(), analysis, verdicts);
    files.push(("ctxcov/data.js".to_owned(), format!("const REPORT = {summary};\n")));
    files.extend(ASSETS.map(|(path, text)| (path.to_owned(), text.to_owned())));
    files.push((INDEX.to_owned(), include_str!("page/index.html").to_owned()));
    Ok(files)
}
