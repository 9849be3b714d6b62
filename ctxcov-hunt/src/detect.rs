//! Uses a trait of a type if the type has it, whatever bounds the calling code was written with.

use crate::guarded;
use ctxcov_protocol::hunt::Obstacle;
use std::fmt::{self, Debug, Write};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Defines a function that gives `Some` of its body where its bounds hold, and `None` for any other type.
///
/// The body is compiled only for the types that meet the bounds. Lifetimes in the bounds are not checked.
macro_rules! optional {
    ($(
        $(#[$doc:meta])*
        $visibility:vis fn $name:ident<$($generic:ident $(: ?$sized:ident)?),*>($($parameter:ident: $type:ty),*)
            -> $output:ty where [$($bounds:tt)*] $body:block
    )*) => {$(
        $(#[$doc])*
        $visibility fn $name<$($generic $(: ?$sized)?),*>($($parameter: $type),*) -> Option<$output> {
            trait Detect<$($generic $(: ?$sized)?),*> {
                fn call($($parameter: $type),*) -> Option<$output>;
            }
            impl<$($generic $(: ?$sized)?),*> Detect<$($generic),*> for () {
                default fn call($(_: $type),*) -> Option<$output> {
                    None
                }
            }
            #[allow(clippy::multiple_bound_locations, clippy::needless_maybe_sized)]
            impl<$($generic $(: ?$sized)?),*> Detect<$($generic),*> for () where $($bounds)* {
                fn call($($parameter: $type),*) -> Option<$output> {
                    Some($body)
                }
            }
            <() as Detect<$($generic),*>>::call($($parameter),*)
        }
    )*};
}

/// `Debug` text beyond this is cut off, since a cyclic value has no end of it.
const MAX_DEBUG_BYTES: usize = 4096;

optional! {
    /// The value by `Debug`. The inner option is `None` if that panics.
    fn debug_text_if_any<T: ?Sized>(value: &T) -> Option<String> where [T: Debug] { format_bounded(&value) }

    pub fn hash<T: ?Sized>(value: &T) -> u64 where [T: Hash] { hash_of(value) }

    pub fn default<T>() -> T where [T: Default] { T::default() }

    pub fn clone<T>(value: &T) -> T where [T: Clone] { value.clone() }

    pub fn as_same_type<T: ?Sized, U: ?Sized>(value: &U) -> &T where [U: Same<T>] { value.as_same() }

    /// A type that is not `Unpin` may be pinned, and so must stay where it is.
    fn bitwise_copy<T>(object: &T) -> T where [T: Unpin] {
        // SAFETY: only a trial calls this, and its process ends without using or dropping the original again.
        unsafe { std::ptr::read(object) }
    }
}

trait Same<T: ?Sized> {
    fn as_same(&self) -> &T;
}

impl<T: ?Sized> Same<T> for T {
    fn as_same(&self) -> &T {
        self
    }
}

pub fn debug_text<T: ?Sized>(value: &T) -> Option<String> {
    debug_text_if_any(value).flatten()
}

/// The value by `Debug`, cut to the length of a line in a report.
pub fn shown<T: ?Sized>(value: &T) -> Option<String> {
    debug_text(value).map(|text| shortened(&text, 160))
}

pub fn shortened(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The same in every process.
pub fn hash_of<T: Hash + ?Sized>(value: &T) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Takes the object away from the test. Only a trial may call this, and only once.
pub fn take<T>(object: &T) -> T {
    bitwise_copy(object).unwrap_or_else(|| guarded::give_up(Obstacle::CannotMove))
}

fn format_bounded(value: &dyn Debug) -> Option<String> {
    struct Bounded(String);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            if self.0.len() > MAX_DEBUG_BYTES { Err(fmt::Error) } else { Ok(()) }
        }
    }
    let mut text = Bounded(String::new());
    guarded::run(&mut || _ = write!(text, "{value:?}")).ok()?;
    Some(text.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Bare;

    /// Has no bounds, as the user's generic code has none.
    fn describe<T>(value: T) -> (Option<String>, bool) {
        (shown(&value), hash(&value).is_some())
    }

    #[test]
    fn generic_code_finds_the_traits_of_the_type_that_it_is_called_with() {
        assert_eq!(describe([1, 2]), (Some("[1, 2]".into()), true));
        assert_eq!(describe(0.5), (Some("0.5".into()), false));
        assert_eq!(describe(vec![Bare]), (None, false));
    }

    #[test]
    fn debug_text_that_has_no_end_or_panics_does_no_harm() {
        struct Endless;
        impl Debug for Endless {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                loop {
                    formatter.write_str("é")?;
                }
            }
        }
        struct Panics;
        impl Debug for Panics {
            fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
                panic!("no text")
            }
        }
        assert_eq!(shown(&Endless), Some("é".repeat(160) + "…"));
        assert_eq!(shown(&Panics), None);
    }
}
