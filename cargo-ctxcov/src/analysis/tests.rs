use super::*;
use crate::criteria::{Coverage, Criterion, Plain, Scope, Subject};
use crate::report::detail::Detail;
use crate::report::selection::TestRunner;
use crate::report::{json, matrix, selection, terminal};
use crate::run::tests::saved;
use crate::run::{Hits, Mutant, MutantStatus, MutantVerdict, Mutation, Outcome, Place, Run, SiteId, Test};
use insta::assert_snapshot;
use itertools::Itertools;

/// The saved run as a run of `analyze`. It has 30 tests that each run one site, and four mutants at each such site.
pub fn analyzed() -> Run {
    let mut run = saved();
    run.tests = single_site_tests(&run);
    let sites = run.tests.iter().map(|test| test.hits[0].sites[0]).sorted().dedup();
    let operators = ["body", "statement", "bool", "logic"];
    let mutants = sites.cartesian_product(operators).map(|(site, operator)| mutant_at(&run, site, operator)).collect();
    run.mutation = Some(Mutation { mutants, analysis_seed: Some(0), ..Mutation::default() });
    run
}

/// Spreads 30 tests unevenly over the sites that the run's real tests ran.
fn single_site_tests(run: &Run) -> Vec<Test> {
    let mut single_hits = Vec::new();
    for hits in run.tests.iter().flat_map(|test| &test.hits) {
        single_hits.extend(hits.sites.iter().map(|site| Hits { contexts: hits.contexts.clone(), sites: vec![*site] }));
    }
    let test = |index: usize| Test {
        name: format!("made_{index}"),
        seconds: 0.01,
        hits: vec![single_hits[(index * index + index / 3) % single_hits.len()].clone()],
        assertions: Some((0..index as u32 % 3).collect()),
        ..run.tests[0].clone()
    };
    (0..30).map(test).collect()
}

/// Every test that runs the site kills the mutant, unless the operator is `logic` or the site is in `Shape::describe`.
fn mutant_at(run: &Run, site: SiteId, operator: &str) -> Mutant {
    let reaching = run.tests.iter().positions(|test| test.hits[0].sites[0] == site);
    let reached_by = reaching.map(|test| test as u32).collect_vec();
    let function = run[run[site].function].name.clone();
    let verdict = if operator == "logic" || function == "Shape::describe" {
        MutantVerdict { status: MutantStatus::Survived, reason: None, killed_by: Vec::new(), reached_by }
    } else {
        MutantVerdict { status: MutantStatus::Killed, reason: None, killed_by: reached_by.clone(), reached_by }
    };
    Mutant {
        id: format!("{:016x}", crate::files::digest(&format!("{site:?} {operator}"))),
        place: Place { end_line: run[site].place.line, ..run[site].place },
        function,
        operator: operator.to_owned(),
        original: String::new(),
        replacement: "x".to_owned(),
        shard: None,
        verdict,
        context_gaps: Vec::new(),
        verification: None,
        explanation: None,
        never_differs_in: Vec::new(),
        by_context: Vec::new(),
    }
}

/// The text that `write` returns for the run's pool, without colours.
fn check(run: &Run, write: impl Fn(&Pool) -> String) -> String {
    let scope = Scope::default();
    let coverage = Coverage::new(run, &scope);
    let text = write(&Pool::of(&coverage));
    anstream::adapter::strip_str(&text).to_string()
}

#[test]
fn the_answer_and_its_tables() {
    assert_snapshot!(check(&analyzed(), |pool| {
        let analysis = Analysis::of(pool, 0);
        let json: serde_json::Value =
            serde_json::from_str(&json::write(pool.coverage, Some(&analysis), &[]).unwrap()).unwrap();
        let keys = |value: &serde_json::Value| value.as_object().unwrap().keys().join(" ");
        let branch = &json["analysis"]["criteria"]["branch"];
        let keys = [&json["analysis"], branch, &branch["adequate"]].map(keys).join("\n");
        terminal::analysis(&analysis, &[], Detail::Short, Detail::Full) + "\n" + &keys
    }));
}

#[test]
fn without_a_kill_there_is_no_figure() {
    let mut run = analyzed();
    run.mutation.as_mut().unwrap().mutants.retain(|mutant| mutant.operator == "logic");
    let text = check(&run, |pool| terminal::analysis(&Analysis::of(pool, 0), &[], Detail::Short, Detail::Full));
    assert!(text.contains("No test killed a mutant") && !text.contains("NaN"), "{text}");
}

#[test]
fn the_matrix_has_only_the_pool_and_a_context_has_its_plain_goals_too() {
    let mut run = analyzed();
    run.tests[0].outcome = Outcome::Ignored;
    run.tests[1].seconds = 0.0;
    let text = check(&run, |pool| matrix::write(pool).unwrap());
    let lines: Vec<serde_json::Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 28);
    assert_eq!(lines[0]["test"], "made_2");
    for goals in lines.iter().map(|line| &line["goals"]) {
        let plain = goals["statement"].as_array().unwrap();
        let refined = goals["implementor.statement"].as_array().unwrap();
        assert!(refined.starts_with(plain));
    }
}

#[test]
fn a_small_set_as_commands() {
    let mut run = saved();
    for test in &mut run.tests {
        test.seconds = 0.5;
    }
    run.build_flags = vec!["--features=a b".into(), "--profile=ci".into()];
    run.runs_ignored = true;
    let awkward_names = [
        ("a::doc/a", "src/my lib.rs - (line 1)"),
        ("a::doc/a", "src/lib.rs - A<T>::b (line 3)"),
        ("a::bin/x", "it's, (1)"),
    ];
    let awkward_tests =
        awkward_names.map(|(suite, name)| Test { suite: suite.into(), name: name.into(), ..run.tests[0].clone() });
    assert_snapshot!(check(&run, |pool| {
        let kept = [Criterion::Plain(Plain::Branch), Criterion::OnceFull].map(Subject::Criterion);
        let chosen = minimize::minimize(pool, &kept);
        let tests = chosen.iter().map(|index| pool.tests[*index]).chain(&awkward_tests).collect_vec();
        [
            selection::summary(pool, &chosen, &kept),
            selection::commands(&run, &tests, TestRunner::Cargo),
            selection::commands(&run, &tests, TestRunner::Nextest),
        ]
        .join("\n")
    }));
}

#[test]
fn a_context_is_a_suspect_only_where_it_raises_the_score() {
    let mut run = saved();
    let locate = |run: &Run| check(run, |_| terminal::suspects(run, &locate::suspects(run), Detail::Short));
    let before = locate(&run);
    run.tests[1].outcome = Outcome::Failed;
    assert_snapshot!(before + &locate(&run));
}

#[test]
fn a_set_that_keeps_the_kills_has_a_killer_of_each_mutant() {
    let run = analyzed();
    let scope = Scope::default();
    let coverage = Coverage::new(&run, &scope);
    let pool = Pool::of(&coverage);
    let chosen = minimize::minimize(&pool, &[Subject::Mutation]);
    assert_eq!(chosen.len(), 9);
    assert_eq!(pool.killable().count(), 27);
    assert!(pool.killable().all(|mutant| mutant.killers.iter().any(|test| chosen.contains(&(*test as usize)))));
}

#[test]
fn a_body_is_not_pseudo_tested_while_one_of_its_mutants_was_skipped() {
    let pseudo_tested_count = |run: &Run| {
        let scope = Scope::default();
        let coverage = Coverage::new(run, &scope);
        oracles::Oracles::of(&Pool::of(&coverage), 0).functions.pseudo_tested.len()
    };
    let mut run = analyzed();
    let mutants = &mut run.mutation.as_mut().unwrap().mutants;
    mutants.retain(|mutant| mutant.operator == "body" && mutant.verdict.status == MutantStatus::Survived);
    mutants.truncate(1);
    let skipped = Mutant { verdict: MutantVerdict::untried(MutantStatus::Skipped, "sampled"), ..mutants[0].clone() };
    assert_eq!(pseudo_tested_count(&run), 1);
    run.mutation.as_mut().unwrap().mutants.push(skipped);
    assert_eq!(pseudo_tested_count(&run), 0);
}
