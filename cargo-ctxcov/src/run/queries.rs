//! What can be read off a run.

use super::model::*;
use itertools::Itertools;
use serde::Deserialize;
use std::collections::BTreeSet;

/// The target that a test is in, as cargo names it.
pub struct Target<'a> {
    /// `lib`, `bin`, `test`, `doc` or the like.
    pub kind: &'a str,
    pub name: &'a str,
}

/// The command that a run is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Coverage,
    Mutation,
    Analysis,
}

impl ContextKind {
    /// Those that a function runs in.
    pub const ALL: [Self; 5] = [Self::Implementor, Self::State, Self::Thread, Self::User, Self::Instance];
    pub const FLOWS: [Self; 2] = [Self::Constructor, Self::Closure];

    pub fn name(self) -> &'static str {
        match self {
            Self::Implementor => "implementor",
            Self::State => "state",
            Self::Thread => "thread",
            Self::User => "user",
            Self::Instance => "instance",
            Self::Constructor => "constructor",
            Self::Closure => "closure",
        }
    }
}

impl SiteKind {
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name)).ok()
    }
}

impl Function {
    /// Its name without its type, trait or module.
    pub fn own_name(&self) -> &str {
        self.name.rsplit("::").next().unwrap_or(&self.name)
    }
}

impl Test {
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

    /// Each site that it ran, by itself and with each of its contexts. A pair may come more than once.
    pub fn pairs(&self) -> impl Iterator<Item = (SiteId, Option<ContextId>)> {
        self.hits.iter().flat_map(|hits| {
            hits.sites.iter().copied().cartesian_product(hits.contexts.iter().copied().map(Some).chain([None]))
        })
    }
}

impl Run {
    pub fn kind(&self) -> Kind {
        match self.analysis_seed() {
            Some(_) => Kind::Analysis,
            None if self.mutation.is_some() => Kind::Mutation,
            None => Kind::Coverage,
        }
    }

    /// Nothing if both are runs of the same source. Otherwise it names a file, where the runs' formats allow.
    pub fn source_difference(&self, other: &Self) -> Option<String> {
        if self.source_digest == other.source_digest {
            return None;
        }
        let [ours, theirs] = [self, other].map(|run| &run.file_digests);
        let by_digest = ours.keys().chain(theirs.keys()).find(|path| ours.get(*path) != theirs.get(*path));
        let by_text = || {
            let differs =
                |file: &&File| other.files.iter().any(|theirs| theirs.path == file.path && theirs.text != file.text);
            self.files.iter().find(differs).map(|file| &file.path)
        };
        let path = by_digest.filter(|_| !ours.is_empty() && !theirs.is_empty()).or_else(by_text);
        Some(format!("{} differs", path.map_or("a file without goals", String::as_str)))
    }

    /// Whether both ran the same tests on the same build, so that only chance sets their coverage apart.
    pub fn repeats(&self, other: &Self) -> bool {
        fn setup(run: &Run) -> impl PartialEq {
            let tests = run.tests.iter().map(|test| (&test.suite, &test.name, test.outcome)).collect_vec();
            let options = [run.auto_states, run.count_seen, run.dataflow, run.interrupted];
            (&run.source_digest, &run.build_flags, &run.packages, run.kind(), run.sites.len(), options, tests)
        }
        setup(self) == setup(other)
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

    /// A function that a macro writes for many traits or types is named for the one that `context` belongs to.
    pub fn function_name(&self, function: FunctionId, context: Option<ContextId>) -> String {
        let function = &self[function];
        let owner = context.and_then(|context| self[context].owner.as_ref()).filter(|_| function.path.contains("!::"));
        owner.map_or_else(|| function.name.clone(), |owner| format!("{owner}::{}", function.own_name()))
    }

    /// No fewer than its goals, and quick to count.
    pub fn most_goals(&self) -> usize {
        let mut seen = vec![BTreeSet::<ContextId>::new(); self.functions.len()];
        for hits in self.tests.iter().flat_map(|test| &test.hits).filter(|_| self.count_seen) {
            let functions = hits.sites.iter().map(|site| self[*site].function).dedup();
            functions.for_each(|function| seen[function.index()].extend(&hits.contexts));
        }
        let sites = self.sites.iter().counts_by(|site| site.function);
        let of_function = |(id, sites): (FunctionId, usize)| {
            let paired = self[id].pairings.iter().map(|pairing| pairing.sites.as_ref().map_or(sites, BTreeSet::len));
            sites * (1 + seen[id.index()].len()) + paired.sum::<usize>()
        };
        sites.into_iter().map(of_function).sum()
    }

    pub fn mutants(&self) -> &[super::Mutant] {
        self.mutation.as_ref().map_or(&[], |mutation| &mutation.mutants)
    }

    /// The tests whose hits count.
    pub fn counted_tests(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| self.counts(test))
    }

    pub fn counts(&self, test: &Test) -> bool {
        !(self.skip_failing && test.outcome.is_failure())
    }

    /// `src/lib.rs:12`.
    pub fn location(&self, place: Place) -> String {
        format!("{}:{}", self[place.file].path, place.line)
    }
}

/// The functions of a run, in the order of their places.
pub struct FunctionsByPlace(Vec<(Place, FunctionId)>);

impl Run {
    pub fn functions_by_place(&self) -> FunctionsByPlace {
        FunctionsByPlace(self.function_ids().map(|id| (self[id].place, id)).sorted().collect())
    }
}

impl FunctionsByPlace {
    /// The innermost.
    pub fn around(&self, place: Place) -> Option<FunctionId> {
        let before = self.0[..self.0.partition_point(|(start, _)| *start <= place)].iter().rev();
        let mut in_file = before.take_while(|(start, _)| start.file == place.file);
        in_file.find(|(function, _)| function.end_line >= place.end_line).map(|(_, id)| *id)
    }
}
