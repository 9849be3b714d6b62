//! Reads rustc's errors about the overlay in terms of the user's source.

use super::overlay::Overlay;
use crate::source::{Location, Position, Sources};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use camino::Utf8Path;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};

/// Where a span of an error starts in the user's source.
#[derive(Clone, Copy)]
pub struct Mark<Tag = ()> {
    pub location: Location,
    /// Whether the span starts in text that the overlay added at that location.
    pub is_inserted: bool,
    /// The tag of the edit that added the text.
    pub tag: Option<Tag>,
}

/// The places that an error names, likeliest cause first: primary spans, other spans, then the spans of its notes.
///
/// Each span is followed by the macro calls that it was expanded from.
pub fn marks<Tag: Copy>(overlay: &Overlay<Tag>, error: &Diagnostic) -> Vec<Mark<Tag>> {
    let primary = error.spans.iter().filter(|span| span.is_primary);
    let secondary = error.spans.iter().filter(|span| !span.is_primary);
    let in_notes = error.children.iter().flat_map(|child| &child.spans);
    marks_with_macro_calls(overlay, primary.chain(secondary).chain(in_notes))
}

/// As [`marks`], but only for the primary spans.
pub fn primary_marks<Tag: Copy>(overlay: &Overlay<Tag>, error: &Diagnostic) -> Vec<Mark<Tag>> {
    marks_with_macro_calls(overlay, error.spans.iter().filter(|span| span.is_primary))
}

fn marks_with_macro_calls<'a, Tag: Copy>(
    overlay: &Overlay<Tag>,
    spans: impl Iterator<Item = &'a DiagnosticSpan>,
) -> Vec<Mark<Tag>> {
    let macro_call = |span: &&'a DiagnosticSpan| Some(&span.expansion.as_ref()?.span);
    let spans = spans.flat_map(|span| std::iter::successors(Some(span), macro_call));
    spans.filter_map(|span| mark(overlay, span)).collect()
}

/// `None` for a span outside the workspace's source.
pub fn mark<Tag: Copy>(overlay: &Overlay<Tag>, span: &DiagnosticSpan) -> Option<Mark<Tag>> {
    let file = overlay.file(&span.file_name)?;
    let position = Position { line: span.line_start as u32, column: span.column_start as u32 };
    let edit = overlay.edit_at(file, position);
    Some(Mark {
        location: overlay.location(file, position),
        is_inserted: edit.is_some(),
        tag: edit.and_then(|edit| edit.tag),
    })
}

/// An error at a token of the user's, laid out as rustc's are, without the leading `error: `.
pub fn render(sources: &Sources, root: &Utf8Path, location: Location, message: &str) -> String {
    let file = &sources[location.file];
    let token = file.tokens.index_at(location.offset);
    let bytes = file.tokens.start(token)..file.tokens.end(token);
    let path = pathdiff::diff_utf8_paths(&file.path, root).unwrap_or_else(|| file.path.clone());
    let snippet =
        Snippet::source(file.tokens.text.as_str()).path(path.as_str()).annotation(AnnotationKind::Primary.span(bytes));
    let rendered = Renderer::plain().render(&[Level::ERROR.primary_title(message).element(snippet)]);
    rendered.trim_start_matches("error: ").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::diagnostic;
    use crate::build::overlay::Edit;
    use crate::source::SourceId;
    use crate::source::tests::sources;
    use itertools::Itertools;
    use serde_json::json;

    /// A secondary span on the first line.
    fn span(file: &str, column: usize) -> DiagnosticSpan {
        let span = json!({
            "file_name": file, "byte_start": 0, "byte_end": 0, "is_primary": false, "text": [],
            "line_start": 1, "line_end": 1, "column_start": column, "column_end": column,
        });
        serde_json::from_value(span).unwrap()
    }

    fn describe(marks: Vec<Mark<char>>) -> String {
        let describe = |mark: Mark<char>| match mark.tag {
            Some(tag) if mark.is_inserted => format!("{tag}@{}", mark.location.offset),
            _ => mark.location.offset.to_string(),
        };
        marks.into_iter().map(describe).join(" ")
    }

    #[test]
    fn the_primary_span_and_its_macro_call_come_before_other_spans_and_notes() {
        let sources = sources(&[("lib.rs", "fn f() { g() }")]);
        let probe = || Edit { bytes: 9..9, text: "probe(); ".to_owned(), tag: Some('p') };
        let overlay = Overlay::new(&sources, "/project".into(), |_| vec![probe()]);

        let mut in_dependency = span("/registry/macros.rs", 1);
        in_dependency.is_primary = true;
        let call = json!({ "span": span("lib.rs", 12), "macro_decl_name": "probe!" });
        in_dependency.expansion = serde_json::from_value(call).unwrap();
        let mut note = diagnostic("note", "defined here");
        note.spans = vec![span("lib.rs", 4)];
        let mut error = diagnostic("error", "wrong");
        error.spans = vec![span("lib.rs", 20), in_dependency];
        error.children = vec![note];

        assert_eq!(describe(marks(&overlay, &error)), "p@9 10 3");
        assert_eq!(describe(primary_marks(&overlay, &error)), "p@9");
    }

    #[test]
    fn an_error_is_laid_out_as_rustcs_are() {
        let sources = sources(&[("src/lib.rs", "fn wrong() {}")]);
        let location = Location { file: SourceId(0), offset: 3 };
        insta::assert_snapshot!(render(&sources, "/project".into(), location, "not here"), @r"
        not here
         --> src/lib.rs:1:4
          |
        1 | fn wrong() {}
          |    ^^^^^
        ");
    }
}
