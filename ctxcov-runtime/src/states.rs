//! The probes that read an object's states.
//!
//! The subcommand guesses from names which type an impl is for, and which enum a state is of. The traits here are
//! implemented only where a guess is right, so a wrong one is a compiler error that the subcommand reads.

use crate::contexts::{call_context_function, intern};
use crate::map::NO_STATE;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;

/// Sets the message that rustc prints where a trait is not implemented. Also exports the message as a constant, so that
/// the subcommand can recognize the error.
macro_rules! with_error_message {
    ($constant:ident = $message:tt; $item:item) => {
        pub const $constant: &str = $message;

        #[diagnostic::on_unimplemented(message = $message)]
        $item
    };
}

with_error_message! {
    WRONG_TYPE_MESSAGE = "ctxcov-wrong-type {CLAIM}";
    /// Implemented only by the type with the id `TYPE`. `CLAIM` is the id of the guess, which the error prints.
    pub trait Annotated<const TYPE: u64, const CLAIM: u64> {}
}

/// Compiles only if `T` is the annotated type.
pub const fn claim<const TYPE: u64, const CLAIM: u64, T: Annotated<TYPE, CLAIM> + ?Sized>() {}

/// Reads the set of states with the id `SET`. It has the same bounds as the state function's impl.
#[diagnostic::on_unimplemented(message = "ctxcov-unreadable-state {SET}")]
pub trait ReadState<const SET: u64> {
    /// Appends the state's components to the list of texts with the id `list`, and gives the new list's id.
    fn ctxcov_state(&self, list: u64) -> u64;
}

macro_rules! through_reference {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const TYPE: u64, const CLAIM: u64, T: Annotated<TYPE, CLAIM> + ?Sized> Annotated<TYPE, CLAIM>
            for $reference
        {
        }

        #[diagnostic::do_not_recommend]
        impl<const SET: u64, T: ReadState<SET> + ?Sized> ReadState<SET> for $reference {
            fn ctxcov_state(&self, list: u64) -> u64 {
                T::ctxcov_state(self, list)
            }
        }
    )*};
}

through_reference!(&T, &mut T);

with_error_message! {
    WRONG_STATES_MESSAGE = "ctxcov-wrong-states {COMPONENT} {ENUM} {Self}";
    /// Implemented by the enum with the id `ENUM`. The protocol's `ItemId` reserves 0 for `str`, and 4 for `bool`.
    pub trait StateName<const COMPONENT: u64, const ENUM: u64> {
        fn ctxcov_name(&self) -> Option<&str>;
    }
}

#[diagnostic::do_not_recommend]
impl<const COMPONENT: u64> StateName<COMPONENT, 0> for str {
    fn ctxcov_name(&self) -> Option<&str> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<const COMPONENT: u64> StateName<COMPONENT, 4> for bool {
    fn ctxcov_name(&self) -> Option<&str> {
        Some(if *self { "true" } else { "false" })
    }
}

#[diagnostic::do_not_recommend]
impl<const COMPONENT: u64, const ENUM: u64, S: StateName<COMPONENT, ENUM>> StateName<COMPONENT, ENUM> for Option<S> {
    fn ctxcov_name(&self) -> Option<&str> {
        self.as_ref()?.ctxcov_name()
    }
}

#[diagnostic::do_not_recommend]
impl<const COMPONENT: u64, const ENUM: u64, S: StateName<COMPONENT, ENUM> + ?Sized> StateName<COMPONENT, ENUM> for &S {
    fn ctxcov_name(&self) -> Option<&str> {
        S::ctxcov_name(self)
    }
}

/// Replaces the call of a state function that takes anything but `&self` alone. It lacks [`StateName`], so rustc
/// reports an error that names it.
pub struct NotBorrowingSelf;

/// Appends the name of a state, or of one of its components, to the list of texts with the id `list`.
pub fn append_state<const COMPONENT: u64, const ENUM: u64, S: StateName<COMPONENT, ENUM> + ?Sized>(
    list: u64,
    value: &S,
) -> u64 {
    intern(list, value.ctxcov_name().unwrap_or(NO_STATE))
}

/// A tuple, or a reference to one or an `Option` of one.
pub trait Tuple {
    type Bare;

    fn ctxcov_tuple(&self) -> Option<&Self::Bare>;
}

macro_rules! bare_tuples {
    ($(($($component:ident),*))*) => {$(
        impl<$($component),*> Tuple for ($($component),*) {
            type Bare = Self;

            fn ctxcov_tuple(&self) -> Option<&Self> {
                Some(self)
            }
        }
    )*};
}

bare_tuples!((A, B)(A, B, C)(A, B, C, D));

impl<T: Tuple> Tuple for &T {
    type Bare = T::Bare;

    fn ctxcov_tuple(&self) -> Option<&T::Bare> {
        T::ctxcov_tuple(self)
    }
}

impl<T: Tuple> Tuple for Option<T> {
    type Bare = T::Bare;

    fn ctxcov_tuple(&self) -> Option<&T::Bare> {
        self.as_ref()?.ctxcov_tuple()
    }
}

/// What a probe does if reading a state panics.
#[derive(Clone, Copy)]
pub enum OnPanic {
    /// The panic goes on, and the subcommand names the state function as the cause.
    Report,
    /// No state is recorded. This is for the places where the user never promised that the state can be read.
    Ignore,
}

/// A list of a type's sets of states: the set with the id `SET`, and then `Rest`. The empty list is `()`.
pub struct Sets<const SET: u64, Rest>(Rest);

pub trait ReadSets<T: ?Sized> {
    /// As [`ReadState::ctxcov_state`], for each set. Zero if some state could not be read.
    fn read(object: &T, list: u64, on_panic: OnPanic) -> u64;
}

impl<T: ?Sized> ReadSets<T> for () {
    fn read(_: &T, list: u64, _: OnPanic) -> u64 {
        list
    }
}

impl<const SET: u64, T: ReadState<SET> + ?Sized, Rest: ReadSets<T>> ReadSets<T> for Sets<SET, Rest> {
    fn read(object: &T, list: u64, on_panic: OnPanic) -> u64 {
        match read_set(SET, &|| object.ctxcov_state(list), on_panic) {
            0 => 0,
            list => Rest::read(object, list, on_panic),
        }
    }
}

#[inline(never)]
fn read_set(set: u64, read: &dyn Fn() -> u64, on_panic: OnPanic) -> u64 {
    // A mutant may leave its object in a state that the function was never meant for. That must not fail the test.
    let has_mutant = crate::current::header().is_some_and(|header| header.mutant.load(Relaxed) != 0);
    match if has_mutant { OnPanic::Ignore } else { on_panic } {
        OnPanic::Report => call_context_function(set, read),
        OnPanic::Ignore => call_context_function(set, &|| panic::catch_unwind(AssertUnwindSafe(read)).unwrap_or(0)),
    }
}

probe! {
    /// The states of `object`, as the id of a list of texts.
    pub fn state[S: ReadSets<T>, T: ?Sized][S, T](object: &T, on_panic: OnPanic) -> u64, at_compile_time 0, {
        S::read(object, 0, on_panic)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::map::{Instructions, Record};
    use crate::test_map::TestMap;

    pub const POSITION: u64 = 6;
    const LOCK: u64 = 7;

    pub struct Door(pub Option<&'static str>);

    impl ReadState<POSITION> for Door {
        fn ctxcov_state(&self, list: u64) -> u64 {
            // A state function may call measured code. This probe must record nothing.
            crate::frame::enter(10, 1);
            append_state::<POSITION, 0, _>(list, &self.0)
        }
    }

    impl ReadState<LOCK> for Door {
        fn ctxcov_state(&self, list: u64) -> u64 {
            append_state::<LOCK, 4, _>(list, &(self.0.expect("a door without a position has no lock") == "shut"))
        }
    }

    type BothSets = Sets<POSITION, Sets<LOCK, ()>>;

    #[test]
    fn a_state_is_read_through_references_and_earns_no_coverage() {
        let map = TestMap::attached(&Instructions::default());
        let open = state::<Sets<POSITION, ()>, _>(&&mut &Door(Some("open")), OnPanic::Report);
        assert_eq!(map.text(open), "open");
        assert_eq!(map.text(state::<Sets<POSITION, ()>, _>(&Door(None), OnPanic::Report)), NO_STATE);
        assert_eq!(map.records()[0], Record::ContextCalls { id: POSITION, started: 2, ended: 2, panicked: false });
        assert_eq!(map.rows(), []);
    }

    #[test]
    fn several_sets_make_a_list() {
        let map = TestMap::attached(&Instructions::default());
        let last = state::<BothSets, _>(&Door(Some("shut")), OnPanic::Report);
        assert!(map.records().contains(&Record::Text { id: last, previous: intern(0, "shut"), text: b"true" }));
    }

    #[test]
    fn a_panic_that_is_ignored_gives_no_state_and_blames_no_function() {
        let map = TestMap::attached(&Instructions::default());
        assert_eq!(state::<BothSets, _>(&Door(None), OnPanic::Ignore), 0);
        assert!(map.records().contains(&Record::ContextCalls { id: LOCK, started: 1, ended: 1, panicked: false }));
    }

    #[test]
    fn a_tuple_is_found_behind_references_and_options() {
        assert_eq!(Some(&(1, true)).ctxcov_tuple(), Some(&(1, true)));
        assert_eq!(None::<(u8, u8, u8)>.ctxcov_tuple(), None);
    }
}
