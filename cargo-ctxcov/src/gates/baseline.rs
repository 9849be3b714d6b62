//! The ratchet: a file of the gaps that are known, so that only new ones fail.

use super::Verdict;
use crate::console::count;
use crate::criteria::{Coverage, Criterion, Goal};
use crate::exit::BadUsage;
use crate::run::{Kind, Mutant, Run};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

const HEADING: &str = "# ctxcov baseline, format 1. Each line is a known gap; its last word is what counts.";

/// `known` has how many survivors (`true`) or gaps each family of ids has.
pub struct Baseline {
    known: HashMap<(bool, String), usize>,
    /// The families on lines that start with [`RACY`].
    racy: HashSet<String>,
}

/// Starts the line of a goal that only some runs reach. It stays in the file while the goal is covered.
const RACY: &str = "racy ";

/// Stands before the id on the line of a survivor. Coverage and mutation each keep to their own lines.
const SURVIVOR: &str = "  mutation  ";

fn is_survivor(line: &str) -> bool {
    line.trim_end().trim_end_matches(|character: char| !character.is_whitespace()).ends_with(SURVIVOR)
}

/// Whether a run can tell of survivors, or else of gaps.
fn is_about(run: &Run, survivors: bool) -> bool {
    if survivors { run.mutation.is_some() } else { run.has_coverage() }
}

fn undetected<'a>(coverage: &Coverage<'a>) -> Vec<&'a Mutant> {
    coverage.mutants().filter(|mutant| mutant.verdict.status.is_undetected()).collect()
}

/// Sites that read alike differ only in a count at the end of their ids, which a new one among them shifts.
fn family(id: &str) -> &str {
    id.split('.').next().unwrap_or(id)
}

/// With no criteria named, all count.
fn counted<'a>(coverage: &'a Coverage, criteria: &[Criterion]) -> Vec<&'a Goal> {
    coverage.gaps().filter(|goal| criteria.is_empty() || criteria.contains(&goal.criterion)).collect()
}

/// By id, the line for each gap.
fn gap_lines(coverage: &Coverage, criteria: &[Criterion]) -> HashMap<String, String> {
    let run = coverage.run;
    let lines = counted(coverage, criteria).into_iter().map(|goal| {
        let site = &run[goal.site];
        let context = goal.context.map(|context| format!(" [{}]", run[context].name)).unwrap_or_default();
        let kind = Some(site.kind.name())
            .filter(|kind| !goal.criterion.to_string().ends_with(kind) && goal.criterion != Criterion::OnceFull);
        let what = std::iter::once(goal.criterion.to_string()).chain(kind).join(" ");
        let description = format!(
            "{}  {}{context}  {what}",
            run[site.place.file].path,
            run.function_name(site.function, goal.context)
        );
        let id = coverage.id(goal);
        let line = format!("{}  {id}\n", description.replace(char::is_control, " "));
        (id, line)
    });
    lines.collect()
}

/// One gap to a line, sorted and without line numbers, so that it reviews and merges well.
///
/// A goal is marked as racy if it is so in `old`, or if some of the `repeats` of this run differ about it.
/// The lines of `old` that are about the other kind of run are kept.
pub fn write(coverage: &Coverage, repeats: &[Run], criteria: &[Criterion], old: &str) -> String {
    let run = coverage.run;
    let is_entry = |line: &&str| Baseline::parse(line, "").is_ok_and(|parsed| !parsed.known.is_empty());
    let entries = old.trim_start_matches('\u{feff}').lines().map(str::trim).filter(is_entry);

    let others = repeats.iter().map(|repeat| gap_lines(&Coverage::new(repeat, coverage.scope), criteria));
    let each = others.chain([gap_lines(coverage, criteria)]).collect_vec();
    let mut lines = HashMap::new();
    for (id, line) in each.iter().flatten() {
        let mark = if each.iter().all(|gaps| gaps.contains_key(id)) { "" } else { RACY };
        lines.insert(id.clone(), format!("{mark}{line}"));
    }
    let goals =
        std::cell::LazyCell::new(|| coverage.goals.iter().map(|goal| coverage.id(goal)).collect::<HashSet<_>>());
    for line in entries.clone().filter(|line| line.starts_with(RACY) && goals.contains(id_on(line))) {
        lines.insert(id_on(line).to_owned(), format!("{line}\n"));
    }
    let survivors = undetected(coverage).into_iter().map(|mutant| {
        format!(
            "{}{SURVIVOR}{}\n",
            format!("{}  {}", run[mutant.place.file].path, mutant.describe()).replace(char::is_control, " "),
            mutant.id
        )
    });
    let kept = entries.filter(|line| !is_about(run, is_survivor(line))).map(|line| format!("{line}\n"));
    format!("{HEADING}\n{}", lines.into_values().chain(survivors).chain(kept).sorted().join(""))
}

fn id_on(line: &str) -> &str {
    line.rsplit(char::is_whitespace).next().unwrap_or_default()
}

impl Baseline {
    /// `name` is for messages.
    pub fn parse(text: &str, name: &str) -> Result<Self, BadUsage> {
        let text = text.replace("\r\n", "\n");
        let mut ids = HashSet::new();
        let mut racy = HashSet::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim)) {
            let id = id_on(line);
            let complaint =
                if line.starts_with("# ctxcov baseline") && !line.starts_with("# ctxcov baseline, format 1.") {
                    "a later release wrote this baseline; update cargo-ctxcov"
                } else if line.is_empty() || line.starts_with('#') {
                    continue;
                } else if line.starts_with("<<<<<<<") {
                    "a merge conflict is still open here; keep the lines of both sides"
                } else if family(id).len() != 16 || !family(id).bytes().all(|byte| byte.is_ascii_hexdigit()) {
                    "this line does not end in a gap's id, or is not UTF-8; --write-baseline writes the file anew"
                } else {
                    ids.insert((is_survivor(line), id));
                    racy.extend(line.starts_with(RACY).then(|| family(id).to_owned()));
                    continue;
                };
            return Err(BadUsage(format!("{name}:{number}: {complaint}")));
        }
        let known = ids.into_iter().counts_by(|(is_survivor, id)| (is_survivor, family(id).to_owned()));
        Ok(Self { known, racy })
    }

    pub fn judge<'a>(&self, coverage: &'a Coverage, criteria: &[Criterion]) -> Verdict<'a> {
        let run = coverage.run;
        let mut unclaimed: HashMap<_, _> = self
            .known
            .iter()
            .filter(|((is_survivor, _), _)| is_about(run, *is_survivor))
            .map(|((_, family), left)| (family.as_str(), *left))
            .collect();
        let mut is_new = |id: &str| match unclaimed.get_mut(family(id)) {
            Some(left @ 1..) => {
                *left -= 1;
                false
            }
            _ => true,
        };
        let gaps = counted(coverage, criteria).into_iter().filter(|goal| is_new(&coverage.id(goal))).collect_vec();
        let survivors = undetected(coverage).into_iter().filter(|mutant| is_new(&mutant.id)).collect_vec();
        let gone = unclaimed.iter().filter(|(family, _)| !self.racy.contains(**family)).map(|(_, left)| left).sum();
        let noun = match run.kind() {
            Kind::Coverage => "gap",
            Kind::Mutation => "survivor",
            Kind::Analysis => "finding",
        };
        let new = gaps.len() + survivors.len();
        let message = match new {
            _ if run.interrupted => "the run was interrupted".to_owned(),
            0 if gone > 0 && is_whole(coverage) => format!(
                "no new {noun}, and {} gone; --write-baseline keeps the gain",
                count(gone, &format!("known {noun}"))
            ),
            0 => format!("no new {noun}"),
            _ => count(new, &format!("new {noun}")),
        };
        Verdict { passed: new == 0 && !run.interrupted, message: format!("baseline: {message}"), gaps, survivors }
    }
}

/// Whether a run saw all that a baseline should list.
pub fn is_whole(coverage: &Coverage) -> bool {
    coverage.scope.changes.is_none()
        && coverage
            .run
            .mutation
            .as_ref()
            .is_none_or(|mutation| !mutation.is_sample && !mutation.is_narrowed && mutation.shard.is_none())
}
