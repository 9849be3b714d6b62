//! Saves runs, and refuses those that it cannot trust.

use super::model::{Place, Run};
use crate::files;
use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::fs;

const FORMAT: &str = "ctxcov run";
/// Each version so far only adds to the one before, so all are read alike.
const FORMAT_VERSION: u32 = 3;
/// How many runs a project keeps.
const KEPT: usize = 50;

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: &'a str,
    format_version: u32,
    /// Of the text of `run`.
    digest: &'a str,
    #[serde(borrow)]
    run: &'a RawValue,
}

/// What every version starts with.
#[derive(Deserialize)]
struct Heading {
    format: Option<String>,
    format_version: u32,
}

fn digest(run: &RawValue) -> String {
    format!("{:016x}", files::digest(run.get()))
}

pub fn encode(run: &Run) -> Result<String> {
    let run = serde_json::value::to_raw_value(run)?;
    Ok(serde_json::to_string(&Envelope {
        format: FORMAT,
        format_version: FORMAT_VERSION,
        digest: &digest(&run),
        run: &run,
    })? + "\n")
}

pub fn decode(text: &str) -> Result<Run> {
    const ADVICE: &str = "it is damaged, or is no saved run; run `cargo ctxcov` again";
    let text = text.trim_start_matches('\u{feff}');
    let heading: Heading = serde_json::from_str(text).context(ADVICE)?;
    ensure!(
        heading.format.as_deref() == Some(FORMAT),
        "it is no saved run; `--save-run PATH` writes one, and `--json` does not"
    );
    if !(1..=FORMAT_VERSION).contains(&heading.format_version) {
        bail!(
            "it has format {}, and this release reads up to format {FORMAT_VERSION}; update cargo-ctxcov",
            heading.format_version
        );
    }
    let envelope: Envelope = serde_json::from_str(text).context(ADVICE)?;
    ensure!(digest(envelope.run) == envelope.digest, "it was changed after it was saved; run `cargo ctxcov` again");
    let run = serde_json::from_str(envelope.run.get()).context(ADVICE)?;
    ensure!(is_consistent(&run), ADVICE);
    Ok(run)
}

pub fn load(path: &Utf8Path) -> Result<Run> {
    fs::read_to_string(path)
        .map_err(Into::into)
        .and_then(|text| decode(&text))
        .with_context(|| format!("cannot open the run {path}"))
}

/// Later stages index without looking.
fn is_consistent(run: &Run) -> bool {
    let is_place = |place: &Place| {
        place.file.index() < run.files.len() && place.line > 0 && place.column > 0 && place.line < u32::MAX
    };
    let is_site = |site: &super::SiteId| site.index() < run.sites.len();
    let is_context = |context: &super::ContextId| context.index() < run.contexts.len();
    let mut pairings = run.functions.iter().flat_map(|function| &function.pairings);
    run.functions.iter().all(|function| is_place(&function.place))
        && pairings.all(|pairing| is_context(&pairing.context) && pairing.sites.iter().flatten().all(is_site))
        && run.mutants().iter().all(|mutant| {
            is_place(&mutant.place)
                && mutant
                    .verdict
                    .killed_by
                    .iter()
                    .chain(&mutant.verdict.reached_by)
                    .all(|test| (*test as usize) < run.tests.len())
        })
        && run.contexts.iter().all(|context| context.place.iter().all(is_place))
        && run.site_ids().zip(&run.sites).all(|(id, site)| {
            is_place(&site.place) && site.function.index() < run.functions.len() && site.dominator < Some(id)
        })
        && run
            .tests
            .iter()
            .flat_map(|test| &test.hits)
            .all(|hits| hits.contexts.iter().all(is_context) && hits.sites.iter().all(is_site))
}

/// A project's runs, numbered in the order in which they were made.
pub struct Shelf(Utf8PathBuf);

impl Shelf {
    pub fn in_folder(own_folder: &Utf8Path) -> Self {
        Self(own_folder.join("runs"))
    }

    fn path(&self, number: u64) -> Utf8PathBuf {
        self.0.join(format!("{number:04}.json"))
    }

    fn numbers(&self) -> Vec<u64> {
        let entries = self.0.read_dir_utf8().into_iter().flatten().flatten();
        let mut numbers: Vec<_> =
            entries.filter_map(|entry| entry.file_name().strip_suffix(".json")?.parse().ok()).collect();
        numbers.sort_unstable();
        numbers
    }

    /// Is there from the start of a run until it is saved.
    fn unfinished_mark(&self) -> Utf8PathBuf {
        self.0.join("unfinished")
    }

    /// The caller holds the project's lock.
    pub fn start_run(&self) -> Result<()> {
        files::write_atomically(&self.unfinished_mark(), b"")
    }

    /// Whether a run has started since the latest was saved.
    pub fn has_unfinished_run(&self) -> bool {
        self.unfinished_mark().exists()
    }

    /// The runs that still open, the latest first.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.numbers().into_iter().rev().filter_map(|number| load(&self.path(number)).ok())
    }

    /// The latest run that is wanted, or else the latest of all.
    pub fn latest(&self, is_wanted: impl Fn(&Run) -> bool) -> Result<Run> {
        let mut paths = self.numbers().into_iter().rev().map(|number| self.path(number));
        let latest = load(
            &paths.next().with_context(|| format!("there is no saved run in {}; run `cargo ctxcov` first", self.0))?,
        )?;
        Ok(if is_wanted(&latest) {
            latest
        } else {
            paths.filter_map(|path| load(&path).ok()).find(is_wanted).unwrap_or(latest)
        })
    }

    /// The caller holds the project's lock.
    pub fn add(&self, encoded: &str) -> Result<Utf8PathBuf> {
        let numbers = self.numbers();
        let path = self.path(numbers.last().map_or(1, |last| last.saturating_add(1)));
        files::write_atomically(&path, encoded.as_bytes())?;
        fs::remove_file(self.unfinished_mark()).ok();
        numbers.iter().rev().skip(KEPT - 1).try_for_each(|old| fs::remove_file(self.path(*old)))?;
        Ok(path)
    }
}
