//! The sources of the macro, the protocol and the runtime, which this program carries as text.

use crate::files;
use anyhow::Result;
use camino::Utf8Path;

/// Each Rust file's path under `toolkit/`, and its text. `build.rs` writes the list.
const RUST_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/toolkit.rs"));

const CARGO_FILES: &[(&str, &str)] =
    &[("Cargo.toml", MACRO_MANIFEST), ("Cargo.lock", MACRO_LOCK_FILE), ("protocol/Cargo.toml", PROTOCOL_MANIFEST)];

const MACRO_MANIFEST: &str = r#"
[package]
name = "ctxcov-toolkit"
edition = "2024"

[lib]
name = "ctxcov"
path = "macros/lib.rs"
proc-macro = true

[dependencies]
ctxcov-protocol = { path = "protocol" }
proc-macro2 = "1.0.107"
quote = "1.0.47"
syn = { version = "3.0.10", features = ["full", "visit-mut"] }

[profile.dev.build-override]
opt-level = 1
debug = false
debug-assertions = false
incremental = false

[workspace]
"#;

const PROTOCOL_MANIFEST: &str = r#"
[package]
name = "ctxcov-protocol"
edition = "2024"

[lib]
path = "lib.rs"

[lints.rust]
unexpected_cfgs = "allow"
"#;

/// Pins the same versions as the subcommand's own Cargo.lock, so installing the subcommand has already fetched them.
const MACRO_LOCK_FILE: &str = include_str!("../../../toolkit/macros.lock");

/// A hash of all the toolkit's source files.
pub fn fingerprint() -> String {
    format!("{:016x}", files::fingerprint((RUST_FILES, CARGO_FILES)))
}

pub fn unpack(folder: &Utf8Path) -> Result<()> {
    for (path, text) in RUST_FILES.iter().chain(CARGO_FILES) {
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
        let checksums: Vec<_> = MACRO_LOCK_FILE.lines().filter(|line| line.starts_with("checksum")).collect();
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
