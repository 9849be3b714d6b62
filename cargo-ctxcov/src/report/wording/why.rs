//! Words for why a mutant survived, and for the test that would kill it.

use crate::run::{Difference, Equivalence, Explanation, Mutant, MutantStatus, Need, Run, Values, Why, abbreviate};
use itertools::Itertools;

/// What a survivor lacks, in a few words.
pub fn need(mutant: &Mutant) -> Option<&'static str> {
    match mutant.need() {
        Some(Need::Input) => Some("needs another input"),
        Some(Need::Assertion) => Some("needs an assertion"),
        None => mutant.equivalence().map(|_| "equivalent"),
    }
}

/// Such as "3 need another input, 2 need an assertion, 1 not compared". `None` without survivors.
pub fn need_counts(mutants: &[&Mutant]) -> Option<String> {
    let survivors = mutants.iter().filter(|mutant| mutant.verdict.status == MutantStatus::Survived);
    let counts = survivors.counts_by(|mutant| (mutant.need().is_none(), mutant.equivalence().is_none(), mutant.need()));
    let mut parts = counts.iter().sorted().map(|((_, is_killable, need), number)| {
        let [needs, is] = if *number == 1 { ["needs", "is"] } else { ["need", "are"] };
        match need {
            Some(Need::Input) => format!("{number} {needs} another input"),
            Some(Need::Assertion) => format!("{number} {needs} an assertion"),
            None if *is_killable => format!("{number} could not be compared with the original"),
            None => format!("{number} {is} equivalent"),
        }
    });
    (!counts.is_empty()).then(|| format!("Of the survivors, {}", parts.join(", ")))
}

/// What the tests did with a survivor, and then what a test must do to kill it. Empty for any other mutant.
pub fn advice(run: &Run, mutant: &Mutant) -> Vec<String> {
    if mutant.verdict.status != MutantStatus::Survived {
        return Vec::new();
    }
    let Some(explanation) = mutant.explanation.as_deref() else {
        // A run in an older format gives only a reason for a constant that keeps its value.
        return mutant.verdict.reason.is_none().then(|| without_values(mutant)).into_iter().collect();
    };
    if let Some(proof) = explanation.equivalence {
        return vec![format!("no test can kill it: {}", equivalence(proof))];
    }
    let Explanation { difference, masked_by, differs_if, .. } = explanation;
    let what_happened = match difference {
        Some(difference) => Some(what_differed(run, explanation, difference, mutant)),
        None => what_was_seen(explanation).or_else(|| what_was_returned(explanation, mutant)),
    };
    let what_to_do = match (explanation.why, masked_by, differs_if) {
        (_, Some(whole), _) => format!("but `{whole}` came out the same each time{}", example(explanation)),
        (Some(Why::Unchecked), ..) => what_to_assert(mutant).to_owned(),
        (Some(Why::NeverDiffers), _, Some(condition)) => format!("no test has `{condition}`{}", example(explanation)),
        (Some(Why::NeverDiffers), _, None) => format!("no test gives `{}` another value", explanation.expression),
        (None, _, Some(condition)) if !mutant.replaces_body() => {
            format!("the patch makes a difference only where `{condition}`{}", example(explanation))
        }
        (None, ..) => without_values(mutant),
    };
    what_happened.into_iter().chain([what_to_do]).collect()
}

fn equivalence(proof: Equivalence) -> &'static str {
    match proof {
        Equivalence::SameConstant => "the constant keeps its value",
        Equivalence::NeutralOperand => "with this right side, both operators give the left side",
        Equivalence::SameForAllValues => "the result is the same for all values of these types",
        Equivalence::RuledOut => "it differs only for values that the `if` around it excludes",
        Equivalence::HarmlessTie => "it differs only where both sides are equal, and either is then the same choice",
    }
}

/// Such as "in `tests::price`, `net + tax` was 13 and would be 7, with `net` = 10, `tax` = 3".
fn what_differed(run: &Run, explanation: &Explanation, difference: &Difference, mutant: &Mutant) -> String {
    let Difference { test, original, patched, operands } = difference;
    let test = &run.tests[*test as usize].name;
    let mut sentence = if mutant.replaces_body() {
        format!("in `{test}`, it returned {original} and would return {patched}")
    } else if explanation.expression == *original {
        format!("in `{test}`, the value was {original} and would be {patched}")
    } else {
        format!("in `{test}`, `{}` was {original} and would be {patched}", explanation.expression)
    };
    if let Some(bindings) = bindings(operands) {
        sentence += &format!(", with {bindings}");
    }
    sentence
}

fn what_to_assert(mutant: &Mutant) -> &'static str {
    if mutant.replaces_body() { "assert on that result" } else { "assert on what that leads to" }
}

/// Such as "`age` was 17 and 20 at the nearest".
fn what_was_seen(Explanation { seen, is_nearest, .. }: &Explanation) -> Option<String> {
    let cell = |value: &Option<String>| value.clone().unwrap_or_else(|| "_".to_owned());
    let as_tuple =
        |cells: Vec<String>| if cells.len() == 1 { cells.concat() } else { format!("({})", cells.join(", ")) };
    let rows = seen.rows.iter().map(|row| as_tuple(row.iter().map(cell).collect())).collect_vec();
    let (last, earlier) = rows.split_last()?;
    let values = if earlier.is_empty() { last.clone() } else { format!("{} and {last}", earlier.join(", ")) };
    let names = as_tuple(seen.names.clone());
    Some(if *is_nearest {
        format!("`{names}` was {values} at the nearest")
    } else {
        format!("tests had `{names}` = {values}")
    })
}

/// Such as "it returned `true` in every test", for a body that `true` replaces.
fn what_was_returned(explanation: &Explanation, mutant: &Mutant) -> Option<String> {
    let always_matched = mutant.replaces_body() && explanation.why == Some(Why::NeverDiffers);
    always_matched.then(|| format!("it returned `{}` in every test", abbreviate(&mutant.replacement)))
}

fn example(explanation: &Explanation) -> String {
    bindings(&explanation.example).map(|bindings| format!("; try {bindings}")).unwrap_or_default()
}

/// The first row, such as "`net` = 10, `tax` = 3".
fn bindings(values: &Values) -> Option<String> {
    let named = values.names.iter().zip(values.rows.first()?);
    Some(named.filter_map(|(name, value)| Some(format!("`{name}` = {}", value.as_ref()?))).join(", "))
}

/// The advice that follows from the patch alone.
fn without_values(mutant: &Mutant) -> String {
    let [original, replacement] = [&mutant.original, &mutant.replacement].map(|code| abbreviate(code));
    let returns_nothing = matches!(replacement.as_str(), "" | "()");
    if mutant.replaces_body() && returns_nothing {
        "every test passes with an empty body; assert on what the function does".to_owned()
    } else if mutant.replaces_body() {
        format!("every test passes with this body; assert on a call that does more than return `{replacement}`")
    } else if mutant.is_revert() {
        "every test passes without this change; add one that fails on the old code".to_owned()
    } else if mutant.operator == "range" {
        "the range has one item more or fewer; assert on what happens at its end".to_owned()
    } else if mutant.operator == "alternative" {
        let pattern = original.trim_matches([' ', '|']);
        format!("every test passes without this pattern; assert on the result for a value that matches `{pattern}`")
    } else if mutant.replacement.is_empty() {
        "every test passes without this code; assert on what it does".to_owned()
    } else {
        format!("no test tells `{original}` from `{replacement}` here; assert on a result that depends on it")
    }
}
