//! Divides a file into pieces that syn parses one by one, so that one it rejects costs only itself.

use super::finder::Finder;
use super::{Found, Selection};
use crate::source::{self, DeclarationId, Item, Macros, SourceId, Sources, Spot, Tolerance};
use itertools::Itertools;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// A function, or an item outside all functions that may hold expressions.
pub struct Piece {
    pub file: SourceId,
    pub bytes: Range<usize>,
    pub function: Option<DeclarationId>,
    /// Such as `Stack::pop` or `LIMIT`.
    pub name: String,
}

pub fn of_file(sources: &Sources, file: SourceId) -> Vec<Piece> {
    let (tokens, outline) = (&sources[file].tokens, &sources[file].outline);
    let pieces = (0..tokens.len()).filter(|index| tokens.before(*index) != "'").filter_map(|index| {
        let name_index = index + 1 + usize::from(tokens.at(index + 1) == "mut");
        let is_item = match tokens.at(index) {
            "fn" | "enum" | "struct" | "type" => true,
            "const" | "static" => tokens.at(name_index + 1) == ":" && !["<", ",", "*"].contains(&tokens.before(index)),
            _ => false,
        };
        let offset = tokens.start(index);
        if !is_item || sources[file].is_test_code(offset, None) {
            return None;
        }
        let mut around = outline.declarations_at(offset).map(|index| DeclarationId { file, index }).peekable();
        let own = around.next_if(|id| sources[*id].keyword == index);
        let function = own.filter(|id| matches!(sources[*id].item, Item::Function(_)));
        let around = around.collect_vec();
        let end = match function {
            Some(id) => sources[id].bytes.end,
            None if tokens.at(index) == "fn"
                || around.iter().any(|id| matches!(sources[*id].item, Item::Function(_))) =>
            {
                return None;
            }
            None => tokens.end(source::end_of(tokens, index) - 1),
        };
        let owner = around
            .first()
            .filter(|id| !matches!(sources[**id].item, Item::Function(_)))
            .and_then(|id| sources[*id].name.known());
        let own_name = tokens.word(name_index).map_or_else(|| format!("${}", tokens.at(name_index + 1)), str::to_owned);
        Some(Piece {
            file,
            bytes: offset..end,
            function,
            name: owner.into_iter().chain([own_name.as_str()]).join("::"),
        })
    });
    pieces.collect()
}

/// A macro's `$name` reads as a name, at the same offsets.
pub fn readable(text: &str) -> String {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$([A-Za-z_])").expect("the pattern is valid"));
    VARIABLE.replace_all(text, "_$1").into_owned()
}

impl Piece {
    pub fn examine(&self, sources: &Sources, macros: &Macros, selection: &Selection) -> Found {
        let (tokens, outline) = (&sources[self.file].tokens, &sources[self.file].outline);
        let keyword = tokens.index_at(self.bytes.start);
        let calls = outline.macro_calls.iter().filter(|call| call.arguments.contains(&keyword)).collect_vec();
        let definition =
            outline.macro_definitions.iter().find(|definition| definition.bytes.contains(&self.bytes.start));
        let mut finder = Finder::new(sources, macros, selection, self);
        if calls.iter().any(|call| macros.tolerance(call, "") == Tolerance::Quotes) {
            return finder.found;
        }
        finder.is_further = !calls.is_empty()
            || definition.is_some()
            || self.function.is_some_and(|id| is_passed_over_by_cargo_mutants(sources, id));
        finder.may_edit = !calls.iter().any(|call| macros.stringifies(&call.name));

        let attributes = self.function.map_or(0..0, |id| tokens.index_at(sources[id].bytes.start)..keyword);
        let too_deep = source::too_deep(tokens, &self.bytes);
        let outcome = match definition {
            _ if attributes.into_iter().any(|index| tokens.word(index) == Some("naked")) => {
                Err("it is naked".to_owned())
            }
            _ if too_deep.is_some() => Err(too_deep.unwrap_or_default()),
            // It expands in doctests and other crates, where a switch that does not compile cannot be taken out.
            Some(definition) if definition.is_exported => Err("it is in an exported macro".to_owned()),
            _ => self
                .walk(&readable(&tokens.text.as_str()[self.bytes.clone()]), &mut finder)
                .map_err(|error| format!("ctxcov cannot read its syntax ({error})")),
        };
        proc_macro2::extra::invalidate_current_thread_spans();
        // Other items mostly hold no expression, and in a macro's pattern are no items at all.
        let may_have_mutants = self.function.is_some()
            || definition.is_none()
                && calls.is_empty()
                && tokens.at(keyword) != "type"
                && tokens
                    .siblings(keyword)
                    .take_while(|index| tokens.start(*index) < self.bytes.end)
                    .any(|index| tokens.at(index) == "=");
        if let (Err(reason), true) = (outcome, may_have_mutants) {
            finder.found.notes.push((
                Spot { file: self.file, offset: self.bytes.start },
                format!("`{}` has no mutants: {reason}", self.name),
            ));
        }
        finder.found
    }

    fn note_initialiser(&self, item: &syn::Item, finder: &mut Finder) {
        let (syn::Item::Const(syn::ItemConst { expr: value, .. })
        | syn::Item::Static(syn::ItemStatic { expr: value, .. })) = item
        else {
            return;
        };
        let (tokens, outline) = (&finder.sources[self.file].tokens, &finder.sources[self.file].outline);
        let keyword = tokens.index_at(self.bytes.start);
        let is_in_macro = outline.macro_calls.iter().any(|call| call.arguments.contains(&keyword))
            || outline.macro_definitions.iter().any(|definition| definition.bytes.contains(&self.bytes.start));
        // `thread_local!` matches on the `const` before a block.
        if is_in_macro && finder.may_edit && !finder.found.mutants.is_empty() && !matches!(**value, syn::Expr::Const(_))
        {
            finder.found.initialisers.push((self.file, finder.bytes(value)));
        }
    }

    fn walk(&self, text: &str, finder: &mut Finder) -> syn::Result<()> {
        let Some(Item::Function(function)) = self.function.map(|id| &finder.sources[id].item) else {
            let item = syn::parse_str(text)?;
            super::walk::item(&item, finder);
            self.note_initialiser(&item, finder);
            return Ok(());
        };
        let body_start = function.landmarks[1] - self.bytes.start;
        // Blanks keep the offsets.
        let body = syn::parse_str::<syn::ExprBlock>(&(" ".repeat(body_start) + &text[body_start..]))?;
        let signature = syn::parse_str::<syn::Signature>(&text[..body_start]).ok();
        if signature.is_none() {
            let reason = format!("`{}` has no mutants of its whole body: ctxcov cannot read its signature", self.name);
            finder.found.notes.push((Spot { file: self.file, offset: self.bytes.start }, reason));
        }
        super::walk::function(signature.as_ref(), &body, finder);
        Ok(())
    }
}

fn is_passed_over_by_cargo_mutants(sources: &Sources, id: DeclarationId) -> bool {
    let (tokens, outline) = (&sources[id.file].tokens, &sources[id.file].outline);
    outline.declarations_at(sources.keyword(id).offset).map(|index| &outline.declarations[index]).any(|declaration| {
        match &declaration.item {
            Item::Function(_) => {
                let is_unsafe = (1..=3).any(|back| {
                    tokens.at(declaration.keyword.wrapping_sub(back)) == "unsafe"
                        && tokens.start(declaration.keyword - back) >= declaration.bytes.start
                });
                let is_method = declaration
                    .parent
                    .is_some_and(|parent| !matches!(outline.declarations[parent].item, Item::Function(_)));
                is_unsafe || is_method && declaration.name.known() == Some("new")
            }
            Item::Impl { implemented, .. } => implemented.as_ref().and_then(source::Name::known) == Some("Default"),
            _ => false,
        }
    })
}
