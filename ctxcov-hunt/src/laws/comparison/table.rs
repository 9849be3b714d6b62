//! How some values compare, as plain data.

use super::mixed::Directions;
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

    fn equality<T: ?Sized, U: ?Sized>(a: &T, b: &U) -> [bool; 2] where [T: PartialEq<U>] { [a.eq(b), a.ne(b)] }

    fn partial_order<T: ?Sized, U: ?Sized>(a: &T, b: &U) -> (Option<Ordering>, [bool; 4]) where [T: PartialOrd<U>] {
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

    /// The values of `T` come first. Two values of one type are not compared, since those impls are another's.
    pub(super) fn of_two_types<T: ?Sized, U: ?Sized>(own: &[&T], others: &[&U], directions: Directions) -> Self {
        let count = own.len() + others.len();
        let uncompared = || Value { pairs: vec![Pair::default(); count], ..Value::default() };
        let mut values: Vec<_> = std::iter::repeat_with(uncompared).take(count).collect();
        for (own_index, a) in own.iter().enumerate() {
            for (other_index, b) in (own.len()..).zip(others) {
                values[own_index].pairs[other_index] = Pair::of_partial(*a, *b);
                if directions == Directions::Both {
                    values[other_index].pairs[own_index] = Pair::of_partial(*b, *a);
                }
            }
        }
        Self { values, ..Self::default() }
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
        let mut pair = Self::of_partial(a, b);
        unless_it_panics(&mut || pair.cmp = order(a, b));
        pair
    }

    /// Only by `PartialEq` and `PartialOrd`.
    fn of_partial<T: ?Sized, U: ?Sized>(a: &T, b: &U) -> Self {
        let mut pair = Self::default();
        unless_it_panics(&mut || [pair.eq, pair.ne] = equality(a, b).map_or([None; 2], |answers| answers.map(Some)));
        unless_it_panics(&mut || (pair.partial_cmp, pair.operators) = partial_order(a, b).unzip());
        pair
    }
}

fn unless_it_panics(fill_in: &mut dyn FnMut()) {
    guarded::run(fill_in).ok();
}
