//! Lexes a file with proc-macro2, and flattens the token trees into one list.

use super::text::Text;
use proc_macro2::{Delimiter, LexError, Span, TokenStream, TokenTree};

/// How deep brackets may nest. The scanner recurses once for each level, and must not overflow its stack.
const MAX_NESTING: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    /// One character: `->` is two tokens.
    Punct,
    Literal,
    /// A whole doc comment. Other comments are not tokens.
    Doc,
    /// An opening bracket, with the index of the closing one.
    Open(u32),
    /// A closing bracket, with the index of the opening one.
    Close(u32),
}

/// `start` and `end` are byte offsets in the file's text.
#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

/// Why a file has no tokens.
#[derive(Debug)]
pub struct Unreadable {
    pub line: u32,
    pub reason: String,
}

/// A group, or the whole file, whose trees are being flattened.
struct OpenGroup {
    remaining: proc_macro2::token_stream::IntoIter,
    /// `None` for the whole file.
    brackets: Option<Brackets>,
}

struct Brackets {
    opening_index: usize,
    closing_span: Span,
}

pub fn lex(text: &Text) -> Result<Vec<Token>, Unreadable> {
    let tokens = flatten(text);
    // Free proc-macro2's copy of the text, which it would otherwise keep for as long as the thread lives.
    proc_macro2::extra::invalidate_current_thread_spans();
    tokens
}

fn flatten(text: &Text) -> Result<Vec<Token>, Unreadable> {
    let content = text.as_str();
    let code_start = shebang_end(text);
    let stream: TokenStream = content[code_start..].parse().map_err(|error: LexError| Unreadable {
        line: error.span().start().line.max(1) as u32,
        reason: "ctxcov cannot divide the file into tokens".into(),
    })?;
    let token = |kind, span: Span| {
        let bytes = span.byte_range();
        Token { kind, start: (code_start + bytes.start) as u32, end: (code_start + bytes.end) as u32 }
    };

    let mut tokens: Vec<Token> = Vec::new();
    let mut stack = vec![OpenGroup { remaining: stream.into_iter(), brackets: None }];
    while let Some(innermost) = stack.last_mut() {
        match innermost.remaining.next() {
            None => {
                if let Some(Brackets { opening_index, closing_span }) = innermost.brackets {
                    tokens[opening_index].kind = Kind::Open(tokens.len() as u32);
                    tokens.push(token(Kind::Close(opening_index as u32), closing_span));
                }
                stack.pop();
            }
            Some(TokenTree::Group(group)) if group.delimiter() != Delimiter::None => {
                if stack.len() > MAX_NESTING {
                    let reason = format!("its brackets nest more than {MAX_NESTING} deep");
                    return Err(Unreadable { line: group.span_open().start().line as u32, reason });
                }
                let brackets = Brackets { opening_index: tokens.len(), closing_span: group.span_close() };
                // The kind becomes `Open` when the index of the closing bracket is known.
                tokens.push(token(Kind::Punct, group.span_open()));
                let stream = group.stream();
                // `into_iter` would copy all of the stream if the group still shared it.
                drop(group);
                stack.push(OpenGroup { remaining: stream.into_iter(), brackets: Some(brackets) });
            }
            Some(TokenTree::Punct(punct)) => {
                let mut token = token(Kind::Punct, punct.span());
                // proc-macro2 turns `/// text` into `#[doc = " text"]`, whose `#` spans the whole comment.
                if punct.as_char() == '#' && content.as_bytes()[token.start as usize] == b'/' {
                    token.kind = Kind::Doc;
                    // Skip the rest of that attribute.
                    innermost.remaining.find(|tree| matches!(tree, TokenTree::Group(_)));
                }
                tokens.push(token);
            }
            Some(TokenTree::Ident(word)) => tokens.push(token(Kind::Word, word.span())),
            Some(other) => tokens.push(token(Kind::Literal, other.span())),
        }
    }
    Ok(tokens)
}

/// The offset after a first line such as `#!/usr/bin/env cargo`, or 0. `#![...]` is an attribute, not a shebang.
fn shebang_end(text: &Text) -> usize {
    let has_shebang = text.as_str().strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    if has_shebang { text.line_range(1).end } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    fn lexed(content: &str) -> String {
        let describe = |token: &Token| {
            let text = &content[token.start as usize..token.end as usize];
            format!("{:?} `{text}`", token.kind)
        };
        match lex(&Text::new(content)) {
            Ok(tokens) => tokens.iter().map(describe).join(", "),
            Err(Unreadable { line, reason }) => format!("line {line}: {reason}"),
        }
    }

    #[test]
    fn brackets_know_their_partners_and_a_doc_comment_is_one_token() {
        assert_eq!(
            lexed("//! é\n// plain\nf(-1)"),
            "Doc `//! é`, Word `f`, Open(5) `(`, Punct `-`, Literal `1`, Close(2) `)`"
        );
    }

    #[test]
    fn a_shebang_is_skipped_but_an_inner_attribute_is_not() {
        assert_eq!(lexed("#!/bin/sh '\nf"), "Word `f`");
        assert_eq!(lexed("#! []"), "Punct `#`, Punct `!`, Open(3) `[`, Close(2) `]`");
    }

    #[test]
    fn a_file_that_cannot_be_lexed_gives_the_line_and_the_reason() {
        assert_eq!(lexed("\n\n)"), "line 3: ctxcov cannot divide the file into tokens");
        let nested = format!("\n{}{}", "(".repeat(100_000), ")".repeat(100_000));
        assert_eq!(lexed(&nested), "line 2: its brackets nest more than 200 deep");
    }
}
