//! Which function a call that never ran would call. Only a path that can mean nothing else gives an answer.

use crate::run::{FunctionId, Run};
use crate::source::{Item, Sources, Spot};
use itertools::Itertools;
use std::collections::HashMap;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    /// As it is written. That of a method of anything but `self` is empty.
    path: String,
    /// Nothing if a `use` in a function around the call may give names other meanings than they have there.
    module: Option<Vec<String>>,
}

impl Call {
    /// `keyword` is the `fn` of the caller.
    pub fn new(path: &str, keyword: Spot, sources: &Sources) -> Self {
        let (outline, tokens) = (&sources[keyword.file].outline, &sources[keyword.file].tokens);
        let around = outline.declarations_at(keyword.offset).map(|index| &outline.declarations[index]);
        let functions = around.filter(|outer| matches!(outer.item, Item::Function(_))).collect_vec();
        let has_import = functions
            .iter()
            .any(|outer| (outer.keyword..tokens.index_at(outer.bytes.end - 1)).any(|index| tokens.at(index) == "use"));
        let module = (functions.len() == 1 && !has_import).then(|| sources.module_at(keyword));
        Self { path: path.to_owned(), module: module.map(|module| module.into_iter().map(str::to_owned).collect()) }
    }
}

/// A run's functions, by their own names.
pub struct Callees(HashMap<String, Vec<FunctionId>>);

impl Callees {
    pub fn of(run: &Run) -> Self {
        let names = run.function_ids().flat_map(|id| {
            let of_expansions = run[id].expansions.iter().filter_map(|name| name.rsplit("::").next());
            of_expansions.chain([run[id].own_name()]).unique().map(move |name| (name.to_owned(), id))
        });
        Self(names.into_group_map())
    }

    pub fn named_by(&self, call: &Call, caller: FunctionId, run: &Run) -> Option<FunctionId> {
        let (qualifier, name) = call.path.rsplit_once("::").unwrap_or(("", &call.path));
        let (caller, namesakes) = (&run[caller], self.0.get(name)?.iter().copied());
        if qualifier == "Self" {
            let is_own = |id: &FunctionId| run[*id].place.file == caller.place.file && run[*id].owner == caller.owner;
            return namesakes.filter(is_own).exactly_one().ok().filter(|_| caller.owner.is_some());
        }
        // A function inside the caller hides one beside it.
        let paths = [format!("{}::{}", caller.path, call.path), absolute(call.module.as_ref()?, &call.path)];
        let at =
            |path: &String| namesakes.clone().filter(|id| without_arguments(&run[*id].path) == *path).collect_vec();
        paths.iter().map(at).find(|found| !found.is_empty())?.into_iter().exactly_one().ok()
    }
}

fn absolute(module: &[String], path: &str) -> String {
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
fn without_arguments(path: &str) -> String {
    let (before, after) = (path.split_once('<').map(|(before, _)| before), path.rsplit_once('>'));
    before.zip(after).map_or_else(|| path.to_owned(), |(before, (_, after))| format!("{before}{after}"))
}
