//! Reads and writes of the object's fields, and of locals.

use super::patterns::bindings;
use super::value::{Family, Flow, Value};
use super::walker::Walker;
use crate::states::uses::{FieldPath, overlap};
use syn::ext::IdentExt;
use syn::{Expr, ExprUnary, Member, Pat, UnOp};

impl Walker<'_> {
    /// The value of a name, a field or a `*`, where the code uses it by value.
    pub fn read(&mut self, expression: &Expr) -> Value {
        let value = self.borrow(expression);
        // `self` may be a mutable reference, as may a field that holds the state's. Passing one on is a write.
        let holds_state = |path: &FieldPath| {
            let is_above = |place: &FieldPath| path.len() < place.len() && overlap(path, place);
            self.object.state_places.iter().any(is_above)
        };
        let is_bare_self = matches!(expression, Expr::Path(path) if path.path.is_ident("self"));
        if is_bare_self || place_of(expression).is_some_and(|path| holds_state(&path)) {
            self.note_write(&FieldPath::new());
        }
        value
    }

    /// The value of an expression that the code only looks at.
    pub fn borrow(&mut self, expression: &Expr) -> Value {
        if let Some(path) = place_of(expression) {
            return self.value_at(&path);
        }
        match expression {
            Expr::Path(path) => self.value_of_path(&path.path),
            Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => self.borrow(expr),
            Expr::Field(field) => {
                self.borrow(&field.base);
                Value::Unknown
            }
            _ => self.expression(expression),
        }
    }

    pub fn value_at(&self, path: &[String]) -> Value {
        let known = self.object.knowledge.places.iter().find(|(place, _)| place == path);
        known.filter(|_| self.flow == Flow::SameState).map_or(Value::Unknown, |(_, value)| value.clone())
    }

    pub fn value_of_path(&self, path: &syn::Path) -> Value {
        let local = self.locals.iter().rfind(|(name, _)| path.is_ident(name));
        let last = path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default();
        match local {
            Some((_, value)) => value.clone(),
            // A name without a capital may be a parameter.
            None if path.segments.len() == 1 && !last.contains(char::is_uppercase) => Value::Unknown,
            None => self.program.variant_named(&last),
        }
    }

    pub fn assignment(&mut self, target: &Expr, value: &Expr) -> Value {
        // Which side runs first depends on the types, so a target that runs code counts as written before both.
        if place_of(target).is_none() {
            self.opaque_mentions(syn::spanned::Spanned::span(target));
        }
        self.expression(value);
        self.write(target)
    }

    /// Walks a place that is assigned or mutably borrowed.
    pub fn write(&mut self, target: &Expr) -> Value {
        if let Some(path) = place_of(target) {
            self.note_write(&path);
            return Value::Unknown;
        }
        match target {
            Expr::Paren(inner) => drop(self.write(&inner.expr)),
            Expr::Field(field) => drop(self.write(&field.base)),
            Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => drop(self.write(expr)),
            Expr::Index(indexed) => {
                self.write(&indexed.expr);
                self.expression(&indexed.index);
            }
            _ => drop(self.expression(target)),
        }
        Value::Unknown
    }

    /// Notes that the code may change the part of the object at `path`.
    pub fn note_write(&mut self, path: &[String]) {
        if !self.may_mutate || self.flow == Flow::Unreachable {
            return;
        }
        self.summary.has_effect = true;
        // A `Deref` may make two paths lead to one place. So only two fields of the object itself are surely apart.
        let field = &path[..path.len().min(1)];
        let is_own_field = field.iter().all(|name| self.object.finder.has_field(name));
        if !is_own_field || self.object.state_places.iter().any(|place| overlap(field, place)) {
            self.flow = Flow::AnyState;
        }
    }

    /// The value that `patterns` are matched against. They may bind a mutable reference into the object.
    pub fn scrutinee(&mut self, expression: &Expr, patterns: &[&Pat]) -> Value {
        let (place, is_mutable_borrow) = match expression {
            Expr::Reference(reference) if reference.mutability.is_some() => (&*reference.expr, true),
            Expr::Path(path) => (expression, path.path.is_ident("self")),
            _ => (expression, false),
        };
        let binds_mutably = |pattern: &Pat| {
            let is_ref_mut = |name: &&syn::PatIdent| name.by_ref.is_some() && name.mutability.is_some();
            bindings(pattern).iter().any(|name| is_mutable_borrow || is_ref_mut(name))
        };
        let Some(path) = place_of(place) else {
            let has_ref_mut = !is_mutable_borrow && patterns.iter().any(|pattern| binds_mutably(pattern));
            return if has_ref_mut { self.write(expression) } else { self.expression(expression) };
        };
        let value = if is_mutable_borrow { self.value_at(&path) } else { self.read(place) };
        for pattern in patterns.iter().filter(|pattern| binds_mutably(pattern)) {
            if !self.binds_only_inside_variants(pattern, &value) {
                self.note_write(&path);
            } else if self.matches(without_guard(pattern), &value) != Some(false) {
                self.summary.has_effect |= self.may_mutate;
            }
        }
        value
    }

    /// A reference to a variant's field cannot change which variant the object is in.
    fn binds_only_inside_variants(&self, pattern: &Pat, value: &Value) -> bool {
        let Value::Variant(variant) = value else { return false };
        match without_guard(pattern) {
            Pat::Or(alternatives) => alternatives.cases.iter().all(|case| self.binds_only_inside_variants(case, value)),
            Pat::Reference(inner) => self.binds_only_inside_variants(&inner.pat, value),
            pattern @ (Pat::TupleStruct(_) | Pat::Struct(_)) => {
                variant.family != Family::OptionOrResult && self.names_variant(pattern, variant.family)
            }
            pattern => bindings(pattern).is_empty(),
        }
    }
}

pub fn without_guard(pattern: &Pat) -> &Pat {
    match pattern {
        Pat::Guard(guarded) => &guarded.pat,
        _ => pattern,
    }
}

/// The path, if the expression is `self`, `*self`, or a chain of fields after one of those.
pub fn place_of(expression: &Expr) -> Option<FieldPath> {
    match expression {
        Expr::Path(path) => path.path.is_ident("self").then(FieldPath::new),
        Expr::Paren(inner) => place_of(&inner.expr),
        Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => place_of(expr).filter(Vec::is_empty),
        Expr::Field(field) => {
            let mut path = place_of(&field.base)?;
            path.push(match &field.member {
                Member::Named(name) => name.unraw().to_string(),
                Member::Unnamed(index) => index.index.to_string(),
            });
            Some(path)
        }
        _ => None,
    }
}
