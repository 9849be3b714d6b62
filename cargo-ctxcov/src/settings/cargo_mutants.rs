//! The exclusions in `.cargo/mutants.toml`.

use super::document::{Document, Entry};
use crate::exit::BadUsage;
use camino::Utf8Path;
use globset::{Glob, GlobBuilder};
use regex::Regex;

const FILE_NAME: &str = ".cargo/mutants.toml";

/// An empty list of what to examine leaves everything in.
#[derive(Debug, Default)]
pub struct CargoMutants {
    pub examined_files: Vec<Glob>,
    pub excluded_files: Vec<Glob>,
    /// These two match a mutant's name, as cargo-mutants writes it.
    pub examined_names: Vec<Regex>,
    pub excluded_names: Vec<Regex>,
    /// The functions and methods whose arguments have no mutants.
    pub skipped_calls: Vec<String>,
    /// What is not honoured, each with its place.
    pub passed_over: Vec<String>,
}

/// The file is another tool's, so nothing in it is an error here.
pub fn load(root: &Utf8Path) -> CargoMutants {
    let read = super::read(&root.join(FILE_NAME)).and_then(|text| parse(&text.unwrap_or_default()));
    read.unwrap_or_else(|BadUsage(reason)| CargoMutants {
        passed_over: vec![format!("{reason}; the file is not used")],
        ..CargoMutants::default()
    })
}

pub(super) fn parse(text: &str) -> Result<CargoMutants, BadUsage> {
    let mut read = CargoMutants::default();
    let names = |entry: &Entry| {
        entry.list(|pattern| Regex::new(pattern).map_err(|_| format!("`{pattern}` is no regular expression")))
    };
    for entry in Document::parse(text, FILE_NAME)?.entries() {
        match entry.key {
            "examine_globs" => read.examined_files = entry.list(glob)?,
            "exclude_globs" => read.excluded_files = entry.list(glob)?,
            "examine_re" => read.examined_names = names(&entry)?,
            "exclude_re" => read.excluded_names = names(&entry)?,
            "skip_calls" => read.skipped_calls = entry.list(|name| Ok(name.to_owned()))?,
            key => {
                let advice =
                    counterpart(key).map(|setting| format!("; ctxcov.toml has `{setting}`")).unwrap_or_default();
                read.passed_over.push(entry.complaint(format!("`{key}` is not used{advice}")).0);
            }
        }
    }
    Ok(read)
}

fn counterpart(key: &str) -> Option<&'static str> {
    Some(match key {
        "all_features" => "all-features",
        "error_values" => "errors",
        "features" => "features",
        "gitignore" => "exclude-from-copy",
        "minimum_test_timeout" => "extra-time",
        "no_default_features" => "no-default-features",
        "timeout_multiplier" => "time-factor",
        _ => return None,
    })
}

/// A pattern without a `/` matches a file or folder of that name anywhere.
fn glob(pattern: &str) -> Result<Glob, String> {
    let anywhere = if pattern.contains('/') { "" } else { "**/" };
    let whole = format!("{anywhere}{}{{,/**}}", pattern.trim_end_matches('/'));
    GlobBuilder::new(&whole).literal_separator(true).empty_alternates(true).build().map_err(|error| error.to_string())
}
