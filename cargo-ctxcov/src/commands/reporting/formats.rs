//! Renders a run and its gates' verdicts in each requested format, and writes the results out.

use super::request::ReportRequest;
use super::{browser, exit_code, user_files};
use crate::analysis::{Analysis, Pool};
use crate::console;
use crate::criteria::Coverage;
use crate::exit::Exit;
use crate::gates::{Verdict, baseline};
use crate::report::{
    alerts, annotations, cobertura, html, json, junit, lcov, markdown, matrix, sarif, stryker, terminal,
};
use crate::run::store;
use anyhow::{Context, Result};
use camino::Utf8Path;
use itertools::Itertools;

/// `--write-baseline` compares up to this many recent runs, to find the goals that only some runs cover.
const MAX_RUNS_COMPARED: usize = 10;

/// Makes the text of one format.
type Render<'a> = dyn Fn() -> Result<String> + 'a;

/// All that the reports on one run are made from.
pub struct Reports<'a> {
    pub request: &'a ReportRequest<'a>,
    pub coverage: &'a Coverage<'a>,
    pub analysis: Option<&'a Analysis<'a>>,
    /// The verdicts of the gates.
    pub verdicts: &'a [Verdict<'a>],
    pub exit: Exit,
}

impl Reports<'_> {
    pub fn terminal_text(&self) -> String {
        let flags = self.request.flags;
        let mut text = terminal::failures(self.coverage.run);
        if self.exit != Exit::NoTestRan {
            text += &match self.analysis {
                Some(analysis) => terminal::analysis(analysis, self.verdicts, flags.all_gaps, flags.tables),
                None => terminal::report(self.coverage, self.verdicts, flags.all_gaps),
            };
        }
        text
    }

    /// Writes every output that it can, and only then fails with the first error.
    pub fn write_all(&self) -> Result<()> {
        let Self { request, coverage, analysis, verdicts, .. } = *self;
        let flags = request.flags;
        let run = coverage.run;
        let root = request.root.as_deref().unwrap_or(".".into());
        let prefix = path_in_repository(root);
        let alerts = std::cell::LazyCell::new(|| alerts::all(coverage, verdicts));

        let baseline_path = flags.write_baseline.as_ref().filter(|_| self.can_be_a_baseline());
        if flags.write_baseline.is_some() && baseline_path.is_none() {
            console::warning(
                "the baseline is not written, since the run is not whole or is out of date, or its tests did not pass",
            );
        }
        if flags.github_annotations {
            // Alerts that fail a gate come first. With a baseline, the other alerts are known gaps, so omit them.
            let shown = match request.baseline {
                Some(_) => alerts.iter().take_while(|alert| alert.fails_gate).count(),
                None => alerts.len(),
            };
            console::results(&annotations::write(run, &alerts[..shown], verdicts, prefix))?;
        }

        let formats: [(_, &Render); 9] = [
            (&flags.save_run, &|| store::encode(run)),
            (&flags.json, &|| json::write(coverage, analysis, verdicts)),
            (&flags.matrix, &|| matrix::write(&Pool::of(coverage))),
            (&flags.lcov, &|| lcov::write(coverage)),
            (&flags.cobertura, &|| {
                cobertura::write(coverage, root.as_str(), std::time::UNIX_EPOCH.elapsed()?.as_secs())
            }),
            (&flags.stryker, &|| stryker::write(coverage)),
            (&flags.junit, &|| junit::write(run)),
            (&flags.sarif, &|| sarif::write(coverage, &alerts, prefix)),
            (&flags.markdown, &|| Ok(markdown::write(coverage, &alerts, verdicts))),
        ];
        let mut results = Vec::new();
        for (path, render) in formats {
            if let Some(path) = path {
                results.push(render().and_then(|text| user_files::write(path, &text)));
            }
        }
        if let Some(path) = baseline_path {
            results.push(self.write_baseline(path));
        }
        if let Some(folder) = &request.html_folder {
            results.push(self.write_html(folder));
        }
        let first_error: Result<()> = results.into_iter().collect();
        first_error.context("an output is missing, which `cargo ctxcov report` can still write")
    }

    /// Whether the run shows all of the project's gaps, as they are today.
    fn can_be_a_baseline(&self) -> bool {
        exit_code::tests_passed(self.exit) && baseline::is_whole(self.coverage) && self.request.stale_reason.is_none()
    }

    fn write_baseline(&self, path: &Utf8Path) -> Result<()> {
        let latest_runs = self.request.saved_runs.iter().flat_map(store::RunStore::runs).take(MAX_RUNS_COMPARED);
        let repeats = latest_runs.filter(|other| other.repeats(self.coverage.run)).collect_vec();
        let old_text = if path.is_file() { user_files::read(path).unwrap_or_default() } else { String::new() };
        let text = baseline::write(self.coverage, &repeats, &self.request.baseline_criteria, &old_text);
        user_files::write(path, &text)
    }

    fn write_html(&self, folder: &Utf8Path) -> Result<()> {
        user_files::write_html(folder, &html::files(self.coverage, self.analysis, self.verdicts)?)?;
        let index = folder.join(html::INDEX);
        if !self.request.flags.open {
            console::status("Wrote", &index);
            return Ok(());
        }
        console::status("Opening", &index);
        if let Err(error) = browser::open(&camino::absolute_utf8(&index)?) {
            console::warning(format_args!("cannot start a browser ({error}); open the file yourself, or set BROWSER"));
        }
        Ok(())
    }
}

/// The path from the git repository's root to the workspace's `root`. Paths in SARIF and in GitHub's annotations must
/// start at the repository's root.
fn path_in_repository(root: &Utf8Path) -> &Utf8Path {
    let repository = root.ancestors().find(|folder| folder.is_absolute() && folder.join(".git").exists());
    repository.and_then(|repository| root.strip_prefix(repository).ok()).unwrap_or("".into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::ReportFlags;
    use crate::files::tests::Folder;
    use crate::settings::Settings;

    /// Calls `check` with the reports on a saved run of coverage.
    fn with_reports<T>(flags: &ReportFlags, exit: Exit, check: impl FnOnce(&Reports) -> T) -> T {
        let run = crate::run::tests::saved();
        let request = ReportRequest::read(flags, &Settings::default(), None, None).unwrap();
        let coverage = Coverage::new(&run, &request.scope);
        check(&Reports { request: &request, coverage: &coverage, analysis: None, verdicts: &[], exit })
    }

    #[test]
    fn an_output_that_fails_does_not_stop_the_later_ones() {
        let folder = Folder::with(&[]);
        let mut flags = ReportFlags::default();
        flags.json = Some(folder.write("file", "").join("report.json"));
        flags.lcov = Some(folder.path().join("lcov.info"));
        flags.write_baseline = Some(folder.path().join("baseline"));
        flags.html = Some(folder.path().join("html"));

        let error = with_reports(&flags, Exit::Done, |reports| reports.write_all()).unwrap_err();
        assert!(error.to_string().starts_with("an output is missing"));
        assert!(folder.read("lcov.info").contains("SF:api/src/lib.rs"));
        assert!(folder.read("baseline").contains("api/src/lib.rs"));
        assert!(html::is_own_index(&folder.read("html/index.html")));
    }

    #[test]
    fn a_missed_gate_does_not_prevent_a_baseline_and_a_failed_test_does() {
        let exits = [Exit::Done, Exit::GateMissed, Exit::TestFailed, Exit::NoTestRan, Exit::CouldNotFinish];
        let allowed = exits.map(|exit| with_reports(&ReportFlags::default(), exit, |it| it.can_be_a_baseline()));
        assert_eq!(allowed, [true, true, false, false, false]);
    }

    #[test]
    fn no_figures_are_shown_if_no_test_ran() {
        let text = |exit| with_reports(&ReportFlags::default(), exit, |reports| reports.terminal_text());
        assert!(text(Exit::Done).contains("branch"));
        assert_eq!(text(Exit::NoTestRan), "");
    }

    #[test]
    fn paths_start_at_the_nearest_repository() {
        let folder = Folder::with(&[]);
        folder.write(".git", "");
        assert_eq!(path_in_repository(&folder.path().join("rust/app")), "rust/app");
        assert_eq!(path_in_repository(folder.path()), "");
        assert_eq!(path_in_repository(".".into()), "");
    }
}
