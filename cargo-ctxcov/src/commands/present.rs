//! Writes a run's reports, judges its gates, and chooses the exit code.

use super::outputs;
use crate::analysis::{Analysis, Pool};
use crate::cli::Reporting;
use crate::console::{self, count};
use crate::criteria::{Coverage, Criterion, Scope};
use crate::diff;
use crate::exit::{BadUsage, Exit};
use crate::gates::baseline::{self, Baseline};
use crate::gates::{self, Gate, Verdict};
use crate::report::{
    annotations, cobertura, findings, html, json, junit, lcov, markdown, matrix, sarif, stryker, terminal,
};
use crate::run::{Kind, Outcome, Run, store};
use crate::settings::{Settings, or_setting};
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use std::io::Read;

/// All that the flags and settings ask of a run. It is read first, so that a mistake costs no build.
pub struct Presentation<'a> {
    flags: &'a Reporting,
    root: Option<Utf8PathBuf>,
    html: Option<Utf8PathBuf>,
    pub scope: Scope,
    /// Each with whether it is a setting, which holds only for its own kind of run.
    gates: Vec<(Gate, bool)>,
    baseline: Option<Baseline>,
    baseline_criteria: Vec<Criterion>,
    shelf: Option<store::Shelf>,
    /// Why the run no longer tells of the project, and so passes no gate.
    pub outdated: Option<String>,
}

/// A baseline is compared with so many of the latest runs, to find the goals that only a race reaches.
const MOST_RUNS_COMPARED: usize = 10;

type Format<'a> = dyn Fn() -> Result<String> + 'a;

/// Saves a run among the project's.
pub fn keep(run: &Run, workspace: &Workspace) -> Result<()> {
    let path = store::Shelf::in_folder(&workspace.own_folder()).add(&store::encode(run)?)?;
    crate::stages::end("saving");
    console::status("Saved", path.strip_prefix(std::env::current_dir()?).unwrap_or(&path));
    Ok(())
}

fn read_input(path: &Utf8Path) -> Result<String, BadUsage> {
    let mut content = Vec::new();
    let read = if path == "-" {
        std::io::stdin().read_to_end(&mut content)
    } else {
        std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut content))
    };
    read.map_err(|error| BadUsage(format!("cannot read {path}: {error}")))?;
    // A diff also holds the lines of files that are in no encoding at all.
    Ok(String::from_utf8_lossy(&content).into_owned())
}

impl<'a> Presentation<'a> {
    /// A diff must match `saved` if that is given, and otherwise the files of the workspace.
    pub fn prepare(
        flags: &'a Reporting,
        settings: &Settings,
        workspace: Option<&Workspace>,
        saved: Option<&Run>,
    ) -> Result<Self> {
        let root = workspace.map(|workspace| workspace.root.as_path());
        let html = flags.html.clone().or_else(|| Some(workspace.filter(|_| flags.open)?.own_folder().join("html")));
        if html.as_ref().map_or(flags.open, |folder| folder == "-" || folder.is_file()) {
            return Err(BadUsage("the HTML report is several files; give --html a folder for them".into()).into());
        }
        if let Some(folder) = &html {
            outputs::check_html_folder(folder)?;
        }
        let tree = diff::Tree { root, saved };
        let mut changes = match (&flags.in_diff, &flags.since) {
            (Some(path), _) => Some(diff::changes(&read_input(path)?, path.as_str(), &tree)?),
            (None, Some(reference)) => Some(diff::since(reference, &tree)?),
            (None, None) => None,
        };
        if let Some((changes, workspace)) = changes.as_mut().zip(workspace) {
            let sources = crate::source::Sources::of(workspace);
            diff::follow_links(changes, &workspace.root, sources.files.iter().map(|file| file.path.as_path()));
        }
        let excluded = or_setting(&flags.exclude_path, &settings.exclude_paths);
        let baseline =
            flags.baseline.as_ref().or(settings.baseline.as_ref().filter(|_| flags.write_baseline.is_none()));
        let read_baseline = |path: &Utf8PathBuf| {
            let text = read_input(path)
                .map_err(|BadUsage(reason)| BadUsage(format!("{reason}; --write-baseline makes the file")))?;
            Baseline::parse(&text, path.as_str())
        };
        // Of two gates on the same thing, the later flag wins, and any flag over a setting.
        let gates = settings
            .gates
            .iter()
            .map(|gate| (gate.clone(), true))
            .chain(flags.gates().map(|gate| (gate.clone(), false)));
        let gates = gates.collect_vec().into_iter().rev().unique_by(|(gate, _)| (gate.area.label(), gate.criterion));
        let presentation = Self {
            flags,
            html,
            shelf: workspace.map(|workspace| store::Shelf::in_folder(&workspace.own_folder())),
            outdated: None,
            root: root.map(Utf8Path::to_owned),
            scope: Scope { excluded_paths: globset::GlobSet::new(excluded)?, changes },
            gates: gates.collect_vec().into_iter().rev().collect(),
            baseline: baseline.map(read_baseline).transpose()?,
            baseline_criteria: or_setting(&flags.baseline_criteria, &settings.baseline_criteria).to_vec(),
        };
        if let Some(path) = presentation.paths().duplicates().find(|path| !path.starts_with("/dev/null")) {
            return Err(BadUsage(format!("two outputs would both go to `{path}`; give each a path of its own")).into());
        }
        Ok(presentation)
    }

    /// Of the files and folders to write.
    pub fn paths(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        let Reporting {
            json, lcov, cobertura, junit, sarif, markdown, stryker, matrix, save_run, write_baseline, ..
        } = self.flags;
        [json, lcov, cobertura, junit, sarif, markdown, stryker, matrix, save_run, write_baseline, &self.html]
            .into_iter()
            .flatten()
    }

    /// Refuses the formats that a run of this kind could only leave empty.
    pub fn check_kind(&self, kind: Kind) -> Result<(), BadUsage> {
        self.flags.objection_to(kind).map_or(Ok(()), |objection| Err(BadUsage(objection.to_owned())))
    }

    fn show(&self, text: &str) -> Result<()> {
        // Standard output may be taken by a format, which the report must not spoil.
        if self.paths().any(|path| path == "-" || path == "/dev/stdout") {
            console::aside(text.trim_end());
            return Ok(());
        }
        Ok(console::results(text)?)
    }

    /// For a run whose mutants were only listed.
    pub fn list(&self, run: &Run, text: &str) -> Result<()> {
        self.show(text)?;
        self.flags
            .json
            .iter()
            .try_for_each(|path| outputs::write(path, &json::write(&Coverage::new(run, &self.scope), None, &[])?))
    }

    pub fn present(&self, run: &Run) -> Result<Exit> {
        let coverage = Coverage::new(run, &self.scope);
        self.check_kind(run.kind())?;
        let applies = |(gate, is_setting): &&(Gate, bool)| !is_setting || gate.suits(run);
        let mut verdicts =
            gates::judge(&self.gates.iter().filter(applies).map(|(gate, _)| gate.clone()).collect_vec(), &coverage);
        // `analyze` counts contexts that the run behind a project's own baseline did not.
        let baseline = self.baseline.as_ref().filter(|_| run.kind() != Kind::Analysis || self.flags.baseline.is_some());
        verdicts.extend(baseline.map(|baseline| baseline.judge(&coverage, &self.baseline_criteria)));
        if let Some(reason) = &self.outdated {
            verdicts.iter_mut().for_each(|verdict| verdict.overrule(reason));
        }
        let exit = exit_for(&coverage, &verdicts);

        let pool = std::cell::LazyCell::new(|| Pool::of(&coverage));
        let seed = run.analysis_seed().filter(|_| matches!(exit, Exit::Done | Exit::GateMissed));
        let analysis = seed.map(|seed| Analysis::of(&pool, seed));

        let mut text = terminal::failures(run);
        if exit != Exit::NoTestRan {
            text += &match &analysis {
                Some(analysis) => terminal::analysis(analysis, self.flags.all_gaps, self.flags.tables),
                None => terminal::report(&coverage, self.flags.all_gaps),
            };
            text += &terminal::gates(&coverage, &verdicts, self.flags.all_gaps);
        }
        self.show(&text)?;
        self.write_outputs(&coverage, analysis.as_ref(), &verdicts, exit)?;

        let tests = |is_counted: fn(Outcome) -> bool| run.tests.iter().filter(|test| is_counted(test.outcome)).count();
        match exit {
            Exit::TestFailed => console::error(format_args!(
                "{} failed; --skip-failing goes on without the tests that do",
                count(tests(Outcome::is_failure), "test")
            )),
            Exit::NoTestRan => console::error(format_args!(
                "no test ran ({} ignored or excluded, {} left out for failing); check the filters and the selected targets",
                tests(|outcome| !outcome.has_run()),
                tests(Outcome::is_failure),
            )),
            _ => {}
        }
        Ok(exit)
    }

    /// Writes all that it can before it reports a failure.
    fn write_outputs(
        &self,
        coverage: &Coverage,
        analysis: Option<&Analysis>,
        verdicts: &[Verdict],
        exit: Exit,
    ) -> Result<()> {
        let (flags, run) = (self.flags, coverage.run);
        let findings = std::cell::LazyCell::new(|| findings::all(coverage, verdicts));
        let root = self.root.as_deref().unwrap_or(".".into());
        let repository = root.ancestors().find(|folder| folder.join(".git").exists());
        let prefix = repository
            .and_then(|repository| root.strip_prefix(repository).ok())
            .filter(|_| root.is_absolute())
            .unwrap_or("".into());
        let is_whole =
            matches!(exit, Exit::Done | Exit::GateMissed) && baseline::is_whole(coverage) && self.outdated.is_none();
        let old_baseline = || {
            flags
                .write_baseline
                .as_ref()
                .filter(|path| path.is_file())
                .and_then(|path| read_input(path).ok())
                .unwrap_or_default()
        };
        if flags.write_baseline.is_some() && !is_whole {
            console::warning(
                "the baseline is not written, since the run is not whole or is out of date, or its tests did not pass",
            );
        }
        let formats: [(_, &Format); 10] = [
            (flags.save_run.as_ref(), &|| store::encode(run)),
            (flags.json.as_ref(), &|| json::write(coverage, analysis, verdicts)),
            (flags.matrix.as_ref(), &|| matrix::write(&Pool::of(coverage))),
            (flags.lcov.as_ref(), &|| lcov::write(coverage)),
            (flags.cobertura.as_ref(), &|| {
                cobertura::write(coverage, root.as_str(), std::time::UNIX_EPOCH.elapsed()?.as_secs())
            }),
            (flags.stryker.as_ref(), &|| stryker::write(coverage)),
            (flags.junit.as_ref(), &|| junit::write(run)),
            (flags.sarif.as_ref(), &|| sarif::write(coverage, &findings, prefix)),
            (flags.markdown.as_ref(), &|| Ok(markdown::write(coverage, &findings, verdicts))),
            (flags.write_baseline.as_ref().filter(|_| is_whole), &|| {
                let earlier = self.shelf.iter().flat_map(store::Shelf::runs).take(MOST_RUNS_COMPARED);
                let repeats = earlier.filter(|other| other.repeats(run)).collect_vec();
                Ok(baseline::write(coverage, &repeats, &self.baseline_criteria, &old_baseline()))
            }),
        ];
        if flags.github_annotations {
            // With a baseline, the other gaps are old news to a reviewer.
            let end = if self.baseline.is_some() {
                findings.iter().take_while(|finding| finding.fails_gate).count()
            } else {
                findings.len()
            };
            console::results(&annotations::write(run, &findings[..end], verdicts, prefix))?;
        }
        let written = formats.into_iter().filter_map(|(path, write)| path.map(|path| outputs::write(path, &write()?)));
        let page = self
            .html
            .iter()
            .map(|folder| outputs::write_html(folder, &html::files(coverage, analysis, verdicts)?, flags.open));
        written
            .chain(page)
            .collect_vec()
            .into_iter()
            .collect::<Result<()>>()
            .context("an output is missing, which `cargo ctxcov report` can still write")
    }
}

fn exit_for(coverage: &Coverage, verdicts: &[Verdict]) -> Exit {
    let run = coverage.run;
    let has_nothing_to_cover = (coverage.scope.changes.is_some()
        || run.mutation.as_ref().is_some_and(|mutation| mutation.is_narrowed))
        && coverage.goals.is_empty()
        && coverage.mutants().next().is_none();
    if run.interrupted {
        Exit::CouldNotFinish
    } else if run.counted_tests().any(|test| test.outcome.is_failure()) {
        Exit::TestFailed
    } else if !run.counted_tests().any(|test| test.outcome.has_run()) && !has_nothing_to_cover {
        Exit::NoTestRan
    } else if verdicts.iter().any(|verdict| !verdict.passed) {
        Exit::GateMissed
    } else {
        Exit::Done
    }
}
