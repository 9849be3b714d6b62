//! Helpers for the unit tests of the mutation build.

use super::compile_error::CompileError;
use super::fates::Fates;
use super::splice::Splicer;
use super::tags::Tag;
use crate::build::Overlay;
use crate::mutants::Found;
use crate::mutants::testing::search;
use crate::source::{Location, SourceId, Sources};

/// A library of one file, with all its mutants wanted.
pub struct Subject {
    pub sources: Sources,
    pub found: Found,
    pub fates: Fates,
}

impl Subject {
    pub fn new(operators: &str, source: &str) -> Self {
        let (sources, found) = search(operators, source);
        let fates = Fates::new(&found, &vec![true; found.mutants.len()]);
        Self { sources, found, fates }
    }

    pub fn splicer(&self) -> Splicer<'_> {
        Splicer { sources: &self.sources, found: &self.found }
    }

    pub fn overlay(&self) -> Overlay<'_, Tag> {
        Overlay::new(&self.sources, "/project".into(), |file| self.splicer().switched(file, &self.fates))
    }

    /// Where `text` first occurs in the source.
    pub fn location(&self, text: &str) -> Location {
        let file = SourceId(0);
        Location { file, offset: self.sources[file].tokens.text.as_str().find(text).unwrap() }
    }

    /// An error in the user's own code, where `text` first occurs.
    pub fn error_at(&self, code: &str, text: &str) -> CompileError {
        CompileError {
            primary_locations: vec![self.location(text)],
            locations: vec![self.location(text)],
            ..error(code)
        }
    }
}

/// An error that names no place. Its message is `oops`.
pub fn error(code: &str) -> CompileError {
    CompileError { code: Some(code.to_owned()), message: "oops".to_owned(), ..CompileError::default() }
}

/// An error in inserted text.
pub fn error_in(code: &str, tag: Tag) -> CompileError {
    CompileError { primary_tag: Some(tag), any_tag: Some(tag), ..error(code) }
}
