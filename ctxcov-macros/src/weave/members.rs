//! The members of an impl or trait.

use super::arguments::WeaveArguments;
use super::expansion::Expansion;
use super::function;
use super::scope::Scope;
use crate::syntax::attribute::Meta;
use crate::syntax::cfg::{Config, Presence};
use crate::syntax::grouping::Parenthesise;
use crate::syntax::item::{Item, ItemKind, ItemList};
use crate::syntax::spelling::unraw;
use crate::syntax::tokens::as_group;
use ctxcov_protocol::annotation::LIBRARY;
use proc_macro2::{Delimiter, TokenStream};
use quote::ToTokens;
use syn::visit_mut::VisitMut;

pub struct Members {
    inner_attributes: TokenStream,
    list: Vec<Member>,
}

struct Member {
    item: Item,
    /// The arguments of the `weave` attribute that was taken off the item.
    arguments: Option<WeaveArguments>,
    is_compiled: bool,
    /// Whether it has an attribute that may be a macro, which could add or rename methods.
    has_unknown_attribute: bool,
}

impl Members {
    pub fn parse(config: &Config, body: TokenStream) -> Self {
        let ItemList { inner_attributes, items } = ItemList::parse(body);
        Self { inner_attributes, list: items.into_iter().map(|item| Member::new(config, item)).collect() }
    }

    /// The methods that `cfg` leaves.
    pub fn methods(&self) -> impl Iterator<Item = &Item> {
        self.compiled().map(|member| &member.item).filter(|item| item.kind() == ItemKind::Function)
    }

    pub fn method_names(&self) -> Vec<String> {
        self.methods().filter_map(Item::name).map(|name| unraw(&name)).collect()
    }

    /// Whether a macro may add or rename methods, so that only the expanded source can list them.
    pub fn may_gain_methods(&self) -> bool {
        self.compiled().any(|member| member.item.kind() == ItemKind::MacroCall || member.has_unknown_attribute)
    }

    /// Weaves the methods now, before an attribute such as `#[async_trait]` rewrites them.
    pub fn weave(self, expansion: &mut Expansion, scope: &Scope) -> TokenStream {
        let mut woven = self.inner_attributes;
        for Member { item, arguments, is_compiled, .. } in self.list {
            woven.extend(match (item.kind(), arguments) {
                (ItemKind::Function, Some(arguments)) if is_compiled => {
                    function::weave(expansion, &arguments, scope, item)
                }
                (ItemKind::MacroCall, _) if is_compiled => scope.with_markers(item.into_token_stream()),
                (ItemKind::Other, _) => with_grouping_kept(item),
                _ => item.into_token_stream(),
            });
        }
        woven
    }

    fn compiled(&self) -> impl Iterator<Item = &Member> {
        self.list.iter().filter(|member| member.is_compiled)
    }
}

impl Member {
    fn new(config: &Config, mut item: Item) -> Self {
        let arguments = WeaveArguments::take_from(&mut item);
        let attributes: Vec<_> =
            item.attributes.iter().flat_map(|attribute| config.expand_cfg_attr(attribute.meta())).collect();
        Self {
            item,
            arguments,
            is_compiled: config.presence(&attributes) != Presence::Absent,
            has_unknown_attribute: !attributes.iter().all(is_known),
        }
    }
}

fn is_known(attribute: &Meta) -> bool {
    const BUILT_IN: &[&str] =
        &["allow", "cfg", "cold", "deprecated", "doc", "expect", "inline", "must_use", "track_caller"];
    attribute.path.first().is_some_and(|first| BUILT_IN.contains(&first.as_str()) || first == LIBRARY)
}

/// Puts parentheses around the `$e` in an associated `const N: u32 = 2 * $e;`.
fn with_grouping_kept(item: Item) -> TokenStream {
    let has_fragment = item.tokens.iter().any(|token| as_group(token, Delimiter::None).is_some());
    let tokens = item.into_token_stream();
    if has_fragment && let Ok(mut constant) = syn::parse2::<syn::ImplItemConst>(tokens.clone()) {
        Parenthesise.visit_impl_item_const_mut(&mut constant);
        return constant.into_token_stream();
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{build, item, pretty, tokens};
    use proc_macro2::Group;

    #[test]
    fn a_macro_call_or_an_unknown_attribute_may_add_methods() {
        let may_gain_methods = |body| Members::parse(&build().config, tokens(body)).may_gain_methods();
        assert!(may_gain_methods("getters!();"));
        assert!(may_gain_methods("#[delegate] fn f() {}"));
        assert!(!may_gain_methods("#[inline] #[ctxcov::skip] fn f() {} #[cfg(windows)] getters!();"));
    }

    #[test]
    fn a_fragment_in_a_constant_gains_parentheses() {
        let mut constant = item("const N: u8 = 2 * ;");
        constant.tokens.insert(constant.tokens.len() - 1, Group::new(Delimiter::None, tokens("1 + 2")).into());
        assert_eq!(pretty(with_grouping_kept(constant)), "const N: u8 = 2 * (1 + 2);");
    }
}
