//! Arranges the survivors as a list of tests to write, function by function.

use crate::criteria::Coverage;
use crate::run::{Mutant, MutantStatus};
use itertools::Itertools;
use std::cmp::Reverse;

/// The survivors of one function, other than the equivalent ones.
pub struct FunctionSurvivors<'a> {
    pub name: &'a str,
    pub body: Body,
    /// The most telling first.
    pub tests: Vec<TestToWrite<'a>>,
}

/// What the tests make of a function's whole body being replaced. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Body {
    /// They notice no replacement.
    Unchecked,
    /// They notice some replacements, such as `false` but not `true`.
    PartlyChecked,
    Checked,
}

/// One test that is missing: a survivor to kill, and those that the same test would kill too.
pub struct TestToWrite<'a> {
    pub lead: &'a Mutant,
    pub subsumed: Vec<&'a Mutant>,
}

impl<'a> FunctionSurvivors<'a> {
    pub fn survivors(&self) -> impl Iterator<Item = &'a Mutant> {
        self.tests.iter().flat_map(|test| std::iter::once(test.lead).chain(test.subsumed.iter().copied()))
    }

    /// `mutants` are all of one function. `None` if no test is missing.
    fn of(mutants: &[&'a Mutant]) -> Option<Self> {
        let is_killable = |mutant: &&Mutant| has_survived(mutant) && mutant.equivalence().is_none();
        let survivors = mutants.iter().copied().filter(is_killable).collect_vec();
        let surviving_body = survivors.iter().copied().find(|mutant| mutant.replaces_body());
        let is_detected_body = |mutant: &&Mutant| mutant.replaces_body() && mutant.verdict.status.is_detected();
        let body = match surviving_body {
            None => Body::Checked,
            Some(_) if mutants.iter().any(is_detected_body) => Body::PartlyChecked,
            Some(_) => Body::Unchecked,
        };
        // A diff or a path may have left the lead out of the report.
        let lead_of = |mutant: &'a Mutant| {
            let id = mutant.explanation.as_ref().and_then(|explanation| explanation.subsumed_by.as_ref());
            let lead = survivors.iter().copied().find(|other| Some(&other.id) == id);
            // Any test that checks the result at all kills all but one of the replacements.
            lead.or(surviving_body.filter(|_| mutant.replaces_body() && body == Body::Unchecked)).unwrap_or(mutant)
        };
        let root_of = |mutant| lead_of(lead_of(mutant));
        let leads = survivors.iter().map(|mutant| root_of(mutant)).unique_by(|lead| &lead.id);
        let tests = leads.map(|lead| {
            let is_subsumed = |other: &&'a Mutant| other.id != lead.id && root_of(other).id == lead.id;
            TestToWrite { lead, subsumed: survivors.iter().copied().filter(is_subsumed).collect() }
        });
        let tests = tests.sorted_by_key(TestToWrite::rank).collect_vec();
        Some(Self { name: &survivors.first()?.function, body, tests })
    }

    fn rank(&self) -> impl Ord + use<> {
        let lacks_context_gap = self.survivors().all(|mutant| mutant.context_gaps.is_empty());
        let lacks_revert = !self.survivors().any(Mutant::is_revert);
        (self.body, lacks_revert, lacks_context_gap, Reverse(self.survivors().count()))
    }
}

impl TestToWrite<'_> {
    fn rank(&self) -> impl Ord + use<> {
        let has_body = self.lead.replaces_body() || self.subsumed.iter().any(|mutant| mutant.replaces_body());
        (!has_body, !self.lead.is_revert(), Reverse(self.subsumed.len()), self.lead.need().is_none())
    }
}

fn has_survived(mutant: &Mutant) -> bool {
    mutant.verdict.status == MutantStatus::Survived
}

/// A function whose body can be replaced unnoticed comes first. Then come those with a context gap, since the gap says
/// which test to write, and those with the most survivors.
pub fn by_function<'a>(coverage: &Coverage<'a>) -> Vec<FunctionSurvivors<'a>> {
    let mutants = coverage.mutants().collect_vec();
    let functions = mutants.chunk_by(|one, next| is_in_same_function(one, next));
    functions.filter_map(FunctionSurvivors::of).sorted_by_cached_key(FunctionSurvivors::rank).collect()
}

/// Two impls may have functions of one name, such as `from`. The mutants of a body then mark where the second starts.
pub fn is_in_same_function(one: &Mutant, next: &Mutant) -> bool {
    let starts_another = next.replaces_body() && one.place.line != next.place.line;
    one.place.file == next.place.file && one.function == next.function && !starts_another
}

/// The survivors that no test can kill.
pub fn equivalent<'a>(coverage: &Coverage<'a>) -> Vec<&'a Mutant> {
    coverage.mutants().filter(|mutant| mutant.equivalence().is_some()).collect()
}
