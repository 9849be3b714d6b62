//! Finds the target of a call from its path, for calls whose target no test has shown.
//!
//! A wrong target would make a goal that no test can cover, so only an unambiguous path is resolved.

use crate::collect::functions::{self, MeasuredCopy};
use crate::run::{FunctionId, Run};
use crate::source::{Item, Location, Sources};
use itertools::Itertools;
use std::collections::HashMap;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    /// The called path, as written. It is empty for a method that is called on anything but `self`.
    path: String,
    /// The module in which the path is resolved. `None` if the caller has a `use` or is inside another function, as
    /// names may then mean something else than in the module.
    module: Option<Vec<String>>,
}

impl Call {
    /// `keyword` is the `fn` of the caller.
    pub fn new(path: &str, keyword: Location, sources: &Sources) -> Self {
        let outline = &sources[keyword.file].outline;
        let tokens = &sources[keyword.file].tokens;
        let enclosing = outline.declarations_at(keyword.offset).map(|index| &outline.declarations[index]);
        let only_function = enclosing.filter(|outer| matches!(outer.item, Item::Function(_))).exactly_one();
        let sees_module_scope = only_function.is_ok_and(|caller| {
            (caller.keyword..tokens.index_at(caller.bytes.end - 1)).all(|index| tokens.at(index) != "use")
        });
        let module = sees_module_scope.then(|| sources.module_at(keyword).into_iter().map(str::to_owned).collect());
        Self { path: path.to_owned(), module }
    }
}

/// The run's functions, by the name after their `fn`. A function in a macro may have several names.
pub struct Callees(HashMap<String, Vec<FunctionId>>);

impl Callees {
    pub fn new(measured: &[MeasuredCopy]) -> Self {
        let copies = functions::name_giving_copies(measured).into_iter().flatten();
        let names = copies.map(|copy| (&copy.record.name, copy.function)).unique();
        Self(names.map(|(name, function)| (name.clone(), function)).into_group_map())
    }

    pub fn resolve(&self, call: &Call, caller: FunctionId, run: &Run) -> Option<FunctionId> {
        let (qualifier, name) = call.path.rsplit_once("::").unwrap_or(("", &call.path));
        let candidates = self.0.get(name)?.iter().copied();
        let caller = &run[caller];
        if qualifier == "Self" {
            let owner = caller.owner.as_ref()?;
            let has_same_owner =
                |id: &FunctionId| run[*id].place.file == caller.place.file && run[*id].owner.as_ref() == Some(owner);
            return candidates.filter(has_same_owner).exactly_one().ok();
        }
        // A function inside the caller hides one of the same name in the module.
        let inside_caller = format!("{}::{}", caller.path, call.path);
        let in_module = absolute_path(call.module.as_ref()?, &call.path);
        for path in [inside_caller, in_module] {
            let found = candidates.clone().filter(|id| without_type_arguments(&run[*id].path) == path).collect_vec();
            if !found.is_empty() {
                return found.into_iter().exactly_one().ok();
            }
        }
        None
    }
}

/// `app::make` for `super::make` in the module `app::inner`.
fn absolute_path(module: &[String], path: &str) -> String {
    let mut segments = module.iter().map(String::as_str).collect_vec();
    for segment in path.split("::") {
        match segment {
            "crate" | "$crate" => segments.truncate(1),
            "super" => drop(segments.pop()),
            "self" => {}
            name => segments.push(name),
        }
    }
    segments.join("::")
}

/// `a::List::new` for `a::List<T>::new`.
fn without_type_arguments(path: &str) -> String {
    match (path.split_once('<'), path.rsplit_once('>')) {
        (Some((before, _)), Some((_, after))) => format!("{before}{after}"),
        _ => path.to_owned(),
    }
}
