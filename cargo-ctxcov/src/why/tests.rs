use super::{Recording, Survivor, TestRuns, explain_all};
use crate::build::switching::Probed;
use crate::mutants::formulas::{Formula, Variant};
use crate::mutants::testing::search;
use crate::run::Explanation;
use crate::testing::{FormulaHits, Hits};
use ctxcov_runtime::formula::{self, Integer, NOT_EVALUATED, OPAQUE, Outcome, Slot, Value};
use insta::assert_snapshot;
use itertools::Itertools;
use std::sync::Arc;

/// `true`, `false`, `_` for an operand that is skipped, `?` for one that is not primitive, or a number: an `i32` if it
/// has a sign, and otherwise a `u8`.
fn slot(text: &str) -> Slot {
    let is_signed = text.starts_with(['+', '-']);
    let integer = |number| Value::Integer(Integer { number, bits: if is_signed { 32 } else { 8 }, is_signed });
    match text {
        "_" => NOT_EVALUATED,
        "?" => OPAQUE,
        _ => text.parse().map(Value::Bool).unwrap_or_else(|_| integer(text.parse().unwrap())).to_slot(),
    }
}

/// The slots of an evaluation. `values` has those of the operands, and the formula works out the rest.
fn slots(formula: &Formula, values: &str) -> Vec<Slot> {
    let mut slots = vec![NOT_EVALUATED; formula.operands.len()];
    for (index, value) in formula.term.slots().zip_eq(values.split(' ')) {
        slots[index] = slot(value);
    }
    let results = formula.comparisons.iter().map(|(term, index)| (term, *index));
    for (term, index) in results.chain([(&formula.term, slots.len() - 1)]) {
        slots[index] = formula::evaluate(&formula.program(term), &slots).map_or(slots[index], Value::to_slot);
    }
    slots
}

/// What the probes would record of these evaluations. Variant `n` has the pairs `2n` and `2n + 1`.
fn hits(variants: &[&Variant], evaluations: &[&str]) -> Arc<Hits> {
    let formula = &variants[0].formula;
    let samples = evaluations.iter().map(|values| slots(formula, values)).collect_vec();
    let outcomes = variants.iter().flat_map(|variant| [variant.whole(), variant.patched_part()]).map(|pair| {
        let compare = |slots| formula::compare(&formula.program(pair.original), &formula.program(pair.patched), slots);
        samples.iter().map(|slots| compare(slots)).fold(0, |all, outcome| all | Outcome::bit(outcome))
    });
    let checksum = samples.iter().flatten().sum::<Slot>() as u64;
    let outcomes = outcomes.collect();
    let recorded = FormulaHits { is_incomplete: false, checksum, outcomes, samples: samples.into_iter().collect() };
    Arc::new(Hits { formulas: [(0, recorded)].into(), ..Hits::default() })
}

fn probed(variant: usize) -> Probed {
    Probed { formula: 0, whole: 2 * variant, patched_part: 2 * variant + 1 }
}

/// The explanation of each mutant of the last formula in `source`, if all survive one test with these evaluations.
fn explained(operators: &str, source: &str, evaluations: &[&str]) -> String {
    let (sources, found) = search(operators, source);
    let bytes_of = |variant: &Variant| variant.formula.bytes.clone();
    let last = found.mutants.iter().filter_map(|mutant| mutant.variant()).map(bytes_of).max_by_key(|it| it.start);
    let mutants = found.mutants.iter().filter(|mutant| mutant.variant().map(bytes_of) == last).collect_vec();
    let variants = mutants.iter().filter_map(|mutant| mutant.variant()).collect_vec();
    let recording = Recording(vec![TestRuns { first: hits(&variants, evaluations), second: None }]);
    let survivors = mutants.iter().enumerate().map(|(index, mutant)| Survivor {
        mutant,
        is_switched: true,
        probed: Some(probed(index)),
        reached_by: &[0],
    });
    let explanations = explain_all(&survivors.collect_vec(), &recording, &sources);
    let replacement_of = |id: &str| &mutants.iter().find(|mutant| mutant.id == id).unwrap().replacement;
    let mut lines = mutants.iter().map(|mutant| {
        let explanation = &explanations[&mutant.id];
        let lead = explanation.subsumed_by.as_ref().map(|id| format!(", with `{}`", replacement_of(id)));
        format!("`{}`: {}{}", mutant.replacement, summary(explanation), lead.unwrap_or_default())
    });
    lines.join("\n")
}

fn summary(explanation: &Explanation) -> String {
    let Explanation { why, difference, masked_by, seen, differs_if, example, equivalence, .. } = explanation;
    if let Some(proof) = equivalence {
        return format!("{proof:?}");
    }
    let rows = |values: &crate::run::Values| values.rows.iter().map(|row| row.iter().flatten().join(" ")).join(" | ");
    let parts = [
        Some(why.map_or("unknown".to_owned(), |why| format!("{why:?}"))),
        difference.as_ref().map(|difference| format!("{} not {}", difference.patched, difference.original)),
        masked_by.as_ref().map(|whole| format!("masked by {whole}")),
        (!seen.rows.is_empty()).then(|| format!("saw {}", rows(seen))),
        differs_if.as_ref().filter(|_| difference.is_none()).map(|condition| format!("needs {condition}")),
        (!example.rows.is_empty()).then(|| format!("try {}", rows(example))),
    ];
    parts.iter().flatten().join(", ")
}

#[test]
fn a_boundary_that_no_test_meets_is_named_with_the_nearest_values() {
    let source = "fn f() { if len < 8 {} }";
    assert_snapshot!(explained("comparison,condition", source, &["0 8", "3 8", "9 8", "200 8"]), @r"
    `true`: Unchecked, true not false, with `<=`
    `false`: Unchecked, false not true
    `==`: Unchecked, false not true, with `<=`
    `>`: Unchecked, false not true, with `false`
    `<=`: NeverDiffers, saw 3 | 9, needs len == 8
    ");
    assert_snapshot!(explained("comparison,condition", source, &["0 8", "3 8"]), @r"
    `true`: NeverDiffers, saw 3, needs len >= 8, with `<=`
    `false`: Unchecked, false not true
    `==`: Unchecked, false not true, with `<=`
    `>`: Unchecked, false not true, with `false`
    `<=`: NeverDiffers, saw 3, needs len == 8
    ");
}

#[test]
fn arithmetic_is_compared_as_the_patch_regroups_it() {
    assert_snapshot!(explained("arithmetic", "fn f() { g(a + b * c) }", &["2 2 1"]), @r"
    `-`: Unchecked, 0 not 4
    `*`: NeverDiffers, saw 2 2 1, needs a + b * c != a * b * c, try 2 2 0, with `/`
    `+`: Unchecked, 5 not 4, with `-`
    `/`: NeverDiffers, saw 2 1, needs b * c != b / c, try 2 2
    ");
    assert_snapshot!(explained("arithmetic,statement", "fn f() { n += step; }", &["5 0"]), @r"
    ``: NeverDiffers, saw 5 0, needs n + step != n, try 5 1, with `-=`
    `-=`: NeverDiffers, saw 0, needs step != 0, try 1
    `*=`: Unchecked, 0 not 5, with `-=`
    ");
}

#[test]
fn a_difference_that_a_comparison_hides_needs_an_input() {
    assert_snapshot!(explained("arithmetic", "fn f() { g(a + 1 > b) }", &["9 1 3"]), @r"
    `-`: Unchecked, 8 not 10, masked by a + 1 > b, saw 9, try 9 8
    `*`: Unchecked, 9 not 10, masked by a + 1 > b, saw 9, try 9 9
    ");
}

#[test]
fn what_a_mutant_would_leave_out_or_need_keeps_it_unknown() {
    assert_snapshot!(explained("condition", "fn f() { if next() {} }", &["true"]), @r"
    `true`: unknown, needs !next()
    `false`: Unchecked, false not true
    ");
    assert_snapshot!(explained("logic", "fn f() { g(a && b) }", &["false _"]), @"`||`: unknown, saw false, needs a && !b || b && !a, try false true");
    assert_snapshot!(explained("body", "fn f() -> u8 { log(); n }", &["0"]), @r"
    `0`: unknown, needs n != 0
    `1`: Unchecked, 1 not 0
    ");
}

#[test]
fn equivalent_mutants_are_proved_so() {
    assert_snapshot!(explained("arithmetic", "fn f() { g(x * 1) }", &["+5 +1"]), @r"
    `+`: Unchecked, 6 not 5
    `/`: NeutralOperand
    ");
    assert_snapshot!(explained("comparison", "fn f() { g(x <= 0 || x > 0) }", &["5 0 5 0"]), @r"
    `>`: Unchecked, true not false, masked by x <= 0 || x > 0, saw 5, try 0
    `==`: Unchecked, false not true
    `<`: Unchecked, false not true, with `==`
    `>=`: SameForAllValues
    ");
    assert_snapshot!(explained("condition", "fn f() { if x >= 0 {} }", &["5 0"]), @r"
    `true`: SameForAllValues
    `false`: Unchecked, false not true
    ");
    assert_snapshot!(explained("comparison", "fn f() { if a < b { a } else { b } }", &["1 1"]), @r"
    `==`: Unchecked, true not false
    `>`: NeverDiffers, saw 1 1, needs a != b
    `<=`: HarmlessTie
    ");
    assert_snapshot!(explained("comparison", "fn f() { if b != a { return a < b; } }", &["1 2"]), @r"
    `==`: Unchecked, false not true
    `>`: Unchecked, false not true
    `<=`: RuledOut
    ");
}

#[test]
fn nothing_is_proved_that_another_type_or_value_could_refute() {
    for (source, values) in [
        ("fn f() { if x >= 0 {} }", "+5 +0"),
        ("fn f() { if x >= LOW {} }", "5 0"),
        ("fn f() { g(x * one) }", "5 1"),
        ("fn f() { g(x % 200 < 255) }", "5 200 255"),
        ("fn f() { if a != b { bump(); return a < b; } }", "1 2"),
        ("fn f() { if a < b { a } else { c } }", "1 2"),
        ("fn f() { if a < b { a } else { b } }", "? ?"),
        ("macro_rules! m { () => { fn f() { if x >= 0 {} } } }", "5 0"),
    ] {
        let text = explained("arithmetic,comparison,condition", source, &[values]);
        let is_open = |line: &str| ["NeverDiffers", "Unchecked", "unknown"].iter().any(|word| line.contains(word));
        assert!(text.lines().all(is_open), "{source}:\n{text}");
    }
}

#[test]
fn a_test_is_spared_only_if_the_mutant_changes_nothing_and_the_test_repeats_itself() {
    let (_, found) = search("boundary,condition", "fn f() { if self.len >= 8 {} }");
    let variants = found.mutants.iter().filter_map(|mutant| mutant.variant()).collect_vec();
    assert_eq!(found.mutants.iter().map(|mutant| &mutant.replacement).collect_vec(), ["true", "false", ">"]);
    let spared = |first: &str, second: Option<&str>| {
        let runs = TestRuns { first: hits(&variants, &[first]), second: second.map(|it| hits(&variants, &[it])) };
        let recording = Recording(vec![runs]);
        [0, 1, 2].map(|index| recording.cannot_kill(0, probed(index), variants[index]))
    };
    // `true` leaves out `self.len`, which might call `Deref`.
    assert_eq!(spared("9 8", Some("9 8")), [false, false, true]);
    assert_eq!(spared("8 8", Some("8 8")), [false; 3]);
    assert_eq!(spared("9 8", Some("10 8")), [false; 3]);
    assert_eq!(spared("9 8", None), [false; 3]);
}
