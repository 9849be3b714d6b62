//! The part of the workspace that a gate is about, and patterns for paths.

use globset::{Glob, GlobBuilder, GlobMatcher};

/// Added to a path's pattern, so that a folder also matches everything in it.
const AND_ALL_BELOW: &str = "{,/**}";

#[derive(Clone, Debug)]
pub enum Area {
    Whole,
    /// The selected packages whose names match. Each is judged separately.
    Packages(GlobMatcher),
    /// The files whose paths match. They are judged together, as one figure.
    Paths(GlobMatcher),
}

impl Area {
    pub fn packages(pattern: &str) -> Result<Self, String> {
        let glob = Glob::new(pattern).map_err(|error| error.to_string())?;
        Ok(Self::Packages(glob.compile_matcher()))
    }

    pub fn paths(pattern: &str) -> Result<Self, String> {
        Ok(Self::Paths(path_glob(pattern)?.compile_matcher()))
    }

    /// The words that follow a gate's threshold in messages.
    pub fn label(&self) -> String {
        match self {
            Self::Whole => String::new(),
            Self::Packages(glob) => package_label(glob.glob().glob()),
            Self::Paths(glob) => format!(" in `{}`", as_written(glob.glob())),
        }
    }
}

/// Areas are equal if their patterns are. Different patterns that match the same files are different areas.
impl PartialEq for Area {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Whole, Self::Whole) => true,
            (Self::Packages(one), Self::Packages(other)) => one.glob() == other.glob(),
            (Self::Paths(one), Self::Paths(other)) => as_written(one.glob()) == as_written(other.glob()),
            _ => false,
        }
    }
}

pub fn package_label(package: &str) -> String {
    format!(" in package `{package}`")
}

/// A pattern for paths from the workspace's root. `*` does not match `/`, and a folder matches everything in it.
pub fn path_glob(pattern: &str) -> Result<Glob, String> {
    let build = |pattern: &str| {
        let glob = GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build();
        glob.map_err(|error| error.to_string())
    };
    let trimmed = pattern.trim_start_matches("./").trim_end_matches('/');
    // Check the user's own pattern first, so that an error does not quote the suffix.
    build(trimmed)?;
    build(&format!("{trimmed}{AND_ALL_BELOW}"))
}

/// The pattern that [`path_glob`] was given.
pub fn as_written(glob: &Glob) -> &str {
    glob.glob().trim_end_matches(AND_ALL_BELOW)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_matches_all_in_it_and_a_star_stays_in_its_folder() {
        let matches = |pattern, path| path_glob(pattern).unwrap().compile_matcher().is_match(path);
        assert!(matches("./src/", "src/deep/lib.rs"));
        assert!(!matches("src", "src2/lib.rs"));
        assert!(matches("src/*.rs", "src/lib.rs"));
        assert!(!matches("src/*.rs", "src/deep/lib.rs"));
    }

    #[test]
    fn a_bad_pattern_is_quoted_as_written() {
        let error = path_glob("src/[a").unwrap_err();
        assert!(error.contains("'src/[a'"), "{error}");
    }
}
