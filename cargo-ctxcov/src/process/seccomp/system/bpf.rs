//! Encodes a list of checks as a seccomp program.

// Only constants come from libc: rustix has neither the numbers of system calls nor those of BPF.
use libc::*;

/// This architecture's `AUDIT_ARCH_` constant. Other architectures number calls differently, so the filter stops
/// every call that is made with their numbering.
pub const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };

// Offsets into `struct seccomp_data`.
const CALL: u32 = 0;
const CALLERS_ARCHITECTURE: u32 = 4;
pub const FIRST_ARGUMENT: u32 = 16;
pub const SECOND_ARGUMENT: u32 = 24;
pub const THIRD_ARGUMENT: u32 = 32;

/// Where a jump leads.
#[derive(Clone, Copy)]
pub enum Target {
    /// Over this many instructions.
    Skip(u8),
    Allow,
    Stop,
    NoSuchCall,
}

pub const NEXT: Target = Target::Skip(0);

/// What `Allow`, `Stop` and `NoSuchCall` return. These are the program's last instructions, in this order.
const ACTIONS: [u32; 3] = [SECCOMP_RET_ALLOW, SECCOMP_RET_TRAP, SECCOMP_RET_ERRNO | ENOSYS as u32];

/// A condition tests the word that was loaded last. Its first target is for true, and its second for false.
pub enum Instruction {
    Load(u32),
    IfEqual(u32, Target, Target),
    IfAnyBit(u32, Target, Target),
}

/// The checks that each program starts with. They leave the number of the call loaded.
pub const PROLOGUE: [Instruction; 3] = [
    Instruction::Load(CALLERS_ARCHITECTURE),
    Instruction::IfEqual(ARCHITECTURE, NEXT, Target::Stop),
    Instruction::Load(CALL),
];

/// The encoded checks, followed by [`ACTIONS`]. A call that passes every check falls through to "allow".
pub fn encode_program(checks: &[Instruction]) -> Vec<[u8; 8]> {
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
            Instruction::IfEqual(value, yes, no) => encode(BPF_JMP | BPF_JEQ | BPF_K, [yes, no].map(distance), value),
            Instruction::IfAnyBit(bits, yes, no) => encode(BPF_JMP | BPF_JSET | BPF_K, [yes, no].map(distance), bits),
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
/// Interprets the encoded program as the kernel does, for a call whose arguments all have the value `flags`.
pub fn action(program: &[[u8; 8]], architecture: u32, call: c_long, flags: c_int) -> u32 {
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
