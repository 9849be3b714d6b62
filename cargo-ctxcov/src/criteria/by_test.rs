//! Which tests cover each goal.

use super::{Coverage, Criterion};
use crate::run::Test;

impl Coverage<'_> {
    /// For each goal, the positions among `tests` of those that cover it.
    ///
    /// A goal of `implementor.once_full` has none, since tests meet it together.
    pub fn tests_by_goal<'t>(&self, tests: impl IntoIterator<Item = &'t Test>) -> Vec<Vec<u32>> {
        let mut at_site = vec![Vec::new(); self.run.sites.len()];
        for (index, goal) in self.goals.iter().enumerate().filter(|(_, goal)| goal.criterion != Criterion::OnceFull) {
            at_site[goal.site.index()].push((goal.context, index));
        }
        let mut lists = vec![Vec::new(); self.goals.len()];
        for (position, test) in (0..).zip(tests) {
            for hits in &test.hits {
                for (context, goal) in hits.sites.iter().flat_map(|site| &at_site[site.index()]) {
                    let is_met = context.is_none_or(|context| hits.contexts.contains(&context));
                    if is_met && lists[*goal].last() != Some(&position) {
                        lists[*goal].push(position);
                    }
                }
            }
        }
        lists
    }
}
