//! A seccomp filter that stops a test at its first system call that could affect another process.
//!
//! A test that gets to its end under it has changed no file, opened no socket and started no program. So it cannot
//! have made another test fail. This is evidence about tests that mean no harm, and no sandbox.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// Whether the filter ended a process.
pub fn has_stopped(status: ExitStatus) -> bool {
    status.signal() == Some(libc::SIGSYS)
}

/// The filter's instructions. Nothing on a system that has no seccomp.
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn filter() -> Option<&'static [[u8; 8]]> {
    None
}

/// The filter's instructions. Nothing on a system that has no seccomp.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn filter() -> Option<&'static [[u8; 8]]> {
    static FILTER: std::sync::LazyLock<Vec<[u8; 8]>> = std::sync::LazyLock::new(linux::program);
    Some(&FILTER)
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux {
    use libc::*;

    /// The `AUDIT_ARCH_` constant. A test for another architecture has other numbers, and is stopped at once.
    const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };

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
    /// The older forms of the same calls.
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

    // Offsets into `struct seccomp_data`.
    const CALL: u32 = 0;
    const CALLERS_ARCHITECTURE: u32 = 4;
    const FIRST_ARGUMENT: u32 = 16;
    const THIRD_ARGUMENT: u32 = 32;

    /// Where a jump leads. The three endings are the program's last instructions, in this order.
    #[derive(Clone, Copy)]
    enum Target {
        Skip(u8),
        Allow,
        Stop,
        NoSuchCall,
    }

    enum Instruction {
        Load(u32),
        IfEqual(u32, Target, Target),
        IfAnyBit(u32, Target, Target),
        Return(u32),
    }

    pub fn program() -> Vec<[u8; 8]> {
        use Instruction::{IfAnyBit, IfEqual, Load, Return};
        use Target::{Allow, NoSuchCall, Skip, Stop};
        const NEXT: Target = Skip(0);
        let mut program = vec![
            Load(CALLERS_ARCHITECTURE),
            IfEqual(ARCHITECTURE, NEXT, Stop),
            Load(CALL),
            IfEqual(SYS_openat as u32, NEXT, Skip(2)),
            Load(THIRD_ARGUMENT),
            IfAnyBit((O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) as u32, Stop, Allow),
            IfEqual(SYS_clone as u32, NEXT, Skip(2)),
            Load(FIRST_ARGUMENT),
            IfAnyBit(CLONE_THREAD as u32, Allow, Stop),
            // A filter cannot read its flags, and the C library falls back on `clone`.
            IfEqual(SYS_clone3 as u32, NoSuchCall, NEXT),
        ];
        program.extend(FORBIDDEN.iter().chain(OLDER_FORMS).map(|call| IfEqual(*call as u32, Stop, NEXT)));
        let endings = program.len();
        program.extend([SECCOMP_RET_ALLOW, SECCOMP_RET_TRAP, SECCOMP_RET_ERRNO | ENOSYS as u32].map(Return));
        let encoded = program.iter().enumerate().map(|(index, instruction)| {
            let distance = |target: Target| match target {
                Skip(count) => count,
                Allow => (endings - index - 1) as u8,
                Stop => (endings - index) as u8,
                NoSuchCall => (endings - index + 1) as u8,
            };
            match *instruction {
                Load(offset) => encode(BPF_LD | BPF_W | BPF_ABS, [0, 0], offset),
                IfEqual(value, yes, no) => encode(BPF_JMP | BPF_JEQ | BPF_K, [yes, no].map(distance), value),
                IfAnyBit(bits, yes, no) => encode(BPF_JMP | BPF_JSET | BPF_K, [yes, no].map(distance), bits),
                Return(action) => encode(BPF_RET | BPF_K, [0, 0], action),
            }
        });
        encoded.collect()
    }

    /// The bytes of a `struct sock_filter`.
    fn encode(code: u32, jumps: [u8; 2], operand: u32) -> [u8; 8] {
        let mut bytes = [0; 8];
        bytes[..2].copy_from_slice(&(code as u16).to_ne_bytes());
        bytes[2..4].copy_from_slice(&jumps);
        bytes[4..].copy_from_slice(&operand.to_ne_bytes());
        bytes
    }

    #[test]
    fn the_program_fits_in_the_header() {
        assert!(program().len() <= ctxcov_runtime::map::LONGEST_FILTER);
    }
}
