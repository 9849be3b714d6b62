//! Reads from Linux whether a process sleeps, and whether anything can wake it. Elsewhere no process counts as asleep.

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod linux;

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub use linux::{is_asleep, sleeps_for_at_least};

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
pub fn is_asleep(_id: u32) -> bool {
    false
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
pub fn sleeps_for_at_least(_id: u32, _duration: std::time::Duration, _has_own_sockets: bool) -> bool {
    false
}
