//! Which tests cover each goal.

use super::coverage::Coverage;

use crate::run::Test;

impl Coverage<'_> {
    /// For each goal, the positions among `tests` of those that cover it.
    ///
    /// The list is empty for a goal of `implementor.once_full` or `mcdc`, which may take several tests together.
    pub fn tests_by_goal<'t>(&self, tests: impl IntoIterator<Item = &'t Test>) -> Vec<Vec<u32>> {
        let mut goals_by_site = vec![Vec::new(); self.run.sites.len()];
        for (index, goal) in self.goals.iter().enumerate().filter(|(_, goal)| goal.criterion.is_covered_by_one_hit()) {
            goals_by_site[goal.site.index()].push((goal.context, index));
        }
        let mut tests_by_goal = vec![Vec::new(); self.goals.len()];
        for (position, test) in (0..).zip(tests) {
            for hits in &test.hits {
                for (context, goal) in hits.sites.iter().flat_map(|site| &goals_by_site[site.index()]) {
                    let is_covered = context.is_none_or(|context| hits.contexts.contains(&context));
                    if is_covered && tests_by_goal[*goal].last() != Some(&position) {
                        tests_by_goal[*goal].push(position);
                    }
                }
            }
        }
        tests_by_goal
    }
}
