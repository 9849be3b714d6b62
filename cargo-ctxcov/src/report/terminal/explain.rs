//! `explain`: goals by contexts, with the tests behind each cell.

use super::layout::{self, Cell, WIDTH, clipped, harmless, listed, painted};
use crate::console::{self, BOLD, DIM, GOOD, count};
use crate::criteria::{Coverage, Criterion, Goal};
use crate::exit::BadUsage;
use crate::report::standings::Standing;
use crate::report::wording;
use crate::run::{ContextId, ContextKind, FunctionId, Run, SiteId, SiteKind, Status, TEST_ROLE, Test};
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};

type Pair = (SiteId, Option<ContextId>);

struct Explainer<'a> {
    coverage: &'a Coverage<'a>,
    run: &'a Run,
    everything: bool,
    tests: Vec<&'a Test>,
    goals: HashSet<Pair>,
}

/// `subject` is a `FILE:LINE`, or names a function, type, trait or test.
pub fn explain(coverage: &Coverage, subject: &str, everything: bool) -> Result<String, BadUsage> {
    let run = coverage.run;
    let goals = coverage.goals.iter().map(|goal| (goal.site, goal.context)).collect();
    let explainer = Explainer { coverage, run, everything, tests: run.counted_tests().collect(), goals };
    let place = subject.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
    let sections = match place {
        Some((file, line)) => explainer.line(file, line)?,
        None => explainer.named(subject)?,
    };
    Ok(sections.iter().map(|lines| lines.join("\n") + "\n").join("\n"))
}

/// Whether `name` is all of `full` or its end, with or without generic arguments.
fn answers_to(full: &str, name: &str) -> bool {
    let mut depth = 0_usize;
    let is_outside = |character: &char| {
        depth += usize::from(*character == '<');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(*character == '>'));
        is_outside
    };
    let bare: String = full.chars().filter(is_outside).collect();
    [full, &bare]
        .iter()
        .any(|full| full.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with("::")))
}

impl Explainer<'_> {
    fn line(&self, file: &str, line: u32) -> Result<Vec<Vec<String>>, BadUsage> {
        let (run, file) = (self.run, camino::Utf8Path::new(file.trim_start_matches("./")));
        let paths = || run.files.iter().map(|known| known.path.as_str());
        let fitting = paths()
            .filter(|path| camino::Utf8Path::new(path).ends_with(file) || file.is_absolute() && file.ends_with(path))
            .collect_vec();
        let path = match fitting.as_slice() {
            _ if fitting.contains(&file.as_str()) => file.as_str(),
            [] => {
                return Err(BadUsage(format!(
                    "the run has no goals in a file {file}; did you mean {}?",
                    console::nearest(file.as_str(), paths()).unwrap_or("another run")
                )));
            }
            several if file.is_absolute() || several.len() == 1 => {
                several.iter().max_by_key(|path| path.len()).copied().unwrap_or_default()
            }
            several => return Err(BadUsage(format!("{file} may be {}; give more of the path", several.join(" or ")))),
        };
        let is_around =
            |place: crate::run::Place| run[place.file].path == path && (place.line..=place.end_line).contains(&line);
        let on_line = run
            .site_ids()
            .filter(|site| is_around(run[*site].place) && run[*site].kind != SiteKind::Function)
            .collect_vec();
        let function = run
            .function_ids()
            .filter(|function| is_around(run[*function].place))
            .max_by_key(|function| run[*function].place);
        let context =
            (0..run.contexts.len() as u32).map(ContextId).find(|context| run[*context].place.is_some_and(is_around));
        let note = run.notes.iter().find(|note| note.file == path && note.line == line);
        match (function, context.and_then(|context| run[context].owner.as_deref()), note) {
            (Some(function), ..) if run[function].place.line == line || on_line.is_empty() => {
                Ok(vec![self.function(function, self.coverage.sites_of(function))])
            }
            _ if !on_line.is_empty() => Ok(on_line
                .iter()
                .copied()
                .into_group_map_by(|site| run[*site].function)
                .iter()
                .sorted()
                .map(|(function, sites)| self.function(*function, sites))
                .collect()),
            (_, _, Some(note)) => Ok(vec![vec![harmless(&format!("{path}:{line} is not measured: {}", note.reason))]]),
            (_, Some(owner), _) => self.named(owner),
            _ => Err(BadUsage(format!(
                "{path}:{line} has no goals in this run; name a line of a function that was compiled"
            ))),
        }
    }

    fn named(&self, name: &str) -> Result<Vec<Vec<String>>, BadUsage> {
        let (run, functions) = (self.run, self.coverage.functions());
        let is_of_owner = |function: &FunctionId| {
            let mut owners = run[*function]
                .pairings
                .iter()
                .filter_map(|pairing| run[pairing.context].owner.as_deref())
                .chain(run[*function].owner.as_deref())
                .chain(run[*function].expansions.iter().filter_map(|name| Some(name.rsplit_once("::")?.0)));
            owners.any(|owner| answers_to(owner, name))
        };
        let is_inherited = |function: &FunctionId| {
            let mut contexts = run[*function].pairings.iter().map(|pairing| &run[pairing.context]);
            contexts.any(|context| context.kind == ContextKind::Implementor && answers_to(&context.name, name))
        };
        let mut sections = Vec::new();
        for (title, members) in [
            (format!("`{name}`"), functions.iter().copied().filter(is_of_owner).collect_vec()),
            (format!("What `{name}` inherits"), functions.iter().copied().filter(is_inherited).collect()),
        ] {
            let entries = members.iter().filter_map(|function| {
                self.coverage.sites_of(*function).iter().find(|site| run[**site].kind == SiteKind::Function)
            });
            let rows = entries.map(|site| (*site, run[run[*site].function].name.clone())).collect_vec();
            let only = title.starts_with("What").then_some(name);
            sections.extend((!rows.is_empty()).then(|| self.grid(painted(&title, BOLD), &rows, only)));
        }
        let is_it = |function: &&FunctionId| {
            let function = &run[**function];
            let with_owner = function.owner.as_ref().map(|owner| format!("{owner}::{}", function.own_name()));
            [&function.name, &function.path]
                .into_iter()
                .chain(&with_owner)
                .chain(&function.expansions)
                .any(|full| answers_to(full, name))
        };
        sections.extend(
            functions.iter().filter(is_it).map(|function| self.function(*function, self.coverage.sites_of(*function))),
        );
        sections.extend(run.tests.iter().filter(|test| answers_to(&test.name, name)).map(|test| self.test(test)));
        if sections.is_empty() {
            let names = run.functions.iter().flat_map(|function| {
                [function.name.as_str(), function.own_name()].into_iter().chain(function.owner.as_deref())
            });
            let nearest = console::nearest(name, names.chain(run.tests.iter().map(|test| test.name.as_str())));
            let hint = nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default();
            return Err(BadUsage(format!("the run has no function, type, trait or test `{name}`{hint}")));
        }
        Ok(sections)
    }

    fn function(&self, function: FunctionId, sites: &[SiteId]) -> Vec<String> {
        let run = self.run;
        let is_shown = |site: &&SiteId| match run[**site].kind {
            SiteKind::Constructor | SiteKind::Closure => false,
            SiteKind::Receiver | SiteKind::Application => {
                run[function].pairings.iter().any(|pairing| self.goals.contains(&(**site, Some(pairing.context))))
            }
            _ => true,
        };
        let label = |site: SiteId| {
            let (place, kind) = (run[site].place, run[site].kind.name().replace('_', " "));
            format!("{:>4}  {kind:<12} {}", place.line, clipped(wording::code_at(run, place), 36))
        };
        let title = format!(
            "{}  {}",
            painted(&format!("`{}`", run[function].name), BOLD),
            painted(&run.location(run[function].place), DIM)
        );
        self.grid(title, &sites.iter().filter(is_shown).map(|site| (*site, label(*site))).collect_vec(), None)
    }

    /// With `only`, the contexts are those that answer to that name.
    fn grid(&self, title: String, rows: &[(SiteId, String)], only: Option<&str>) -> Vec<String> {
        let run = self.run;
        let functions = rows.iter().map(|(site, _)| run[*site].function).unique().collect_vec();
        let paired = functions
            .iter()
            .flat_map(|function| &run[*function].pairings)
            .map(|pairing| pairing.context)
            .collect::<BTreeSet<_>>();
        let seen = functions.iter().flat_map(|function| self.coverage.reach.seen(*function)).collect::<BTreeSet<_>>();
        let has_threads =
            seen.iter().any(|context| run[*context].kind == ContextKind::Thread && run[*context].name != TEST_ROLE);
        let is_shown = |context: &&ContextId| {
            (paired.contains(context) || run[**context].kind != ContextKind::Thread || has_threads)
                && (!ContextKind::FLOWS.contains(&run[**context].kind)
                    || rows.iter().any(|(site, _)| self.goals.contains(&(*site, Some(**context)))))
                && only.is_none_or(|name| answers_to(&run[**context].name, name))
        };
        let contexts =
            paired.union(&seen).filter(is_shown).copied().sorted_by_key(|context| run[*context].kind).map(Some);
        let columns = std::iter::once(None).chain(contexts).collect_vec();

        let behind = self.tests_behind(&rows.iter().map(|(site, _)| *site).collect());
        let mut sets: Vec<&Vec<usize>> = Vec::new();
        let mut cell = |(site, context): Pair| match behind.get(&(site, context)) {
            Some(tests) => {
                let label =
                    sets.iter().position(|known| *known == tests).unwrap_or_else(|| (sets.len(), sets.push(tests)).0);
                Cell(format!("{} [{}]", count(tests.len(), "test"), label + 1), GOOD)
            }
            None if self.goals.contains(&(site, context)) => Standing::cell(Some(Standing::Missed)),
            None => Standing::cell(
                run[run[site].function].pairings.iter().find(|pairing| Some(pairing.context) == context).and_then(
                    |pairing| match pairing.status {
                        Status::Overridden => Some(Standing::Overridden),
                        Status::Skipped => Some(Standing::Skipped),
                        Status::Required => None,
                    },
                ),
            ),
        };
        let heading = |context: &Option<ContextId>| match context {
            None => Cell("any".to_owned(), BOLD),
            Some(context)
                if rows.iter().any(|(site, _)| self.goals.contains(&(*site, Some(*context))))
                    || paired.contains(context) =>
            {
                Cell(run[*context].name.clone(), BOLD)
            }
            Some(context) => Cell(format!("{} (not counted)", run[*context].name), DIM),
        };
        let header = std::iter::once(Cell::default()).chain(columns.iter().map(heading)).collect_vec();
        let body = rows.iter().map(|(site, label)| {
            std::iter::once(Cell::from(label))
                .chain(columns.iter().map(|context| cell((*site, *context))))
                .collect_vec()
        });
        let table = layout::folded_table(&std::iter::once(header).chain(body).collect_vec());

        let width = if self.everything { usize::MAX / 2 } else { WIDTH - 10 };
        let legend = sets.iter().enumerate().map(|(index, tests)| {
            harmless(&format!(
                "[{}] {}",
                index + 1,
                listed(&tests.iter().map(|test| &self.tests[*test].name).collect_vec(), width)
            ))
        });
        std::iter::once(title)
            .chain(table.into_iter().chain(legend).map(|line| format!("  {line}").trim_end().to_owned()))
            .collect()
    }

    /// The indices of the tests that ran each of `sites`, in any context and in each.
    fn tests_behind(&self, sites: &HashSet<SiteId>) -> HashMap<Pair, Vec<usize>> {
        let mut behind: HashMap<_, Vec<_>> = HashMap::new();
        for (index, test) in self.tests.iter().enumerate() {
            for pair in test.pairs().filter(|(site, _)| sites.contains(site)) {
                let tests = behind.entry(pair).or_default();
                tests.extend((tests.last() != Some(&index)).then_some(index));
            }
        }
        behind
    }

    fn test(&self, test: &Test) -> Vec<String> {
        const MOST_LISTED: usize = 20;
        let run = self.run;
        let own: HashSet<_> = test.pairs().collect();
        let mut alone = own.clone();
        for pair in self.tests.iter().filter(|other| !std::ptr::eq(**other, test)).flat_map(|other| other.pairs()) {
            alone.remove(&pair);
        }
        let goals = self
            .coverage
            .goals
            .iter()
            .filter(|goal| goal.criterion != Criterion::OnceFull && own.contains(&(goal.site, goal.context)))
            .collect_vec();
        let is_alone = |goal: &&&Goal| alone.contains(&(goal.site, goal.context));

        let mut lines =
            vec![format!("{}  {}", painted(&format!("The test `{}`", test.name), BOLD), painted(&test.suite, DIM))];
        let by_criterion = goals
            .iter()
            .copied()
            .into_group_map_by(|goal| goal.criterion)
            .into_iter()
            .sorted_by_key(|(criterion, _)| *criterion);
        let rows = by_criterion.map(|(criterion, goals)| {
            vec![
                criterion.to_string().into(),
                format!("covers {}", goals.len()).into(),
                format!("{} alone", goals.iter().filter(is_alone).count()).into(),
            ]
        });
        lines.extend(layout::table(&rows.collect_vec()).into_iter().map(|line| format!("  {line}")));
        let only_here =
            crate::report::leads::unimplied(self.coverage, &goals.iter().filter(is_alone).copied().collect_vec());
        lines.push(if only_here.is_empty() { "It covers nothing alone." } else { "Without it:" }.to_owned());
        let shown = if self.everything { only_here.len() } else { only_here.len().min(MOST_LISTED) };
        lines.extend(only_here[..shown].iter().map(|goal| {
            format!("  {}  {}", painted(&run.location(run[goal.site].place), DIM), harmless(&wording::gap(run, goal)))
        }));
        lines.extend(
            (shown < only_here.len())
                .then(|| painted(&format!("  {} more; --all-gaps lists them.", only_here.len() - shown), DIM)),
        );
        lines
    }
}
