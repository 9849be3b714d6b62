//! Progress and complaints go to standard error, results to standard output.

use anstyle::{AnsiColor, Style};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();

/// How much is said about progress. Warnings, errors and results are always shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    Quiet,
    #[default]
    Normal,
    /// Also each command, but those of tests.
    Verbose,
    VeryVerbose,
}

static VERBOSITY: OnceLock<Verbosity> = OnceLock::new();

pub fn set_verbosity(verbosity: Verbosity) {
    VERBOSITY.get_or_init(|| verbosity);
}

pub fn verbosity() -> Verbosity {
    VERBOSITY.get().copied().unwrap_or_default()
}

/// A line in the manner of cargo's `Compiling ...`.
pub fn status(verb: &str, message: impl Display) {
    if verbosity() > Verbosity::Quiet {
        let style = GOOD.bold();
        aside(format_args!("{style}{verb:>12}{style:#} {message}"));
    }
}

/// A bar of `length` steps. `details` is a template for what follows it.
pub fn progress_bar(verb: &'static str, length: usize, details: &str) -> anyhow::Result<indicatif::ProgressBar> {
    if verbosity() != Verbosity::Normal {
        return Ok(indicatif::ProgressBar::hidden());
    }
    let template = format!("{{prefix:>12.cyan.bold}} [{{bar:30}}] {{pos}}/{{len}}{details}");
    let style = indicatif::ProgressStyle::with_template(&template)?.progress_chars("=> ");
    Ok(indicatif::ProgressBar::new(length as u64).with_style(style).with_prefix(verb))
}

pub fn warning(message: impl Display) {
    aside(format_args!("{CAUTION}warning{CAUTION:#}: {message}"));
}

pub fn error(message: impl Display) {
    aside(format_args!("{BAD}error{BAD:#}: {message}"));
}

pub fn aside(message: impl Display) {
    // There is nowhere left to say that standard error is closed.
    let _ = anstream::stderr().write_all(format!("{message}\n").as_bytes());
}

/// For cargo to read from standard error.
pub fn raw_line(line: &str) -> io::Result<()> {
    io::stderr().write_all(format!("{line}\n").as_bytes())
}

pub fn results(text: &str) -> io::Result<()> {
    flushed(anstream::stdout().write_all(text.as_bytes()))
}

/// For text that a program will read, and in which control characters must stay. Only a terminal is spared them.
pub fn verbatim(text: &str) -> io::Result<()> {
    if io::stdout().is_terminal() {
        let is_unsafe = |character: char| character.is_control() && !"\t\r\n".contains(character);
        return results(&text.replace(is_unsafe, "\u{fffd}"));
    }
    flushed(io::stdout().write_all(text.as_bytes()))
}

/// A reader that has stopped reading, as `head` does, is no failure.
fn flushed(written: io::Result<()>) -> io::Result<()> {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match (number, noun.ends_with("ch")) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{number} {noun}{ending}")
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().min_by_key(|candidate| strsim::damerau_levenshtein(word, candidate))
}
