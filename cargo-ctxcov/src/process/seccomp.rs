//! A seccomp filter that stops a test at its first system call that could affect another process.
//!
//! A test that gets to its end under the filter has changed no file, opened no socket and started no program, so it
//! cannot have made another test fail. The filter is not a sandbox: it only gives evidence about well-meaning tests.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// Whether the filter ended a process.
pub fn has_stopped(status: ExitStatus) -> bool {
    status.signal() == Some(rustix::process::Signal::SYS.as_raw())
}

/// The filter's instructions. `None` except on Linux for x86-64 and AArch64.
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn filter() -> Option<&'static [[u8; 8]]> {
    None
}

/// The filter's instructions. `None` except on Linux for x86-64 and AArch64.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn filter() -> Option<&'static [[u8; 8]]> {
    static FILTER: std::sync::LazyLock<Vec<[u8; 8]>> = std::sync::LazyLock::new(linux::program);
    Some(&FILTER)
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux {
    // Only constants come from libc: rustix has neither the numbers of system calls nor those of BPF.
    use libc::*;

    /// This architecture's `AUDIT_ARCH_` constant. Other architectures number calls differently, so the filter stops
    /// every call that is made with their numbering.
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

    // Offsets into `struct seccomp_data`.
    const CALL: u32 = 0;
    const CALLERS_ARCHITECTURE: u32 = 4;
    const FIRST_ARGUMENT: u32 = 16;
    const THIRD_ARGUMENT: u32 = 32;

    /// Where a jump leads.
    #[derive(Clone, Copy)]
    enum Target {
        /// Over this many instructions.
        Skip(u8),
        Allow,
        Stop,
        NoSuchCall,
    }

    /// What `Allow`, `Stop` and `NoSuchCall` return. These are the program's last instructions, in this order.
    const ACTIONS: [u32; 3] = [SECCOMP_RET_ALLOW, SECCOMP_RET_TRAP, SECCOMP_RET_ERRNO | ENOSYS as u32];

    /// A condition tests the word that was loaded last. Its first target is for true, and its second for false.
    enum Instruction {
        Load(u32),
        IfEqual(u32, Target, Target),
        IfAnyBit(u32, Target, Target),
    }

    fn checks() -> Vec<Instruction> {
        use Instruction::{IfAnyBit, IfEqual, Load};
        use Target::{Allow, NoSuchCall, Skip, Stop};
        const NEXT: Target = Skip(0);
        let mut checks = vec![
            Load(CALLERS_ARCHITECTURE),
            IfEqual(ARCHITECTURE, NEXT, Stop),
            Load(CALL),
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
        ];
        checks.extend(FORBIDDEN.iter().chain(OLDER_FORMS).map(|call| IfEqual(*call as u32, Stop, NEXT)));
        checks
    }

    /// The encoded checks, followed by [`ACTIONS`]. A call that passes every check falls through to "allow".
    pub fn program() -> Vec<[u8; 8]> {
        let checks = checks();
        let mut program = Vec::new();
        for (index, check) in checks.iter().enumerate() {
            let checks_after = (checks.len() - index - 1) as u8;
            let distance = |target: Target| match target {
                Target::Skip(count) => count,
                Target::Allow => checks_after,
                Target::Stop => checks_after + 1,
                Target::NoSuchCall => checks_after + 2,
            };
            program.push(match *check {
                Instruction::Load(offset) => encode(BPF_LD | BPF_W | BPF_ABS, [0, 0], offset),
                Instruction::IfEqual(value, yes, no) => {
                    encode(BPF_JMP | BPF_JEQ | BPF_K, [yes, no].map(distance), value)
                }
                Instruction::IfAnyBit(bits, yes, no) => {
                    encode(BPF_JMP | BPF_JSET | BPF_K, [yes, no].map(distance), bits)
                }
            });
        }
        program.extend(ACTIONS.map(|action| encode(BPF_RET | BPF_K, [0, 0], action)));
        program
    }

    /// The bytes of a `struct sock_filter`.
    fn encode(code: u32, jumps: [u8; 2], operand: u32) -> [u8; 8] {
        let mut bytes = [0; 8];
        bytes[..2].copy_from_slice(&(code as u16).to_ne_bytes());
        bytes[2..4].copy_from_slice(&jumps);
        bytes[4..].copy_from_slice(&operand.to_ne_bytes());
        bytes
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        /// Interprets the encoded program as the kernel does, for a call whose arguments all have the value `flags`.
        fn action(architecture: u32, call: c_long, flags: c_int) -> u32 {
            let program = program();
            let mut position = 0;
            let mut loaded = 0;
            loop {
                let [code_0, code_1, if_true, if_false, operand @ ..] = program[position];
                let code = u32::from(u16::from_ne_bytes([code_0, code_1]));
                let operand = u32::from_ne_bytes(operand);
                position += 1;
                if code == BPF_RET {
                    return operand;
                } else if code == BPF_LD | BPF_ABS {
                    loaded = match operand {
                        CALL => call as u32,
                        CALLERS_ARCHITECTURE => architecture,
                        _ => flags as u32,
                    };
                } else {
                    let holds = if code == BPF_JMP | BPF_JEQ { loaded == operand } else { loaded & operand != 0 };
                    position += usize::from(if holds { if_true } else { if_false });
                }
            }
        }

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
                assert_eq!(action(ARCHITECTURE, call, flags), expected, "call {call}, flags {flags}");
            }
            for &call in FORBIDDEN.iter().chain(OLDER_FORMS) {
                assert_eq!(action(ARCHITECTURE, call, 0), SECCOMP_RET_TRAP, "call {call}");
            }
            assert_eq!(action(ARCHITECTURE + 1, SYS_read, 0), SECCOMP_RET_TRAP);
        }

        #[test]
        fn the_program_fits_in_the_header() {
            assert!(program().len() <= ctxcov_runtime::map::MAX_FILTER_LENGTH);
        }
    }
}
