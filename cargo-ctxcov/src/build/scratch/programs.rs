//! Lets a test find a program at `target/debug/NAME`, as it would after `cargo test`.
//!
//! Builds with different patches are tried side by side. So that path leads to a script, which starts the program of
//! the build that the test itself came from.

use super::listing::{Entry, Listing};
use crate::build::{Builder, Built};
use crate::{files, process};
use anyhow::Result;
use camino::Utf8Path;

/// Names the target folder of the build that a test came from.
pub const VARIABLE: &str = "CTXCOV_TARGET_DIR";

/// Writes the scripts into `scripts`, and gives what the copy's target folder must hold to lead to them.
pub fn write(builder: &Builder, built: &Built, scripts: &Utf8Path) -> Result<Listing> {
    let target_folder = builder.target_folder();
    let programs = built.executables.iter().filter(|artifact| !artifact.profile.test);
    let paths = programs.filter_map(|artifact| artifact.executable.as_ref()?.strip_prefix(&target_folder).ok());
    let mut entries = Listing::new();
    for path in paths {
        let script = scripts.join(path);
        let [usual_folder, name] = [target_folder.as_str(), path.as_str()].map(process::quoted);
        let text = format!("#!/bin/sh\nusual={usual_folder}\nexec \"${{{VARIABLE}:-$usual}}\"/{name} \"$@\"\n");
        files::write_atomically(&script, text.as_bytes())?;
        process::os::make_executable(script.as_std_path())?;
        let folders = path.ancestors().skip(1).filter(|folder| *folder != "");
        entries.extend(folders.map(|folder| (folder.into(), Entry::Folder)));
        entries.insert(path.into(), Entry::Link(script.into()));
    }
    Ok(entries)
}
