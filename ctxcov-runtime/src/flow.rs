//! The probes of data flow, which find the two ends of a pair without changing the values that flow.
//!
//! One end leaves its site's id in a thread-local: a caller just before it calls, and a function as it returns. The
//! other end takes the id only if the names and types on both sides agree. For example, in `match next() { .. }`:
//!
//! 1. `next` makes `Some(1)`, and [`returned`] notes that constructor.
//! 2. As `next` returns, its [`ResultGuard`] leaves the constructor in `LAST_RETURN`.
//! 3. [`received_result`] takes it, since it was left by a function named `next`, and records the pair.
//!
//! A site's id is its function's key plus its slot. Zero stands for none.

use crate::facts;
use crate::map::Fact;
use std::any::type_name;
use std::cell::Cell;
use std::marker::PhantomData;

pub type TypeName = &'static str;

/// A call whose arguments have just been evaluated.
#[derive(Clone, Copy)]
struct PendingCall {
    site: u64,
    callee: TypeName,
}

impl PendingCall {
    const NONE: Self = Self { site: 0, callee: "" };
}

/// A function that has just returned.
#[derive(Clone, Copy)]
struct Return {
    function: u64,
    /// The constructor that made its result, or else the function itself.
    origin: u64,
    name: &'static str,
    /// The type that it is a method of, or else its module.
    owner: &'static str,
    /// Empty if no constructor is known.
    result: TypeName,
}

thread_local! {
    static PENDING_CALL: Cell<PendingCall> = const { Cell::new(PendingCall::NONE) };
    static LAST_RETURN: Cell<Option<Return>> = const { Cell::new(None) };
}

probe! {
    /// Forgets the pending call and the last return. Woven code runs this first, because a pair counts only if no other
    /// woven code ran between its two ends.
    pub fn clear_pending() -> (), at_compile_time (), {
        PENDING_CALL.set(PendingCall::NONE);
        LAST_RETURN.set(None);
    }
}

/// Sets `LAST_RETURN` at the end of a function that has no [`ResultGuard`].
pub struct ExitGuard(Option<Return>);

impl ExitGuard {
    /// Clears `LAST_RETURN`, so that the result of the function's last call is not mistaken for its own.
    pub fn clearing() -> Self {
        Self(None)
    }

    /// Restores `LAST_RETURN` to its value at entry. This is for `drop`, which may run after a function has returned
    /// and before its result is received.
    pub fn preserving() -> Self {
        Self(LAST_RETURN.get())
    }
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        LAST_RETURN.set(self.0);
    }
}

/// Gets the type of an expression without evaluating it, by inference from a branch that never runs.
pub struct TypeOf<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> TypeOf<T> {
    pub fn unknown() -> Self {
        Self(PhantomData)
    }

    pub fn is_that_of(&self, _: &T) -> ! {
        unreachable!("woven code calls this only under `if false`")
    }

    pub fn name(self) -> TypeName {
        type_name::<T>()
    }
}

/// Passes on a value, and notes its type.
pub fn typed<T>(value: T, name: &mut TypeName) -> T {
    *name = type_name::<T>();
    value
}

/// The type behind any references and standard pointers: `T` for `&mut Box<T>`.
fn pointee(mut name: TypeName) -> TypeName {
    const POINTERS: [&str; 4] = ["alloc::boxed::Box<", "alloc::rc::Rc<", "alloc::sync::Arc<", "core::pin::Pin<"];
    loop {
        let in_pointer = || POINTERS.iter().find_map(|pointer| name.strip_prefix(pointer)?.strip_suffix('>'));
        match name.strip_prefix("&mut ").or_else(|| name.strip_prefix('&')).or_else(in_pointer) {
            Some(inner) => name = inner,
            None => return name,
        }
    }
}

/// Clears `PENDING_CALL` after a call. The callee leaves it set if it is not a closure, or if it panics early.
pub struct CallGuard;

impl Drop for CallGuard {
    fn drop(&mut self) {
        PENDING_CALL.set(PendingCall::NONE);
    }
}

/// Passes on `value`, the result of a call. The guard is an earlier argument, so it lives until that call has ended.
pub fn called<T>(_: CallGuard, value: T) -> T {
    value
}

/// Announces a call to the closure that it may apply. Runs after the call's arguments are evaluated.
pub fn about_to_call(site: u64, callee: TypeName) {
    PENDING_CALL.set(PendingCall { site, callee });
}

/// Runs first in a closure, and records the call that applied it.
///
/// A closure cannot name its own type. So it passes an empty closure as `_inner`, whose type name is the outer
/// closure's followed by `::{{closure}}`.
pub fn applied<T>(closure: u64, _inner: T) {
    const CLOSURE: &str = "::{{closure}}";
    let call = PENDING_CALL.replace(PendingCall::NONE);
    let is_this_one = || match pointee(call.callee) {
        callee if callee.ends_with(CLOSURE) => type_name::<T>().strip_suffix(CLOSURE) == Some(callee),
        callee => callee.contains("dyn ") || callee.contains("fn("),
    };
    if call.site != 0 {
        facts::record_if(Fact::Application, [closure, call.site], is_this_one);
    }
}

/// Sets `LAST_RETURN` as a function ends. It is the first local, so it is dropped after all the others.
pub struct ResultGuard(Return);

impl ResultGuard {
    pub fn new(function: u64, name: &'static str, owner: &'static str) -> Self {
        Self(Return { function, origin: function, name, owner, result: "" })
    }
}

impl Drop for ResultGuard {
    fn drop(&mut self) {
        LAST_RETURN.set(Some(self.0));
    }
}

/// Passes on a function's result, and notes `origin` as the constructor that made it. Zero means unknown.
pub fn returned<T>(value: T, guard: &mut ResultGuard, origin: u64) -> T {
    if origin != 0 {
        guard.0.origin = origin;
        guard.0.result = type_name::<T>();
    }
    value
}

/// Passes on the value of a call that is also the function's result. Only a recursive call's value keeps its origin.
pub fn returned_again<T>((): (), value: T, callee: Callee, guard: &mut ResultGuard) -> T {
    let recursive = callee.last_return::<T>().filter(|last| last.function == guard.0.function);
    guard.0 = recursive.unwrap_or(guard.0);
    value
}

/// Passes on a value that is assigned to a local. `tag` is the hidden variable that holds that local's origin.
pub fn stored<T>(value: T, tag: &mut u64, origin: u64) -> T {
    *tag = origin;
    value
}

/// The function that a call calls, as far as the caller can tell.
#[derive(Clone, Copy)]
pub enum Callee {
    /// The method's name, and the type of its receiver or of `Self`.
    Method(&'static str, TypeName),
    /// The function's name, and the path segment before it: `Vec::new` is `("new", "Vec")`. The segment is empty if
    /// there is none, or if it is `crate`, `self` or `super`.
    Path(&'static str, &'static str),
}

impl Callee {
    fn origin<T>(self) -> u64 {
        self.last_return::<T>().map_or(0, |last| last.origin)
    }

    /// Takes `LAST_RETURN`, and returns it if this callee set it. If the callee has no probes, a function that it
    /// called may have set it instead.
    fn last_return<T>(self) -> Option<Return> {
        let is_direct = |last: &Return| {
            let owner = pointee(last.owner);
            let is_that_function = match self {
                Self::Method(name, receiver) => name == last.name && pointee(receiver) == owner,
                Self::Path(name, qualifier) => {
                    let owner_name = owner.split('<').next().and_then(|path| path.rsplit("::").next());
                    name == last.name && (qualifier.is_empty() || owner_name == Some(qualifier))
                }
            };
            is_that_function && ["", type_name::<T>()].contains(&last.result)
        };
        LAST_RETURN.take().filter(is_direct)
    }
}

/// Passes on a call's result that is assigned to a local, and stores its origin in the local's `tag`.
pub fn stored_result<T>((): (), value: T, callee: Callee, tag: &mut u64) -> T {
    stored(value, tag, callee.origin::<T>())
}

/// Passes on a call's result to `receiver`, which is a `match`, `if let`, `let else` or `?`, and records the pair.
pub fn received_result<T>((): (), value: T, callee: Callee, receiver: u64) -> T {
    received(callee.origin::<T>(), receiver);
    value
}

/// Records that a value from `origin` came to `receiver`.
pub fn received(origin: u64, receiver: u64) {
    facts::record_if(Fact::Reception, [origin, receiver], || true);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::{Instructions, Record};
    use crate::test_map::TestMap;

    const NEXT: Callee = Callee::Path("next", "");

    /// A function as it is woven. Its id is 10, and its result comes from constructor 11.
    fn next() -> Option<u8> {
        returned(Some(1), &mut ResultGuard::new(10, "next", "a"), 11)
    }

    fn fact(fact: Fact, ids: [u64; 2]) -> Record<'static> {
        Record::Fact { fact, ids }
    }

    fn origin_after(owner: &'static str, callee: Callee) -> u64 {
        returned(Some(1_u8), &mut ResultGuard::new(10, "next", owner), 11);
        callee.origin::<Option<u8>>()
    }

    #[test]
    fn only_the_function_that_was_called_hands_its_result_over() {
        assert_eq!(origin_after("a::Mine<u8>", Callee::Method("next", "&mut alloc::boxed::Box<a::Mine<u8>>")), 11);
        assert_eq!(origin_after("a::Mine<u8>", Callee::Method("next", "core::iter::Skip<a::Mine<u8>>")), 0);
        assert_eq!(origin_after("a::Mine<b::C>", Callee::Path("next", "Mine")), 11);
        assert_eq!(origin_after("a::Mine", Callee::Path("next", "Iterator")), 0);
        assert_eq!(origin_after("a", Callee::Path("and_then", "")), 0);
    }

    #[test]
    fn a_result_is_paired_with_its_receiver_directly_or_through_a_local() {
        let map = TestMap::attached(&Instructions::default());
        received_result((), next(), NEXT, 20);
        let mut tag = 0;
        stored_result((), next(), NEXT, &mut tag);
        received(tag, 21);
        assert_eq!(map.records(), [fact(Fact::Reception, [11, 20]), fact(Fact::Reception, [11, 21])]);
    }

    #[test]
    fn only_a_destructor_may_run_between_a_return_and_its_receiver() {
        let origin_with = |in_between: fn()| {
            next();
            in_between();
            NEXT.origin::<Option<u8>>()
        };
        let destructor = || {
            let _guard = ExitGuard::preserving();
            clear_pending();
        };
        assert_eq!(origin_with(destructor), 11);
        assert_eq!(origin_with(clear_pending), 0);
        assert_eq!(origin_with(|| drop(ExitGuard::clearing())), 0);
    }

    #[test]
    fn only_a_recursive_call_keeps_the_origin_of_its_value() {
        let origin_through = |function| {
            returned_again((), next(), NEXT, &mut ResultGuard::new(function, "next", "a"));
            NEXT.origin::<Option<u8>>()
        };
        assert_eq!(origin_through(10), 11);
        assert_eq!(origin_through(30), 30);
    }

    #[test]
    fn a_closure_is_paired_only_with_a_call_of_itself() {
        let map = TestMap::attached(&Instructions::default());
        let mut closure_type = "";
        let closure = typed(|| applied(40, || ()), &mut closure_type);
        for (site, callee) in [(50, closure_type), (51, "a::plain_function"), (52, "&dyn core::ops::Fn()")] {
            about_to_call(site, callee);
            closure();
        }
        about_to_call(53, closure_type);
        called(CallGuard, ());
        closure();
        assert_eq!(map.records(), [fact(Fact::Application, [40, 50]), fact(Fact::Application, [40, 52])]);
    }
}
