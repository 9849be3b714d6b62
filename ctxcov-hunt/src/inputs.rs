//! What woven code makes a call of one of the user's methods from: its receiver and its arguments.

use crate::arguments::Arguments;
use crate::detect;
use crate::guarded::give_up;
use ctxcov_protocol::hunt::Obstacle;
use std::fmt;

/// Its references may have any lifetime, since a trial never frees anything of them.
pub struct Inputs<'a, T: ?Sized> {
    object: &'a T,
    arguments: &'a Arguments<'a>,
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
        self.arguments.next()
    }
}

optional! {
    fn take_boxed<T: ?Sized>(object: &T) -> Box<T> where [T: Sized] { Box::new(detect::take(object)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guarded;
    use ctxcov_protocol::hunt::Ending;

    #[test]
    fn what_cannot_be_made_or_moved_ends_the_trial() {
        let arguments = Arguments::default();
        let obstacle = |call: &dyn Fn()| guarded::run(&mut || call()).unwrap_err();
        let pinned = Inputs::new(&std::marker::PhantomPinned, &arguments);
        assert_eq!(obstacle(&|| _ = pinned.argument::<&std::fs::File>()), Ending::Untried(Obstacle::NoArgument));
        assert_eq!(obstacle(&|| _ = pinned.exclusive()), Ending::Untried(Obstacle::CannotMove));
        assert_eq!(obstacle(&|| _ = Inputs::new("", &arguments).exclusive()), Ending::Untried(Obstacle::CannotMove));
    }

    #[test]
    fn a_formatting_trait_gives_its_text() {
        assert_eq!(Inputs::new(&255, &Arguments::default()).formatted(fmt::LowerHex::fmt), Ok("ff".to_owned()));
    }
}
