//! Finds, by a type's name, the code outside its impls that decides whether it keeps its laws.

use crate::source::{Declaration, DeclarationId, Item, Sources};

/// The declarations of the type in a package. Their derives take part in the laws.
pub fn declarations(sources: &Sources, package: &str, type_name: &str) -> Vec<DeclarationId> {
    let is_the_type =
        |each: &Declaration| matches!(each.item, Item::Type { .. }) && each.name.known() == Some(type_name);
    in_package(sources, package).filter(|(_, each)| is_the_type(each)).map(|(id, _)| id).collect()
}

/// The functions of a package that name the type. Those of an iterator or a stream are the ones that set it up.
pub fn makers(sources: &Sources, package: &str, type_name: &str) -> Vec<DeclarationId> {
    let names_the_type = |id: DeclarationId, function: &Declaration| {
        let tokens = &sources[id.file].tokens;
        (function.keyword..tokens.index_at(function.bytes.end)).any(|index| tokens.at(index) == type_name)
    };
    let functions = in_package(sources, package).filter(|(_, each)| matches!(each.item, Item::Function(_)));
    functions.filter(|(id, function)| names_the_type(*id, function)).map(|(id, _)| id).collect()
}

fn in_package<'a>(sources: &'a Sources, package: &'a str) -> impl Iterator<Item = (DeclarationId, &'a Declaration)> {
    sources.product_declarations().filter(move |(id, _)| sources[id.file].package() == package)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_has_its_declaration_and_the_functions_that_name_it() {
        let source = "struct Iter; struct Bag;
            impl Bag { fn iter(&self) -> Iter { make() } fn len(&self) -> usize { 0 } }
            impl IntoIterator for Bag { type IntoIter = Iter; fn into_iter(self) -> Self::IntoIter { Iter } }";
        let sources = crate::source::tests::sources(&[("lib.rs", source)]);
        let package = sources.files[0].package();
        let names = |ids: Vec<DeclarationId>| Vec::from_iter(ids.iter().map(|id| sources[*id].name.known().unwrap()));
        assert_eq!(names(declarations(&sources, package, "Iter")), ["Iter"]);
        assert_eq!(names(makers(&sources, package, "Iter")), ["iter", "into_iter"]);
        assert_eq!(makers(&sources, "another", "Iter"), []);
    }
}
