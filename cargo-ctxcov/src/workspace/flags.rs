//! The flags that ctxcov shares with `cargo test`, and how they are passed on to cargo.
//!
//! The doc comments on the fields of `CargoFlags` are the text of `--help`.

use camino::{Utf8Path, Utf8PathBuf};

/// The fields that select targets, other than `doc`.
const OTHER_TARGET_FLAGS: [&str; 10] =
    ["lib", "bins", "bin", "examples", "example", "tests", "test", "benches", "bench", "all_targets"];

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
    #[arg(conflicts_with_all = OTHER_TARGET_FLAGS)]
    doc: bool,

    /// Features to turn on, separated by spaces or commas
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

/// `--name` for each flag that is on.
fn boolean_flags<const N: usize>(flags: [(&str, bool); N]) -> impl Iterator<Item = String> {
    flags.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| format!("--{name}"))
}

/// `--name=value` for each value of each flag.
fn value_flags<'a, const N: usize>(flags: [(&'a str, &'a [String]); N]) -> impl Iterator<Item = String> {
    flags.into_iter().flat_map(|(name, values)| values.iter().map(move |value| format!("--{name}={value}")))
}

/// A choice of features, as `--features`, `--all-features` and `--no-default-features` would make it.
pub struct FeatureChoice {
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
}

impl CargoFlags {
    /// Flags that only say where the project and its target folder are.
    pub fn of_project(manifest_path: Option<Utf8PathBuf>, target_dir: Option<Utf8PathBuf>) -> Self {
        Self { manifest_path, target_dir, ..Self::default() }
    }

    /// Takes the choice of features from the settings, unless the command line has any flag about features.
    pub fn default_to(&mut self, settings: FeatureChoice) {
        if self.features.is_empty() && !self.all_features && !self.no_default_features {
            self.features = settings.features;
            self.all_features = settings.all_features;
            self.no_default_features = settings.no_default_features;
        }
    }

    pub fn is_offline(&self) -> bool {
        self.offline || self.frozen
    }

    /// The flags that every cargo command takes.
    pub fn for_any_command(&self) -> Vec<String> {
        boolean_flags([("locked", self.locked), ("offline", self.offline), ("frozen", self.frozen)])
            .chain(value_flags([("config", &self.config)]))
            .chain(self.manifest_path.iter().map(|path| format!("--manifest-path={path}")))
            .chain(self.unstable.iter().map(|flag| format!("-Z{flag}")))
            .collect()
    }

    /// The flags for `cargo test`, except `--target-dir`.
    pub fn for_testing(&self) -> Vec<String> {
        let booleans = boolean_flags([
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
        let values = value_flags([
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
        booleans.chain(values).chain(self.for_any_command()).collect()
    }

    /// The flags that decide how the workspace's code is compiled, whichever packages and targets are selected.
    pub fn for_compiling(&self) -> Vec<String> {
        let Self { features, all_features, no_default_features, release, profile, target, .. } = self.clone();
        Self { features, all_features, no_default_features, release, profile, target, ..Self::default() }.for_testing()
    }

    /// The arguments, except `--target-dir`, of a cargo command that compiles the same code and runs nothing.
    pub fn for_plain_build(&self) -> Vec<String> {
        // cargo refuses `--no-run` together with `--doc`.
        let command = if self.doc { ["build", "--lib"] } else { ["test", "--no-run"] };
        let flags = Self { doc: false, ..self.clone() }.for_testing();
        command.map(str::to_owned).into_iter().chain(flags).collect()
    }

    /// The absolute path of the manifest that cargo starts from.
    pub fn manifest(&self) -> anyhow::Result<Utf8PathBuf> {
        Ok(self.manifest_from(&camino::absolute_utf8(".")?))
    }

    fn manifest_from(&self, current_folder: &Utf8Path) -> Utf8PathBuf {
        let mut candidates = current_folder.ancestors().map(|folder| folder.join("Cargo.toml"));
        let path = self.manifest_path.clone().or_else(|| candidates.find(|path| path.exists()));
        crate::files::normalised(&current_folder.join(path.unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;
    use crate::workspace::tests::flags;

    #[test]
    fn each_cargo_command_gets_its_own_part_of_the_flags() {
        let flags = flags("-p a --lib -F x -F y -r --target t --target-dir out --frozen -Z z --no-fail-fast");
        assert_eq!(flags.for_any_command().join(" "), "--frozen -Zz");
        assert_eq!(flags.for_compiling().join(" "), "--release --features=x --features=y --target=t");
        assert_eq!(
            flags.for_testing().join(" "),
            "--lib --release --package=a --features=x --features=y --target=t --frozen -Zz"
        );
    }

    #[test]
    fn a_plain_build_for_doctests_builds_the_library() {
        assert_eq!(flags("--tests").for_plain_build(), ["test", "--no-run", "--tests"]);
        assert_eq!(flags("--doc -r").for_plain_build(), ["build", "--lib", "--release"]);
    }

    #[test]
    fn any_flag_about_features_replaces_all_settings_about_them() {
        for (arguments, expected) in [
            ("", "--no-default-features --features=setting"),
            ("-F flag", "--features=flag"),
            ("--all-features", "--all-features"),
            ("--no-default-features", "--no-default-features"),
        ] {
            let mut flags = flags(arguments);
            let features = vec!["setting".to_owned()];
            flags.default_to(FeatureChoice { features, all_features: false, no_default_features: true });
            assert_eq!(flags.for_testing().join(" "), expected);
        }
    }

    #[test]
    fn frozen_implies_offline() {
        assert_eq!(["--locked", "--offline", "--frozen"].map(|flag| flags(flag).is_offline()), [false, true, true]);
    }

    #[test]
    fn the_manifest_is_the_given_one_or_else_the_nearest() {
        let folder = Folder::with(&[("Cargo.toml", ""), ("app/Cargo.toml", "")]);
        assert_eq!(flags("").manifest_from(&folder.join("app/src")), folder.join("app/Cargo.toml"));
        let given = CargoFlags::of_project(Some(folder.join("app/../Cargo.toml")), None);
        assert_eq!(given.manifest().unwrap(), folder.join("Cargo.toml"));
    }
}
