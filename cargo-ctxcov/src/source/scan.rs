//! Walks a file's tokens once, and writes down its outline.

use super::attributes::{self, Attribute};
use super::condition::Condition;
use super::macros::{self, Fragments, MacroCall, MacroDefinition};
use super::outline::{Declaration, FileReference, InlineModule, Item, Outline, Region, RegionKind};
use super::tokens::{Kind, Tokens};
use super::{comments, declarations, extent, imports};
use std::ops::Range;

pub fn outline(tokens: &Tokens) -> Outline {
    let mut scanner = Scanner { tokens, outline: Outline::default(), last_end: 0 };
    imports::read(tokens, &mut scanner.outline);
    scanner.group(0..tokens.len(), &Surroundings::default());
    scanner.outline.regions.extend(comments::skipped_regions(tokens));
    scanner.outline.regions.extend(comments::excluded_regions(tokens));
    scanner.outline
}

struct Scanner<'a> {
    tokens: &'a Tokens,
    outline: Outline,
    /// The index after the declaration that ended last.
    last_end: usize,
}

#[derive(Clone, Default)]
struct Surroundings {
    parent: Option<usize>,
    macro_definition: Option<usize>,
    macro_calls: Vec<usize>,
    fragments: std::rc::Rc<Fragments>,
    in_expression: bool,
}

impl Scanner<'_> {
    fn group(&mut self, range: Range<usize>, around: &Surroundings) {
        let mut index = range.start;
        while index < range.end {
            index = self.token(index, &range, around);
        }
    }

    /// Gives the index of the next token to look at.
    fn token(&mut self, index: usize, group: &Range<usize>, around: &Surroundings) -> usize {
        let tokens = self.tokens;
        match (tokens.kind(index), tokens.at(index)) {
            (Some(Kind::Open(_)), _) => {
                let in_expression = around.in_expression
                    || tokens.before(index) == "="
                    || tokens.at(index) != "{" && tokens.before(index) != "$";
                self.group(index + 1..tokens.after(index) - 1, &Surroundings { in_expression, ..around.clone() });
                tokens.after(index)
            }
            (Some(Kind::Literal), literal) => {
                self.outline.reach_upwards = self.outline.reach_upwards.max(literal.matches("../").count());
                index + 1
            }
            (_, "#") => self.attribute(index, group),
            (Some(Kind::Word), _) if tokens.before(index) == "$" && tokens.at(index + 1) != "!" => index + 1,
            (Some(Kind::Word), "macro_rules") => self.macro_definition(index, around).unwrap_or(index + 1),
            (Some(Kind::Word), "mod") => self.module(index, around),
            (Some(Kind::Word), _) => {
                self.macro_call(index, around).or_else(|| self.declaration(index, around)).unwrap_or(index + 1)
            }
            _ => index + 1,
        }
    }

    fn attribute(&mut self, pound: usize, group: &Range<usize>) -> usize {
        let tokens = self.tokens;
        let is_inner = tokens.at(pound + 1) == "!";
        let bracket = pound + 1 + usize::from(is_inner);
        if tokens.at(bracket) != "[" {
            return pound + 1;
        }
        let own = pound..tokens.after(bracket);
        for index in own.clone() {
            self.included_file(index);
            self.outline.reach_upwards = self.outline.reach_upwards.max(tokens.at(index).matches("../").count());
        }
        for attribute in attributes::in_brackets(tokens, bracket) {
            let annotation = attribute.annotation(&self.outline.annotation_imports).map(str::to_owned);
            if annotation.is_some() {
                self.outline.annotations.push(tokens.bytes(&own));
                self.outline.declares_contexts |= annotation.as_deref() != Some("skip");
            }
            if annotation.as_deref() == Some("context") {
                let path = tokens.list(attribute.arguments.clone()).into_iter().next().unwrap_or_default();
                self.outline.context_functions.push((
                    tokens.start(pound),
                    path.filter_map(|index| tokens.word(index)).map(str::to_owned).collect(),
                ));
            }
            let Some((kind, condition)) = self.region_of(&attribute, annotation.as_deref()) else { continue };
            let target = if is_inner { self.owner_of(group) } else { pound..extent::end_of(tokens, pound) };
            let is_file_module = tokens.at(target.end.wrapping_sub(3)) == "mod" && tokens.before(target.end) == ";";
            if kind == RegionKind::Skip && (is_inner || is_file_module) {
                self.outline.unstable_annotations.push(tokens.bytes(&own));
            }
            let bytes = tokens.bytes(&target);
            if kind == RegionKind::Cfg && condition.is_left_out_by("tarpaulin_include") {
                self.outline.regions.push(Region {
                    bytes: bytes.clone(),
                    kind: RegionKind::SkipGoals,
                    condition: Condition::ALWAYS,
                });
            }
            self.outline.regions.push(Region { bytes, kind, condition });
        }
        own.end
    }

    /// The tokens that an inner attribute in `group` applies to, with a function's signature.
    fn owner_of(&self, group: &Range<usize>) -> Range<usize> {
        let header = (0..group.start.saturating_sub(1))
            .rev()
            .take_while(|index| !matches!(self.tokens.at(*index), "{" | "}" | ";"));
        header.last().unwrap_or(group.start)..group.end
    }

    fn region_of(&self, attribute: &Attribute, annotation: Option<&str>) -> Option<(RegionKind, Condition)> {
        let (arguments, applies) = (attribute.arguments.clone(), attribute.condition.clone());
        Some(match attribute.path.as_slice() {
            ["cfg"] => {
                (RegionKind::Cfg, Condition::Any(vec![applies.negated(), Condition::parse(self.tokens, arguments)]))
            }
            ["coverage"] if self.tokens.at(arguments.start) == "off" => (RegionKind::SkipGoals, Condition::ALWAYS),
            ["mutants", "skip"] => (RegionKind::SkipMutants, Condition::ALWAYS),
            _ if annotation == Some("skip") && arguments.is_empty() => (RegionKind::Skip, applies),
            // `cfg_attr(not(wasm), test)` and the like: it is a test on some platform, and no product on any.
            _ if attribute.marks_test() => (RegionKind::Test, Condition::ALWAYS),
            _ => return None,
        })
    }

    fn included_file(&mut self, index: usize) {
        let tokens = self.tokens;
        let Some((name, arguments)) = macros::call_at(tokens, index).filter(|(name, _)| name.starts_with("include"))
        else {
            return;
        };
        match (name, tokens.string(arguments.start)) {
            ("include", Some(path)) => self.outline.references.push(FileReference {
                offset: tokens.start(index),
                module: None,
                path: Some(path),
            }),
            ("include_str" | "include_bytes", Some(path)) => {
                self.outline.included_data.push((tokens.start(arguments.start)..tokens.end(arguments.start), path));
            }
            _ => {}
        }
    }

    fn macro_definition(&mut self, keyword: usize, around: &Surroundings) -> Option<usize> {
        let tokens = self.tokens;
        let name = keyword + 2 + usize::from(tokens.at(keyword + 2) == "$");
        let body = tokens.inside(name + 1).filter(|_| tokens.at(keyword + 1) == "!")?;
        let attributes = attributes::starting_at(tokens, extent::item_start(tokens, keyword, &around.fragments));
        let is_exported = attributes.iter().any(|attribute| attribute.path == ["macro_export"]);
        let macro_definition = around.macro_definition.or(Some(self.outline.macro_definitions.len()));
        self.outline.macro_definitions.push(MacroDefinition::read(tokens, tokens.word(name)?, &body, is_exported));
        for (matcher, transcriber) in macros::rules(tokens, &body) {
            let mut fragments = (*around.fragments).clone();
            fragments.extend(macros::fragments(tokens, matcher));
            self.group(
                transcriber,
                &Surroundings { macro_definition, fragments: fragments.into(), in_expression: false, ..around.clone() },
            );
        }
        Some(body.end + 1)
    }

    fn macro_call(&mut self, index: usize, around: &Surroundings) -> Option<usize> {
        let (name, arguments) = macros::call_at(self.tokens, index)?;
        self.included_file(index);
        let mut inside = around.clone();
        inside.macro_calls.push(self.outline.macro_calls.len());
        let path_start = (0..index)
            .rev()
            .take_while(|index| self.tokens.at(*index) == ":" || self.tokens.at(index + 1) == ":")
            .last();
        let is_item = !around.in_expression && self.tokens.before(path_start.unwrap_or(index)) != "=";
        self.outline.macro_calls.push(MacroCall { name: name.to_owned(), arguments: arguments.clone(), is_item });
        self.group(arguments.clone(), &inside);
        Some(arguments.end + 1)
    }

    fn module(&mut self, keyword: usize, around: &Surroundings) -> usize {
        let tokens = self.tokens;
        let Some(name) = tokens.word(keyword + 1).map(str::to_owned) else { return keyword + 1 };
        let attributes = attributes::starting_at(tokens, extent::item_start(tokens, keyword, &around.fragments));
        let paths = attributes.iter().filter(|attribute| attribute.path == ["path"]);
        let is_always_given = paths.clone().any(|attribute| attribute.condition == Condition::ALWAYS);
        let mut paths = paths.filter_map(|attribute| tokens.string(attribute.arguments.start));
        if let Some(body) = tokens.inside(keyword + 2) {
            let path = paths.next();
            let bytes = tokens.bytes(&(body.start - 1..body.end + 1));
            self.outline.inline_modules.push(InlineModule {
                has_path_attribute: path.is_some(),
                folder: path.unwrap_or_else(|| name.clone()),
                name,
                bytes,
            });
        } else if tokens.at(keyword + 2) == ";" {
            let paths = paths.map(Some).chain((!is_always_given).then_some(None));
            let offset = tokens.start(keyword);
            self.outline.references.extend(paths.map(|path| FileReference {
                offset,
                module: Some(name.clone()),
                path,
            }));
        }
        keyword + 2
    }

    fn declaration(&mut self, keyword: usize, around: &Surroundings) -> Option<usize> {
        let tokens = self.tokens;
        let mut found = declarations::read(tokens, keyword, &around.fragments, &self.outline)?;
        // The `$($rest)*` that ends one function looks like the qualifiers of the next.
        found.tokens.start = found.tokens.start.max(self.last_end);
        // At the end of the line before, an attribute moves no column that a program could see.
        let follows_code = found.tokens.start > 0 && tokens.kind(found.tokens.start - 1) != Some(Kind::Doc);
        let inside = Surroundings {
            parent: Some(self.outline.declarations.len()),
            in_expression: matches!(found.item, Item::Function(_)),
            ..around.clone()
        };
        self.outline.declarations.push(Declaration {
            item: found.item,
            name: found.name,
            keyword,
            bytes: tokens.bytes(&found.tokens),
            attribute_offset: if follows_code {
                tokens.end(found.tokens.start - 1)
            } else {
                tokens.start(found.tokens.start)
            },
            parent: around.parent,
            macro_definition: around.macro_definition,
            macro_calls: around.macro_calls.clone(),
        });
        self.group(keyword + 1..found.tokens.end, &inside);
        self.last_end = found.tokens.end;
        Some(found.tokens.end)
    }
}
