//! The probes that read a context as a function is entered. Each returns the context's id, or zero for none.
//! The probes for states are in `states`.

use crate::map::RecordKind;
use crate::table::NewRecord;
use crate::thread::MuteGuard;
use crate::{current, hash};
use std::any::type_name;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

probe! {
    /// Calls the user's context function, and returns the id of its value.
    pub fn user(function_id: u64, name: fn() -> &'static str) -> u64, at_compile_time 0, {
        call_context_function(function_id, &|| intern(0, name()))
    }
}

probe! {
    /// Appends `T` to the list of type arguments whose id is `previous`, and returns the new list's id.
    pub fn instance[T: ?Sized][T](previous: u64) -> u64, at_compile_time 0, {
        intern(previous, type_name::<T>())
    }
}

probe! {
    /// As [`instance`], for a parameter whose type is `impl Trait`.
    pub fn instance_of[T: ?Sized][T](previous: u64, _value: &T) -> u64, at_compile_time 0, {
        intern(previous, type_name::<T>())
    }
}

probe! {
    /// The id of the expansion of a macro that wrote the running function.
    pub fn expansion(identity: &str) -> u64, at_compile_time 0, { crate::map::expansion_id(identity) }
}

/// The id of the running impl. `id` is what the trait's hidden method returned. That is zero for an impl that was not
/// woven, such as a mock, and the id of its type's name is then used instead.
pub fn implementor<T: ?Sized>(id: u64) -> u64 {
    if id == 0 { intern(0, type_name::<T>()) } else { id }
}

/// Stores a provided method's implementor where its closures can look it up, and returns it. Capturing the implementor
/// would change a closure's size, and stop it from coercing to `fn`.
///
/// The key is the type name of the trait's hidden method, which includes `Self`.
pub fn store_implementor<F>(_hidden_method: F, implementor: u64) -> u64 {
    memo(type_name::<F>(), Some(implementor))
}

/// What [`store_implementor`] stored, or zero.
pub fn stored_implementor<F>(_hidden_method: F) -> u64 {
    memo(type_name::<F>(), None)
}

/// The value that is stored under `name`. If there is none yet, `first_value` is stored.
#[inline(never)]
fn memo(name: &str, first_value: Option<u64>) -> u64 {
    let identity = hash::mix_bytes(RecordKind::Memo as u64, name.as_bytes());
    let insert = || current::insert(&NewRecord::new(RecordKind::Memo, identity, first_value?));
    current::find(identity).or_else(insert).map_or(0, |entry| entry.head().key)
}

#[inline(never)]
pub(crate) fn intern(previous: u64, text: &str) -> u64 {
    current::intern(previous, text.as_bytes())
}

/// Calls a state or context function with probes muted, and gives the id that `call` makes of its value.
///
/// The calls that start, end and panic are counted, so that the subcommand can name a function that blocks or panics.
#[inline(never)]
pub(crate) fn call_context_function(function_id: u64, call: &dyn Fn() -> u64) -> u64 {
    struct SetOnPanic(&'static AtomicU64);
    impl Drop for SetOnPanic {
        fn drop(&mut self) {
            self.0.store(1, Relaxed);
        }
    }

    let Some(_muted) = MuteGuard::new() else { return 0 };
    let identity = hash::mix(function_id, RecordKind::ContextCalls as u64);
    let insert = || current::insert(&NewRecord::new(RecordKind::ContextCalls, identity, function_id));
    let Some(entry) = current::find(identity).or_else(insert) else { return 0 };
    let [started, ended, panicked, ..] = &entry.head().words;
    started.fetch_add(1, Relaxed);
    let guard = SetOnPanic(panicked);
    let id = call();
    std::mem::forget(guard);
    ended.fetch_add(1, Relaxed);
    id
}

/// Pretends to return a `T`. If `T` is uninhabited, rustc warns that the code after the call is unreachable.
pub fn any_value<T>() -> T {
    unreachable!("only dead code calls this")
}

/// A marker in the type that rustc prints when it warns of unreachable code. `ID` tells the subcommand which impl or
/// enum the warning is about, and `INDEX` which method or variant.
pub struct Subject<const ID: u64, const INDEX: usize>;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::{Instructions, Record};
    use crate::test_map::TestMap;

    #[test]
    fn a_context_function_that_panics_is_recorded_and_leaves_the_thread_unmuted() {
        let map = TestMap::attached(&Instructions::default());
        assert!(std::panic::catch_unwind(|| user(7, || panic!("no context"))).is_err());
        assert_eq!(map.records(), [Record::ContextCalls { id: 7, started: 1, ended: 0, panicked: true }]);
        assert_eq!(map.text(user(8, || "strict")), "strict");
    }

    #[test]
    fn type_arguments_make_a_list() {
        let map = TestMap::attached(&Instructions::default());
        let first = instance::<u8>(0);
        let second = instance_of(first, "text");
        assert_eq!(map.records()[1], Record::Text { id: second, previous: first, text: b"str" });
    }

    #[test]
    fn an_impl_without_an_id_is_known_by_its_type() {
        let map = TestMap::attached(&Instructions::default());
        assert_eq!(implementor::<u8>(42), 42);
        assert_eq!(map.text(implementor::<u8>(0)), "u8");
    }

    #[test]
    fn a_closure_finds_the_implementor_of_its_own_type_alone() {
        let map = TestMap::attached(&Instructions::default());
        assert_eq!(store_implementor(<u8 as Clone>::clone, 42), 42);
        assert_eq!(stored_implementor(<u8 as Clone>::clone), 42);
        assert_eq!(stored_implementor(<u16 as Clone>::clone), 0);
        assert_eq!(map.records(), []);
    }
}
