use super::*;
use crate::run::tests::saved;
use crate::run::{Outcome, Status};
use itertools::Itertools;
use proptest::prelude::*;

fn figures(run: &Run, scope: &Scope) -> String {
    Coverage::new(run, scope)
        .figures()
        .iter()
        .map(|(criterion, figure)| format!("{criterion} {}/{}", figure.covered, figure.total))
        .join(", ")
}

fn changed(path: &str, added: &[u32], removed_before: &[u32]) -> Scope {
    let lines = FileChanges {
        added: added.iter().copied().collect(),
        removed_before: removed_before.iter().copied().collect(),
    };
    Scope { changes: Some(Changes([(path.to_owned(), lines)].into())), ..Scope::default() }
}

#[test]
fn a_goal_is_in_a_diff_by_its_code_or_by_its_context() {
    let run = saved();
    assert_eq!(figures(&run, &changed("shapes/src/lib.rs", &[3], &[])), "");
    assert_eq!(
        figures(&run, &changed("shapes/src/lib.rs", &[4], &[])),
        "implementor.function 2/2, implementor.statement 3/4, implementor.branch 1/2, implementor.call 2/2"
    );
    assert_eq!(figures(&run, &changed("api/src/lib.rs", &[14], &[])), "function 0/1, statement 0/1, branch 0/2");
}

#[test]
fn a_removal_touches_only_what_is_around_it() {
    let run = saved();
    assert_eq!(figures(&run, &changed("api/src/lib.rs", &[], &[13])), "");
    assert_eq!(figures(&run, &changed("api/src/lib.rs", &[], &[14])), "function 0/1");
}

#[test]
fn an_excluded_path_takes_its_contexts_with_it() {
    let scope = Scope {
        excluded_paths: globset::GlobSet::new([crate::gates::path_glob("shapes").unwrap()]).unwrap(),
        changes: None,
    };
    assert_eq!(figures(&saved(), &scope), "function 2/3, statement 3/5, branch 1/4, implementor.once_full 1/2");
}

#[test]
fn a_skipped_pairing_and_a_skipped_test_count_for_nothing() {
    let mut run = saved();
    run.functions
        .iter_mut()
        .flat_map(|function| &mut function.pairings)
        .for_each(|pairing| pairing.status = Status::Skipped);
    run.tests.iter_mut().for_each(|test| test.outcome = Outcome::Failed);
    run.skip_failing = true;
    assert_eq!(figures(&run, &Scope::default()), "function 0/8, statement 0/9, branch 0/4, condition 0/4");
}

#[test]
fn only_a_full_figure_is_100_percent() {
    assert_eq!([9999, 10_000].map(|covered| Figure { covered, total: 10_000 }.percent()), ["99.9%", "100.0%"]);
}

#[test]
fn ids_are_distinct() {
    let (run, scope) = (saved(), Scope::default());
    let coverage = Coverage::new(&run, &scope);
    assert!(coverage.goals.iter().map(|goal| coverage.id(goal)).all_unique());
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn fewer_hits_change_no_total_and_cover_no_more(kept in proptest::collection::vec(any::<bool>(), 64)) {
        let (whole, mut part, scope) = (saved(), saved(), Scope::default());
        for hits in part.tests.iter_mut().flat_map(|test| &mut test.hits) {
            hits.sites.retain(|site| kept[site.index() % kept.len()]);
        }
        let (whole, part) = (Coverage::new(&whole, &scope), Coverage::new(&part, &scope));
        for (before, after) in whole.goals.iter().zip_eq(&part.goals) {
            prop_assert_eq!(*after, Goal { covered: before.covered && after.covered, ..*before });
            prop_assert!(!after.covered || part.reach.has(after.site, None));
        }
    }
}

#[test]
fn a_samples_interval_is_wilsons() {
    let rounded =
        |covered, total| Figure { covered, total }.interval().map(|ends| ends.map(|end| format!("{end:.2}")).join(" "));
    assert_eq!(
        [rounded(8, 10), rounded(20, 20), rounded(0, 0)],
        [Some("49.02 94.33".into()), Some("83.89 100.00".into()), None]
    );
}
