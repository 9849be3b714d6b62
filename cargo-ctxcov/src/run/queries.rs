//! Questions about a run that need no criteria.

use super::hunt::{Finding, Hunt, Observation, ObservationKind, StandardImpl};
use super::ids::{ContextId, FunctionId, Place, SiteId};
use super::model::{ContextKind, File, Function, Pairing, Run, SiteKind, Test};
use super::mutation::Mutant;
use itertools::Itertools;
use std::collections::BTreeSet;

/// The target that a test is in, as cargo names it.
pub struct Target<'a> {
    /// `lib`, `bin`, `test`, `doc` or the like.
    pub kind: &'a str,
    pub name: &'a str,
}

/// The command that a run is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Coverage,
    Mutation,
    Analysis,
    Hunt,
}

impl ContextKind {
    /// The kinds that a whole function runs in: all but transitions and [`Self::FLOWS`].
    pub const PER_FUNCTION: [Self; 6] =
        [Self::Implementor, Self::State, Self::Thread, Self::User, Self::Expansion, Self::Instance];
    /// The kinds of data flow.
    pub const FLOWS: [Self; 2] = [Self::Constructor, Self::Closure];

    /// Whether `--count-seen` makes goals of the contexts of this kind that tests happened to run in.
    pub fn counts_when_seen(self) -> bool {
        matches!(self, Self::Thread | Self::User | Self::Instance)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Implementor => "implementor",
            Self::State => "state",
            Self::Thread => "thread",
            Self::User => "user",
            Self::Transition => "transition",
            Self::Expansion => "expansion",
            Self::Instance => "instance",
            Self::Constructor => "constructor",
            Self::Closure => "closure",
        }
    }
}

impl SiteKind {
    /// The name in the saved format, such as `if_true`.
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }
}

impl Function {
    pub fn pairing(&self, context: ContextId) -> Option<&Pairing> {
        self.pairings.iter().find(|pairing| pairing.context == context)
    }

    /// Its name without its type, trait or module.
    pub fn own_name(&self) -> &str {
        self.name.rsplit("::").next().unwrap_or(&self.name)
    }
}

impl Place {
    /// What starts here, given the text of this place's line. `None` if the line is too short.
    pub fn rest_of(self, line: &str) -> Option<&str> {
        let (offset, _) = line.char_indices().nth(self.column as usize - 1)?;
        Some(&line[offset..])
    }

    /// Whether `other` starts on one of this place's lines.
    pub fn encloses(self, other: Self) -> bool {
        self.file == other.file && (self.line..=self.end_line).contains(&other.line)
    }
}

impl StandardImpl {
    /// `Iter` for `&'a map::Iter<T>`.
    pub fn type_name(&self) -> &str {
        let path = self.subject.split('<').next().unwrap_or_default();
        path.rsplit([':', ' ', '&']).next().unwrap_or(path)
    }
}

impl Finding {
    pub fn places(&self) -> impl Iterator<Item = Place> + Clone {
        std::iter::once(self.place).chain(self.other_places.iter().copied())
    }
}

impl Observation {
    pub fn places(&self) -> impl Iterator<Item = Place> + Clone + use<> {
        std::iter::once(self.place).chain(self.context_place)
    }
}

impl Hunt {
    /// The names of the function and the context of each pairing whose call failed, or gave a suspicious result.
    pub fn noticed_pairings(&self) -> BTreeSet<(String, String)> {
        let findings = self.findings.iter().filter(|finding| !finding.is_accepted);
        let of_findings = findings.filter_map(|finding| Some((finding.function.clone(), finding.context.clone()?)));
        let suspicious = self.observations.iter().filter(|each| each.kind < ObservationKind::Returned);
        of_findings.chain(suspicious.map(|each| (each.function.clone(), each.context.clone()))).collect()
    }

    /// Puts each list into the order of the source, and the observations first by their kind.
    pub fn sort(&mut self, run: &Run) {
        let in_source = |place: Place| (&run[place.file].path, place);
        self.findings.sort_by_key(|finding| in_source(finding.place));
        self.observations
            .sort_by_key(|observation| (observation.kind, in_source(observation.place), observation.context_place));
        self.targets.sort_by_cached_key(|target| target.places.iter().copied().map(in_source).collect_vec());
    }
}

impl Test {
    /// Reads `suite`, which is `PACKAGE` for a library, `PACKAGE::NAME` for an integration test, and otherwise
    /// `PACKAGE::KIND/NAME`.
    pub fn target(&self) -> Target<'_> {
        let Some((_, rest)) = self.suite.split_once("::") else {
            return Target { kind: "lib", name: &self.suite };
        };
        let (kind, name) = rest.split_once('/').unwrap_or(("test", rest));
        Target { kind, name }
    }

    pub fn is_doctest(&self) -> bool {
        self.target().kind == "doc"
    }

    /// Each site that the test ran, paired with `None` and with each of its contexts. A pair may come more than once.
    pub fn pairs(&self) -> impl Iterator<Item = (SiteId, Option<ContextId>)> {
        self.hits.iter().flat_map(|hits| {
            let contexts = hits.contexts.iter().copied().map(Some).chain([None]);
            hits.sites.iter().copied().cartesian_product(contexts)
        })
    }
}

impl Run {
    pub fn kind(&self) -> Kind {
        match self.analysis_seed() {
            Some(_) => Kind::Analysis,
            None if self.mutation.is_some() => Kind::Mutation,
            None if self.hunt.is_some() => Kind::Hunt,
            None => Kind::Coverage,
        }
    }

    /// `None` if both are runs of the same source. Otherwise a phrase such as "src/lib.rs differs".
    pub fn source_difference(&self, other: &Self) -> Option<String> {
        if self.source_digest == other.source_digest {
            return None;
        }
        let path = self.path_whose_digest_differs(other).or_else(|| self.path_whose_text_differs(other));
        Some(format!("{} differs", path.unwrap_or("a file without goals")))
    }

    fn path_whose_digest_differs<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        // A run in an old format has no digests, and would seem to differ in every file.
        if self.file_digests.is_empty() || other.file_digests.is_empty() {
            return None;
        }
        let mut paths = self.file_digests.keys().chain(other.file_digests.keys());
        paths.find(|path| self.file_digests.get(*path) != other.file_digests.get(*path)).map(String::as_str)
    }

    fn path_whose_text_differs(&self, other: &Self) -> Option<&str> {
        let differs =
            |ours: &&File| other.files.iter().any(|theirs| theirs.path == ours.path && theirs.text != ours.text);
        self.files.iter().find(differs).map(|file| file.path.as_str())
    }

    /// Whether both runs have the same build, tests and outcomes, so that their coverage can differ only by chance.
    pub fn repeats(&self, other: &Self) -> bool {
        let is_same_test = |(ours, theirs): (&Test, &Test)| {
            ours.suite == theirs.suite && ours.name == theirs.name && ours.outcome == theirs.outcome
        };
        self.source_digest == other.source_digest
            && self.build_flags == other.build_flags
            && self.packages == other.packages
            && self.kind() == other.kind()
            && self.sites.len() == other.sites.len()
            && self.auto_states == other.auto_states
            && self.count_seen == other.count_seen
            && self.dataflow == other.dataflow
            && self.infer_states == other.infer_states
            && self.mcdc == other.mcdc
            && self.interrupted == other.interrupted
            && self.tests.len() == other.tests.len()
            && self.tests.iter().zip(&other.tests).all(is_same_test)
    }

    pub fn has_coverage(&self) -> bool {
        self.kind() != Kind::Mutation
    }

    pub fn analysis_seed(&self) -> Option<u64> {
        self.mutation.as_ref()?.analysis_seed
    }

    pub fn site_ids(&self) -> impl Iterator<Item = SiteId> + use<> {
        (0..self.sites.len() as u32).map(SiteId)
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// A function's name in reports. If a macro writes the function for many traits or types, the name uses the owner
    /// of `context`.
    pub fn function_name(&self, function: FunctionId, context: Option<ContextId>) -> String {
        let function = &self[function];
        let is_from_macro = function.path.contains("!::");
        let context = context.map(|context| &self[context]).filter(|context| context.kind != ContextKind::Expansion);
        match context.and_then(|context| context.owner.as_ref()) {
            Some(owner) if is_from_macro => format!("{owner}::{}", function.own_name()),
            _ => function.name.clone(),
        }
    }

    /// A rough count of the goals, which is much quicker than making them. It is usually too high.
    pub fn max_goal_count(&self) -> usize {
        let mut seen_contexts = vec![BTreeSet::<ContextId>::new(); self.functions.len()];
        if self.count_seen {
            for hits in self.tests.iter().flat_map(|test| &test.hits) {
                for function in hits.sites.iter().map(|site| self[*site].function).dedup() {
                    seen_contexts[function.index()].extend(&hits.contexts);
                }
            }
        }
        let mut total = 0;
        for (function, site_count) in self.sites.iter().counts_by(|site| site.function) {
            // Each site counts once by itself, once for each seen context, and once for each pairing that has it.
            total += site_count * (1 + seen_contexts[function.index()].len());
            for pairing in &self[function].pairings {
                total += pairing.sites.as_ref().map_or(site_count, BTreeSet::len);
            }
        }
        total
    }

    /// Empty in a run of coverage alone.
    pub fn mutants(&self) -> &[Mutant] {
        self.mutation.as_ref().map_or(&[], |mutation| &mutation.mutants)
    }

    /// Empty unless the run is of `hunt`.
    pub fn findings(&self) -> &[Finding] {
        self.hunt.as_ref().map_or(&[], |hunt| &hunt.findings)
    }

    /// The tests whose hits count.
    pub fn counted_tests(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| self.counts(test))
    }

    /// Whether a test's hits count. Under `--skip-failing`, those of a failed test do not.
    pub fn counts(&self, test: &Test) -> bool {
        !(self.skip_failing && test.outcome.is_failure())
    }

    /// Such as `src/lib.rs:12`.
    pub fn location(&self, place: Place) -> String {
        format!("{}:{}", self[place.file].path, place.line)
    }

    pub fn functions_by_place(&self) -> FunctionsByPlace {
        FunctionsByPlace(self.function_ids().map(|id| (self[id].place, id)).sorted().collect())
    }
}

/// The functions of a run, in the order of their places.
pub struct FunctionsByPlace(Vec<(Place, FunctionId)>);

impl FunctionsByPlace {
    /// The innermost function that contains `place`.
    pub fn around(&self, place: Place) -> Option<FunctionId> {
        let earlier_count = self.0.partition_point(|(function, _)| *function <= place);
        let nearest_first = self.0[..earlier_count].iter().rev();
        let mut in_same_file = nearest_first.take_while(|(function, _)| function.file == place.file);
        in_same_file.find(|(function, _)| function.end_line >= place.end_line).map(|(_, id)| *id)
    }
}
