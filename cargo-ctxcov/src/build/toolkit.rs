//! Builds the macro and the runtime with the user's compiler, once, into the user's cache.

use crate::workspace::{self, CargoFlags, Toolchain};
use crate::{console, files, process};
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Message;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::time::Instant;

/// Each source file of the three crates, by its path under `toolkit/`.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/toolkit.rs"));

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

/// The versions of the subcommand's own Cargo.lock, which installing it has therefore fetched.
const MACRO_LOCK_FILE: &str = include_str!("../../toolkit/macros.lock");

const CARGO_FILES: &[(&str, &str)] =
    &[("Cargo.toml", MACRO_MANIFEST), ("Cargo.lock", MACRO_LOCK_FILE), ("protocol/Cargo.toml", PROTOCOL_MANIFEST)];

/// One way to come by the macro's dependencies.
struct Fetch {
    /// The project's configuration may name vendored sources or a mirror.
    uses_project_config: bool,
    flags: &'static [&'static str],
}

/// In the order in which they are tried. Without `--locked`, any compatible versions that are at hand will do.
const FETCHES: [Fetch; 5] = [
    Fetch { uses_project_config: false, flags: &["--locked", "--offline"] },
    Fetch { uses_project_config: true, flags: &["--locked", "--offline"] },
    Fetch { uses_project_config: true, flags: &["--locked"] },
    Fetch { uses_project_config: true, flags: &["--offline"] },
    Fetch { uses_project_config: false, flags: &["--locked"] },
];

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Toolkit {
    pub macros: Utf8PathBuf,
    /// By what rustc gets as `--target`, which is empty for the host.
    pub runtimes: BTreeMap<String, Utf8PathBuf>,
    pub has_const_probes: bool,
}

fn cache_folder() -> Result<Utf8PathBuf> {
    let folder =
        std::env::var_os("CTXCOV_CACHE_DIR").map(Into::into).or_else(|| Some(dirs::cache_dir()?.join("ctxcov")));
    let folder = folder.context("there is no cache folder; set CTXCOV_CACHE_DIR")?;
    Ok(camino::absolute_utf8(folder)?)
}

impl Toolkit {
    pub fn prepare(toolchain: &Toolchain, flags: &CargoFlags) -> Result<Self> {
        let shelf = cache_folder()?.join(format!("{:016x}", files::fingerprint(&toolchain.version)));
        let _lock = files::lock(&shelf)
            .context("ctxcov builds its macro in a cache folder; CTXCOV_CACHE_DIR can name another")?;
        let edition = format!("{:016x}", files::fingerprint((SOURCES, CARGO_FILES)));
        let workshop = Workshop { toolchain, flags, folder: shelf.join(&edition), shelf, edition };

        let macros = workshop.folder.join(format!("libctxcov-{}{}", workshop.edition, std::env::consts::DLL_SUFFIX));
        made_once(&macros, || workshop.build_macro(&macros))?;
        let mut toolkit = Self { macros, runtimes: BTreeMap::new(), has_const_probes: true };
        for target in toolchain.platforms.iter().filter_map(|platform| platform.target.as_deref()).chain([""]) {
            let name = format!(
                "libctxcov_runtime-{:016x}.rlib",
                files::fingerprint((&workshop.edition, &toolchain.version, target))
            );
            let runtime = workshop.folder.join(name);
            made_once(&runtime, || workshop.build_runtime(target, &runtime))?;
            toolkit.has_const_probes &= !runtime.with_extension("plain").exists();
            toolkit.runtimes.insert(target.to_owned(), runtime);
        }
        Ok(toolkit)
    }

    /// Removes what was built for any toolchain, and gives the cache folder. Other things in that stay.
    pub fn remove_all() -> Result<Utf8PathBuf> {
        let cache = cache_folder()?;
        let is_shelf = |path: &Utf8Path| {
            path.file_name().is_some_and(|name| name.len() == 16 && u64::from_str_radix(name, 16).is_ok())
                && path.join("lock").exists()
        };
        for shelf in cache.read_dir_utf8().into_iter().flatten().flatten().filter(|entry| is_shelf(entry.path())) {
            let _lock = files::lock(shelf.path())?;
            fs::remove_dir_all(shelf.path()).with_context(|| format!("cannot remove {}", shelf.path()))?;
        }
        Ok(cache)
    }

    pub fn runtime(&self, target: Option<&str>) -> Result<&Utf8Path> {
        let runtime = self.runtimes.get(target.unwrap_or_default()).map(Utf8PathBuf::as_path);
        runtime.with_context(|| format!("no runtime was built for {}; pass it as --target", target.unwrap_or_default()))
    }
}

/// Builds `product` unless it is there and has the digest that was noted beside it.
fn made_once(product: &Utf8Path, build: impl FnOnce() -> Result<()>) -> Result<()> {
    let digest = || fs::read(product).map(|content| files::fingerprint(content).to_string());
    let note = product.with_extension("digest");
    if digest().is_ok_and(|digest| fs::read_to_string(&note).is_ok_and(|noted| noted == digest)) {
        return Ok(());
    }
    build()?;
    files::write_atomically(&note, digest()?.as_bytes())
}

struct Workshop<'a> {
    toolchain: &'a Toolchain,
    flags: &'a CargoFlags,
    /// For one toolchain. Releases of the tool share the dependencies that are built there.
    shelf: Utf8PathBuf,
    edition: String,
    folder: Utf8PathBuf,
}

impl Workshop<'_> {
    fn unpack(&self) -> Result<()> {
        let mut files = SOURCES.iter().chain(CARGO_FILES);
        files.try_for_each(|(path, content)| files::write_if_changed(&self.folder.join(path), content.as_bytes()))
    }

    fn build_macro(&self, product: &Utf8Path) -> Result<()> {
        let compiler = self.toolchain.version.lines().next().unwrap_or_default();
        console::status(
            "Preparing",
            format_args!("ctxcov's macro for {compiler}; this is done once, and takes up to half a minute"),
        );
        let start = Instant::now();
        let build = self.shelf.join("build");
        // What is left from before may be what was damaged.
        if product.exists() {
            fs::remove_dir_all(&build).ok();
        }
        let fetch = self.fetch()?;
        let mut command = self.cargo("build", fetch);
        command.arg("--message-format=json-render-diagnostics");
        command.env("CARGO_TARGET_DIR", &build).env("CARGO_BUILD_BUILD_DIR", &build);
        let finished = process::run(&mut command, |_| {})?;
        let library = finished.stdout.lines().find_map(|line| match serde_json::from_str(line) {
            Ok(Message::CompilerArtifact(artifact)) if artifact.target.is_proc_macro() => {
                artifact.filenames.into_iter().next()
            }
            _ => None,
        });
        let Some(library) = library.filter(|_| finished.status.success()) else {
            bail!("cannot build ctxcov's macro:\n{}", finished.stderr.trim_end());
        };
        files::write_atomically(product, &fs::read(library)?)?;
        console::status("Prepared", format_args!("in {:.1} s", start.elapsed().as_secs_f64()));
        Ok(())
    }

    /// Gives the first way that works.
    fn fetch(&self) -> Result<&'static Fetch> {
        for fetch in FETCHES.iter().filter(|fetch| !self.flags.is_offline() || fetch.flags.contains(&"--offline")) {
            self.unpack()?;
            if process::run(&mut self.cargo("fetch", fetch), |_| {})?.status.success() {
                return Ok(fetch);
            }
        }
        self.unpack()?;
        let manifest = process::quoted(self.folder.join("Cargo.toml").as_str());
        bail!(
            "ctxcov's macro needs the crates syn, quote, proc-macro2 and unicode-ident; with the network, run \
             `cargo fetch --manifest-path {manifest}` outside the project, or `cargo vendor --sync {manifest}` in it"
        )
    }

    fn cargo(&self, subcommand: &str, fetch: &Fetch) -> Command {
        let mut command = workspace::cargo();
        command.arg(subcommand).args(fetch.flags).arg("--manifest-path").arg(self.folder.join("Cargo.toml"));
        if fetch.uses_project_config {
            command.args(self.flags.config.iter().map(|value| format!("--config={value}")));
        } else {
            command.current_dir(&self.folder);
        }
        // These are meant for the user's project.
        let is_foreign = |name: &str| {
            ["CARGO_BUILD_", "CARGO_PROFILE_", "CARGO_INCREMENTAL"].iter().any(|prefix| name.starts_with(prefix))
                || name.ends_with("RUSTFLAGS")
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_foreign)) {
            command.env_remove(name);
        }
        command.env("RUSTC_WORKSPACE_WRAPPER", "").env("CARGO_ENCODED_RUSTFLAGS", "");
        command.env("RUSTC", &self.toolchain.rustc);
        command
    }

    fn build_runtime(&self, target: &str, product: &Utf8Path) -> Result<()> {
        self.unpack()?;
        let rustc = || {
            let mut command = Command::new(&self.toolchain.rustc);
            command.args([
                "--crate-name=ctxcov_runtime",
                "--crate-type=rlib",
                "--edition=2024",
                "--cap-lints=allow",
                "-Copt-level=3",
                "--cfg=ctxcov_toolkit",
            ]);
            command
                .arg(format!("-Cmetadata={}", self.edition))
                .arg(self.folder.join("runtime/lib.rs"))
                .arg("-o")
                .arg(product);
            command.args((!target.is_empty()).then(|| format!("--target={target}")));
            command
        };
        // Probes in a `const fn` need an unstable intrinsic, which a later compiler may change.
        if process::run(rustc().arg("--cfg=ctxcov_const_probes").env("RUSTC_BOOTSTRAP", "1"), |_| {})?.status.success()
        {
            fs::remove_file(product.with_extension("plain")).ok();
            return Ok(());
        }
        process::output_of(&mut rustc()).context("cannot build ctxcov's runtime")?;
        files::write_atomically(&product.with_extension("plain"), b"")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_macro_is_locked_to_the_versions_that_the_subcommand_has() {
        let own = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../Cargo.lock")).unwrap();
        let checksums: Vec<_> = super::MACRO_LOCK_FILE.lines().filter(|line| line.starts_with("checksum")).collect();
        assert_eq!(checksums.len(), 4);
        assert!(checksums.iter().all(|line| own.contains(line)), "update toolkit/macros.lock from Cargo.lock");
    }
}
