//! The end of a command: judges a run's gates, prints and writes its reports, and chooses the exit code.

mod browser;
mod exit_code;
mod formats;
mod request;
mod user_files;

pub use request::ReportRequest;

use crate::analysis::{Analysis, Pool};
use crate::console;
use crate::criteria::Coverage;
use crate::exit::Exit;
use crate::report::json;
use crate::run::Run;
use anyhow::Result;
use formats::Reports;

/// Whether some test ran, and none that counts failed.
pub fn tests_passed(coverage: &Coverage) -> bool {
    exit_code::tests_passed(exit_code::of(coverage, &[]))
}

/// Reports on `run` as `request` asks.
pub fn present(request: &ReportRequest, run: &Run) -> Result<Exit> {
    let coverage = Coverage::new(run, &request.scope);
    request.check_kind(run.kind())?;
    let verdicts = request.judge(&coverage);
    let exit = exit_code::of(&coverage, &verdicts);

    let pool = std::cell::LazyCell::new(|| Pool::of(&coverage));
    let seed = run.analysis_seed().filter(|_| exit_code::tests_passed(exit));
    let analysis = seed.map(|seed| Analysis::of(&pool, seed));

    let reports = Reports { request, coverage: &coverage, analysis: analysis.as_ref(), verdicts: &verdicts, exit };
    print(request, &reports.terminal_text())?;
    reports.write_all()?;
    if let Some(message) = exit_code::error_message(exit, run) {
        console::error(message);
    }
    Ok(exit)
}

/// For `mutate --list`: prints `listing`, and writes only the JSON report.
pub fn present_listing(request: &ReportRequest, run: &Run, listing: &str) -> Result<()> {
    print(request, listing)?;
    if let Some(path) = &request.flags.json {
        let coverage = Coverage::new(run, &request.scope);
        user_files::write(path, &json::write(&coverage, None, &[])?)?;
    }
    Ok(())
}

/// Prints to standard output, or to standard error if the text would get mixed into a format such as `--json -`.
fn print(request: &ReportRequest, text: &str) -> Result<()> {
    if request.writes_to_stdout() {
        console::to_stderr(text.trim_end());
    } else {
        console::results(text)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::ReportFlags;
    use crate::files::tests::Folder;
    use crate::run::Mutation;
    use crate::settings::Settings;

    #[test]
    fn a_listing_writes_only_the_json_and_a_full_report_every_format() {
        let folder = Folder::with(&[]);
        let mut flags = ReportFlags::default();
        flags.json = Some(folder.path().join("report.json"));
        flags.junit = Some(folder.path().join("junit.xml"));
        let request = ReportRequest::read(&flags, &Settings::default(), None, None).unwrap();
        let of_empty_diff =
            Run { mutation: Some(Mutation { is_narrowed: true, ..Mutation::default() }), ..Run::default() };
        let written = || ["report.json", "junit.xml"].map(|name| folder.path().join(name).exists());

        present_listing(&request, &of_empty_diff, "").unwrap();
        assert_eq!(written(), [true, false]);
        assert_eq!(present(&request, &of_empty_diff).unwrap(), Exit::Done);
        assert_eq!(written(), [true, true]);
    }
}
