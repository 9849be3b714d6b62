//! Finds the impls that the workspace has written for a type.
//!
//! Beside each impl, the macro writes one of [`Marker`] with the same bounds. Rust cannot list a type's impls, so each
//! marker takes one of a few numbers, and all of those are tried.

use crate::depth::unless_too_deep;
use crate::laws::comparison::Table;
use crate::visitor::Visitor;
use ctxcov_protocol::ids::ImplId;
use ctxcov_protocol::names::MARKER_NUMBERS;
use ctxcov_protocol::standard_traits::StandardTrait;

pub trait Marker<const NUMBER: usize> {
    /// Set beside an impl of a standard trait.
    const STANDARD: &'static [StandardImpl] = &[];

    /// Passes each of the impl's methods that `hunt` may call to the visitor.
    fn visit(&self, _: &mut Visitor) {}

    /// Beside an impl of `Borrow`, how the borrowed forms of the values compare.
    fn borrowed(_: &[&Self]) -> Table {
        Table::default()
    }
}

/// Goes beside an impl of `PartialEq<Other>` or `PartialOrd<Other>`. `TRAIT` is the number of its [`StandardTrait`].
pub trait MixedMarker<Other: ?Sized, const TRAIT: u8> {
    const STANDARD: &'static [StandardImpl];
}

#[derive(Clone, Copy)]
pub struct StandardImpl {
    pub id: u64,
    pub implemented: StandardTrait,
    pub methods: Methods,
}

/// The methods that an impl defines.
#[derive(Clone, Copy)]
pub enum Methods {
    Named(&'static [&'static str]),
    /// A macro in the impl may write any.
    Unknown,
}

/// One [`Marker`] impl, as a value.
pub struct Found<T: ?Sized> {
    pub standard: &'static [StandardImpl],
    pub visit: fn(&T, &mut Visitor),
    pub borrowed: fn(&[&T]) -> Table,
}

trait Lookup<const NUMBER: usize> {
    const FOUND: Option<Found<Self>>;
}

impl<T: ?Sized, const NUMBER: usize> Lookup<NUMBER> for T {
    default const FOUND: Option<Found<T>> = None;
}

impl<T: ?Sized + Marker<NUMBER>, const NUMBER: usize> Lookup<NUMBER> for T {
    const FOUND: Option<Found<T>> =
        Some(Found { standard: T::STANDARD, visit: unless_too_deep(T::visit), borrowed: T::borrowed });
}

trait MixedLookup<Other: ?Sized, const TRAIT: u8> {
    const FOUND: &'static [StandardImpl];
}

impl<T: ?Sized, Other: ?Sized, const TRAIT: u8> MixedLookup<Other, TRAIT> for T {
    default const FOUND: &'static [StandardImpl] = &[];
}

impl<T: ?Sized + MixedMarker<Other, TRAIT>, Other: ?Sized, const TRAIT: u8> MixedLookup<Other, TRAIT> for T {
    const FOUND: &'static [StandardImpl] = T::STANDARD;
}

/// The markers of a type.
pub struct Markers<T: ?Sized>(pub [Option<Found<T>>; MARKER_NUMBERS]);

macro_rules! look_up {
    ($($number:literal)*) => { [$(<T as Lookup<$number>>::FOUND),*] };
}

impl<T: ?Sized> Markers<T> {
    pub const ALL: Self =
        Self(look_up!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31));

    pub const WRITTEN: Written = {
        // `impl<T, U> PartialEq<List<U>> for List<T>` also compares a list with its own type.
        let Written(mut impls) = Written::one_way::<T, T>();
        let mut number = 0;
        while number < MARKER_NUMBERS {
            if let Some(found) = &Self::ALL.0[number] {
                impls[number] = found.standard;
            }
            number += 1;
        }
        Written(impls)
    };
}

/// The impls of standard traits that the workspace has written for a type. Derived impls are not among them.
#[derive(Clone, Copy)]
pub struct Written(pub [&'static [StandardImpl]; SLOTS]);

/// One for each number of a [`Marker`], and then one for each trait of a [`MixedMarker`].
const SLOTS: usize = MARKER_NUMBERS + 2;

impl Written {
    pub const NONE: Self = Self([&[]; SLOTS]);

    /// The impls that compare a `T` on the left with a `U` on the right.
    pub const fn one_way<T: ?Sized, U: ?Sized>() -> Self {
        let mut written = Self::NONE;
        written.0[MARKER_NUMBERS] = <T as MixedLookup<U, { StandardTrait::PartialEq as u8 }>>::FOUND;
        written.0[MARKER_NUMBERS + 1] = <T as MixedLookup<U, { StandardTrait::PartialOrd as u8 }>>::FOUND;
        written
    }

    /// The impls with `Other` on the left come first. They tend to be written as an afterthought, and so to be wrong.
    pub const fn both_ways<Own: ?Sized, Other: ?Sized>() -> Self {
        let Self([.., reversed_eq, reversed_order]) = Self::one_way::<Other, Own>();
        let mut written = Self::one_way::<Own, Other>();
        written.0[0] = reversed_eq;
        written.0[1] = reversed_order;
        written
    }

    fn all(&self) -> impl Iterator<Item = &StandardImpl> {
        self.0.iter().copied().flatten()
    }

    pub const fn has_any(&self, traits: &[StandardTrait]) -> bool {
        let mut index = 0;
        while index < SLOTS * traits.len() {
            if let [standard] = self.0[index / traits.len()]
                && standard.implemented as u8 == traits[index % traits.len()] as u8
            {
                return true;
            }
            index += 1;
        }
        false
    }

    /// The impls of these traits, in their order.
    pub fn ids<'a>(&'a self, traits: &'a [StandardTrait]) -> impl Iterator<Item = ImplId> + 'a {
        let of_trait = |wanted: &'a StandardTrait| self.all().filter(move |each| each.implemented == *wanted);
        traits.iter().flat_map(of_trait).map(|each| ImplId(each.id))
    }

    /// Whether the type has its own version of a method. The standard library's version needs no check.
    pub fn has_method(&self, implemented: StandardTrait, name: &str) -> bool {
        self.all().filter(|each| each.implemented == implemented).any(|each| match each.methods {
            Methods::Named(names) => names.contains(&name),
            Methods::Unknown => true,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use StandardTrait::{Hash, Iterator};

    struct Wrapper<T>(T);

    impl<T> Marker<31> for Wrapper<T> {
        const STANDARD: &'static [StandardImpl] =
            &[StandardImpl { id: 6, implemented: Iterator, methods: Methods::Named(&["next", "nth"]) }];
    }

    impl<T: Copy> Marker<0> for Wrapper<T> {
        const STANDARD: &'static [StandardImpl] =
            &[StandardImpl { id: 7, implemented: Hash, methods: Methods::Unknown }];
    }

    const EQ: u8 = StandardTrait::PartialEq as u8;

    const fn equality(id: u64) -> StandardImpl {
        StandardImpl { id, implemented: StandardTrait::PartialEq, methods: Methods::Unknown }
    }

    impl<T, U> MixedMarker<Wrapper<U>, EQ> for Wrapper<T> {
        const STANDARD: &'static [StandardImpl] = &[equality(1)];
    }

    impl<T> MixedMarker<str, EQ> for Wrapper<T> {
        const STANDARD: &'static [StandardImpl] = &[equality(2)];
    }

    impl<T> MixedMarker<Wrapper<T>, EQ> for str {
        const STANDARD: &'static [StandardImpl] = &[equality(3)];
    }

    fn ids<T>() -> Vec<u64> {
        Markers::<T>::WRITTEN.ids(&[Iterator, Hash]).map(|id| id.0).collect()
    }

    #[test]
    fn a_type_has_the_impls_whose_bounds_it_meets() {
        assert_eq!(ids::<Wrapper<u8>>(), [6, 7]);
        assert_eq!(ids::<Wrapper<String>>(), [6]);
        assert_eq!(ids::<u8>(), []);
    }

    #[test]
    fn a_comparison_with_another_type_is_found_from_both_and_counts_for_one_type_if_they_may_be_the_same() {
        let ids = |written: Written| written.ids(&[StandardTrait::PartialEq]).map(|id| id.0).collect::<Vec<_>>();
        assert_eq!(ids(Markers::<Wrapper<u8>>::WRITTEN), [1]);
        assert_eq!(ids(Written::one_way::<Wrapper<u8>, str>()), [2]);
        assert_eq!(ids(Written::both_ways::<Wrapper<u8>, str>()), [3, 2]);
    }

    #[test]
    fn an_impl_with_a_macro_in_it_may_have_any_method() {
        let written = Markers::<Wrapper<u8>>::WRITTEN;
        assert!(written.has_method(Iterator, "nth") && !written.has_method(Iterator, "count"));
        assert!(written.has_method(Hash, "hash_slice"));
    }
}
