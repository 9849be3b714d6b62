//! `minimize`: a set of tests, as cargo and nextest take it.

use crate::analysis::Pool;
use crate::console::count;
use crate::criteria::Criterion;
use crate::process::quoted;
use crate::run::{MutantStatus, Run, Test};
use itertools::Itertools;

/// What the tests at these positions of the pool keep. Nothing among `kept` stands for the kills.
pub fn promise(pool: &Pool, chosen: &[usize], kept: &[Option<Criterion>]) -> String {
    let seconds = |tests: &mut dyn Iterator<Item = &&Test>| tests.fold(0.0, |sum, test| sum + test.seconds);
    let heading = format!(
        "{} of {}, which took {:.2} s of {:.2} s, keep:",
        chosen.len(),
        count(pool.tests.len(), "test"),
        seconds(&mut chosen.iter().map(|index| &pool.tests[*index])),
        seconds(&mut pool.tests.iter())
    );
    let mut run = pool.coverage.run.clone();
    run.tests = chosen.iter().map(|index| pool.tests[*index].clone()).collect();
    let figures = crate::criteria::Coverage::new(&run, pool.coverage.scope).figures();
    let criteria = figures.iter().filter(|(criterion, _)| kept.contains(&Some(**criterion)));
    let criteria = criteria
        .map(|(criterion, figure)| format!("  {criterion}: {}", super::wording::figure(*criterion, *figure)[0]));
    let is_kept = |killers: &[u32]| killers.iter().any(|test| chosen.binary_search(&(*test as usize)).is_ok());
    let kills = match run.analysis_seed() {
        Some(_) => {
            let left = pool.killable().filter(|tried| is_kept(&tried.killers)).count();
            let skipped = run.mutants().iter().filter(|mutant| mutant.verdict.status == MutantStatus::Skipped).count();
            let untried = if skipped > 0 {
                format!(", of the mutants that were tried; {skipped} were skipped")
            } else {
                String::new()
            };
            format!("  kills: {left} of {}{untried}", pool.killable().count())
        }
        None => "After `cargo ctxcov analyze`, this also says how many kills they keep.".to_owned(),
    };
    std::iter::once(heading).chain(criteria).chain([kills]).join("\n")
}

/// Shell commands that run the tests. nextest runs no doctests, and no binary that cannot list its tests.
pub fn commands(run: &Run, tests: &[&Test], for_nextest: bool) -> String {
    let (by_name, others): (Vec<&Test>, Vec<&Test>) =
        tests.iter().partition(|test| !test.is_doctest() && !test.whole_binary);
    // With fewer packages, cargo may turn fewer features on.
    let packages = run.packages.iter().filter(|_| run.members.len() > 1).map(|package| format!("--package={package}"));
    let flags = packages.chain(run.build_flags.iter().cloned()).map(|flag| format!(" {}", quoted(&flag))).join("");
    let cargo = |tests: &[&Test], mut filters: Vec<String>| {
        filters.extend(run.runs_ignored.then(|| "--include-ignored".to_owned()));
        let targets = tests.iter().map(|test| target_flag(test)).unique().join(" ");
        let filters =
            filters.first().map(|_| format!(" -- {}", filters.iter().unique().map(|each| quoted(each)).join(" ")));
        format!("cargo test{flags} {targets}{}\n", filters.unwrap_or_default())
    };
    let named = by_name.first().map(|_| {
        let names = std::iter::once("--exact".to_owned()).chain(by_name.iter().map(|test| test.name.clone()));
        let (flags, ignored) = (
            flags.replace(" --profile=", " --cargo-profile="),
            if run.runs_ignored { " --run-ignored=all" } else { "" },
        );
        match for_nextest {
            true => format!("cargo nextest run{flags}{ignored} -E {}\n", quoted(&filterset(&by_name))),
            false => cargo(&by_name, names.collect()),
        }
    });
    let (doctests, binaries): (Vec<&Test>, Vec<&Test>) = others.iter().partition(|test| test.is_doctest());
    let filters = doctests.iter().map(|test| doctest_filter(&test.name).to_owned()).collect();
    let rest =
        [binaries.first().map(|_| cargo(&binaries, Vec::new())), doctests.first().map(|_| cargo(&doctests, filters))];
    named.into_iter().chain(rest.into_iter().flatten()).collect()
}

fn target_flag(test: &Test) -> String {
    match test.target() {
        target if ["lib", "doc"].contains(&target.kind) => format!("--{}", target.kind),
        target => format!("--{} {}", target.kind, quoted(target.name)),
    }
}

fn filterset(tests: &[&Test]) -> String {
    let escaped = |name: &str| name.replace('\\', r"\\").replace(')', r"\)").replace(',', r"\,");
    let of_binary = |tests: &[&Test]| {
        let names = tests.iter().map(|test| format!("test(={})", escaped(&test.name))).join(" | ");
        format!("binary_id(={}) & ({names})", escaped(&tests[0].suite))
    };
    tests.chunk_by(|one, other| one.suite == other.suite).map(of_binary).join(" | ")
}

/// rustdoc splits a filter at its spaces, so one word of the name must do: the item, or else the file.
fn doctest_filter(name: &str) -> &str {
    let (file, rest) = name.split_once(" - ").unwrap_or(("", ""));
    let item = rest.split(' ').next().filter(|word| !word.starts_with('('));
    item.unwrap_or_else(|| file.rsplit(' ').next().unwrap_or_default())
}
