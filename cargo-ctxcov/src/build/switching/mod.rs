//! The mutation build: every mutant behind a switch, with those that do not compile weeded out in rounds.

mod blame;
mod patching;
mod splice;
#[cfg(test)]
mod tests;

pub use patching::Patcher;

use super::memory::Memory;
use super::scratch::Scratch;
use super::{Builder, Built, Overlay, Project, Purpose, Recipe, Rejected, Unit};
use crate::console;
use crate::mutants::{Carrier, Found, Mutant};
use crate::process::{Exceeded, Limit};
use crate::source::{self, DeclarationId, Sources};
use anyhow::{Result, bail};
use blame::Judge;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use splice::Splicer;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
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
#[derive(Clone)]
pub struct Group {
    first: u32,
    members: Vec<usize>,
}

#[derive(Clone)]
pub struct Fates {
    /// For each mutant.
    pub of: Vec<Fate>,
    groups: Vec<Group>,
    /// The number of the switch, with no mutants, at the entry of each function that has some.
    entries: BTreeMap<DeclarationId, u32>,
    /// For each of [`Found::initialisers`], the number by which the build says that it was compiled.
    initialisers: Vec<u32>,
    /// The `const fn`s that the compiler runs, or may. It is made to object if it runs any other.
    evaluated: BTreeSet<DeclarationId>,
}

pub struct Switched<'a> {
    pub builder: Builder<'a>,
    pub built: Built,
    pub fates: Fates,
    /// How long the rounds that failed took.
    pub weeding: Duration,
    sources: &'a Sources,
    found: &'a Found,
    memory: Memory,
    /// The fates as rustc left them, before [`settle`].
    unsettled: Fates,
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
    fn new(found: &Found, is_wanted: &[bool]) -> Self {
        let mutants = &found.mutants;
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
        let entries: BTreeMap<_, _> = functions.into_iter().zip(next..).collect();
        let initialisers = (next + entries.len() as u32..).take(found.initialisers.len()).collect();
        Self { of, groups, entries, initialisers, evaluated: found.evaluated.clone() }
    }

    /// Whether the compiler may run the mutant's code, where no switch is on.
    fn acts_at_compile_time(&self, mutant: &Mutant) -> bool {
        mutant.acts_at_compile_time || mutant.function.is_some_and(|function| self.evaluated.contains(&function))
    }

    /// Notes the functions that the compiler's messages say it ran, and all that those may call.
    fn add_evaluated<'a>(&mut self, sources: &Sources, messages: impl Iterator<Item = &'a str>) {
        let numbers: BTreeSet<_> = messages.flat_map(splice::evaluated_entries).collect();
        let named = self.entries.iter().filter(|(_, number)| numbers.contains(number)).map(|(function, _)| *function);
        if !numbers.is_empty() {
            self.evaluated.extend(crate::mutants::evaluated_functions(sources, named.collect()));
        }
    }

    /// Gives each mutant of a constant its own build, so that this one evaluates no mutated code.
    fn leave_out_constants(&mut self, found: &Found) {
        for (fate, mutant) in self.of.iter_mut().zip(&found.mutants) {
            if *fate == Fate::Switched && matches!(mutant.carrier, Carrier::Constant { .. }) {
                *fate = Fate::Patched;
            }
        }
    }

    /// How many things differ from an earlier round.
    fn changes_since(&self, before: &Self) -> usize {
        let mutants = self.of.iter().zip(&before.of).filter(|(now, before)| now != before);
        mutants.count() + self.evaluated.len() - before.evaluated.len()
    }

    /// For each mutant.
    pub fn numbers(&self, found: &Found) -> Vec<Numbers> {
        let at_entry = |mutant: &Mutant| {
            let function = mutant
                .function
                .filter(|function| !self.acts_at_compile_time(mutant) && found.entries.contains_key(function));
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

/// Whether the project lets a constant take long, so that only the clock can tell one that never ends.
pub fn allows_long_constants(project: &Project, sources: &Sources) -> bool {
    const LINT: &str = "long_running_const_eval";
    let manifests = project.workspace.packages.iter().map(|package| package.manifest_path.clone());
    let mut manifests = manifests.chain([project.workspace.root.join("Cargo.toml")]);
    let names_it = |text: String| text.replace('-', "_").contains(LINT);
    sources.has_token(|token| token == LINT) || manifests.any(|path| std::fs::read_to_string(path).is_ok_and(names_it))
}

/// The recipe for a build whose tests run in the scratch copy.
fn recipe<'a>(purpose: Purpose, project: &Project, sources: &Sources, scratch: &'a Scratch) -> Recipe<'a> {
    Recipe {
        purpose,
        macro_options: Vec::new(),
        stand_in_root: Some(&scratch.root),
        stops_endless_constants: !allows_long_constants(project, sources),
    }
}

/// Also makes the scratch copy, whose path is compiled in.
pub fn build<'a>(
    project: &'a Project,
    sources: &'a Sources,
    found: &'a Found,
    is_wanted: &[bool],
    scratch: &mut Scratch,
    fresh: bool,
) -> Result<Switched<'a>> {
    let mut builder = Builder::new(project, recipe(Purpose::Switched, project, sources, scratch))?;
    builder.limit = Some(Limit::generous());
    // Macros may read files there while they expand.
    scratch.create()?;
    let mut fates = Fates::new(found, is_wanted);
    if !builder.settings.stops_endless_constants {
        fates.leave_out_constants(found);
    }
    let ids = found.mutants.iter().map(|mutant| &mutant.id).collect_vec();
    let memory = Memory::new(builder.folder.join("fates.json"), (sources.texts(), ids, is_wanted, &project.flags));
    let mut switched = Switched {
        builder,
        built: Built::default(),
        fates: fates.clone(),
        weeding: Duration::ZERO,
        sources,
        found,
        memory,
        unsettled: fates,
    };
    if fresh || !switched.build_as_remembered()? {
        switched.build_in_rounds()?;
    }
    // The first build may have written Cargo.lock.
    scratch.create()?;
    Ok(switched)
}

impl<'a> Switched<'a> {
    fn overlay(&self, fates: &Fates) -> Result<Overlay<'a, splice::Tag>> {
        let workspace = &self.builder.project.workspace;
        let splicer = Splicer { sources: self.sources, found: self.found };
        let overlay = Overlay::new(self.sources, &workspace.root, |file| splicer.switched(file, fates));
        overlay.write(&self.builder.settings.overlay_root, workspace)?;
        Ok(overlay)
    }

    /// Tells whether what an earlier run found out still holds.
    fn build_as_remembered(&mut self) -> Result<bool> {
        let Some((of, evaluated)) = self.memory.recall() else { return Ok(false) };
        let fates = Fates { of, evaluated, ..self.unsettled.clone() };
        self.overlay(&fates)?;
        let built = self.builder.attempt()?.ok();
        let is_refuted = self.memory.is_refuted_by(built.as_ref());
        let Some(built) = built.filter(|_| !is_refuted) else { return Ok(false) };
        self.unsettled = fates;
        self.accept(built).map(|()| true)
    }

    fn build_in_rounds(&mut self) -> Result<()> {
        loop {
            let start = Instant::now();
            let before = self.unsettled.clone();
            let overlay = self.overlay(&before)?;
            match Exceeded::caught(self.builder.attempt())? {
                Ok(Ok(built)) => return self.accept(built),
                Ok(Err(rejected)) => self.mend(&overlay, &rejected)?,
                Err(exceeded) => {
                    self.unsettled.leave_out_constants(self.found);
                    if self.unsettled.changes_since(&before) == 0 {
                        bail!("cannot build with the mutants: {exceeded}; --file or --sample takes fewer at once");
                    }
                }
            }
            self.weeding += start.elapsed();
            let weeded = console::count(self.unsettled.changes_since(&before), "mutant");
            console::status("Weeding", format_args!("out {weeded} that cannot be switched"));
        }
    }

    /// Changes the fates so that the next round differs, or fails.
    fn mend(&mut self, overlay: &Overlay<splice::Tag>, rejected: &Rejected) -> Result<()> {
        if rejected.errors.is_empty() {
            bail!("{}", rejected.complaint.trim().trim_start_matches("error: "));
        }
        let fates = &mut self.unsettled;
        let before = fates.clone();
        let judge = Judge { mutants: &self.found.mutants, overlay, rejected };
        fates.add_evaluated(self.sources, rejected.errors.iter().map(|(_, error)| error.message.as_str()));
        judge.weed(fates);
        if fates.changes_since(&before) == 0 {
            judge.retreat(fates);
        }
        if fates.changes_since(&before) == 0 {
            self.builder.check_original()?;
            let advice = "--exclude-file leaves a file out";
            bail!("the source compiles as it is, but not with ctxcov's switches; {advice}:\n{}", rejected.rendered());
        }
        Ok(())
    }

    fn accept(&mut self, built: Built) -> Result<()> {
        self.memory.keep(&(&self.unsettled.of, &self.unsettled.evaluated), &built)?;
        self.fates = self.unsettled.clone();
        settle(&mut self.fates, &built, self.sources, self.found, &in_the_compiler(self.builder.project));
        self.built = built;
        Ok(())
    }

    /// Builds again if these complaints about doctests say that the compiler ran a function. Tells whether it did.
    pub fn mend_for_doctests<'m>(&mut self, complaints: impl Iterator<Item = &'m str>) -> Result<bool> {
        let before = self.unsettled.evaluated.len();
        self.unsettled.add_evaluated(self.sources, complaints);
        if self.unsettled.evaluated.len() == before {
            return Ok(false);
        }
        self.build_in_rounds().map(|()| true)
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
            // One without a path may still be a member, through `[patch]`.
            .filter(|dependency| dependency.kind == kind)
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
    for (index, mutant) in found.mutants.iter().enumerate() {
        let file = &sources[mutant.file];
        let has_it = |unit: &&Unit| {
            let options = &unit.report.options;
            file.may_be_compiled(mutant.anchor, options) && !file.is_test_code(mutant.anchor, Some(options))
        };
        // A macro may leave out its input by a `cfg` of its own, so there the compiler must say what it kept.
        let in_macro = mutant.function.filter(|id| sources[*id].is_in_macro() && found.entries.contains_key(id));
        let is_around = |(file, bytes): &(_, Range<usize>)| *file == mutant.file && bytes.contains(&mutant.anchor);
        let of_initialiser = found.initialisers.iter().position(is_around).map(|index| fates.initialisers[index]);
        let witness = in_macro.and_then(|id| fates.entries.get(&id).copied()).or(of_initialiser);
        let is_built = units.get(&mutant.file).is_some_and(|units| units.iter().any(has_it))
            && witness.is_none_or(|number| witnessed.contains(&number));
        let is_beyond_switches = !matches!(mutant.carrier, Carrier::Constant { is_comparable: true, .. })
            && (fates.acts_at_compile_time(mutant) || in_the_compiler.contains(file.package()));
        match fates.of[index] {
            Fate::LeftOut => {}
            _ if !is_built => fates.of[index] = Fate::NotBuilt,
            Fate::Switched if is_beyond_switches => fates.of[index] = Fate::Patched,
            _ => {}
        }
    }
    // No test need enter a function for the compiler to run it.
    fates.entries.retain(|function, _| !in_the_compiler.contains(sources[function.file].package()));
}
