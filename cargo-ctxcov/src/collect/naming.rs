//! Names each function, and the type or trait that it belongs to.

use super::Collector;
use super::functions::Measured;
use super::names::{self, Naming};
use crate::source::{DeclarationId, Item};
use ctxcov_protocol::manifest;
use itertools::Itertools;
use std::collections::HashMap;

impl Collector<'_> {
    pub(super) fn name_functions(&mut self, measured: &[Measured]) {
        let by_function = measured.iter().into_group_map_by(|copy| copy.function);
        let mut namings = Vec::new();
        let mut owners = Vec::new();
        for function in self.assembler.run.function_ids() {
            // Those that tests wrote name it only if nothing else does.
            let copies = by_function[&function].iter().max_set_by_key(|copy| copy.is_product);
            let (declaration, first) = (copies[0].declaration, copies[0].record);
            let owner = names::one_of(copies.iter().filter_map(|copy| copy.record.owner.as_deref()));
            let name = names::one_of(copies.iter().map(|copy| copy.record.name.as_str())).unwrap_or_default();
            let implemented = names::one_of(copies.iter().filter_map(|copy| copy.record.implemented_trait.as_deref()));
            namings.push(Naming::of_function(
                self.module_of(declaration),
                owner.as_deref(),
                implemented.as_deref(),
                &name,
            ));
            let expansions =
                copies.iter().map(|copy| self.naming(declaration, copy.record).plain).unique().collect_vec();
            let is_one_type = owner == first.owner;
            owners.push(owner.map(|owner| (owner, Some(declaration).filter(|_| is_one_type))));
            if expansions.len() > 1 {
                self.assembler.run.functions[function.index()].expansions = expansions;
            }
        }
        let prefixes = self.owner_prefixes(&owners);
        for (index, name) in names::shortest(&namings).into_iter().enumerate() {
            let function = &mut self.assembler.run.functions[index];
            let prefix = prefixes.get(&index).map_or("", String::as_str);
            function.owner = owners[index].as_ref().map(|(owner, _)| format!("{prefix}{owner}"));
            function.name = if name == namings[index].plain { format!("{prefix}{name}") } else { name };
        }
    }

    /// By a function's index, the modules to put before its owner where two types or traits have that name.
    fn owner_prefixes(&self, owners: &[Option<(String, Option<DeclarationId>)>]) -> HashMap<usize, String> {
        let declared = self.sources.product_declarations().filter_map(|(id, declaration)| {
            let name = declaration
                .name
                .known()
                .filter(|_| matches!(declaration.item, Item::Type { .. } | Item::Trait { .. }))?;
            Some((name, self.module_at(self.sources.keyword(id))))
        });
        let declared = declared.unique().into_group_map();
        let homes = owners.iter().enumerate().filter_map(|(index, owner)| {
            let (owner, declaration) = owner.as_ref()?;
            let name = owner.split('<').next()?;
            let modules = declared.get(name).filter(|modules| modules.len() > 1)?;
            let here = self.module_at(self.sources.keyword((*declaration)?));
            let shared =
                |module: &Vec<String>| module.iter().zip(&here).take_while(|(one, other)| one == other).count();
            let nearest = modules.iter().max_set_by_key(|module| (shared(module), shared(module) == module.len()));
            Some((index, (name, nearest.into_iter().exactly_one().ok()?)))
        });
        let homes = homes.collect_vec();
        let types = homes.iter().map(|(_, home)| *home).unique().collect_vec();
        let namings = types.iter().map(|(name, module)| Naming::simple(module.to_vec(), name)).collect_vec();
        let shortest: HashMap<_, _> = types.into_iter().zip(names::shortest(&namings)).collect();
        let prefix =
            |home @ (name, _): (&str, &Vec<String>)| shortest[&home].strip_suffix(name).unwrap_or_default().to_owned();
        homes.iter().map(|(index, home)| (*index, prefix(*home))).collect()
    }

    /// With the functions that it is inside.
    fn module_of(&self, id: DeclarationId) -> Vec<String> {
        let (outline, keyword) = (&self.sources[id.file].outline, self.sources.keyword(id));
        let mut module = self.module_at(keyword);
        let around = outline.declarations_at(keyword.offset).skip(1).map(|index| &outline.declarations[index]);
        let functions_around =
            around.skip_while(|outer| !matches!(outer.item, Item::Function(_))).filter_map(|outer| outer.name.known());
        module.extend(functions_around.map(str::to_owned).collect_vec().into_iter().rev());
        module
    }

    /// Of one expansion.
    pub(super) fn naming(&self, id: DeclarationId, record: &manifest::Function) -> Naming {
        Naming::of_function(
            self.module_of(id),
            record.owner.as_deref(),
            record.implemented_trait.as_deref(),
            &record.name,
        )
    }
}
