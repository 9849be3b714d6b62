//! Runs one process of a test, and judges how it ended.

use super::hits::{HitMap, Hits};
use super::{HarnessArguments, Method, Outcome, Test};
use crate::console;
use crate::process::os::{FileExt, SharedFile};
use crate::process::{self, Child, Launch};
use anyhow::{Context, Result};
use std::fs::File;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

/// A state or context function that has not returned between two looks this far apart is blocked.
const LOOK_EVERY: Duration = Duration::from_secs(5);
const SLOW: Duration = Duration::from_secs(60);
/// Of longer output, the start and the end are kept.
const LONGEST_OUTPUT: u64 = 1 << 20;

/// A process that lives this long has its memory looked at, this often.
const WEIGH_EVERY: Duration = Duration::from_millis(40);

/// The mutant that a process runs with, and what stops it.
#[derive(Default)]
pub struct Bounds {
    pub mutant: Option<u32>,
    pub time: Option<Duration>,
    pub turns: Option<u64>,
    /// Resident, in bytes.
    pub memory: Option<u64>,
    pub guides_exploration: bool,
    /// A seccomp program for it to install.
    pub filter: &'static [[u8; 8]],
}

pub struct Attempt {
    /// The most resident memory that was seen, in bytes.
    pub peak_memory: u64,
    pub ending: Ending,
    pub seconds: f64,
    pub output: String,
    pub hits: Hits,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Ended(ExitStatus),
    TimedOut,
    RanAway,
    OutOfMemory,
    /// The state or context function with this id never returned.
    ReaderBlocked(u64),
}

impl Test {
    /// Nothing if the test is settled without running.
    pub fn launch(&self, arguments: &HarnessArguments) -> Option<Launch> {
        let (launch, own): (&Launch, Vec<&str>) = match &self.method {
            Method::ByName(launch) => {
                let options = arguments.ignored.iter().chain(&arguments.passed_on).map(String::as_str);
                (launch, ["--exact", &self.name].into_iter().chain(options).collect())
            }
            Method::WholeBinary(launch) => (launch, arguments.all.iter().map(String::as_str).collect()),
            Method::Doctest { launch, .. } => (launch, Vec::new()),
            Method::Settled { .. } => return None,
        };
        let mut launch = launch.clone();
        launch.arguments.extend(own.into_iter().map(Into::into));
        Some(launch.through(&self.suite.runner))
    }

    /// Runs all the selected tests of its binary as cargo would, without naming them. Nothing if it is not libtest's.
    pub fn launch_with_its_binary(&self, arguments: &HarnessArguments) -> Option<Launch> {
        let Method::ByName(launch) = &self.method else { return None };
        let mut launch = (**launch).clone();
        launch.arguments.extend(arguments.for_libtest().map(Into::into));
        Some(launch.through(&self.suite.runner))
    }

    pub fn outcome(&self, attempt: &Attempt) -> Outcome {
        let Ending::Ended(status) = attempt.ending else { return Outcome::TimedOut };
        let summary = attempt.output.rsplit_once("test result: ").map(|(_, summary)| summary);
        match (&self.method, status.success()) {
            (Method::Doctest { should_panic: true, .. }, true) => Outcome::Failed,
            (Method::Doctest { should_panic: true, .. }, false) => Outcome::Passed,
            (_, false) => Outcome::Failed,
            (Method::ByName(_), true) if summary.is_some_and(|summary| summary.contains(". 0 passed")) => {
                Outcome::Ignored
            }
            (Method::ByName(_), true) if summary.is_none() && attempt.output.contains("running 1 test") => {
                Outcome::Exited
            }
            (_, true) => Outcome::Passed,
        }
    }
}

impl Attempt {
    /// `name` is for messages.
    pub fn make(launch: &Launch, name: &str, bounds: &Bounds) -> Result<Self> {
        let (map, output) = (HitMap::new(bounds)?, SharedFile::new()?);
        let mut command = launch.command();
        command.env(ctxcov_runtime::map::PATH_VARIABLE.to_str()?, &map.0.path);
        let writer = File::options().append(true).open(&output.path)?;
        command.stdout(writer.try_clone()?).stderr(writer);
        let read_hits = || map.read().with_context(|| format!("cannot measure `{name}`"));

        let start = Instant::now();
        let mut child = Child::spawn(&mut command, Some(&map.0.file))?;
        let (mut unfinished, mut said_slow, mut peak_memory, mut last_look) = (Vec::new(), false, 0, start);
        let ending = loop {
            let left = bounds.time.map(|limit| limit.saturating_sub(start.elapsed()));
            if child.ends_within(left.map_or(WEIGH_EVERY, |left| left.min(WEIGH_EVERY))) {
                break Ending::Ended(child.stop()?);
            }
            if let Some(middle) = left_out(output.file.metadata()?.len()) {
                output.discard(middle);
            }
            peak_memory = child.resident_memory().max(peak_memory);
            if bounds.time.is_some_and(|limit| start.elapsed() >= limit) {
                break Ending::TimedOut;
            } else if bounds.memory.is_some_and(|cap| peak_memory > cap) {
                break Ending::OutOfMemory;
            } else if last_look.elapsed() < LOOK_EVERY {
                continue;
            }
            last_look = Instant::now();
            let before = std::mem::replace(&mut unfinished, read_hits()?.unfinished_readers);
            if let Some((reader, _)) = unfinished.iter().find(|reader| before.contains(reader)) {
                break Ending::ReaderBlocked(*reader);
            }
            if start.elapsed() >= SLOW && !std::mem::replace(&mut said_slow, true) {
                console::warning(format_args!(
                    "`{name}` has been running for over {} s; --test-timeout sets a limit",
                    SLOW.as_secs()
                ));
            }
        };
        child.stop()?;
        let seconds = start.elapsed().as_secs_f64();
        let hits = read_hits()?;
        // The runtime itself stops a process that passes its turns.
        let ending = if bounds.turns.is_some_and(|most| hits.turns > most) { Ending::RanAway } else { ending };
        Ok(Self { peak_memory, ending, seconds, output: shortened(&output.file)?, hits })
    }

    pub fn has_whole_output(&self) -> bool {
        self.output.len() as u64 <= LONGEST_OUTPUT
    }

    /// What to show of a failure: as cargo would, what the test wrote, and how it ended if that is unusual.
    pub fn account(&self, launch: &Launch) -> String {
        let captured = self.output.split_once(" stdout ----\n").and_then(|(_, rest)| rest.rsplit_once("\nfailures:\n"));
        let ending = match self.ending {
            Ending::Ended(_) if captured.is_some() => String::new(),
            Ending::Ended(status) if status.success() => "it should have panicked, and did not".to_owned(),
            Ending::Ended(status) => format!("`{}` ended with {status}", process::pasteable(&launch.command())),
            _ => format!("it was stopped after {:.1} s", self.seconds),
        };
        format!("{}\n{ending}", captured.map_or(self.output.as_str(), |(captured, _)| captured).trim_end())
            .trim()
            .to_owned()
    }
}

/// The bytes that are not kept of an output of this length.
fn left_out(length: u64) -> Option<std::ops::Range<u64>> {
    (length > LONGEST_OUTPUT).then(|| LONGEST_OUTPUT / 2..length - LONGEST_OUTPUT / 2)
}

fn shortened(output: &File) -> Result<String> {
    let read = |range: std::ops::Range<u64>| -> Result<String> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        output.read_exact_at(&mut bytes, range.start)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    let length = output.metadata()?.len();
    let Some(middle) = left_out(length) else { return read(0..length) };
    Ok(format!(
        "{}\n[{} bytes left out]\n{}",
        read(0..middle.start)?,
        length - LONGEST_OUTPUT,
        read(middle.end..length)?
    ))
}
