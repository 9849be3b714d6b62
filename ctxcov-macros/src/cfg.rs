//! Evaluates `cfg` on methods, statements, arms and variants, which reaches a macro unevaluated.

use crate::attribute::{Meta, split_at_commas};
use proc_macro2::TokenTree;
use std::collections::BTreeSet;

/// The options of the crate being compiled, as `rustc --print cfg` writes them.
pub struct Config {
    options: BTreeSet<String>,
}

/// What `cfg` attributes make of a piece of code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Absent,
    OnlyInTests,
    Present,
}

impl Config {
    pub fn new(options: &str) -> Self {
        Self { options: options.lines().map(str::to_owned).collect() }
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.contains(option)
    }

    pub fn holds(&self, predicate: &[TokenTree]) -> bool {
        self.evaluate(predicate, self.has("test"))
    }

    /// `attributes` must have had `cfg_attr` evaluated.
    pub fn presence<'a>(&self, attributes: impl IntoIterator<Item = &'a Meta>) -> Presence {
        let predicates = attributes.into_iter().filter(|meta| meta.is(&["cfg"])).flat_map(Meta::list);
        let each = predicates.map(|predicate| match (self.holds(&predicate), self.evaluate(&predicate, false)) {
            (false, _) => Presence::Absent,
            (true, false) => Presence::OnlyInTests,
            (true, true) => Presence::Present,
        });
        each.min().unwrap_or(Presence::Present)
    }

    /// As [`Self::presence`], for attributes that syn parsed.
    pub fn presence_of(&self, attributes: &[syn::Attribute]) -> Presence {
        let lists = attributes.iter().filter_map(|attribute| {
            let list = attribute.meta.require_list().ok()?;
            let name = list.path.get_ident()?;
            Some(Meta { path: vec![name.to_string()], arguments: list.tokens.clone(), span: name.span() })
        });
        self.presence(&lists.flat_map(|meta| meta.effective(self)).collect::<Vec<_>>())
    }

    fn evaluate(&self, predicate: &[TokenTree], testing: bool) -> bool {
        match predicate {
            [TokenTree::Ident(name)] => match name.to_string().trim_start_matches("r#") {
                "test" => testing,
                "true" => true,
                name => self.has(name),
            },
            [TokenTree::Ident(name), TokenTree::Punct(_), TokenTree::Literal(value)] => {
                matches!(syn::Lit::new(value.clone()), syn::Lit::Str(value) if self.has(&format!("{name}=\"{}\"", value.value())))
            }
            [TokenTree::Ident(operator), TokenTree::Group(operands)] => {
                let operands = split_at_commas(operands.stream());
                let mut values = operands.iter().map(|operand| self.evaluate(operand, testing));
                match operator.to_string().as_str() {
                    "all" => values.all(|value| value),
                    "any" => values.any(|value| value),
                    _ => !values.any(|value| value),
                }
            }
            _ => false,
        }
    }
}
