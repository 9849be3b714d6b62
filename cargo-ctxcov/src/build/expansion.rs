//! Reads the crate as rustc prints it once all macros are expanded.
//!
//! ctxcov finds functions and impls among the source's tokens, so it misses any that a user's macro hides. In this
//! pass, ctxcov's macro only marks the items that it is given. An item with no mark was therefore missed, or is not the
//! crate's own.

use crate::source::{Item, Name, Tokens};
use ctxcov_protocol::ids::ImplId;
use ctxcov_protocol::names::{HIDDEN_PREFIX, MARK};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExpandedCrate {
    /// The names of each impl's methods. A macro call in an impl may override a provided method. The impl then never
    /// runs the provided body, so that pairing must not become a goal.
    pub impl_methods: BTreeMap<ImplId, Vec<String>>,
    /// The functions and impls that have no mark, except those that a derive wrote.
    pub unmarked: Vec<Unmarked>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Unmarked {
    /// The path of the item's module, without the crate's name.
    pub module: Vec<String>,
    pub item: UnmarkedItem,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum UnmarkedItem {
    Function { name: String },
    Impl { trait_name: String, type_name: Option<String> },
}

impl ExpandedCrate {
    pub fn read(tokens: &Tokens) -> Self {
        let outline = crate::source::outline_of(tokens);
        let mark = format!("{MARK:?}");
        let has = |bytes: std::ops::Range<usize>, word: &str| tokens.text.as_str()[bytes].contains(word);
        let attributes = |index: usize| {
            let declaration = &outline.declarations[index];
            declaration.bytes.start..tokens.start(declaration.keyword)
        };
        let mut expanded = Self { impl_methods: impl_methods(tokens), unmarked: Vec::new() };
        for (index, declaration) in outline.declarations.iter().enumerate() {
            let offset = tokens.start(declaration.keyword);
            let is_derived =
                outline.declarations_at(offset).any(|around| has(attributes(around), "automatically_derived"));
            // rustc also prints macro definitions. The functions in them are only templates.
            if is_derived || declaration.is_in_macro() {
                continue;
            }
            let item = match (&declaration.item, declaration.name.known()) {
                (Item::Function(_), Some(name))
                    if !has(declaration.bytes.clone(), &mark) && !name.starts_with("__") =>
                {
                    UnmarkedItem::Function { name: name.to_owned() }
                }
                (Item::Impl { implemented: Some(Name::Known(name)), is_standard_trait: false }, type_name)
                    if !has(attributes(index), &mark) =>
                {
                    UnmarkedItem::Impl { trait_name: name.clone(), type_name: type_name.map(str::to_owned) }
                }
                _ => continue,
            };
            let module = outline.inline_modules_at(offset).map(|module| module.name.clone()).collect();
            expanded.unmarked.push(Unmarked { module, item });
        }
        expanded
    }
}

fn impl_methods(tokens: &Tokens) -> BTreeMap<ImplId, Vec<String>> {
    let bodies = (0..tokens.len()).filter(|index| tokens.at(*index) == "{").filter_map(|brace| {
        let functions = tokens.siblings(brace + 1).filter(|index| tokens.at(*index) == "fn");
        let hidden = functions.clone().find(|index| tokens.at(index + 1).starts_with(HIDDEN_PREFIX))?;
        let body = tokens.siblings(hidden).find(|index| tokens.at(*index) == "{")?;
        let id = tokens.at(body + 1).strip_suffix("u64")?.parse().ok()?;
        Some((ImplId(id), functions.filter_map(|index| tokens.word(index + 1)).map(str::to_owned).collect()))
    });
    bodies.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> ExpandedCrate {
        ExpandedCrate::read(&Tokens::lex(text).unwrap())
    }

    #[test]
    fn only_an_impls_own_methods_are_listed() {
        let text =
            "impl A for B { fn r#one() { fn nested() {} } type F = fn(u8); fn __ctxcov_5(&self) -> u64 { 77u64 } }
            impl B { fn two() {} }";
        assert_eq!(
            read(text).impl_methods,
            BTreeMap::from([(ImplId(77), vec!["one".to_owned(), "__ctxcov_5".to_owned()])])
        );
    }

    #[test]
    fn what_has_no_mark_is_listed_unless_a_derive_wrote_it() {
        let text = r#"
            fn seen() { "__ctxcov_marked"; }
            #[doc = "__ctxcov_marked"] impl Item for A {}
            #[automatically_derived] impl Clone for A { fn clone(&self) {} }
            macro_rules! make { () => { fn template() {} } }
            mod inner { fn missed() {} impl Item for B {} }"#;
        let in_inner = |item| Unmarked { module: vec!["inner".to_owned()], item };
        let expected = [
            in_inner(UnmarkedItem::Function { name: "missed".into() }),
            in_inner(UnmarkedItem::Impl { trait_name: "Item".into(), type_name: Some("B".into()) }),
        ];
        assert_eq!(read(text).unmarked, expected);
    }
}
