//! Calls. Those of the object's own methods, and of its state's, are followed.

use super::places::place_of;
use super::program::{Knowledge, Object};
use super::value::{Family, Flow, Value};
use super::walker::Walker;
use crate::states::reader::INSPECTING_METHODS;
use crate::states::uses::{Callee, FieldPath, UseFinder, Uses};
use itertools::Itertools;
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprMethodCall};

impl Walker<'_> {
    pub fn call(&mut self, call: &ExprCall) -> Value {
        let result = match &*call.func {
            Expr::Path(function) => {
                self.replaced_value(&function.path, call).unwrap_or_else(|| self.value_of_path(&function.path))
            }
            // Calling a field needs a mutable borrow of it, if it is an `FnMut`.
            function => self.write(function),
        };
        let is_constructor = matches!(&*call.func, Expr::Path(function) if !self.is_local(&function.path));
        call.args.iter().for_each(|argument| drop(self.argument(argument)));
        if is_constructor { result } else { Value::Unknown }
    }

    fn is_local(&self, path: &syn::Path) -> bool {
        self.locals.iter().any(|(name, _)| path.is_ident(name))
    }

    /// The result of `mem::replace(&mut self.state, ..)` or `mem::take(&mut self.state)`.
    fn replaced_value(&self, function: &syn::Path, call: &ExprCall) -> Option<Value> {
        let (name, module) = function.segments.iter().rev().map(|segment| &segment.ident).next_tuple()?;
        if module != "mem" || (name != "replace" && name != "take") {
            return None;
        }

        let place = match call.args.first()? {
            Expr::Reference(reference) => place_of(&reference.expr)?,
            object => place_of(object).filter(Vec::is_empty)?,
        };
        Some(self.value_at(&place))
    }

    pub fn method_call(&mut self, call: &ExprMethodCall) -> Value {
        let name = call.method.unraw().to_string();
        let is_inspection = call.args.is_empty() && INSPECTING_METHODS.contains(&name.as_str());
        let Some(path) = place_of(&call.receiver) else {
            if is_inspection {
                self.borrow(&call.receiver)
            } else {
                self.write(&call.receiver)
            };
            call.args.iter().for_each(|argument| drop(self.argument(argument)));
            return Value::Unknown;
        };
        call.args.iter().for_each(|argument| drop(self.argument(argument)));
        if self.flow == Flow::Unreachable {
            return Value::Never;
        }
        if path.is_empty() {
            return self.call_on_object(&name);
        }
        let value = self.value_at(&path);
        self.call_on_state(&value, &name).unwrap_or_else(|| {
            if !is_inspection {
                self.note_write(&path);
            }
            Value::Unknown
        })
    }

    fn call_on_object(&mut self, name: &str) -> Value {
        let candidates = self.program.types.methods_named(self.object.finder.owner, name);
        if self.flow == Flow::SameState {
            self.summary.callees.insert(name.to_owned());
            let known = self.object.knowledge.results.iter().find(|(getter, _)| getter == name);
            if let Some((_, result)) = known.filter(|_| candidates.len() == 1) {
                return result.clone();
            }
            if let [method] = candidates[..]
                && let Some(summary) = self.program.summary(method, self.object)
            {
                self.flow = summary.flow;
                self.summary.has_effect |= summary.has_effect && self.may_mutate;
                self.summary.callees.extend(summary.callees);
                return summary.result;
            }
        }
        let sources = self.program.types.sources;
        if candidates.is_empty() {
            self.note_write(&FieldPath::new());
        } else if !candidates.iter().all(|method| sources.shares_self(*method)) {
            self.note_uses(Uses { callees: candidates.into_iter().map(Callee::method).collect(), ..Uses::default() });
        }
        Value::Unknown
    }

    /// Follows a call such as `self.phase.is_open()`. `None` unless it surely leaves the state as it is.
    fn call_on_state(&self, state: &Value, name: &str) -> Option<Value> {
        let Value::Variant(variant) = state else { return None };
        let Family::Declared(owner) = variant.family else {
            return match name {
                "is_some" | "is_none" => Some(Value::Bool(name == "is_some")),
                _ => matches!(name, "as_ref" | "clone").then(|| state.clone()),
            };
        };
        let types = self.program.types;
        let [method] = types.methods_named(owner, name)[..] else { return (name == "clone").then(|| state.clone()) };
        let finder = UseFinder::new(types, owner);
        let whole = [FieldPath::new()].into();
        let knowledge = Knowledge { places: vec![(FieldPath::new(), state.clone())], results: Vec::new() };
        let summary = self.program.summary(method, &Object::new(&finder, &whole, knowledge))?;
        let takes_copy = !types.sources.receiver_has(method, "&");
        (summary.flow == Flow::SameState || (takes_copy && summary.flow == Flow::AnyState)).then_some(summary.result)
    }

    /// Notes that code which was not followed may write whatever it mentions.
    pub fn note_uses(&mut self, uses: Uses) {
        if self.may_mutate {
            self.object.finder.with_callees(uses).places.iter().for_each(|place| self.note_write(place));
        }
    }
}
