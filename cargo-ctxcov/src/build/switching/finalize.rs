//! After a successful build, finds the mutants that were not compiled, and those that no switch can turn on.

use super::fates::{Fate, Fates};
use crate::build::Built;
use crate::build::weaving::read_manifest;
use crate::mutants::{Found, Mutant, SwitchSite};
use crate::source::{self, SourceId, Sources};
use anyhow::Result;
use cargo_metadata::{DependencyKind, Package, Target};
use ctxcov_protocol::manifest::Record;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};

/// What a build compiled.
#[derive(Default)]
pub struct Compiled<'a> {
    /// For each file, the `cfg` options of each library or binary that it is part of.
    options: HashMap<SourceId, Vec<&'a BTreeSet<String>>>,
    /// The numbers of the entries and initialisers inside macros that rustc compiled, according to the manifests.
    reported: HashSet<u32>,
    /// The packages that run during the build: proc-macros, build dependencies, and all that those depend on.
    build_time_packages: HashSet<&'a str>,
}

impl<'a> Compiled<'a> {
    pub fn new(built: &'a Built, packages: &'a [Package], sources: &Sources) -> Result<Self> {
        let mut options: HashMap<_, Vec<_>> = HashMap::new();
        for unit in built.units.iter().filter(|unit| source::is_product(&unit.target)) {
            for file in unit.report.inputs.iter().filter_map(|path| sources.find(path)) {
                options.entry(file).or_default().push(&unit.report.options);
            }
        }
        let mut reported = HashSet::new();
        for unit in &built.units {
            reported.extend(reported_numbers(&unit.report.manifest)?);
        }
        Ok(Self { options, reported, build_time_packages: build_time_packages(packages) })
    }

    /// Whether the `cfg`s around a mutant let it into some library or binary, other than as test code.
    fn passes_cfgs(&self, mutant: &Mutant, sources: &Sources) -> bool {
        let file = &sources[mutant.file];
        let mut each_unit = self.options.get(&mutant.file).into_iter().flatten();
        each_unit.any(|options| {
            file.may_be_compiled(mutant.anchor, options) && !file.is_test_code(mutant.anchor, Some(options))
        })
    }

    fn runs_at_build_time(&self, file: SourceId, sources: &Sources) -> bool {
        self.build_time_packages.contains(sources[file].package())
    }
}

/// The numbers in the manifest's `Compiled` records. Any other record comes from the user's own annotations.
fn reported_numbers(manifest: &str) -> Result<Vec<u32>> {
    let numbers = read_manifest(manifest)?.into_iter().filter_map(|record| match record {
        Record::Compiled(number) => Some(number),
        _ => None,
    });
    Ok(numbers.collect())
}

/// Sets `NotBuilt` for the mutants that were not compiled. Sets `Patched` for those whose code runs during the build,
/// when no switch can be on.
pub fn finalize(fates: &mut Fates, compiled: &Compiled, found: &Found, sources: &Sources) {
    for (index, mutant) in found.mutants.iter().enumerate() {
        let is_built = compiled.passes_cfgs(mutant, sources)
            && number_to_report(mutant, fates, found, sources).is_none_or(|number| compiled.reported.contains(&number));
        // The build compares such a constant with its patched copy. If the mutant is still `Switched`, they are equal.
        let was_compared = matches!(mutant.switch_site, SwitchSite::Constant { is_comparable: true, .. });
        let acts_during_build = fates.acts_at_compile_time(mutant) || compiled.runs_at_build_time(mutant.file, sources);
        match fates.of[index] {
            Fate::LeftOut => {}
            _ if !is_built => fates.of[index] = Fate::NotBuilt,
            Fate::Switched if acts_during_build && !was_compared => fates.of[index] = Fate::Patched,
            _ => {}
        }
    }
    // Drop the entries of functions that run during the build: their mutants can fail a test that never enters them.
    fates.entries.retain(|function, _| !compiled.runs_at_build_time(function.file, sources));
}

/// For a mutant inside a macro, the number that the build reports if it compiled the mutant's code.
///
/// A macro may drop its input by a `cfg` of its own, which the source does not show.
fn number_to_report(mutant: &Mutant, fates: &Fates, found: &Found, sources: &Sources) -> Option<u32> {
    let function = mutant.function.filter(|id| sources[*id].is_in_macro() && found.entries.contains_key(id));
    if let Some(entry) = function.and_then(|id| fates.entries.get(&id)) {
        return Some(*entry);
    }
    let mut initialisers = found.initialisers.iter();
    let index = initialisers.position(|value| value.file == mutant.file && value.bytes.contains(&mutant.anchor))?;
    Some(fates.initialisers[index])
}

fn build_time_packages(packages: &[Package]) -> HashSet<&str> {
    let proc_macros = packages.iter().filter(|package| package.targets.iter().any(Target::is_proc_macro));
    let mut pending = proc_macros.map(|package| package.name.as_str()).collect_vec();
    pending.extend(packages.iter().flat_map(|package| dependencies(package, DependencyKind::Build)));
    let mut found = HashSet::new();
    while let Some(name) = pending.pop() {
        if let Some(package) = packages.iter().find(|package| package.name.as_str() == name)
            && found.insert(name)
        {
            pending.extend(dependencies(package, DependencyKind::Normal));
        }
    }
    found
}

/// The names of the package's dependencies of this kind. Those without a `path` are kept too, since `[patch]` may point
/// one at a workspace member.
fn dependencies(package: &Package, kind: DependencyKind) -> impl Iterator<Item = &str> {
    let of_kind = package.dependencies.iter().filter(move |dependency| dependency.kind == kind);
    of_kind.map(|dependency| dependency.name.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::switching::testing::Subject;
    use ctxcov_protocol::ids::ItemId;
    use ctxcov_protocol::manifest;
    use serde_json::json;

    /// The fate of each `!` in a library that was built with `--cfg unix`.
    fn finalized(source: &str, adjust: impl FnOnce(&mut Compiled, &mut Fates)) -> Vec<Fate> {
        let Subject { sources, found, mut fates } = Subject::new("unary", source);
        let options = BTreeSet::from(["unix".to_owned()]);
        let mut compiled = Compiled { options: [(SourceId(0), vec![&options])].into(), ..Compiled::default() };
        adjust(&mut compiled, &mut fates);
        finalize(&mut fates, &compiled, &found, &sources);
        fates.of
    }

    #[test]
    fn code_that_the_build_leaves_out_is_not_built() {
        let source = "#[cfg(unix)] fn f() { !a } #[cfg(windows)] fn g() { !b }";
        assert_eq!(finalized(source, |_, _| {}), [Fate::Switched, Fate::NotBuilt]);
        assert_eq!(finalized(source, |compiled, _| compiled.options.clear()), [Fate::NotBuilt, Fate::NotBuilt]);
        assert_eq!(finalized(source, |_, fates| fates.of[1] = Fate::LeftOut), [Fate::Switched, Fate::LeftOut]);
    }

    #[test]
    fn code_in_a_macro_is_built_only_if_the_build_reports_it() {
        let source = "wrap! { fn f() { !a } fn g() { !b } static A: u8 = !1; static B: u8 = !2; }";
        let fates = finalized(source, |compiled, fates| {
            compiled.reported.extend([*fates.entries.values().next().unwrap(), fates.initialisers[0]]);
        });
        assert_eq!(fates, [Fate::Switched, Fate::NotBuilt, Fate::Patched, Fate::NotBuilt]);
    }

    #[test]
    fn numbers_are_picked_from_among_other_records_and_an_unknown_line_is_an_error() {
        let records = [Record::Compiled(3), Record::StateReader(ItemId(6)), Record::Compiled(0)];
        assert_eq!(reported_numbers(&manifest::encode(&records)).unwrap(), [3, 0]);
        assert!(reported_numbers("3\n").is_err());
    }

    #[test]
    fn what_acts_during_the_build_needs_its_patch_unless_its_value_was_compared() {
        let source = "const A: u8 = !f(); const B: Own = !1; const fn f() { !a } fn g() { !b }";
        assert_eq!(finalized(source, |_, _| {}), [Fate::Switched, Fate::Patched, Fate::Patched, Fate::Switched]);
        let in_proc_macro = finalized(source, |compiled, _| compiled.build_time_packages.extend(["subject"]));
        assert_eq!(in_proc_macro, [Fate::Switched, Fate::Patched, Fate::Patched, Fate::Patched]);
    }

    fn package(name: &str, target_kind: &str, dependencies: &[(&str, &str)]) -> Package {
        let dependencies = dependencies.iter().map(|(kind, name)| {
            json!({
                "name": name, "kind": kind, "req": "*",
                "optional": false, "uses_default_features": true, "features": [],
            })
        });
        let package = json!({
            "name": name, "id": name, "version": "0.1.0", "manifest_path": "Cargo.toml", "features": {},
            "targets": [{ "name": name, "kind": [target_kind], "src_path": "lib.rs" }],
            "dependencies": dependencies.collect_vec(),
        });
        serde_json::from_value(package).unwrap()
    }

    #[test]
    fn proc_macros_build_dependencies_and_their_dependencies_run_during_the_build() {
        let packages = [
            package("app", "lib", &[("normal", "derive"), ("normal", "plain"), ("build", "generator")]),
            package("derive", "proc-macro", &[("normal", "parser"), ("dev", "plain")]),
            package("generator", "lib", &[("normal", "parser"), ("normal", "not-a-member")]),
            package("parser", "lib", &[]),
            package("plain", "lib", &[]),
        ];
        assert_eq!(build_time_packages(&packages), ["derive", "generator", "parser"].into());
    }
}
