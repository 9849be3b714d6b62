//! `--html`: a page that opens from disk. This side writes the data, and the scripts in `page/` draw it.

mod grids;
mod highlight;
mod source;
mod summary;

use super::leads;
use crate::analysis::Analysis;
use crate::criteria::Coverage;
use crate::gates::Verdict;
use anyhow::Result;
use rayon::prelude::*;

pub const INDEX: &str = "index.html";
/// Holds a script for each source file, named for the file's number.
pub const SOURCE_FOLDER: &str = "ctxcov/source";

macro_rules! assets {
    ($($name:literal)*) => { [$((concat!("ctxcov/", $name), include_str!(concat!("page/", $name)))),*] };
}
const ASSETS: [(&str, &str); 12] = assets!(
    "base.css" "views.css" "source.css"
    "elements.js" "tree.js" "overview.js" "grids.js" "mutants.js" "line.js" "source.js" "plots.js" "main.js"
);

/// Whether any release wrote this page.
pub fn is_own_index(page: &str) -> bool {
    page.contains("<title>ctxcov</title>") && page.contains("ctxcov/data.js")
}

/// Each file of the report, by its path from the report's folder.
pub fn files(coverage: &Coverage, analysis: Option<&Analysis>, verdicts: &[Verdict]) -> Result<Vec<(String, String)>> {
    let leads = leads::leads(coverage, false);
    let sources = source::Sources::new(coverage, &leads)?;
    let script = |file: crate::run::FileId| {
        Ok((format!("{SOURCE_FOLDER}/{}.js", file.0), format!("SOURCES.set({}, {});\n", file.0, sources.of(file)?)))
    };
    let mut files = sources.files().into_par_iter().map(script).collect::<Result<Vec<_>>>()?;
    let report = summary::of(coverage, &leads, analysis, verdicts);
    files.push(("ctxcov/data.js".to_owned(), format!("const REPORT = {report};\n")));
    let fixed = ASSETS.into_iter().chain([(INDEX, include_str!("page/index.html"))]);
    files.extend(fixed.map(|(path, text)| (path.to_owned(), text.to_owned())));
    Ok(files)
}
