//! The methods that `hunt` can call with an object and made-up arguments.

use super::scope::Container;
use crate::syntax::item::Item;
use crate::syntax::tokens::contains_word;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::ids::FunctionKey;
use ctxcov_protocol::manifest::Uncallable;
use quote::ToTokens;
use syn::{
    GenericArgument, GenericParam, ImplItemFn, PathArguments, ReceiverKind, ReturnType, Safety, Signature, Type,
};

/// Holding `Self` in one of these makes no new type that has methods of the user's.
const STANDARD_WRAPPERS: &[&str] = &["Arc", "Box", "Option", "Rc", "Result", "Vec"];

pub struct Callable {
    pub key: FunctionKey,
    /// Whether it has a goal for each state of its object.
    pub has_states: bool,
    pub signature: Signature,
    /// As the user wrote it.
    pub item: Item,
}

/// The method's signature, unless `hunt` cannot call the method.
pub fn signature(method: &Item, directive: &Directive, container: &Container) -> Result<Signature, Uncallable> {
    let signature = method.header::<ImplItemFn>().ok_or(Uncallable::DoesNotCompile)?.sig;
    let has_type_parameters = signature.generics.params.iter().any(|each| !matches!(each, GenericParam::Lifetime(_)));
    let has_opaque_parameter = contains_word(signature.inputs.to_token_stream(), "impl");
    let is_plain_receiver = |kind: &ReceiverKind| matches!(kind, ReceiverKind::Value | ReceiverKind::Reference(..));

    if matches!(signature.safety, Safety::Unsafe(_)) {
        Err(Uncallable::Unsafe)
    } else if signature.asyncness.is_some() {
        Err(Uncallable::Async)
    } else if has_type_parameters || has_opaque_parameter || signature.generics.where_clause.is_some() {
        Err(Uncallable::Generic)
    } else if signature.receiver().is_some_and(|receiver| !is_plain_receiver(&receiver.kind)) {
        Err(Uncallable::Receiver)
    } else if matches!(&signature.output, ReturnType::Type(_, result) if wraps_self(result)) {
        Err(Uncallable::WrapsSelf)
    } else if container.is_in_macro_call {
        Err(Uncallable::WrittenByMacro)
    } else if directive.without_hunt.calls {
        Err(Uncallable::DoesNotCompile)
    } else {
        Ok(signature)
    }
}

/// True for `Peekable<Self>`, and false for `Option<Self>` and `Iter<Self::Item>`.
fn wraps_self(result: &Type) -> bool {
    let Type::Path(path) = result else { return false };
    let Some(last) = path.path.segments.last() else { return false };
    let PathArguments::AngleBracketed(list) = &last.arguments else { return false };
    let is_standard = STANDARD_WRAPPERS.iter().any(|name| last.ident == name);
    list.args.iter().any(|argument| match argument {
        GenericArgument::Type(inner) => wraps_self(inner) || (!is_standard && is_self(inner)),
        _ => false,
    })
}

fn is_self(written: &Type) -> bool {
    match written {
        Type::Reference(reference) => is_self(&reference.elem),
        Type::Path(path) => path.path.is_ident("Self"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::item;

    #[test]
    fn only_a_safe_method_whose_types_are_all_known_can_be_called() {
        let cases = [
            ("pub fn get<'a>(&'a self, index: usize) -> Option<&'a Self::Item>", None),
            ("fn split(mut self) -> Result<Box<Self>, Iter<Self::Item>>", None),
            ("const fn name() -> &'static str", None),
            ("pub unsafe fn get(&self)", Some(Uncallable::Unsafe)),
            ("async fn get(&self)", Some(Uncallable::Async)),
            ("fn get<K>(&self, key: K)", Some(Uncallable::Generic)),
            ("fn get(&self, key: &[impl Hash])", Some(Uncallable::Generic)),
            ("fn get(&self) where Self: Sized", Some(Uncallable::Generic)),
            ("fn poll(self: Pin<&mut Self>)", Some(Uncallable::Receiver)),
            ("fn peekable(&mut self) -> Option<Peekable<&mut Self>>", Some(Uncallable::WrapsSelf)),
        ];
        for (header, expected) in cases {
            let method = item(&format!("{header} {{}}"));
            assert_eq!(signature(&method, &Directive::default(), &Container::default()).err(), expected, "{header}");
        }
    }
}
