//! Evaluates `cfg` and `cfg_attr`. On methods, statements, arms and variants, rustc passes them to a macro unevaluated.

use super::attribute::Meta;
use super::tokens::split_at_commas;
use proc_macro2::TokenTree;
use std::collections::BTreeSet;

/// The `cfg` options of the crate being compiled, as `rustc --print cfg` writes them.
pub struct Config {
    options: BTreeSet<String>,
}

/// Whether a piece of code is compiled, by its `cfg` attributes. The strictest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Absent,
    /// It is compiled now, and would not be without `cfg(test)`.
    OnlyInTests,
    Present,
}

/// The value to give `test` in a predicate.
#[derive(Clone, Copy)]
enum TestOption {
    AsBuilt,
    Unset,
}

impl Config {
    pub fn new(options: Vec<String>) -> Self {
        Self { options: options.into_iter().collect() }
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.contains(option)
    }

    /// The attributes that `meta` stands for: itself or, for a `cfg_attr` whose predicate holds, those inside it.
    pub fn expand_cfg_attr(&self, meta: Meta) -> Vec<Meta> {
        if !meta.has_path(&["cfg_attr"]) {
            return vec![meta];
        }
        match meta.argument_list().split_first() {
            Some((predicate, inner)) if self.holds(predicate, TestOption::AsBuilt) => {
                inner.iter().flat_map(|tokens| self.expand_cfg_attr(Meta::parse(tokens))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `attributes` must have been through [`Self::expand_cfg_attr`].
    pub fn presence(&self, attributes: &[Meta]) -> Presence {
        let predicates = attributes.iter().filter(|meta| meta.has_path(&["cfg"])).flat_map(Meta::argument_list);
        predicates.map(|predicate| self.presence_under(&predicate)).min().unwrap_or(Presence::Present)
    }

    /// Whether code with these attributes is compiled, and not only for tests. Only such code has goals.
    pub fn is_present(&self, attributes: &[syn::Attribute]) -> bool {
        if attributes.is_empty() {
            return true;
        }
        let written = attributes.iter().filter_map(Meta::from_syn);
        let expanded: Vec<_> = written.flat_map(|meta| self.expand_cfg_attr(meta)).collect();
        self.presence(&expanded) == Presence::Present
    }

    fn presence_under(&self, predicate: &[TokenTree]) -> Presence {
        if !self.holds(predicate, TestOption::AsBuilt) {
            Presence::Absent
        } else if !self.holds(predicate, TestOption::Unset) {
            Presence::OnlyInTests
        } else {
            Presence::Present
        }
    }

    fn holds(&self, predicate: &[TokenTree], test: TestOption) -> bool {
        match predicate {
            [TokenTree::Ident(name)] => match (name.to_string().trim_start_matches("r#"), test) {
                ("test", TestOption::Unset) => false,
                ("true", _) => true,
                (name, _) => self.has(name),
            },
            [TokenTree::Ident(name), TokenTree::Punct(_), TokenTree::Literal(value)] => {
                let syn::Lit::Str(value) = syn::Lit::new(value.clone()) else { return false };
                self.has(&format!("{name}=\"{}\"", value.value()))
            }
            [TokenTree::Ident(operator), TokenTree::Group(operands)] => {
                let operands = split_at_commas(operands.stream());
                let holds = |operand: &Vec<TokenTree>| self.holds(operand, test);
                match operator.to_string().as_str() {
                    "all" => operands.iter().all(holds),
                    "any" => operands.iter().any(holds),
                    // `not`, which is the only other operator.
                    _ => !operands.iter().any(holds),
                }
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{build, item};

    #[test]
    fn presence_follows_the_strictest_attribute() {
        let config = build().config;
        for (attributes, expected) in [
            ("#[inline]", Presence::Present),
            ("#[cfg(any(windows, feature = \"on\"))] #[cfg(true)]", Presence::Present),
            ("#[cfg(any(test, unix))]", Presence::Present),
            ("#[cfg_attr(windows, cfg(false))]", Presence::Present),
            ("#[cfg(unix)] #[cfg(all(unix, test))]", Presence::OnlyInTests),
            ("#[cfg(test)] #[cfg(feature = \"off\")]", Presence::Absent),
            ("#[cfg(not(test))]", Presence::Absent),
            ("#[cfg_attr(unix, inline, cfg_attr(test, cfg(false)))]", Presence::Absent),
        ] {
            let written = item(&format!("{attributes} fn f() {{}}")).attributes;
            let expanded: Vec<_> = written.iter().flat_map(|written| config.expand_cfg_attr(written.meta())).collect();
            assert_eq!(config.presence(&expanded), expected, "{attributes}");
        }
    }
}
