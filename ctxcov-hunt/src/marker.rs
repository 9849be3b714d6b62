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

/// The markers of a type.
pub struct Markers<T: ?Sized>(pub [Option<Found<T>>; MARKER_NUMBERS]);

macro_rules! look_up {
    ($($number:literal)*) => { [$(<T as Lookup<$number>>::FOUND),*] };
}

impl<T: ?Sized> Markers<T> {
    pub const ALL: Self =
        Self(look_up!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31));

    pub const WRITTEN: Written = {
        let mut impls = [[].as_slice(); MARKER_NUMBERS];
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
pub struct Written(pub [&'static [StandardImpl]; MARKER_NUMBERS]);

impl Written {
    fn all(&self) -> impl Iterator<Item = &StandardImpl> {
        self.0.iter().copied().flatten()
    }

    pub const fn has_any(&self, traits: &[StandardTrait]) -> bool {
        let mut index = 0;
        while index < MARKER_NUMBERS * traits.len() {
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
    fn an_impl_with_a_macro_in_it_may_have_any_method() {
        let written = Markers::<Wrapper<u8>>::WRITTEN;
        assert!(written.has_method(Iterator, "nth") && !written.has_method(Iterator, "count"));
        assert!(written.has_method(Hash, "hash_slice"));
    }
}
