//! The code that reads a function's contexts as it is entered: its implementor, state, user context, instance and
//! expansion.

use super::emit::{IdLiteral, ImplIdMethods, runtime};
use super::scope::{Container, ProvidingTrait};
use crate::annotation::ContextFunction;
use crate::environment::Build;
use crate::syntax::item::Item;
use crate::syntax::place::place_of;
use crate::syntax::signature::Signature;
use crate::syntax::spelling::spelling;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::expansion::VARIABLE_PREFIX;
use ctxcov_protocol::ids::{ContextFunctionId, ExpandedFunctionId, FunctionKey, ItemId};
use ctxcov_protocol::{manifest, names};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

pub struct Contexts<'a> {
    span: Span,
    signature: &'a Signature,
    /// Set if the function records its implementor.
    pub providing_trait: Option<&'a ProvidingTrait>,
    /// Set for a method of a type that seems to have states.
    pub state: Option<StateContext>,
    /// The function that `#[ctxcov::context]` names.
    user: Option<&'a ContextFunction>,
    /// The type parameters of the impl and the function, if instances are recorded.
    instance_parameters: Option<Vec<Ident>>,
    /// Set for a function in a macro.
    pub expanded_as: Option<ExpandedFunctionId>,
}

pub struct StateContext {
    pub type_id: ItemId,
    /// A statement that compiles only if `Self` is that type.
    pub claim: TokenStream,
    /// An expression for the state of `self`. `None` if the method has no goals that need it.
    pub value: Option<TokenStream>,
    /// Whether it is a private method of a type that has public ones.
    pub is_private: bool,
}

/// What a function's contexts depend on.
pub struct ContextSources<'a> {
    pub function: &'a Item,
    pub signature: &'a Signature,
    pub container: &'a Container,
    pub user: Option<&'a ContextFunction>,
    pub directive: &'a Directive,
}

/// Whether a function keeps its implementor in the runtime, where its closures can find it without `self`.
#[derive(Clone, Copy)]
pub enum Implementor {
    StoredForClosures,
    NotStored,
}

impl<'a> Contexts<'a> {
    pub fn new(build: &Build, sources: &ContextSources<'a>, span: Span) -> Self {
        let ContextSources { signature, container, user, directive, function } = *sources;
        if directive.for_function.disabled.contexts {
            return Self {
                span,
                signature,
                providing_trait: None,
                state: None,
                user: None,
                instance_parameters: None,
                expanded_as: None,
            };
        }
        let instance_parameters = build.features.instances.then(|| {
            let of_impl = container.type_parameters.iter().map(|name| format_ident!("{name}", span = span));
            of_impl.chain(signature.type_parameters.iter().cloned()).collect()
        });
        let providing_trait = container.providing_trait.as_ref();
        let expanded_as = directive.is_in_macro.then(|| {
            let name = function.name().map(|name| (name.to_string(), place_of(name.span())));
            let keyword = place_of(function.keyword().span());
            ExpandedFunctionId::of((keyword, name, &container.owner, &container.implemented_trait))
        });
        let state = StateContext::new(sources, span);
        Self { span, signature, providing_trait, state, user, instance_parameters, expanded_as }
    }

    pub fn records_instance(&self) -> bool {
        self.instance_parameters.is_some()
    }

    pub fn describe_user_context(&self) -> Option<manifest::ContextFunction> {
        let function = self.user?;
        let path = spelling(&function.path);
        Some(manifest::ContextFunction {
            id: ContextFunctionId::of(&path),
            name: names::context_function_as_written(&path).to_owned(),
            values: function.values.clone(),
        })
    }

    /// The call that finds the function's row of hits for its current contexts.
    pub fn enter(&self, key: FunctionKey, slot_count: u32, implementor: Implementor) -> TokenStream {
        let runtime = runtime(self.span);
        let key = key.literal();
        let state = self.state.as_ref().and_then(|state| state.value.clone());
        let contexts = [self.implementor(implementor), state, self.user_context(), self.instance(), self.expansion()];
        if contexts.iter().all(Option::is_none) {
            return quote_spanned!(self.span=> #runtime::enter(#key, #slot_count));
        }
        let contexts = contexts.map(or_zero);
        quote_spanned!(self.span=> #runtime::enter_in(#key, #slot_count, #(#contexts),*))
    }

    /// The arguments that give a closure its implementor, instance and expansion. They name only types and constants, so
    /// the closure captures nothing more.
    pub fn for_closures(&self) -> TokenStream {
        let runtime = runtime(self.span);
        let method = self.impl_id_method();
        let implementor =
            or_zero(method.map(|method| quote_spanned!(self.span=> #runtime::stored_implementor(#method))));
        let instance = or_zero(self.instance_of_type_parameters().filter(|_| self.closures_know_instance()));
        let expansion = or_zero(self.expansion());
        quote!(#implementor, #instance, #expansion)
    }

    /// Declares the constant that identifies the expansion, and has rustc list it for the subcommand. The protocol's
    /// module `expansion` describes both texts.
    pub fn expansion_constant(&self) -> Option<TokenStream> {
        let runtime = runtime(self.span);
        let function = format!("{} ", self.expanded_as?.0);
        let identity = quote_spanned!(self.span=> #function, ::core::module_path!(), " ", ::core::line!());
        let rest = quote_spanned!(self.span=> " ", ::core::column!(), " ", ::core::file!());
        Some(quote_spanned! {self.span=>
            const __CTXCOV_EXPANSION: (&#runtime::str, #runtime::Option<&#runtime::str>) = (
                ::core::concat!(#identity),
                ::core::option_env!(::core::concat!(#VARIABLE_PREFIX, #identity, #rest)),
            );
        })
    }

    fn expansion(&self) -> Option<TokenStream> {
        let runtime = runtime(self.span);
        self.expanded_as.map(|_| quote_spanned!(self.span=> #runtime::expansion(__CTXCOV_EXPANSION.0)))
    }

    /// False if the function has an `impl Trait` parameter, since a closure cannot name that parameter's type.
    pub fn closures_know_instance(&self) -> bool {
        self.signature.opaque_parameters.is_empty()
    }

    fn implementor(&self, implementor: Implementor) -> Option<TokenStream> {
        let method = self.impl_id_method()?;
        let runtime = runtime(self.span);
        let receiver = self.signature.receiver.as_ref().map(|receiver| quote_spanned!(self.span=> &#receiver));
        let id = quote_spanned!(self.span=> #runtime::implementor::<Self>(#method(#receiver)));
        Some(match implementor {
            Implementor::StoredForClosures => quote_spanned!(self.span=> #runtime::store_implementor(#method, #id)),
            Implementor::NotStored => id,
        })
    }

    /// The path of the hidden method that returns the id of the running impl.
    fn impl_id_method(&self) -> Option<TokenStream> {
        let providing_trait = self.providing_trait?;
        let methods = ImplIdMethods::new(providing_trait.id, self.span);
        let method = if self.signature.receiver.is_some() { methods.with_receiver } else { methods.without_receiver };
        let path = providing_trait.path.parse::<TokenStream>().ok()?.into_iter().map(|mut token| {
            token.set_span(self.span);
            token
        });
        Some(quote_spanned!(self.span=> <Self as #(#path)*>::#method))
    }

    fn user_context(&self) -> Option<TokenStream> {
        let path = &self.user?.path;
        let runtime = runtime(self.span);
        let id = ContextFunctionId::of(spelling(path)).literal();
        Some(quote_spanned!(self.span=> #runtime::user(#id, #path)))
    }

    /// Combines the type parameters with the types of the `impl Trait` parameters.
    fn instance(&self) -> Option<TokenStream> {
        if !self.records_instance() {
            return None;
        }
        let runtime = runtime(self.span);
        let mut instance = self.instance_of_type_parameters();
        for parameter in &self.signature.opaque_parameters {
            let so_far = or_zero(instance);
            instance = Some(quote_spanned!(self.span=> #runtime::instance_of(#so_far, &#parameter)));
        }
        instance
    }

    /// For `<A, B>`, this is `instance::<B>(instance::<A>(0))`.
    fn instance_of_type_parameters(&self) -> Option<TokenStream> {
        let parameters = self.instance_parameters.as_ref()?;
        let runtime = runtime(self.span);
        let mut instance = None;
        for parameter in parameters {
            let so_far = or_zero(instance);
            instance = Some(quote_spanned!(self.span=> #runtime::instance::<#parameter>(#so_far)));
        }
        instance
    }
}

impl StateContext {
    fn new(sources: &ContextSources, span: Span) -> Option<Self> {
        let annotated = sources.container.annotated_type.as_ref()?;
        let receiver = sources.signature.receiver.as_ref()?;
        // A private method may be called halfway through a change, when the state means nothing.
        let is_public = sources.container.implemented_trait.is_some() || sources.function.has_visibility();
        let is_private = !is_public && !annotated.guess.counts_private_methods;
        let for_function = &sources.directive.for_function;
        let is_read = (!is_private || for_function.reads_state_though_private) && !for_function.disabled.state;

        let runtime = runtime(span);
        let sets = annotated.sets_type(span);
        let on_panic = Ident::new(if is_private || annotated.guess.is_inferred { "Ignore" } else { "Report" }, span);
        let value = quote_spanned!(span=> #runtime::state::<#sets, Self>(&#receiver, #runtime::OnPanic::#on_panic));
        let claim = annotated.claim_statement(span);
        Some(Self { type_id: annotated.guess.id, claim, value: is_read.then_some(value), is_private })
    }

    /// Whether the method has a goal of `state.function` for each state.
    pub fn has_goals(&self) -> bool {
        self.value.is_some() && !self.is_private
    }
}

/// The runtime takes 0 for "no context".
fn or_zero(context: Option<TokenStream>) -> TokenStream {
    context.unwrap_or_else(|| quote!(0))
}
