//! Links, permissions, and files that are shared with other processes.

use std::fs::{self, File, Permissions};
use std::io;
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Makes `link` a symbolic link to `original`, unless it is one already.
pub fn replace_link(original: &Path, link: &Path) -> io::Result<()> {
    match fs::read_link(link) {
        Ok(old) if old == original => return Ok(()),
        Ok(_) => fs::remove_file(link)?,
        Err(_) => {}
    }
    std::os::unix::fs::symlink(original, link)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// A value that changes whenever the file is written or replaced: its `ctime`, in seconds and nanoseconds, and its
/// inode. A program can set a file's modification time back, but not its `ctime` or inode.
pub fn change_stamp(metadata: &fs::Metadata) -> (i64, i64, u64) {
    (metadata.ctime(), metadata.ctime_nsec(), metadata.ino())
}

/// Whether a path is in one of the folders through which the system shows its own state.
pub fn is_virtual(path: &Path) -> bool {
    ["/proc", "/dev", "/sys"].iter().any(|folder| path.starts_with(folder))
}

/// Waits until `source` can be read or is closed, but for no longer than `timeout`.
pub fn is_readable_within(source: impl AsFd, timeout: Duration) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let start = Instant::now();
    // A signal may end the wait early.
    loop {
        // A time that is too long for a `Timespec` gives `None`, which waits for ever.
        let time_left = Timespec::try_from(timeout.saturating_sub(start.elapsed())).ok();
        let ready_count = poll(&mut [PollFd::new(&source, PollFlags::IN)], time_left.as_ref());
        let is_readable = ready_count == Ok(1);
        if is_readable || start.elapsed() >= timeout {
            return is_readable;
        }
    }
}

/// A temporary file that other processes can open by its path, until this is dropped.
pub struct SharedFile {
    pub file: File,
    pub path: PathBuf,
    #[cfg(not(target_os = "linux"))]
    _removal: tempfile::TempPath,
}

/// The name that the shared files of the process `owner` have in `/proc`.
#[cfg(target_os = "linux")]
pub(super) fn memfd_name(owner: u32) -> String {
    format!("ctxcov-{owner}")
}

#[cfg(target_os = "linux")]
impl SharedFile {
    /// The file is kept in memory, which is quick and leaves nothing behind after SIGKILL.
    pub fn new() -> io::Result<Self> {
        use rustix::fs::{MemfdFlags, memfd_create};
        use std::os::fd::AsRawFd;
        let owner = std::process::id();
        let file = File::from(memfd_create(memfd_name(owner), MemfdFlags::CLOEXEC)?);
        let path = format!("/proc/{owner}/fd/{}", file.as_raw_fd()).into();
        Ok(Self { file, path })
    }

    /// Frees the memory of bytes that nobody will read. The length stays, so a writer may go on meanwhile.
    pub fn discard(&self, bytes: Range<u64>) {
        use rustix::fs::{FallocateFlags, fallocate};
        let mode = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        // A failure costs only memory.
        let _ = fallocate(&self.file, mode, bytes.start, bytes.end - bytes.start);
    }
}

#[cfg(not(target_os = "linux"))]
impl SharedFile {
    pub fn new() -> io::Result<Self> {
        let (file, removal) = tempfile::NamedTempFile::new()?.into_parts();
        Ok(Self { file, path: removal.to_path_buf(), _removal: removal })
    }

    /// Does nothing: the file is on disk, and is removed when the test has ended.
    pub fn discard(&self, _bytes: Range<u64>) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_replaced_and_a_file_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        for original in ["one", "one", "two"].map(Path::new) {
            replace_link(original, &link).unwrap();
            assert_eq!(link.read_link().unwrap(), original);
        }
        let file = folder.path().join("file");
        fs::write(&file, "").unwrap();
        assert_eq!(replace_link(&link, &file).unwrap_err().kind(), io::ErrorKind::AlreadyExists);
    }

    #[test]
    fn everyone_may_run_an_executable() {
        let file = tempfile::NamedTempFile::new().unwrap();
        make_executable(file.path()).unwrap();
        assert_eq!(file.path().metadata().unwrap().mode() & 0o777, 0o755);
    }

    #[test]
    fn a_file_that_is_replaced_has_another_stamp() {
        let old = tempfile::NamedTempFile::new().unwrap();
        let stamp = || change_stamp(&old.path().metadata().unwrap());
        let before = stamp();
        assert_eq!(stamp(), before);
        tempfile::NamedTempFile::new().unwrap().persist(old.path()).unwrap();
        assert_ne!(stamp(), before);
    }

    #[test]
    fn only_the_systems_own_folders_are_virtual() {
        assert_eq!(
            ["/proc/1", "/dev", "/devices", "/a/sys"].map(Path::new).map(is_virtual),
            [true, true, false, false]
        );
    }
}
