//! Runs the user's code, and says how it ended if it did not return.

use crate::detect::shortened;
use ctxcov_protocol::hunt::{Ending, Fatal, Obstacle, Panic};
use ctxcov_runtime::hunting::RanAway;
use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    /// The file and line of the latest panic.
    static PANIC_PLACE: Cell<Option<(String, u32)>> = const { Cell::new(None) };
}

pub fn run(work: &mut dyn FnMut()) -> Result<(), Ending> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| ending_of(&*payload))
}

/// Leaves the [`run`] that this is called in.
pub fn give_up(obstacle: Obstacle) -> ! {
    panic::resume_unwind(Box::new(obstacle))
}

/// From now on a panic prints nothing, and [`run`] gives its place.
pub fn silence_panics() {
    // Dropping the test's own hook could run the user's code.
    std::mem::forget(panic::take_hook());
    panic::set_hook(Box::new(|info| {
        PANIC_PLACE.set(info.location().map(|place| (place.file().to_owned(), place.line())));
    }));
}

fn ending_of(payload: &(dyn Any + Send)) -> Ending {
    if let Some(obstacle) = payload.downcast_ref::<Obstacle>() {
        return Ending::Untried(*obstacle);
    }
    if payload.is::<RanAway>() {
        return Ending::Fatal(Fatal::RanAway);
    }
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a value that is no text");
    let (file, line) = PANIC_PLACE.take().unwrap_or_default();
    Ending::Panicked(Panic { message: shortened(message, 300), file, line })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_unwind_is_told_apart() {
        let number = 3;
        let panicked = |message: &str| Err(Ending::Panicked(Panic { message: message.into(), ..Panic::default() }));
        assert_eq!(run(&mut || {}), Ok(()));
        assert_eq!(run(&mut || panic!("plain")), panicked("plain"));
        assert_eq!(run(&mut || panic!("number {number}")), panicked("number 3"));
        assert_eq!(run(&mut || give_up(Obstacle::NoArgument)), Err(Ending::Untried(Obstacle::NoArgument)));
        assert_eq!(run(&mut || panic::resume_unwind(Box::new(RanAway))), Err(Ending::Fatal(Fatal::RanAway)));
    }
}
