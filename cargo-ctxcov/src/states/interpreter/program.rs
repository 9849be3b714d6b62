//! The parsed methods of a type and of its states' enums, and what following each of them gave.

use super::dead_code::DeadCode;
use super::value::{Family, Flow, OPTION_AND_RESULT_VARIANTS, Value, Variant};
use super::walker::{Summary, Walker};
use crate::source::DeclarationId;
use crate::states::reader::{Domain, SetDefinition};
use crate::states::types::Types;
use crate::states::uses::{FieldPath, UseFinder};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// Calls are followed this deep. A deeper one has an unknown result, and may change the state.
const MAX_CALL_DEPTH: usize = 12;

pub struct MethodInState {
    pub dead_code: DeadCode,
    /// Whether the method may change anything in its object.
    pub has_effect: bool,
    /// The methods that it may call on its object while that is still in the state.
    pub callees: BTreeSet<String>,
}

/// What holds of an object in one state.
#[derive(Default)]
pub struct Knowledge {
    pub places: Vec<(FieldPath, Value)>,
    /// What the getters with these names return.
    pub results: Vec<(String, Value)>,
}

/// An object in one state.
pub struct Object<'a> {
    pub(super) finder: &'a UseFinder<'a>,
    /// Where the state is read from.
    pub(super) state_places: &'a BTreeSet<FieldPath>,
    pub(super) knowledge: Knowledge,
    /// `None` while the method is being followed, so that a recursive call is not.
    summaries: RefCell<HashMap<DeclarationId, Option<Summary>>>,
}

impl<'a> Object<'a> {
    pub fn new(finder: &'a UseFinder<'a>, state_places: &'a BTreeSet<FieldPath>, knowledge: Knowledge) -> Self {
        Self { finder, state_places, knowledge, summaries: RefCell::default() }
    }
}

pub struct Program<'a> {
    pub(super) types: &'a Types<'a>,
    /// The enums of the states, each with whether each of its variants has fields.
    enums: Vec<(DeclarationId, HashMap<&'a str, bool>)>,
    /// `None` for a method that cannot be followed.
    bodies: RefCell<HashMap<DeclarationId, Option<Rc<syn::Block>>>>,
    call_depth: Cell<usize>,
}

impl<'a> Program<'a> {
    pub fn new(types: &'a Types<'a>, definition: &SetDefinition) -> Self {
        let enums = definition.domains.iter().filter_map(|domain| match domain {
            Domain::Enum(id) => {
                Some((*id, types.variants(*id).iter().map(|each| (each.name, each.has_fields)).collect()))
            }
            Domain::Bool | Domain::Other => None,
        });
        Self { types, enums: enums.collect(), bodies: RefCell::default(), call_depth: Cell::new(0) }
    }

    /// `None` if the method cannot be followed.
    pub fn follow(&self, method: DeclarationId, object: &Object) -> Option<MethodInState> {
        let body = self.body(method)?;
        let mut walker = Walker::new(self, object, method, Some(DeadCode::default()));
        let Summary { has_effect, callees, .. } = walker.method_body(&body);
        Some(MethodInState { dead_code: walker.dead_code?, has_effect, callees })
    }

    /// What a call of `method` does, if the object is in its state. `None` if that is not known.
    pub(super) fn summary(&self, method: DeclarationId, object: &Object) -> Option<Summary> {
        if let Some(known) = object.summaries.borrow().get(&method) {
            return known.clone();
        }
        let is_async = self.types.sources.qualifier(method, "async").is_some();
        let body = self.body(method).filter(|_| !is_async && self.call_depth.get() < MAX_CALL_DEPTH)?;
        object.summaries.borrow_mut().insert(method, None);
        self.call_depth.update(|depth| depth + 1);
        let mut summary = Walker::new(self, object, method, None).method_body(&body);
        self.call_depth.update(|depth| depth - 1);
        // An attribute macro may rewrite the body.
        if self.types.sources.attribute_macros(method).any(|name| !matches!(name, "inline" | "cold" | "track_caller")) {
            summary.result = Value::Unknown;
            summary.flow = summary.flow.max(Flow::SameState);
        }
        object.summaries.borrow_mut().insert(method, Some(summary.clone()));
        Some(summary)
    }

    fn body(&self, method: DeclarationId) -> Option<Rc<syn::Block>> {
        self.bodies.borrow_mut().entry(method).or_insert_with(|| self.parse(method).map(Rc::new)).clone()
    }

    fn parse(&self, method: DeclarationId) -> Option<syn::Block> {
        let sources = self.types.sources;
        let tokens = self.types.tokens(method);
        let body = sources.body(method);
        // A macro may rewrite a method in its input, and one that is defined in a method can name `self` unseen.
        let defines_macro = body.clone().any(|index| tokens.at(index) == "macro_rules");
        if sources[method].is_in_macro() || defines_macro || sources.too_deep(method).is_some() {
            return None;
        }
        syn::parse_str(&tokens.text.as_str()[tokens.bytes(&body)]).ok()
    }

    /// The value of a path or a call that ends in `name`.
    pub(super) fn variant_named(&self, name: &str) -> Value {
        let declared = self.enums.iter().map(|(id, _)| Family::Declared(*id));
        let family = declared.chain([Family::OptionOrResult]).find(|family| self.has_variant(*family, name));
        family.map_or(Value::Unknown, |family| {
            Value::Variant(Variant { family, name: name.to_owned(), content: None, is_state: false })
        })
    }

    pub(super) fn has_variant(&self, family: Family, name: &str) -> bool {
        match family {
            Family::Declared(_) => self.has_fields(family, name).is_some(),
            Family::OptionOrResult => OPTION_AND_RESULT_VARIANTS.contains(&name),
        }
    }

    /// `None` unless `name` is a variant of a declared enum.
    pub(super) fn has_fields(&self, family: Family, name: &str) -> Option<bool> {
        let (_, variants) = self.enums.iter().find(|(id, _)| Family::Declared(*id) == family)?;
        variants.get(name).copied()
    }
}
