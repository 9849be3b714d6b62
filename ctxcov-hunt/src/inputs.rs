//! The receiver and the arguments for a call of one of the user's methods.

use crate::detect;
use crate::guarded::give_up;
use ctxcov_protocol::hunt::Obstacle;
use std::cell::RefCell;
use std::fmt;

/// In the choices below this one, every argument is made from the choice's own number. In this one they count up.
const ASCENDING: usize = 3;

/// One choice of arguments, and those that have been made so far.
pub struct Arguments {
    choice: usize,
    shown: RefCell<Vec<String>>,
}

impl Arguments {
    pub fn new(choice: usize) -> Self {
        Self { choice, shown: RefCell::default() }
    }

    pub fn choice_count(argument_count: usize) -> usize {
        match argument_count {
            0 => 1,
            1 => ASCENDING,
            _ => ASCENDING + 1,
        }
    }

    pub fn shown(&self) -> Vec<String> {
        self.shown.borrow().clone()
    }

    fn next_number(&self) -> u8 {
        (if self.choice == ASCENDING { self.shown.borrow().len() } else { self.choice }) as u8
    }

    fn note(&self, shown: Option<String>) {
        self.shown.borrow_mut().push(shown.unwrap_or_else(|| "…".to_owned()));
    }
}

/// What woven code makes a call from. Its references may have any lifetime, since a trial never frees anything of them.
pub struct Inputs<'a, T: ?Sized> {
    object: &'a T,
    arguments: &'a Arguments,
}

impl<'a, T: ?Sized> Inputs<'a, T> {
    pub(crate) fn new(object: &'a T, arguments: &'a Arguments) -> Self {
        Self { object, arguments }
    }

    /// For `&self`.
    pub fn shared<'any>(&self) -> &'any T {
        // SAFETY: the method that offered the object never returns in this process, so the object stays where it is.
        unsafe { &*std::ptr::from_ref(self.object) }
    }

    /// For `&mut self`.
    pub fn exclusive<'any>(&self) -> &'any mut T {
        Box::leak(take_boxed(self.object).unwrap_or_else(|| give_up(Obstacle::CannotMove)))
    }

    /// For `self`.
    pub fn owned(&self) -> T
    where
        T: Sized,
    {
        detect::take(self.object)
    }

    /// For `Drop::drop`, which cannot be called by name.
    pub fn dropped(&self) {
        drop(take_boxed(self.object).unwrap_or_else(|| give_up(Obstacle::CannotMove)));
    }

    /// For the `fmt` of any formatting trait, since no `Formatter` can be made for it.
    pub fn formatted(&self, format: fn(&T, &mut fmt::Formatter) -> fmt::Result) -> Result<String, fmt::Error> {
        struct Formatted<'a, T: ?Sized>(&'a T, fn(&T, &mut fmt::Formatter) -> fmt::Result);
        impl<T: ?Sized> fmt::Display for Formatted<'_, T> {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                (self.1)(self.0, formatter)
            }
        }
        let mut text = String::new();
        fmt::write(&mut text, format_args!("{}", Formatted(self.object, format))).map(|()| text)
    }

    /// Stands for the call of a provided body of which no copy could be woven.
    pub fn without_copy(&self) {
        give_up(Obstacle::NoCopy)
    }

    pub fn argument<A>(&self) -> A {
        let argument = make(self.arguments.next_number()).unwrap_or_else(|| give_up(Obstacle::NoArgument));
        self.arguments.note(detect::shown(&argument));
        argument
    }
}

optional! {
    fn take_boxed<T: ?Sized>(object: &T) -> Box<T> where [T: Sized] { Box::new(detect::take(object)) }

    fn plain<A>(number: u8) -> Option<A> where [A: Plain] { A::from_number(number) }
}

fn make<A>(number: u8) -> Option<A> {
    plain(number).unwrap_or_else(detect::default)
}

/// A type that has a small value for each small number.
trait Plain: Sized {
    fn from_number(number: u8) -> Option<Self>;
}

/// Implements [`Plain`] for each type, with the type parameters in brackets before it.
macro_rules! plain {
    ($([$($generics:tt)*] $($type:ty),* => |$number:ident| $value:expr;)*) => {$(
        plain!(@each [$($generics)*] |$number| $value; $($type),*);
    )*};
    (@each $generics:tt |$number:ident| $value:expr; $($type:ty),*) => {$(
        plain!(@one $generics |$number| $value; $type);
    )*};
    (@one [$($generics:tt)*] |$number:ident| $value:expr; $type:ty) => {
        impl<$($generics)*> Plain for $type {
            fn from_number($number: u8) -> Option<Self> {
                Some($value)
            }
        }
    };
}

plain! {
    [] u8, u16, u32, u64, u128, usize, i16, i32, i64, i128, isize, f32, f64 => |number| number.into();
    [] i8 => |number| number.cast_signed();
    [] bool => |number| number % 2 == 1;
    [] char => |number| char::from(b'a' + number);
    [] String => |number| (0..number).map(|letter| char::from(b'a' + letter)).collect();
    [] &str => |number| String::from_number(number)?.leak();
    [A] Vec<A> => |number| (0..number).map(make).collect::<Option<_>>()?;
    [A] &[A], &mut [A] => |number| Vec::from_number(number)?.leak();
    [A] &A, &mut A => |number| Box::leak(Box::new(make(number)?));
    [A] Option<A> => |number| make(number).filter(|_| number > 0);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guarded;
    use ctxcov_protocol::hunt::Ending;

    #[derive(Debug, Default)]
    struct Options {
        _depth: u8,
    }

    fn shown_for(choice: usize, call: impl Fn(&Inputs<()>)) -> String {
        let arguments = Arguments::new(choice);
        call(&Inputs::new(&(), &arguments));
        arguments.shown().join(", ")
    }

    #[test]
    fn plain_values_grow_with_the_choice_and_others_are_the_default() {
        fn method(_: usize, _: &str, _: &mut [f32], _: Option<char>, _: &Options) {}
        let call = |inputs: &Inputs<()>| {
            method(inputs.argument(), inputs.argument(), inputs.argument(), inputs.argument(), inputs.argument());
        };
        insta::assert_snapshot!([0, 2, 3].map(|choice| shown_for(choice, call)).join("\n"), @r#"
        0, "", [], None, Options { _depth: 0 }
        2, "ab", [0.0, 1.0], Some('c'), Options { _depth: 0 }
        0, "a", [0.0, 1.0], Some('d'), Options { _depth: 0 }
        "#);
    }

    #[test]
    fn what_cannot_be_made_or_moved_ends_the_trial() {
        let arguments = Arguments::new(1);
        let obstacle = |call: &dyn Fn()| guarded::run(&mut || call()).unwrap_err();
        let pinned = Inputs::new(&std::marker::PhantomPinned, &arguments);
        assert_eq!(obstacle(&|| _ = pinned.argument::<&std::fs::File>()), Ending::Untried(Obstacle::NoArgument));
        assert_eq!(obstacle(&|| _ = pinned.exclusive()), Ending::Untried(Obstacle::CannotMove));
        assert_eq!(obstacle(&|| _ = Inputs::new("", &arguments).exclusive()), Ending::Untried(Obstacle::CannotMove));
    }

    #[test]
    fn a_formatting_trait_gives_its_text() {
        assert_eq!(Inputs::new(&255, &Arguments::new(0)).formatted(fmt::LowerHex::fmt), Ok("ff".to_owned()));
    }
}
