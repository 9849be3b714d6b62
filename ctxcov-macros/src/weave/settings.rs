//! What the attributes on an item, and on those around it, ask for.

use super::Build;
use crate::annotation::{Annotation, ContextFunction};
use crate::attribute::Meta;
use crate::cfg::Presence;
use crate::item::Item;
use ctxcov_protocol::annotation::{AnnotationName as Name, LIBRARY, SkippedPairing};
use ctxcov_protocol::directive::Directive;

/// The annotations that an impl or module passes on to its functions.
#[derive(Clone, Default)]
pub struct Annotations {
    pub roles: Option<Vec<String>>,
    pub context: Option<ContextFunction>,
    pub skipped_pairings: Vec<SkippedPairing>,
}

impl Annotations {
    /// These, with `inner` laid over them.
    pub fn with(mut self, inner: &Self) -> Self {
        self.roles = inner.roles.clone().or(self.roles);
        self.context = inner.context.clone().or(self.context);
        self.skipped_pairings.extend(inner.skipped_pairings.iter().cloned());
        self
    }

    pub fn handed_down(attributes: &[Meta]) -> Self {
        let mut annotations = Self::default();
        for meta in attributes {
            annotations.add(meta.path.first().and_then(|word| Name::from_name(word)), meta);
        }
        annotations
    }

    /// A malformed one is passed over here, since its own macro reports it.
    fn add(&mut self, name: Option<Name>, meta: &Meta) {
        match name.map(|name| Annotation::parse(name, meta.arguments.clone(), meta.span)) {
            Some(Ok(Annotation::Threads(roles))) => self.roles = Some(roles),
            Some(Ok(Annotation::Context(function))) => self.context = Some(function),
            Some(Ok(Annotation::SkipPairings(pairings))) => self.skipped_pairings.extend(pairings),
            _ => {}
        }
    }
}

/// An item's own attributes.
pub struct Settings {
    pub presence: Presence,
    pub skipped: bool,
    pub annotations: Annotations,
    attributes: Vec<Meta>,
}

impl Settings {
    pub fn read(build: &Build, directive: &Directive, item: &Item) -> Self {
        let mut skipped = false;
        let mut attributes = Vec::new();
        for attribute in &item.attributes {
            let meta = attribute.meta();
            skipped |= meta.turns_coverage_off();
            attributes.extend(meta.effective(&build.config));
        }
        let mut annotations = Annotations::default();
        for meta in &attributes {
            let name = annotation_name(directive, meta);
            skipped |= name == Some(Name::Skip) && meta.arguments.is_empty();
            annotations.add(name, meta);
        }
        Self { presence: build.config.presence(&attributes), skipped, annotations, attributes }
    }

    pub fn is_measured(&self) -> bool {
        self.presence == Presence::Present && !self.skipped
    }

    /// Whether an attribute's path ends in one of `names`. `unsafe(name)` counts as `name`.
    pub fn has_any(&self, names: &[&str]) -> bool {
        self.attributes.iter().any(|meta| match meta.path.last().map(String::as_str) {
            Some("unsafe") => names.contains(&meta.arguments.to_string().as_str()),
            last => last.is_some_and(|last| names.contains(&last)),
        })
    }
}

/// Which of our attributes this is, by its full path or by a name that its file imports.
pub fn annotation_name(directive: &Directive, meta: &Meta) -> Option<Name> {
    match meta.path.as_slice() {
        [library, name] if library == LIBRARY => Name::from_name(name),
        [alias] => directive.imports.iter().find(|import| import.alias == *alias).map(|import| import.annotation),
        _ => None,
    }
}
