//! The arguments for a call of one of the user's methods: plain values that a test has passed to it, or made-up ones.

use crate::detect;
use crate::guarded::give_up;
use ctxcov_protocol::hunt::{NOT_PLAIN, Obstacle, PLAIN_PREFIX, PassedArguments};
use ctxcov_runtime::hunting;
use ctxcov_runtime::map::Fact;
use ctxcov_runtime::probes::Frame;
use std::cell::RefCell;
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;

/// Below this number, a made-up choice makes every argument from its own number. In this one, the arguments count up.
const ASCENDING: usize = 3;
/// A process records the arguments of so many calls of each method.
const RECORDED_CALLS: u64 = 3;
const MAX_RECORDED_BYTES: usize = 200;

/// One choice of arguments, and those that have been made so far.
#[derive(Default)]
pub struct Arguments<'a> {
    /// Where this has no value, one is made up.
    passed: &'a [Option<String>],
    made_up_choice: usize,
    shown: RefCell<Vec<String>>,
}

impl<'a> Arguments<'a> {
    /// The choices that tests have `passed` come first, since a report reads best with those.
    pub fn choices(
        argument_count: usize,
        passed: impl Iterator<Item = &'a PassedArguments>,
    ) -> impl Iterator<Item = Self> {
        let made_up_count = match argument_count {
            0 => 1,
            1 => ASCENDING,
            _ => ASCENDING + 1,
        };
        let passed = passed.map(|passed| Self { passed: &passed.values, made_up_choice: 1, ..Self::default() });
        passed.chain((0..made_up_count).map(|made_up_choice| Self { made_up_choice, ..Self::default() }))
    }

    pub fn shown(&self) -> Vec<String> {
        self.shown.borrow().clone()
    }

    pub fn next<A>(&self) -> A {
        let index = self.shown.borrow().len();
        let number = if self.made_up_choice == ASCENDING { index } else { self.made_up_choice };
        let passed = self.passed.get(index).and_then(|text| parse(text.as_deref()?)?);
        let argument = passed.or_else(|| make(number as u8)).unwrap_or_else(|| give_up(Obstacle::NoArgument));
        self.shown.borrow_mut().push(detect::shown(&argument).unwrap_or_else(|| "…".to_owned()));
        argument
    }
}

/// A value that woven code passes to [`record_arguments`].
pub trait Argument {
    /// `None` unless the value is plain.
    fn as_text(&self) -> Option<&dyn Display>;
}

impl<A> Argument for A {
    fn as_text(&self) -> Option<&dyn Display> {
        text_of(self)?
    }
}

/// Notes the arguments of a method that has pairings, for its calls in other contexts. It never allocates.
#[inline(never)]
pub fn record_arguments(frame: Frame, arguments: &[&dyn Argument]) {
    let Some((function, _)) = frame.row() else { return };
    if hunting::counter("arguments", [function, 0]).is_none_or(|calls| calls.fetch_add(1, Relaxed) >= RECORDED_CALLS) {
        return;
    }
    let mut list = 0;
    // A reference to an argument would be an `Argument` too, and never a plain one.
    for &argument in arguments {
        let mut buffer = [0; MAX_RECORDED_BYTES];
        let mut free = &mut buffer[..];
        let is_written = argument.as_text().is_some_and(|text| write!(free, "{PLAIN_PREFIX}{text}").is_ok());
        let length = MAX_RECORDED_BYTES - free.len();
        list = hunting::intern(list, if is_written { &buffer[..length] } else { NOT_PLAIN.as_bytes() });
    }
    hunting::record(Fact::Arguments, [function, list]);
}

optional! {
    fn from_number<A>(number: u8) -> Option<A> where [A: Small] { A::from_number(number) }

    fn parse<A>(text: &str) -> Option<A> where [A: Plain] { A::parse(text) }

    fn text_of<A>(value: &A) -> Option<&dyn Display> where [A: Plain] { value.as_display() }
}

fn make<A>(number: u8) -> Option<A> {
    from_number(number).unwrap_or_else(detect::default)
}

/// A type that has a small value for each small number.
trait Small: Sized {
    fn from_number(number: u8) -> Option<Self>;
}

/// Implements [`Small`] for each type, with the type parameters in brackets before it.
macro_rules! small {
    ($($generics:tt $($type:ty),* => |$number:ident| $value:expr;)*) => {$($(
        small!(@one $generics $type, |$number| $value);
    )*)*};
    (@one [$($generics:tt)*] $type:ty, |$number:ident| $value:expr) => {
        impl<$($generics)*> Small for $type {
            fn from_number($number: u8) -> Option<Self> {
                Some($value)
            }
        }
    };
}

small! {
    [] u8 => |number| number;
    [] u16, u32, u64, u128, usize, i16, i32, i64, i128, isize, f32, f64 => |number| number.into();
    [] i8 => |number| number.cast_signed();
    [] bool => |number| number % 2 == 1;
    [] char => |number| char::from(b'a' + number % 26);
    [] String => |number| (0..number).map(char::from_number).collect::<Option<_>>()?;
    [] &str => |number| String::from_number(number)?.leak();
    [A] Vec<A> => |number| (0..number).map(make).collect::<Option<_>>()?;
    [A] &[A], &mut [A] => |number| Vec::from_number(number)?.leak();
    [A] &A, &mut A => |number| Box::leak(Box::new(make(number)?));
    [A] Option<A> => |number| make(number).filter(|_| number > 0);
}

/// A type whose values can go to another process as text.
trait Plain: Sized {
    fn as_display(&self) -> Option<&dyn Display>;
    fn parse(text: &str) -> Option<Self>;
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Plain for $type {
            fn as_display(&self) -> Option<&dyn Display> {
                Some(self)
            }

            fn parse(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}

plain!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char, String);

impl Plain for &str {
    fn as_display(&self) -> Option<&dyn Display> {
        Some(self)
    }

    fn parse(text: &str) -> Option<Self> {
        Some(text.to_owned().leak())
    }
}

impl<A> Plain for &A {
    fn as_display(&self) -> Option<&dyn Display> {
        text_of(*self)?
    }

    fn parse(text: &str) -> Option<Self> {
        Some(Box::leak(Box::new(parse(text)??)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ctxcov_protocol::ids::FunctionKey;

    #[derive(Debug, Default)]
    struct Options {
        _depth: u8,
    }

    #[test]
    fn what_a_test_passed_comes_first_and_then_ever_larger_values() {
        fn method(_: &i64, _: &str, _: &mut [f32], _: Option<char>, _: &Options) {}
        let values = [&&-70 as &dyn Argument, &"it's", &[0.5]].map(|value| value.as_text().map(ToString::to_string));
        let passed = [PassedArguments { method: FunctionKey(2), values: values.into() }];
        let shown = Arguments::choices(5, passed.iter()).map(|each| {
            method(each.next(), each.next(), each.next(), each.next(), each.next());
            each.shown().join(", ")
        });
        insta::assert_snapshot!(shown.collect::<Vec<_>>().join("\n"), @r#"
        -70, "it's", [0.0], Some('b'), Options { _depth: 0 }
        0, "", [], None, Options { _depth: 0 }
        1, "a", [0.0], Some('b'), Options { _depth: 0 }
        2, "ab", [0.0, 1.0], Some('c'), Options { _depth: 0 }
        0, "a", [0.0, 1.0], Some('d'), Options { _depth: 0 }
        "#);
    }
}
