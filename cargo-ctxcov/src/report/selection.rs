//! The output of `minimize`: what the chosen tests keep, and the commands that run them.

use super::wording;
use crate::analysis::Pool;
use crate::console::count;
use crate::criteria::{Coverage, Subject};
use crate::run::{MutantStatus, Run, Test};
use itertools::Itertools;

/// Says which coverage and kills the `chosen` tests keep. `chosen` holds sorted indices into `pool.tests`.
pub fn summary(pool: &Pool, chosen: &[usize], kept: &[Subject]) -> String {
    let mut chosen_run = pool.coverage.run.clone();
    chosen_run.tests = chosen.iter().map(|index| pool.tests[*index].clone()).collect();
    let mut lines = vec![format!(
        "{} of {}, which took {:.2} s of {:.2} s, keep:",
        chosen.len(),
        count(pool.tests.len(), "test"),
        total_seconds(&chosen_run.tests),
        total_seconds(pool.tests.iter().copied())
    )];
    for (criterion, figure) in Coverage::new(&chosen_run, pool.coverage.scope).figures() {
        if kept.contains(&Subject::Criterion(criterion)) {
            lines.push(format!("  {criterion}: {}", wording::covered(criterion, figure)));
        }
    }
    lines.push(kills_kept(pool, chosen));
    lines.join("\n")
}

fn total_seconds<'a>(tests: impl IntoIterator<Item = &'a Test>) -> f64 {
    // `sum` gives -0.0 for no tests, which prints with its sign.
    tests.into_iter().fold(0.0, |sum, test| sum + test.seconds)
}

fn kills_kept(pool: &Pool, chosen: &[usize]) -> String {
    let run = pool.coverage.run;
    if run.analysis_seed().is_none() {
        return "After `cargo ctxcov analyze`, this also says how many kills they keep.".to_owned();
    }
    let is_chosen = |test: &u32| chosen.binary_search(&(*test as usize)).is_ok();
    let still_killed = pool.killable().filter(|tried| tried.killers.iter().any(is_chosen)).count();
    let mut line = format!("  kills: {still_killed} of {}", pool.killable().count());
    let skipped = run.mutants().iter().filter(|mutant| mutant.verdict.status == MutantStatus::Skipped).count();
    if skipped > 0 {
        line += &format!(", of the mutants that were tried; {skipped} were skipped");
    }
    line
}

/// The program that the commands are for.
#[derive(Clone, Copy)]
pub enum TestRunner {
    Cargo,
    Nextest,
}

/// Shell commands that run `tests`, one to a line.
///
/// nextest runs no doctests, and no binary that cannot list its tests, so those always go to `cargo test`.
pub fn commands(run: &Run, tests: &[&Test], runner: TestRunner) -> String {
    let (doctests, others): (Vec<&Test>, Vec<&Test>) = tests.iter().partition(|test| test.is_doctest());
    let (whole_binaries, named): (Vec<&Test>, Vec<&Test>) = others.iter().partition(|test| test.whole_binary);
    let mut commands = Vec::new();
    if !named.is_empty() {
        commands.push(match runner {
            TestRunner::Nextest => nextest_run(run, &named),
            TestRunner::Cargo => {
                let names = named.iter().map(|test| test.name.as_str());
                cargo_test(run, &named, std::iter::once("--exact").chain(names).collect())
            }
        });
    }
    if !whole_binaries.is_empty() {
        commands.push(cargo_test(run, &whole_binaries, Vec::new()));
    }
    if !doctests.is_empty() {
        commands.push(cargo_test(run, &doctests, doctests.iter().map(|test| doctest_filter(&test.name)).collect()));
    }
    commands.iter().map(|words| words.iter().map(|word| quote(word)).join(" ") + "\n").collect()
}

/// The flags that make cargo build what the run built.
fn build_flags(run: &Run) -> Vec<String> {
    let mut flags = Vec::new();
    // Name every package of the run, even one with no chosen test: it may turn on features of the others.
    if run.members.len() > 1 {
        flags.extend(run.packages.iter().map(|package| format!("--package={package}")));
    }
    flags.extend(run.build_flags.iter().cloned());
    flags
}

/// The words of a `cargo test` command for the targets that `tests` are in.
fn cargo_test(run: &Run, tests: &[&Test], mut harness_arguments: Vec<&str>) -> Vec<String> {
    let mut words = vec!["cargo".to_owned(), "test".to_owned()];
    words.extend(build_flags(run));
    words.extend(tests.iter().map(|test| target_flag(test)).unique().flatten());
    if run.runs_ignored {
        harness_arguments.push("--include-ignored");
    }
    if !harness_arguments.is_empty() {
        words.push("--".to_owned());
        words.extend(harness_arguments.into_iter().unique().map(str::to_owned));
    }
    words
}

/// The words that select a test's target, such as `--lib` or `--test api`.
fn target_flag(test: &Test) -> Vec<String> {
    let target = test.target();
    let flag = format!("--{}", target.kind);
    if matches!(target.kind, "lib" | "doc") { vec![flag] } else { vec![flag, target.name.to_owned()] }
}

/// The words of a `cargo nextest run` command for `tests`.
fn nextest_run(run: &Run, tests: &[&Test]) -> Vec<String> {
    let mut words = ["cargo", "nextest", "run"].map(str::to_owned).to_vec();
    for flag in build_flags(run) {
        // nextest uses `--profile` for its own profiles, and takes cargo's as `--cargo-profile`.
        let cargo_profile = flag.strip_prefix("--profile=").map(|name| format!("--cargo-profile={name}"));
        words.push(cargo_profile.unwrap_or(flag));
    }
    if run.runs_ignored {
        words.push("--run-ignored=all".to_owned());
    }
    words.extend(["-E".to_owned(), filterset(tests)]);
    words
}

/// A nextest filterset that matches exactly `tests`.
fn filterset(tests: &[&Test]) -> String {
    let escape = |name: &str| name.replace('\\', r"\\").replace(')', r"\)").replace(',', r"\,");
    let of_binary = |tests: &[&Test]| {
        let names = tests.iter().map(|test| format!("test(={})", escape(&test.name))).join(" | ");
        format!("binary_id(={}) & ({names})", escape(&tests[0].suite))
    };
    tests.chunk_by(|one, other| one.suite == other.suite).map(of_binary).join(" | ")
}

/// One word of a doctest's name, because rustdoc splits a filter at its spaces.
///
/// For `src/lib.rs - A::b (line 3)` that is the item, `A::b`. For `src/lib.rs - (line 1)` it is the file.
fn doctest_filter(name: &str) -> &str {
    let (file, rest) = name.split_once(" - ").unwrap_or(("", ""));
    let item = rest.split(' ').next().filter(|word| !word.starts_with('('));
    item.unwrap_or_else(|| file.rsplit(' ').next().unwrap_or_default())
}

/// Quotes a word for a shell, if it needs that.
pub(super) fn quote(word: &str) -> String {
    // shlex would also quote `--package=api` and `--features=a,b`, which is harder to read.
    let is_plain = |character: char| character.is_alphanumeric() || "-_=./:,@+".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.quote(word).expect("only a NUL is an error, and that is allowed").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::tests::saved;

    #[test]
    fn a_shell_reads_each_word_back() {
        for word in ["", "--features=a,b", "a b", "it's", r#"\"$`!^"#, "é\n*"] {
            assert_eq!(shlex::split(&quote(word)).unwrap(), [word]);
        }
        assert_eq!(quote("--features=é,b"), "--features=é,b");
    }

    #[test]
    fn a_binary_without_a_harness_runs_whole_and_with_cargo() {
        let run = Run { members: Default::default(), ..saved() };
        let whole = Test { suite: "shapes::my test".into(), whole_binary: true, ..run.tests[0].clone() };
        insta::assert_snapshot!(commands(&run, &[&whole, &run.tests[1]], TestRunner::Nextest), @r"
        cargo nextest run -E 'binary_id(=shapes) & (test(=square))'
        cargo test --test 'my test'
        ");
    }
}
