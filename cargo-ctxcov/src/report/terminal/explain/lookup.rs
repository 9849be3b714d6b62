//! Matches the name or path that the user typed against those of a run.

use crate::console;
use crate::exit::BadUsage;
use crate::run::{ContextKind, Function, Run};
use camino::Utf8Path;
use itertools::Itertools;

/// Finds the `known` path that the user means. `typed` may be the whole path, the end of it, or an absolute path.
pub fn file<'a>(known: &[&'a str], typed: &str) -> Result<&'a str, BadUsage> {
    let typed = Utf8Path::new(typed.trim_start_matches("./"));
    if let Some(exact) = known.iter().find(|path| **path == typed.as_str()) {
        return Ok(exact);
    }
    let fits = |path: &&str| Utf8Path::new(path).ends_with(typed) || (typed.is_absolute() && typed.ends_with(path));
    let candidates = known.iter().copied().filter(fits).collect_vec();
    if candidates.len() > 1 && !typed.is_absolute() {
        return Err(BadUsage(format!("{typed} may be {}; give more of the path", candidates.join(" or "))));
    }
    // `/x/api/src/lib.rs` ends with both `src/lib.rs` and `api/src/lib.rs`, and means the longer.
    candidates.into_iter().max_by_key(|path| path.len()).ok_or_else(|| {
        let nearest = console::nearest(typed.as_str(), known.iter().copied()).unwrap_or("another run");
        BadUsage(format!("the run has no goals in a file {typed}; did you mean {nearest}?"))
    })
}

/// Whether `typed` is `path` or its last segments, with or without generic arguments: `B::c` matches `a::B<T>::c`.
pub fn matches(path: &str, typed: &str) -> bool {
    let ends_with_typed =
        |path: &str| path.strip_suffix(typed).is_some_and(|start| start.is_empty() || start.ends_with("::"));
    ends_with_typed(path) || ends_with_typed(&without_generics(path))
}

pub fn without_generics(path: &str) -> String {
    let mut bare = String::new();
    let mut depth = 0_usize;
    for character in path.chars() {
        match character {
            '<' => depth += 1,
            _ if depth == 0 => bare.push(character),
            '>' => depth -= 1,
            _ => {}
        }
    }
    bare
}

/// Whether `function` belongs to the type or trait `typed`, or is paired with its states or implementors.
pub fn is_member_of(run: &Run, function: &Function, typed: &str) -> bool {
    let context_owners = function.pairings.iter().filter_map(|pairing| run[pairing.context].owner.as_deref());
    let expansion_owners = function.expansions.iter().filter_map(|name| Some(name.rsplit_once("::")?.0));
    context_owners.chain(function.owner.as_deref()).chain(expansion_owners).any(|owner| matches(owner, typed))
}

/// Whether `function` is a provided method of a trait that the type `typed` implements.
pub fn is_inherited_by(run: &Run, function: &Function, typed: &str) -> bool {
    let mut contexts = function.pairings.iter().map(|pairing| &run[pairing.context]);
    contexts.any(|context| context.kind == ContextKind::Implementor && matches(&context.name, typed))
}

pub fn is_function_named(function: &Function, typed: &str) -> bool {
    let with_owner = function.owner.as_ref().map(|owner| format!("{owner}::{}", function.own_name()));
    let mut names = [&function.name, &function.path].into_iter().chain(&with_owner).chain(&function.expansions);
    names.any(|name| matches(name, typed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_whole_segments_at_the_end() {
        let path = "a::Map<K, Vec<V>>::get";
        for typed in ["get", "Map::get", "Map<K, Vec<V>>::get", "a::Map::get"] {
            assert!(matches(path, typed), "{typed}");
        }
        for typed in ["et", "Map", "ap::get", "Map<K>::get"] {
            assert!(!matches(path, typed), "{typed}");
        }
    }

    #[test]
    fn a_file_is_found_from_any_path_that_is_not_ambiguous() {
        let find = |typed| file(&["src/lib.rs", "api/src/lib.rs", "src/io.rs"], typed).map_err(|error| error.0);
        assert_eq!(find("./src/lib.rs"), Ok("src/lib.rs"));
        assert_eq!(find("io.rs"), Ok("src/io.rs"));
        assert_eq!(find("/x/api/src/lib.rs"), Ok("api/src/lib.rs"));
        assert_eq!(find("lib.rs").unwrap_err(), "lib.rs may be src/lib.rs or api/src/lib.rs; give more of the path");
        assert!(find("src/ios.rs").unwrap_err().ends_with("did you mean src/io.rs?"));
    }
}
