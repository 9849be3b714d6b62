//! Writes to the terminal: progress, warnings and errors to standard error, and results to standard output.

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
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
    /// Also prints each command that is run, except those that run tests.
    Verbose,
    /// Also prints the commands that run tests.
    VeryVerbose,
}

static VERBOSITY: OnceLock<Verbosity> = OnceLock::new();

/// Only the first call has an effect.
pub fn set_verbosity(verbosity: Verbosity) {
    VERBOSITY.get_or_init(|| verbosity);
}

pub fn verbosity() -> Verbosity {
    VERBOSITY.get().copied().unwrap_or_default()
}

/// Prints a line in the manner of cargo's `Compiling ...`, unless the user asked for quiet.
pub fn status(verb: &str, message: impl Display) {
    if verbosity() > Verbosity::Quiet {
        to_stderr(status_line(verb, message));
    }
}

fn status_line(verb: &str, message: impl Display) -> String {
    let style = GOOD.bold();
    format!("{style}{verb:>12}{style:#} {message}")
}

/// A bar of `length` steps. `details` is an indicatif template for what follows the count.
///
/// The bar is hidden in quiet mode, and in verbose mode, whose lines would break it up.
pub fn progress_bar(verb: &'static str, length: usize, details: &str) -> anyhow::Result<ProgressBar> {
    if verbosity() != Verbosity::Normal {
        return Ok(ProgressBar::hidden());
    }
    let template = format!("{{prefix:>12.cyan.bold}} [{{bar:30}}] {{pos}}/{{len}}{details}");
    let style = ProgressStyle::with_template(&template)?.progress_chars("=> ");
    Ok(ProgressBar::new(length as u64).with_style(style).with_prefix(verb))
}

pub fn warning(message: impl Display) {
    to_stderr(format_args!("{CAUTION}warning{CAUTION:#}: {message}"));
}

pub fn error(message: impl Display) {
    to_stderr(format_args!("{BAD}error{BAD:#}: {message}"));
}

/// Prints a line to standard error, at any verbosity. Colours are stripped where they are not wanted.
pub fn to_stderr(message: impl Display) {
    // If standard error is closed, there is nowhere to report that.
    let _ = anstream::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Prints a line to standard error exactly as it is, for cargo to read.
pub fn raw_line(line: &str) -> io::Result<()> {
    io::stderr().write_all(format!("{line}\n").as_bytes())
}

/// Prints text for a person to standard output. Colours are stripped where they are not wanted.
pub fn results(text: &str) -> io::Result<()> {
    write_and_flush(anstream::stdout(), text)
}

/// Prints text for a program to standard output, exactly as it is.
///
/// If standard output is a terminal, control characters are replaced, because the terminal would act on them.
pub fn verbatim(text: &str) -> io::Result<()> {
    if io::stdout().is_terminal() {
        return results(&replace_control_characters(text));
    }
    write_and_flush(io::stdout(), text)
}

fn replace_control_characters(text: &str) -> String {
    let is_unsafe = |character: char| character.is_control() && !"\t\r\n".contains(character);
    text.replace(is_unsafe, "\u{fffd}")
}

/// A broken pipe is not an error: the reader has all that it wants, as in `cargo ctxcov | head`.
fn write_and_flush(mut stream: impl Write, text: &str) -> io::Result<()> {
    let result = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// `1 test`, `2 tests`, `2 branches`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().min_by_key(|candidate| strsim::damerau_levenshtein(word, candidate))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct FailingStream(io::ErrorKind);

    impl Write for FailingStream {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Err(self.0.into())
        }
    }

    #[test]
    fn a_closed_pipe_is_not_an_error_but_a_full_disk_is() {
        assert!(write_and_flush(FailingStream(io::ErrorKind::BrokenPipe), "text").is_ok());
        assert!(write_and_flush(FailingStream(io::ErrorKind::StorageFull), "text").is_err());
    }

    #[test]
    fn a_status_line_aligns_its_verb_as_cargo_does() {
        let line = status_line("Testing", "3 tests");
        assert_eq!(anstream::adapter::strip_str(&line).to_string(), "     Testing 3 tests");
    }

    #[test]
    fn a_terminal_gets_no_control_characters_but_white_space() {
        assert_eq!(replace_control_characters("a\t\x1b[2J\r\n"), "a\t\u{fffd}[2J\r\n");
    }

    #[test]
    fn a_noun_is_plural_unless_there_is_one() {
        assert_eq!([0, 1, 2].map(|number| count(number, "test")), ["0 tests", "1 test", "2 tests"]);
        assert_eq!(count(2, "branch"), "2 branches");
    }
}
