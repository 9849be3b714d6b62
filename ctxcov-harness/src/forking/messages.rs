//! What the subcommand and a fork server say to each other. Both compile this file.
//!
//! They talk over a socket, which is the server's standard input. All numbers are `i32`s in the machine's byte order.
//!
//! 1. The server sends its own process id, once.
//! 2. The subcommand sends a request: its length, and then strings that each end in a zero byte. They are the path of
//!    the hit map as `NAME=PATH`, the descriptor for that map, the path for the output, the working directory, and
//!    libtest's arguments.
//! 3. The server forks, and sends the child's id.
//! 4. When the child has ended, the server sends its wait status. It reaps the child only at the next request.

use std::ffi::CStr;

/// A test binary that starts with this variable becomes a fork server.
pub const SERVE_VARIABLE: &CStr = c"CTXCOV_FORK_SERVER";
/// A test binary that starts with this variable, and could be a fork server, prints [`CAN_SERVE`] as its first line.
pub const ASK_VARIABLE: &str = "CTXCOV_ASK_FORK_SERVER";
pub const CAN_SERVE: &str = "ctxcov-fork-server";
pub const MAX_REQUEST_BYTES: usize = 1 << 17;
