//! The role of the running thread, and whether its probes count.

use crate::{map, table};
use std::cell::Cell;
use std::io::Write;

const UNKNOWN: u64 = 0;
/// Ids of texts are odd, so no role has this value.
const MUTED: u64 = 2;
const LONGEST_ROLE: usize = 1024;

thread_local! {
    // It has no destructor, so it still answers while other thread-locals are dropped.
    static ROLE: Cell<u64> = const { Cell::new(UNKNOWN) };
}

/// This thread's role, or nothing while it is muted. An unnamed thread is named for its first probe.
#[inline]
pub(crate) fn role(function: u64, slot: u32) -> Option<u64> {
    match ROLE.get() {
        UNKNOWN => learn_role(function, slot),
        MUTED => None,
        role => Some(role),
    }
}

pub(crate) fn is_muted() -> bool {
    ROLE.get() == MUTED
}

#[cold]
fn learn_role(function: u64, slot: u32) -> Option<u64> {
    ROLE.set(MUTED);
    table::header()?;
    let mut buffer = [0; LONGEST_ROLE];
    let mut free = &mut buffer[..];
    // A name that does not fit is cut short.
    let thread = std::thread::current();
    let _ = match thread.name() {
        Some(name) => {
            rank_mark(thread.id()).into_iter().chain(without_numbers(name)).try_for_each(|byte| free.write_all(&[byte]))
        }
        None => write!(free, "{}{function} {slot}", map::UNNAMED_ROLE),
    };
    let length = LONGEST_ROLE - free.len();
    let role = table::intern(0, &buffer[..length]);
    ROLE.set(role);
    Some(role)
}

/// A spawned thread may have any name, but it is not the one that libtest starts first.
fn rank_mark(id: std::thread::ThreadId) -> Option<u8> {
    let mut text = [0; 32];
    write!(&mut text[..], "{id:?}").ok()?;
    [b"ThreadId(1)", b"ThreadId(2)"]
        .iter()
        .position(|early| text.starts_with(*early))
        .map(|rank| map::FIRST_THREADS[rank] as u8)
}

/// The bytes of `name`, with each run of digits as `N`.
pub fn without_numbers(name: &str) -> impl Iterator<Item = u8> {
    let runs = name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit());
    runs.map(|run| if run[0].is_ascii_digit() { b'N' } else { run[0] })
}

/// Keeps this thread's probes from counting until it is dropped.
pub(crate) struct Muted(u64);

impl Muted {
    /// Gives nothing if the thread is muted already.
    pub fn start() -> Option<Self> {
        let role = ROLE.replace(MUTED);
        (role != MUTED).then(|| Self(role))
    }
}

impl Drop for Muted {
    fn drop(&mut self) {
        ROLE.set(self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_of_digits_becomes_one_letter() {
        let role: Vec<u8> = without_numbers("pool-12-wörker3").collect();
        assert_eq!(role, "pool-N-wörkerN".as_bytes());
    }

    #[test]
    fn a_muted_thread_has_no_role_and_cannot_be_muted_again() {
        let outer = Muted::start();
        assert!(outer.is_some() && Muted::start().is_none());
        assert_eq!(role(1, 0), None);
        drop(outer);
        assert!(Muted::start().is_some());
    }
}
