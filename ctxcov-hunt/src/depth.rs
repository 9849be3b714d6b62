//! Keeps the calls that are woven for `hunt` from making rustc instantiate ever larger types.
//!
//! A method of `T` may pass `&T` or `Wrapper<T>` to a method that offers it. That type's methods would then be compiled
//! to be called too, and so on without end. So a deeply nested type has its laws checked, and no method called.

use crate::visitor::Visitor;

const MAX_DEPTH: usize = 4;

/// `visit`, or for a deep type a function that does nothing. Call this in a constant, so that rustc never meets `visit`
/// for such a type.
pub const fn unless_too_deep<T: ?Sized>(visit: fn(&T, &mut Visitor)) -> fn(&T, &mut Visitor) {
    fn nothing<T: ?Sized>(_: &T, _: &mut Visitor) {}
    if is_too_deep(std::any::type_name::<T>().as_bytes()) { nothing } else { visit }
}

/// A reference to a reference is too deep at once, since no test's object is one.
const fn is_too_deep(mut name: &[u8]) -> bool {
    let mut depth = 0;
    while let [_, rest @ ..] = name {
        match name {
            [b'&', b'&', ..] | [b'&', b'm', b'u', b't', b' ', b'&', ..] => return true,
            [b'<' | b'(' | b'[', ..] => depth += 1,
            // The arrow of `fn() -> T` closes nothing.
            [b'-', b'>', ..] => depth += 1,
            [b'>' | b')' | b']', ..] => depth -= 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            return true;
        }
        name = rest;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_too_deep_by_its_nesting_and_not_by_its_length() {
        for name in ["Map<&str, Vec<(u8, [u8; 2])>>", "&mut A<B<u8>, B<u8>, B<u8>, B<u8>, B<u8>>", "A<fn() -> u8>"] {
            assert!(!is_too_deep(name.as_bytes()), "{name}");
        }
        for name in ["A<A<A<A<A<u8>>>>>", "&&A", "A<&mut &u8>"] {
            assert!(is_too_deep(name.as_bytes()), "{name}");
        }
    }
}
