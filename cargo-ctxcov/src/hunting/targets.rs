//! Says of each impl and each gap whether it was tried, and why not.

use super::calls::Calls;
use super::catalog::{Catalog, KnownImpl, RunPairing, Target};
use super::selection::Selection;
use super::suspects::{Sighting, TestReports};
use crate::run::{ContextKind, HuntTarget, HuntTargetKind, Run};
use ctxcov_protocol::hunt::{Obstacle, Report};
use ctxcov_protocol::ids::ImplId;
use ctxcov_protocol::manifest::Uncallable;
use itertools::Itertools;

pub struct Targets<'a> {
    pub run: &'a Run,
    pub catalog: &'a Catalog,
    pub selection: &'a Selection,
    pub reports: &'a [TestReports],
    pub calls: &'a Calls<'a>,
    /// One sighting of each suspect that did not happen again.
    pub unconfirmed: &'a [Sighting<'a>],
    pub ran_out_of_time: bool,
}

/// Why a target was not tried.
#[derive(Clone, Copy)]
enum Reason {
    NoMarker,
    NoObject,
    /// Its tests were not run again, or did not come to its objects that time.
    NotReached,
    OutOfTime,
    Obstacle(Obstacle),
    Uncallable(Uncallable),
    Unconfirmed,
}

impl Targets<'_> {
    pub fn all(&self) -> Vec<HuntTarget> {
        let Self { catalog, selection, .. } = self;
        let ids_by_index = catalog.impls.iter().map(|(id, known)| (known.index, (*id, *known))).into_group_map();
        let impls = selection.impls.iter().map(|index| self.of_impl(*index, &ids_by_index[index]));
        let pairings = selection.gaps.union(&selection.overridden).map(|pairing| self.of_pairing(*pairing));
        impls.chain(pairings).collect()
    }

    /// `copies` has the impl's id in each crate that compiled it.
    fn of_impl(&self, index: usize, copies: &[(ImplId, KnownImpl)]) -> HuntTarget {
        let written = &self.run.standard_impls[index];
        HuntTarget {
            kind: HuntTargetKind::Impl,
            name: format!("`impl {} for {}`", written.implemented, written.owner),
            places: [written.place, written.type_place].into_iter().unique().collect(),
            origins: self.catalog.origins_of(index),
            why_untried: self.why_impl_is_untried(copies).map(|reason| reason.text().to_owned()),
        }
    }

    fn why_impl_is_untried(&self, copies: &[(ImplId, KnownImpl)]) -> Option<Reason> {
        let is_among = |ids: &[ImplId]| copies.iter().any(|(id, _)| ids.contains(id));
        let mut unconfirmed = self.unconfirmed.iter().filter_map(Sighting::breach);
        if unconfirmed.any(|breached| is_among(&breached.breach.impls[..1])) {
            return Some(Reason::Unconfirmed);
        }
        let mut obstacle = None;
        for report in self.reports.iter().flat_map(|of_test| &of_test.reports) {
            match report {
                Report::Tried(ids) if is_among(ids) => return None,
                Report::Untried(untried) if is_among(&untried.impls) => {
                    obstacle = obstacle.into_iter().chain([untried.obstacle]).min()
                }
                _ => {}
            }
        }
        let has_object = copies.iter().any(|(id, _)| self.catalog.tests.contains_key(&Target::Impl(*id)));
        Some(match obstacle {
            Some(obstacle) => Reason::Obstacle(obstacle),
            None if has_object => self.why_not_reached(),
            None if copies.iter().any(|(_, known)| known.has_marker) => Reason::NoObject,
            None => Reason::NoMarker,
        })
    }

    fn why_not_reached(&self) -> Reason {
        if self.ran_out_of_time { Reason::OutOfTime } else { Reason::NotReached }
    }

    fn of_pairing(&self, (function, context): RunPairing) -> HuntTarget {
        let run = self.run;
        let preposition = if run[context].kind == ContextKind::State { "in state" } else { "for" };
        HuntTarget {
            kind: HuntTargetKind::Pairing,
            name: format!("`{}` {preposition} `{}`", run.function_name(function, Some(context)), run[context].name),
            places: std::iter::once(run[function].place).chain(run[context].place).collect(),
            origins: Vec::new(),
            why_untried: self.why_pairing_is_untried((function, context)).map(|reason| reason.text().to_owned()),
        }
    }

    fn why_pairing_is_untried(&self, pairing: RunPairing) -> Option<Reason> {
        let catalog = self.catalog;
        if self.unconfirmed.iter().any(|sighting| sighting.pairing(catalog) == Some(pairing)) {
            return Some(Reason::Unconfirmed);
        }
        Some(match (self.calls.was_tried(pairing).err()?, catalog.uncallable.get(&pairing.0)) {
            (Some(obstacle), _) => Reason::Obstacle(obstacle),
            (None, Some(uncallable)) => Reason::Uncallable(*uncallable),
            (None, None) if catalog.pairings.values().contains(&pairing) => self.why_not_reached(),
            (None, None) => Reason::NoObject,
        })
    }
}

impl Reason {
    fn text(self) -> &'static str {
        match self {
            Self::NoMarker => "the code by which `hunt` finds an impl does not compile beside it",
            Self::NoObject => "no test passes such an object to a public method",
            Self::NotReached => "its tests failed, ran out of time, or did not build the object again",
            Self::OutOfTime => "the time budget ended first",
            Self::Unconfirmed => "it seemed to show a fault, which did not happen again without `fork`",
            Self::Obstacle(Obstacle::UsesSystem) => "the object uses a file, a socket or another thread",
            Self::Obstacle(Obstacle::TooSlow) => "its calls take more than 2 s",
            Self::Obstacle(Obstacle::Unsteady) => "two plain drains of the same object disagree",
            Self::Obstacle(Obstacle::TestImpl) => "its objects hold an impl from test code, which may lie on purpose",
            Self::Obstacle(Obstacle::FailsPlainly) => "its objects panic at the first plain call",
            Self::Obstacle(Obstacle::NoLaw) => "its laws need a trait that the type lacks, such as `PartialEq`",
            Self::Obstacle(Obstacle::NoArgument) => "an argument is no plain value and has no `Default`",
            Self::Obstacle(Obstacle::CannotMove) => "the object is unsized or may be pinned",
            Self::Obstacle(Obstacle::NoCopy) => {
                "the provided body declares items, so it cannot be run beside an override"
            }
            Self::Uncallable(Uncallable::Unsafe) => "it is `unsafe`",
            Self::Uncallable(Uncallable::Async) => "it is `async`",
            Self::Uncallable(Uncallable::Generic) => "it has type parameters or a `where` clause",
            Self::Uncallable(Uncallable::Receiver) => "it takes `self` in a `Box`, a `Pin` or the like",
            Self::Uncallable(Uncallable::WrapsSelf) => "it only wraps `Self` in another type",
            Self::Uncallable(Uncallable::WrittenByMacro) => "a macro inside its impl writes it",
            Self::Uncallable(Uncallable::DoesNotCompile) => "a call of it with made-up arguments does not compile",
        }
    }
}
