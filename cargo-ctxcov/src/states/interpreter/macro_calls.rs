//! Macro calls, closures and other code that is not followed step by step.

use super::places::without_guard;
use super::value::{Flow, Value};
use super::walker::Walker;
use crate::states::uses::Callee;
use proc_macro2::Span;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Pat, PatGuard, Token};

const PANICKING_MACROS: [&str; 4] = ["panic", "todo", "unimplemented", "unreachable"];
/// These only look at their arguments, and never leave the function but by a panic.
const INSPECTING_MACROS: [&str; 13] = [
    "assert_eq",
    "assert_ne",
    "debug",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "eprintln",
    "error",
    "format",
    "info",
    "println",
    "trace",
    "warn",
];

impl Walker<'_> {
    pub fn macro_call(&mut self, call: &Macro) -> Value {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let followed = match name.as_str() {
            "matches" => {
                call.parse_body_with(parse_matches).ok().map(|(value, pattern)| self.matches_macro(&value, &pattern))
            }
            _ => self.list_macro(&name, call),
        };
        followed.unwrap_or_else(|| self.opaque_code(call.delimiter.span().join()))
    }

    fn matches_macro(&mut self, scrutinee: &Expr, pattern: &Pat) -> Value {
        let outer_locals = self.locals.len();
        let value = self.scrutinee(scrutinee, &[pattern]);
        let matches = self.bind(without_guard(pattern), &value);
        let mut flows = self.flow.split(matches);
        if let Pat::Guard(guarded) = pattern {
            self.flow = flows[0];
            let [held, failed] = self.condition(&guarded.guard);
            self.mark_outcomes(&guarded.if_token, super::Outcome::Branch, [held, failed]);
            flows = [held, flows[1].max(failed)];
        }
        self.locals.truncate(outer_locals);
        self.value_of_outcomes(flows)
    }

    /// `None` unless the macro is a well-known one that takes a list of expressions.
    fn list_macro(&mut self, name: &str, call: &Macro) -> Option<Value> {
        let is_panic = PANICKING_MACROS.contains(&name);
        if !is_panic && name != "assert" && !INSPECTING_MACROS.contains(&name) {
            return None;
        }
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
        let mut arguments = arguments.iter();
        let mut afterwards = if is_panic { Some(Flow::Unreachable) } else { None };
        if name == "assert" {
            let [held, failed] = self.condition(arguments.next()?);
            afterwards = Some(held);
            self.flow = failed;
        }
        // Any argument may go unevaluated, as those of `debug!` and `debug_assert!` do.
        let before = self.flow;
        arguments.for_each(|argument| drop(self.borrow(argument)));
        self.flow = afterwards.unwrap_or(self.flow.max(before));
        Some(Value::Unknown)
    }

    /// Code that may write whatever it mentions, bind any name that it mentions, and jump anywhere.
    pub fn opaque_code(&mut self, span: Span) -> Value {
        self.opaque_mentions(span);
        let tokens = self.tokens();
        let range = self.token_range(span);
        let is_mentioned = |name: &str| range.clone().any(|index| tokens.at(index) == name);
        let mentioned = self.locals.iter().map(|(name, _)| name.clone()).filter(|name| is_mentioned(name));
        let shadows: Vec<_> = mentioned.map(|name| (name, Value::Unknown)).collect();
        self.locals.extend(shadows);

        self.add_return(Value::Unknown);
        for target in &mut self.jump_targets {
            target.after_break = target.after_break.max(self.flow);
            target.after_continue = target.after_continue.max(self.flow);
        }
        Value::Unknown
    }

    /// Code that may write whatever it mentions, as a closure may at any later time.
    pub fn opaque_mentions(&mut self, span: Span) -> Value {
        self.note_uses(self.object.finder.in_range(&Callee::method(self.method), self.token_range(span)));
        Value::Unknown
    }

    fn token_range(&self, span: Span) -> std::ops::Range<usize> {
        let bytes = self.bytes(span);
        self.tokens().index_at(bytes.start)..self.tokens().index_at(bytes.end)
    }
}

/// `value, pattern if guard`.
fn parse_matches(input: ParseStream) -> syn::Result<(Expr, Pat)> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let pattern = match input.parse()? {
        Some(if_token) => {
            Pat::Guard(PatGuard { attrs: Vec::new(), pat: pattern.into(), if_token, guard: input.parse()? })
        }
        None => pattern,
    };
    input.parse::<Option<Token![,]>>()?;
    Ok((value, pattern))
}
