//! The probes of data flow. Each pair is handed over in a thread-local, which only its other end may take.
//!
//! A site's id is its function's key plus its slot. Zero stands for none.

use crate::facts;
use crate::map::Fact;
use std::any::type_name;
use std::cell::Cell;
use std::marker::PhantomData;

pub type TypeName = &'static str;

/// How a function ended.
#[derive(Clone, Copy)]
struct Ending {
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
    /// The call whose arguments have just been evaluated, and the type of what it calls.
    static CALL: Cell<(u64, TypeName)> = const { Cell::new((0, "")) };
    static ENDING: Cell<Option<Ending>> = const { Cell::new(None) };
}

probe! {
    /// Some code has come in between, so what was being handed over is for nobody.
    pub fn interpose() -> (), idle (), {
        CALL.set((0, ""));
        ENDING.set(None);
    }
}

/// Lives in a function, and at its end leaves this as how the latest function ended.
pub struct Leaving(Option<Ending>);

impl Leaving {
    /// For a function whose result has no known origin, though it may be another's.
    pub fn nothing() -> Self {
        Self(None)
    }

    /// For a destructor, which may run after a function has ended and before its result is received.
    pub fn as_found() -> Self {
        Self(ENDING.get())
    }
}

impl Drop for Leaving {
    fn drop(&mut self) {
        ENDING.set(self.0);
    }
}

/// Learns an expression's type from a branch that never runs.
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

/// What references and the standard pointers lead to.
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

/// Lives while a call is made, so that a callee which is no closure, or panics, leaves nothing behind.
pub struct Calling;

impl Drop for Calling {
    fn drop(&mut self) {
        CALL.set((0, ""));
    }
}

pub fn called<T>(_: Calling, value: T) -> T {
    value
}

/// Comes after a call's arguments.
pub fn about_to_call(call: u64, callee: TypeName) {
    CALL.set((call, callee));
}

/// Comes first in a closure. `inner` is a closure inside it, whose type is named after its own.
pub fn applied<T>(closure: u64, _inner: T) {
    const CLOSURE: &str = "::{{closure}}";
    let (call, callee) = CALL.replace((0, ""));
    let is_this_one = || match pointee(callee) {
        callee if callee.ends_with(CLOSURE) => type_name::<T>().strip_suffix(CLOSURE) == Some(callee),
        callee => callee.contains("dyn ") || callee.contains("fn("),
    };
    if call != 0 {
        facts::record_if(Fact::Application, [closure, call], is_this_one);
    }
}

/// The first local of a function that has a result. Being dropped last, it says how the function ended.
pub struct Returning(Ending);

impl Returning {
    pub fn from(function: u64, name: &'static str, owner: &'static str) -> Self {
        Self(Ending { function, origin: function, name, owner, result: "" })
    }
}

impl Drop for Returning {
    fn drop(&mut self) {
        ENDING.set(Some(self.0));
    }
}

/// Passes on the result of a function, which `origin` made if that is known.
pub fn returned<T>(value: T, returning: &mut Returning, origin: u64) -> T {
    if origin != 0 {
        (returning.0.origin, returning.0.result) = (origin, type_name::<T>());
    }
    value
}

/// Passes on the result of a function from a call, which keeps its origin if the function called itself.
pub fn returned_again<T>((): (), value: T, callee: Callee, returning: &mut Returning) -> T {
    returning.0 = callee.ending::<T>().filter(|ending| ending.function == returning.0.function).unwrap_or(returning.0);
    value
}

/// Passes on a value for the local that `tag` belongs to.
pub fn stored<T>(value: T, tag: &mut u64, origin: u64) -> T {
    *tag = origin;
    value
}

/// What a call says of the function that it calls.
#[derive(Clone, Copy)]
pub enum Callee {
    /// Its name, and the type of the receiver or `Self`.
    Method(&'static str, TypeName),
    /// Its name, and the segment of the path before that. That is empty if it tells nothing.
    Path(&'static str, &'static str),
}

impl Callee {
    fn origin<T>(self) -> u64 {
        self.ending::<T>().map_or(0, |ending| ending.origin)
    }

    /// How the call that has just given a value ended, unless unmeasured code lies in between.
    fn ending<T>(self) -> Option<Ending> {
        let is_direct = |ending: &Ending| {
            let owner = pointee(ending.owner);
            let is_that_function = match self {
                Self::Method(name, receiver) => name == ending.name && pointee(receiver) == owner,
                Self::Path(name, qualifier) => {
                    let last = owner.split('<').next().and_then(|path| path.rsplit("::").next());
                    name == ending.name && (qualifier.is_empty() || last == Some(qualifier))
                }
            };
            is_that_function && ["", type_name::<T>()].contains(&ending.result)
        };
        ENDING.take().filter(is_direct)
    }
}

/// Passes on the value of a call, for the local that `tag` belongs to.
pub fn stored_result<T>((): (), value: T, callee: Callee, tag: &mut u64) -> T {
    stored(value, tag, callee.origin::<T>())
}

/// Passes on the value of a call to the `match`, `if let`, `let else` or `?` with this id.
pub fn received_result<T>((): (), value: T, callee: Callee, receiver: u64) -> T {
    received(callee.origin::<T>(), receiver);
    value
}

pub fn received(origin: u64, receiver: u64) {
    facts::record_if(Fact::Reception, [origin, receiver], || true);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origin_after(owner: &'static str, callee: Callee) -> u64 {
        returned(Some(1_u8), &mut Returning::from(10, "next", owner), 11);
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
}
