//! Owns every child process. Each leads a process group, which is killed when the child ends or this program does.

mod child;
mod exit_watcher;
pub mod fork_server;
pub mod guardian;
mod launch;
mod limit;
pub mod os;
mod role;
mod run;
pub mod seccomp;
mod shell;
mod text;

pub use child::{Child, Running, has_crashed};
pub use guardian::{fail_if_interrupted, is_interrupted};
pub use launch::Launch;
pub use limit::{Exceeded, Limit};
pub use role::Role;
pub use run::{Finished, output_of, run, run_within};
pub use shell::{command_line, quoted};
pub use text::lines;
