//! The probes that read an object's states again as a method returns.

use crate::facts::record_if;
use crate::frame::Frame;
use crate::map::Fact;
use crate::states::{OnPanic, ReadSets};
use std::marker::PhantomData;

probe! {
    /// Records the states of `object`, after those that `frame` was entered in.
    pub fn record_return[S: ReadSets<T>, T: ?Sized][S, T](frame: Frame, object: &T) -> (), at_compile_time (), {
        let Some((method, contexts)) = frame.row().filter(|(_, contexts)| contexts.state != 0) else { return };
        let states = S::read(object, contexts.state, OnPanic::Ignore);
        if states != 0 {
            record_if(Fact::Return, [method, states], || true);
        }
    }
}

/// Makes each function a `const fn` if the probes are.
macro_rules! as_const_as_probes {
    ($($(#[$doc:meta])* pub fn $name:ident [$($generics:tt)*] $parameters:tt -> $output:ty $body:block)*) => {$(
        #[cfg(ctxcov_const_probes)]
        $(#[$doc])*
        pub const fn $name<$($generics)*> $parameters -> $output $body

        #[cfg(not(ctxcov_const_probes))]
        $(#[$doc])*
        pub fn $name<$($generics)*> $parameters -> $output $body
    )*};
}

as_const_as_probes! {
    /// For a method that takes `self` by value and returns `Self`. Its result counts as the same object.
    pub fn returned_self[S: ReadSets<T>, T](result: T, frame: Frame) -> T {
        record_return::<S, T>(frame, &result);
        result
    }

    pub fn returned_option[S: ReadSets<T>, T](result: Option<T>, frame: Frame) -> Option<T> {
        if let Some(object) = &result {
            record_return::<S, T>(frame, object);
        }
        result
    }

    pub fn returned_result[S: ReadSets<T>, T, E](result: Result<T, E>, frame: Frame) -> Result<T, E> {
        if let Ok(object) = &result {
            record_return::<S, T>(frame, object);
        }
        result
    }

    /// For a `const fn` that borrows `self`, and can hold no [`ReturnGuard`].
    pub fn returned_borrowing[S: ReadSets<T>, T: ?Sized, R](result: R, borrowed: &Borrowed<S, T>) -> R {
        // SAFETY: the method that borrows the object has not yet returned. See `borrowed`.
        record_return::<S, T>(borrowed.frame, unsafe { &*borrowed.object });
        result
    }
}

/// The object that a running method has borrowed. It is a pointer because the method's result may borrow it too.
pub struct Borrowed<S, T: ?Sized> {
    frame: Frame,
    object: *const T,
    sets: PhantomData<fn() -> S>,
}

// SAFETY: the pointer is read only by the call that holds the borrow, so it goes to no thread that the borrow does not.
unsafe impl<S, T: ?Sized> Send for Borrowed<S, T> {}
// SAFETY: a shared reference to it gives no access to the object.
unsafe impl<S, T: ?Sized> Sync for Borrowed<S, T> {}

/// Woven code keeps the result in a local of the method that borrows `object`, so it never outlives the object.
pub const fn borrowed<S, T: ?Sized>(object: &T, frame: Frame) -> Borrowed<S, T> {
    Borrowed { frame, object, sets: PhantomData }
}

/// Records a return when it is dropped, unless its method panics.
pub struct ReturnGuard<S: ReadSets<T>, T: ?Sized>(pub Borrowed<S, T>);

impl<S: ReadSets<T>, T: ?Sized> Drop for ReturnGuard<S, T> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            // SAFETY: the method that borrows the object has not yet returned. See `borrowed`.
            record_return::<S, T>(self.0.frame, unsafe { &*self.0.object });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contexts::intern;
    use crate::frame::enter_in;
    use crate::map::{Instructions, Record};
    use crate::states::tests::{Door, POSITION};
    use crate::states::{Sets, state};
    use crate::test_map::TestMap;

    type Position = Sets<POSITION, ()>;

    const METHOD: u64 = 20;

    fn enter(door: &Door) -> Frame {
        enter_in(METHOD, 1, 0, state::<Position, _>(door, OnPanic::Report), 0, 0, 0)
    }

    fn has_return(map: &TestMap, from: &str, to: &str) -> bool {
        let ids = [METHOD, intern(intern(0, from), to)];
        map.records().contains(&Record::Fact { fact: Fact::Return, ids })
    }

    #[test]
    fn a_return_is_recorded_with_both_states_and_a_panic_is_not() {
        let map = TestMap::attached(&Instructions::default());
        let set = |door: &mut Door, position| {
            let _guard = ReturnGuard::<Position, Door>(borrowed(door, enter(door)));
            door.0 = Some(position);
            assert_ne!(position, "broken");
        };
        set(&mut Door(Some("shut")), "open");
        assert!(std::panic::catch_unwind(|| set(&mut Door(Some("shut")), "broken")).is_err());
        assert!(has_return(&map, "shut", "open"));
        assert!(!has_return(&map, "shut", "broken"));
    }

    #[test]
    fn a_result_of_type_self_counts_as_the_object() {
        let map = TestMap::attached(&Instructions::default());
        returned_self::<Position, _>(Door(Some("shut")), enter(&Door(Some("open"))));
        assert!(has_return(&map, "open", "shut"));
    }
}
