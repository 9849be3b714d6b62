//! The phrases and sentences that several formats share. In all of them, backticks enclose names from the user's code.

mod analysis;
mod context_checks;
mod goals;
mod hints;
mod hunt;
mod mutants;
mod outcomes;
mod why;

pub use analysis::{basis, conclusions, evidence, gain, percent, points, what_to_improve};
pub use context_checks::{check, context_score_line, in_one_context, runs_and_checks, undetected_in_contexts};
pub use goals::{
    MAX_NAMES, capitalized, closing_values, code_at, context_preposition, covered, enumeration, exploration,
    forbidden_transition, gap, in_context, miss, names_up_to, some_names,
};
pub use hints::contexts_hint;
pub use hunt::{elsewhere, finding, finding_parts, finding_title, hunt_summary, observation, repeat_command};
pub use mutants::{score, status, status_counts, undetected_mutant, verification_counts};
pub use outcomes::outcome_counts;
pub use why::{advice, need, need_counts};
