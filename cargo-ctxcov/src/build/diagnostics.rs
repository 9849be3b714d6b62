//! Reads rustc's errors about the overlay in terms of the user's source.

use super::Overlay;
use crate::source::{Position, Sources, Spot};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use camino::Utf8Path;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};

/// Where a span of an error starts.
#[derive(Clone, Copy)]
pub struct Mark<Tag = ()> {
    pub spot: Spot,
    /// Whether it is in text that the overlay added at that spot.
    pub is_inserted: bool,
    pub tag: Option<Tag>,
}

/// The places that an error names, likeliest cause first: each span, then the macro calls that it came through.
pub fn marks<Tag: Copy>(overlay: &Overlay<Tag>, error: &Diagnostic) -> Vec<Mark<Tag>> {
    let (primary, secondary): (Vec<_>, Vec<_>) = error.spans.iter().partition(|span| span.is_primary);
    let spans = primary.into_iter().chain(secondary).chain(error.children.iter().flat_map(|child| &child.spans));
    with_calls(overlay, spans)
}

/// Only the place of the error itself, and the macro calls that it came through.
pub fn primary_marks<Tag: Copy>(overlay: &Overlay<Tag>, error: &Diagnostic) -> Vec<Mark<Tag>> {
    with_calls(overlay, error.spans.iter().filter(|span| span.is_primary))
}

fn with_calls<'a, Tag: Copy>(
    overlay: &Overlay<Tag>,
    spans: impl Iterator<Item = &'a DiagnosticSpan>,
) -> Vec<Mark<Tag>> {
    let spans = spans.flat_map(|span| std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span)));
    spans.filter_map(|span| mark(overlay, span)).collect()
}

pub fn mark<Tag: Copy>(overlay: &Overlay<Tag>, span: &DiagnosticSpan) -> Option<Mark<Tag>> {
    let file = overlay.file(&span.file_name)?;
    let position = Position { line: span.line_start as u32, column: span.column_start as u32 };
    let edit = overlay.edit_at(file, position);
    Some(Mark { spot: overlay.spot(file, position), is_inserted: edit.is_some(), tag: edit.flatten() })
}

/// An error at a token of the user's, laid out as rustc's are, without the leading `error: `.
pub fn render(sources: &Sources, root: &Utf8Path, spot: Spot, message: &str) -> String {
    let file = &sources[spot.file];
    let token = file.tokens.index_at(spot.offset);
    let path = pathdiff::diff_utf8_paths(&file.path, root).unwrap_or_else(|| file.path.clone());
    let bytes = file.tokens.start(token)..file.tokens.end(token);
    let snippet =
        Snippet::source(file.tokens.text.as_str()).path(path.as_str()).annotation(AnnotationKind::Primary.span(bytes));
    let rendered = Renderer::plain().render(&[Level::ERROR.primary_title(message).element(snippet)]);
    rendered.trim_start_matches("error: ").to_owned()
}
