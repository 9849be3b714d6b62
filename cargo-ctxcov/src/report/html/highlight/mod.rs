//! Syntax colouring: splits Rust source into lines of spans, each with a CSS class.

mod classes;
mod lexer;
#[cfg(test)]
mod tests;

use classes::Class;

/// A run of text in one colour. The page reads it as `[class, text]`.
pub type Span = (Class, String);

/// The spans of each line of `source`, without the line's ending.
pub fn lines(source: &str) -> Vec<Vec<Span>> {
    let source = source.replace("\r\n", "\n");
    let tokens = lexer::tokenize(&source);
    let mut lines = Vec::new();
    let mut line = Vec::new();
    for (token, class) in tokens.iter().zip(classes::classify(&tokens)) {
        for (index, part) in token.text.split('\n').enumerate() {
            if index > 0 {
                lines.push(std::mem::take(&mut line));
            }
            append(&mut line, class, part);
        }
    }
    // A final newline ends the last line, and starts no other.
    if line.iter().any(|(_, text)| !text.is_empty()) {
        lines.push(line);
    }
    lines
}

/// Adds `text` to the line. To keep the page small, blank text or text of the same class extends the last span.
fn append(line: &mut Vec<Span>, class: Class, text: &str) {
    match line.last_mut() {
        Some((last_class, last_text)) if *last_class == class || text.trim().is_empty() => last_text.push_str(text),
        _ => line.push((class, text.to_owned())),
    }
}
