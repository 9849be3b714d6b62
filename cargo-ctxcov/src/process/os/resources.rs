//! How much memory, time and descriptors processes use, and may use.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::sync::LazyLock;
use std::time::Duration;

/// The limit that `ulimit -n` shows, capped at `i32::MAX`.
pub fn max_open_files() -> i32 {
    static LIMIT: LazyLock<i32> = LazyLock::new(|| {
        let limit = getrlimit(Resource::Nofile).current;
        limit.and_then(|limit| limit.try_into().ok()).unwrap_or(i32::MAX)
    });
    *LIMIT
}

/// Gives the main thread of each later child `factor` times the stack, or as much as the system allows.
pub fn enlarge_main_stacks(factor: u64) {
    // If this fails, the children keep the stack that they would have had under cargo.
    let _ = setrlimit(Resource::Stack, multiplied(getrlimit(Resource::Stack), factor));
}

/// Multiplies the soft limit, up to the hard one. In an `Rlimit`, `None` means unlimited.
fn multiplied(limit: Rlimit, factor: u64) -> Rlimit {
    let wanted = limit.current.and_then(|current| current.checked_mul(factor));
    Rlimit { current: [wanted, limit.maximum].into_iter().flatten().min(), ..limit }
}

/// The machine's memory, in bytes.
#[cfg(target_os = "linux")]
#[allow(clippy::useless_conversion, reason = "`totalram` has 32 bits on some targets")]
pub fn physical_memory() -> u64 {
    let system = rustix::system::sysinfo();
    u64::from(system.totalram).saturating_mul(system.mem_unit.into())
}

/// The machine's memory, in bytes. If the system does not say, `u64::MAX`.
#[cfg(not(target_os = "linux"))]
pub fn physical_memory() -> u64 {
    // rustix has no `sysconf`, and `sysinfo` only on Linux.
    // SAFETY: the call takes no pointer, and returns -1 for a name that it does not know.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    u64::try_from(pages).unwrap_or(u64::MAX).saturating_mul(rustix::param::page_size() as u64)
}

/// The resident memory of a process and of each of its descendants, in bytes.
///
/// Address space is not used as the measure, since correct programs may reserve terabytes of it.
#[cfg(target_os = "linux")]
pub fn resident_memories(id: u32) -> Vec<u64> {
    let mut memories: Vec<_> = children_of(id).into_iter().flat_map(resident_memories).collect();
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
    let field = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    memories.push(parse_kibibytes(field.unwrap_or_default().trim_end_matches("kB")));
    memories
}

/// The children of a process. Linux lists each child under the thread that started it, so all threads are read.
#[cfg(target_os = "linux")]
pub(super) fn children_of(id: u32) -> Vec<u32> {
    let Ok(threads) = std::fs::read_dir(format!("/proc/{id}/task")) else { return Vec::new() };
    let mut children = Vec::new();
    for thread in threads.flatten() {
        let list = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children.extend(list.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
    }
    children
}

/// The resident memory of a process, in bytes. Its descendants are not counted on this system.
#[cfg(not(target_os = "linux"))]
pub fn resident_memories(id: u32) -> Vec<u64> {
    let output = std::process::Command::new("ps").args(["-o", "rss=", "-p", &id.to_string()]).output();
    let stdout = output.map(|output| output.stdout).unwrap_or_default();
    vec![parse_kibibytes(&String::from_utf8_lossy(&stdout))]
}

/// Converts a number of kibibytes to bytes. The text is empty for a process that has ended, which gives zero.
fn parse_kibibytes(text: &str) -> u64 {
    text.trim().parse::<u64>().unwrap_or(0) * 1024
}

/// The processor time that this process has used, and its peak resident memory in bytes.
pub fn own_usage() -> (Duration, u64) {
    let usage = resource_usage(libc::RUSAGE_SELF);
    (duration(usage.ru_utime) + duration(usage.ru_stime), peak_memory_bytes(&usage))
}

/// The highest peak of resident memory among the children that have been reaped, in bytes.
pub fn peak_memory_of_children() -> u64 {
    peak_memory_bytes(&resource_usage(libc::RUSAGE_CHILDREN))
}

/// Uses libc, since rustix has no `getrusage`.
fn resource_usage(whose: libc::c_int) -> libc::rusage {
    // SAFETY: `rusage` has only integers, so all zeros is a valid value.
    let mut usage = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is to a whole `rusage`, which the call writes and does not keep.
    unsafe { libc::getrusage(whose, &mut usage) };
    usage
}

fn duration(time: libc::timeval) -> Duration {
    let seconds = Duration::from_secs(time.tv_sec.try_into().unwrap_or(0));
    seconds + Duration::from_micros(time.tv_usec.try_into().unwrap_or(0))
}

fn peak_memory_bytes(usage: &libc::rusage) -> u64 {
    // Apple's systems count bytes, and all others kibibytes.
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    u64::try_from(usage.ru_maxrss).unwrap_or(0) * unit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_grows_no_further_than_its_maximum() {
        let table = [
            (Some(8), None, Some(32)),
            (Some(8), Some(64), Some(32)),
            (Some(8), Some(20), Some(20)),
            (Some(u64::MAX / 2), None, None),
            (None, None, None),
        ];
        for (current, maximum, expected) in table {
            assert_eq!(multiplied(Rlimit { current, maximum }, 4), Rlimit { current: expected, maximum });
        }
    }

    #[test]
    fn the_limit_on_open_files_is_the_shells() {
        let output = std::process::Command::new("sh").args(["-c", "ulimit -n"]).output().unwrap();
        let limit = String::from_utf8(output.stdout).unwrap().trim().parse().unwrap_or(i32::MAX);
        assert_eq!(max_open_files(), limit);
    }

    /// Any process takes more than 256 KiB, so a figure in kibibytes or pages would fall below the range.
    #[test]
    fn memory_is_counted_in_bytes() {
        let plausible = 256 << 10..physical_memory();
        std::process::Command::new("true").status().unwrap();
        assert!(plausible.contains(&peak_memory_of_children()));
        let (_, own_peak) = own_usage();
        assert!(plausible.contains(&own_peak));
        assert!(plausible.contains(resident_memories(std::process::id()).last().unwrap()));
    }
}
