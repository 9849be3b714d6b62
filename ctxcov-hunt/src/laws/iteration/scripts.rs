//! The sequences of calls that an iterator is put through: a few moves, and then a way to use up the rest.

use super::erased::Traits;
use super::walk::{End, Walk};
use super::{double_ended, exact_size, iterator};
use crate::log::{Checked, Stopped};
use crate::marker::Written;
use Step::*;
use ctxcov_protocol::hunt::Reference;
use ctxcov_protocol::standard_traits::StandardTrait;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Next,
    NextBack,
    Nth(Skip),
    NthBack(Skip),
    /// Goes on with a clone.
    Cloned,
    /// Takes every item by `next`, and stops before the `None`.
    Exhaust,
    /// Calls `next` until past the end.
    Drain,
    DrainBack,
    /// Calls `next` and `next_back` in turn, until past the end.
    Alternate,
    Count,
    Last,
    Fold,
    Rfold,
}

/// How many items `nth` or `nth_back` is to skip.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skip {
    Zero,
    One,
    AllButOne,
    All,
    MoreThanAll,
    Max,
}

const MOVES: &[&[Step]] = &[
    &[],
    &[Next],
    &[NextBack],
    &[Nth(Skip::One)],
    &[NthBack(Skip::One)],
    &[Exhaust],
    &[Next, Cloned],
    &[NextBack, Cloned],
    &[Next, NextBack],
    &[Next, Nth(Skip::One)],
    &[Next, NthBack(Skip::One)],
    &[NextBack, Nth(Skip::One)],
    &[NextBack, NthBack(Skip::One)],
];
const ENDINGS: [Step; 7] = [Drain, DrainBack, Alternate, Count, Last, Fold, Rfold];
const EDGES: [Skip; 5] = [Skip::Zero, Skip::AllButOne, Skip::All, Skip::MoreThanAll, Skip::Max];

impl Step {
    /// The method that the step is about. `None` for `next`, which every script needs.
    pub fn method(self) -> Option<&'static str> {
        match self {
            Next | Exhaust | Drain => None,
            NextBack | DrainBack | Alternate => Some("next_back"),
            Nth(_) => Some("nth"),
            NthBack(_) => Some("nth_back"),
            Cloned => Some("clone"),
            Count => Some("count"),
            Last => Some("last"),
            Fold => Some("fold"),
            Rfold => Some("rfold"),
        }
    }

    /// A provided method that the type does not override is made of `next`, and so cannot disagree with it.
    fn is_worth_taking(self, traits: Traits, written: &Written, reference: &Reference) -> bool {
        let overrides = |implemented| self.method().is_some_and(|method| written.has_method(implemented, method));
        match self {
            Next | Drain => true,
            Nth(_) => overrides(StandardTrait::Iterator),
            Cloned => overrides(StandardTrait::Clone),
            _ if !reference.is_complete => false,
            Exhaust => true,
            NextBack | DrainBack | Alternate => traits.is_double_ended,
            NthBack(_) | Rfold => traits.is_double_ended && overrides(StandardTrait::DoubleEndedIterator),
            Count | Last | Fold => overrides(StandardTrait::Iterator),
        }
    }
}

impl Skip {
    fn count(self, remaining: usize) -> usize {
        match self {
            Self::Zero => 0,
            Self::One => 1,
            Self::AllButOne => remaining.saturating_sub(1),
            Self::All => remaining,
            Self::MoreThanAll => remaining + 2,
            Self::Max => usize::MAX,
        }
    }
}

pub fn all(traits: Traits, written: &Written, reference: &Reference) -> Vec<Vec<Step>> {
    let mut scripts = Vec::new();
    for moves in MOVES {
        // After `next` alone, `Drain` would repeat the first script.
        let endings = ENDINGS.iter().filter(|ending| **ending != Drain || !matches!(moves, [Next] | [Exhaust]));
        scripts.extend(endings.map(|ending| [*moves, &[*ending]].concat()));
    }
    for first in [&[][..], &[Next], &[NextBack]] {
        for skip in EDGES {
            scripts.push([first, &[Nth(skip), Drain]].concat());
            scripts.push([first, &[NthBack(skip), DrainBack]].concat());
        }
    }
    scripts.retain(|steps| steps.iter().all(|step| step.is_worth_taking(traits, written, reference)));
    scripts
}

pub fn run(steps: &[Step], walk: &mut Walk) -> Checked {
    check_sizes(walk)?;
    steps.iter().try_for_each(|step| take(*step, walk))
}

fn take(step: Step, walk: &mut Walk) -> Checked {
    let remaining = walk.remaining.len();
    match step {
        Next => iterator::next(walk)?,
        // Unless it is fused, an iterator that has ended at the front may do anything at the back.
        NextBack | NthBack(_) | Rfold if walk.ended_at == Some(End::Front) && !walk.traits.is_fused => {
            return Err(Stopped);
        }
        NextBack => double_ended::next_back(walk)?,
        Nth(skip) => iterator::nth(walk, skip.count(remaining))?,
        NthBack(skip) => double_ended::nth_back(walk, skip.count(remaining))?,
        Cloned => iterator::go_on_with_clone(walk)?,
        Exhaust => return repeat(&[Next], remaining, walk),
        Drain => return repeat(&[Next], remaining + 2, walk),
        DrainBack => return repeat(&[NextBack], remaining + 2, walk),
        Alternate => return repeat(&[Next, NextBack], remaining + 2, walk),
        Count => return iterator::count(walk),
        Last => return iterator::last(walk),
        Fold => return iterator::fold(walk),
        Rfold => return double_ended::rfold(walk),
    }
    check_sizes(walk)
}

fn repeat(cycle: &[Step], step_count: usize, walk: &mut Walk) -> Checked {
    cycle.iter().cycle().take(step_count).try_for_each(|step| take(*step, walk))
}

fn check_sizes(walk: &mut Walk) -> Checked {
    // The provided `len` is made of `size_hint`, so it would fail with it.
    if walk.log.is_blamed("size_hint") {
        return Ok(());
    }
    iterator::size_hint(walk)?;
    if walk.traits.is_exact_size && !walk.log.is_blamed("len") { exact_size::check(walk) } else { Ok(()) }
}
