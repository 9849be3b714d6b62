//! Matches the values of `--package` and `--exclude` against packages.

use crate::exit::BadUsage;
use cargo_metadata::Package;
use globset::Glob;

/// The names of the packages that match `spec`: a name or glob, with or without `@version`, or a package id.
pub fn matching<'a>(packages: &'a [Package], spec: &str) -> Result<Vec<&'a str>, BadUsage> {
    let is_url = spec.contains("://");
    let pattern = if is_url { spec } else { spec.split(['@', ':']).next().unwrap_or(spec) };
    let glob = Glob::new(pattern).map_err(|error| BadUsage(error.to_string()))?.compile_matcher();
    let is_match = |package: &&Package| glob.is_match(package.name.as_str()) || abbreviates_id(spec, &package.id.repr);
    Ok(packages.iter().filter(is_match).map(|package| package.name.as_str()).collect())
}

/// Whether `spec` is an id such as `path+file:///app#name@1.0.0`. It may lack the `path+`, the `@...` or the `#...`.
fn abbreviates_id(spec: &str, id: &str) -> bool {
    let Some(url) = id.strip_prefix("path+") else { return false };
    [id, url].into_iter().any(|full| {
        let without_version = full.split('@').next();
        let without_name = full.split(['#', '@']).next();
        spec == full || Some(spec) == without_version || Some(spec) == without_name
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::tests::package;

    #[test]
    fn a_spec_is_a_name_or_a_glob_or_an_id() {
        let packages = [package("app", "/w/a".into()), package("app-core", "/w/b".into())];
        for (spec, expected) in [
            ("app", "app"),
            ("app@1.0.0", "app"),
            ("app:1.0.0", "app"),
            ("app*", "app app-core"),
            ("path+file:///w/b#app-core@1.0.0", "app-core"),
            ("file:///w/b#app-core", "app-core"),
            ("file:///w/b", "app-core"),
            ("file:///w", ""),
        ] {
            assert_eq!(matching(&packages, spec).unwrap().join(" "), expected, "{spec}");
        }
        assert!(matching(&packages, "[").unwrap_err().0.contains("unclosed character class"));
    }
}
