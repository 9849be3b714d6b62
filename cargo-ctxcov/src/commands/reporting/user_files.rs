//! Reads and writes the files that the user names, where `-` stands for standard input or output.

use crate::exit::BadUsage;
use crate::report::html;
use crate::{console, files};
use anyhow::{Context, Result};
use camino::Utf8Path;
use std::io::Read;

/// Bytes that are not UTF-8 are replaced, since a diff may hold lines of files in any encoding.
pub fn read(path: &Utf8Path) -> Result<String, BadUsage> {
    let mut content = Vec::new();
    let result = if path == "-" {
        std::io::stdin().read_to_end(&mut content)
    } else {
        std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut content))
    };
    result.map_err(|error| BadUsage(format!("cannot read {path}: {error}")))?;
    Ok(String::from_utf8_lossy(&content).into_owned())
}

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

/// Refuses a folder that has an `index.html` which ctxcov did not write, since the report would replace it.
pub fn check_html_folder(folder: &Utf8Path) -> Result<(), BadUsage> {
    let index = folder.join(html::INDEX);
    let is_ours = std::fs::read_to_string(&index).is_ok_and(|page| html::is_own_index(&page));
    if index.symlink_metadata().is_ok() && !is_ours {
        return Err(BadUsage(format!("{index} is not ctxcov's, and would be overwritten; give --html another folder")));
    }
    Ok(())
}

/// `report` holds each file's path, relative to `folder`, and its text.
pub fn write_html(folder: &Utf8Path, report: &[(String, String)]) -> Result<()> {
    remove_old_sources(folder)?;
    for (path, text) in report {
        files::write_atomically(&folder.join(path), text.as_bytes())?;
    }
    Ok(())
}

/// Removes an earlier report's source files, since any that are not overwritten would be published with the new report.
fn remove_old_sources(folder: &Utf8Path) -> Result<()> {
    let Ok(entries) = folder.join(html::SOURCE_FOLDER).read_dir_utf8() else { return Ok(()) };
    for entry in entries.flatten() {
        if entry.file_name().strip_suffix(".js").is_some_and(|number| number.parse::<u32>().is_ok()) {
            std::fs::remove_file(entry.path()).with_context(|| format!("cannot remove {}", entry.path()))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;

    #[test]
    fn a_link_is_written_through() {
        let folder = Folder::with(&[]);
        let link = folder.path().join("link");
        std::os::unix::fs::symlink(folder.write("target", "old"), &link).unwrap();
        write(&link, "new").unwrap();
        assert_eq!(folder.read("target"), "new");
    }

    #[test]
    fn input_need_not_be_utf8() {
        let folder = Folder::with(&[]);
        let path = folder.path().join("diff");
        assert!(read(&path).unwrap_err().0.starts_with("cannot read"));
        std::fs::write(&path, b"+caf\xe9").unwrap();
        assert_eq!(read(&path).unwrap(), "+caf\u{fffd}");
    }

    #[test]
    fn a_folder_with_a_foreign_index_is_refused() {
        let folder = Folder::with(&[]);
        assert!(check_html_folder(folder.path()).is_ok());
        folder.write("index.html", "<title>Home</title>");
        assert!(check_html_folder(folder.path()).unwrap_err().0.contains("would be overwritten"));
    }

    #[test]
    fn only_the_sources_of_an_earlier_report_are_removed() {
        let folder = Folder::with(&[]);
        let old_source = folder.write("ctxcov/source/7.js", "");
        let foreign = folder.write("ctxcov/source/notes.js", "");
        write_html(folder.path(), &[("ctxcov/source/0.js".to_owned(), "new".to_owned())]).unwrap();
        assert!(!old_source.exists() && foreign.exists());
        assert_eq!(folder.read("ctxcov/source/0.js"), "new");
    }
}
