//! Adds the decisions of MC/DC to a run, and reads a test's evaluations of them.

use super::functions::LocatedCopy;
use crate::run::{Assembler, Decision, DecisionId, Evaluation, Operand};
use crate::source::{self, Sources, Tokens};
use crate::testing::Hits;
use ctxcov_protocol::manifest;
use ctxcov_runtime::map::Fact;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// The run's decisions, by the id that the probes of each copy record.
#[derive(Default)]
pub struct Decisions(HashMap<u64, DecisionId>);

impl Decisions {
    pub fn add(&mut self, copy: &LocatedCopy, sources: &Sources, assembler: &mut Assembler) {
        for (index, decision) in (0..).zip(&copy.record.decisions) {
            let operands = decision.operands.iter().map(|operand| operand_of(operand, copy, sources)).collect_vec();
            if operands.iter().any(|operand| operand.sites.is_some()) {
                self.0.insert(copy.record.key.site_id(index), assembler.decision(Decision { operands }));
            }
        }
    }

    pub fn evaluations_in(&self, recorded: &Hits) -> BTreeSet<Evaluation> {
        let facts = recorded.facts.iter().filter(|(fact, _)| *fact == Fact::Evaluation);
        facts.filter_map(|(_, [id, values])| Some(Evaluation { decision: *self.0.get(id)?, values: *values })).collect()
    }
}

fn operand_of(operand: &manifest::Operand, copy: &LocatedCopy, sources: &Sources) -> Operand {
    let site_at = |slot, kind| copy.sites.iter().find(|site| site.record.slot == slot && site.record.kind == kind);
    let if_true = site_at(operand.slot, manifest::SiteKind::True);
    let if_false = site_at(operand.slot + 1, manifest::SiteKind::False);
    let text = if_true.map(|site| {
        let tokens = &sources[site.location.file].tokens;
        let operand = operand_tokens(tokens, tokens.index_at(site.location.offset));
        tokens.text.as_str()[tokens.bytes(&operand)].split_whitespace().join(" ")
    });
    Operand {
        text: text.unwrap_or_else(|| "(skipped)".to_owned()),
        sites: if_true.zip(if_false).map(|(if_true, if_false)| [if_true.id, if_false.id]),
        if_true: (&operand.if_true).into(),
        if_false: (&operand.if_false).into(),
    }
}

/// The tokens of the operand that starts at `start`, up to the next `&&` or `||` outside its brackets.
///
/// A site's head ends sooner if it starts with a bracket. That cannot change, since the ids in baselines come from it.
fn operand_tokens(tokens: &Tokens, start: usize) -> Range<usize> {
    let end = source::head_end(tokens, start);
    let mut rest = tokens.siblings(start).skip(1).take_while(|index| *index < end);
    let operator = rest.find(|index| tokens.spells(*index, "&&") || tokens.spells(*index, "||"));
    start..operator.unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operand_may_start_with_brackets() {
        for (decision, first) in [("(x + 1) > 2 || d", "(x + 1) > 2"), ("(a && b) == c && d", "(a && b) == c")] {
            let tokens = Tokens::lex(decision).unwrap();
            assert_eq!(&decision[tokens.bytes(&operand_tokens(&tokens, 0))], first);
        }
    }
}
