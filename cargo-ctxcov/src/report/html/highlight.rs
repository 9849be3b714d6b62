//! Splits Rust source into lines of classed tokens.

use anyhow::Result;
use tree_sitter_highlight::{HighlightConfiguration, HighlightEvent, Highlighter};

/// Each has a colour in `source.css`.
const CLASSES: [&str; 7] = ["attribute", "comment", "constant", "function", "keyword", "string", "type"];

pub struct Rust(HighlightConfiguration);

impl Rust {
    pub fn new() -> Result<Self> {
        let (language, query) = (tree_sitter_rust::LANGUAGE.into(), tree_sitter_rust::HIGHLIGHTS_QUERY);
        let mut configuration = HighlightConfiguration::new(language, "rust", query, "", "")?;
        configuration.configure(&CLASSES);
        Ok(Self(configuration))
    }

    /// A token without a class has an empty one.
    pub fn lines(&self, text: &str) -> Result<Vec<Vec<(&'static str, String)>>> {
        let (mut highlighter, mut classes) = (Highlighter::new(), Vec::new());
        let mut lines: Vec<Vec<(&str, String)>> = vec![Vec::new()];
        for event in highlighter.highlight(&self.0, text.as_bytes(), None, None, |_| None)? {
            match event? {
                HighlightEvent::HighlightStart(class) => classes.push(CLASSES[class.0]),
                HighlightEvent::HighlightEnd => drop(classes.pop()),
                HighlightEvent::Source { start, end } => {
                    let class = classes.last().copied().unwrap_or_default();
                    for (index, part) in
                        text[start..end].split('\n').map(|part| part.trim_end_matches('\r')).enumerate()
                    {
                        lines.extend((index > 0).then(Vec::new));
                        let line = lines.last_mut().expect("it starts with one");
                        match line.last_mut() {
                            Some((last, token)) if *last == class || part.trim().is_empty() => token.push_str(part),
                            _ => line.push((class, part.to_owned())),
                        }
                    }
                }
            }
        }
        lines.pop_if(|line| line.iter().all(|(_, token)| token.is_empty()));
        Ok(lines)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    #[test]
    fn every_character_keeps_its_line_and_column() {
        let text = "/* é\r\n\r\n */ fn f() -> u8 { \"日\n本\" }\n@ not rust {\n";
        let lines = super::Rust::new().unwrap().lines(text).unwrap();
        assert_eq!(
            lines.iter().map(|line| line.iter().map(|(_, token)| token).join("")).collect_vec(),
            text.lines().collect_vec()
        );
        assert_eq!(lines[2].iter().map(|(class, _)| class).join(","), "comment,keyword,function,,type,,string");
    }
}
