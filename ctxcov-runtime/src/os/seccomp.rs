//! Installs the seccomp filter by which the subcommand learns that a test changes a file or opens a port.

use std::ffi::{c_int, c_ulong, c_ushort};

/// Linux's `struct sock_fprog`.
#[repr(C)]
struct Program {
    length: c_ushort,
    instructions: *const u64,
}

unsafe extern "C" {
    fn prctl(option: c_int, ...) -> c_int;
    fn setrlimit(resource: c_int, limits: *const [u64; 2]) -> c_int;
    safe fn raise(signal: c_int) -> c_int;
}

const RLIMIT_CORE: c_int = 4;
/// Linux ignores a limit of 0 where a program receives the core files, but it heeds 1.
const NO_CORE_FILE: [u64; 2] = [1, 1];
const PR_SET_DUMPABLE: c_int = 4;
const PR_SET_SECCOMP: c_int = 22;
const PR_SET_NO_NEW_PRIVS: c_int = 38;
const SECCOMP_MODE_FILTER: c_ulong = 2;
/// The signal's number on x86 and Arm, the only processors for which the subcommand writes a filter.
const SIGSYS: c_int = 31;
const ZERO: c_ulong = 0;
const ONE: c_ulong = 1;

/// Installs the filter. If that fails, the process raises SIGSYS, as if the filter had stopped it.
pub(crate) fn install(instructions: &[u64]) {
    let program = Program { length: instructions.len() as c_ushort, instructions: instructions.as_ptr() };
    // SAFETY: each argument is as wide as the `unsigned long` that `prctl` reads. The kernel only reads the limits,
    // `program` and the instructions that it points at, during the calls.
    let result = unsafe {
        // SIGSYS would otherwise leave a core file. The limit is preferred, since `/proc` hides what a process that is
        // not dumpable waits for.
        if setrlimit(RLIMIT_CORE, &NO_CORE_FILE) != 0 {
            prctl(PR_SET_DUMPABLE, ZERO, ZERO, ZERO, ZERO);
        }
        prctl(PR_SET_NO_NEW_PRIVS, ONE, ZERO, ZERO, ZERO);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &raw const program)
    };
    if result != 0 {
        raise(SIGSYS);
    }
}
