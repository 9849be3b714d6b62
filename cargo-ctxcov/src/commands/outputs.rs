//! Puts reports where the user asked for them.

use super::browser;
use crate::exit::BadUsage;
use crate::report::html;
use crate::{console, files};
use anyhow::{Context, Result};
use camino::Utf8Path;

pub fn write(path: &Utf8Path, text: &str) -> Result<()> {
    if path == "-" {
        Ok(console::results(text)?)
    } else if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        // A device, pipe or link must be written to, not replaced.
        std::fs::write(path, text).with_context(|| format!("cannot write {path}"))
    } else {
        files::write_atomically(path, text.as_bytes())
    }
}

/// Refuses a folder whose page is not a report of ours, since writing one would replace it.
pub fn check_html_folder(folder: &Utf8Path) -> Result<(), BadUsage> {
    let index = folder.join(html::INDEX);
    let is_ours = std::fs::read_to_string(&index).is_ok_and(|page| html::is_own_index(&page));
    if index.symlink_metadata().is_ok() && !is_ours {
        return Err(BadUsage(format!("{index} is not ctxcov's, and would be overwritten; give --html another folder")));
    }
    Ok(())
}

pub fn write_html(folder: &Utf8Path, report: &[(String, String)], opens: bool) -> Result<()> {
    // An earlier report may have had more files, whose source must not be handed on with this one.
    for entry in folder.join(html::SOURCE_FOLDER).read_dir_utf8().into_iter().flatten().flatten() {
        if entry.file_name().strip_suffix(".js").is_some_and(|number| number.parse::<u32>().is_ok()) {
            std::fs::remove_file(entry.path()).with_context(|| format!("cannot remove {}", entry.path()))?;
        }
    }
    report.iter().try_for_each(|(path, text)| files::write_atomically(&folder.join(path), text.as_bytes()))?;
    let index = folder.join(html::INDEX);
    console::status(if opens { "Opening" } else { "Wrote" }, &index);
    if opens && let Err(error) = browser::open(&camino::absolute_utf8(&index)?) {
        console::warning(format_args!("cannot start a browser ({error}); open the file yourself, or set BROWSER"));
    }
    Ok(())
}
