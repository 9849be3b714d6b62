//! Keeps track of the methods that a thread is in. It never allocates, since an allocator's methods call it too.

use ctxcov_protocol::ids::ImplId;
use std::any::type_name;
use std::cell::{Cell, RefCell};

/// With more types than this on the stack at once, the innermost offer no object.
const MAX_ACTIVE_TYPES: usize = 24;
const MAX_ENTERED_IMPLS: usize = 16;

thread_local! {
    /// The types that have a method on this thread's stack, and then `None`.
    static ACTIVE_TYPES: [Cell<Option<&'static str>>; MAX_ACTIVE_TYPES] =
        const { [const { Cell::new(None) }; MAX_ACTIVE_TYPES] };
    /// `None` outside a trial.
    static SEEN: RefCell<Option<Seen>> = const { RefCell::new(None) };
}

/// What ran in a trial.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    /// The ids of impls of standard traits, and then zeros.
    impls: [u64; MAX_ENTERED_IMPLS],
    pub has_test_impl: bool,
}

/// Lives for as long as a method runs.
pub struct Entered {
    /// An index into the active types. `None` if another method of the type was running already.
    slot: Option<usize>,
}

impl Entered {
    /// Inside another of its methods, an object may be halfway through a change, and so in no state that a user sees.
    pub fn is_outermost(&self) -> bool {
        self.slot.is_some()
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        if let Some(slot) = self.slot {
            ACTIVE_TYPES.with(|types| types[slot].set(None));
        }
    }
}

/// Enters a method of `T`. `standard_impl` is the id of the method's impl if that is of a standard trait, or else zero.
#[inline(always)]
pub fn enter<T: ?Sized>(standard_impl: u64) -> Entered {
    enter_type(type_name::<T>(), standard_impl)
}

#[inline(never)]
fn enter_type(name: &'static str, standard_impl: u64) -> Entered {
    if standard_impl != 0 {
        note_in_trial(|seen| seen.add_impl(standard_impl));
    }
    ACTIVE_TYPES.with(|types| {
        let own_or_free = types.iter().position(|active| active.get().is_none_or(|active| active == name));
        let slot = own_or_free.filter(|slot| types[*slot].replace(Some(name)).is_none());
        Entered { slot }
    })
}

/// Enters a method of an impl of a standard trait in test code.
#[inline(never)]
pub fn enter_test_impl() {
    note_in_trial(|seen| seen.has_test_impl = true);
}

fn note_in_trial(note: impl FnOnce(&mut Seen)) {
    SEEN.with_borrow_mut(|seen| seen.as_mut().map(note));
}

/// Starts to note what runs on this thread.
pub fn start_trial() {
    SEEN.set(Some(Seen::default()));
}

/// What has run since [`start_trial`].
pub fn seen() -> Seen {
    SEEN.with_borrow(|seen| seen.unwrap_or_default())
}

impl Seen {
    fn add_impl(&mut self, id: u64) {
        if let Some(slot) = self.impls.iter_mut().find(|slot| [0, id].contains(slot)) {
            *slot = id;
        }
    }

    pub fn impls(&self) -> Vec<ImplId> {
        self.impls.iter().take_while(|id| **id != 0).map(|id| ImplId(*id)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_method_of_each_type_on_the_stack_is_outermost() {
        let outer = enter::<u8>(0);
        let of_other_type = enter::<u16>(0);
        assert!(outer.is_outermost() && of_other_type.is_outermost());
        assert!(!enter::<u8>(0).is_outermost());
        assert!(!enter::<u8>(0).is_outermost());
        drop((of_other_type, outer));
        assert!(enter::<u8>(0).is_outermost());
    }

    #[test]
    fn a_trial_sees_each_impl_once_and_nothing_from_before_it() {
        enter::<u8>(5);
        enter_test_impl();
        start_trial();
        for id in [7, 0, 6, 7] {
            enter::<u8>(id);
        }
        assert_eq!(seen().impls(), [ImplId(7), ImplId(6)]);
        assert!(!seen().has_test_impl);
        enter_test_impl();
        assert!(seen().has_test_impl);
    }
}
