//! Makes a goal of each declared transition, and reads those that a test made.

use super::builder::RunBuilder;
use super::compiled::Compiled;
use super::contexts::{Reading, Set, State, States, state_value};
use super::functions::{Copies, MeasuredCopy};
use crate::build::diagnostics;
use crate::run::{
    self, Assembler, Context, ContextId, ContextKind, Function, Hits, Place, Site, SiteId, SiteKind, Status,
    TransitionEnds,
};
use crate::source::Location;
use crate::states::Domain;
use crate::{console, testing};
use anyhow::{Result, anyhow};
use camino::Utf8Path;
use ctxcov_protocol::ids::{FunctionKey, ItemId};
use ctxcov_protocol::manifest::{self, Measured, Record};
use ctxcov_protocol::states::StateSource;
use ctxcov_runtime::map::Fact;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};

#[derive(Default)]
pub struct Transitions {
    /// The site of the type of each declared transition.
    declared: HashMap<ContextId, SiteId>,
}

/// A mistake in a `transitions` attribute.
struct Misuse {
    location: Location,
    message: String,
}

impl Transitions {
    /// Fails if an attribute names a state that its type does not have. `root` is the workspace's.
    pub fn declare(
        states: &HashMap<ItemId, States>,
        measured: &[MeasuredCopy],
        compiled: &Compiled,
        root: &Utf8Path,
        builder: &mut RunBuilder,
    ) -> Result<Self> {
        let mut transitions = Self::default();
        let mut declaring_types = BTreeSet::new();
        let attributes = compiled.product_records().filter_map(|unit_record| match unit_record.record {
            Record::Transitions(attribute) => Some(attribute),
            _ => None,
        });
        for attribute in attributes.unique() {
            let Some(location) = compiled.location(&attribute.type_place) else { continue };
            if !compiled.sources[location.file].has_goals(location.offset, None) {
                continue;
            }
            let declared = match states.iter().find(|(_, states)| states.location == location) {
                Some((id, states)) => {
                    declaring_types.insert(*id);
                    transitions.add_attribute(&Declaration { attribute, type_id: *id, states, compiled }, builder)
                }
                None => Err(Misuse {
                    location,
                    message: "`ctxcov::transitions` needs states; put `ctxcov::state` beside it".to_owned(),
                }),
            };
            declared.map_err(|misuse| {
                anyhow!("{}", diagnostics::render(compiled.sources, root, misuse.location, &misuse.message))
            })?;
        }

        let is_of_declaring_type =
            |copy: &&MeasuredCopy| copy.record.state_type.is_some_and(|id| declaring_types.contains(&id));
        for copy in measured.iter().filter(is_of_declaring_type).filter(|copy| copy.record.hides_transitions) {
            let reason = format!(
                "`{}`: its transitions are not seen, since the state cannot be read as it returns",
                copy.record.name
            );
            builder.note(compiled.sources.keyword(copy.declaration), Measured::Partly, reason);
        }
        Ok(transitions)
    }

    fn add_attribute(&mut self, declaration: &Declaration, builder: &mut RunBuilder) -> Result<(), Misuse> {
        let states = declaration.states;
        for transition in &declaration.attribute.list {
            let location = declaration.compiled.location(&transition.place).unwrap_or(states.location);
            let set = declaration.set_of(transition).map_err(|message| Misuse { location, message })?;
            // A state that this build leaves out, or that is skipped, has no transitions.
            let Some(ends) = set.state(&transition.from).zip(set.state(&transition.to)) else { continue };
            let site = site_of_type(states, builder);
            let place = builder.one_line_place(location);
            let assembler = &mut builder.assembler;
            let context = assembler.context(context_of(states, set, ends, Some(place)));
            assembler.pair(assembler.run[site].function, context, Status::Required, [site]);
            self.declared.insert(context, site);
        }
        Ok(())
    }

    /// Adds the transitions that a test made to it, with a hit for each declared one.
    pub fn add_to_test(
        &self,
        test: &mut run::Test,
        recorded: &testing::Hits,
        copies: &Copies,
        states: &HashMap<ItemId, States>,
        assembler: &mut Assembler,
    ) {
        for (_, [method, last_text]) in recorded.facts.iter().filter(|(fact, _)| *fact == Fact::Return) {
            let Some(copy) = copies.get(FunctionKey(*method)) else { continue };
            let Some(states) = copy.state_type.and_then(|id| states.get(&id)) else { continue };
            let texts = recorded.list_of_texts(*last_text);
            let (at_entry, at_return) = texts.split_at(texts.len() / 2);
            for ((set, from), (_, to)) in states.readings(at_entry).into_iter().zip(states.readings(at_return)) {
                if let (Reading::State(from), Reading::State(to)) = (from, to)
                    && from.context != to.context
                {
                    let context = assembler.context(context_of(states, set, (from, to), None));
                    test.transitions.insert(run::Transition { context, method: copy.function });
                }
            }
        }
        for context in test.transitions.iter().map(|transition| transition.context).dedup() {
            test.hits
                .extend(self.declared.get(&context).map(|site| Hits { contexts: vec![context], sites: vec![*site] }));
        }
    }
}

/// One `transitions` attribute, with the type that it is on.
struct Declaration<'a> {
    attribute: &'a manifest::Transitions,
    type_id: ItemId,
    states: &'a States,
    compiled: &'a Compiled<'a>,
}

impl<'a> Declaration<'a> {
    /// The one set of states that has both ends. The error is a message for the user.
    fn set_of(&self, transition: &manifest::Transition) -> Result<&'a Set, String> {
        let type_name = &self.states.type_name;
        let set_name = self.attribute.set_name.as_ref();
        let named_sets =
            self.states.sets.iter().positions(|set| set_name.is_none_or(|name| *name == set.set.name)).collect_vec();
        if let Some(name) = set_name.filter(|_| named_sets.is_empty()) {
            return Err(format!(
                "`{type_name}` has no states from `{name}`; name a method or field that `ctxcov::state` names"
            ));
        }
        let ends = [&transition.from, &transition.to];
        let fitting = named_sets.iter().filter(|set| ends.iter().all(|end| self.has_state(**set, end))).collect_vec();
        match fitting[..] {
            [set] => Ok(&self.states.sets[*set]),
            [] => Err(match ends.into_iter().find(|end| !named_sets.iter().any(|set| self.has_state(*set, end))) {
                Some(unknown) => self.unknown_state(unknown),
                None => format!("these states of `{type_name}` are of two sets; a transition stays within one"),
            }),
            [first, ..] => Err(format!(
                "several sets of `{type_name}`'s states have these; say which, as in `transitions({}: ..)`",
                self.states.sets[*first].set.name
            )),
        }
    }

    /// Whether some build has this state. A `cfg` may have left its variant out of this one.
    fn has_state(&self, set: usize, components: &[String]) -> bool {
        let guesses = &self.compiled.woven.plan.guesses;
        let domains = guesses.state_type(self.type_id).map_or(&[][..], |guess| &guess.sets[set].domains);
        let is_in_source = |(name, domain): (&String, &Domain)| match domain {
            Domain::Enum(id) => guesses.types.variants(*id).iter().any(|variant| variant.name == name),
            Domain::Bool => name == "true" || name == "false",
            Domain::Other => false,
        };
        self.states.sets[set].state(components).is_some()
            || (components.len() == domains.len() && components.iter().zip(domains).all(is_in_source))
    }

    fn unknown_state(&self, components: &[String]) -> String {
        let unknown = state_value(components);
        let known = self
            .states
            .sets
            .iter()
            .flat_map(|set| &set.states)
            .map(|state| state_value(&state.components))
            .collect_vec();
        let nearest = console::nearest(&unknown, known.iter().map(String::as_str));
        let hint = nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default();
        format!("`{}` has no state `{unknown}`{hint}", self.states.type_name)
    }
}

/// `place` is that of the declaration, if there is one.
fn context_of(states: &States, set: &Set, (from, to): (&State, &State), place: Option<Place>) -> Context {
    let set_name = (states.sets.len() > 1 && !set.set.name.is_empty()).then(|| set.set.name.clone());
    let machine = format!("{}::{}", states.path, set.set.name);
    let order = [from, to].map(|end| set.states.iter().take_while(|state| state.context != end.context).count());
    let from = state_value(&from.components);
    let to = state_value(&to.components);
    let are_strings = set.set.enums == [ItemId::STRING_STATES] && set.set.source != StateSource::Fill;
    let prefix = set_name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    Context {
        kind: ContextKind::Transition,
        name: format!("{prefix}{from} -> {to}"),
        path: format!("{machine}: {from} -> {to}"),
        owner: Some(states.type_name.clone()),
        place,
        ends: Some(TransitionEnds { machine, set_name, from, to, are_strings, order }),
    }
}

/// A goal needs a site, and a site a function. So the type stands in for both.
fn site_of_type(states: &States, builder: &mut RunBuilder) -> SiteId {
    let place = builder.one_line_place(states.location);
    let function = builder.assembler.function(place, || Function {
        name: states.type_name.clone(),
        expansions: Vec::new(),
        path: states.path.clone(),
        owner: None,
        place,
        pairings: Vec::new(),
        closures_know_instance: false,
        is_public: false,
        may_change_self: false,
    });
    let kind = SiteKind::Transition;
    builder.assembler.site(Site { function, kind, place, deferred: false, dominator: None, digest: 0, repetition: 0 })
}
