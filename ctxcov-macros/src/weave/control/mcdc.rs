//! Probes for MC/DC. Each operand appends its value to a local, and the one that ends the decision records them all.

use super::conditions::nested_operation;
use super::weaver::Weaver;
use crate::syntax::ast::ungrouped;
use crate::syntax::starts;
use crate::weave::emit::runtime;
use crate::weave::sites::Outcomes;
use ctxcov_protocol::manifest::{self, MAX_OPERANDS, Measured, Next};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{BinOp, Expr};

/// Writes the probes of one decision, operand by operand.
pub struct DecisionProbes {
    /// Its number among the function's decisions.
    index: u32,
    span: Span,
    /// The local that holds the values so far.
    values: Ident,
    /// For each operand, where evaluation goes on if it is true and if it is false.
    successors: Vec<[Next; 2]>,
    /// The operands that have their probes.
    operands: Vec<manifest::Operand>,
    record_failed_let: TokenStream,
}

impl Weaver<'_, '_> {
    /// `None` if the decision gets no such probes.
    pub fn start_decision(&mut self, decision: &mut Expr) -> Option<DecisionProbes> {
        if !self.expansion.build.features.mcdc {
            return None;
        }
        let mut successors = Vec::new();
        add_successors(decision, [Next::Outcome(true), Next::Outcome(false)], &mut successors);
        if successors.len() > MAX_OPERANDS {
            let reason = format!("this decision has no goals of `mcdc`: it has more than {MAX_OPERANDS} operands");
            self.expansion.note(starts::of_expression(decision), Measured::Partly, &reason);
            return None;
        }
        // The number is reserved now, because an operand may hold decisions of its own.
        let index = self.decisions.len() as u32;
        self.decisions.push(manifest::Decision { operands: Vec::new() });
        let span = self.span;
        let values = self.new_variable("values", quote_spanned!(span=> 0u64));
        Some(DecisionProbes {
            index,
            span,
            values,
            successors,
            operands: Vec::new(),
            record_failed_let: TokenStream::new(),
        })
    }

    /// Returns the statements to run when a chain with a `let` in it has failed.
    pub fn finish_decision(&mut self, probes: DecisionProbes) -> TokenStream {
        self.decisions[probes.index as usize].operands = probes.operands;
        probes.record_failed_let
    }
}

impl DecisionProbes {
    /// The next operand's `value`, inside its probe.
    pub fn for_value(&mut self, outcomes: Outcomes, value: &Expr) -> TokenStream {
        self.add_operand(outcomes);
        self.probe(value)
    }

    /// The statement to run when the next operand, which is a `let`, has matched.
    pub fn for_let(&mut self, outcomes: Outcomes, failed_let: &Ident) -> TokenStream {
        self.add_operand(outcomes);
        let failure = outcomes.failure;
        let record_false = self.probe(&false);
        self.record_failed_let.extend(quote_spanned!(self.span=> if #failed_let == #failure { #record_false; }));
        let record_true = self.probe(&true);
        quote_spanned!(self.span=> #record_true;)
    }

    fn add_operand(&mut self, outcomes: Outcomes) {
        let [if_true, if_false] = self.successors[self.operands.len()].clone();
        self.operands.push(manifest::Operand { slot: outcomes.success.index(), if_true, if_false });
    }

    /// The probe of the operand that was added last.
    fn probe(&self, value: &dyn ToTokens) -> TokenStream {
        let Self { index, span, values, .. } = self;
        let runtime = runtime(*span);
        let is_first = self.operands.len() == 1;
        let successors = &self.successors[self.operands.len() - 1];
        let [ends_if_true, ends_if_false] = successors.each_ref().map(|next| matches!(next, Next::Outcome(_)));
        let index = u64::from(*index);
        quote_spanned! {*span=>
            #runtime::evaluated(#value, &mut #values, #runtime::Operand {
                decision: __CTXCOV_FUNCTION.0.wrapping_add(#index),
                is_first: #is_first,
                ends_if_true: #ends_if_true,
                ends_if_false: #ends_if_false,
            })
        }
    }
}

/// Appends the successors of each operand of `expression`. `exits` is where evaluation goes on if the whole expression
/// is true, and if it is false.
fn add_successors(expression: &mut Expr, exits: [Next; 2], successors: &mut Vec<[Next; 2]>) {
    if nested_operation(expression).is_none() {
        return successors.push(exits);
    }
    let [if_true, if_false] = exits.clone();
    match ungrouped(expression) {
        Expr::Unary(negation) => add_successors(&mut negation.expr, [if_false, if_true], successors),
        Expr::Binary(binary) => {
            let right = Next::Operand(successors.len() + count_operands(&mut binary.left));
            let left_exits = if matches!(binary.op, BinOp::And(_)) { [right, if_false] } else { [if_true, right] };
            add_successors(&mut binary.left, left_exits, successors);
            add_successors(&mut binary.right, exits, successors);
        }
        _ => {}
    }
}

fn count_operands(expression: &mut Expr) -> usize {
    match nested_operation(expression) {
        Some(Expr::Binary(binary)) => count_operands(&mut binary.left) + count_operands(&mut binary.right),
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Such as "1/F T/F": for each operand, where it leads if true and if false.
    fn successors_of(decision: &str) -> String {
        let mut successors = Vec::new();
        let exits = [Next::Outcome(true), Next::Outcome(false)];
        add_successors(&mut syn::parse_str(decision).unwrap(), exits, &mut successors);
        let name = |next: &Next| match next {
            Next::Operand(index) => index.to_string(),
            Next::Outcome(value) => if *value { "T" } else { "F" }.to_owned(),
        };
        let pairs = successors.iter().map(|[if_true, if_false]| format!("{}/{}", name(if_true), name(if_false)));
        pairs.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn operands_lead_where_short_circuits_do() {
        assert_eq!(successors_of("a && !b"), "1/F T/F");
        assert_eq!(successors_of("(a || b) && c"), "2/1 2/F T/F");
        assert_eq!(successors_of("!(a && b) || c && d"), "1/T 2/T 3/F T/F");
        assert_eq!(successors_of("f(a || b) && c"), "1/F T/F");
    }
}
