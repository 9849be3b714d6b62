//! Hides an iterator's type, so that the laws are compiled once and not for each of the user's types.

use crate::detect::{self, hash_of, shortened};
use ctxcov_protocol::hunt::Item;
use std::iter::FusedIterator;

/// The methods of another trait must be called only if [`Traits`] says that the iterator has it.
pub trait AnyIterator {
    fn size_hint(&self) -> (usize, Option<usize>);
    fn len(&self) -> usize;
    fn next(&mut self) -> Option<Item>;
    fn next_back(&mut self) -> Option<Item>;
    fn nth(&mut self, skipped: usize) -> Option<Item>;
    fn nth_back(&mut self, skipped: usize) -> Option<Item>;
    fn replace_with_clone(&mut self);
    // These four use the iterator up, so nothing may be called after them.
    fn count(&mut self) -> usize;
    fn last(&mut self) -> Option<Item>;
    fn fold(&mut self, each: &mut dyn FnMut(Item));
    fn rfold(&mut self, each: &mut dyn FnMut(Item));
}

/// The traits that an iterator has, whoever implemented them.
#[derive(Clone, Copy)]
pub struct Traits {
    pub is_double_ended: bool,
    pub is_exact_size: bool,
    pub is_fused: bool,
}

impl Traits {
    pub fn of<I>() -> Self {
        Self {
            is_double_ended: if_double_ended::<I>().is_some(),
            is_exact_size: if_exact_size::<I>().is_some(),
            is_fused: if_fused::<I>().is_some(),
        }
    }
}

optional! {
    fn if_double_ended<I>() -> () where [I: DoubleEndedIterator] {}
    fn if_exact_size<I>() -> () where [I: ExactSizeIterator] {}
    fn if_fused<I>() -> () where [I: FusedIterator] {}

    fn len<I>(iterator: &I) -> usize where [I: ExactSizeIterator] { iterator.len() }

    fn next_back<I>(iterator: &mut I) -> Option<Item> where [I: DoubleEndedIterator] { item_of(iterator.next_back()) }

    fn nth_back<I>(iterator: &mut I, skipped: usize) -> Option<Item> where [I: DoubleEndedIterator] {
        item_of(iterator.nth_back(skipped))
    }

    fn rfold<I>(iterator: I, each: &mut dyn FnMut(Item)) -> () where [I: DoubleEndedIterator] {
        iterator.rfold((), |(), value| each(describe(&value)))
    }
}

fn item_of<T>(value: Option<T>) -> Option<Item> {
    Some(describe(&value?))
}

fn describe<T>(value: &T) -> Item {
    from_parts(detect::debug_text(value), detect::hash(value))
}

fn from_parts(debug_text: Option<String>, hash: Option<u64>) -> Item {
    let shown = debug_text.as_ref().map(|text| shortened(text, 60));
    Item { shown, debug_hash: debug_text.as_ref().map(hash_of), hash }
}

pub struct Erased<I>(Option<I>);

impl<I> Erased<I> {
    pub fn new(iterator: I) -> Self {
        Self(Some(iterator))
    }

    fn get(&self) -> &I {
        self.0.as_ref().expect(USED_UP)
    }

    fn get_mut(&mut self) -> &mut I {
        self.0.as_mut().expect(USED_UP)
    }

    fn take(&mut self) -> I {
        self.0.take().expect(USED_UP)
    }
}

const USED_UP: &str = "a script ends with the call that uses the iterator up";

impl<I: Iterator> AnyIterator for Erased<I> {
    fn size_hint(&self) -> (usize, Option<usize>) {
        I::size_hint(self.get())
    }

    fn len(&self) -> usize {
        len(self.get()).unwrap_or_default()
    }

    fn next(&mut self) -> Option<Item> {
        item_of(I::next(self.get_mut()))
    }

    fn next_back(&mut self) -> Option<Item> {
        next_back(self.get_mut())?
    }

    fn nth(&mut self, skipped: usize) -> Option<Item> {
        item_of(I::nth(self.get_mut(), skipped))
    }

    fn nth_back(&mut self, skipped: usize) -> Option<Item> {
        nth_back(self.get_mut(), skipped)?
    }

    fn replace_with_clone(&mut self) {
        if let Some(clone) = detect::clone(self.get()) {
            std::mem::forget(self.0.replace(clone));
        }
    }

    fn count(&mut self) -> usize {
        I::count(self.take())
    }

    fn last(&mut self) -> Option<Item> {
        item_of(I::last(self.take()))
    }

    fn fold(&mut self, each: &mut dyn FnMut(Item)) {
        I::fold(self.take(), (), |(), value| each(describe(&value)));
    }

    fn rfold(&mut self, each: &mut dyn FnMut(Item)) {
        rfold(self.take(), each);
    }
}
