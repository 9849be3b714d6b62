//! The flags of `cargo test`, which mean here what they mean there.

use camino::Utf8PathBuf;

#[derive(clap::Args, Clone, Debug, Default, Hash)]
pub struct CargoFlags {
    /// Package to measure
    #[arg(short, long, value_name = "SPEC", help_heading = "Package selection")]
    pub package: Vec<String>,
    /// Measure all packages in the workspace
    #[arg(long, alias = "all", help_heading = "Package selection")]
    pub workspace: bool,
    /// Leave packages out
    #[arg(long, value_name = "SPEC", requires = "workspace", help_heading = "Package selection")]
    pub exclude: Vec<String>,

    /// Run only the library's unit tests
    #[arg(long, help_heading = "Target selection")]
    lib: bool,
    /// Run the tests of all binaries
    #[arg(long, help_heading = "Target selection")]
    bins: bool,
    /// Run the tests of this binary
    #[arg(long, value_name = "NAME", help_heading = "Target selection")]
    bin: Vec<String>,
    /// Run the tests of all examples
    #[arg(long, help_heading = "Target selection")]
    examples: bool,
    /// Run the tests of this example
    #[arg(long, value_name = "NAME", help_heading = "Target selection")]
    example: Vec<String>,
    /// Run all targets that have `test = true`, but no doctests
    #[arg(long, help_heading = "Target selection")]
    tests: bool,
    /// Run this test target
    #[arg(long, value_name = "NAME", help_heading = "Target selection")]
    test: Vec<String>,
    /// Run all targets that have `bench = true`, as tests
    #[arg(long, help_heading = "Target selection")]
    benches: bool,
    /// Run this bench target, as tests
    #[arg(long, value_name = "NAME", help_heading = "Target selection")]
    bench: Vec<String>,
    /// Run all targets, but no doctests
    #[arg(long, help_heading = "Target selection")]
    all_targets: bool,
    /// Run only the doctests
    #[arg(long, help_heading = "Target selection")]
    #[arg(conflicts_with_all = ["lib", "bins", "bin", "examples", "example", "tests", "test", "benches", "bench", "all_targets"])]
    doc: bool,

    /// Features to turn on, apart by spaces or commas
    #[arg(short = 'F', long, value_name = "FEATURES", help_heading = "Building")]
    features: Vec<String>,
    /// Turn on all features
    #[arg(long, help_heading = "Building")]
    all_features: bool,
    /// Turn off the `default` feature
    #[arg(long, help_heading = "Building")]
    no_default_features: bool,
    /// Build with the release profile
    #[arg(short, long, conflicts_with = "profile", help_heading = "Building")]
    release: bool,
    /// Build with this profile
    #[arg(long, value_name = "NAME", help_heading = "Building")]
    profile: Option<String>,
    /// Build for this target
    #[arg(long, value_name = "TRIPLE", help_heading = "Building")]
    pub target: Vec<String>,
    /// Folder for all that is built
    #[arg(long, value_name = "DIR", help_heading = "Building")]
    pub target_dir: Option<Utf8PathBuf>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH", help_heading = "Building")]
    pub manifest_path: Option<Utf8PathBuf>,
    /// Ignore the `rust-version` of packages
    #[arg(long, help_heading = "Building")]
    ignore_rust_version: bool,
    /// Fail if Cargo.lock would change
    #[arg(long, help_heading = "Building")]
    locked: bool,
    /// Do not use the network
    #[arg(long, help_heading = "Building")]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long, help_heading = "Building")]
    frozen: bool,
    /// Override a value of cargo's configuration
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Building")]
    pub config: Vec<String>,
    /// Unstable flags of a nightly cargo
    #[arg(short = 'Z', value_name = "FLAG", help_heading = "Building")]
    unstable: Vec<String>,
    /// Every test always runs, so this changes nothing.
    #[arg(long, hide = true)]
    no_fail_fast: bool,
}

fn switches<const N: usize>(switches: [(&str, bool); N]) -> impl Iterator<Item = String> {
    switches.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| format!("--{name}"))
}

fn valued<'a, const N: usize>(flags: [(&'a str, &'a [String]); N]) -> impl Iterator<Item = String> {
    flags.into_iter().flat_map(|(name, values)| values.iter().map(move |value| format!("--{name}={value}")))
}

impl CargoFlags {
    pub fn of_project(manifest_path: Option<Utf8PathBuf>, target_dir: Option<Utf8PathBuf>) -> Self {
        Self { manifest_path, target_dir, ..Self::default() }
    }

    /// Chooses features, unless a flag has.
    pub fn default_to(&mut self, features: &[String], all_features: bool, no_default_features: bool) {
        if self.features.is_empty() && !self.all_features && !self.no_default_features {
            (self.features, self.all_features, self.no_default_features) =
                (features.to_vec(), all_features, no_default_features);
        }
    }

    pub fn is_offline(&self) -> bool {
        self.offline || self.frozen
    }

    /// The flags that every cargo command takes.
    pub fn for_any_command(&self) -> Vec<String> {
        switches([("locked", self.locked), ("offline", self.offline), ("frozen", self.frozen)])
            .chain(valued([("config", &self.config)]))
            .chain(self.manifest_path.iter().map(|path| format!("--manifest-path={path}")))
            .chain(self.unstable.iter().map(|flag| format!("-Z{flag}")))
            .collect()
    }

    /// All flags for `cargo test` but `--target-dir`.
    pub fn for_testing(&self) -> Vec<String> {
        let switches = switches([
            ("workspace", self.workspace),
            ("lib", self.lib),
            ("bins", self.bins),
            ("examples", self.examples),
            ("tests", self.tests),
            ("benches", self.benches),
            ("all-targets", self.all_targets),
            ("doc", self.doc),
            ("all-features", self.all_features),
            ("no-default-features", self.no_default_features),
            ("release", self.release),
            ("ignore-rust-version", self.ignore_rust_version),
        ]);
        let valued = valued([
            ("package", &self.package),
            ("exclude", &self.exclude),
            ("bin", &self.bin),
            ("example", &self.example),
            ("test", &self.test),
            ("bench", &self.bench),
            ("features", &self.features),
            ("profile", self.profile.as_slice()),
            ("target", &self.target),
        ]);
        switches.chain(valued).chain(self.for_any_command()).collect()
    }

    /// The flags that decide how the workspace's code is compiled, whichever packages and targets are selected.
    pub fn for_compiling(&self) -> Vec<String> {
        let Self { features, all_features, no_default_features, release, profile, target, .. } = self.clone();
        Self { features, all_features, no_default_features, release, profile, target, ..Self::default() }.for_testing()
    }

    /// The arguments, but for `--target-dir`, of a cargo command that compiles the same code and runs nothing.
    pub fn for_plain_build(&self) -> Vec<String> {
        // `cargo test --doc` cannot be told not to run.
        let command = if self.doc { ["build", "--lib"] } else { ["test", "--no-run"] };
        let flags = Self { doc: false, ..self.clone() }.for_testing();
        command.map(str::to_owned).into_iter().chain(flags).collect()
    }

    /// The manifest that cargo starts from.
    pub fn manifest(&self) -> anyhow::Result<Utf8PathBuf> {
        let current = camino::absolute_utf8(".")?;
        let nearest = || current.ancestors().map(|folder| folder.join("Cargo.toml")).find(|path| path.exists());
        let path = self.manifest_path.clone().or_else(nearest).unwrap_or_default();
        Ok(crate::files::normalised(&current.join(path)))
    }
}
