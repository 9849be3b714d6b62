//! Names each function, and its owner: the type or trait that it is a method of.

use super::measured::MeasuredCopy;
use crate::collect::compiled::Compiled;
use crate::collect::names::{self, Naming};
use crate::run::Run;
use crate::source::{DeclarationId, Item};
use ctxcov_protocol::manifest;
use itertools::Itertools;
use std::collections::HashMap;

/// The path that a function's ids come from.
///
/// A function in a macro gets its path from the macro, as in `app::getter!::name`. Adding a call of the macro then
/// changes no id.
pub fn path(record: &manifest::Function, id: DeclarationId, compiled: &Compiled) -> String {
    let file = &compiled.sources[id.file];
    let declaration = &compiled.sources[id];
    let naming = naming_of_copy(record, id, compiled);
    let Some(definition) = declaration.macro_definition else { return naming.path() };
    let macro_name = &file.outline.macro_definitions[definition].name;
    // In `fn $name`, the metavariable's name is two tokens after the keyword.
    let name = declaration.name.known().unwrap_or(file.tokens.at(declaration.keyword + 2));
    format!("{}::{macro_name}!::{name}", naming.module.join("::"))
}

/// For each of the run's functions in order, the copies that its name comes from. There is at least one. Copies in
/// test code count only if there are no others.
pub fn name_giving_copies<'m, 'a>(measured: &'m [MeasuredCopy<'a>]) -> Vec<Vec<&'m MeasuredCopy<'a>>> {
    let function_count = measured.iter().map(|copy| copy.function.index() + 1).max().unwrap_or(0);
    let mut by_function = vec![Vec::new(); function_count];
    for copy in measured {
        by_function[copy.function.index()].push(copy);
    }
    for copies in &mut by_function {
        if copies.iter().any(|copy| copy.is_product()) {
            copies.retain(|copy| copy.is_product());
        }
    }
    by_function
}

/// Fills in the `name`, `owner` and `expansions` of every function.
pub fn name_functions(measured: &[MeasuredCopy], compiled: &Compiled, run: &mut Run) {
    let copies_by_function = name_giving_copies(measured);
    let namings = copies_by_function.iter().map(|copies| naming_of_function(copies, compiled)).collect_vec();
    let shortest_names = names::shortest(&namings);
    let owner_prefixes = owner_prefixes(&copies_by_function, compiled);
    for (index, name) in shortest_names.into_iter().enumerate() {
        let copies = &copies_by_function[index];
        let prefix = &owner_prefixes[index];
        let function = &mut run.functions[index];
        // Only a plain name gets the owner's prefix. Any longer name is unique already.
        function.name = if name == namings[index].plain { format!("{prefix}{name}") } else { name };
        function.owner = combined_owner(copies).map(|owner| format!("{prefix}{owner}"));
        let expansions = copies.iter().map(|copy| naming_of_copy(copy.record, copy.declaration, compiled).plain);
        let expansions = expansions.unique().collect_vec();
        if expansions.len() > 1 {
            function.expansions = expansions;
        }
    }
}

fn naming_of_copy(record: &manifest::Function, id: DeclarationId, compiled: &Compiled) -> Naming {
    let scope = scope_of(id, compiled);
    Naming::of_function(scope, record.owner.as_deref(), record.implemented_trait.as_deref(), &record.name)
}

/// One naming for all copies, such as `{Square, Circle}::area`.
fn naming_of_function(copies: &[&MeasuredCopy], compiled: &Compiled) -> Naming {
    let scope = scope_of(copies[0].declaration, compiled);
    let owner = combined_owner(copies);
    let implemented = names::combined(copies.iter().filter_map(|copy| copy.record.implemented_trait.as_deref()));
    let name = names::combined(copies.iter().map(|copy| copy.record.name.as_str())).unwrap_or_default();
    Naming::of_function(scope, owner.as_deref(), implemented.as_deref(), &name)
}

fn combined_owner(copies: &[&MeasuredCopy]) -> Option<String> {
    names::combined(copies.iter().filter_map(|copy| copy.record.owner.as_deref()))
}

/// The crate, modules and functions that a function is inside, outermost first.
fn scope_of(id: DeclarationId, compiled: &Compiled) -> Vec<String> {
    let outline = &compiled.sources[id.file].outline;
    let keyword = compiled.sources.keyword(id);
    let enclosing = outline.declarations_at(keyword.offset).skip(1).map(|index| &outline.declarations[index]);
    // The function's own impl or trait is left out, because the function's name already includes its owner.
    let enclosing = enclosing.skip_while(|outer| !matches!(outer.item, Item::Function(_)));
    let innermost_first = enclosing.filter_map(|outer| outer.name.known()).collect_vec();
    let mut scope = compiled.module_at(keyword);
    scope.extend(innermost_first.into_iter().rev().map(str::to_owned));
    scope
}

/// A type or trait of the workspace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct DeclaredOwner<'a> {
    name: &'a str,
    module: &'a [String],
}

/// For each name of a type or trait, the modules that declare one with that name.
type ModulesByName<'a> = HashMap<&'a str, Vec<Vec<String>>>;

/// For each function, what to put before its owner. It is `a::` for a method of `a::Door` if there is also a
/// `b::Door`, and empty if the owner's name is enough.
fn owner_prefixes(copies_by_function: &[Vec<&MeasuredCopy>], compiled: &Compiled) -> Vec<String> {
    let modules_by_name = types_and_traits(compiled);
    let owners = copies_by_function.iter().map(|copies| ambiguous_owner(copies, &modules_by_name, compiled));
    let owners = owners.collect_vec();
    let distinct = owners.iter().flatten().unique().collect_vec();
    let namings = distinct.iter().map(|owner| Naming::simple(owner.module.to_vec(), owner.name)).collect_vec();
    let shortest_names: HashMap<_, _> = distinct.into_iter().zip(names::shortest(&namings)).collect();
    let prefix_of = |owner: &DeclaredOwner| Some(shortest_names[owner].strip_suffix(owner.name)?.to_owned());
    owners.iter().map(|owner| owner.as_ref().and_then(prefix_of).unwrap_or_default()).collect()
}

fn types_and_traits<'a>(compiled: &Compiled<'a>) -> ModulesByName<'a> {
    let declared = compiled.sources.product_declarations().filter_map(|(id, declaration)| match declaration.item {
        Item::Type { .. } | Item::Trait { .. } => {
            Some((declaration.name.known()?, compiled.module_at(compiled.sources.keyword(id))))
        }
        _ => None,
    });
    declared.unique().into_group_map()
}

/// Picks a function's owner among types and traits that share its name: the one whose module is nearest to the
/// function. `None` if the name is unique, if two are equally near, or if the copies have different owners.
fn ambiguous_owner<'a>(
    copies: &[&'a MeasuredCopy],
    modules_by_name: &'a ModulesByName,
    compiled: &Compiled,
) -> Option<DeclaredOwner<'a>> {
    let first = copies[0];
    let owner = first.record.owner.as_ref()?;
    if copies.iter().filter_map(|copy| copy.record.owner.as_ref()).any(|other| other != owner) {
        return None;
    }
    let name = owner.split('<').next()?;
    let modules = modules_by_name.get(name).filter(|modules| modules.len() > 1)?;
    let own_module = compiled.module_at(compiled.sources.keyword(first.declaration));
    let nearest = modules.iter().max_set_by_key(|module| {
        let shared_segments = module.iter().zip(&own_module).take_while(|(one, other)| one == other).count();
        let encloses_function = shared_segments == module.len();
        (shared_segments, encloses_function)
    });
    let module = nearest.into_iter().exactly_one().ok()?;
    Some(DeclaredOwner { name, module })
}
