//! Reads the exclusions in `.cargo/mutants.toml`.

use super::document::{Document, read_or_empty};
use crate::exit::BadUsage;
use camino::Utf8Path;
use globset::{Glob, GlobBuilder};
use regex::Regex;

const FILE_NAME: &str = ".cargo/mutants.toml";

#[derive(Debug, Default)]
pub struct CargoMutants {
    /// If this is empty, all files are examined.
    pub examined_files: Vec<Glob>,
    pub excluded_files: Vec<Glob>,
    /// Patterns for a mutant's name as cargo-mutants writes it. If this is empty, all mutants are examined.
    pub examined_names: Vec<Regex>,
    pub excluded_names: Vec<Regex>,
    /// The arguments in calls of these functions and methods are not mutated.
    pub skipped_calls: Vec<String>,
    /// A warning for each setting that ctxcov does not use.
    pub warnings: Vec<String>,
}

/// The file belongs to another tool, so a problem with it is a warning and never an error.
pub fn load(root: &Utf8Path) -> CargoMutants {
    let parsed = read_or_empty(&root.join(FILE_NAME)).and_then(|text| parse(&text));
    parsed.unwrap_or_else(|BadUsage(reason)| CargoMutants {
        warnings: vec![format!("{reason}; the file is not used")],
        ..CargoMutants::default()
    })
}

fn parse(text: &str) -> Result<CargoMutants, BadUsage> {
    let mut config = CargoMutants::default();
    for entry in Document::parse(text, FILE_NAME)?.entries() {
        match entry.key {
            "examine_globs" => config.examined_files = entry.list(parse_glob)?,
            "exclude_globs" => config.excluded_files = entry.list(parse_glob)?,
            "examine_re" => config.examined_names = entry.list(parse_regex)?,
            "exclude_re" => config.excluded_names = entry.list(parse_regex)?,
            "skip_calls" => config.skipped_calls = entry.strings()?,
            key => {
                let advice = equivalent_setting(key).map(|setting| format!("; ctxcov.toml has `{setting}`"));
                let warning = format!("`{key}` is not used{}", advice.unwrap_or_default());
                config.warnings.push(entry.with_location(warning));
            }
        }
    }
    Ok(config)
}

/// The setting in `ctxcov.toml` that does the job of a key of cargo-mutants.
fn equivalent_setting(key: &str) -> Option<&'static str> {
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

fn parse_regex(pattern: &str) -> Result<Regex, String> {
    Regex::new(pattern).map_err(|_| format!("`{pattern}` is no regular expression"))
}

/// A pattern without a `/` matches a file or folder of that name anywhere. A folder stands for all that is in it.
fn parse_glob(pattern: &str) -> Result<Glob, String> {
    let prefix = if pattern.contains('/') { "" } else { "**/" };
    let expanded = format!("{prefix}{}{{,/**}}", pattern.trim_end_matches('/'));
    let glob = GlobBuilder::new(&expanded).literal_separator(true).empty_alternates(true).build();
    glob.map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;

    #[test]
    fn exclusions_are_read_and_other_keys_are_warned_of() {
        let text = "\u{feff}exclude_globs = ['gen*', 'src/bin/*.rs']\r\nerror_values = []\r\nprofile = 'fast'\r\n";
        let config = parse(text).unwrap();
        let excluded = globset::GlobSet::new(&config.excluded_files).unwrap();
        let paths = ["a/src/generated/mod.rs", "src/gen.rs", "src/bin/a.rs", "src/bin/deep/a.rs", "src/agent.rs"];
        assert_eq!(paths.map(|path| excluded.is_match(path)), [true, true, true, false, false]);
        let warnings = [
            ".cargo/mutants.toml:2: `error_values` is not used; ctxcov.toml has `errors`",
            ".cargo/mutants.toml:3: `profile` is not used",
        ];
        assert_eq!(config.warnings, warnings);
    }

    #[test]
    fn one_mistake_sets_the_whole_file_aside_with_a_warning() {
        let folder = Folder::with(&[(FILE_NAME, "skip_calls = ['log']\nexclude_re = ['(']")]);
        let config = load(folder.path());
        assert!(config.skipped_calls.is_empty());
        assert_eq!(config.warnings, [".cargo/mutants.toml:2: `(` is no regular expression; the file is not used"]);
    }
}
