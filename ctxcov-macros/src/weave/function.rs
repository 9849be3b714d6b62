//! Weaves one function: reads its contexts at entry, probes its body, and records its sites.

use super::body::{Entry, Weaver};
use super::directive::WeaveArguments;
use super::grouping::{Parenthesise, parse_body};
use super::scope::{Provider, Scope};
use super::settings::{Annotations, Settings};
use super::signature::Signature;
use super::sites::{Sites, Slot};
use super::{Expansion, MARK, flow, hidden, runtime};
use crate::item::Item;
use crate::place::place_of;
use crate::spelling::spelling;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::ids::{ContextFunctionId, FunctionKey};
use ctxcov_protocol::manifest::Measured;
use ctxcov_protocol::manifest::{self, Record};
use ctxcov_protocol::names;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;

pub fn weave(expansion: &mut Expansion, arguments: &WeaveArguments, scope: &Scope, mut function: Item) -> TokenStream {
    let directive = &arguments.directive;
    let settings = Settings::read(expansion.build, directive, &function);
    let (Some(name), Some(body)) = (function.name(), function.body()) else { return function.into_token_stream() };
    if expansion.build.only_marks {
        let mut rest = body.stream().into_iter().collect();
        let inner_attributes = crate::item::take_inner_attributes(&mut rest);
        let rest = rest.iter();
        function.set_body(quote!(#inner_attributes #MARK; #(#rest)*));
        return function.into_token_stream();
    }
    let keyword = function.keyword().span();
    let is_state_function = scope.facts.state.as_ref().is_some_and(|state| state.is_state_function(&name));
    if !settings.is_measured() || scope.facts.skipped || settings.has_any(&["test", "bench"]) || is_state_function {
        expansion.records.push(Record::NotWoven(place_of(body.span())));
        return function.into_token_stream();
    }
    let parsed = match obstacle(expansion, directive, &settings, &function) {
        Some(reason) => Err(reason.to_owned()),
        None => {
            parse_body(body.stream()).map_err(|error| format!("its body has syntax that ctxcov cannot read ({error})"))
        }
    };
    let (inner_attributes, mut statements) = match parsed {
        Ok(parsed) => parsed,
        Err(reason) => {
            expansion.note(keyword, Measured::NotAtAll, &format!("`{name}`: {reason}"));
            expansion.records.push(Record::NotWoven(place_of(body.span())));
            return function.into_token_stream();
        }
    };
    let in_macro = directive.is_in_macro;
    if in_macro {
        statements.iter_mut().for_each(|statement| Parenthesise.visit_stmt_mut(statement));
    }

    let span = hidden(keyword);
    let annotations =
        Annotations::handed_down(&arguments.handed_down).with(&scope.annotations).with(&settings.annotations);
    let contexts = Contexts::new(expansion, directive, scope, &function, &annotations, span);
    if contexts.instance.is_some() && contexts.signature.has_unnamed_opaque_parameter {
        expansion.note(
            keyword,
            Measured::Partly,
            &format!("`{name}`: its instances are not told apart by an `impl Trait` parameter that has no name"),
        );
    }
    let own_name = name.to_string();
    let (build, mut sites) = (expansion.build, Sites::new(keyword, in_macro.then_some(&body)));
    // These probes have destructors, which a `const fn` cannot run.
    let is_left_out = directive.for_function.disabled.dataflow || function.has_qualifier("const");
    let hands_over = contexts.signature.has_result && !is_left_out;
    let flows = build.dataflow.then(|| {
        let woven = flow::Function {
            name: own_name.trim_start_matches("r#"),
            is_method: scope.facts.owner.is_some(),
            has_result: hands_over,
            is_in_macro: in_macro,
            parameters: &contexts.signature.names,
        };
        let mut nothing = Vec::new();
        flow::weave(build, &woven, &mut sites, span, if is_left_out { &mut nothing } else { &mut statements })
    });
    let mut weaver = Weaver {
        expansion,
        sites,
        span,
        runtime: runtime(span),
        frame: Ident::new("__ctxcov", span),
        cautious: directive.for_function.disabled.expressions,
        quoting_macros: directive.for_function.quoting_macros.iter().map(String::as_str).collect(),
        trait_methods: contexts.provider.zip(scope.facts.owner.as_deref()).map(|(provider, trait_name)| {
            (
                trait_name,
                provider
                    .methods
                    .iter()
                    .map(String::as_str)
                    .filter(|method| *method != own_name.trim_start_matches("r#"))
                    .collect(),
            )
        }),
        lasting_contexts: contexts.lasting(),
        has_closures: false,
        last_question: None,
        variables: Vec::new(),
    };
    weaver.statements(&mut statements, Entry::After(Slot::ENTRY));
    let declarations = weaver.declarations();
    let Weaver { sites, frame, has_closures, .. } = weaver;

    let (slots, files, sites) = sites.finish();
    let context = annotations.context.as_ref().filter(|_| contexts.user.is_some()).map(|function| {
        let path = spelling(&function.path);
        manifest::ContextFunction {
            id: ContextFunctionId::of(&path),
            name: names::context_function_as_written(&path).to_owned(),
            values: function.values.clone(),
        }
    });
    let mut record = manifest::Function {
        key: FunctionKey(0),
        name: own_name.trim_start_matches("r#").to_owned(),
        name_place: place_of(name.span()),
        body_place: place_of(body.span()),
        owner: scope.facts.owner.clone(),
        owner_place: scope.facts.owner_place.clone(),
        implemented_trait: scope.facts.implemented_trait.clone(),
        has_receiver: contexts.signature.receiver.is_some(),
        has_visibility: function.has_visibility(),
        provided_by: scope.facts.provider.as_ref().map(|provider| provider.id),
        records_implementor: contexts.provider.is_some(),
        state_type: scope.facts.state.as_ref().filter(|_| contexts.claim.is_some()).map(|state| state.id),
        records_state: contexts.state.is_some(),
        roles: annotations.roles.clone(),
        context,
        skipped_pairings: annotations.skipped_pairings.clone(),
        closures_know_instance: contexts.signature.opaque_parameters.is_empty(),
        flows,
        files,
        sites,
    };
    // Copies that are woven alike share a key, and no others do.
    record.key = FunctionKey::of(&record);
    let key = record.key.0;
    expansion.records.push(Record::Function(Box::new(record)));

    let entry = contexts.entry(key, slots, has_closures);
    let constant = (has_closures || build.dataflow).then(|| {
        let runtime = runtime(span);
        quote_spanned!(span=> const __CTXCOV_FUNCTION: (#runtime::u64, #runtime::u32) = (#key, #slots);)
    });
    let (claim, interposition) = (&contexts.claim, flow::entry(build, &function, hands_over));
    function.set_body(quote_spanned!(span=> #(#inner_attributes)* #constant #claim #interposition let #frame = #entry; #declarations #(#statements)*));
    function.into_token_stream()
}

/// Why the function can hold no probe.
fn obstacle(
    expansion: &Expansion,
    directive: &Directive,
    settings: &Settings,
    function: &Item,
) -> Option<&'static str> {
    if directive.for_function.disabled.all {
        Some("it does not compile with probes")
    } else if settings.has_any(&["naked"]) {
        Some("a naked function can hold no probe")
    } else if settings.has_any(&["proc_macro", "proc_macro_attribute", "proc_macro_derive"]) {
        Some("a macro's entry point runs in the compiler, not in a test")
    } else if function.has_qualifier("const") && !expansion.build.const_probes {
        Some("this toolchain cannot run probes in a `const fn`")
    } else {
        None
    }
}

/// The expressions that read a function's contexts.
struct Contexts<'a> {
    span: Span,
    signature: Signature,
    provider: Option<&'a Provider>,
    claim: Option<TokenStream>,
    state: Option<TokenStream>,
    user: Option<TokenStream>,
    /// The named type parameters, if instances are recorded.
    instance: Option<Vec<Ident>>,
}

impl<'a> Contexts<'a> {
    fn new(
        expansion: &Expansion,
        directive: &Directive,
        scope: &'a Scope,
        function: &Item,
        annotations: &Annotations,
        span: Span,
    ) -> Self {
        let (runtime, signature) = (runtime(span), Signature::of(function));
        let mut contexts =
            Self { span, signature, provider: None, claim: None, state: None, user: None, instance: None };
        if directive.for_function.disabled.contexts {
            return contexts;
        }
        contexts.provider = scope.facts.provider.as_ref();
        if let (Some(state), Some(receiver)) = (&scope.facts.state, &contexts.signature.receiver) {
            let (id, claim) = (state.id.0, state.claim.0);
            contexts.claim = Some(quote_spanned!(span=> #runtime::claim::<#id, #claim, Self>();));
            // A private method may be called halfway through a change, when the state means nothing.
            let counts =
                scope.facts.implemented_trait.is_some() || function.has_visibility() || state.counts_private_methods;
            contexts.state = (counts && !directive.for_function.disabled.state)
                .then(|| quote_spanned!(span=> #runtime::state::<#id, Self>(&#receiver)));
        }
        contexts.user = annotations.context.as_ref().map(|function| {
            let (id, path) = (ContextFunctionId::of(spelling(&function.path)).0, &function.path);
            quote_spanned!(span=> #runtime::user(#id, #path))
        });
        contexts.instance = expansion.build.instances.then(|| {
            let of_impl = scope.facts.type_parameters.iter().map(|name| format_ident!("{name}", span = span));
            of_impl.chain(contexts.signature.type_parameters.iter().cloned()).collect()
        });
        contexts
    }

    fn entry(&self, key: u64, slots: u32, has_closures: bool) -> TokenStream {
        let (span, runtime) = (self.span, runtime(self.span));
        let implementor = self.hidden_method().map(|method| {
            let receiver = self.signature.receiver.as_ref().map(|receiver| quote_spanned!(span=> &#receiver));
            let id = quote_spanned!(span=> #runtime::implementor::<Self>(#method(#receiver)));
            if has_closures { quote_spanned!(span=> #runtime::store_implementor(#method, #id)) } else { id }
        });
        let opaque = self.signature.opaque_parameters.iter().filter(|_| self.instance.is_some());
        let instance = opaque.fold(self.named_instance(), |previous, parameter| {
            let previous = or_zero(previous);
            Some(quote_spanned!(span=> #runtime::instance_of(#previous, &#parameter)))
        });
        let contexts = [implementor, self.state.clone(), self.user.clone(), instance];
        if contexts.iter().all(Option::is_none) {
            return quote_spanned!(span=> #runtime::enter(#key, #slots));
        }
        let contexts = contexts.map(or_zero);
        quote_spanned!(span=> #runtime::enter_in(#key, #slots, #(#contexts),*))
    }

    /// The implementor and the instance, found from types alone.
    fn lasting(&self) -> TokenStream {
        let runtime = runtime(self.span);
        let implementor = or_zero(
            self.hidden_method().map(|method| quote_spanned!(self.span=> #runtime::stored_implementor(#method))),
        );
        let instance = or_zero(self.named_instance().filter(|_| self.signature.opaque_parameters.is_empty()));
        quote!(#implementor, #instance)
    }

    fn hidden_method(&self) -> Option<TokenStream> {
        let provider = self.provider?;
        let [with_receiver, without] = super::containers::hidden_methods(provider.id, self.span);
        let method = if self.signature.receiver.is_some() { with_receiver } else { without };
        let path = provider.path.parse::<TokenStream>().ok()?.into_iter().map(|mut token| {
            token.set_span(self.span);
            token
        });
        Some(quote_spanned!(self.span=> <Self as #(#path)*>::#method))
    }

    fn named_instance(&self) -> Option<TokenStream> {
        let runtime = runtime(self.span);
        self.instance.iter().flatten().fold(None, |previous, parameter| {
            let previous = or_zero(previous);
            Some(quote_spanned!(self.span=> #runtime::instance::<#parameter>(#previous)))
        })
    }
}

fn or_zero(context: Option<TokenStream>) -> TokenStream {
    context.unwrap_or_else(|| quote!(0))
}
