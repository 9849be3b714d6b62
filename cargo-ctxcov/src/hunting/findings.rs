//! Writes a finding from the sightings of one fault.

use super::breaches::type_path;
use super::calls;
use super::catalog::Catalog;
use super::suspects::{Evidence, Sighting};
use crate::console::count;
use crate::files;
use crate::run::{ContextKind, Finding, FindingKind, FunctionId, Run, StandardImpl};
use ctxcov_protocol::hunt::{Breached, Call, Reference};
use ctxcov_protocol::ids::ImplId;
use itertools::Itertools;

const MUST_RETURN: &str =
    "A method must return in each context, unless a `# Panics` section or its own `assert!` says otherwise.";

/// How many of an iterator's items, or of a stream's bytes, a finding shows.
const MAX_SHOWN_ITEMS: usize = 8;
const MAX_SHOWN_BYTES: usize = 24;

pub struct FindingWriter<'a> {
    pub run: &'a Run,
    pub catalog: &'a Catalog,
}

impl<'a> FindingWriter<'a> {
    /// The finding shows the sighting `shown`, and names the other methods of `all`.
    pub fn finding(&self, shown: &Sighting, all: &[Sighting]) -> Finding {
        let test = self.run.tests[shown.test].name.clone();
        let finding = match shown.evidence {
            Evidence::Breach(breached) => self.of_breach(breached, test),
            Evidence::Failure { call, control } => self.of_failure(call, control, test),
        };
        let methods = all.iter().filter_map(Sighting::breach).map(|breached| self.method_name(breached));
        let also_in = methods.filter(|name| *name != finding.function).sorted().dedup().collect();
        Finding { also_in, is_accepted: self.is_accepted(&finding), ..finding }
    }

    pub fn is_breach_accepted(&self, breached: &Breached) -> bool {
        self.is_accepted(&self.of_breach(breached, String::new()))
    }

    fn is_accepted(&self, finding: &Finding) -> bool {
        finding.places().any(|place| self.catalog.is_accepted(place))
    }

    fn of_breach(&self, breached: &Breached, test: String) -> Finding {
        let breach = &breached.breach;
        let impls = self.impls_of(breached);
        // The method with the wrong answer may be a provided one. The impl that causes it is then the place to look.
        let method = [&breach.method, &breach.culprit].into_iter().find_map(|name| self.method_in(&impls, name));
        let place = method.map_or(impls[0].place, |method| self.run[method].place);
        let culprit =
            self.method_in(&self.impls_of_type(breached), &breach.culprit).map(|culprit| self.run[culprit].place);
        let impl_places = impls.iter().map(|each| each.place);
        // For an impl that a macro writes, the type is named in the macro's call.
        let type_places = impls.iter().filter(|each| !each.place.encloses(each.type_place)).map(|each| each.type_place);
        let origins =
            self.catalog.origins.get(&self.catalog.impls[&breach.impls[0]].index).cloned().unwrap_or_default();
        let other_places = culprit.into_iter().chain(impl_places).chain(type_places).chain(origins.declarations);
        Finding {
            id: id_of(&["law", type_path(&breached.type_name), &breach.culprit]),
            kind: FindingKind::Law,
            place,
            other_places: other_places.filter(|other| *other != place).unique().collect(),
            origins: origins.makers,
            type_name: self.type_name(breached),
            function: self.method_name(breached),
            context: None,
            test,
            rule: breach.rule.clone(),
            values: breach.values.iter().cloned().chain(describe_reference(&breached.reference)).collect(),
            calls: breach.calls.clone(),
            expected: breach.expected.clone(),
            got: breach.got.clone(),
            also_in: Vec::new(),
            is_accepted: false,
        }
    }

    fn of_failure(&self, call: &Call, control: &Call, test: String) -> Finding {
        let run = self.run;
        let (function, context) = self.catalog.pairings[&call.pairing];
        let (_, control_context) = self.catalog.pairings[&control.pairing];
        let type_name = match run[context].kind {
            ContextKind::Implementor => Some(&run[context].name),
            _ => run[context].owner.as_ref(),
        };
        let control_result = calls::describe(&control.ending);
        Finding {
            id: id_of(&["panic", &run[function].path, &run[context].path]),
            kind: FindingKind::Panic,
            place: run[function].place,
            other_places: run[context].place.into_iter().collect(),
            origins: Vec::new(),
            type_name: type_name.cloned().unwrap_or_default(),
            function: run.function_name(function, Some(context)),
            context: Some(run[context].name.clone()),
            test,
            rule: MUST_RETURN.to_owned(),
            values: call.object.iter().cloned().collect(),
            // A call that crashed could not report its arguments.
            calls: vec![calls::call_text(run[function].own_name(), control)],
            expected: format!("a result, such as the {control_result} of `{}`", run[control_context].name),
            got: calls::describe(&call.ending),
            also_in: Vec::new(),
            is_accepted: false,
        }
    }

    /// The impls that a breach's law is about. There is at least one.
    fn impls_of(&self, breached: &Breached) -> Vec<&'a StandardImpl> {
        self.known_impls(&breached.breach.impls)
    }

    /// Those, and the others of the same type that took part.
    fn impls_of_type(&self, breached: &Breached) -> Vec<&'a StandardImpl> {
        let mut impls = self.impls_of(breached);
        let type_name = impls[0].type_name();
        impls.extend(
            self.known_impls(&breached.breach.entered_impls).into_iter().filter(|each| each.type_name() == type_name),
        );
        impls
    }

    fn known_impls(&self, ids: &[ImplId]) -> Vec<&'a StandardImpl> {
        ids.iter().filter_map(|id| Some(&self.run.standard_impls[self.catalog.impls.get(id)?.index])).collect()
    }

    fn method_in(&self, impls: &[&StandardImpl], name: &str) -> Option<FunctionId> {
        let named = self.run.function_ids().filter(|id| self.run[*id].own_name() == name).collect_vec();
        impls.iter().find_map(|each| named.iter().copied().find(|id| each.place.encloses(self.run[*id].place)))
    }

    /// The type's own name, with its modules if another type of that name has an impl of the same trait.
    fn type_name(&self, breached: &Breached) -> String {
        let path = type_path(&breached.type_name);
        let blamed = self.impls_of(breached)[0];
        let is_alike =
            |other: &&StandardImpl| other.type_name() == blamed.type_name() && other.implemented == blamed.implemented;
        let name = match self.run.standard_impls.iter().filter(is_alike).count() {
            1 => path.rsplit("::").next(),
            _ => path.split_once("::").map(|(_, without_crate)| without_crate),
        };
        name.unwrap_or(path).to_owned()
    }

    fn method_name(&self, breached: &Breached) -> String {
        format!("{}::{}", self.type_name(breached), breached.breach.method)
    }
}

/// Baseline files store these, so the recipe must not change.
fn id_of(parts: &[&str]) -> String {
    format!("{:016x}", files::digest(&parts.join("\n")))
}

/// `None` for a law that needs no reference.
fn describe_reference(reference: &Reference) -> Option<String> {
    let Reference { items, bytes, is_complete, .. } = reference;
    let more = |shown_all: bool| if shown_all && *is_complete { "" } else { "…" };
    if !bytes.is_empty() {
        let shown = bytes[..bytes.len().min(MAX_SHOWN_BYTES)].escape_ascii();
        return Some(format!("`read` alone gives b\"{shown}{}\"", more(bytes.len() <= MAX_SHOWN_BYTES)));
    }
    if items.is_empty() {
        return is_complete.then(|| "it has nothing left to give".to_owned());
    }
    let shown: Option<Vec<_>> = items.iter().take(MAX_SHOWN_ITEMS).map(|item| item.shown.as_deref()).collect();
    let total = format!("{}{}", if *is_complete { "" } else { "at least " }, count(items.len(), "item"));
    Some(match shown {
        Some(shown) if shown.len() == items.len() && *is_complete => {
            format!("`next` alone gives [{}]", shown.join(", "))
        }
        Some(shown) => format!("`next` alone gives [{}, …], {total}", shown.join(", ")),
        None => format!("`next` alone gives {total}"),
    })
}
