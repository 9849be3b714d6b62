//! The filter that stops a test at its first system call that could affect another process.
//!
//! A test that gets to its end under it has changed no file, opened no socket and started no program, so it cannot have
//! made another test fail.

use super::bpf::Instruction::{IfAnyBit, IfEqual, Load};
use super::bpf::Target::{Allow, NoSuchCall, Skip, Stop};
use super::bpf::{self, FIRST_ARGUMENT, NEXT, THIRD_ARGUMENT};
use libc::*;

const FORBIDDEN: &[c_long] = &[
    SYS_chroot,
    SYS_execve,
    SYS_execveat,
    SYS_fchmod,
    SYS_fchmodat,
    SYS_fchownat,
    SYS_flock,
    SYS_fsetxattr,
    SYS_io_uring_setup,
    SYS_kill,
    SYS_linkat,
    SYS_mkdirat,
    SYS_mknodat,
    SYS_mq_open,
    SYS_msgget,
    SYS_openat2,
    SYS_renameat2,
    SYS_semget,
    SYS_setxattr,
    SYS_shmget,
    SYS_socket,
    SYS_symlinkat,
    SYS_truncate,
    SYS_unlinkat,
    SYS_utimensat,
];
/// Older forms of the calls that the filter stops, such as `mkdir` for `mkdirat`.
#[cfg(target_arch = "x86_64")]
const OLDER_FORMS: &[c_long] = &[
    SYS_chmod,
    SYS_chown,
    SYS_creat,
    SYS_fork,
    SYS_link,
    SYS_mkdir,
    SYS_mknod,
    SYS_open,
    SYS_rename,
    SYS_renameat,
    SYS_rmdir,
    SYS_symlink,
    SYS_unlink,
    SYS_vfork,
];
/// `renameat`, which the libc crate does not name for every C library.
#[cfg(target_arch = "aarch64")]
const OLDER_FORMS: &[c_long] = &[38];

pub fn program() -> Vec<[u8; 8]> {
    let mut checks = Vec::from(bpf::PROLOGUE);
    checks.extend([
        // A file may be opened, but only for reading.
        IfEqual(SYS_openat as u32, NEXT, Skip(2)),
        Load(THIRD_ARGUMENT),
        IfAnyBit((O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) as u32, Stop, Allow),
        // A thread may be started, but no process.
        IfEqual(SYS_clone as u32, NEXT, Skip(2)),
        Load(FIRST_ARGUMENT),
        IfAnyBit(CLONE_THREAD as u32, Allow, Stop),
        // A filter cannot read the flags of `clone3`. So answer `ENOSYS`, and the C library falls back to `clone`.
        IfEqual(SYS_clone3 as u32, NoSuchCall, NEXT),
    ]);
    checks.extend(FORBIDDEN.iter().chain(OLDER_FORMS).map(|call| IfEqual(*call as u32, Stop, NEXT)));
    bpf::encode_program(&checks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use bpf::ARCHITECTURE;

    #[test]
    fn only_calls_that_could_affect_another_process_are_stopped() {
        let table = [
            (SYS_read, 0, SECCOMP_RET_ALLOW),
            (SYS_openat, O_RDONLY | O_CLOEXEC, SECCOMP_RET_ALLOW),
            (SYS_openat, O_WRONLY, SECCOMP_RET_TRAP),
            (SYS_clone, CLONE_THREAD | CLONE_VM, SECCOMP_RET_ALLOW),
            (SYS_clone, CLONE_VM, SECCOMP_RET_TRAP),
            (SYS_clone3, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
        ];
        for (call, flags, expected) in table {
            assert_eq!(bpf::action(&program(), ARCHITECTURE, call, flags), expected, "call {call}, flags {flags}");
        }
        for &call in FORBIDDEN.iter().chain(OLDER_FORMS) {
            assert_eq!(bpf::action(&program(), ARCHITECTURE, call, 0), SECCOMP_RET_TRAP, "call {call}");
        }
        assert_eq!(bpf::action(&program(), ARCHITECTURE + 1, SYS_read, 0), SECCOMP_RET_TRAP);
    }

    #[test]
    fn the_program_fits_in_the_header() {
        assert!(program().len() <= ctxcov_runtime::map::MAX_FILTER_LENGTH);
    }
}
