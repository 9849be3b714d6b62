//! All that depends on the operating system: finding the hit map, and ending or confining a test.

/// Maps the running test's hit map for the rest of the process, if there is one.
#[cfg(unix)]
pub(crate) fn attach() -> Option<*mut u8> {
    use crate::map::{CAPACITY, MAGIC, PATH_VARIABLE, descriptor};
    use std::ffi::{c_char, c_int, c_long, c_void};

    // The standard library's versions allocate, or lock the environment.
    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
        fn open(path: *const c_char, flags: c_int, ...) -> c_int;
        fn close(descriptor: c_int) -> c_int;
        safe fn getdtablesize() -> c_int;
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
    by_path.or_else(|| map(descriptor(getdtablesize())))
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

/// Opens the map before `main`, so that a test which reaches no probe still shows that it has them.
///
/// A test that depends on this crate by itself has a second copy of it, which leaves this to the first.
#[cfg(all(unix, ctxcov_toolkit))]
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static AT_START: extern "C" fn() = {
    extern "C" fn start() {
        let Some(header) = crate::table::header() else { return };
        let was_opened = header.was_opened.swap(1, std::sync::atomic::Ordering::Relaxed) != 0;
        if header.filter_length > 0 && !was_opened {
            install_filter(&header.filter[..header.filter_length as usize]);
        }
    }
    start
};

/// A process that cannot install the filter ends as if the filter had stopped it.
#[cfg(all(unix, ctxcov_toolkit))]
fn install_filter(instructions: &[u64]) {
    #[cfg(target_os = "linux")]
    {
        use std::ffi::{c_int, c_ulong, c_ushort};
        #[repr(C)]
        struct Program(c_ushort, *const u64);
        unsafe extern "C" {
            fn prctl(option: c_int, ...) -> c_int;
            safe fn raise(signal: c_int) -> c_int;
        }
        const PR_SET_DUMPABLE: c_int = 4;
        const PR_SET_SECCOMP: c_int = 22;
        const PR_SET_NO_NEW_PRIVS: c_int = 38;
        const SECCOMP_MODE_FILTER: c_ulong = 2;
        const SIGSYS: c_int = 31;
        const NO: c_ulong = 0;
        const YES: c_ulong = 1;
        let program = Program(instructions.len() as c_ushort, instructions.as_ptr());
        // SAFETY: the calls only read `program` and the instructions that it points at.
        let result = unsafe {
            // SIGSYS would otherwise leave a core file.
            prctl(PR_SET_DUMPABLE, NO, NO, NO, NO);
            prctl(PR_SET_NO_NEW_PRIVS, YES, NO, NO, NO);
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &raw const program)
        };
        if result != 0 {
            raise(SIGSYS);
        }
    }
}
