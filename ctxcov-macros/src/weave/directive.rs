//! What the subcommand tells the macro about one item: `#[weave("word key=value:value ...")]`.

use crate::attribute::{Meta, split_at_commas};
use crate::item::Item;
use crate::manifest::id_of;
use proc_macro2::TokenStream;

#[derive(Clone, Default)]
pub struct Directive {
    pub words: Vec<String>,
    /// The annotations of the modules around the item, outermost first.
    pub handed_down: Vec<Meta>,
}

impl Directive {
    pub fn parse(arguments: TokenStream) -> Self {
        let mut parts = split_at_commas(arguments).into_iter();
        let text = parts.next().and_then(|first| Some(first.first()?.to_string())).unwrap_or_default();
        Self {
            words: text.trim_matches('"').split_whitespace().map(str::to_owned).collect(),
            handed_down: parts.map(|tokens| Meta::parse(&tokens)).collect(),
        }
    }

    /// Takes the `weave` attributes off a method, and gives what the first one says.
    pub fn take_from(item: &mut Item) -> Option<Self> {
        let mut directive = None;
        item.attributes.retain(|attribute| {
            let meta = attribute.meta();
            let is_ours = meta.is(&["__ctxcov", "weave"]);
            if is_ours {
                directive.get_or_insert_with(|| Self::parse(meta.arguments));
            }
            !is_ours
        });
        directive
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    /// The values of each word that has this key.
    pub fn all<const N: usize>(&self, key: &str) -> impl Iterator<Item = [&str; N]> {
        self.words.iter().filter_map(move |word| {
            let values = word.strip_prefix(key)?.strip_prefix('=')?;
            values.splitn(N, ':').collect::<Vec<_>>().try_into().ok()
        })
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.all(key).find_map(|[value]| value.parse().ok())
    }

    /// The id of the trait or type that the item declares. A macro may declare many from one place.
    pub fn declared_id(&self, name: &str) -> Option<u64> {
        let id = self.number("id")?;
        Some(if self.has("named-by-macro") { id_of(&format!("{id} {name}")) } else { id })
    }
}
