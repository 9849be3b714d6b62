//! Finds cargo, and the other programs of its toolchain.

use std::path::{Path, PathBuf};
use std::process::Command;

/// The cargo that started this subcommand.
pub fn cargo() -> Command {
    Command::new(cargo_path())
}

pub fn cargo_path() -> PathBuf {
    std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()).into()
}

/// The program `name` in the same folder as `cargo`, or else the bare name, to be looked up in `PATH`.
///
/// `PATH` usually leads to rustup's proxies. They start more slowly, and may pick another toolchain in another folder.
pub fn beside_cargo(cargo: &Path, name: &str) -> PathBuf {
    let program = cargo.with_file_name(name);
    if program.is_absolute() && program.exists() { program } else { name.into() }
}
