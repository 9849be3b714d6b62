//! Finds the functions that `#[ctxcov::context(..)]` attributes name. They get no goals and no mutants.

use crate::source::{DeclarationId, Item, Location, Sources};
use std::cmp::Reverse;
use std::collections::BTreeSet;

pub fn context_functions(sources: &Sources) -> BTreeSet<DeclarationId> {
    let mut functions = BTreeSet::new();
    for file in sources.ids() {
        for (offset, path) in &sources[file].outline.context_functions {
            functions.extend(resolve(sources, path, Location { file, offset: *offset }));
        }
    }
    functions
}

/// The function that `path` most likely means. Candidates have no parameters, and are named as the path's last segment.
fn resolve(sources: &Sources, path: &[String], attribute: Location) -> Option<DeclarationId> {
    let (name, qualifiers) = path.split_last()?;
    let attribute_module = sources.module_at(attribute);
    let namesakes = sources.product_declarations().filter(|(_, declaration)| {
        declaration.name.known() == Some(name)
            && matches!(&declaration.item, Item::Function(function) if function.parameters.is_empty())
    });
    let likeliest = namesakes.max_by_key(|(id, declaration)| {
        let module = sources.module_at(sources.keyword(*id));
        let owner = declaration.parent.and_then(|index| sources[DeclarationId { index, ..*id }].name.known());
        let fits_qualifier = qualifiers.last().is_some_and(|qualifier| {
            owner.or(module.last().copied()) == Some(qualifier) || qualifier == "crate" && module.len() == 1
        });
        let shared_modules = module.iter().zip(&attribute_module).take_while(|(one, other)| one == other).count();
        (fits_qualifier, shared_modules, Reverse(module.len()))
    });
    likeliest.map(|(id, _)| id)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::sources;

    /// The body of the function that `path` is taken to mean in module `a`.
    fn body_of(path: &str) -> String {
        let source = format!(
            "fn mode() {{ root }} mod b {{ fn mode() {{ in_b }} }} impl T {{ fn mode(x: u8) {{ has_parameter }} }}
            mod a {{ fn mode() {{ in_a }} #[ctxcov::context({path})] fn user() {{}} }}"
        );
        let sources = sources(&[("lib.rs", &source)]);
        let found = Vec::from_iter(context_functions(&sources));
        assert_eq!(found.len(), 1);
        source[sources[found[0]].bytes.clone()].replace("fn mode() ", "")
    }

    #[test]
    fn a_path_means_the_nearest_function_that_fits_it() {
        assert_eq!(body_of("mode"), "{ in_a }");
        assert_eq!(body_of("crate::b::mode"), "{ in_b }");
        assert_eq!(body_of("crate::mode"), "{ root }");
    }
}
