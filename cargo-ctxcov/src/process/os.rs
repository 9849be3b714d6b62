//! All that depends on the operating system.

use ctxcov_runtime::map;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::Duration;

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

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

pub fn name_process(command: &mut Command, name: &str) {
    command.arg0(name);
}

/// Becomes `command`. It returns only if that cannot start.
pub fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}

fn limit_on(resource: LimitName) -> libc::rlimit {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call only writes to `limit`.
    unsafe { libc::getrlimit(resource, &mut limit) };
    limit
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
type LimitName = libc::__rlimit_resource_t;
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
type LimitName = libc::c_int;

/// What `ulimit -n` says.
pub fn most_open_files() -> i32 {
    static LIMIT: LazyLock<i32> =
        LazyLock::new(|| limit_on(libc::RLIMIT_NOFILE).rlim_cur.try_into().unwrap_or(i32::MAX));
    *LIMIT
}

fn hit_map_descriptor() -> i32 {
    map::descriptor(most_open_files())
}

/// Gives the main thread of each child `factor` times the stack, or as much as the system allows.
pub fn enlarge_main_stacks(factor: u64) {
    let mut limit = limit_on(libc::RLIMIT_STACK);
    limit.rlim_cur = limit.rlim_cur.saturating_mul(factor as libc::rlim_t).min(limit.rlim_max);
    // SAFETY: the call only reads `limit`.
    unsafe { libc::setrlimit(libc::RLIMIT_STACK, &limit) };
}

/// In bytes.
pub fn physical_memory() -> u64 {
    // SAFETY: the calls touch no memory.
    let [pages, page_size] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    (pages as u64).saturating_mul(page_size as u64)
}

/// Tells whether a file was written or replaced. Unlike the time of modification, no program can set it back.
pub fn change_stamp(metadata: &fs::Metadata) -> (i64, i64, u64) {
    (metadata.ctime(), metadata.ctime_nsec(), metadata.ino())
}

/// Keeps any file that we open from getting the number that children find their hit map by.
pub fn reserve_hit_map_descriptor() -> io::Result<()> {
    let placeholder = File::open("/dev/null")?;
    // SAFETY: nothing in this process owns the descriptor that is replaced.
    checked(unsafe { libc::dup2(placeholder.as_raw_fd(), hit_map_descriptor()) })?;
    close_hit_map_on_exec()
}

fn close_hit_map_on_exec() -> io::Result<()> {
    // SAFETY: this only sets a flag on the reserved descriptor.
    checked(unsafe { libc::fcntl(hit_map_descriptor(), libc::F_SETFD, libc::FD_CLOEXEC) }).map(drop)
}

/// Starts the leader of a new process group. Calls with a hit map must not overlap any other call.
pub fn spawn_group(command: &mut Command, hit_map: Option<&File>) -> io::Result<Child> {
    command.process_group(0);
    let Some(hit_map) = hit_map else { return command.spawn() };
    // Doing this in the child would make std fork, which costs more than a small test does.
    // SAFETY: the descriptor that is replaced is reserved for this.
    checked(unsafe { libc::dup2(hit_map.as_raw_fd(), hit_map_descriptor()) })?;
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

/// The resident memory of a process and of each of its descendants, in bytes.
///
/// Address space would not do: sound programs reserve terabytes of it.
#[cfg(target_os = "linux")]
pub fn resident_memories(id: u32) -> Vec<u64> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse::<u64>().ok());
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    let children = children.split_whitespace().filter_map(|child| child.parse().ok());
    children.flat_map(resident_memories).chain([kibibytes.unwrap_or(0) * 1024]).collect()
}

/// The resident memory of a process alone, in bytes.
#[cfg(not(target_os = "linux"))]
pub fn resident_memories(id: u32) -> Vec<u64> {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &id.to_string()]).output();
    let kibibytes = output.ok().and_then(|output| String::from_utf8_lossy(&output.stdout).trim().parse::<u64>().ok());
    vec![kibibytes.unwrap_or(0) * 1024]
}

/// The processor time that this process has used, and its peak resident memory in bytes.
pub fn own_usage() -> (Duration, u64) {
    usage(libc::RUSAGE_SELF)
}

/// The most resident memory that any child which has ended had, in bytes.
pub fn peak_memory_of_children() -> u64 {
    usage(libc::RUSAGE_CHILDREN).1
}

fn usage(whose: libc::c_int) -> (Duration, u64) {
    // SAFETY: all zeros is a valid `rusage`, and the call only writes to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(whose, &mut usage);
        usage
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    (time(usage.ru_utime) + time(usage.ru_stime), usage.ru_maxrss as u64 * unit)
}

/// The processes that were started with `assignment` in their environment, or that hold a hit map of `owner`.
#[cfg(target_os = "linux")]
pub fn marked_processes(assignment: &str, owner: u32) -> Vec<u32> {
    let ids = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_marked = |id: &u32| {
        let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        let held = fs::read_link(format!("/proc/{id}/fd/{}", hit_map_descriptor())).unwrap_or_default();
        environment.split(|byte| *byte == 0).any(|variable| variable == assignment.as_bytes())
            || held.to_string_lossy().starts_with(&format!("/memfd:ctxcov-{owner} "))
    };
    ids.filter(|id| *id != owner).filter(is_marked).collect()
}

/// The processes that were started with `assignment` in their environment.
#[cfg(not(target_os = "linux"))]
pub fn marked_processes(assignment: &str, _: u32) -> Vec<u32> {
    let listing = Command::new("ps").args(["axeww", "-o", "pid=,command="]).output().map(|output| output.stdout);
    let listing = String::from_utf8_lossy(&listing.unwrap_or_default()).into_owned();
    let marked = listing.lines().filter(|line| line.split_whitespace().any(|word| word == assignment));
    marked.filter_map(|line| line.split_whitespace().next()?.parse().ok()).collect()
}

/// Whether a path is in one of the folders through which the system shows its own state.
pub fn is_virtual(path: &Path) -> bool {
    ["/proc", "/dev", "/sys"].iter().any(|folder| path.starts_with(folder))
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
        let name = std::ffi::CString::new(format!("ctxcov-{}", std::process::id()))?;
        // SAFETY: the name ends in a zero byte, and the new descriptor has no other owner.
        let file = unsafe { File::from_raw_fd(checked(libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC))?) };
        let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into();
        Ok(Self { file, path })
    }

    /// Gives back the memory of some bytes that nobody will read. A writer may go on meanwhile.
    #[cfg(target_os = "linux")]
    pub fn discard(&self, bytes: std::ops::Range<u64>) {
        let (mode, length) = (libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE, bytes.end - bytes.start);
        // SAFETY: the call touches no memory of this process.
        unsafe { libc::fallocate(self.file.as_raw_fd(), mode, bytes.start as libc::off_t, length as libc::off_t) };
    }

    /// The file is on disk, and goes when the test has ended.
    #[cfg(not(target_os = "linux"))]
    pub fn discard(&self, _: std::ops::Range<u64>) {}

    #[cfg(not(target_os = "linux"))]
    pub fn new() -> io::Result<Self> {
        let (file, removal) = tempfile::NamedTempFile::new()?.into_parts();
        Ok(Self { file, path: removal.to_path_buf(), _removal: removal })
    }
}
