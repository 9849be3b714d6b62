//! Where a token is in the overlay, which is the copy of the user's source that rustc compiles.

use ctxcov_protocol::manifest::Place;
use proc_macro2::Span;

/// A place within a file. Lines and columns count from 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

pub fn place_of(span: Span) -> Place {
    let Position { line, column } = position_of(span);
    Place { file: file_of(span), line, column }
}

// These functions ask the compiler's own span. proc-macro2 knows positions only with its `span-locations` feature,
// which would slow the other macros of a user's build. Unit tests have no compiler, so they do use that feature.
#[cfg(not(test))]
pub fn position_of(span: Span) -> Position {
    let span = span.unwrap();
    Position { line: span.line() as u32, column: span.column() as u32 }
}

#[cfg(not(test))]
pub fn file_of(span: Span) -> String {
    span.unwrap().file()
}

#[cfg(test)]
pub fn position_of(span: Span) -> Position {
    Position { line: span.start().line as u32, column: span.start().column as u32 + 1 }
}

#[cfg(test)]
pub fn file_of(_: Span) -> String {
    "lib.rs".into()
}
