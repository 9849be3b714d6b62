//! Progress and complaints go to standard error, results to standard output.

use anstyle::{AnsiColor, Style};
use std::fmt::Display;
use std::io::{self, Write};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();

/// A line in the manner of cargo's `Compiling ...`.
pub fn status(verb: &str, message: impl Display) {
    let style = GOOD.bold();
    aside(format_args!("{style}{verb:>12}{style:#} {message}"));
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

/// A reader that has stopped reading, as `head` does, is no failure.
pub fn results(text: &str) -> io::Result<()> {
    match anstream::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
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
