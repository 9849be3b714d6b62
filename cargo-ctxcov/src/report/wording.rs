//! How reports put gaps, mutants and verdicts into words.

use crate::analysis::Analysis;
use crate::console::count;
use crate::criteria::{Criterion, Figure, Goal, mutation_score};
use crate::run::{
    ContextId, ContextKind, Exploration, ExplorationEnding, Mutant, MutantStatus, Mutation, Place, Run, SiteKind, Test,
};
use crate::statistics::comparison::{Evidence, FEWEST_MUTANTS, FEWEST_TESTS};

use itertools::Itertools;

/// What never happened at a site.
pub fn miss(kind: SiteKind) -> &'static str {
    match kind {
        SiteKind::Function => "it never ran",
        SiteKind::Statement => "this statement never ran",
        SiteKind::Arm => "this arm was never taken",
        SiteKind::IfTrue => "this `if` was never true",
        SiteKind::IfFalse => "this `if` was never false",
        SiteKind::WhileTrue => "this `while` was never true",
        SiteKind::WhileFalse => "this `while` was never false",
        SiteKind::ForItem => "this `for` never had an item",
        SiteKind::ForEnd => "this `for` never ran out of items",
        SiteKind::GuardTrue => "this guard was never true",
        SiteKind::GuardFalse => "this guard was never false",
        SiteKind::LetMatched => "this `let` never matched",
        SiteKind::LetElse => "this `let` never took its `else`",
        SiteKind::TryOk => "this `?` never went on",
        SiteKind::TryReturn => "this `?` never returned early",
        SiteKind::True => "this operand was never true",
        SiteKind::False => "this operand was never false",
        SiteKind::Call | SiteKind::Application => "this call never ran",
        SiteKind::Expression | SiteKind::Constructor | SiteKind::Closure => "this expression never ran",
        SiteKind::Receiver => "the value never came here",
    }
}

/// Such as "for `Redis`" or "in state `Full`".
pub fn in_context(run: &Run, context: ContextId) -> String {
    let preposition = match run[context].kind {
        ContextKind::Implementor | ContextKind::Instance => "for",
        ContextKind::Constructor | ContextKind::Closure => "for the",
        ContextKind::State => "in state",
        ContextKind::Thread => "on thread",
        ContextKind::User => "in context",
    };
    format!("{preposition} `{}`", run[context].name)
}

/// A whole sentence, without its place.
pub fn gap(run: &Run, goal: &Goal) -> String {
    let site = &run[goal.site];
    let function = run.function_name(site.function, goal.context);
    let context = goal.context.map(|context| format!(" {}", in_context(run, context))).unwrap_or_default();
    match site.kind {
        _ if goal.criterion == Criterion::OnceFull => format!("no one implementor ran all of `{function}`"),
        SiteKind::Function => format!("`{function}` never ran{context}"),
        SiteKind::Receiver | SiteKind::Application => {
            goal.context.map(|origin| missed_flow(run, origin, site.place)).unwrap_or_default()
        }
        SiteKind::Expression if from_place(run, site.place).starts_with('?') => {
            format!("in `{function}`, what follows this `?` never ran")
        }
        kind => format!("in `{function}`, {}{context}", miss(kind)),
    }
}

/// Names both ends.
fn missed_flow(run: &Run, origin: ContextId, end: Place) -> String {
    let (origin, code) = (&run[origin], from_place(run, end));
    let made = origin.name.split(' ').next().unwrap_or_default();
    let receivers = [("match", "`match`"), ("if", "`if let`"), ("else", "`let else`"), ("?", "`?`")];
    let receiver =
        receivers.into_iter().find(|(start, _)| origin.kind == ContextKind::Constructor && code.starts_with(start));
    let start = origin.place.unwrap_or(end);
    let start = if start.file == end.file { format!("line {}", start.line) } else { run.location(start) };
    format!(
        "the `{made}` made at {start} never reached the {} at line {}",
        receiver.map_or("call", |(_, name)| name),
        end.line
    )
}

fn line_at(run: &Run, place: Place) -> &str {
    run[place.file].text.lines().nth(place.line as usize - 1).unwrap_or_default()
}

fn from_place(run: &Run, place: Place) -> &str {
    let line = line_at(run, place);
    line[line.char_indices().nth(place.column as usize - 1).map_or(0, |(index, _)| index)..].trim()
}

/// The source from a place to the end of its line.
pub fn code_at(run: &Run, place: Place) -> &str {
    let code = from_place(run, place);
    // By itself a `?` or an `else` says too little.
    if code.starts_with('?') || code.starts_with("else") { line_at(run, place).trim() } else { code }
}

/// A figure as a share or, where there is no total, as a count.
pub fn figure(criterion: Criterion, figure: Figure) -> [String; 2] {
    match criterion.is_count() {
        true => [count(figure.covered, "pair"), String::new()],
        false => [format!("{} of {}", figure.covered, figure.total), figure.percent()],
    }
}

/// A sentence that leads to its list of inputs.
pub fn exploration(test: &Test, exploration: &Exploration) -> String {
    let reason = match exploration.ending {
        ExplorationEnding::NoNewGoal => "the last depths reached no new goal",
        ExplorationEnding::MostRuns => "it came to its cap on runs",
        ExplorationEnding::Exhausted => "there is no other input",
        ExplorationEnding::Depth => "that is its fixed bound",
        ExplorationEnding::Failure => "an input failed",
    };
    let (runs, depth) = (count(exploration.runs as usize, "run"), exploration.depth);
    let inputs = exploration
        .inputs
        .first()
        .map(|_| format!("; {} can cover as much:", count(exploration.inputs.len(), "input")));
    format!("`{}` ended at depth {depth}, after {runs}: {reason}{}", test.name, inputs.unwrap_or_default())
}

pub fn status(status: MutantStatus) -> &'static str {
    match status {
        MutantStatus::Killed => "killed",
        MutantStatus::Timeout => "timed out",
        MutantStatus::OutOfMemory => "out of memory",
        MutantStatus::Survived => "survived",
        MutantStatus::Uncovered => "uncovered",
        MutantStatus::Unviable => "unviable",
        MutantStatus::NotBuilt => "not built",
        MutantStatus::Flaky => "flaky",
        MutantStatus::Skipped => "skipped",
    }
}

/// A whole sentence about a mutant that no test detected.
pub fn survivor(mutant: &Mutant) -> String {
    let start =
        if mutant.verdict.status == MutantStatus::Uncovered { "no test reaches a mutant" } else { "a mutant survives" };
    let gaps = mutant
        .context_gaps
        .first()
        .map(|_| format!("; the function never ran {}", mutant.context_gaps.iter().take(5).join(", ")));
    format!("{start}: {}{}", mutant.describe(), gaps.unwrap_or_default())
}

pub fn score(mutation: &Mutation, mutants: &[&Mutant]) -> String {
    let score = mutation_score(mutants.iter().copied());
    let of_shard = mutation.shard.map(|shard| format!(" of shard {}/{}", shard.index, shard.count)).unwrap_or_default();
    let interval = score
        .interval()
        .filter(|_| mutation.is_sample)
        .map(|[low, high]| format!("; for all mutants {low:.1}% to {high:.1}%, with 95% confidence"));
    match score.total {
        0 => format!("Mutation score{of_shard}: none, since no mutant counts"),
        total => format!(
            "Mutation score{of_shard}: {} of {total}, {}{}",
            score.covered,
            score.percent(),
            interval.unwrap_or_default()
        ),
    }
}

/// How many have each status.
pub fn statuses(mutants: &[&Mutant]) -> String {
    mutants
        .iter()
        .counts_by(|mutant| mutant.verdict.status)
        .into_iter()
        .sorted()
        .map(|(each, number)| format!("{number} {}", status(each)))
        .join(", ")
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A difference of two shares, with its sign.
pub fn points(difference: f64) -> String {
    // Adding zero takes the sign off one that was rounded from below.
    format!("{:+.1}", (1000.0 * difference).round() / 10.0 + 0.0)
}

pub fn evidence(verdict: Evidence) -> &'static str {
    match verdict {
        Evidence::Helps => "helps",
        Evidence::Unproven => "no evidence",
        Evidence::TooFew => "unknown",
    }
}

/// What an analysis has to go by.
pub fn basis(analysis: &Analysis) -> String {
    format!("{} and {}", count(analysis.pool.tests.len(), "test"), count(analysis.killable, "killable mutant"))
}

/// The size of a criterion's gain, and over what.
pub fn gain(analysis: &Analysis, criterion: Criterion) -> String {
    let worth = &analysis.criteria[&criterion];
    let all = &worth.adequate;
    if analysis.pool.tests.len() < FEWEST_TESTS {
        return format!("too few tests to tell; it takes {FEWEST_TESTS}");
    } else if all.verdict == Evidence::TooFew {
        return format!("too few killable mutants to tell; it takes {FEWEST_MUTANTS}");
    }
    let Some(plain) = criterion.refines() else {
        let (gain, score, random) = (points(all.gain), percent(all.score), percent(all.random_score));
        return format!(
            "{gain} points: {score} with {}, against {random} at random",
            count(all.size.round() as usize, "test")
        );
    };
    match worth.where_it_applies.as_ref().filter(|local| local.verdict != Evidence::TooFew) {
        Some(local) => {
            let (there, mutants, overall) = (points(local.gain), local.mutants, points(all.gain));
            format!("{there} points over `{plain}` on the {mutants} mutants where it applies; {overall} on all")
        }
        None => format!("{} points over `{plain}`", points(all.gain)),
    }
}

/// What `--verify` found. Nothing if it checked no verdict.
pub fn verified(mutants: &[&Mutant]) -> Option<String> {
    use crate::run::VerificationResult;
    let results = mutants.iter().filter_map(|mutant| Some(mutant.verification.as_ref()?.result)).counts();
    let parts = results.iter().sorted().map(|(result, number)| match result {
        VerificationResult::Agrees => format!("{number} the same"),
        VerificationResult::Allowed => format!("{number} different within the allowances"),
        VerificationResult::Inconclusive => format!("{number} not the same on each run"),
        VerificationResult::Corrected => format!("{number} corrected"),
    });
    let parts = parts.collect_vec();
    (!parts.is_empty()).then(|| format!("Verified with `cargo test`: {}", parts.join(", ")))
}
