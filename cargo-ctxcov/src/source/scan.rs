//! Walks a file's tokens and builds its outline.

use super::attributes::{self, Attribute};
use super::condition::Condition;
use super::lexer::Kind;
use super::macros::{self, Fragments, MacroCall, MacroDefinition};
use super::outline::{Declaration, FileReference, InlineModule, Item, Outline, ReferenceKind, Region, RegionKind};
use super::tokens::Tokens;
use super::{comments, declarations, extent, imports};
use ctxcov_protocol::annotation::AnnotationName;
use std::ops::Range;
use std::rc::Rc;

pub fn outline(tokens: &Tokens) -> Outline {
    let mut outline = Outline::default();
    // Imports come first, because a `use` may stand below the attribute or impl that needs it.
    imports::read(tokens, &mut outline);
    let mut scanner = Scanner { tokens, outline, last_declaration_end: 0 };
    scanner.scan_range(0..tokens.len(), &Scope::default());
    scanner.outline.regions.extend(comments::skipped_regions(tokens));
    scanner.outline.regions.extend(comments::excluded_regions(tokens));
    scanner.outline
}

/// Each method that scans one construct gives the index of the next token to look at. It gives `None` if the tokens
/// turn out not to be that construct.
struct Scanner<'a> {
    tokens: &'a Tokens,
    outline: Outline,
    /// The token index just after the most recently scanned declaration.
    last_declaration_end: usize,
}

/// What encloses the tokens that are being scanned. The first three fields become those of a [`Declaration`].
#[derive(Clone, Default)]
struct Scope {
    parent: Option<usize>,
    macro_definition: Option<usize>,
    macro_calls: Vec<usize>,
    /// The metavariables of the enclosing macro rules.
    fragments: Rc<Fragments>,
    in_expression: bool,
}

/// Where one `#[...]` or `#![...]` stands, in token indices.
struct AttributePlace<'a> {
    tokens: Range<usize>,
    is_inner: bool,
    enclosing_range: &'a Range<usize>,
}

impl Scanner<'_> {
    fn scan_range(&mut self, range: Range<usize>, scope: &Scope) {
        let mut index = range.start;
        while index < range.end {
            index = self.scan_construct(index, &range, scope).unwrap_or(index + 1);
        }
    }

    fn scan_construct(&mut self, index: usize, enclosing_range: &Range<usize>, scope: &Scope) -> Option<usize> {
        let tokens = self.tokens;
        match (tokens.kind(index)?, tokens.at(index)) {
            (Kind::Open(_), _) => Some(self.scan_group(index, scope)),
            (Kind::Literal, literal) => {
                self.record_parent_steps(literal);
                Some(index + 1)
            }
            (_, "#") => self.scan_attribute(index, enclosing_range),
            // A metavariable may have a keyword's name, as `$trait` does. `$name!(...)` is still a macro call.
            (Kind::Word, _) if tokens.before(index) == "$" && tokens.at(index + 1) != "!" => None,
            (Kind::Word, "macro_rules") => self.scan_macro_definition(index, scope),
            (Kind::Word, "mod") => self.scan_module(index, scope),
            (Kind::Word, _) => self.scan_macro_call(index, scope).or_else(|| self.scan_declaration(index, scope)),
            _ => None,
        }
    }

    fn scan_group(&mut self, open: usize, scope: &Scope) -> usize {
        let tokens = self.tokens;
        let may_hold_items = tokens.at(open) == "{" || tokens.before(open) == "$";
        let in_expression = scope.in_expression || tokens.before(open) == "=" || !may_hold_items;
        let end = tokens.after(open);
        self.scan_range(open + 1..end - 1, &Scope { in_expression, ..scope.clone() });
        end
    }

    fn record_parent_steps(&mut self, token: &str) {
        let steps = token.matches("../").count();
        self.outline.reach_upwards = self.outline.reach_upwards.max(steps);
    }

    fn scan_attribute(&mut self, pound: usize, enclosing_range: &Range<usize>) -> Option<usize> {
        let tokens = self.tokens;
        let is_inner = tokens.at(pound + 1) == "!";
        let bracket = if is_inner { pound + 2 } else { pound + 1 };
        if tokens.at(bracket) != "[" {
            return None;
        }
        let place = AttributePlace { tokens: pound..tokens.after(bracket), is_inner, enclosing_range };
        // An attribute can name files too, as in `#[doc = include_str!("../README.md")]`.
        for index in place.tokens.clone() {
            self.record_include(index);
            self.record_parent_steps(tokens.at(index));
        }
        for attribute in attributes::in_brackets(tokens, bracket) {
            let annotation = attribute.annotation(&self.outline.annotation_imports);
            if annotation.is_some() || attribute.is_in_library() {
                self.record_annotation(annotation, &attribute, &place);
            }
            if let Some((kind, condition)) = region_made_by(tokens, &attribute, annotation) {
                self.record_region(kind, condition, &place);
            }
        }
        Some(place.tokens.end)
    }

    fn record_annotation(&mut self, annotation: Option<AnnotationName>, attribute: &Attribute, place: &AttributePlace) {
        let tokens = self.tokens;
        self.outline.annotations.push(tokens.bytes(&place.tokens));
        self.outline.declares_contexts |= annotation != Some(AnnotationName::Skip);
        if annotation == Some(AnnotationName::Context) {
            let first_argument = tokens.list(attribute.arguments.clone()).into_iter().next().unwrap_or_default();
            let path = first_argument.filter_map(|index| tokens.word(index)).map(str::to_owned).collect();
            self.outline.context_functions.push((tokens.start(place.tokens.start), path));
        }
    }

    fn record_region(&mut self, kind: RegionKind, condition: Condition, place: &AttributePlace) {
        let tokens = self.tokens;
        let target = if place.is_inner {
            inner_attribute_target(tokens, place.enclosing_range)
        } else {
            place.tokens.start..extent::end_of(tokens, place.tokens.start)
        };
        // Stable Rust allows an attribute macro neither as an inner attribute nor on `mod name;`.
        let is_file_module = tokens.at(target.end.wrapping_sub(3)) == "mod" && tokens.before(target.end) == ";";
        if kind == RegionKind::Skip && (place.is_inner || is_file_module) {
            self.outline.unstable_annotations.push(tokens.bytes(&place.tokens));
        }
        let bytes = tokens.bytes(&target);
        // `#[cfg(not(tarpaulin_include))]` is how tarpaulin's users leave code out of coverage.
        if kind == RegionKind::Cfg && condition.is_falsified_by("tarpaulin_include") {
            let skipped = Region { bytes: bytes.clone(), kind: RegionKind::SkipGoals, condition: Condition::ALWAYS };
            self.outline.regions.push(skipped);
        }
        self.outline.regions.push(Region { bytes, kind, condition });
    }

    /// Records the path in the call of `include!`, `include_str!` or `include_bytes!` at `index`, if there is one.
    fn record_include(&mut self, index: usize) {
        let tokens = self.tokens;
        let Some((name, arguments)) = macros::call_at(tokens, index) else { return };
        if !matches!(name, "include" | "include_str" | "include_bytes") {
            return;
        }
        let literal = arguments.start;
        let Some(path) = tokens.string(literal) else { return };
        if name == "include" {
            let kind = ReferenceKind::Include { path };
            self.outline.references.push(FileReference { offset: tokens.start(index), kind });
        } else {
            self.outline.included_data.push((tokens.start(literal)..tokens.end(literal), path));
        }
    }

    fn scan_macro_definition(&mut self, keyword: usize, scope: &Scope) -> Option<usize> {
        let tokens = self.tokens;
        if tokens.at(keyword + 1) != "!" {
            return None;
        }
        // Inside another macro, it may be `macro_rules! $name`.
        let name_index = if tokens.at(keyword + 2) == "$" { keyword + 3 } else { keyword + 2 };
        let name = tokens.word(name_index)?;
        let body = tokens.inside(name_index + 1)?;
        let attributes = attributes::starting_at(tokens, extent::item_start(tokens, keyword, &scope.fragments));
        let attribute_paths = attributes.iter().map(|attribute| attribute.path.as_slice());
        let definition = MacroDefinition::read(tokens, name, &body, attribute_paths);

        let macro_definition = scope.macro_definition.or(Some(self.outline.macro_definitions.len()));
        self.outline.macro_definitions.push(definition);
        for rule in macros::rules(tokens, &body) {
            let mut fragments = Fragments::clone(&scope.fragments);
            fragments.extend(macros::fragments(tokens, rule.matcher));
            let inner = Scope { macro_definition, fragments: fragments.into(), in_expression: false, ..scope.clone() };
            self.scan_range(rule.transcriber, &inner);
        }
        Some(body.end + 1)
    }

    fn scan_macro_call(&mut self, name_index: usize, scope: &Scope) -> Option<usize> {
        let tokens = self.tokens;
        let (name, arguments) = macros::call_at(tokens, name_index)?;
        self.record_include(name_index);
        let is_initializer = tokens.before(path_start(tokens, name_index)) == "=";
        let is_item = !scope.in_expression && !is_initializer;

        let mut inner = scope.clone();
        inner.macro_calls.push(self.outline.macro_calls.len());
        self.outline.macro_calls.push(MacroCall { name: name.to_owned(), arguments: arguments.clone(), is_item });
        self.scan_range(arguments.clone(), &inner);
        Some(arguments.end + 1)
    }

    /// Scans `mod name`. A body that follows is scanned next, like any other group.
    fn scan_module(&mut self, keyword: usize, scope: &Scope) -> Option<usize> {
        let tokens = self.tokens;
        let name = tokens.word(keyword + 1)?;
        let after_name = keyword + 2;
        let attributes = attributes::starting_at(tokens, extent::item_start(tokens, keyword, &scope.fragments));
        let path_attributes = attributes.iter().filter(|attribute| attribute.path == ["path"]);
        let always_has_path = path_attributes.clone().any(|attribute| attribute.condition == Condition::ALWAYS);
        let mut paths = path_attributes.filter_map(|attribute| tokens.string(attribute.arguments.start));

        if tokens.inside(after_name).is_some() {
            let path = paths.next();
            self.outline.inline_modules.push(InlineModule {
                name: name.to_owned(),
                bytes: tokens.bytes(&(after_name..tokens.after(after_name))),
                has_path_attribute: path.is_some(),
                folder: path.unwrap_or_else(|| name.to_owned()),
            });
        } else if tokens.at(after_name) == ";" {
            // With `cfg_attr(..., path = "...")` the file depends on the build, so every possible file is followed.
            let reference = |path| {
                let kind = ReferenceKind::Module { name: name.to_owned(), path };
                FileReference { offset: tokens.start(keyword), kind }
            };
            self.outline.references.extend(paths.map(|path| reference(Some(path))));
            if !always_has_path {
                self.outline.references.push(reference(None));
            }
        }
        Some(after_name)
    }

    fn scan_declaration(&mut self, keyword: usize, scope: &Scope) -> Option<usize> {
        let tokens = self.tokens;
        let parsed = declarations::parse(tokens, keyword, &scope.fragments, &self.outline)?;
        // Do not overlap the previous declaration: a `$($rest)*` that ends it looks like this one's qualifiers.
        let start = parsed.tokens.start.max(self.last_declaration_end);
        let end = parsed.tokens.end;
        let inner = Scope {
            parent: Some(self.outline.declarations.len()),
            in_expression: matches!(parsed.item, Item::Function(_)),
            ..scope.clone()
        };
        self.outline.declarations.push(Declaration {
            item: parsed.item,
            name: parsed.name,
            keyword,
            bytes: tokens.bytes(&(start..end)),
            attribute_offset: attribute_offset(tokens, start),
            parent: scope.parent,
            macro_definition: scope.macro_definition,
            macro_calls: scope.macro_calls.clone(),
        });
        self.scan_range(keyword + 1..end, &inner);
        self.last_declaration_end = end;
        Some(end)
    }
}

/// The kind and the condition of the region that an attribute makes, if it makes one.
fn region_made_by(
    tokens: &Tokens,
    attribute: &Attribute,
    annotation: Option<AnnotationName>,
) -> Option<(RegionKind, Condition)> {
    let arguments = &attribute.arguments;
    Some(match attribute.path.as_slice() {
        // `cfg_attr(a, cfg(b))` keeps the code if `any(not(a), b)`.
        ["cfg"] => {
            let does_not_apply = attribute.condition.clone().negated();
            let predicate = Condition::parse(tokens, arguments.clone());
            (RegionKind::Cfg, Condition::Any(vec![does_not_apply, predicate]))
        }
        ["coverage"] if tokens.at(arguments.start) == "off" => (RegionKind::SkipGoals, Condition::ALWAYS),
        ["mutants", "skip"] => (RegionKind::SkipMutants, Condition::ALWAYS),
        _ if annotation == Some(AnnotationName::Skip) && arguments.is_empty() => {
            (RegionKind::Skip, attribute.condition.clone())
        }
        // The condition is ignored: `#[cfg_attr(not(wasm), test)] fn f()` is test code on wasm too.
        _ if attribute.marks_test() => (RegionKind::Test, Condition::ALWAYS),
        _ => return None,
    })
}

/// The tokens that an inner attribute in `body` applies to: the body, and the signature or `mod name` before it.
fn inner_attribute_target(tokens: &Tokens, body: &Range<usize>) -> Range<usize> {
    let opening_brace = body.start.saturating_sub(1);
    let header = (0..opening_brace).rev().take_while(|index| !matches!(tokens.at(*index), "{" | "}" | ";"));
    header.last().unwrap_or(body.start)..body.end
}

/// The first token of the path whose last segment is at `last_segment`.
fn path_start(tokens: &Tokens, last_segment: usize) -> usize {
    let is_in_path = |index: &usize| tokens.at(*index) == ":" || tokens.at(index + 1) == ":";
    (0..last_segment).rev().take_while(is_in_path).last().unwrap_or(last_segment)
}

/// Where to insert an attribute for the item whose first token is at `start`.
///
/// Inserting on the item's own line would shift the columns that `column!()` and panic messages show. So the attribute
/// goes right after the previous token, usually on an earlier line. If that token is a doc comment, the attribute would
/// become part of the comment, so it goes on the item's line after all.
fn attribute_offset(tokens: &Tokens, start: usize) -> usize {
    let follows_code = start > 0 && tokens.kind(start - 1) != Some(Kind::Doc);
    if follows_code { tokens.end(start - 1) } else { tokens.start(start) }
}
