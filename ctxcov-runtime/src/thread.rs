//! The role of the running thread, and whether its probes count.

use crate::current;
use crate::map::{Role, StartOrder};
use std::cell::Cell;
use std::io::Write;
use std::thread::ThreadId;

/// The thread has run no probe yet.
const UNKNOWN: u64 = 0;
/// The thread's probes do not count. Ids of texts are odd, so no role has this value.
const MUTED: u64 = 2;
const MAX_ROLE_BYTES: usize = 1024;

thread_local! {
    /// The id of the role's text. It has no destructor, so it can be read while other thread-locals are dropped.
    static ROLE: Cell<u64> = const { Cell::new(UNKNOWN) };
}

/// This thread's role, or `None` while it is muted. An unnamed thread's role is the `function` and `slot` of the first
/// probe that calls this.
#[inline]
pub(crate) fn role(function: u64, slot: u32) -> Option<u64> {
    match ROLE.get() {
        UNKNOWN => record_role(function, slot),
        MUTED => None,
        role => Some(role),
    }
}

pub(crate) fn is_muted() -> bool {
    ROLE.get() == MUTED
}

#[cold]
fn record_role(function: u64, slot: u32) -> Option<u64> {
    // Mute first, since `thread::current` may call an allocator that has probes. Outside a test, the
    // thread stays muted.
    ROLE.set(MUTED);
    current::header()?;
    let thread = std::thread::current();
    let role = match thread.name() {
        Some(name) => Role::Named { name, order: start_order(thread.id()) },
        None => Role::Unnamed { function, slot },
    };
    let mut buffer = [0; MAX_ROLE_BYTES];
    let mut free = &mut buffer[..];
    // A name that does not fit is cut short.
    role.write(&mut free).ok();
    let length = MAX_ROLE_BYTES - free.len();
    let id = current::intern(0, &buffer[..length]);
    ROLE.set(id);
    Some(id)
}

/// Reads the thread's number from its `Debug` text, which is the only way on stable Rust.
fn start_order(id: ThreadId) -> StartOrder {
    let mut text = [0; 32];
    write!(&mut text[..], "{id:?}").ok();
    if text.starts_with(b"ThreadId(1)") {
        StartOrder::First
    } else if text.starts_with(b"ThreadId(2)") {
        StartOrder::Second
    } else {
        StartOrder::Later
    }
}

/// Keeps this thread's probes from counting until it is dropped.
pub struct MuteGuard {
    role: u64,
}

impl MuteGuard {
    /// `None` if the thread is muted already.
    pub fn new() -> Option<Self> {
        let role = ROLE.replace(MUTED);
        (role != MUTED).then(|| Self { role })
    }
}

impl Drop for MuteGuard {
    fn drop(&mut self) {
        ROLE.set(self.role);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::Instructions;
    use crate::test_map::TestMap;

    /// The text of the role of a new thread whose first probe is slot 3 of function 9.
    fn role_text(thread: std::thread::Builder) -> &'static str {
        let in_thread = || {
            let map = TestMap::attached(&Instructions::default());
            let first = role(9, 3).unwrap();
            assert_eq!(role(10, 0), Some(first));
            map.text(first)
        };
        thread.spawn(in_thread).unwrap().join().unwrap()
    }

    #[test]
    fn a_role_is_the_threads_name_or_else_its_first_probe() {
        let named = role_text(std::thread::Builder::new().name("worker-12".to_owned()));
        assert!(matches!(Role::parse(named), Some(Role::Named { name: "worker-N", .. })), "{named:?}");
        let unnamed = role_text(std::thread::Builder::new());
        assert_eq!(Role::parse(unnamed), Some(Role::Unnamed { function: 9, slot: 3 }));
    }

    #[test]
    fn a_long_name_is_cut_short() {
        assert_eq!(role_text(std::thread::Builder::new().name("x".repeat(5000))).len(), MAX_ROLE_BYTES);
    }

    #[test]
    fn a_muted_thread_has_no_role_and_cannot_be_muted_again() {
        TestMap::attached(&Instructions::default());
        let outer = MuteGuard::new();
        assert!(outer.is_some());
        assert!(MuteGuard::new().is_none());
        assert_eq!(role(1, 0), None);
        drop(outer);
        assert!(role(1, 0).is_some());
    }
}
