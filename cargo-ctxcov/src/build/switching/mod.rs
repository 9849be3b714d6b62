//! The mutation build: every mutant behind a switch, with those that do not compile weeded out in rounds.

mod blame;
mod patching;
mod splice;
#[cfg(test)]
mod tests;

pub use patching::Patcher;

use super::scratch::Scratch;
use super::{Builder, Built, Overlay, Project, Unit};
use crate::mutants::{Carrier, Found, Mutant};
use crate::source::{self, DeclarationId, Sources};
use crate::{console, files};
use anyhow::{Result, bail};
use blame::Judge;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use splice::Splicer;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

/// What the build can do for a mutant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    /// It was not asked for.
    LeftOut,
    Switched,
    /// It needs a build with its real patch.
    Patched,
    /// So does it, for it flips these bits of a constant. Mutants that flip the same ones share the build.
    Changes(u64),
    /// With rustc's complaint.
    Unviable(String),
    NotBuilt,
}

/// Mutants that share a switch. They have the numbers from `first` on.
pub struct Group {
    first: u32,
    members: Vec<usize>,
}

pub struct Fates {
    /// For each mutant.
    pub of: Vec<Fate>,
    groups: Vec<Group>,
    /// The number of the switch, with no mutants, at the entry of each function that has some.
    entries: BTreeMap<DeclarationId, u32>,
}

pub struct Switched<'a> {
    pub builder: Builder<'a>,
    pub built: Built,
    pub fates: Fates,
    /// How long the rounds that failed took.
    pub weeding: Duration,
}

/// How the runtime knows a mutant.
#[derive(Clone, Copy, Default)]
pub struct Numbers {
    /// Turns it on.
    pub own: Option<u32>,
    /// The switch that a test must reach for the mutant to matter. Without one, any test may tell.
    pub reached_at: Option<u32>,
}

impl Fates {
    fn new(mutants: &[Mutant], is_wanted: &[bool]) -> Self {
        let of = mutants.iter().zip(is_wanted).map(|(mutant, is_wanted)| match mutant.carrier {
            _ if !is_wanted => Fate::LeftOut,
            Carrier::Unparsable => Fate::Unviable("the patched text is not Rust".to_owned()),
            Carrier::None => Fate::Patched,
            _ => Fate::Switched,
        });
        let of = of.collect_vec();
        let key = |index: &usize| (mutants[*index].file, mutants[*index].function, &mutants[*index].carrier);
        let switched = (0..mutants.len()).filter(|index| of[*index] == Fate::Switched).sorted_by_key(key).collect_vec();
        let (mut groups, mut next) = (Vec::new(), 0);
        for members in switched.chunk_by(|one, other| key(one) == key(other)) {
            groups.push(Group { first: next, members: members.to_vec() });
            next += members.len() as u32;
        }
        let functions: BTreeSet<_> = mutants
            .iter()
            .zip(is_wanted)
            .filter_map(|(mutant, is_wanted)| mutant.function.filter(|_| *is_wanted))
            .collect();
        Self { of, groups, entries: functions.into_iter().zip(next..).collect() }
    }

    /// For each mutant.
    pub fn numbers(&self, found: &Found) -> Vec<Numbers> {
        let at_entry = |mutant: &Mutant| {
            let function =
                mutant.function.filter(|function| !mutant.acts_at_compile_time && found.entries.contains_key(function));
            Numbers { own: None, reached_at: function.and_then(|function| self.entries.get(&function).copied()) }
        };
        let mut numbers = found.mutants.iter().map(at_entry).collect_vec();
        for group in &self.groups {
            for (own, index) in
                (group.first..).zip(&group.members).filter(|(_, index)| self.of[**index] == Fate::Switched)
            {
                numbers[*index] = Numbers { own: Some(own), reached_at: Some(group.first) };
            }
        }
        numbers
    }
}

/// Also makes the scratch copy, whose path is compiled in.
pub fn build<'a>(
    project: &'a Project,
    sources: &Sources,
    found: &Found,
    is_wanted: &[bool],
    scratch: &mut Scratch,
    fresh: bool,
) -> Result<Switched<'a>> {
    let builder = Builder::new(project, "switched", &[], Some(&scratch.root))?;
    // Macros may read files there while they expand.
    scratch.create(&project.workspace)?;
    let mut fates = Fates::new(&found.mutants, is_wanted);
    let texts = sources.files.iter().map(|file| (&file.path, file.tokens.text.as_str())).collect_vec();
    let ids = found.mutants.iter().map(|mutant| &mutant.id).collect_vec();
    // A dependency decides what compiles too.
    let lock_file = || std::fs::read(project.workspace.root.join("Cargo.lock")).ok();
    let manifests =
        project.workspace.packages.iter().map(|package| std::fs::read(&package.manifest_path).ok()).collect_vec();
    let (memory, key) = (builder.folder.join("fates.json"), || {
        files::fingerprint((&texts, &ids, is_wanted, &project.flags, lock_file(), &manifests))
    });
    let remembered = files::recall::<(u64, Vec<Fate>)>(&memory);
    if let Some((_, of)) = remembered.filter(|(known, of)| !fresh && *known == key() && of.len() == fates.of.len()) {
        fates.of = of;
    }

    let (splicer, start) = (Splicer { sources, found }, Instant::now());
    loop {
        let weeding = start.elapsed();
        let overlay = Overlay::new(sources, &project.workspace.root, |file| splicer.switched(file, &fates));
        overlay.write(&builder.settings.overlay_root, &project.workspace)?;
        let rejected = match builder.attempt()? {
            Err(rejected) => rejected,
            Ok(built) => {
                files::note(&memory, &(key(), &fates.of))?;
                // The first build may have written Cargo.lock.
                scratch.create(&project.workspace)?;
                settle(&mut fates, &built, sources, found, &in_the_compiler(project));
                return Ok(Switched { builder, built, fates, weeding });
            }
        };
        if rejected.errors.is_empty() {
            bail!("{}", rejected.complaint.trim().trim_start_matches("error: "));
        }
        let (judge, before) =
            (Judge { mutants: &found.mutants, overlay: &overlay, rejected: &rejected }, fates.of.clone());
        judge.weed(&mut fates);
        if fates.of == before {
            judge.retreat(&mut fates);
        }
        if fates.of == before {
            builder.check_original()?;
            let rendered = rejected.errors.iter().filter_map(|(_, error)| error.rendered.as_deref()).join("");
            bail!(
                "the source compiles as it is, but not with ctxcov's switches; --exclude-file leaves a file out:\n{rendered}"
            );
        }
        let weeded = fates.of.iter().zip(&before).filter(|(now, before)| now != before).count();
        console::status("Weeding", format_args!("out {} that cannot be switched", console::count(weeded, "mutant")));
    }
}

/// The packages that the compiler or a build script runs: proc-macros, build dependencies, and all that those need.
fn in_the_compiler(project: &Project) -> HashSet<&str> {
    use cargo_metadata::DependencyKind::{Build, Normal};
    let packages = &project.workspace.packages;
    let needed = |package: &'_ cargo_metadata::Package, kind| {
        package
            .dependencies
            .iter()
            .filter(|dependency| dependency.kind == kind && dependency.path.is_some())
            .map(|dependency| dependency.name.clone())
            .collect_vec()
    };
    let macros = packages
        .iter()
        .filter(|package| package.targets.iter().any(cargo_metadata::Target::is_proc_macro))
        .map(|package| package.name.to_string());
    let mut pending = packages.iter().flat_map(|package| needed(package, Build)).chain(macros).collect_vec();
    let mut found = HashSet::new();
    while let Some(name) = pending.pop() {
        if let Some(package) =
            packages.iter().find(|package| *package.name == name).filter(|package| found.insert(package.name.as_str()))
        {
            pending.extend(needed(package, Normal));
        }
    }
    found
}

/// Tells apart what this build left out, and what no switch can show.
fn settle(fates: &mut Fates, built: &Built, sources: &Sources, found: &Found, in_the_compiler: &HashSet<&str>) {
    let product = built.units.iter().filter(|unit| source::is_product(&unit.target));
    let units: HashMap<_, Vec<&Unit>> = product
        .flat_map(|unit| unit.report.inputs.iter().filter_map(move |path| Some((sources.find(path)?, unit))))
        .into_group_map();
    let witnessed: HashSet<u32> =
        built.units.iter().flat_map(|unit| unit.report.manifest.lines()).filter_map(|line| line.parse().ok()).collect();
    for (mutant, fate) in found.mutants.iter().zip(&mut fates.of).filter(|(_, fate)| **fate != Fate::LeftOut) {
        let (file, offset) = (&sources[mutant.file], mutant.bytes.start);
        let has_it = |unit: &&Unit| {
            file.may_be_compiled(offset, &unit.report.options) && !file.is_test_code(offset, Some(&unit.report.options))
        };
        let in_macro = mutant.function.filter(|id| sources[*id].is_in_macro() && found.entries.contains_key(id));
        if !units.get(&mutant.file).is_some_and(|units| units.iter().any(has_it))
            || in_macro.is_some_and(|id| !witnessed.contains(&fates.entries[&id]))
        {
            *fate = Fate::NotBuilt;
        } else if *fate == Fate::Switched
            && !matches!(mutant.carrier, Carrier::Constant { is_comparable: true, .. })
            && (mutant.acts_at_compile_time || in_the_compiler.contains(file.package()))
        {
            *fate = Fate::Patched;
        }
    }
    // No test need enter a function for the compiler to run it.
    fates.entries.retain(|function, _| !in_the_compiler.contains(sources[function.file].package()));
}
