use super::*;
use crate::criteria::{Coverage, Plain, Scope};
use crate::report::{json, matrix, selection, terminal};
use crate::run::tests::saved;
use crate::run::{Hits, MutantStatus, MutantVerdict, Mutation, Outcome, Run, Test};
use insta::assert_snapshot;

/// The saved run, with 30 more tests that each run one site of a real test, and a mutant at each of those sites.
/// The tests that run a site kill three of its four mutants, except in `Shape::describe`.
pub fn analyzed() -> Run {
    let mut run = saved();
    let ran = run.tests.iter().flat_map(|test| &test.hits);
    let ran =
        ran.flat_map(|hits| hits.sites.iter().map(|site| Hits { contexts: hits.contexts.clone(), sites: vec![*site] }));
    let ran = ran.collect_vec();
    let made = (0..30).map(|index| Test {
        name: format!("made_{index}"),
        seconds: 0.01,
        hits: vec![ran[(index * index + index / 3) % ran.len()].clone()],
        assertions: Some((0..index as u32 % 3).collect()),
        ..run.tests[0].clone()
    });
    run.tests = made.collect();
    let sites = run.tests.iter().map(|test| test.hits[0].sites[0]).sorted().dedup().collect_vec();
    let mutants =
        sites.into_iter().cartesian_product(["body", "statement", "bool", "logic"]).map(|(site, operator)| {
            let reached_by =
                run.tests.iter().positions(|test| test.hits[0].sites[0] == site).map(|test| test as u32).collect_vec();
            let function = run[run[site].function].name.clone();
            let survives = operator == "logic" || function == "Shape::describe";
            let (status, killed_by) = if survives {
                (MutantStatus::Survived, Vec::new())
            } else {
                (MutantStatus::Killed, reached_by.clone())
            };
            Mutant {
                verification: None,
                id: format!("{:016x}", crate::files::digest(&format!("{site:?} {operator}"))),
                place: crate::run::Place { end_line: run[site].place.line, ..run[site].place },
                function,
                operator: operator.to_owned(),
                original: String::new(),
                replacement: "x".to_owned(),
                shard: None,
                verdict: MutantVerdict { status, reason: None, killed_by, reached_by },
                context_gaps: Vec::new(),
            }
        });
    Run {
        mutation: Some(Mutation { mutants: mutants.collect(), analysis_seed: Some(0), ..Mutation::default() }),
        ..run
    }
}

fn check(run: &Run, write: impl Fn(&Pool) -> String) -> String {
    let scope = Scope::default();
    anstream::adapter::strip_str(&write(&Pool::of(&Coverage::new(run, &scope)))).to_string()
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
        terminal::analysis(&analysis, false, true) + "\n" + &keys
    }));
}

#[test]
fn without_a_kill_there_is_no_figure() {
    let mut run = analyzed();
    run.mutation.iter_mut().for_each(|mutation| mutation.mutants.retain(|mutant| mutant.operator == "logic"));
    let text = check(&run, |pool| terminal::analysis(&Analysis::of(pool, 0), false, true));
    assert!(text.contains("No test killed a mutant") && !text.contains("NaN"), "{text}");
}

#[test]
fn the_matrix_has_only_the_pool_and_a_context_has_its_plain_goals_too() {
    let mut run = analyzed();
    (run.tests[0].outcome, run.tests[1].seconds) = (Outcome::Ignored, 0.0);
    let text = check(&run, |pool| matrix::write(pool).unwrap());
    let lines: Vec<serde_json::Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((lines.len(), &lines[0]["test"]), (28, &"made_2".into()));
    for goals in lines.iter().map(|line| &line["goals"]) {
        let [plain, refined] = ["statement", "implementor.statement"].map(|name| goals[name].as_array().unwrap());
        assert!(refined.starts_with(plain));
    }
}

#[test]
fn a_small_set_as_commands() {
    let mut run = saved();
    run.tests.iter_mut().for_each(|test| test.seconds = 0.5);
    (run.build_flags, run.runs_ignored) = (vec!["--features=a b".into(), "--profile=ci".into()], true);
    let odd = [
        ("a::doc/a", "src/my lib.rs - (line 1)"),
        ("a::doc/a", "src/lib.rs - A<T>::b (line 3)"),
        ("a::bin/x", "it's, (1)"),
    ];
    let odd = odd.map(|(suite, name)| Test { suite: suite.into(), name: name.into(), ..run.tests[0].clone() });
    assert_snapshot!(check(&run, |pool| {
        let kept = [Some(Criterion::Plain(Plain::Branch)), Some(Criterion::OnceFull)];
        let chosen = minimize::minimize(pool, &kept);
        let tests = chosen.iter().map(|index| pool.tests[*index]).chain(&odd).collect_vec();
        [
            selection::promise(pool, &chosen, &kept),
            selection::commands(&run, &tests, false),
            selection::commands(&run, &tests, true),
        ]
        .join("\n")
    }));
}

#[test]
fn a_context_is_a_suspect_only_where_it_raises_the_score() {
    let mut run = saved();
    let locate = |run: &Run| check(run, |_| terminal::suspects(run, &locate::suspects(run), false));
    let before = locate(&run);
    run.tests[1].outcome = Outcome::Failed;
    assert_snapshot!(before + &locate(&run));
}
