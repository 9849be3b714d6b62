//! `minimize`: a set of tests, as cargo and nextest take it.

use crate::analysis::Pool;
use crate::console::count;
use crate::criteria::Criterion;
use crate::process::quoted;
use crate::run::Test;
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
    let criteria = criteria.map(|(criterion, figure)| format!("  {criterion}: {} of {}", figure.covered, figure.total));
    let is_kept = |killers: &[u32]| killers.iter().any(|test| chosen.binary_search(&(*test as usize)).is_ok());
    let kills = match run.analysis_seed() {
        Some(_) => {
            let left = pool.killable().filter(|tried| is_kept(&tried.killers)).count();
            format!("  kills: {left} of {}", pool.killable().count())
        }
        None => "After `cargo ctxcov analyze`, this also says how many kills they keep.".to_owned(),
    };
    std::iter::once(heading).chain(criteria).chain([kills]).join("\n")
}

/// Shell commands that run the tests. nextest runs no doctests, and no binary that cannot list its tests.
pub fn commands(tests: &[&Test], for_nextest: bool) -> String {
    let (by_name, others): (Vec<&Test>, Vec<&Test>) =
        tests.iter().partition(|test| !test.is_doctest() && !test.whole_binary);
    let packages = by_name.iter().map(|test| format!("-p {}", quoted(test.target().package))).unique().join(" ");
    let named = match (by_name.is_empty(), for_nextest) {
        (true, _) => None,
        (false, true) => Some(format!("cargo nextest run {packages} -E {}", quoted(&filterset(&by_name)))),
        (false, false) => {
            let targets = by_name.iter().map(|test| target_flag(test)).unique().join(" ");
            let names = by_name.iter().map(|test| quoted(&test.name)).unique().join(" ");
            Some(format!("cargo test {packages} {targets} -- --exact {names}"))
        }
    };
    let by_suite = others.chunk_by(|one, other| one.suite == other.suite).map(|tests| {
        let filters = tests.iter().filter(|test| test.is_doctest()).map(|test| quoted(doctest_filter(&test.name)));
        let filters = filters.unique().join(" ");
        let dashes = if filters.is_empty() { "" } else { " -- " };
        format!("cargo test -p {} {}{dashes}{filters}", quoted(tests[0].target().package), target_flag(tests[0]))
    });
    named.into_iter().chain(by_suite).map(|command| command + "\n").collect()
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
