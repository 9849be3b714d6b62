//! The toolkit is the macro and the runtime. rustc loads only libraries that the same rustc compiled, so both are built
//! with the user's compiler, once, and kept in the user's cache.

mod cache;
mod compile;
mod sources;

use crate::files;
use crate::workspace::{CargoFlags, Toolchain};
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use compile::ToolkitCompiler;
use ctxcov_protocol::environment::Features;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Toolkit {
    /// The proc-macro's library.
    pub macros: Utf8PathBuf,
    /// The runtime's library for each value of rustc's `--target`. The host's key is the empty string.
    pub runtimes: BTreeMap<String, Utf8PathBuf>,
    /// The stand-in for libtest, for each platform that it could be built for.
    pub harnesses: BTreeMap<String, Utf8PathBuf>,
    /// Whether every runtime can be called from a `const fn`.
    pub has_const_probes: bool,
    /// By platform, as the runtimes are. Empty unless the build is for `hunt`.
    pub hunt_libraries: BTreeMap<String, HuntLibraries>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct HuntLibraries {
    pub hunt: Utf8PathBuf,
    /// `hunt` depends on it, so rustc must be able to find it.
    pub protocol: Utf8PathBuf,
}

impl Toolkit {
    /// Builds whatever is not in the cache.
    pub fn prepare(toolchain: &Toolchain, flags: &CargoFlags, features: Features) -> Result<Self> {
        let toolchain_folder = cache::toolchain_folder(&cache::root()?, &toolchain.version);
        let _lock = files::lock(&toolchain_folder)
            .context("ctxcov builds its macro in a cache folder; CTXCOV_CACHE_DIR can name another")?;
        let source_version = sources::fingerprint();
        let folder = toolchain_folder.join(&source_version);
        let target_folder = toolchain_folder.join("build");
        let compiler = ToolkitCompiler { toolchain, flags, source_folder: folder.clone(), target_folder };

        let macros = folder.join(format!("libctxcov-{source_version}{}", std::env::consts::DLL_SUFFIX));
        cache::build_unless_cached(&macros, || compiler.build_macro(&macros))?;
        let mut toolkit = Self {
            macros,
            runtimes: BTreeMap::new(),
            harnesses: BTreeMap::new(),
            has_const_probes: true,
            hunt_libraries: BTreeMap::new(),
        };
        // The host needs a runtime in any build, for build scripts and proc-macros.
        let targets = toolchain.platforms.iter().filter_map(|platform| platform.target.as_deref());
        for target in targets.chain([""]) {
            let suffix = files::fingerprint((&source_version, &toolchain.version, target));
            let runtime = folder.join(format!("libctxcov_runtime-{suffix:016x}.rlib"));
            cache::build_unless_cached(&runtime, || compiler.build_runtime(target, &runtime))?;
            toolkit.has_const_probes &= !compile::no_const_probes_marker(&runtime).exists();
            let harness = folder.join(format!("libctxcov_harness-{suffix:016x}.rlib"));
            cache::build_unless_cached(&harness, || compiler.build_harness(target, &harness))?;
            if harness.metadata()?.len() > 0 {
                toolkit.harnesses.insert(target.to_owned(), harness);
            }
            if features.hunt {
                let [hunt, protocol] =
                    ["hunt", "protocol"].map(|name| folder.join(format!("libctxcov_{name}-{suffix:016x}.rlib")));
                cache::build_unless_cached(&protocol, || compiler.build_protocol(target, &protocol))?;
                cache::build_unless_cached(&hunt, || compiler.build_hunt(target, &hunt, [&protocol, &runtime]))?;
                toolkit.hunt_libraries.insert(target.to_owned(), HuntLibraries { hunt, protocol });
            }
            toolkit.runtimes.insert(target.to_owned(), runtime);
        }
        Ok(toolkit)
    }

    /// Removes what was built for any toolchain, and gives the cache's folder.
    pub fn remove_all() -> Result<Utf8PathBuf> {
        let root = cache::root()?;
        cache::clear(&root)?;
        Ok(root)
    }

    /// All that a crate for `target` may need to be linked with. `target` is `None` for the host.
    pub fn libraries(&self, target: Option<&str>) -> Result<Vec<&Utf8Path>> {
        let of_hunt = self.hunt_libraries(target).into_iter().flat_map(|each| [each.hunt.as_path(), &each.protocol]);
        Ok([self.macros.as_path(), self.runtime(target)?].into_iter().chain(of_hunt).collect())
    }

    pub fn hunt_libraries(&self, target: Option<&str>) -> Option<&HuntLibraries> {
        self.hunt_libraries.get(target.unwrap_or_default())
    }

    /// `target` is `None` for the host.
    pub fn runtime(&self, target: Option<&str>) -> Result<&Utf8Path> {
        let target = target.unwrap_or_default();
        let runtime = self.runtimes.get(target).map(Utf8PathBuf::as_path);
        runtime.with_context(|| format!("no runtime was built for {target}; pass it as --target"))
    }
}
