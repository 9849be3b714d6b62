//! The fork server. It runs before every other constructor of the program, so each child starts as a new process would.
//!
//! It calls only the C library, since Rust's allocator may be the user's own.

use super::messages::{MAX_REQUEST_BYTES, SERVE_VARIABLE};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn unsetenv(name: *const c_char) -> c_int;
    fn putenv(assignment: *const c_char) -> c_int;
    fn chdir(path: *const c_char) -> c_int;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn dup2(old: c_int, new: c_int) -> c_int;
    fn close(descriptor: c_int) -> c_int;
    fn recv(socket: c_int, buffer: *mut c_void, size: usize, flags: c_int) -> isize;
    fn write(descriptor: c_int, buffer: *const c_void, size: usize) -> isize;
    fn fork() -> c_int;
    fn waitid(kind: c_int, id: c_uint, information: *mut SignalInformation, options: c_int) -> c_int;
    safe fn getpid() -> c_int;
    safe fn setpgid(process: c_int, group: c_int) -> c_int;
    safe fn _exit(code: c_int) -> !;
}

const SOCKET: c_int = 0;
const O_RDONLY: c_int = 0;
const O_WRONLY_APPEND: c_int = 0o2001;
const O_RDWR: c_int = 2;
const MSG_WAITALL: c_int = 0x100;
const P_PID: c_int = 1;
const WEXITED: c_int = 4;
const WNOWAIT: c_int = 0x100_0000;
const CLD_EXITED: c_int = 1;
/// The exit code of a child that could not be set up, as a shell gives it for a program that cannot start.
const CANNOT_START: c_int = 126;

/// Linux's `siginfo_t` for a child, on a 64-bit processor.
#[derive(Default)]
#[repr(C, align(8))]
struct SignalInformation {
    signal_and_error: [c_int; 2],
    code: c_int,
    padding_process_and_user: [c_int; 3],
    status: c_int,
    rest: [c_int; 25],
}

/// In a child, libtest's arguments from the request.
static ARGUMENTS: OnceLock<&[u8]> = OnceLock::new();

/// The linker sorts constructors by the number in their section's name.
#[cfg_attr(ctxcov_toolkit, unsafe(link_section = ".init_array.00001"))]
#[used]
static BEFORE_ALL: extern "C" fn() = serve_if_asked;

/// The program's name, and the arguments that this process was forked for. `None` if it was not forked.
pub fn requested_arguments() -> Option<Vec<String>> {
    let arguments = strings(ARGUMENTS.get()?).map(|argument| argument.to_string_lossy().into_owned());
    Some(std::env::args().take(1).chain(arguments).collect())
}

/// In a server, this returns only in its children.
extern "C" fn serve_if_asked() {
    static mut REQUEST: [u8; MAX_REQUEST_BYTES] = [0; MAX_REQUEST_BYTES];
    // SAFETY: before `main` there is no other thread. This function runs once, and no other names `REQUEST`.
    let buffer = unsafe {
        if getenv(SERVE_VARIABLE.as_ptr()).is_null() {
            return;
        }
        unsetenv(SERVE_VARIABLE.as_ptr());
        std::slice::from_raw_parts_mut((&raw mut REQUEST).cast(), MAX_REQUEST_BYTES)
    };
    send(getpid());
    let length = fork_for_each_request(buffer);
    if set_up_child(&buffer[..length]).is_none() {
        _exit(CANNOT_START);
    }
}

/// Returns in each child, with the length of its request.
fn fork_for_each_request(buffer: &mut [u8]) -> usize {
    let mut last_child = None;
    loop {
        let mut length = [0; 4];
        receive(&mut length);
        let length = u32::from_ne_bytes(length) as usize;
        receive(&mut buffer[..length]);
        // Until now the subcommand could kill that child, so its id had to stay reserved.
        if let Some(child) = last_child {
            wait(child, 0);
        }
        // SAFETY: the process has one thread, so the child's copy of the memory is consistent.
        let child = unsafe { fork() };
        if child < 0 {
            _exit(1);
        }
        // Both processes make this call, so that the group exists before either goes on.
        setpgid(child, child);
        if child == 0 {
            return length;
        }
        send(child);
        send(wait(child, WNOWAIT));
        last_child = Some(child);
    }
}

/// Gives the child the files, folder and variable that a new process would have got.
fn set_up_child(request: &'static [u8]) -> Option<()> {
    let mut fields = strings(request);
    let fields = [fields.next()?, fields.next()?, fields.next()?, fields.next()?];
    let [map_variable, map_descriptor, output, folder] = fields;
    let path_start = map_variable.to_bytes().iter().position(|byte| *byte == b'=')? + 1;
    open_as(&map_variable[path_start..], O_RDWR, &[map_descriptor.to_str().ok()?.parse().ok()?])?;
    open_as(c"/dev/null", O_RDONLY, &[0])?;
    open_as(output, O_WRONLY_APPEND, &[1, 2])?;
    // SAFETY: both strings end in a zero byte, and the one that `putenv` keeps is static. There is no other thread.
    let has_failed = unsafe { putenv(map_variable.as_ptr()) != 0 || chdir(folder.as_ptr()) != 0 };
    if has_failed {
        return None;
    }
    let arguments_start = fields.iter().map(|field| field.count_bytes() + 1).sum();
    ARGUMENTS.set(&request[arguments_start..]).ok()
}

/// Opens `path` under each of `descriptors`.
fn open_as(path: &CStr, flags: c_int, descriptors: &[c_int]) -> Option<()> {
    // SAFETY: the path ends in a zero byte. No Rust code has run yet that could own one of the descriptors.
    unsafe {
        let opened = open(path.as_ptr(), flags);
        let is_copied = descriptors.iter().all(|descriptor| dup2(opened, *descriptor) >= 0);
        if !descriptors.contains(&opened) {
            close(opened);
        }
        is_copied.then_some(())
    }
}

fn strings(bytes: &[u8]) -> impl Iterator<Item = &CStr> {
    bytes.split_inclusive(|byte| *byte == 0).filter_map(|string| CStr::from_bytes_with_nul(string).ok())
}

/// Waits for a child to end, and gives its status as `waitpid` would.
fn wait(child: c_int, options: c_int) -> c_int {
    let mut ending = SignalInformation::default();
    // SAFETY: the struct has the size and layout that the kernel writes.
    if unsafe { waitid(P_PID, child as c_uint, &mut ending, WEXITED | options) } != 0 {
        _exit(1);
    }
    if ending.code == CLD_EXITED { ending.status << 8 } else { ending.status }
}

/// Ends the server once the subcommand has closed the socket.
fn receive(buffer: &mut [u8]) {
    // SAFETY: the buffer has the size given.
    if unsafe { recv(SOCKET, buffer.as_mut_ptr().cast(), buffer.len(), MSG_WAITALL) } != buffer.len() as isize {
        _exit(0);
    }
}

/// A failure needs no answer here, since the next [`receive`] fails too.
fn send(number: c_int) {
    // SAFETY: the pointer is to as many bytes as are given.
    unsafe { write(SOCKET, (&raw const number).cast(), size_of::<c_int>()) };
}
