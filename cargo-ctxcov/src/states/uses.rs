//! The parts of `self` that some code mentions. It is read from tokens, so it also works in a macro's input or rules.

use super::types::Types;
use crate::source::{DeclarationId, Tokens};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// `["inner", "phase"]` for `self.inner.phase`. The empty path is the whole object.
pub type FieldPath = Vec<String>;

/// Whether one of the two places holds the other.
pub fn overlap(one: &[String], other: &[String]) -> bool {
    one.iter().zip(other).all(|(one, other)| one == other)
}

#[derive(Clone, Default)]
pub struct Uses {
    /// This has the empty path if the code does something with the object that cannot be followed.
    pub places: BTreeSet<FieldPath>,
    pub callees: BTreeSet<Callee>,
}

/// A function that is given the object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Callee {
    pub function: DeclarationId,
    /// Its name for the object: `self`, or that of a helper's parameter.
    pub object: String,
}

impl Callee {
    pub fn method(function: DeclarationId) -> Self {
        Self { function, object: "self".to_owned() }
    }
}

impl Uses {
    pub fn touches(&self, places: &BTreeSet<FieldPath>) -> bool {
        self.places.iter().any(|own| places.iter().any(|other| overlap(own, other)))
    }

    fn add(&mut self, other: Self) {
        self.places.extend(other.places);
        self.callees.extend(other.callees);
    }
}

/// Finds the uses of the objects of one type.
pub struct UseFinder<'a> {
    pub types: &'a Types<'a>,
    pub owner: DeclarationId,
    field_names: Vec<String>,
}

impl<'a> UseFinder<'a> {
    pub fn new(types: &'a Types<'a>, owner: DeclarationId) -> Self {
        Self { types, owner, field_names: types.fields(owner).into_iter().map(|field| field.name).collect() }
    }

    /// False for a field that the type reaches only by `Deref`.
    pub fn has_field(&self, name: &str) -> bool {
        self.field_names.iter().any(|field| field == name)
    }

    /// What a function's own body uses.
    pub fn in_body(&self, callee: &Callee) -> Uses {
        self.in_range(callee, self.types.sources.body(callee.function))
    }

    /// `uses`, with all that its callees use in turn.
    pub fn with_callees(&self, mut uses: Uses) -> Uses {
        let mut pending = Vec::from_iter(uses.callees.clone());
        while let Some(callee) = pending.pop() {
            let own = self.in_body(&callee);
            pending.extend(own.callees.difference(&uses.callees).cloned());
            uses.add(own);
        }
        uses
    }

    /// What a method's conditions and scrutinees use, directly or through its locals.
    pub fn in_decisions(&self, method: &Callee) -> Uses {
        let tokens = self.types.tokens(method.function);
        let mut by_local: HashMap<&str, Uses> = HashMap::new();
        let through_locals = |range: Range<usize>, by_local: &HashMap<&str, Uses>| {
            let mut uses = self.in_range(method, range.clone());
            range.filter_map(|index| by_local.get(tokens.at(index))).for_each(|more| uses.add(more.clone()));
            uses
        };
        let mut uses = Uses::default();
        for index in self.types.sources.body(method.function) {
            if let Some((pattern, value)) = let_at(tokens, index) {
                let of_value = through_locals(value, &by_local);
                by_local
                    .extend(pattern.filter_map(|index| local_at(tokens, index)).map(|name| (name, of_value.clone())));
            }
            if let Some(tested) = tested_at(tokens, index) {
                uses.add(through_locals(tested, &by_local));
            }
        }
        uses
    }

    /// What some of a function's tokens use.
    pub fn in_range(&self, callee: &Callee, range: Range<usize>) -> Uses {
        let tokens = self.types.tokens(callee.function);
        let captured_by_format = format!("{{{}", callee.object);
        let mut uses = Uses::default();
        for index in range {
            let token = tokens.at(index);
            let is_member = tokens.before(index) == "." && !tokens.spells(index.wrapping_sub(2), "..");
            if token == callee.object && !is_member && !tokens.spells(index + 1, "::") {
                self.add_mention(callee.function, index, &mut uses);
            } else if token.ends_with('"') && token.contains(&captured_by_format) {
                uses.places.insert(FieldPath::new());
            }
        }
        uses
    }

    fn add_mention(&self, function: DeclarationId, object: usize, uses: &mut Uses) {
        let tokens = self.types.tokens(function);
        let (path, method) = members_after(tokens, object);
        let callees = match (path.first(), method) {
            (Some(field), _) if self.has_field(field) => {
                uses.places.insert(path);
                return;
            }
            (Some(_), _) => Vec::new(),
            (None, Some(name)) => {
                let methods = self.types.methods_named(self.owner, name);
                // In `self.with_limit(1).open()`, the result may be the object itself.
                let may_return_object = methods.iter().any(|method| self.types.returns_own_type(*method, self.owner));
                if may_return_object && !is_discarded_call(tokens, object) {
                    uses.places.insert(FieldPath::new());
                }
                methods.into_iter().map(Callee::method).collect()
            }
            // A builder's method only hands its object back.
            (None, None) if is_returned(tokens, object, self.types.sources.body(function)) => return,
            (None, None) => match destructured_fields(tokens, object) {
                Some(fields) => return uses.places.extend(fields.into_iter().map(|field| vec![field.to_owned()])),
                None => self.callees_given(tokens, object),
            },
        };
        if callees.is_empty() {
            uses.places.insert(FieldPath::new());
        }
        uses.callees.extend(callees);
    }

    /// The functions that `f(a, self)` or `Self::f(self)` may call. Empty if the object is no whole argument of a call.
    fn callees_given(&self, tokens: &Tokens, object: usize) -> Vec<Callee> {
        let Some((name, position)) = call_around(tokens, object) else { return Vec::new() };
        let is_of_self = tokens.at(name.wrapping_sub(3)) == "Self" && tokens.spells(name - 2, "::");
        let methods = self.types.methods_named(self.owner, tokens.at(name));
        if is_of_self && position == 0 && !methods.is_empty() {
            return methods.into_iter().map(Callee::method).collect();
        }
        // A path may lead to another crate's namesake, as in `ptr::read(self)`.
        let is_local = is_of_self || !matches!(tokens.before(name), ":" | ".");
        let helper = self.types.helper_named(tokens.at(name)).filter(|_| is_local).and_then(|function| {
            let parameter = self.types.parameters(function).into_iter().nth(position)?;
            let tokens = self.types.tokens(function);
            let object = tokens.word(parameter.start).filter(|_| tokens.at(parameter.start + 1) == ":")?;
            Some(Callee { function, object: object.to_owned() })
        });
        helper.into_iter().collect()
    }
}

/// The fields after the object, and the method that is then called: `["a", "b"]` and `c` for `self.a.b.c()`.
pub fn members_after(tokens: &Tokens, object: usize) -> (FieldPath, Option<&str>) {
    let mut path = FieldPath::new();
    let mut dot = object + 1;
    while tokens.at(dot) == "." && !tokens.spells(dot, "..") {
        let name = tokens.at(dot + 1).trim_start_matches("r#");
        if tokens.at(dot + 2) == "(" || tokens.spells(dot + 2, "::") {
            return (path, Some(name));
        }
        // The `0.1` of `self.0.1` is one token.
        path.extend(name.split('.').map(str::to_owned));
        dot += 2;
    }
    (path, None)
}

/// Whether the object starts a statement that is one call, such as `self.set_limit(1);`.
fn is_discarded_call(tokens: &Tokens, object: usize) -> bool {
    let arguments = object + 3;
    matches!(tokens.before(object), ";" | "{" | "}") && tokens.at(tokens.after(arguments)) == ";"
}

/// `a` and `b`, if the object is the value of `let Self { a, b: other, .. } = self;`.
fn destructured_fields(tokens: &Tokens, object: usize) -> Option<Vec<&str>> {
    let equals = (0..object).rev().find(|index| !matches!(tokens.at(*index), "&" | "mut" | "*"))?;
    let open = tokens.before_group(equals);
    let is_pattern = tokens.at(open) == "{" && tokens.at(open.wrapping_sub(2)) == "let";
    if !is_pattern || tokens.at(equals) != "=" || tokens.at(object + 1) != ";" {
        return None;
    }
    let parts = tokens.list(tokens.inside(open)?).into_iter().filter(|part| !tokens.spells(part.start, ".."));
    let field_of =
        |mut part: Range<usize>| tokens.word(part.find(|index| !matches!(tokens.at(*index), "ref" | "mut"))?);
    parts.map(field_of).collect()
}

/// Whether a function's last expression is its object, as in a builder's method.
pub fn ends_with_self(tokens: &Tokens, body: Range<usize>) -> bool {
    let last = body.end.wrapping_sub(2);
    tokens.at(last) == "self" && is_returned(tokens, last, body)
}

fn is_returned(tokens: &Tokens, object: usize, body: Range<usize>) -> bool {
    let is_tail = object + 2 == body.end && matches!(tokens.before(object), ";" | "{" | "}");
    is_tail || tokens.before(object) == "return"
}

/// The index of the called name, and the number of the argument, if the object is a whole argument of a call.
fn call_around(tokens: &Tokens, object: usize) -> Option<(usize, usize)> {
    let start = (0..object).rev().take_while(|index| matches!(tokens.at(*index), "&" | "mut" | "*")).last();
    let start = start.unwrap_or(object);
    if !matches!(tokens.before(start), "(" | ",") || !matches!(tokens.at(object + 1), ")" | ",") {
        return None;
    }
    let close = tokens.after(tokens.siblings(object).last()?);
    let open = tokens.before_group(close + 1);
    let position = tokens.list(open + 1..close).iter().position(|argument| argument.start == start)?;
    let name = open.checked_sub(1).filter(|name| tokens.at(open) == "(" && tokens.word(*name).is_some())?;
    Some((name, position))
}

/// The pattern and the value of the `let` at `index`.
fn let_at(tokens: &Tokens, index: usize) -> Option<(Range<usize>, Range<usize>)> {
    if tokens.at(index) != "let" {
        return None;
    }
    let is_equals = |at: &usize| tokens.at(*at) == "=" && tokens.before(*at) != ".";
    let equals = tokens.siblings(index).take_while(|at| tokens.at(*at) != ";").find(is_equals)?;
    let is_in_condition = matches!(tokens.before(index), "if" | "while" | "&");
    let end = end_of_run(tokens, equals, |token| token == ";" || (is_in_condition && token == "{"));
    Some((index + 1..equals, equals + 1..end))
}

fn local_at(tokens: &Tokens, index: usize) -> Option<&str> {
    tokens.word(index).filter(|word| !word.starts_with(char::is_uppercase) && !matches!(*word, "mut" | "ref"))
}

/// The tokens whose value decides a branch, if the token at `index` makes one.
fn tested_at(tokens: &Tokens, index: usize) -> Option<Range<usize>> {
    match tokens.at(index) {
        "if" | "while" | "match" | "for" => {
            // The braces of a pattern, as in `if let A { x } = b {`, do not end the condition.
            let start = let_at(tokens, index + 1).map_or(index + 1, |(_, value)| value.start);
            let is_end = |at: &usize| tokens.at(*at) == "{" || tokens.spells(*at, "=>");
            let end = tokens.siblings(start).find(is_end).unwrap_or(end_of_run(tokens, start, |_| false));
            Some(start..end)
        }
        "matches" if tokens.at(index + 1) == "!" => tokens.inside(index + 2),
        "let" => let_at(tokens, index).map(|(_, value)| value).filter(|value| has_else(tokens, value)),
        "?" => Some(start_of_operand(tokens, index)..index),
        "&" | "|" if tokens.spells(index, "&&") || tokens.spells(index, "||") => {
            Some(start_of_operand(tokens, index)..index)
        }
        _ => None,
    }
}

/// Whether a `let`'s value is followed by an `else` that belongs to no `if`.
fn has_else(tokens: &Tokens, value: &Range<usize>) -> bool {
    let mut own = tokens.siblings(value.start).take_while(|index| *index < value.end);
    own.any(|index| tokens.at(index) == "else" && tokens.before(index) != "}")
}

/// The first sibling from `start` that `is_end` accepts, or else the end of the group.
fn end_of_run(tokens: &Tokens, start: usize, is_end: impl Fn(&str) -> bool) -> usize {
    let end = tokens.siblings(start).find(|index| is_end(tokens.at(*index)));
    end.or_else(|| tokens.siblings(start).last().map(|last| tokens.after(last))).unwrap_or(start)
}

/// Roughly where the expression that ends before `end` starts.
fn start_of_operand(tokens: &Tokens, end: usize) -> usize {
    let mut start = end;
    while start > 0 && !matches!(tokens.before(start), ";" | "," | "{" | "}" | "(" | "[") {
        start = tokens.before_group(start);
    }
    start
}
