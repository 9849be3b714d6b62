//! The reports, gates and narrowing that the flags and settings ask for.

use super::user_files;
use crate::cli::ReportFlags;
use crate::criteria::{Coverage, Criterion, Scope};
use crate::diff;
use crate::exit::BadUsage;
use crate::gates::baseline::Baseline;
use crate::gates::{self, Gate, Verdict};
use crate::run::{Kind, Run, store};
use crate::settings::{Settings, or_setting};
use crate::source::Sources;
use crate::workspace::Workspace;
use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

/// The reports and gates to apply to a run. They are checked before the build, so that a mistake is reported at once.
pub struct ReportRequest<'a> {
    pub(super) flags: &'a ReportFlags,
    /// The workspace's root, if the command runs in a project.
    pub(super) root: Option<Utf8PathBuf>,
    /// The project's saved runs, if the command runs in one.
    pub(super) saved_runs: Option<store::RunStore>,
    pub(super) html_folder: Option<Utf8PathBuf>,
    pub scope: Scope,
    gates: Vec<RequestedGate>,
    fails_on_findings: bool,
    pub(super) baseline: Option<Baseline>,
    pub(super) baseline_criteria: Vec<Criterion>,
    /// Why the run no longer describes the project. A stale run passes no gate.
    pub stale_reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Flag,
    /// A gate from ctxcov.toml is skipped if the run does not measure its subject, such as `branch` under `mutate`.
    Setting,
}

struct RequestedGate {
    gate: Gate,
    origin: Origin,
}

impl<'a> ReportRequest<'a> {
    /// A diff must match the source in `saved` if that is given, and otherwise the files of the workspace.
    pub fn read(
        flags: &'a ReportFlags,
        settings: &Settings,
        workspace: Option<&Workspace>,
        saved: Option<&Run>,
    ) -> Result<Self> {
        let own_folder = workspace.map(Workspace::own_folder);
        let request = Self {
            flags,
            root: workspace.map(|workspace| workspace.root.clone()),
            saved_runs: own_folder.as_deref().map(store::RunStore::in_folder),
            html_folder: html_folder(flags, own_folder.as_deref())?,
            scope: read_scope(flags, settings, workspace, saved)?,
            gates: merge_gates(flags, settings),
            fails_on_findings: flags.fail_on_findings || settings.fail_on_findings,
            baseline: read_baseline(flags, settings)?,
            baseline_criteria: or_setting(&flags.baseline_criteria, &settings.baseline_criteria).to_vec(),
            stale_reason: None,
        };
        if let Some(path) = request.output_paths().duplicates().find(|path| !path.starts_with("/dev/null")) {
            bail!(BadUsage(format!("two outputs would both go to `{path}`; give each a path of its own")));
        }
        Ok(request)
    }

    /// The files and folders that will be written.
    pub fn output_paths(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        let ReportFlags {
            json,
            lcov,
            cobertura,
            junit,
            sarif,
            markdown,
            stryker,
            matrix,
            save_run,
            write_baseline,
            ..
        } = self.flags;
        let files = [json, lcov, cobertura, junit, sarif, markdown, stryker, matrix, save_run, write_baseline];
        files.into_iter().flatten().chain(&self.html_folder)
    }

    pub(super) fn writes_to_stdout(&self) -> bool {
        self.output_paths().any(|path| path == "-" || path == "/dev/stdout")
    }

    /// Refuses a format that a run of this kind has no data for.
    pub fn check_kind(&self, kind: Kind) -> Result<(), BadUsage> {
        match self.flags.unsupported_by(kind) {
            Some(message) => Err(BadUsage(message.to_owned())),
            None => Ok(()),
        }
    }

    /// The verdicts of the gates that apply to this run, followed by the baseline's verdict.
    pub(super) fn judge<'c>(&self, coverage: &'c Coverage) -> Vec<Verdict<'c>> {
        let run = coverage.run;
        let applies = |requested: &&RequestedGate| requested.origin == Origin::Flag || requested.gate.suits(run);
        let applicable = self.gates.iter().filter(applies).map(|requested| requested.gate.clone()).collect_vec();
        let mut verdicts = gates::judge(&applicable, coverage);
        if self.fails_on_findings && run.kind() == Kind::Hunt {
            verdicts.push(gates::judge_findings(coverage));
        }

        // `analyze` has more context goals than a plain run. The baseline in the settings does not list their gaps,
        // which would all count as new. So under `analyze` only an explicit `--baseline` applies.
        let baseline_applies = run.kind() != Kind::Analysis || self.flags.baseline.is_some();
        if baseline_applies && let Some(baseline) = &self.baseline {
            verdicts.push(baseline.judge(coverage, &self.baseline_criteria));
        }
        if let Some(reason) = &self.stale_reason {
            for verdict in &mut verdicts {
                verdict.overrule(reason);
            }
        }
        verdicts
    }
}

/// Where the HTML report goes, if one is asked for. `own_folder` is `target/ctxcov`, if there is a project.
fn html_folder(flags: &ReportFlags, own_folder: Option<&Utf8Path>) -> Result<Option<Utf8PathBuf>, BadUsage> {
    if flags.html.is_none() && !flags.open {
        return Ok(None);
    }
    let folder = flags.html.clone().or_else(|| Some(own_folder?.join("html")));
    let Some(folder) = folder.filter(|folder| folder != "-" && !folder.is_file()) else {
        return Err(BadUsage("the HTML report is several files; give --html a folder for them".into()));
    };
    user_files::check_html_folder(&folder)?;
    Ok(Some(folder))
}

fn read_scope(
    flags: &ReportFlags,
    settings: &Settings,
    workspace: Option<&Workspace>,
    saved: Option<&Run>,
) -> Result<Scope> {
    let tree = diff::Tree { root: workspace.map(|workspace| workspace.root.as_path()), saved };
    let mut changes = match (&flags.in_diff, &flags.since) {
        (Some(path), _) => Some(diff::changes(&user_files::read(path)?, path.as_str(), &tree)?),
        (None, Some(reference)) => Some(diff::since(reference, &tree)?),
        (None, None) => None,
    };
    if let Some(changes) = &mut changes
        && let Some(workspace) = workspace
    {
        let sources = Sources::of(workspace);
        diff::follow_links(changes, &workspace.root, sources.files.iter().map(|file| file.path.as_path()));
    }
    let excluded_paths = globset::GlobSet::new(or_setting(&flags.exclude_path, &settings.exclude_paths))?;
    Ok(Scope { excluded_paths, changes })
}

/// Of two gates on the same subject and area, a flag wins over a setting, and a later flag over an earlier one.
fn merge_gates(flags: &ReportFlags, settings: &Settings) -> Vec<RequestedGate> {
    let of_settings = settings.gates.iter().map(|gate| (gate, Origin::Setting));
    let of_flags = flags.gates().map(|gate| (gate, Origin::Flag));
    let mut merged: Vec<RequestedGate> = Vec::new();
    for (gate, origin) in of_settings.chain(of_flags) {
        merged.retain(|earlier| !earlier.gate.has_same_target(gate));
        merged.push(RequestedGate { gate: gate.clone(), origin });
    }
    merged
}

/// With `--write-baseline` the baseline in the settings is not read, since it is probably the one being replaced.
fn read_baseline(flags: &ReportFlags, settings: &Settings) -> Result<Option<Baseline>, BadUsage> {
    let of_settings = settings.baseline.as_ref().filter(|_| flags.write_baseline.is_none());
    let Some(path) = flags.baseline.as_ref().or(of_settings) else { return Ok(None) };
    let text = user_files::read(path)
        .map_err(|BadUsage(reason)| BadUsage(format!("{reason}; --write-baseline makes the file")))?;
    Baseline::parse(&text, path.as_str()).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::tests::coverage_arguments;
    use crate::gates::Area;
    use crate::run::tests::saved;

    fn error_of(line: &str, settings: &Settings) -> Option<String> {
        let flags = coverage_arguments(line).reporting;
        ReportRequest::read(&flags, settings, None, None).err().map(|error| error.to_string())
    }

    /// Each gate that is judged on a run of coverage, and whether it passed.
    fn verdicts(line: &str, gates_in_settings: &[&str], stale_reason: Option<&str>) -> Vec<String> {
        let flags = coverage_arguments(line).reporting;
        let gates = gates_in_settings.iter().map(|gate| Gate::parse(Area::Whole, gate).unwrap()).collect();
        let mut request = ReportRequest::read(&flags, &Settings { gates, ..Settings::default() }, None, None).unwrap();
        request.stale_reason = stale_reason.map(str::to_owned);
        let run = saved();
        let coverage = Coverage::new(&run, &request.scope);
        let describe = |verdict: &Verdict| {
            let (gate, _reason) = verdict.message.split_once(':').unwrap();
            format!("{gate} {}", if verdict.passed { "passed" } else { "missed" })
        };
        request.judge(&coverage).iter().map(describe).collect()
    }

    #[test]
    fn the_last_gate_on_a_subject_wins() {
        let line = "--fail-under function=100 --fail-under function=1 --fail-under-package api:function=2";
        assert_eq!(
            verdicts(line, &["function=99", "branch=100"], None),
            ["branch at 100% missed", "function at 1% passed", "function at 2% in package `api` passed"]
        );
    }

    #[test]
    fn a_gate_on_what_was_not_measured_is_missed_only_as_a_flag() {
        assert_eq!(verdicts("", &["mutation=1"], None), [""; 0]);
        assert_eq!(verdicts("--fail-under mutation=1", &[], None), ["mutation at 1% missed"]);
    }

    #[test]
    fn a_stale_run_passes_no_gate() {
        assert_eq!(verdicts("--fail-under function=1", &[], Some("it is old")), ["function at 1% missed"]);
    }

    #[test]
    fn outputs_may_share_only_dev_null() {
        let settings = Settings::default();
        assert!(error_of("--json - --lcov -", &settings).unwrap().starts_with("two outputs would both go to `-`"));
        assert_eq!(error_of("--json /dev/null --lcov /dev/null", &settings), None);
    }

    #[test]
    fn a_format_may_take_standard_output_and_must_suit_the_run() {
        for (line, expected) in [("--lcov -", true), ("--lcov /dev/stdout", true), ("--lcov lcov.info", false)] {
            let flags = coverage_arguments(line).reporting;
            let request = ReportRequest::read(&flags, &Settings::default(), None, None).unwrap();
            assert_eq!(request.writes_to_stdout(), expected, "{line}");
            assert!(request.check_kind(Kind::Coverage).is_ok());
            assert!(request.check_kind(Kind::Mutation).is_err());
        }
    }

    #[test]
    fn the_html_report_needs_a_folder() {
        let folder = |line, own_folder: Option<&str>| {
            html_folder(&coverage_arguments(line).reporting, own_folder.map(Utf8Path::new))
        };
        assert_eq!(folder("", Some("/own")).unwrap(), None);
        assert_eq!(folder("--open", Some("/own")).unwrap().unwrap(), "/own/html");
        assert_eq!(folder("--open --html /given", Some("/own")).unwrap().unwrap(), "/given");
        assert!(folder("--open", None).is_err());
        assert!(folder("--html -", Some("/own")).is_err());
    }

    #[test]
    fn the_baseline_in_the_settings_need_not_exist_to_be_written() {
        let settings = Settings { baseline: Some("/missing/baseline".into()), ..Settings::default() };
        assert!(error_of("", &settings).unwrap().ends_with("--write-baseline makes the file"));
        assert_eq!(error_of("--write-baseline /missing/baseline", &settings), None);
    }
}
