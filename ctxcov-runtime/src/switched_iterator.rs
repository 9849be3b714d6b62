//! One type for both the original and a mutant's value, in a function that returns `impl Iterator`.

use std::iter::{Product, Sum};
use std::option;

pub enum SwitchedIterator<I: Iterator> {
    Original(I),
    Replaced(option::IntoIter<I::Item>),
}

impl<I: Iterator> SwitchedIterator<I> {
    /// `value` is `empty()` or `once(item)`.
    pub fn replaced(mut value: impl Iterator<Item = I::Item>) -> Self {
        Self::Replaced(value.next().into_iter())
    }
}

macro_rules! forward {
    ($this:expr, $($call:tt)*) => {
        match $this {
            Self::Original(original) => original.$($call)*,
            Self::Replaced(replaced) => replaced.$($call)*,
        }
    };
}

/// Forwards each method that iterators override, since tests must reach the original's overrides as they did before.
impl<I: Iterator> Iterator for SwitchedIterator<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        forward!(self, next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        forward!(self, size_hint())
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        forward!(self, nth(n))
    }

    fn count(self) -> usize {
        forward!(self, count())
    }

    fn last(self) -> Option<I::Item> {
        forward!(self, last())
    }

    fn fold<B, F: FnMut(B, I::Item) -> B>(self, first: B, step: F) -> B {
        forward!(self, fold(first, step))
    }

    fn for_each<F: FnMut(I::Item)>(self, visit: F) {
        forward!(self, for_each(visit));
    }

    fn collect<B: FromIterator<I::Item>>(self) -> B {
        forward!(self, collect())
    }

    fn all<F: FnMut(I::Item) -> bool>(&mut self, holds: F) -> bool {
        forward!(self, all(holds))
    }

    fn any<F: FnMut(I::Item) -> bool>(&mut self, holds: F) -> bool {
        forward!(self, any(holds))
    }

    fn find<F: FnMut(&I::Item) -> bool>(&mut self, holds: F) -> Option<I::Item> {
        forward!(self, find(holds))
    }

    fn find_map<B, F: FnMut(I::Item) -> Option<B>>(&mut self, convert: F) -> Option<B> {
        forward!(self, find_map(convert))
    }

    fn position<F: FnMut(I::Item) -> bool>(&mut self, holds: F) -> Option<usize> {
        forward!(self, position(holds))
    }

    fn min(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        forward!(self, min())
    }

    fn max(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        forward!(self, max())
    }

    fn sum<S: Sum<I::Item>>(self) -> S {
        forward!(self, sum())
    }

    fn product<P: Product<I::Item>>(self) -> P {
        forward!(self, product())
    }
}

#[cfg(test)]
mod tests {
    use super::SwitchedIterator;
    use std::iter;
    use std::ops::Range;

    #[test]
    fn a_replaced_iterator_has_the_items_of_its_value() {
        type Switched = SwitchedIterator<Range<u8>>;
        assert_eq!(Switched::replaced(iter::empty()).collect::<Vec<_>>(), []);
        assert_eq!(Switched::replaced(iter::once(7)).collect::<Vec<_>>(), [7]);
    }

    #[test]
    fn the_originals_overrides_run() {
        // Without its overrides, this range would take centuries.
        let original = || SwitchedIterator::Original(0..usize::MAX);
        assert_eq!(original().count(), usize::MAX);
        assert_eq!([original().last(), original().max(), original().nth(usize::MAX - 1)], [Some(usize::MAX - 1); 3]);
    }
}
