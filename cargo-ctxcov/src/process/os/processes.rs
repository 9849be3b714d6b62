//! Starts, awaits, finds and kills processes. Processes are named by their ids, as std gives them.

use super::resources::max_open_files;
use rustix::io::{Errno, FdFlags, dup2, fcntl_dupfd_cloexec, fcntl_setfd, retry_on_intr};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Mutex, PoisonError};

/// The descriptor at which a test inherits its hit map. Locked during every spawn, so that no other child inherits it.
static HIT_MAP_DESCRIPTOR: Mutex<Option<OwnedFd>> = Mutex::new(None);

/// `None` for a number that is no process's id. To `kill`, zero and negative numbers mean many processes at once.
pub fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}

/// Sets the `argv[0]` of the new process.
pub fn name_process(command: &mut Command, name: &str) {
    command.arg0(name);
}

/// Replaces this process with `command`. Returns only if that cannot start.
pub fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}

/// The descriptor at which a test looks for its hit map.
pub fn hit_map_number() -> RawFd {
    ctxcov_runtime::map::descriptor(max_open_files())
}

/// Occupies the descriptor at which tests look for their hit map, so that no file that we open gets its number.
///
/// To be called once, before this program opens any file.
pub fn reserve_hit_map_descriptor() -> io::Result<()> {
    let number = hit_map_number();
    let placeholder = OwnedFd::from(File::open("/dev/null")?);
    let reserved = if placeholder.as_raw_fd() == number {
        placeholder
    } else {
        // The copy gets the lowest free number from `number` up.
        match fcntl_dupfd_cloexec(&placeholder, number) {
            Ok(copy) if copy.as_raw_fd() == number => copy,
            // The number is taken. This happens when a test that runs under ctxcov starts another ctxcov.
            Ok(_) | Err(Errno::MFILE) => {
                // SAFETY: the descriptor is open, or the copy would have got its number. This program has opened
                // no file but the placeholder, so the descriptor was inherited and nothing owns it.
                let mut inherited = unsafe { OwnedFd::from_raw_fd(number) };
                dup2(&placeholder, &mut inherited)?;
                fcntl_setfd(&inherited, FdFlags::CLOEXEC)?;
                inherited
            }
            Err(error) => return Err(error.into()),
        }
    };
    *HIT_MAP_DESCRIPTOR.lock().unwrap_or_else(PoisonError::into_inner) = Some(reserved);
    Ok(())
}

/// Starts the leader of a new process group. It inherits `hit_map`, if [`reserve_hit_map_descriptor`] was called.
pub fn spawn_group(command: &mut Command, hit_map: Option<&File>) -> io::Result<Child> {
    command.process_group(0);
    let mut reserved = HIT_MAP_DESCRIPTOR.lock().unwrap_or_else(PoisonError::into_inner);
    match hit_map.zip(reserved.as_mut()) {
        Some((hit_map, descriptor)) => spawn_with_file_at(command, hit_map, descriptor),
        None => command.spawn(),
    }
}

/// Starts a child that has `file` open under the number of `descriptor`.
///
/// The descriptor is set here in the parent. Doing that in the child, with `pre_exec`, would make std use `fork` in
/// place of `posix_spawn`, which takes longer than a small test does.
fn spawn_with_file_at(command: &mut Command, file: &File, descriptor: &mut OwnedFd) -> io::Result<Child> {
    // `dup2` also clears close-on-exec.
    dup2(file, descriptor)?;
    let child = command.spawn();
    fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
    child
}

/// Blocks until a child has ended.
pub fn wait_without_reaping(id: u32) {
    let Some(pid) = pid(id) else { return };
    // Any error but `EINTR` means that the child is reaped already.
    let _ = retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
}

/// Kills a process, and the group that it leads if it leads one. It is no error if they are gone already.
pub fn kill_group(leader: u32) {
    let Some(leader) = pid(leader) else { return };
    let _ = kill_process_group(leader, Signal::KILL);
    // The leader may have moved to another group.
    let _ = kill_process(leader, Signal::KILL);
}

/// The processes that were started with `assignment` in their environment, or that hold a hit map of `owner`.
#[cfg(target_os = "linux")]
pub fn marked_processes(assignment: &str, owner: u32) -> Vec<u32> {
    use std::fs;
    let has_variable = |id: u32| {
        let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        environment.split(|byte| *byte == 0).any(|variable| variable == assignment.as_bytes())
    };
    let hit_map_prefix = format!("/memfd:{} ", super::files::memfd_name(owner));
    let has_hit_map = |id: u32| {
        let file = fs::read_link(format!("/proc/{id}/fd/{}", hit_map_number())).unwrap_or_default();
        file.to_string_lossy().starts_with(&hit_map_prefix)
    };
    let Ok(entries) = fs::read_dir("/proc") else { return Vec::new() };
    let ids = entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter(|&id| id != owner && (has_variable(id) || has_hit_map(id))).collect()
}

/// The processes that were started with `assignment` in their environment.
#[cfg(not(target_os = "linux"))]
pub fn marked_processes(assignment: &str, _owner: u32) -> Vec<u32> {
    let Ok(output) = Command::new("ps").args(["axeww", "-o", "pid=,command="]).output() else { return Vec::new() };
    let listing = String::from_utf8_lossy(&output.stdout);
    let marked = listing.lines().filter(|line| line.split_whitespace().any(|word| word == assignment));
    marked.filter_map(|line| line.split_whitespace().next()?.parse().ok()).collect()
}

/// Calls `handler` for each signal that asks this program to end.
///
/// The handler runs on an ordinary thread, so it may take locks. Neither std nor rustix can set that up.
pub fn on_termination(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || {
        for _ in signals.forever() {
            handler();
        }
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::Stdio;

    #[test]
    fn a_number_that_would_name_many_processes_is_no_id() {
        assert_eq!([0, 7, u32::MAX].map(pid), [None, Pid::from_raw(7), None]);
    }

    #[test]
    fn a_child_inherits_a_file_and_later_children_do_not() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "hits").unwrap();
        let mut descriptor = OwnedFd::from(File::open("/dev/null").unwrap());
        let mut command = Command::new("cat");
        command.arg(format!("/dev/fd/{}", descriptor.as_raw_fd())).stdout(Stdio::piped());

        let child = spawn_with_file_at(&mut command, file.as_file(), &mut descriptor).unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, b"hits");
        assert_eq!(rustix::io::fcntl_getfd(&descriptor), Ok(FdFlags::CLOEXEC));
    }
}
