//! Lists the sources of the toolkit, so that the binary can carry them.
//!
//! A release build also compiles the macro. A user who runs ctxcov with the toolchain that installed it is then spared
//! that wait.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each file under `toolkit/` that cargo needs, and its path in the unpacked toolkit. The lock file pins the same
/// versions as the subcommand's own, so installing the subcommand has already fetched them.
const CARGO_FILES: [(&str, &str); 3] =
    [("macros.toml", "Cargo.toml"), ("macros.lock", "Cargo.lock"), ("protocol.toml", "protocol/Cargo.toml")];

fn main() -> Result<(), Box<dyn Error>> {
    // Stopping here spares the user the hundreds of errors that rustc would give.
    if env::var_os("CARGO_CFG_UNIX").is_none() {
        println!("cargo::error=cargo-ctxcov needs a Unix system, such as Linux; on Windows, install it inside WSL");
        return Ok(());
    }
    let toolkit = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("toolkit");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);

    let mut files = Vec::new();
    for folder in ["harness", "hunt", "macros", "protocol", "runtime"] {
        println!("cargo::rerun-if-changed=toolkit/{folder}/");
        for path in sources(&toolkit.join(folder))? {
            let unpacked = path.strip_prefix(&toolkit)?.to_owned();
            files.push((path, unpacked));
        }
    }
    for (name, unpacked) in CARGO_FILES {
        println!("cargo::rerun-if-changed=toolkit/{name}");
        files.push((toolkit.join(name), unpacked.into()));
    }
    let mut table = String::from("&[");
    for (path, unpacked) in &files {
        write!(table, "({unpacked:?}, include_str!({path:?})),")?;
    }
    fs::write(out_dir.join("toolkit.rs"), table + "]")?;

    // If this fails, the subcommand compiles the macro when it first runs, and can then say what is wrong.
    let is_installing = env::var("PROFILE")? == "release" && env::var("TARGET")? == env::var("HOST")?;
    let compiled = is_installing.then(|| compile_macro(&files, &out_dir.join("toolkit")).ok()).flatten();
    fs::write(out_dir.join("macro"), compiled.unwrap_or_default())?;
    fs::write(out_dir.join("rustc-version"), Command::new(env::var("RUSTC")?).arg("-vV").output()?.stdout)?;
    Ok(())
}

fn sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.file_stem().is_some_and(|name| name == "tests") {
            continue;
        }
        if path.is_dir() {
            found.extend(sources(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

/// Unpacks the `files` into `folder`, and gives the content of the macro's library.
fn compile_macro(files: &[(PathBuf, PathBuf)], folder: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    for (path, unpacked) in files {
        let copy = folder.join(unpacked);
        fs::create_dir_all(copy.parent().unwrap_or(folder))?;
        fs::copy(path, copy)?;
    }
    let target_folder = folder.join("target");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--offline"]).current_dir(folder);
    // The outer build's settings would put the library elsewhere, or tie it to this machine's processor.
    cargo.env("CARGO_TARGET_DIR", &target_folder).env("CARGO_BUILD_BUILD_DIR", &target_folder);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "").env("RUSTC_WORKSPACE_WRAPPER", "").env_remove("CARGO_BUILD_TARGET");
    if !cargo.output()?.status.success() {
        return Err("cargo failed".into());
    }
    Ok(fs::read(target_folder.join(format!("debug/libctxcov{}", env::consts::DLL_SUFFIX)))?)
}
