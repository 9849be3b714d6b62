//! All that depends on the operating system.

use ctxcov_runtime::map;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

pub use std::os::unix::fs::FileExt;
pub use std::os::unix::net::{UnixListener as LocalListener, UnixStream as LocalStream};

fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Makes `link` point at `original`, unless it does already.
pub fn replace_link(original: &Path, link: &Path) -> io::Result<()> {
    match fs::read_link(link) {
        Ok(old) if old == original => return Ok(()),
        Ok(_) => fs::remove_file(link)?,
        Err(_) => {}
    }
    std::os::unix::fs::symlink(original, link)
}

pub fn name_process(command: &mut Command, name: &str) {
    command.arg0(name);
}

/// Becomes `command`. It returns only if that cannot start.
pub fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}

/// Keeps any file that we open from getting the number that children find their hit map by.
pub fn reserve_hit_map_descriptor() -> io::Result<()> {
    let placeholder = File::open("/dev/null")?;
    // SAFETY: nothing in this process owns the descriptor that is replaced.
    checked(unsafe { libc::dup2(placeholder.as_raw_fd(), map::DESCRIPTOR) })?;
    close_hit_map_on_exec()
}

fn close_hit_map_on_exec() -> io::Result<()> {
    // SAFETY: this only sets a flag on the reserved descriptor.
    checked(unsafe { libc::fcntl(map::DESCRIPTOR, libc::F_SETFD, libc::FD_CLOEXEC) }).map(drop)
}

/// Starts the leader of a new process group. Calls with a hit map must not overlap any other call.
pub fn spawn_group(command: &mut Command, hit_map: Option<&File>) -> io::Result<Child> {
    command.process_group(0);
    let Some(hit_map) = hit_map else { return command.spawn() };
    // Doing this in the child would make std fork, which costs more than a small test does.
    // SAFETY: the descriptor that is replaced is reserved for this.
    checked(unsafe { libc::dup2(hit_map.as_raw_fd(), map::DESCRIPTOR) })?;
    let child = command.spawn();
    close_hit_map_on_exec()?;
    child
}

/// Blocks until a child has ended, but does not reap it.
pub fn await_end(id: u32) {
    let mut details = std::mem::MaybeUninit::zeroed();
    // SAFETY: `details` has room for what the call writes.
    let mut wait =
        || checked(unsafe { libc::waitid(libc::P_PID, id, details.as_mut_ptr(), libc::WEXITED | libc::WNOWAIT) });
    while wait().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {}
}

pub fn kill_group(leader: u32) {
    // SAFETY: the calls touch no memory. The leader is not yet reaped, so the id names no stranger.
    unsafe {
        libc::killpg(leader as libc::pid_t, libc::SIGKILL);
        libc::kill(leader as libc::pid_t, libc::SIGKILL);
    }
}

/// Of a process and its descendants, in bytes. Address space would not do: sound programs reserve terabytes of it.
#[cfg(target_os = "linux")]
pub fn resident_memory(id: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse::<u64>().ok());
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    kibibytes.unwrap_or(0) * 1024
        + children.split_whitespace().filter_map(|child| child.parse().ok()).map(resident_memory).sum::<u64>()
}

/// Of a process alone, in bytes.
#[cfg(not(target_os = "linux"))]
pub fn resident_memory(id: u32) -> u64 {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &id.to_string()]).output();
    output.ok().and_then(|output| String::from_utf8_lossy(&output.stdout).trim().parse::<u64>().ok()).unwrap_or(0)
        * 1024
}

/// Calls `handler`, on a thread of its own, for each signal that asks this program to end.
pub fn on_termination(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || signals.forever().for_each(|_| handler()));
    Ok(())
}

/// A file that other processes can open by its path for as long as this lives.
pub struct SharedFile {
    pub file: File,
    pub path: PathBuf,
    #[cfg(not(target_os = "linux"))]
    _removal: tempfile::TempPath,
}

impl SharedFile {
    /// It is kept in memory, so that it is quick and nothing is left after SIGKILL.
    #[cfg(target_os = "linux")]
    pub fn new() -> io::Result<Self> {
        use std::os::fd::FromRawFd;
        // SAFETY: the name ends in a zero byte, and the new descriptor has no other owner.
        let file = unsafe { File::from_raw_fd(checked(libc::memfd_create(c"ctxcov".as_ptr(), libc::MFD_CLOEXEC))?) };
        let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into();
        Ok(Self { file, path })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn new() -> io::Result<Self> {
        let (file, removal) = tempfile::NamedTempFile::new()?.into_parts();
        Ok(Self { file, path: removal.to_path_buf(), _removal: removal })
    }
}
