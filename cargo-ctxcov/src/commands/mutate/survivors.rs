//! Adds to each surviving mutant the contexts that its function never ran in, which may explain why it survived.

use crate::criteria::{Coverage, Criterion, Plain, Scope};
use crate::mutants::Mutant;
use crate::report::wording;
use crate::run::{MutantStatus, Run};
use crate::source::{DeclarationId, Item, Sources};
use ctxcov_protocol::environment::Features;
use std::collections::HashMap;

/// The mutants that survived inside a function.
pub struct Survivors<'a> {
    sources: &'a Sources,
    /// By the mutant's index, the function that it is in.
    functions: HashMap<usize, DeclarationId>,
}

/// The place of a function's `fn` keyword, which identifies the function in both a mutation run and a coverage run.
#[derive(PartialEq, Eq, Hash)]
struct FunctionPlace<'a> {
    path: &'a str,
    line: u32,
    column: u32,
}

impl<'a> Survivors<'a> {
    /// `mutants` are those that `run` was recorded from.
    pub fn of(run: &Run, mutants: &[Mutant], sources: &'a Sources) -> Self {
        let survived = |index: &usize| run.mutants()[*index].verdict.status == MutantStatus::Survived;
        let indices = (0..mutants.len()).filter(survived);
        let functions = indices.filter_map(|index| Some((index, mutants[index].function?))).collect();
        Self { sources, functions }
    }

    /// Whether a run of coverage could find a context gap for any survivor.
    pub fn may_have_context_gaps(&self, features: Features) -> bool {
        self.functions.values().any(|function| may_have_contexts(self.sources, *function, features))
    }

    /// Copies context gaps from `measured`, a run of coverage, to the survivors in `run`.
    pub fn add_context_gaps(&self, run: &mut Run, measured: &Run) {
        let gaps = context_gaps_by_function(measured);
        let Some(mutation) = &mut run.mutation else { return };
        for (index, function) in &self.functions {
            let mutant = &mut mutation.mutants[*index];
            let keyword = self.sources[function.file].tokens.text.position(self.sources.keyword(*function).offset);
            let path = &run.files[mutant.place.file.index()].path;
            let place = FunctionPlace { path, line: keyword.line, column: keyword.column };
            mutant.context_gaps = gaps.get(&place).cloned().unwrap_or_default();
        }
    }
}

/// A trait's provided method has a context for each implementor, without any annotation.
pub fn may_have_contexts(sources: &Sources, function: DeclarationId, features: Features) -> bool {
    let is_provided = sources.parent(function).is_some_and(|parent| matches!(sources[parent].item, Item::Trait { .. }));
    let declares_contexts = || sources.files.iter().any(|file| file.outline.declares_contexts);
    is_provided || features.auto_states || features.infer_states || declares_contexts()
}

/// The contexts that each function never ran in, in the words of a report.
fn context_gaps_by_function(measured: &Run) -> HashMap<FunctionPlace<'_>, Vec<String>> {
    let scope = Scope::default();
    let coverage = Coverage::new(measured, &scope);
    let mut gaps: HashMap<_, Vec<_>> = HashMap::new();
    for goal in coverage.gaps().filter(|goal| matches!(goal.criterion, Criterion::Context(_, Plain::Function))) {
        let Some(context) = goal.context else { continue };
        let place = measured[goal.site].place;
        let function = FunctionPlace { path: &measured[place.file].path, line: place.line, column: place.column };
        gaps.entry(function).or_default().push(wording::in_context(measured, context));
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::mutate::choice::Choice;
    use crate::commands::mutate::choice::tests::choose;
    use crate::commands::mutate::record;
    use crate::commands::mutate::results::{Results, SkipReason};
    use crate::commands::test_data::verdict;
    use crate::source::tests::sources;
    use crate::trials::MutantStatus::{self, Killed, Survived};
    use itertools::Itertools;

    /// A run in which every mutant has this status.
    fn run_with(status: MutantStatus, choice: &Choice, sources: &Sources) -> Run {
        let mut results = Results::new(choice, Run::default(), Default::default());
        assert!(!results.verdicts.is_empty());
        results.verdicts.fill(Some(verdict(status, &[])));
        record::to_run(results, SkipReason::OutOfTime, choice, sources)
    }

    #[test]
    fn coverage_is_worth_measuring_only_for_a_survivor_that_has_contexts() {
        // The source, its mutant's status, `--auto-states`, and whether to measure.
        for (source, status, auto_states, expected) in [
            ("trait T { fn f() { x() } }", Survived, false, true),
            ("trait T { fn f() { x() } }", Killed, false, false),
            ("impl S { fn f() { x() } }", Survived, false, false),
            ("impl S { fn f() { x() } }", Survived, true, true),
        ] {
            let sources = sources(&[("lib.rs", source)]);
            let choice = choose(&sources, "");
            let run = run_with(status, &choice, &sources);
            let survivors = Survivors::of(&run, &choice.found.mutants, &sources);
            assert_eq!(
                survivors.may_have_context_gaps(Features { auto_states, ..Features::default() }),
                expected,
                "{source}"
            );
        }
    }

    #[test]
    fn a_survivor_gets_the_context_gaps_of_its_own_function() {
        let measured = Run { tests: Vec::new(), ..crate::run::tests::saved() };
        let file = measured.files.iter().find(|file| file.path == "api/src/lib.rs").unwrap();
        let sources = sources(&[(&file.path, &file.text)]);
        let choice = choose(&sources, "");
        let mut run = run_with(Survived, &choice, &sources);
        Survivors::of(&run, &choice.found.mutants, &sources).add_context_gaps(&mut run, &measured);

        let describe = |mutant: &crate::run::Mutant| format!("{} {:?}", mutant.function, mutant.context_gaps);
        insta::assert_snapshot!(run.mutants().iter().map(describe).sorted().dedup().join("\n"), @r#"
        Shape::describe ["for `Square`", "for `Polygon<X, Y>`"]
        Shape::is_triangle ["for `Square`"]
        untested []
        "#);
    }
}
