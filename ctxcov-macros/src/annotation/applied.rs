//! What the attributes on an item, and on the items around it, ask for.

use super::parse::{Annotation, ContextFunction};
use crate::syntax::attribute::Meta;
use crate::syntax::cfg::{Config, Presence};
use crate::syntax::item::Item;
use ctxcov_protocol::annotation::{AnnotationImport, AnnotationName, LIBRARY, SkippedPairing};

/// The annotations that apply to a function. It inherits those of the impl, trait and modules around it.
#[derive(Clone, Default)]
pub struct Annotations {
    pub roles: Option<Vec<String>>,
    pub context: Option<ContextFunction>,
    pub skipped_pairings: Vec<SkippedPairing>,
}

impl Annotations {
    /// Reads the annotations that enclosing modules added to a `weave` attribute, such as `threads("a")`. The outermost
    /// module's come first in `inherited`.
    pub fn of_modules(inherited: &[Meta]) -> Self {
        let mut annotations = Self::default();
        for meta in inherited {
            if let Some(name) = meta.path.first().and_then(|word| AnnotationName::from_name(word)) {
                annotations.add(name, meta);
            }
        }
        annotations
    }

    /// Merges in the annotations of an inner item. Its roles and context replace the outer ones, and its skipped
    /// pairings are added.
    pub fn overridden_by(mut self, inner: &Self) -> Self {
        self.roles = inner.roles.clone().or(self.roles);
        self.context = inner.context.clone().or(self.context);
        self.skipped_pairings.extend(inner.skipped_pairings.iter().cloned());
        self
    }

    /// Ignores a malformed annotation, since its own macro reports the error.
    fn add(&mut self, name: AnnotationName, meta: &Meta) {
        match Annotation::parse(name, meta.arguments.clone(), meta.span) {
            Ok(Annotation::Threads(roles)) => self.roles = Some(roles),
            Ok(Annotation::Context(function)) => self.context = Some(function),
            Ok(Annotation::SkipPairings(pairings)) => self.skipped_pairings.extend(pairings),
            _ => {}
        }
    }
}

/// An item's own attributes, with `cfg_attr` evaluated.
pub struct ItemAttributes {
    /// False if the item is skipped, is not compiled, or is compiled only for tests.
    pub is_measured: bool,
    pub annotations: Annotations,
    all: Vec<Meta>,
}

impl ItemAttributes {
    pub fn read(config: &Config, imports: &[AnnotationImport], item: &Item) -> Self {
        let mut is_skipped = false;
        let mut all = Vec::new();
        for attribute in &item.attributes {
            let meta = attribute.meta();
            is_skipped |= meta.turns_coverage_off();
            all.extend(config.expand_cfg_attr(meta));
        }
        let mut annotations = Annotations::default();
        for meta in &all {
            let Some(name) = annotation_name(imports, meta) else { continue };
            is_skipped |= name == AnnotationName::Skip && meta.arguments.is_empty();
            annotations.add(name, meta);
        }
        let is_measured = config.presence(&all) == Presence::Present && !is_skipped;
        Self { is_measured, annotations, all }
    }

    /// Whether an attribute's path ends in one of `names`. `unsafe(name)` counts as `name`.
    pub fn has_any(&self, names: &[&str]) -> bool {
        self.all.iter().any(|meta| match meta.path.last().map(String::as_str) {
            Some("unsafe") => names.contains(&meta.arguments.to_string().as_str()),
            last => last.is_some_and(|last| names.contains(&last)),
        })
    }
}

/// Which annotation an attribute is, by its full path or by a name that its file imports.
pub fn annotation_name(imports: &[AnnotationImport], meta: &Meta) -> Option<AnnotationName> {
    match meta.path.as_slice() {
        [library, name] if library == LIBRARY => AnnotationName::from_name(name),
        [alias] => imports.iter().find(|import| import.alias == *alias).map(|import| import.annotation),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{build, item};

    fn read(attributes: &str) -> ItemAttributes {
        let imports = [AnnotationImport { alias: "no_goals".to_owned(), annotation: AnnotationName::Skip }];
        ItemAttributes::read(&build().config, &imports, &item(&format!("{attributes} fn f() {{}}")))
    }

    #[test]
    fn skip_is_known_by_its_path_or_an_import_and_not_by_its_name() {
        assert!(!read("#[no_goals]").is_measured);
        assert!(!read("#[cfg_attr(unix, ctxcov::skip)]").is_measured);
        assert!(read("#[rustfmt::skip] #[skip]").is_measured);
        assert!(read(r#"#[no_goals(user = "a")]"#).is_measured);
    }

    #[test]
    fn inner_annotations_replace_outer_ones_but_skipped_pairings_add_up() {
        let outer = read(r#"#[ctxcov::threads("a")] #[ctxcov::context(mode)] #[ctxcov::skip(user = "x")]"#);
        let inner = read(r#"#[ctxcov::threads("b")] #[ctxcov::skip(user = "y")]"#);
        let both = outer.annotations.overridden_by(&inner.annotations);
        assert_eq!(both.roles.unwrap(), ["b"]);
        assert_eq!(both.context.unwrap().path.to_string(), "mode");
        assert_eq!(both.skipped_pairings.iter().flat_map(|pairing| &pairing.name).collect::<Vec<_>>(), ["x", "y"]);
    }
}
