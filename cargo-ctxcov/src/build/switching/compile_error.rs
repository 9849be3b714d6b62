//! One of rustc's errors about the overlay, as plain data in terms of the user's source.

use super::tags::Tag;
use crate::build::{Overlay, Rejected, diagnostics};
use crate::source::Location;
use cargo_metadata::diagnostic::Diagnostic;
use itertools::Itertools;
use std::fmt;

#[derive(Clone, Default)]
pub struct CompileError {
    /// Such as `E0308`, or the name of a lint.
    pub code: Option<String>,
    pub message: String,
    /// The whole error as rustc prints it.
    pub rendered: String,
    /// Where the error itself is, and the macro calls that it came through.
    pub primary_locations: Vec<Location>,
    /// Every place that the error names, the likeliest cause first.
    pub locations: Vec<Location>,
    /// The first tag at any of `primary_locations`.
    pub primary_tag: Option<Tag>,
    /// The first tag at any of `locations`, other than a formula's.
    pub any_tag: Option<Tag>,
}

impl CompileError {
    pub fn all_of(rejected: &Rejected, overlay: &Overlay<Tag>) -> Vec<Self> {
        rejected.errors.iter().map(|(_, diagnostic)| Self::new(diagnostic, overlay)).collect()
    }

    fn new(diagnostic: &Diagnostic, overlay: &Overlay<Tag>) -> Self {
        let primary_marks = diagnostics::primary_marks(overlay, diagnostic);
        // An error without a span of its own is blamed on no place, even if one of its notes has a span.
        let marks = if diagnostic.spans.is_empty() { Vec::new() } else { diagnostics::marks(overlay, diagnostic) };
        Self {
            code: diagnostic.code.as_ref().map(|code| code.code.clone()),
            message: diagnostic.message.clone(),
            rendered: diagnostic.rendered.clone().unwrap_or_default(),
            primary_locations: primary_marks.iter().map(|mark| mark.location).collect(),
            locations: marks.iter().map(|mark| mark.location).collect(),
            primary_tag: primary_marks.iter().find_map(|mark| mark.tag),
            any_tag: marks.iter().filter_map(|mark| mark.tag).find(|tag| !matches!(tag, Tag::Formula(_))),
        }
    }
}

/// One line, such as `error[E0308]: mismatched types`.
impl fmt::Display for CompileError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let code = self.code.as_ref().map(|code| format!("[{code}]")).unwrap_or_default();
        write!(formatter, "error{code}: {}", self.message.split_whitespace().format(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::switching::testing::Subject;
    use crate::source::SourceId;
    use serde_json::json;

    #[test]
    fn spans_in_the_overlay_become_locations_and_tags() {
        let source = "fn f() { g(!a, b) }";
        let subject = Subject::new("unary", source);
        let overlay = subject.overlay();
        let span = |text: &str, is_primary: bool| {
            let column = overlay.text(SourceId(0)).find(text).unwrap() + 1;
            json!({
                "file_name": "lib.rs", "is_primary": is_primary, "text": [], "byte_start": 0, "byte_end": 0,
                "line_start": 1, "line_end": 1, "column_start": column, "column_end": column + 1,
            })
        };
        let diagnostic = json!({
            "message": "mismatched\ntypes", "code": { "code": "E0308" }, "level": "error", "children": [],
            "spans": [span("1 => (a)", false), span("b) }", true)],
        });

        let error = CompileError::new(&serde_json::from_value(diagnostic).unwrap(), &overlay);
        let text_at =
            |locations: &[Location]| locations.iter().map(|location| &source[location.offset..]).collect_vec();
        assert_eq!(text_at(&error.primary_locations), ["b) }"]);
        assert_eq!(text_at(&error.locations), ["b) }", ", b) }"]);
        assert_eq!(error.primary_tag, None);
        assert_eq!(error.any_tag, Some(Tag::Copy(0)));
        assert_eq!(error.to_string(), "error[E0308]: mismatched types");
    }
}
