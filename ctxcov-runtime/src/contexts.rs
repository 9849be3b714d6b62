//! The probes that read a context as a function is entered. Each gives the context's id, or zero.
//!
//! The subcommand guesses from names which type an impl is for, and the traits
//! here let the compiler confirm the guess. It reads the messages below.

use crate::thread::Muted;
use crate::{map, table};
use std::any::type_name;
use std::sync::atomic::Ordering::Relaxed;

/// Gives a trait the error that rustc prints where it is not implemented, and exports the same text as a constant by
/// which the subcommand knows that error.
macro_rules! with_error_message {
    ($constant:ident = $message:tt; $item:item) => {
        pub const $constant: &str = $message;

        #[diagnostic::on_unimplemented(message = $message)]
        $item
    };
}

with_error_message! {
    WRONG_TYPE_MESSAGE = "ctxcov-wrong-type {CLAIM}";
    /// Holds for the type with the id `TYPE`. `CLAIM` tells which guess an error is about.
    pub trait Annotated<const TYPE: u64, const CLAIM: u64> {}
}

/// Calls the state function, wherever the bounds of its impl hold.
#[diagnostic::on_unimplemented(message = "ctxcov-unreadable-state {TYPE}")]
pub trait ReadState<const TYPE: u64> {
    fn ctxcov_state(&self) -> Option<&'static str>;
}

with_error_message! {
    WRONG_STATES_MESSAGE = "ctxcov-wrong-states {TYPE} {ENUM} {Self}";
    /// What a state function returns: the enum with the id `ENUM`, or a string where that is zero.
    pub trait StateName<const TYPE: u64, const ENUM: u64> {
        fn ctxcov_name(&self) -> Option<&'static str>;
    }
}

#[diagnostic::do_not_recommend]
impl<const TYPE: u64> StateName<TYPE, 0> for &'static str {
    fn ctxcov_name(&self) -> Option<&'static str> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<const TYPE: u64, const ENUM: u64, S: StateName<TYPE, ENUM>> StateName<TYPE, ENUM> for Option<S> {
    fn ctxcov_name(&self) -> Option<&'static str> {
        self.as_ref()?.ctxcov_name()
    }
}

macro_rules! through_reference {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const TYPE: u64, const CLAIM: u64, T: Annotated<TYPE, CLAIM> + ?Sized> Annotated<TYPE, CLAIM> for $reference {}

        #[diagnostic::do_not_recommend]
        impl<const TYPE: u64, T: ReadState<TYPE> + ?Sized> ReadState<TYPE> for $reference {
            fn ctxcov_state(&self) -> Option<&'static str> {
                T::ctxcov_state(self)
            }
        }
    )*};
}
through_reference!(&T, &mut T);

/// Stands for the value of a state function whose parameters are not `&self`, to make that an error.
pub struct NotBorrowingSelf;

/// The state that a state function's value stands for.
pub fn state_name<const TYPE: u64, const ENUM: u64, S: StateName<TYPE, ENUM> + ?Sized>(
    value: &S,
) -> Option<&'static str> {
    value.ctxcov_name()
}

/// Compiles only if `T` is the annotated type.
pub const fn claim<const TYPE: u64, const CLAIM: u64, T: Annotated<TYPE, CLAIM> + ?Sized>() {}

probe! {
    /// The state of `object`.
    pub fn state[const TYPE: u64, T: ReadState<TYPE> + ?Sized][TYPE, T](object: &T) -> u64, idle 0, {
        read(TYPE, &|| object.ctxcov_state())
    }
}

probe! {
    /// The context that the user's function names.
    pub fn user(reader: u64, name: fn() -> &'static str) -> u64, idle 0, {
        read(reader, &|| Some(name()))
    }
}

probe! {
    /// The list of type arguments `previous`, with `T` added.
    pub fn instance[T: ?Sized][T](previous: u64) -> u64, idle 0, {
        text(previous, type_name::<T>())
    }
}

probe! {
    /// As [`instance`], for a parameter whose type is `impl Trait`.
    pub fn instance_of[T: ?Sized][T](previous: u64, _value: &T) -> u64, idle 0, {
        text(previous, type_name::<T>())
    }
}

/// The id that an impl gave, or else the name of its type.
pub fn implementor<T: ?Sized>(id: u64) -> u64 {
    if id == 0 { text(0, type_name::<T>()) } else { id }
}

/// Notes the implementor for closures, which may not capture it. `F` is the trait's hidden method.
pub fn remember<F>(_hidden_method: F, implementor: u64) -> u64 {
    remembered(type_name::<F>(), Some(implementor))
}

/// What [`remember`] noted.
pub fn recall<F>(_hidden_method: F) -> u64 {
    remembered(type_name::<F>(), None)
}

#[inline(never)]
fn remembered(method: &str, implementor: Option<u64>) -> u64 {
    let identity = table::mix_bytes(map::PRIVATE.into(), method.as_bytes());
    let entry = table::find(identity).or_else(|| table::append(map::PRIVATE, identity, implementor?, [0; 5], 0, &[]));
    entry.map_or(0, |entry| entry.head().key)
}

#[inline(never)]
fn text(previous: u64, text: &str) -> u64 {
    table::intern(previous, text.as_bytes())
}

/// Calls a state or context function with probes muted, leaving a trace if it panics or blocks.
#[inline(never)]
fn read(reader: u64, call: &dyn Fn() -> Option<&'static str>) -> u64 {
    struct Unwinding(table::Entry);
    impl Drop for Unwinding {
        fn drop(&mut self) {
            self.0.head().words[2].store(1, Relaxed);
        }
    }

    let Some(_muted) = Muted::start() else { return 0 };
    let identity = table::mix(reader, map::READER.into());
    let Some(entry) = table::find(identity).or_else(|| table::append(map::READER, identity, reader, [0; 5], 0, &[]))
    else {
        return 0;
    };
    let [started, ended, ..] = &entry.head().words;
    started.fetch_add(1, Relaxed);
    let unwinding = Unwinding(entry);
    let value = call();
    std::mem::forget(unwinding);
    ended.fetch_add(1, Relaxed);
    value.map_or(0, |value| text(0, value))
}

/// Stands for a value of any type. If the type can have none, rustc warns that the code after it is unreachable.
pub fn any_value<T>() -> T {
    unreachable!("only dead code calls this")
}

/// Says, in that warning, which impl or enum it is about, and which of its methods or variants.
pub struct Subject<const ID: u64, const INDEX: usize>;
