//! Holds MC/DC to a brute-force reading of its definition, on generated decisions.

use super::*;
use crate::run::Operand;
use crate::run::tests::passed_test;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MAX_OPERANDS: usize = 8;

#[derive(Clone, Debug)]
enum Formula {
    Operand,
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Or(Box<Formula>, Box<Formula>),
}

/// What one evaluation gave each operand, and the decision.
type Row = (Vec<Option<bool>>, bool);

impl Formula {
    fn operand_count(&self) -> usize {
        match self {
            Self::Operand => 1,
            Self::Not(inner) => inner.operand_count(),
            Self::And(left, right) | Self::Or(left, right) => left.operand_count() + right.operand_count(),
        }
    }

    /// Evaluates with Rust's own operators. Operand `n` has bit `n` of `input` as its value.
    fn evaluate(&self, first: usize, input: u8, values: &mut [Option<bool>]) -> bool {
        match self {
            Self::Operand => *values[first].insert(input >> first & 1 == 1),
            Self::Not(inner) => !inner.evaluate(first, input, values),
            Self::And(left, right) => {
                left.evaluate(first, input, values) && right.evaluate(first + left.operand_count(), input, values)
            }
            Self::Or(left, right) => {
                left.evaluate(first, input, values) || right.evaluate(first + left.operand_count(), input, values)
            }
        }
    }

    fn row(&self, input: u8) -> Row {
        let mut values = vec![None; self.operand_count()];
        let outcome = self.evaluate(0, input, &mut values);
        (values, outcome)
    }

    /// Finds where each operand leads by trying every input, and so shares no code with the macro.
    fn decision(&self) -> Decision {
        let next = |operand: usize, value: bool| {
            let (values, outcome) =
                (0..=u8::MAX).map(|input| self.row(input)).find(|(values, _)| values[operand] == Some(value)).unwrap();
            (operand + 1..values.len())
                .find(|later| values[*later].is_some())
                .map_or(Next::Outcome(outcome), Next::Operand)
        };
        let operand = |index: usize| Operand {
            text: index.to_string(),
            sites: Some([site(index), SiteId(u32::MAX)]),
            if_true: next(index, true),
            if_false: next(index, false),
        };
        Decision { operands: (0..self.operand_count()).map(operand).collect() }
    }
}

fn site(operand: usize) -> SiteId {
    SiteId(operand as u32)
}

fn formulas() -> impl Strategy<Value = Formula> {
    let tree = Just(Formula::Operand).prop_recursive(5, 12, 2, |inner| {
        let pair = (inner.clone().prop_map(Box::new), inner.clone().prop_map(Box::new));
        prop_oneof![
            1 => inner.prop_map(|inner| Formula::Not(inner.into())),
            2 => pair.clone().prop_map(|(left, right)| Formula::And(left, right)),
            2 => pair.prop_map(|(left, right)| Formula::Or(left, right)),
        ]
    });
    tree.prop_filter("a decision has 2 to 8 operands", |formula| (2..=MAX_OPERANDS).contains(&formula.operand_count()))
}

/// The definition, word for word.
fn is_met(rows: &[Row], operand: usize) -> bool {
    rows.iter().tuple_combinations().any(|((one, one_outcome), (other, other_outcome))| {
        let differ = |index: usize| one[index].zip(other[index]).is_some_and(|(one, other)| one != other);
        differ(operand)
            && one_outcome != other_outcome
            && (0..one.len()).all(|index| index == operand || !differ(index))
    })
}

/// A run with one test for each of `rows`.
fn run_of(formula: &Formula, rows: &[Row]) -> Run {
    let test = |(values, _): &Row| {
        let values = values.iter().flatten().fold(1, |bits, value| bits << 1 | u64::from(*value));
        Test { evaluations: [Evaluation { decision: DecisionId(0), values }].into(), ..passed_test("suite", "test") }
    };
    Run { decisions: vec![formula.decision()], tests: rows.iter().map(test).collect(), ..Run::default() }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(16), ..ProptestConfig::default() })]

    #[test]
    fn an_operand_is_met_exactly_when_the_definition_says_so(formula in formulas(), inputs in prop::collection::vec(any::<u8>(), 0..14)) {
        let rows = inputs.iter().map(|input| formula.row(*input)).collect_vec();
        let run = run_of(&formula, &rows);
        let decisions = Decisions::of(&run, &run.tests);
        for operand in 0..formula.operand_count() {
            prop_assert_eq!(decisions.independence_pair(site(operand)).is_some(), is_met(&rows, operand));
        }
    }

    #[test]
    fn the_advice_closes_a_gap_with_as_few_evaluations_as_can(formula in formulas(), inputs in prop::collection::vec(any::<u8>(), 0..6)) {
        let rows = inputs.iter().map(|input| formula.row(*input)).collect_vec();
        let run = run_of(&formula, &rows);
        let decisions = Decisions::of(&run, &run.tests);
        for operand in (0..formula.operand_count()).filter(|operand| !is_met(&rows, *operand)) {
            let advice = decisions.missing(site(operand)).unwrap().evaluations;
            let advised = advice.iter().map(|values| formula.row(values.truths as u8)).collect_vec();
            for (values, (evaluated, _)) in advice.iter().zip(&advised) {
                prop_assert_eq!(&(0..evaluated.len()).map(|index| values.get(index)).collect_vec(), evaluated);
            }
            prop_assert!(is_met(&[rows.clone(), advised].concat(), operand));
            let one_is_enough = (0..=u8::MAX).any(|input| is_met(&[rows.clone(), vec![formula.row(input)]].concat(), operand));
            prop_assert_eq!(advice.len(), if one_is_enough { 1 } else { 2 });
        }
    }
}

#[test]
fn bits_that_are_no_whole_evaluation_are_ignored() {
    let decision = Formula::And(Formula::Operand.into(), Formula::Operand.into()).decision();
    let is_whole = |values| decode(&decision, Evaluation { decision: DecisionId(0), values }).is_some();
    assert_eq!([0, 0b1, 0b11, 0b10, 0b111, 0b100].map(is_whole), [false, false, false, true, true, false]);
}

#[test]
fn a_site_that_is_no_operand_has_no_answer() {
    let mut run = run_of(&Formula::And(Formula::Operand.into(), Formula::Operand.into()), &[]);
    run.decisions[0].operands[1].sites = None;
    let decisions = Decisions::of(&run, &run.tests);
    assert!(decisions.has_operand(site(0)) && !decisions.has_operand(site(1)));
    assert!(decisions.false_site(site(1)).is_none() && decisions.missing(site(1)).is_none());
    assert!(decisions.independence_pair(site(1)).is_none());
}
