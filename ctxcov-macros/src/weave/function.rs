//! Weaves one function: reads its contexts at entry, probes its body, and records its sites.

use super::arguments::WeaveArguments;
use super::callable::{self, Callable};
use super::contexts::{ContextSources, Contexts, Implementor, StateContext};
use super::control::{self, SiblingMethods};
use super::emit::{IdLiteral, hygienic, runtime};
use super::expansion::Expansion;
use super::flow::{self, ResultOrigin};
use super::hunt;
use super::scope::{Container, Scope};
use super::sites::{SiteTable, Sites};
use super::transitions::{self, ReturnProbe};
use crate::annotation::{Annotations, ItemAttributes};
use crate::environment::Build;
use crate::syntax::grouping::{Body, parse_body};
use crate::syntax::item::Item;
use crate::syntax::place::place_of;
use crate::syntax::signature::Signature;
use crate::syntax::spelling::unraw;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::ids::FunctionKey;
use ctxcov_protocol::manifest::{self, Flows, Measured, Record, Uncallable};
use ctxcov_protocol::names::MARK;
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Stmt;

/// A function that is to get probes.
struct Function<'a> {
    item: &'a Item,
    name: &'a Ident,
    braces: &'a Group,
    signature: Signature,
    directive: &'a Directive,
    container: &'a Container,
    /// The function's own annotations, and those that it inherits.
    annotations: Annotations,
    /// The span of the tokens that are woven in.
    span: Span,
}

/// What weaving a function's body adds to its record.
struct Woven {
    sites: SiteTable,
    flows: Option<Flows>,
    decisions: Vec<manifest::Decision>,
    uncallable: Option<Uncallable>,
}

pub fn weave(expansion: &mut Expansion, arguments: &WeaveArguments, scope: &Scope, mut item: Item) -> TokenStream {
    let build = expansion.build;
    let directive = &arguments.directive;
    let Some(name) = item.name() else { return item.into_token_stream() };
    let Some(braces) = item.body() else { return item.into_token_stream() };
    if build.only_marks {
        item.prepend_to_body(quote!(#MARK;));
        return item.into_token_stream();
    }

    let attributes = ItemAttributes::read(&build.config, &directive.imports, &item);
    if has_goals(&attributes, &scope.container, &name) {
        match body_to_weave(build, directive, &attributes, &item, &braces) {
            Ok(body) => {
                let inherited = arguments.inherited_annotations().overridden_by(&scope.annotations);
                let function = Function {
                    item: &item,
                    name: &name,
                    braces: &braces,
                    signature: Signature::of(&item),
                    directive,
                    container: &scope.container,
                    annotations: inherited.overridden_by(&attributes.annotations),
                    span: hygienic(item.keyword().span()),
                };
                let woven = function.weave_body(expansion, body);
                item.set_body(woven);
                return item.into_token_stream();
            }
            Err(reason) => expansion.note(item.keyword().span(), Measured::NotAtAll, &format!("`{name}`: {reason}")),
        }
    }
    expansion.records.push(Record::NotWoven(place_of(braces.span())));
    item.into_token_stream()
}

/// False for tests, skipped code, and a state function, which the probes themselves call.
fn has_goals(attributes: &ItemAttributes, container: &Container, name: &Ident) -> bool {
    let is_state_function =
        container.annotated_type.as_ref().is_some_and(|annotated| annotated.is_state_function(name));
    attributes.is_measured && !container.is_skipped && !attributes.has_any(&["test", "bench"]) && !is_state_function
}

/// Parses the function's body. If the function can hold no probe, the error tells the user why.
fn body_to_weave(
    build: &Build,
    directive: &Directive,
    attributes: &ItemAttributes,
    item: &Item,
    braces: &Group,
) -> Result<Body, String> {
    if directive.for_function.disabled.all {
        Err("it does not compile with probes".into())
    } else if attributes.has_any(&["naked"]) {
        Err("a naked function can hold no probe".into())
    } else if attributes.has_any(&["proc_macro", "proc_macro_attribute", "proc_macro_derive"]) {
        Err("a macro's entry point runs in the compiler, not in a test".into())
    } else if item.has_qualifier("const") && !build.has_const_probes {
        Err("this toolchain cannot run probes in a `const fn`".into())
    } else {
        parse_body(braces.stream()).map_err(|error| format!("its body has syntax that ctxcov cannot read ({error})"))
    }
}

impl Function<'_> {
    /// Returns what goes between the function's braces, and adds the function's record.
    fn weave_body(&self, expansion: &mut Expansion, mut body: Body) -> TokenStream {
        let build = expansion.build;
        let keyword = self.item.keyword().span();
        if self.directive.is_in_macro {
            body.parenthesise();
        }
        let contexts = self.contexts(build);
        if contexts.records_instance() && self.signature.has_unnamed_opaque_parameter {
            let reason = "its instances are not told apart by an `impl Trait` parameter that has no name";
            expansion.note(keyword, Measured::Partly, &format!("`{}`: {reason}", self.name));
        }

        let Body { inner_attributes, mut statements } = body;
        let mut sites = Sites::new(keyword, self.directive.is_in_macro.then_some(self.braces));
        let flows = build.features.dataflow.then(|| self.weave_flows(build, &mut sites, &mut statements));
        let state_method = self.as_state_method(&contexts);
        let options = control::Options {
            result_probe: state_method.as_ref().and_then(transitions::Method::result_probe),
            span: self.span,
            wraps_expressions: !self.directive.for_function.disabled.expressions,
            quoting_macros: &self.directive.for_function.quoting_macros,
            sibling_methods: self.sibling_methods(&contexts),
            closure_contexts: contexts.for_closures(),
        };
        let control::Woven { frame, declarations, has_closures, decisions } =
            control::weave(expansion, options, &mut sites, &mut statements);

        let sites = sites.finish();
        let slot_count = sites.slot_count;
        let is_hunted = build.features.hunt && self.container.owner.is_some();
        let callable = is_hunted.then(|| callable::signature(self.item, self.directive, self.container));
        let uncallable = callable.as_ref().and_then(|signature| signature.as_ref().err().copied());
        let needs_key = has_closures || build.features.dataflow || !decisions.is_empty();
        let record = self.record(&contexts, Woven { sites, flows, decisions, uncallable });
        let key = record.key;
        let mut arguments_probe = None;
        if let Some(Ok(signature)) = callable {
            let has_pairings = record.records_state || record.records_implementor;
            arguments_probe = hunt::arguments_probe(&signature, &frame, self.span).filter(|_| has_pairings);
            expansion.callables.push(Callable {
                key,
                has_states: record.records_state,
                signature,
                item: self.item.clone(),
            });
        }
        let offer = is_hunted.then(|| hunt::probes(&self.as_method(record.records_state), &frame));
        expansion.records.push(Record::Function(Box::new(record)));

        let constant = needs_key.then(|| self.key_constant(key, slot_count));
        let expansion_constant = contexts.expansion_constant();
        let claim = contexts.state.as_ref().map(|state| &state.claim);
        let flow_prologue = flow::prologue(build, self.item, self.result_origin());
        let implementor = if has_closures { Implementor::StoredForClosures } else { Implementor::NotStored };
        let enter = contexts.enter(key, slot_count, implementor);
        let mut statements = quote!(#(#statements)*);
        if let Some(method) = &state_method {
            statements = method.enclose(statements, self.braces);
        }
        quote_spanned! {self.span=>
            #(#inner_attributes)*
            #constant
            #expansion_constant
            #claim
            #flow_prologue
            let #frame = #enter;
            #arguments_probe
            #offer
            #declarations
            #statements
        }
    }

    /// `None` unless the function has a goal for each state of its object.
    fn as_state_method(&self, contexts: &Contexts) -> Option<transitions::Method<'_>> {
        contexts.state.as_ref().filter(|state| state.has_goals())?;
        let Self { item, directive, container, span, .. } = *self;
        let annotated = container.annotated_type.as_ref()?;
        let directive = &directive.for_function;
        Some(transitions::Method { item, signature: &self.signature, container, annotated, directive, span })
    }

    fn as_method(&self, has_states: bool) -> hunt::Method<'_> {
        let Self { item, directive, container, span, .. } = *self;
        hunt::Method { item, signature: &self.signature, directive, container, has_states, span }
    }

    fn contexts(&self, build: &Build) -> Contexts<'_> {
        let sources = ContextSources {
            function: self.item,
            signature: &self.signature,
            container: self.container,
            user: self.annotations.context.as_ref(),
            directive: self.directive,
        };
        Contexts::new(build, &sources, self.span)
    }

    /// False for a `const fn`, which cannot run the destructors of data flow's probes, and if those
    /// probes are disabled.
    fn can_hold_flow_probes(&self) -> bool {
        !self.directive.for_function.disabled.dataflow && !self.item.has_qualifier("const")
    }

    fn result_origin(&self) -> ResultOrigin {
        if self.signature.has_return_type && self.can_hold_flow_probes() {
            ResultOrigin::Reported
        } else {
            ResultOrigin::Unknown
        }
    }

    fn weave_flows(&self, build: &Build, sites: &mut Sites, statements: &mut Vec<Stmt>) -> Flows {
        if !self.can_hold_flow_probes() {
            return Flows { results: Vec::new(), receivers: Vec::new() };
        }
        let function = flow::Function {
            name: &unraw(self.name),
            is_method: self.container.owner.is_some(),
            has_return_type: self.signature.has_return_type,
            is_in_macro: self.directive.is_in_macro,
            parameters: &self.signature.bound_names,
            span: self.span,
        };
        flow::weave(&build.config, &function, sites, statements)
    }

    /// `None` unless this is a provided method that records its implementor.
    fn sibling_methods<'a>(&'a self, contexts: &Contexts<'a>) -> Option<SiblingMethods<'a>> {
        let methods = contexts.providing_trait?.methods.iter().map(String::as_str);
        let own_name = unraw(self.name);
        Some(SiblingMethods {
            trait_name: self.container.owner.as_deref()?,
            names: methods.filter(|method| *method != own_name).collect(),
        })
    }

    fn record(&self, contexts: &Contexts, woven: Woven) -> manifest::Function {
        let Woven { sites, flows, decisions, uncallable } = woven;
        let state = contexts.state.as_ref();
        let return_probe = self.as_state_method(contexts).map(|method| method.return_probe());
        let mut record = manifest::Function {
            key: FunctionKey(0),
            name: unraw(self.name),
            name_place: place_of(self.name.span()),
            body_place: place_of(self.braces.span()),
            owner: self.container.owner.clone(),
            owner_place: self.container.owner_place.clone(),
            implemented_trait: self.container.implemented_trait.clone(),
            has_receiver: self.signature.receiver.is_some(),
            has_visibility: self.item.has_visibility(),
            provided_by: self.container.providing_trait.as_ref().map(|providing_trait| providing_trait.id),
            records_implementor: contexts.providing_trait.is_some(),
            state_type: state.map(|state| state.type_id),
            records_state: state.is_some_and(StateContext::has_goals),
            records_private_state: state.is_some_and(|state| state.is_private && state.value.is_some()),
            hides_transitions: return_probe == Some(ReturnProbe::Impossible),
            expanded_as: contexts.expanded_as,
            decisions,
            roles: self.annotations.roles.clone(),
            context: contexts.describe_user_context(),
            skipped_pairings: self.annotations.skipped_pairings.clone(),
            closures_know_instance: contexts.closures_know_instance(),
            flows,
            uncallable,
            files: sites.files,
            sites: sites.sites,
        };
        // The key is a hash of the other fields, so two copies share a key only if they are woven alike.
        record.key = FunctionKey::of(&record);
        record
    }

    /// Declares the constant that holds the function's key and slot count. The probes of closures, data flow and MC/DC
    /// use it, since they are woven before those values are known.
    fn key_constant(&self, key: FunctionKey, slot_count: u32) -> TokenStream {
        let runtime = runtime(self.span);
        let key = key.literal();
        quote_spanned!(self.span=> const __CTXCOV_FUNCTION: (#runtime::u64, #runtime::u32) = (#key, #slot_count);)
    }
}
