//! Writing files so that a crash leaves the old content or the new, and hashing what goes into a name.

use anyhow::{Context, Result};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::Write;

pub fn write_atomically(path: &Utf8Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(".".into());
        fs::create_dir_all(folder)?;
        // `File::create_new` gives the permissions that any other new file gets.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(content)?;
        file.persist(path).map(drop).map_err(|error| error.error.into())
    };
    write().with_context(|| format!("cannot write {path}"))
}

/// Leaves a file that already has this content alone, so that cargo finds it fresh.
pub fn write_if_changed(path: &Utf8Path, content: &[u8]) -> Result<()> {
    if !path.is_symlink() && fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    write_atomically(path, content)
}

/// Writes down what will save a later run time.
pub fn note(path: &Utf8Path, value: &impl serde::Serialize) -> Result<()> {
    write_if_changed(path, sealed(value)?.as_bytes())
}

/// A note that is missing or damaged gives nothing.
pub fn recall<T: serde::de::DeserializeOwned>(path: &Utf8Path) -> Option<T> {
    unsealed(&fs::read_to_string(path).ok()?)
}

/// One line, which starts with the digest of the rest.
pub fn sealed(value: &impl serde::Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?;
    Ok(format!("{:016x} {json}", digest(&json)))
}

/// Nothing if the line was cut short or changed.
pub fn unsealed<T: serde::de::DeserializeOwned>(line: &str) -> Option<T> {
    let (seal, json) = line.split_once(' ')?;
    serde_json::from_str(json).ok().filter(|_| seal == format!("{:016x}", digest(json)))
}

/// Gives `path` the content of `original`, without copying where the file system allows.
pub fn link_or_copy(original: &std::path::Path, path: &Utf8Path) -> Result<()> {
    let link = || -> Result<()> {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let scratch = tempfile::tempdir_in(folder)?;
        let new = scratch.path().join("new");
        fs::hard_link(original, &new).or_else(|_| fs::copy(original, &new).map(drop))?;
        Ok(fs::rename(new, path)?)
    };
    link().with_context(|| format!("cannot copy {} to {path}", original.display()))
}

/// Takes the lock on `folder`, and holds it until the file is dropped.
pub fn lock(folder: &Utf8Path) -> Result<File> {
    let path = folder.join("lock");
    let lock = || -> Result<File> {
        fs::create_dir_all(folder)?;
        let file = File::create(&path)?;
        if file.try_lock().is_err() {
            crate::console::status(
                "Blocking",
                format_args!("waiting for another cargo ctxcov to finish with {folder}"),
            );
            file.lock()?;
        }
        Ok(file)
    };
    lock().with_context(|| format!("cannot lock {path}"))
}

/// A hash for names of caches. It may differ between releases, so nothing saved for good holds one.
pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A hash that is the same in every release and on every machine.
pub fn digest(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// `path` without `.` and `..`, by its text alone.
pub fn normalised(path: &Utf8Path) -> Utf8PathBuf {
    let mut plain = Utf8PathBuf::new();
    for component in path.components() {
        match component {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// The path from `root` to the file that `path`, also from there, leads to.
pub fn without_links(root: &Utf8Path, path: &Utf8Path) -> Option<Utf8PathBuf> {
    pathdiff::diff_utf8_paths(root.join(path).canonicalize_utf8().ok()?, root.canonicalize_utf8().ok()?)
}
