//! The user's cache of built toolkits. It has a folder for each toolchain, with a subfolder for each version of the
//! toolkit's sources.

use crate::files;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::fs;

pub fn root() -> Result<Utf8PathBuf> {
    let from_variable = std::env::var_os("CTXCOV_CACHE_DIR").map(Into::into);
    let folder = from_variable.or_else(|| Some(dirs::cache_dir()?.join("ctxcov")));
    let folder = folder.context("there is no cache folder; set CTXCOV_CACHE_DIR")?;
    Ok(camino::absolute_utf8(folder)?)
}

/// `version` is what `rustc -vV` prints.
pub fn toolchain_folder(root: &Utf8Path, version: &str) -> Utf8PathBuf {
    root.join(format!("{:016x}", files::fingerprint(version)))
}

/// Removes only the toolchains' folders, since `CTXCOV_CACHE_DIR` may name a folder that holds other things too.
pub fn clear(root: &Utf8Path) -> Result<()> {
    let entries = root.read_dir_utf8().into_iter().flatten().flatten();
    for folder in entries.map(|entry| entry.into_path()).filter(|path| is_toolchain_folder(path)) {
        let _lock = files::lock(&folder)?;
        fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {folder}"))?;
    }
    Ok(())
}

fn is_toolchain_folder(path: &Utf8Path) -> bool {
    let is_fingerprint = |name: &str| name.len() == 16 && u64::from_str_radix(name, 16).is_ok();
    path.file_name().is_some_and(is_fingerprint) && path.join("lock").exists()
}

/// Calls `build` unless `library` exists and matches the digest that is stored beside it.
pub fn build_unless_cached(library: &Utf8Path, build: impl FnOnce() -> Result<()>) -> Result<()> {
    let digest = || fs::read(library).map(|content| files::fingerprint(content).to_string());
    let digest_path = library.with_extension("digest");
    let cached_digest = fs::read_to_string(&digest_path).ok();
    if cached_digest.is_some() && cached_digest == digest().ok() {
        return Ok(());
    }
    build()?;
    files::write_atomically(&digest_path, digest()?.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;

    #[test]
    fn a_library_is_built_again_only_if_it_is_missing_or_damaged() {
        let folder = Folder::with(&[]);
        let library = folder.join("macros.so");
        let is_built = || {
            let mut was_built = false;
            let build = || {
                was_built = true;
                files::write_atomically(&library, b"code")
            };
            build_unless_cached(&library, build).unwrap();
            was_built
        };
        assert!(is_built());
        assert!(!is_built());
        fs::write(&library, "co").unwrap();
        assert!(is_built());
    }

    #[test]
    fn clearing_leaves_what_is_not_ours() {
        let folder = Folder::with(&[("notes/lock", ""), ("0123456789abcdef/photo", "")]);
        let ours = toolchain_folder(folder.path(), "rustc 1.91.0");
        drop(files::lock(&ours).unwrap());
        clear(folder.path()).unwrap();
        assert!(!ours.exists());
        assert!(folder.join("notes/lock").exists());
        assert!(folder.join("0123456789abcdef/photo").exists());
    }
}
