//! How some values of one type compare, as plain data.

use crate::{detect, guarded};
use std::any::type_name;
use std::borrow::Borrow;
use std::cmp::Ordering;

/// An answer is `None` if the type lacks the trait. It is also `None` if the call panics, which no law forbids.
#[derive(Default)]
pub struct Table {
    pub(super) type_name: &'static str,
    pub(super) is_eq: bool,
    pub(super) values: Vec<Value>,
}

/// A value `a`.
#[derive(Default)]
pub struct Value {
    pub hash: Option<u64>,
    /// `a.clone() == a`
    pub clone_is_equal: Option<bool>,
    /// With each value of the table as `b`.
    pub pairs: Vec<Pair>,
}

#[derive(Clone, Copy, Default)]
pub struct Pair {
    pub eq: Option<bool>,
    pub ne: Option<bool>,
    pub partial_cmp: Option<Option<Ordering>>,
    /// `<`, `<=`, `>` and `>=`.
    pub operators: Option<[bool; 4]>,
    pub cmp: Option<Ordering>,
    /// Whether a clone of `b` equals `a` after `clone_from(&a)`.
    pub clone_from_is_equal: Option<bool>,
}

optional! {
    fn if_eq<T: ?Sized>() -> () where [T: Eq] {}

    fn equality<T: ?Sized>(a: &T, b: &T) -> [bool; 2] where [T: PartialEq] { [a.eq(b), a.ne(b)] }

    fn partial_order<T: ?Sized>(a: &T, b: &T) -> (Option<Ordering>, [bool; 4]) where [T: PartialOrd] {
        (a.partial_cmp(b), [a.lt(b), a.le(b), a.gt(b), a.ge(b)])
    }

    fn order<T: ?Sized>(a: &T, b: &T) -> Ordering where [T: Ord] { a.cmp(b) }

    fn clone_is_equal<T: ?Sized>(a: &T) -> bool where [T: Clone + PartialEq] { a.clone().eq(a) }

    fn clone_from_is_equal<T: ?Sized>(a: &T, b: &T) -> bool where [T: Clone + PartialEq] {
        let mut target = b.clone();
        target.clone_from(a);
        target.eq(a)
    }
}

impl Table {
    pub(super) fn of<T: ?Sized>(values: &[&T]) -> Self {
        let mut table = Self::of_comparisons(values);
        for (value, a) in table.values.iter_mut().zip(values) {
            unless_it_panics(&mut || value.clone_is_equal = clone_is_equal(*a));
            for (pair, b) in value.pairs.iter_mut().zip(values) {
                unless_it_panics(&mut || pair.clone_from_is_equal = clone_from_is_equal(*a, *b));
            }
        }
        table
    }

    /// How the values compare in their borrowed form `B`. Woven code calls this.
    pub fn of_borrowed<T: Borrow<B> + ?Sized, B: ?Sized>(values: &[&T]) -> Self {
        Self::of_comparisons(&values.iter().map(|value| T::borrow(value)).collect::<Vec<_>>())
    }

    fn of_comparisons<T: ?Sized>(values: &[&T]) -> Self {
        let mut table = Self { type_name: type_name::<T>(), is_eq: if_eq::<T>().is_some(), values: Vec::new() };
        for a in values {
            let mut value = Value::default();
            unless_it_panics(&mut || value.hash = detect::hash(*a));
            for b in values {
                value.pairs.push(Pair::of(*a, *b));
            }
            table.values.push(value);
        }
        table
    }

    pub(super) fn pair(&self, a: usize, b: usize) -> Pair {
        self.values[a].pairs[b]
    }
}

impl Pair {
    fn of<T: ?Sized>(a: &T, b: &T) -> Self {
        let mut pair = Self::default();
        unless_it_panics(&mut || [pair.eq, pair.ne] = equality(a, b).map_or([None; 2], |answers| answers.map(Some)));
        unless_it_panics(&mut || (pair.partial_cmp, pair.operators) = partial_order(a, b).unzip());
        unless_it_panics(&mut || pair.cmp = order(a, b));
        pair
    }
}

fn unless_it_panics(fill_in: &mut dyn FnMut()) {
    guarded::run(fill_in).ok();
}
