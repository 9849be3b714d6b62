//! Parses nextest's filter expressions, except the predicates that need a dependency graph.
//!
//! ```text
//! union        = intersection { ("or" | "|" | "+") intersection }
//! intersection = operand { ("and" | "&" | "-") operand }
//! operand      = ("not" | "!") operand | "(" union ")" | predicate
//! predicate    = name "(" [ matcher ] ")"
//! ```

use crate::testing::TestFilter;
use regex::Regex;

/// How deep operands may nest. The parser recurses once for each level, and must not overflow its stack.
const MAX_DEPTH: usize = 100;

/// An error says which part of the filter ctxcov cannot use.
pub fn parse(text: &str) -> Result<TestFilter, String> {
    let mut parser = Parser { rest: text, depth: 0 };
    let filter = parser.union()?;
    if parser.rest.trim().is_empty() { Ok(filter) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    /// The text that has not been parsed yet.
    rest: &'a str,
    depth: usize,
}

/// How the argument of a predicate is compared with a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MatcherKind {
    /// `/regex/`
    Regex,
    /// `=name`
    Equals,
    /// `~part`
    Contains,
    /// `#glob`
    Glob,
}

const MATCHER_PREFIXES: [(&str, MatcherKind); 4] =
    [("/", MatcherKind::Regex), ("=", MatcherKind::Equals), ("~", MatcherKind::Contains), ("#", MatcherKind::Glob)];

impl Parser<'_> {
    fn unexpected(&self) -> String {
        let excerpt: String = self.rest.trim().chars().take(30).collect();
        format!("ctxcov cannot read the filter at `{excerpt}`")
    }

    /// Consumes the next token if it is one of `spellings`.
    fn eat(&mut self, spellings: &[&str]) -> bool {
        let trimmed = self.rest.trim_start();
        let Some(rest) = spellings.iter().find_map(|spelling| trimmed.strip_prefix(spelling)) else { return false };
        self.rest = rest;
        true
    }

    fn union(&mut self) -> Result<TestFilter, String> {
        let mut filters = vec![self.intersection()?];
        while self.eat(&["or", "|", "+"]) {
            filters.push(self.intersection()?);
        }
        Ok(TestFilter::Any(filters))
    }

    fn intersection(&mut self) -> Result<TestFilter, String> {
        let mut filters = vec![self.operand()?];
        loop {
            if self.eat(&["and", "&"]) {
                filters.push(self.operand()?);
            } else if self.eat(&["-"]) {
                filters.push(TestFilter::Not(Box::new(self.operand()?)));
            } else {
                return Ok(TestFilter::All(filters));
            }
        }
    }

    fn operand(&mut self) -> Result<TestFilter, String> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("the filter nests more than {MAX_DEPTH} deep"));
        }
        let filter = if self.eat(&["not", "!"]) {
            TestFilter::Not(Box::new(self.operand()?))
        } else if self.eat(&["("]) {
            let filter = self.union()?;
            self.closing_parenthesis()?;
            filter
        } else {
            self.predicate()?
        };
        self.depth -= 1;
        Ok(filter)
    }

    fn closing_parenthesis(&mut self) -> Result<(), String> {
        if self.eat(&[")"]) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn predicate(&mut self) -> Result<TestFilter, String> {
        let (name, rest) = self.rest.split_once('(').ok_or_else(|| self.unexpected())?;
        self.rest = rest;
        let filter = match name.trim() {
            "all" => TestFilter::All(Vec::new()),
            "none" => TestFilter::Any(Vec::new()),
            "test" => TestFilter::Name(self.matcher(MatcherKind::Contains)?),
            "package" => TestFilter::Package(self.matcher(MatcherKind::Glob)?),
            "binary" => TestFilter::Binary(self.matcher(MatcherKind::Glob)?),
            "binary_id" => TestFilter::BinaryId(self.matcher(MatcherKind::Glob)?),
            "kind" => TestFilter::Kind(self.matcher(MatcherKind::Equals)?),
            other => return Err(format!("ctxcov does not know `{other}()`")),
        };
        self.closing_parenthesis()?;
        Ok(filter)
    }

    /// Parses the argument of a predicate. One without a prefix is of the `default` kind.
    fn matcher(&mut self, default: MatcherKind) -> Result<Regex, String> {
        let prefixed = MATCHER_PREFIXES.into_iter().find(|(prefix, _)| self.eat(&[prefix]));
        let kind = prefixed.map_or(default, |(_, kind)| kind);
        let text = self.matcher_text(kind)?;
        let pattern = match kind {
            MatcherKind::Regex => text,
            MatcherKind::Contains => regex::escape(text.trim()),
            MatcherKind::Equals => format!("^{}$", regex::escape(text.trim())),
            MatcherKind::Glob => {
                let glob = globset::Glob::new(text.trim()).map_err(|error| error.to_string())?;
                // globset's `(?-u)` lets the pattern match invalid UTF-8, which `Regex` rejects.
                glob.regex().replace("(?-u)", "")
            }
        };
        Regex::new(&pattern).map_err(|_| format!("ctxcov cannot use the pattern `{pattern}`"))
    }

    /// Reads a regex up to and including its closing `/`, or any other text up to but not including the `)`.
    ///
    /// A backslash escapes the next character. A regex keeps its backslashes, except the one in `\/`.
    fn matcher_text(&mut self, kind: MatcherKind) -> Result<String, String> {
        let is_regex = kind == MatcherKind::Regex;
        let mut characters = self.rest.chars();
        let mut text = String::new();
        loop {
            self.rest = characters.as_str();
            match characters.next().ok_or_else(|| self.unexpected())? {
                '/' if is_regex => {
                    self.rest = characters.as_str();
                    return Ok(text);
                }
                ')' if !is_regex => return Ok(text),
                '\\' => {
                    let Some(escaped) = characters.next() else { continue };
                    if is_regex && escaped != '/' {
                        text.push('\\');
                    }
                    text.push(escaped);
                }
                character => text.push(character),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::tests::matched_tests;

    #[test]
    fn filters_follow_nextests_grammar() {
        for (filter, expected) in [
            ("test(db) - kind(test) | package(a*) and not kind(doc)", "db::reads starts"),
            (r"!(test(/^db::(r|\/)/) + binary_id(=app::bin/target)) & all()", "db::writes lib.rs - f"),
            (r"test(/\.rs\b/) or none()", "lib.rs - f"),
            (r"test( db\:\:w ) & binary(~arg)", "db::writes"),
            ("test(=db) + kind(li)", ""),
            ("test(#*ts)", "starts"),
        ] {
            assert_eq!(matched_tests(&parse(filter).unwrap()), expected, "{filter}");
        }
    }

    #[test]
    fn an_error_names_the_part_that_cannot_be_used() {
        for (filter, expected) in [
            ("rdeps(core)", "ctxcov does not know `rdeps()`"),
            ("all() extra", "ctxcov cannot read the filter at `extra`"),
            ("test(/a/b)", "ctxcov cannot read the filter at `b)`"),
            (r"test(a\", "ctxcov cannot read the filter at ``"),
            ("test(/(/)", "ctxcov cannot use the pattern `(`"),
            (&"(".repeat(100_000), "the filter nests more than 100 deep"),
        ] {
            assert_eq!(parse(filter).unwrap_err(), expected);
        }
    }
}
