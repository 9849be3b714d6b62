//! Groups the breaches that show the same fault.

use super::catalog::Catalog;
use super::findings::FindingWriter;
use super::suspects::{Evidence, Sighting, Suspect, TestReports};
use crate::run::{Place, Run};
use ctxcov_protocol::hunt::{Breached, Reference, Report};
use itertools::Itertools;
use std::collections::HashMap;

/// Breaches that share any of these count as one fault.
#[derive(PartialEq, Eq, Hash)]
enum Link<'a> {
    Law {
        type_path: &'a str,
        law: &'a str,
    },
    Culprit {
        type_path: &'a str,
        method: &'a str,
    },
    /// Laws that break on the same values, as those of `==` and of `cmp` do.
    Trial {
        test: usize,
        type_name: &'a str,
        numbers: [u64; 3],
    },
    /// An object that is wrong before any call has moved it. That one fault is likely to show in many methods.
    Object {
        test: usize,
        type_name: &'a str,
        numbers: [u64; 2],
        /// Accepting one method's breach must not hide another's.
        is_accepted: bool,
    },
    /// A macro has written the same faulty impl for several types.
    Source {
        place: Place,
        law: &'a str,
    },
}

pub fn suspects<'a>(all: &'a [TestReports], catalog: &Catalog, run: &Run) -> Vec<Suspect<'a>> {
    let mut breaches = Vec::new();
    for TestReports { test, reports } in all {
        breaches.extend(reports.iter().filter_map(|report| match report {
            Report::Breached(breached) => Some((*test, &**breached)),
            _ => None,
        }));
    }
    // The macro also marks impls that have no goals, such as those that it writes for a test's own type.
    breaches.retain(|(_, breached)| blamed_place(breached, catalog, run).is_some());
    // A test's own closure may panic if it is called in another order.
    breaches
        .retain(|(_, breached)| !breached.breach.panic.as_ref().is_some_and(|panic| catalog.is_in_test_code(panic)));
    breaches.sort_by_key(|(test, breached)| (difficulty(breached), run.tests[*test].is_doctest(), *test));

    // Each breach has the index of the first one of its group.
    let mut groups = (0..breaches.len()).collect_vec();
    let mut first_with_link = HashMap::new();
    for (index, (test, breached)) in breaches.iter().enumerate() {
        for link in links(*test, breached, catalog, run) {
            let linked = *first_with_link.entry(link).or_insert(index);
            let [kept, merged] = [groups[linked].min(groups[index]), groups[linked].max(groups[index])];
            if kept != merged {
                groups[..=index].iter_mut().filter(|group| **group == merged).for_each(|group| *group = kept);
            }
        }
    }

    let sightings =
        breaches.into_iter().map(|(test, breached)| Sighting { test, evidence: Evidence::Breach(breached) });
    let by_group = groups.into_iter().zip(sightings).into_group_map();
    by_group.into_iter().sorted_by_key(|(group, _)| *group).map(|(_, sightings)| Suspect { sightings }).collect()
}

/// How hard a breach is to act on.
fn difficulty(breached: &Breached) -> impl Ord + use<> {
    let Breached { trial, breach, type_name, reference, .. } = breached;
    // An iterator or stream that a test has used already may be broken by a call that the report cannot show.
    let is_used = *reference != Reference::default() && *type_name == trial.type_name && trial.offer > 1;
    // A law about fewer impls says better which of them is wrong.
    let impl_count = breach.impls.len();
    let text_length: usize = breach.values.iter().map(String::len).sum();
    (is_used, breach.calls.len(), impl_count, reference.items.len() + reference.bytes.len(), text_length)
}

fn links<'a>(test: usize, breached: &'a Breached, catalog: &Catalog, run: &Run) -> Vec<Link<'a>> {
    let Breached { trial, breach, .. } = breached;
    let type_path = type_path(&breached.type_name);
    let mut links = vec![
        Link::Law { type_path, law: &breach.law },
        Link::Culprit { type_path, method: &breach.culprit },
        Link::Trial {
            test,
            type_name: &trial.type_name,
            numbers: [trial.offer, trial.experiment as u64, trial.script as u64],
        },
    ];
    links.extend(breached.was_wrong_at_once.then(|| Link::Object {
        test,
        type_name: &trial.type_name,
        numbers: [trial.offer, trial.experiment as u64],
        is_accepted: FindingWriter { run, catalog }.is_breach_accepted(breached),
    }));
    links.extend(blamed_place(breached, catalog, run).map(|place| Link::Source { place, law: &breach.law }));
    links
}

fn blamed_place(breached: &Breached, catalog: &Catalog, run: &Run) -> Option<Place> {
    let known = catalog.impls.get(breached.breach.impls.first()?)?;
    Some(run.standard_impls[known.index].place)
}

/// `map::Iter` for `&mut map::Iter<'_, u8>`.
pub fn type_path(type_name: &str) -> &str {
    let path = type_name.split('<').next().unwrap_or(type_name);
    path.rsplit(['&', ' ']).next().unwrap_or(path)
}
