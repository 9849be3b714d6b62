//! The source that a property draws its inputs from.

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

/// A property that asks for more never stops asking.
const MOST_CHOICES: usize = 10_000;

/// Answers a property's questions. Only what is asked for is enumerated.
///
/// Each answer adds to the input's depth, and the first one of each question adds nothing.
#[derive(Debug)]
pub struct Choices {
    /// To the first questions. Later ones get their first answer.
    pub(super) answers: Vec<u64>,
    pub(super) questions: Vec<Question>,
    /// What was drawn, outside any list that is finished.
    drawn: Vec<String>,
    /// Where in that each list starts that is not finished, as when an operation fails.
    open_lists: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Question {
    pub last_answer: u64,
    /// Whether later answers are larger. Otherwise all but the first are alike.
    is_ordered: bool,
}

impl Question {
    pub fn size_of(self, answer: u64) -> u32 {
        if self.is_ordered { u64::BITS - answer.leading_zeros() } else { u32::from(answer > 0) }
    }
}

impl Choices {
    pub(super) fn answering(answers: Vec<u64>) -> Self {
        Self { answers, questions: Vec::new(), drawn: Vec::new(), open_lists: Vec::new() }
    }

    #[track_caller]
    fn ask(&mut self, last_answer: u64, is_ordered: bool) -> u64 {
        assert!(
            self.questions.len() < MOST_CHOICES,
            "the property made {MOST_CHOICES} choices; draw with `list`, and not in a loop"
        );
        let answer = self.answers.get(self.questions.len()).copied().unwrap_or(0);
        assert!(
            answer <= last_answer,
            "the property asked something else than before; it must depend on its choices alone"
        );
        self.questions.push(Question { last_answer, is_ordered });
        answer
    }

    pub(super) fn describe(&self) -> String {
        let mut drawn = self.drawn.clone();
        self.open_lists.iter().rev().for_each(|start| group(&mut drawn, *start, "[]"));
        if drawn.is_empty() { "(no choice)".to_owned() } else { drawn.join(", ") }
    }

    /// An integer in `range`, those nearest to zero first. Each depth doubles how many have been tried.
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
        let rank = i128::from(self.ask(high.abs_diff(low).try_into().unwrap_or(u64::MAX), true));
        let start = 0.clamp(low, high);
        let on_both_sides = (high - start).min(start.saturating_sub(low));
        let number = match rank {
            _ if (rank + 1) / 2 <= on_both_sides => start + if rank % 2 == 1 { (rank + 1) / 2 } else { -rank / 2 },
            _ if high - start > on_both_sides => start + (rank - on_both_sides),
            _ => start - (rank - on_both_sides),
        };
        self.drawn.push(number.to_string());
        T::try_from(number).ok().expect("it lies between two values of its type")
    }

    /// One of `values`. Any but the first adds one to the depth.
    ///
    /// # Panics
    ///
    /// If there is none.
    #[track_caller]
    pub fn one_of<T: Clone + Debug>(&mut self, values: &[T]) -> T {
        assert!(!values.is_empty(), "`one_of` takes at least one value");
        let value = &values[self.ask(values.len() as u64 - 1, false) as usize];
        self.drawn.push(format!("{value:?}"));
        value.clone()
    }

    /// `false`, and then `true`.
    #[track_caller]
    pub fn bool(&mut self) -> bool {
        self.one_of(&[false, true])
    }

    /// A list of what `item` draws. Each item adds one to the depth, besides its own choices.
    ///
    /// For a sequence of operations, let `item` draw one and carry it out: it can then depend on those before it.
    #[track_caller]
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let (start, mut items) = (self.drawn.len(), Vec::new());
        self.open_lists.push(start);
        while self.ask(1, false) == 1 {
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

/// Makes one of all that was drawn from `start` on.
fn group(drawn: &mut Vec<String>, start: usize, brackets: &str) {
    let parts = drawn.split_off(start).join(", ");
    drawn.push([&brackets[..1], &parts, &brackets[1..]].concat());
}
