//! Finds the hit map on Unix. It declares the few C functions that it needs, since this crate has no dependencies.

use crate::map::{self, CAPACITY, MAGIC, PATH_VARIABLE};
use crate::table::Mapping;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{self, NonNull};

// `off_t` has 64 bits everywhere but in the 32-bit versions of glibc, uClibc and Android's libc. Those have the same
// functions with a 64-bit offset under other names.
unsafe extern "C" {
    #[cfg_attr(
        all(target_pointer_width = "32", any(target_env = "gnu", target_env = "uclibc", target_os = "android")),
        link_name = "pread64"
    )]
    fn pread(descriptor: c_int, buffer: *mut c_void, size: usize, offset: i64) -> isize;
    #[cfg_attr(
        all(target_pointer_width = "32", any(target_env = "gnu", target_env = "uclibc", target_os = "android")),
        link_name = "mmap64"
    )]
    fn mmap(at: *mut c_void, size: usize, access: c_int, flags: c_int, descriptor: c_int, offset: i64) -> *mut c_void;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn close(descriptor: c_int) -> c_int;
    safe fn getdtablesize() -> c_int;
    safe fn kill(process: i32, signal: c_int) -> c_int;
}

// These have the same values on Linux, macOS, the BSDs and illumos.
const O_RDWR: c_int = 2;
const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;
const MAP_FAILED: isize = -1;
const SIGKILL: c_int = 9;

/// Maps the running test's hit map for the rest of the process, if there is one.
///
/// There are two ways to the map, since a child may have lost either its descriptors or its environment. The inherited
/// descriptor is tried first, so that the environment is seldom read.
pub(crate) fn open_map() -> Option<Mapping> {
    map_descriptor(map::descriptor(getdtablesize())).or_else(map_path_in_environment)
}

/// `None` unless `descriptor` is open on a hit map.
fn map_descriptor(descriptor: c_int) -> Option<Mapping> {
    let mut magic = [0; MAGIC.len()];
    // SAFETY: the buffer has the size given. If the descriptor is the test's own, `pread` does not move its offset.
    unsafe { pread(descriptor, magic.as_mut_ptr().cast(), magic.len(), 0) };
    if magic != MAGIC {
        return None;
    }
    // SAFETY: the kernel chooses the address, so the mapping overlaps no memory in use.
    let start = unsafe { mmap(ptr::null_mut(), CAPACITY, PROT_READ_WRITE, MAP_SHARED, descriptor, 0) };
    let start = NonNull::new(start).filter(|_| start as isize != MAP_FAILED)?;
    // SAFETY: the magic shows a file that the subcommand made, with `CAPACITY` bytes. Pages are aligned, and these are
    // never unmapped.
    Some(unsafe { Mapping::new(start.cast()) })
}

fn map_path(path: &CStr) -> Option<Mapping> {
    // SAFETY: a `CStr` ends in a zero byte.
    let descriptor = unsafe { open(path.as_ptr(), O_RDWR) };
    if descriptor < 0 {
        return None;
    }
    let mapping = map_descriptor(descriptor);
    // SAFETY: the descriptor was opened above, and a mapping does not need it.
    unsafe { close(descriptor) };
    mapping
}

/// The version for the copy of this crate that holds the probes. It avoids `std::env::var_os`, which would call the
/// user's allocator, and that may have probes.
#[cfg(ctxcov_toolkit)]
fn map_path_in_environment() -> Option<Mapping> {
    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
    }
    // SAFETY: `getenv` races only with a change to the environment. `BEFORE_MAIN` opens the map, so this runs while the
    // program is loaded, before the test starts a thread. A library that is loaded later is covered by the contract of
    // `set_var`: its caller promises that no C code reads the environment meanwhile.
    let path = unsafe {
        let path = NonNull::new(getenv(PATH_VARIABLE.as_ptr()).cast_mut())?;
        CStr::from_ptr(path.as_ptr())
    };
    map_path(path)
}

/// The version for the copy of this crate that `explore` uses. It runs among the test's threads, so it reads the
/// environment under the standard library's lock.
#[cfg(not(ctxcov_toolkit))]
fn map_path_in_environment() -> Option<Mapping> {
    let path = std::env::var_os(PATH_VARIABLE.to_str().ok()?)?;
    map_path(&std::ffi::CString::new(path.into_encoded_bytes()).ok()?)
}

/// Ends the test and its children at once. A panic could be caught, and an abort might write a core file.
pub(crate) fn kill_process_group() -> ! {
    kill(0, SIGKILL);
    std::process::abort()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ffi::CString;
    use std::sync::atomic::Ordering::Relaxed;

    /// Maps a file of a hit map's size that starts with `header`.
    fn map_file(name: &str, header: &[u8]) -> Option<Mapping> {
        let path = std::env::temp_dir().join(format!("ctxcov-{name}-{}", std::process::id()));
        std::fs::write(&path, header).unwrap();
        std::fs::File::options().write(true).open(&path).unwrap().set_len(CAPACITY as u64).unwrap();
        let mapping = map_path(&CString::new(path.as_os_str().as_encoded_bytes()).unwrap());
        std::fs::remove_file(path).unwrap();
        mapping
    }

    #[test]
    fn a_hit_map_is_mapped_with_its_header() {
        let header = map::new_header(&map::Instructions { max_turns: Some(77), ..Default::default() });
        let mapping = map_file("map", &header).unwrap();
        assert_eq!(mapping.header().max_turns.load(Relaxed), 77);
    }

    #[test]
    fn no_other_file_is_mapped() {
        assert!(map_file("other", b"ctxcov\0\x01").is_none());
        assert!(map_path(c"/no/such/file").is_none());
        assert!(map_descriptor(-1).is_none());
    }
}
