//! Checks that an annotation may stand on its item.

use super::parse::Annotation;
use crate::syntax::item::{Item, ItemKind};
use ctxcov_protocol::annotation::AnnotationName;
use proc_macro2::{Span, TokenStream};

/// Parses an annotation, and checks that it may stand on `item`. An error that is not about a particular argument is
/// reported at `span`.
pub fn parse_and_validate(
    name: AnnotationName,
    arguments: TokenStream,
    span: Span,
    item: &Item,
) -> syn::Result<Annotation> {
    let annotation = Annotation::parse(name, arguments, span)?;
    match misplacement(&annotation, item) {
        Some(message) => Err(syn::Error::new(span, message)),
        None => Ok(annotation),
    }
}

/// The error message, if the annotation may not stand on `item`.
fn misplacement(annotation: &Annotation, item: &Item) -> Option<&'static str> {
    let kind = item.kind();
    let holds_code = matches!(kind, ItemKind::Function | ItemKind::Impl | ItemKind::Trait | ItemKind::Module);
    Some(match (annotation, kind) {
        (Annotation::State(None), ItemKind::Struct) => {
            "only an enum can be its own state; name the method that gives the state, as in `ctxcov::state(phase)`"
        }
        (Annotation::State(_) | Annotation::Transitions(_), ItemKind::Enum | ItemKind::Struct)
        | (Annotation::Skip, _) => return None,
        (Annotation::Transitions(_), _) => "`ctxcov::transitions` goes on a type; move it beside `ctxcov::state`",
        (Annotation::State(_), _) => {
            "`ctxcov::state` goes on a struct, enum or union; move it to the type's definition"
        }
        (Annotation::Threads(_), _) if !holds_code => {
            "`ctxcov::threads` goes on a function, impl or inline module; move it to the code that the threads run"
        }
        (Annotation::Context(_), _) if !holds_code => {
            "`ctxcov::context` goes on a function, impl or inline module; \
             move it to the code that depends on the context"
        }
        (Annotation::SkipPairings(_), _) if !holds_code => {
            "`ctxcov::skip` with a pairing goes on a function or impl; \
             move it to the method that cannot run in that context"
        }
        (_, ItemKind::Function) if item.body().is_none() => {
            "this method has no body to measure; move the `ctxcov::` attribute to the methods that implement it"
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{annotation, item};
    use AnnotationName::{Context, Skip, State, Threads};

    #[test]
    fn each_annotation_has_its_kinds_of_item() {
        let check = |name, arguments, source| misplacement(&annotation(name, arguments), &item(source));
        assert_eq!(check(State, "", "enum A {}"), None);
        assert_eq!(check(State, "phase", "union A {}"), None);
        assert_eq!(check(Skip, "", "fn f();"), None);
        assert_eq!(check(Context, "mode", "mod a {}"), None);
        assert!(check(State, "", "struct A;").unwrap().starts_with("only an enum"));
        assert!(check(State, "phase", "impl A {}").unwrap().starts_with("`ctxcov::state` goes"));
        assert!(check(Threads, "\"a\"", "struct A;").unwrap().starts_with("`ctxcov::threads` goes"));
        assert!(check(Context, "mode", "struct A;").unwrap().contains("inline module; move it"));
        assert!(check(Skip, "user = \"a\"", "struct A;").unwrap().contains("or impl; move it"));
        assert!(check(Threads, "\"a\"", "fn f();").unwrap().starts_with("this method has no body"));
    }
}
