//! Helpers for files: atomic writes, cache files with checksums, locks, hashes and paths.

use anyhow::{Context, Result};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::Write;

/// Writes a file so that a crash leaves either the old content or the new. Makes its folder if need be.
pub fn write_atomically(path: &Utf8Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(".".into());
        fs::create_dir_all(folder)?;
        // tempfile's own files are readable only by their owner. `File::create_new` gives the usual permissions.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(content)?;
        file.persist(path).map_err(|error| error.error)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {path}"))
}

/// Writes a file unless it already has this content, because a new modification time would make cargo rebuild.
///
/// A symbolic link is always replaced by a file.
pub fn write_if_changed(path: &Utf8Path, content: &[u8]) -> Result<()> {
    if !path.is_symlink() && fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    write_atomically(path, content)
}

/// Whether a run may start from what earlier runs cached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CacheUse {
    #[default]
    Reuse,
    /// The user passed `--fresh`.
    Ignore,
}

/// Saves a value in a cache file, for [`read_cache`] to read in a later run.
pub fn write_cache(path: &Utf8Path, value: &impl serde::Serialize) -> Result<()> {
    write_if_changed(path, checksummed(value)?.as_bytes())
}

/// Reads a cache file that [`write_cache`] wrote. `None` if the file is missing or damaged.
pub fn read_cache<T: serde::de::DeserializeOwned>(path: &Utf8Path) -> Option<T> {
    parse_checksummed(&fs::read_to_string(path).ok()?)
}

/// Writes a value as one line: the checksum of its JSON, a space, and the JSON.
pub fn checksummed(value: &impl serde::Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?;
    Ok(format!("{} {json}", checksum(&json)))
}

/// The value in a line that [`checksummed`] made. `None` if the line was cut short or changed.
pub fn parse_checksummed<T: serde::de::DeserializeOwned>(line: &str) -> Option<T> {
    let (saved_checksum, json) = line.split_once(' ')?;
    if saved_checksum != checksum(json) {
        return None;
    }
    serde_json::from_str(json).ok()
}

fn checksum(text: &str) -> String {
    format!("{:016x}", digest(text))
}

/// Atomically makes `path` a hard link to `original`, or a copy where the file system allows no link.
pub fn link_or_copy(original: &std::path::Path, path: &Utf8Path) -> Result<()> {
    let link = || -> Result<()> {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let scratch = tempfile::tempdir_in(folder)?;
        let new = scratch.path().join("new");
        if fs::hard_link(original, &new).is_err() {
            fs::copy(original, &new)?;
        }
        Ok(fs::rename(new, path)?)
    };
    link().with_context(|| format!("cannot copy {} to {path}", original.display()))
}

/// Takes the lock on `folder`, waiting if another process has it. Dropping the file releases the lock.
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

/// A hash for the names of caches. It may differ between releases, so saved runs and ids use [`digest`] instead.
pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A hash that is the same in every release and on every machine.
pub fn digest(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// Resolves the `.` and `..` in a path without asking the file system, and so without following links.
pub fn normalised(path: &Utf8Path) -> Utf8PathBuf {
    let mut plain = Utf8PathBuf::new();
    for component in path.components() {
        match component {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if plain.file_name().is_some() => {
                plain.pop();
            }
            other => plain.push(other),
        }
    }
    plain
}

/// Resolves the symbolic links in `path`. `path` and the result are relative to `root`. `None` if the file is missing.
pub fn without_links(root: &Utf8Path, path: &Utf8Path) -> Option<Utf8PathBuf> {
    let real_path = root.join(path).canonicalize_utf8().ok()?;
    let real_root = root.canonicalize_utf8().ok()?;
    pathdiff::diff_utf8_paths(real_path, real_root)
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use std::os::unix::fs::{MetadataExt, symlink};

    /// A temporary folder, which is removed when this is dropped.
    pub struct Folder(tempfile::TempDir);

    impl Folder {
        /// Takes each file's relative path and its text.
        pub fn with(files: &[(&str, &str)]) -> Self {
            let folder = Self(tempfile::tempdir().unwrap());
            for (path, text) in files {
                folder.write(path, text);
            }
            folder
        }

        pub fn path(&self) -> &Utf8Path {
            Utf8Path::from_path(self.0.path()).unwrap()
        }

        pub fn join(&self, path: &str) -> Utf8PathBuf {
            self.path().join(path)
        }

        /// Makes the file, and the folders above it.
        pub fn write(&self, path: &str, text: &str) -> Utf8PathBuf {
            let path = self.join(path);
            write_atomically(&path, text.as_bytes()).unwrap();
            path
        }

        pub fn read(&self, path: &str) -> String {
            std::fs::read_to_string(self.join(path)).unwrap()
        }
    }

    #[test]
    fn a_file_with_the_same_content_is_left_alone_but_a_link_is_replaced() {
        let folder = Folder::with(&[("file", "same")]);
        let inode = || folder.join("file").metadata().unwrap().ino();
        let inode_before = inode();
        write_if_changed(&folder.join("file"), b"same").unwrap();
        assert_eq!(inode(), inode_before);

        symlink("file", folder.join("link")).unwrap();
        write_if_changed(&folder.join("link"), b"same").unwrap();
        assert!(!folder.join("link").is_symlink());
    }

    #[test]
    fn a_failed_write_names_the_file() {
        let folder = Folder::with(&[("file", "")]);
        let path = folder.join("file/below");
        assert_eq!(write_atomically(&path, b"").unwrap_err().to_string(), format!("cannot write {path}"));
    }

    #[test]
    fn a_cache_file_is_read_back_unless_it_is_missing_or_changed() {
        let folder = Folder::with(&[]);
        let path = folder.join("cache");
        assert_eq!(read_cache::<Vec<u8>>(&path), None);
        write_cache(&path, &[1, 2]).unwrap();
        assert_eq!(read_cache::<Vec<u8>>(&path), Some(vec![1, 2]));
        let changed = fs::read_to_string(&path).unwrap().replace("[1,2]", "[1,3]");
        assert_eq!(parse_checksummed::<Vec<u8>>(&changed), None);
    }

    #[test]
    fn linking_replaces_the_old_file_and_leaves_nothing_else() {
        let folder = Folder::with(&[("original", "new"), ("out/file", "old")]);
        link_or_copy(folder.join("original").as_std_path(), &folder.join("out/file")).unwrap();
        assert_eq!(fs::read_to_string(folder.join("out/file")).unwrap(), "new");
        assert_eq!(fs::read_dir(folder.join("out")).unwrap().count(), 1);
    }

    #[test]
    fn a_lock_keeps_others_out() {
        let folder = Folder::with(&[]);
        let _held = lock(&folder.join("state")).unwrap();
        let other = File::open(folder.join("state/lock")).unwrap();
        assert!(matches!(other.try_lock(), Err(fs::TryLockError::WouldBlock)));
    }

    #[test]
    fn normalising_keeps_only_the_steps_up_that_it_cannot_resolve() {
        let paths = ["./a/./b/../c", "a/../../b", "../../a"];
        assert_eq!(paths.map(|path| normalised(path.into())), ["a/c", "../b", "../../a"]);
    }
}
