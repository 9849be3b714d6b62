//! nextest's filter expressions, as far as they need no dependency graph.

use crate::testing::TestFilter;
use regex::Regex;

const DEEPEST: usize = 100;

/// An error says what cannot be honoured.
pub fn parse(text: &str) -> Result<TestFilter, String> {
    let mut parser = Parser { rest: text, depth: 0 };
    let filter = parser.union()?;
    if parser.rest.trim().is_empty() { Ok(filter) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn unexpected(&self) -> String {
        format!("ctxcov cannot read the filter at `{}`", self.rest.trim().chars().take(30).collect::<String>())
    }

    fn take(&mut self, spellings: &[&str]) -> bool {
        let rest = spellings.iter().find_map(|spelling| self.rest.trim_start().strip_prefix(spelling));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn union(&mut self) -> Result<TestFilter, String> {
        let mut filters = vec![self.intersection()?];
        while self.take(&["or", "|", "+"]) {
            filters.push(self.intersection()?);
        }
        Ok(TestFilter::Any(filters))
    }

    fn intersection(&mut self) -> Result<TestFilter, String> {
        let mut filters = vec![self.operand()?];
        loop {
            if self.take(&["and", "&"]) {
                filters.push(self.operand()?);
            } else if self.take(&["-"]) {
                filters.push(TestFilter::Not(Box::new(self.operand()?)));
            } else {
                return Ok(TestFilter::All(filters));
            }
        }
    }

    fn operand(&mut self) -> Result<TestFilter, String> {
        self.depth += 1;
        let filter = if self.depth > DEEPEST {
            Err(format!("the filter nests more than {DEEPEST} deep"))
        } else if self.take(&["not", "!"]) {
            Ok(TestFilter::Not(Box::new(self.operand()?)))
        } else if self.take(&["("]) {
            self.union().and_then(|filter| self.closed(filter))
        } else {
            self.predicate().and_then(|filter| self.closed(filter))
        };
        self.depth -= 1;
        filter
    }

    fn closed(&mut self, filter: TestFilter) -> Result<TestFilter, String> {
        if self.take(&[")"]) { Ok(filter) } else { Err(self.unexpected()) }
    }

    fn predicate(&mut self) -> Result<TestFilter, String> {
        let (name, rest) = self.rest.split_once('(').ok_or_else(|| self.unexpected())?;
        self.rest = rest;
        Ok(match name.trim() {
            "all" => TestFilter::All(Vec::new()),
            "none" => TestFilter::Any(Vec::new()),
            "test" => TestFilter::Name(self.matcher('~')?),
            "package" => TestFilter::Package(self.matcher('#')?),
            "binary" => TestFilter::Binary(self.matcher('#')?),
            "binary_id" => TestFilter::BinaryId(self.matcher('#')?),
            "kind" => TestFilter::Kind(self.matcher('=')?),
            other => return Err(format!("ctxcov does not know `{other}()`")),
        })
    }

    /// `/regex/`, `=equal`, `~contained` or `#glob`. Without a sign it is of the `usual` kind.
    fn matcher(&mut self, usual: char) -> Result<Regex, String> {
        let text = self.rest.trim_start();
        let sign = text.chars().next().filter(|sign| "/=~#".contains(*sign));
        let (mut characters, mut value) = (text[sign.map_or(0, char::len_utf8)..].chars(), String::new());
        let end = if sign == Some('/') { '/' } else { ')' };
        loop {
            self.rest = characters.as_str();
            match characters.next().ok_or_else(|| self.unexpected())? {
                '\\' => value.extend(
                    characters
                        .next()
                        .into_iter()
                        .flat_map(|next| (end == '/' && next != '/').then_some('\\').into_iter().chain([next])),
                ),
                character if character == end => break,
                character => value.push(character),
            }
        }
        let expression = match sign.unwrap_or(usual) {
            '/' => {
                self.rest = characters.as_str();
                value
            }
            '~' => regex::escape(value.trim()),
            '=' => format!("^{}$", regex::escape(value.trim())),
            _ => globset::Glob::new(value.trim()).map_err(|error| error.to_string())?.regex().replace("(?-u)", ""),
        };
        Regex::new(&expression).map_err(|_| format!("ctxcov cannot use the pattern `{expression}`"))
    }
}
