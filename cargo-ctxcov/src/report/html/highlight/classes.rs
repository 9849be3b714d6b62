//! Guesses each token's colour from its spelling, its neighbours and the brackets around it.

use super::lexer::{Token, TokenKind};
use serde::Serialize;

/// A CSS class. Every class except `Plain` has a colour in `page/source.css`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    #[serde(rename = "")]
    Plain,
    Attribute,
    Comment,
    Constant,
    Function,
    Keyword,
    String,
    Type,
}

const KEYWORDS: &[&str] = &[
    "as", "async", "await", "break", "const", "continue", "crate", "dyn", "else", "enum", "extern", "fn", "for", "if",
    "impl", "in", "let", "loop", "match", "mod", "move", "mut", "pub", "ref", "return", "static", "struct", "super",
    "trait", "type", "unsafe", "use", "where", "while", "yield",
];
const PRIMITIVE_TYPES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "str", "u8", "u16", "u32", "u64", "u128",
    "usize",
];

/// The kind of syntax around a token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Region {
    Code,
    /// From `#` to `]`.
    Attribute,
    /// The arguments of a macro, which need not be Rust. Only keywords, primitive types and literals are coloured.
    MacroArguments,
    /// Directly between the braces of an `enum`, where a name is a variant.
    EnumBody,
    /// From `use` to `;`, where a name may be a module, a function or a type.
    Import,
}

/// The class of each of `tokens`.
pub fn classify(tokens: &[Token]) -> Vec<Class> {
    let is_code = |token: &Token| !matches!(token.kind, TokenKind::Whitespace | TokenKind::Comment);
    let code = Code::new(tokens.iter().copied().filter(is_code).collect());
    let mut code_classes = code.regions().into_iter().enumerate().map(|(index, region)| code.class(index, region));
    let class = |token: &Token| match token.kind {
        TokenKind::Whitespace => Class::Plain,
        TokenKind::Comment => Class::Comment,
        _ => code_classes.next().expect("each token of code has a region"),
    };
    tokens.iter().map(class).collect()
}

/// The tokens of a file, without whitespace and comments.
struct Code<'a> {
    tokens: Vec<Token<'a>>,
    /// For each token that opens a bracket, the index of the token that closes it.
    closers: Vec<Option<usize>>,
}

impl<'a> Code<'a> {
    fn new(tokens: Vec<Token<'a>>) -> Self {
        let mut closers = vec![None; tokens.len()];
        let mut openers = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            if matches!(token.text, "(" | "[" | "{") {
                openers.push(index);
            } else if matches!(token.text, ")" | "]" | "}")
                && let Some(opener) = openers.pop()
            {
                closers[opener] = Some(index);
            }
        }
        Self { tokens, closers }
    }

    /// The text of the token `offset` places from `index`, or `""` past either end.
    fn text(&self, index: usize, offset: isize) -> &'a str {
        index.checked_add_signed(offset).and_then(|index| self.tokens.get(index)).map_or("", |token| token.text)
    }

    /// The region of each token. An unclosed bracket starts no region.
    fn regions(&self) -> Vec<Region> {
        let mut regions = vec![Region::Code; self.tokens.len()];
        let mut index = 0;
        while index < self.tokens.len() {
            if let Some((region, last)) = self.region_starting_at(index) {
                regions[index..=last].fill(region);
                index = last;
            } else if self.text(index, 0) == "enum" {
                for variant in self.enum_body(index) {
                    regions[variant] = Region::EnumBody;
                }
            }
            index += 1;
        }
        regions
    }

    /// The attribute, macro arguments or import that starts at `index`, with the index of its last token.
    fn region_starting_at(&self, index: usize) -> Option<(Region, usize)> {
        let is_macro_call = || self.text(index, -1) == "!" && index >= 2 && self.is_name(index - 2);
        let found = match [0, 1, 2].map(|offset| self.text(index, offset)) {
            ["#", "[", _] => (Region::Attribute, self.closers[index + 1]?),
            ["#", "!", "["] => (Region::Attribute, self.closers[index + 2]?),
            ["use", next, _] if next != "<" => (Region::Import, self.find_from(index, ";")?),
            _ if is_macro_call() || self.text(index, -3) == "macro_rules" => {
                (Region::MacroArguments, self.closers[index]?)
            }
            _ => return None,
        };
        Some(found)
    }

    fn find_from(&self, start: usize, text: &str) -> Option<usize> {
        (start..self.tokens.len()).find(|index| self.tokens[*index].text == text)
    }

    /// The tokens directly in the braces of the `enum` at `keyword`, without the fields of its variants.
    fn enum_body(&self, keyword: usize) -> Vec<usize> {
        let Some(opener) = self.find_from(keyword, "{") else { return Vec::new() };
        let mut body = Vec::new();
        let mut index = opener + 1;
        while index < self.closers[opener].unwrap_or(opener) {
            body.push(index);
            index = self.closers[index].unwrap_or(index) + 1;
        }
        body
    }

    fn is_name(&self, index: usize) -> bool {
        let token = self.tokens[index];
        token.kind == TokenKind::Word && !KEYWORDS.contains(&token.text)
    }

    /// False for the `u8` of `u8::MAX` and the `bool` of `choices.bool()`, which are coloured as a path and a call.
    fn is_primitive_type(&self, index: usize) -> bool {
        PRIMITIVE_TYPES.contains(&self.text(index, 0)) && self.text(index, 1) != "::" && self.text(index, -1) != "."
    }

    fn class(&self, index: usize, region: Region) -> Class {
        let token = self.tokens[index];
        match (token.kind, token.text) {
            (TokenKind::Quoted, _) => Class::String,
            (TokenKind::Number, _) | (_, "true" | "false") => Class::Constant,
            (_, word) if KEYWORDS.contains(&word) => Class::Keyword,
            _ if self.is_primitive_type(index) => Class::Type,
            _ if region == Region::Attribute => Class::Attribute,
            _ if region == Region::MacroArguments || region == Region::EnumBody => Class::Plain,
            (_, "self") if region == Region::Import || self.text(index, 1) == "::" => Class::Keyword,
            (TokenKind::Word, word) if region == Region::Import => {
                if is_capitalized(word) && self.text(index, 1) == "::" { Class::Type } else { Class::Plain }
            }
            (TokenKind::Word, _) => self.class_of_name(index),
            // The `!` of a macro has the colour of its name.
            (_, "!") if index > 0 && self.is_name(index - 1) => self.class_of_name(index - 1),
            _ => Class::Plain,
        }
    }

    /// The class of an identifier in ordinary code.
    fn class_of_name(&self, index: usize) -> Class {
        let name = self.text(index, 0);
        let previous = self.text(index, -1);
        let next = self.text(index, 1);
        let has_turbofish = next == "::" && self.text(index, 2) == "<";
        if name == "macro_rules" {
            Class::Keyword
        } else if previous == "fn" || next == "!" {
            Class::Function
        } else if matches!(previous, "struct" | "enum" | "trait" | "type") || matches!(name, "Fn" | "FnMut" | "FnOnce")
        {
            Class::Type
        } else if !is_capitalized(name) {
            if next == "(" || has_turbofish { Class::Function } else { Class::Plain }
        } else if next == "(" {
            if self.is_pattern(index + 1) { Class::Plain } else { Class::Function }
        } else if next != "::" && self.is_value(index) {
            Class::Plain
        } else {
            Class::Type
        }
    }

    /// Whether the parentheses at `opener` belong to a pattern, as in `Some(x) =>`, and not to a call.
    fn is_pattern(&self, opener: usize) -> bool {
        let Some(closer) = self.closers[opener] else { return false };
        let after = self.tokens[closer..].iter().find(|token| token.text != ")");
        after.is_some_and(|token| matches!(token.text, "=>" | "=" | "|" | "if" | "in"))
    }

    /// Whether a capitalized name looks like a constant or a variant, as `MAX_LEN` and the `B` of `A::B` do.
    fn is_value(&self, index: usize) -> bool {
        let name = self.text(index, 0);
        let is_upper_case = name.len() > 1 && !name.contains(char::is_lowercase);
        let is_in_type = self.text(index, -1) == "::" && is_capitalized(self.text(index, -2));
        name == "None" || is_upper_case || is_in_type
    }
}

fn is_capitalized(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}
