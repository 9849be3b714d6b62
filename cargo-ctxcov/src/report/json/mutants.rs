//! The keys `mutation`, `mutants` and `context_mutants` of the JSON report.

use crate::criteria::{Coverage, context_score, mutation_score};
use crate::report::wording;
use crate::run::{self, ContextKind, Equivalence, MutantStatus, Run, Seconds, Values, Verification, Why};
use serde::Serialize;

#[derive(Serialize)]
pub struct Mutants<'a> {
    mutation: Mutation,
    mutants: Vec<Mutant<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context_mutants: Option<Vec<ContextMutant<'a>>>,
}

impl<'a> Mutants<'a> {
    pub fn of(coverage: &Coverage<'a>, mutation: &run::Mutation) -> Self {
        let run = coverage.run;
        let in_contexts =
            |mutant: &'a run::Mutant| mutant.by_context.iter().map(|each| ContextMutant::of(run, mutant, each));
        Self {
            mutation: Mutation::of(coverage, mutation),
            mutants: coverage.mutants().map(|mutant| Mutant::of(run, mutant)).collect(),
            context_mutants: mutation.is_by_context.then(|| coverage.mutants().flat_map(in_contexts).collect()),
        }
    }
}

#[derive(Serialize)]
struct Mutation {
    detected: usize,
    scored: usize,
    /// The 95% confidence interval of the score, in percent. Only a sample has one.
    interval: Option<[f64; 2]>,
    reused: usize,
    seconds: Seconds,
    /// The score of `--by-context`.
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<Score>,
}

#[derive(Serialize)]
struct Score {
    detected: usize,
    scored: usize,
}

impl Mutation {
    fn of(coverage: &Coverage, mutation: &run::Mutation) -> Self {
        let score = mutation_score(coverage.mutants());
        let context = mutation.is_by_context.then(|| context_score(coverage.mutants()));
        Self {
            detected: score.covered,
            scored: score.total,
            interval: score.interval().filter(|_| mutation.is_sample),
            reused: mutation.reused,
            seconds: mutation.seconds,
            context: context.map(|score| Score { detected: score.covered, scored: score.total }),
        }
    }
}

fn test_names<'a>(run: &'a Run, tests: &[u32]) -> Vec<&'a str> {
    tests.iter().map(|test| run.tests[*test as usize].name.as_str()).collect()
}

/// What became of a mutant, in every context or in one.
#[derive(Serialize)]
struct Verdict<'a> {
    status: MutantStatus,
    killed_by: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    /// Only for an undetected mutant, to keep the file small.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reached_by: Vec<&'a str>,
}

impl<'a> Verdict<'a> {
    fn of(run: &'a Run, verdict: &'a run::MutantVerdict) -> Self {
        Self {
            status: verdict.status,
            killed_by: test_names(run, &verdict.killed_by),
            reason: verdict.reason.as_deref(),
            reached_by: if verdict.status.is_undetected() { test_names(run, &verdict.reached_by) } else { Vec::new() },
        }
    }
}

/// Where a mutant is, and what it changes.
#[derive(Serialize)]
struct Patch<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    function: &'a str,
    operator: &'a str,
    original: &'a str,
    replacement: &'a str,
}

impl<'a> Patch<'a> {
    fn of(run: &'a Run, mutant: &'a run::Mutant) -> Self {
        Self {
            file: &run[mutant.place.file].path,
            line: mutant.place.line,
            column: mutant.place.column,
            function: &mutant.function,
            operator: &mutant.operator,
            original: &mutant.original,
            replacement: &mutant.replacement,
        }
    }
}

#[derive(Serialize)]
struct Mutant<'a> {
    id: &'a str,
    #[serde(flatten)]
    patch: Patch<'a>,
    #[serde(flatten)]
    verdict: Verdict<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    context_gaps: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    verification: Option<&'a Verification>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Why>,
    #[serde(skip_serializing_if = "String::is_empty")]
    advice: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation<'a>>,
}

impl<'a> Mutant<'a> {
    fn of(run: &'a Run, mutant: &'a run::Mutant) -> Self {
        Self {
            id: &mutant.id,
            patch: Patch::of(run, mutant),
            verdict: Verdict::of(run, &mutant.verdict),
            context_gaps: &mutant.context_gaps,
            verification: mutant.verification.as_ref(),
            why: mutant.why(),
            advice: wording::advice(run, mutant).join("; "),
            explanation: mutant.explanation.as_ref().map(|explanation| Explanation::of(run, explanation)),
        }
    }
}

#[derive(Serialize)]
struct Explanation<'a> {
    expression: &'a str,
    difference: Option<Difference<'a>>,
    masked_by: Option<&'a str>,
    seen: &'a Values,
    differs_if: Option<&'a str>,
    example: &'a Values,
    equivalence: Option<Equivalence>,
    subsumed_by: Option<&'a str>,
}

#[derive(Serialize)]
struct Difference<'a> {
    test: &'a str,
    original: &'a str,
    patched: &'a str,
    operands: &'a Values,
}

impl<'a> Explanation<'a> {
    fn of(run: &'a Run, explanation: &'a run::Explanation) -> Self {
        let difference = explanation.difference.as_ref().map(|difference| Difference {
            test: &run.tests[difference.test as usize].name,
            original: &difference.original,
            patched: &difference.patched,
            operands: &difference.operands,
        });
        Self {
            expression: &explanation.expression,
            difference,
            masked_by: explanation.masked_by.as_deref(),
            seen: &explanation.seen,
            differs_if: explanation.differs_if.as_deref(),
            example: &explanation.example,
            equivalence: explanation.equivalence,
            subsumed_by: explanation.subsumed_by.as_deref(),
        }
    }
}

#[derive(Serialize)]
struct ContextMutant<'a> {
    mutant: &'a str,
    #[serde(flatten)]
    patch: Patch<'a>,
    kind: ContextKind,
    context: &'a str,
    #[serde(flatten)]
    verdict: Verdict<'a>,
}

impl<'a> ContextMutant<'a> {
    fn of(run: &'a Run, mutant: &'a run::Mutant, in_context: &'a run::ContextVerdict) -> Self {
        Self {
            mutant: &mutant.id,
            patch: Patch::of(run, mutant),
            kind: in_context.kind,
            context: &in_context.context,
            verdict: Verdict::of(run, &in_context.verdict),
        }
    }
}
