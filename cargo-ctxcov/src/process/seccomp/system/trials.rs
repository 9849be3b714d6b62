//! The filter that lets a trial of `hunt` compute, and stops it at any use of a descriptor and at any wait.

use super::bpf::Instruction::{IfAnyBit, IfEqual, Load};
use super::bpf::Target::{Allow, NoSuchCall, Skip, Stop};
use super::bpf::{self, FIRST_ARGUMENT, NEXT, SECOND_ARGUMENT};
use libc::*;

/// What it takes to allocate, read the clock, fork and wait for a trial, and crash.
const ALLOWED: &[c_long] = &[
    SYS_brk,
    SYS_clock_gettime,
    SYS_exit,
    SYS_exit_group,
    SYS_getpid,
    SYS_getrandom,
    SYS_gettid,
    SYS_gettimeofday,
    SYS_madvise,
    SYS_mmap,
    SYS_mprotect,
    SYS_mremap,
    SYS_munmap,
    SYS_rt_sigaction,
    SYS_rt_sigprocmask,
    SYS_rt_sigreturn,
    SYS_set_robust_list,
    SYS_set_tid_address,
    SYS_setitimer,
    SYS_sigaltstack,
    SYS_tgkill,
    SYS_tkill,
    SYS_wait4,
    #[cfg(target_arch = "x86_64")]
    SYS_alarm,
    #[cfg(target_arch = "x86_64")]
    SYS_fork,
];

pub fn program() -> Vec<[u8; 8]> {
    let mut checks = Vec::from(bpf::PROLOGUE);
    checks.extend(ALLOWED.iter().map(|call| IfEqual(*call as u32, Allow, NEXT)));
    checks.extend([
        // The process has closed its standard output and error, so printing to them changes nothing.
        IfEqual(SYS_write as u32, NEXT, Skip(3)),
        Load(FIRST_ARGUMENT),
        IfEqual(1, Allow, NEXT),
        IfEqual(2, Allow, Stop),
        // A forked process has no other thread that could end a wait.
        IfEqual(SYS_futex as u32, NEXT, Skip(2)),
        Load(SECOND_ARGUMENT),
        IfEqual((FUTEX_WAKE | FUTEX_PRIVATE_FLAG) as u32, Allow, Stop),
        IfEqual(SYS_clone3 as u32, NoSuchCall, NEXT),
        IfEqual(SYS_clone as u32, NEXT, Stop),
        Load(FIRST_ARGUMENT),
        IfAnyBit(CLONE_VM as u32, Stop, Allow),
    ]);
    bpf::encode_program(&checks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_may_compute_fork_and_print_but_not_use_a_descriptor_or_wait() {
        let allowed =
            [(SYS_mmap, 0), (SYS_clone, SIGCHLD), (SYS_write, 2), (SYS_futex, FUTEX_WAKE | FUTEX_PRIVATE_FLAG)];
        let stopped = [
            (SYS_read, 0),
            (SYS_write, 3),
            (SYS_openat, O_RDONLY),
            (SYS_close, 3),
            (SYS_unlinkat, 0),
            (SYS_clone, CLONE_VM | CLONE_THREAD),
            (SYS_futex, FUTEX_WAIT_BITSET | FUTEX_PRIVATE_FLAG),
            (SYS_clock_nanosleep, 0),
        ];
        for (calls, expected) in [(allowed.as_slice(), SECCOMP_RET_ALLOW), (&stopped, SECCOMP_RET_TRAP)] {
            for &(call, argument) in calls {
                assert_eq!(bpf::action(&program(), bpf::ARCHITECTURE, call, argument), expected, "{call} {argument}");
            }
        }
    }
}
