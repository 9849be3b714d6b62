//! All that depends on the operating system: finding the hit map.

/// Maps the running test's hit map for the rest of the process, if there is one.
#[cfg(unix)]
pub(crate) fn attach() -> Option<*mut u8> {
    use crate::map::{CAPACITY, DESCRIPTOR, MAGIC, PATH_VARIABLE};
    use std::ffi::{c_char, c_int, c_long, c_void};

    // The standard library's versions allocate, or lock the environment.
    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
        fn open(path: *const c_char, flags: c_int, ...) -> c_int;
        fn close(descriptor: c_int) -> c_int;
        fn pread(descriptor: c_int, buffer: *mut c_void, size: usize, offset: c_long) -> isize;
        fn mmap(
            address: *mut c_void,
            size: usize,
            access: c_int,
            flags: c_int,
            descriptor: c_int,
            offset: c_long,
        ) -> *mut c_void;
    }
    const O_RDWR: c_int = 2;
    const PROT_READ_WRITE: c_int = 3;
    const MAP_SHARED: c_int = 1;

    let map = |descriptor| {
        let mut magic = [0; 8];
        // SAFETY: the buffer has the size given, and a new mapping overlaps no memory in use.
        let start = unsafe {
            pread(descriptor, magic.as_mut_ptr().cast(), magic.len(), 0);
            if magic != MAGIC {
                return None;
            }
            mmap(std::ptr::null_mut(), CAPACITY, PROT_READ_WRITE, MAP_SHARED, descriptor, 0)
        };
        (start as isize != -1).then_some(start.cast())
    };
    // SAFETY: both strings end in a zero byte, and only the descriptor opened here is closed.
    let by_path = unsafe {
        let path = getenv(PATH_VARIABLE.as_ptr());
        let descriptor = if path.is_null() { -1 } else { open(path, O_RDWR) };
        (descriptor >= 0).then(|| (map(descriptor), close(descriptor)).0).flatten()
    };
    by_path.or_else(|| map(DESCRIPTOR))
}

#[cfg(not(unix))]
pub(crate) fn attach() -> Option<*mut u8> {
    None
}

/// Ends the test and its children at once. A panic could be caught, and an abort might write a core file.
pub(crate) fn kill_group() -> ! {
    #[cfg(unix)]
    {
        unsafe extern "C" {
            safe fn kill(process: std::ffi::c_int, signal: std::ffi::c_int) -> std::ffi::c_int;
        }
        const SIGKILL: std::ffi::c_int = 9;
        kill(0, SIGKILL);
    }
    std::process::abort()
}
