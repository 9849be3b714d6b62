//! The source that a property draws its inputs from.

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

/// A property that makes this many choices is taken to be in an endless loop.
const MAX_CHOICES: usize = 10_000;

/// Supplies a property's inputs. Each call, such as [`Choices::bool`], asks a question, and an exploration tries the
/// answers in turn.
///
/// The answers add up to the input's depth. The first answer to each question adds nothing.
#[derive(Debug)]
pub struct Choices {
    /// The answers to the first questions. Each later question gets the answer 0.
    pub(super) answers: Vec<u64>,
    pub(super) questions: Vec<Question>,
    /// Each value that was drawn, as text. A finished list is one entry.
    drawn: Vec<String>,
    /// The index in `drawn` at which each unfinished list starts. A list stays unfinished if `item` panics.
    open_lists: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Question {
    pub last_answer: u64,
    kind: QuestionKind,
}

#[derive(Clone, Copy, Debug)]
enum QuestionKind {
    /// Later answers are larger, so they come at greater depths.
    Number,
    /// All answers but the first are equally simple.
    Alternative,
}

impl Question {
    /// What `answer` adds to an input's depth.
    pub fn depth_of(self, answer: u64) -> u32 {
        match self.kind {
            QuestionKind::Number => u64::BITS - answer.leading_zeros(),
            QuestionKind::Alternative => u32::from(answer > 0),
        }
    }
}

impl Choices {
    pub(super) fn answering(answers: Vec<u64>) -> Self {
        Self { answers, questions: Vec::new(), drawn: Vec::new(), open_lists: Vec::new() }
    }

    #[track_caller]
    fn ask(&mut self, last_answer: u64, kind: QuestionKind) -> u64 {
        assert!(
            self.questions.len() < MAX_CHOICES,
            "the property made {MAX_CHOICES} choices; draw with `list`, and not in a loop"
        );
        let answer = self.answers.get(self.questions.len()).copied().unwrap_or(0);
        assert!(
            answer <= last_answer,
            "the property asked something else than before; it must depend on its choices alone"
        );
        self.questions.push(Question { last_answer, kind });
        answer
    }

    pub(super) fn describe(&self) -> String {
        let mut drawn = self.drawn.clone();
        for start in self.open_lists.iter().rev() {
            group(&mut drawn, *start, "[]");
        }
        if drawn.is_empty() { "(no choice)".to_owned() } else { drawn.join(", ") }
    }

    /// An integer in `range`. Those nearest to zero are tried first, and each further depth doubles how many are tried.
    ///
    /// # Panics
    ///
    /// If the range is empty, or lacks an end.
    #[track_caller]
    pub fn number<T: Copy + TryFrom<i128> + TryInto<i128>>(&mut self, range: impl RangeBounds<T>) -> T {
        let end = |bound: Bound<&T>, inward: i128| match bound {
            Bound::Included(end) => Some((*end).try_into().unwrap_or(i128::MAX)),
            Bound::Excluded(end) => (*end).try_into().unwrap_or(i128::MAX).checked_add(inward),
            Bound::Unbounded => None,
        };
        let ends = end(range.start_bound(), 1).zip(end(range.end_bound(), -1)).filter(|(low, high)| low <= high);
        let Some((low, high)) = ends else {
            panic!("`number` takes a range that has both ends, and a number between them")
        };
        let last_answer = high.abs_diff(low).try_into().unwrap_or(u64::MAX);
        let answer = self.ask(last_answer, QuestionKind::Number);
        let number = nth_nearest_to_zero(low, high, answer.into());
        self.drawn.push(number.to_string());
        T::try_from(number).ok().expect("it lies between two values of its type")
    }

    /// One of `values`. Any but the first adds one to the depth.
    ///
    /// # Panics
    ///
    /// If `values` is empty.
    #[track_caller]
    pub fn one_of<T: Clone + Debug>(&mut self, values: &[T]) -> T {
        assert!(!values.is_empty(), "`one_of` takes at least one value");
        let value = &values[self.ask(values.len() as u64 - 1, QuestionKind::Alternative) as usize];
        self.drawn.push(format!("{value:?}"));
        value.clone()
    }

    /// A `bool`. `false` is tried first, and `true` adds one to the depth.
    #[track_caller]
    pub fn bool(&mut self) -> bool {
        self.one_of(&[false, true])
    }

    /// A list of what `item` draws. Each item adds one to the depth, besides its own choices.
    ///
    /// For a sequence of operations, have `item` draw an operation and carry it out. Each operation can then depend on
    /// the earlier ones.
    #[track_caller]
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let start = self.drawn.len();
        let mut items = Vec::new();
        self.open_lists.push(start);
        while self.ask(1, QuestionKind::Alternative) == 1 {
            let before = self.drawn.len();
            items.push(item(self));
            if self.drawn.len() != before + 1 {
                group(&mut self.drawn, before, "()");
            }
        }
        self.open_lists.pop();
        group(&mut self.drawn, start, "[]");
        items
    }
}

/// The number at `index` when `low..=high` is sorted by distance from zero. For `-1..=3` the order is 0, 1, -1, 2, 3.
fn nth_nearest_to_zero(low: i128, high: i128, index: i128) -> i128 {
    let nearest = 0.clamp(low, high);
    let shorter_side = (high - nearest).min(nearest.saturating_sub(low));
    let distance = (index + 1) / 2;
    if distance <= shorter_side {
        if index % 2 == 1 { nearest + distance } else { nearest - distance }
    } else if high - nearest > shorter_side {
        nearest + (index - shorter_side)
    } else {
        nearest - (index - shorter_side)
    }
}

/// Joins the entries from `start` on into one entry in `brackets`, such as `[1, 2]`.
fn group(drawn: &mut Vec<String>, start: usize, brackets: &str) {
    let parts = drawn.split_off(start).join(", ");
    drawn.push([&brackets[..1], &parts, &brackets[1..]].concat());
}
