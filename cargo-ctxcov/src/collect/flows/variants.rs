//! Tells an enum's variant from a struct or a constant. The macro sees one function, where `Left(1)` and `Point(1)`
//! look alike, so it records both as constructors.

use crate::source::{Item, Location, Sources};
use std::collections::HashSet;

pub struct VariantNames {
    /// The prelude's variants and the words in the bodies of the workspace's enums, minus the names of structs.
    variants: HashSet<String>,
    /// The names of the workspace's types other than enums. A name that an enum also has is left out.
    structs: HashSet<String>,
}

impl VariantNames {
    pub fn new(sources: &Sources) -> Self {
        let mut variants = HashSet::from(["Ok", "Err", "Some", "None"]);
        let mut enums = HashSet::new();
        let mut structs = HashSet::new();
        for (id, declaration) in sources.product_declarations() {
            match declaration.item {
                Item::Type { is_enum: true, .. } => {
                    enums.extend(declaration.name.known());
                    let tokens = &sources[id.file].tokens;
                    if let Some(brace) = tokens.siblings(declaration.keyword).find(|index| tokens.at(*index) == "{") {
                        variants.extend(tokens.siblings(brace + 1).map(|index| tokens.at(index)));
                    }
                }
                Item::Type { .. } => structs.extend(declaration.name.known()),
                _ => {}
            }
        }
        Self {
            variants: variants.difference(&structs).map(|name| name.to_string()).collect(),
            structs: structs.difference(&enums).map(|name| name.to_string()).collect(),
        }
    }

    /// The name at `location`, if it names a variant.
    ///
    /// `Side::Left` is taken for a variant unless `Side` is a struct, so that other crates' enums count. A bare `Left`
    /// must be a known variant.
    pub fn variant_at<'a>(&self, location: Location, sources: &'a Sources) -> Option<&'a str> {
        let tokens = &sources[location.file].tokens;
        let index = tokens.index_at(location.offset);
        let name = tokens.at(index);
        // `::` is two tokens.
        let qualifier = (index > 2 && tokens.spells(index - 2, "::")).then(|| tokens.at(index - 3));
        let type_name = qualifier.filter(|token| token.starts_with(char::is_uppercase) || *token == ">");
        let is_variant = match type_name {
            Some(type_name) => !self.structs.contains(type_name),
            None => self.variants.contains(name),
        };
        is_variant.then_some(name)
    }
}
