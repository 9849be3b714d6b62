//! Matches what is known of a value against a pattern or another value.

use super::value::{Family, Flow, Value, Variant};
use super::walker::Walker;
use syn::visit::{self, Visit};
use syn::{Lit, Pat, PatIdent};

impl Walker<'_> {
    /// Brings a pattern's names into scope, and says whether it matches. `None` means that it may.
    pub fn bind(&mut self, pattern: &Pat, value: &Value) -> Option<bool> {
        // After a write, the value may be that of a mutable reference, which goes out of date.
        let lasting_value = if self.flow == Flow::SameState { value } else { &Value::Unknown };
        self.add_locals(pattern, lasting_value);
        self.matches(pattern, value)
    }

    fn add_locals(&mut self, pattern: &Pat, value: &Value) {
        match (pattern, value) {
            (Pat::Type(typed), _) => self.add_locals(&typed.pat, value),
            (Pat::Ident(PatIdent { ident, mutability: None, subpat: None, .. }), _) if is_binding(ident) => {
                self.locals.push((ident.to_string(), value.clone()));
            }
            (Pat::Tuple(tuple), Value::Tuple(values)) if has_all(tuple, values) => {
                tuple.elems.iter().zip(values).for_each(|(pattern, value)| self.add_locals(pattern, value));
            }
            _ => {
                self.locals.extend(bindings(pattern).iter().map(|binding| (binding.ident.to_string(), Value::Unknown)))
            }
        }
    }

    pub fn matches(&self, pattern: &Pat, value: &Value) -> Option<bool> {
        match (pattern, value) {
            (Pat::Wild(_) | Pat::Rest(_), _) => Some(true),
            (Pat::Paren(inner), _) => self.matches(&inner.pat, value),
            (Pat::Reference(inner), _) => self.matches(&inner.pat, value),
            (Pat::Type(typed), _) => self.matches(&typed.pat, value),
            (Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }), _) => self.matches(inner, value),
            (Pat::Or(alternatives), _) => {
                let misses = alternatives.cases.iter().map(|case| self.matches(case, value).map(|matches| !matches));
                all(misses).map(|all_miss| !all_miss)
            }
            (Pat::Lit(syn::PatLit { lit: Lit::Bool(literal), .. }), Value::Bool(value)) => {
                Some(literal.value == *value)
            }
            (Pat::Tuple(tuple), Value::Tuple(values)) if has_all(tuple, values) => {
                all(tuple.elems.iter().zip(values).map(|(pattern, value)| self.matches(pattern, value)))
            }
            (_, Value::Variant(variant)) if self.names_variant(pattern, variant.family) => {
                if head_of(pattern).as_ref() == Some(&variant.name) {
                    self.fields_match(pattern, variant)
                } else {
                    Some(false)
                }
            }
            (Pat::Ident(name), _) => is_binding(&name.ident).then_some(true),
            _ => None,
        }
    }

    /// Whether a pattern names a variant of `family`, and not a constant, say.
    pub fn names_variant(&self, pattern: &Pat, family: Family) -> bool {
        head_of(pattern).is_some_and(|name| self.program.has_variant(family, &name))
    }

    fn fields_match(&self, pattern: &Pat, variant: &Variant) -> Option<bool> {
        let content = variant.content.as_deref().unwrap_or(&Value::Unknown);
        match pattern {
            Pat::TupleStruct(tuple) => all(tuple.elems.iter().map(|field| self.matches(field, content))),
            Pat::Struct(record) => all(record.fields.iter().map(|field| self.matches(&field.pat, &Value::Unknown))),
            _ => Some(true),
        }
    }

    /// Whether `wider` surely matches `value` whenever `narrower` does, as `(Open, None)` does for `(_, None)` in `Open`.
    pub fn covers(&self, wider: &Pat, narrower: &Pat, value: &Value) -> bool {
        match (wider, narrower, value) {
            _ if self.matches(wider, value) == Some(true) => true,
            (Pat::Tuple(wider), Pat::Tuple(narrower), Value::Tuple(values))
                if has_all(wider, values) && has_all(narrower, values) =>
            {
                let elements = wider.elems.iter().zip(&narrower.elems).zip(values);
                elements.into_iter().all(|((wider, narrower), value)| self.covers(wider, narrower, value))
            }
            (Pat::TupleStruct(tuple), Pat::TupleStruct(_), _) => {
                let takes_any_fields =
                    tuple.elems.iter().all(|field| self.matches(field, &Value::Unknown) == Some(true));
                takes_any_fields && self.is_same_path(wider, narrower)
            }
            (Pat::Path(_) | Pat::Ident(PatIdent { subpat: None, .. }), Pat::Path(_) | Pat::Ident(_), _) => {
                self.is_same_path(wider, narrower)
            }
            _ => false,
        }
    }

    fn is_same_path(&self, one: &Pat, other: &Pat) -> bool {
        let segments = |pattern: &Pat| match pattern {
            Pat::Ident(name) => vec![name.ident.clone()],
            _ => path_of(pattern).iter().flat_map(|path| &path.segments).map(|segment| segment.ident.clone()).collect(),
        };
        segments(one) == segments(other)
    }

    /// `None` if it is not known, as for an enum with a `PartialEq` of its own.
    pub fn are_equal(&self, one: &Value, other: &Value) -> Option<bool> {
        match (one, other) {
            (Value::Bool(one), Value::Bool(other)) => Some(one == other),
            (Value::Variant(one), Value::Variant(other)) => {
                let Family::Declared(declaration) = one.family else { return None };
                let is_comparable = one.family == other.family && (one.is_state || other.is_state);
                if !is_comparable || !self.program.types.derives_equality(declaration) {
                    return None;
                }
                let has_fields = self.program.has_fields(one.family, &one.name)?;
                if one.name == other.name && has_fields { None } else { Some(one.name == other.name) }
            }
            _ => None,
        }
    }
}

/// The conjunction, where `None` is "perhaps".
fn all(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let truths: Vec<_> = truths.collect();
    if truths.contains(&Some(false)) { Some(false) } else { truths.iter().all(Option::is_some).then_some(true) }
}

/// Whether a tuple pattern has one element for each value, and no `..`.
fn has_all(tuple: &syn::PatTuple, values: &[Value]) -> bool {
    tuple.elems.len() == values.len() && !tuple.elems.iter().any(|element| matches!(element, Pat::Rest(_)))
}

/// A name with a capital in it may be a constant or a variant.
fn is_binding(name: &syn::Ident) -> bool {
    !name.to_string().contains(char::is_uppercase)
}

fn path_of(pattern: &Pat) -> Option<&syn::Path> {
    match pattern {
        Pat::Path(inner) => Some(&inner.path),
        Pat::TupleStruct(inner) => Some(&inner.path),
        Pat::Struct(inner) => Some(&inner.path),
        _ => None,
    }
}

/// The `B` of `A::B(c)`.
fn head_of(pattern: &Pat) -> Option<String> {
    match pattern {
        Pat::Ident(name) => Some(name.ident.to_string()),
        _ => Some(path_of(pattern)?.segments.last()?.ident.to_string()),
    }
}

/// The names that a pattern binds, at any depth.
pub fn bindings(pattern: &Pat) -> Vec<&PatIdent> {
    struct Finder<'a>(Vec<&'a PatIdent>);
    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_pat_ident(&mut self, name: &'a PatIdent) {
            self.0.extend(
                Some(name).filter(|name| is_binding(&name.ident) || name.by_ref.is_some() || name.subpat.is_some()),
            );
            visit::visit_pat_ident(self, name);
        }

        fn visit_expr(&mut self, _: &'a syn::Expr) {}
    }
    let mut finder = Finder(Vec::new());
    finder.visit_pat(pattern);
    finder.0
}
