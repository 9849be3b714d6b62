//! The sources of the toolkit, which this program carries as text.

use crate::files;
use anyhow::Result;
use camino::Utf8Path;

/// Each file's path in the unpacked toolkit, and its text. `build.rs` writes the list.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/toolkit.rs"));
/// The macro as `build.rs` compiled it, and the `rustc -vV` of its compiler. Both are empty if it was not compiled.
const INSTALLED_MACRO: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/macro"));
const INSTALLED_RUSTC: &str = include_str!(concat!(env!("OUT_DIR"), "/rustc-version"));

/// The compiled macro, if this program was installed with the compiler whose `rustc -vV` is given.
pub fn installed_macro(rustc_version: &str) -> Option<&'static [u8]> {
    (!INSTALLED_MACRO.is_empty() && INSTALLED_RUSTC.trim() == rustc_version.trim()).then_some(INSTALLED_MACRO)
}

/// A hash of all the toolkit's source files.
pub fn fingerprint() -> String {
    format!("{:016x}", files::fingerprint(FILES))
}

pub fn unpack(folder: &Utf8Path) -> Result<()> {
    for (path, text) in FILES {
        files::write_if_changed(&folder.join(path), text.as_bytes())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;

    #[test]
    fn the_macro_is_locked_to_the_versions_that_the_subcommand_has() {
        let own = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../Cargo.lock")).unwrap();
        let checksums: Vec<_> =
            include_str!("../../../toolkit/macros.lock").lines().filter(|line| line.starts_with("checksum")).collect();
        assert_eq!(checksums.len(), 4);
        assert!(checksums.iter().all(|line| own.contains(line)), "update toolkit/macros.lock from Cargo.lock");
    }

    #[test]
    fn each_crates_root_is_unpacked_where_its_manifest_expects_it() {
        let folder = Folder::with(&[]);
        unpack(folder.path()).unwrap();
        for path in ["Cargo.toml", "macros/lib.rs", "protocol/Cargo.toml", "protocol/lib.rs", "runtime/lib.rs"] {
            assert!(folder.join(path).is_file(), "{path}");
        }
    }
}
