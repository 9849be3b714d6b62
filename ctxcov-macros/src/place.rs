//! Where a token is in the overlay.

use ctxcov_protocol::manifest::Place;
use proc_macro2::Span;

pub fn place_of(span: Span) -> Place {
    let (line, column) = line_and_column(span);
    Place { file: file(span), line, column }
}

// proc-macro2 gives these only with a feature that would slow the other macros of a user's build.
#[cfg(not(test))]
pub fn line_and_column(span: Span) -> (u32, u32) {
    (span.unwrap().line() as u32, span.unwrap().column() as u32)
}

#[cfg(not(test))]
pub fn file(span: Span) -> String {
    span.unwrap().file()
}

#[cfg(test)]
pub fn line_and_column(span: Span) -> (u32, u32) {
    (span.start().line as u32, span.start().column as u32 + 1)
}

#[cfg(test)]
pub fn file(_: Span) -> String {
    "lib.rs".into()
}
