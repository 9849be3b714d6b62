//! Holds what was proved impossible against what ran. If a test refutes a proof, the fault is ctxcov's.

use crate::run::{ContextId, FunctionId, Run, SiteId, Status};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Ends each warning about such a fault.
pub const OWN_FAULT: &str = "this is a fault of ctxcov, so please report it";

/// Gives each refuted pairing all its goals back, and warns of it.
pub fn restore_refuted(run: &mut Run) {
    for ((function, context), site) in refuted(run) {
        let location = run.location(run[site].place);
        let name = run.function_name(function, Some(context));
        let context_name = &run[context].name;
        run.warnings.insert(format!(
            "{location}: this ran in `{name}` with `{context_name}`, which was thought impossible; {OWN_FAULT}"
        ));
        for pairing in run.functions[function.index()].pairings.iter_mut().filter(|each| each.context == context) {
            if pairing.status == Status::Impossible {
                pairing.status = Status::Required;
            }
            pairing.sites.iter_mut().for_each(|sites| sites.append(&mut pairing.impossible));
        }
    }
}

/// The first site that ran in each pairing though it was thought not to.
fn refuted(run: &Run) -> BTreeMap<(FunctionId, ContextId), SiteId> {
    let mut impossible_sites = HashSet::new();
    let mut impossible_pairings = HashSet::new();
    for function in run.function_ids() {
        for pairing in &run[function].pairings {
            impossible_sites.extend(pairing.impossible.iter().map(|site| (pairing.context, *site)));
            impossible_pairings.extend((pairing.status == Status::Impossible).then_some((function, pairing.context)));
        }
    }
    let suspect_contexts: BTreeSet<_> = impossible_sites
        .iter()
        .map(|(context, _)| *context)
        .chain(impossible_pairings.iter().map(|(_, context)| *context))
        .collect();

    let mut refuted = BTreeMap::new();
    for hits in run.tests.iter().flat_map(|test| &test.hits) {
        for &context in hits.contexts.iter().filter(|context| suspect_contexts.contains(context)) {
            for &site in &hits.sites {
                let pairing = (run[site].function, context);
                if impossible_sites.contains(&(context, site)) || impossible_pairings.contains(&pairing) {
                    refuted.entry(pairing).or_insert(site);
                }
            }
        }
    }
    refuted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::criteria::{Coverage, Scope};
    use crate::run::Hits;
    use crate::run::tests::saved_with_states;

    fn impossible_count(run: &Run) -> usize {
        Coverage::new(run, &Scope::default()).impossible_count()
    }

    #[test]
    fn a_hit_on_impossible_code_is_reported_and_its_goals_return() {
        let mut run = saved_with_states();
        let count_before = impossible_count(&run);
        run.warnings.clear();
        restore_refuted(&mut run);
        assert!(run.warnings.is_empty());

        let mut pairings = run.functions.iter().flat_map(|function| &function.pairings);
        let pairing =
            pairings.find(|each| each.status == Status::Required && !each.impossible.is_empty()).unwrap().clone();
        let site = *pairing.impossible.first().unwrap();
        run.tests[0].hits.push(Hits { contexts: vec![pairing.context], sites: vec![site] });
        restore_refuted(&mut run);
        assert!(run.warnings.first().unwrap().ends_with(OWN_FAULT));
        assert_eq!(impossible_count(&run), count_before - pairing.impossible.len());
    }
}
