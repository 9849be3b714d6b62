//! The calls into the operating system. They go through rustix, and through libc only where rustix lacks the call.

mod files;
mod open_watch;
mod processes;
mod resources;
pub mod sleep;

pub(super) use files::is_readable_within;
pub use files::{SharedFile, change_stamp, is_virtual, make_executable, replace_link};
pub use open_watch::OpenWatch;
pub use processes::become_program;
#[cfg(target_os = "linux")]
pub(super) use processes::pid;
pub(super) use processes::{
    hit_map_number, kill_group, marked_processes, name_process, on_termination, reserve_hit_map_descriptor,
    spawn_group, wait_without_reaping,
};
pub use resources::{enlarge_main_stacks, max_open_files, own_usage, peak_memory_of_children};
pub(super) use resources::{physical_memory, resident_memories};

pub use std::os::unix::fs::FileExt;
pub use std::os::unix::net::{UnixListener as LocalListener, UnixStream as LocalStream};
