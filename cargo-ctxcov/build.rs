//! Lists the sources of the toolkit, so that the binary can carry them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Stopping here spares the user the hundreds of errors that rustc would give.
    if env::var_os("CARGO_CFG_UNIX").is_none() {
        println!("cargo::error=cargo-ctxcov needs a Unix system, such as Linux; on Windows, install it inside WSL");
        return Ok(());
    }

    let toolkit = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("toolkit");
    let mut table = String::from("&[");
    for folder in ["harness", "hunt", "macros", "protocol", "runtime"] {
        println!("cargo::rerun-if-changed=toolkit/{folder}/");
        for path in sources(&toolkit.join(folder))? {
            write!(table, "({:?}, include_str!({path:?})),", path.strip_prefix(&toolkit)?)?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("toolkit.rs"), table + "]")?)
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
