//! Shows the syntax to the operators, and makes mutants of their patches.

use super::captures::Captures;
use super::operators::{Node, Operator, Tier};
use super::pieces::{Piece, readable};
use super::{Carrier, Found, Mutant, Selection, Turn};
use crate::source::{self, Item, Macros, Sources};
use std::ops::Range;
use syn::Expr;
use syn::spanned::Spanned;

pub struct Finder<'a> {
    pub sources: &'a Sources,
    pub macros: &'a Macros<'a>,
    pub selection: &'a Selection,
    pub piece: &'a Piece,
    pub found: Found,
    /// Whether this is code that cargo-mutants passes over.
    pub is_further: bool,
    /// Whether this is a capacity hint, which gets only the mutants that cargo-mutants makes.
    pub is_hint: bool,
    /// Whether the compiler evaluates this code.
    pub is_constant: bool,
    /// False where a macro would turn a switch into text.
    pub may_edit: bool,
    /// The one carrier for all in a constant, or in a macro call whose grammar is unknown.
    pub fixed_carrier: Option<Carrier>,
    /// In the arguments of a macro call, the carrier around the statement that the call is in.
    pub outer_scope: Option<Carrier>,
    /// The closures and `async` blocks around the code, that may own what they capture.
    pub closures: Vec<Captures>,
    operator: Option<&'static Operator>,
}

impl<'a> Finder<'a> {
    pub fn new(sources: &'a Sources, macros: &'a Macros<'a>, selection: &'a Selection, piece: &'a Piece) -> Self {
        let (found, is_constant) = (Found::default(), piece.function.is_none());
        Self {
            sources,
            macros,
            selection,
            piece,
            found,
            is_further: false,
            is_hint: false,
            is_constant,
            may_edit: true,
            fixed_carrier: None,
            outer_scope: None,
            closures: Vec::new(),
            operator: None,
        }
    }

    /// Shows a node to each selected operator.
    pub fn offer(&mut self, node: Node) {
        for operator in self.selection.operators.iter().copied() {
            let is_wanted = (!self.is_further || self.selection.goes_further)
                && (!self.is_hint || operator.tier == Tier::Shared && !self.is_further);
            if is_wanted {
                self.operator = Some(operator);
                (operator.find)(node, self);
            }
        }
    }

    pub fn bytes(&self, node: &impl Spanned) -> Range<usize> {
        let range = node.span().byte_range();
        self.piece.bytes.start + range.start..self.piece.bytes.start + range.end
    }

    pub fn bytes_without_attributes(&self, node: &impl Spanned) -> Range<usize> {
        let (bytes, tokens) = (self.bytes(node), &self.sources[self.piece.file].tokens);
        tokens.start(source::after_attributes(tokens, tokens.index_at(bytes.start)))..bytes.end
    }

    pub fn text(&self, bytes: Range<usize>) -> &'a str {
        &self.sources[self.piece.file].tokens.text.as_str()[bytes]
    }

    pub fn count_turns_at(&mut self, turn: Turn) {
        if self.may_edit && !self.is_constant && self.fixed_carrier.is_none() {
            self.found.turns.entry(self.piece.file).or_default().push(turn);
        }
    }

    /// Adds a mutant of the operator that is at work.
    pub fn patch(&mut self, bytes: Range<usize>, replacement: impl Into<String>, carrier: Carrier) {
        let (Some(operator), replacement) = (self.operator, replacement.into()) else { return };
        let is_body = carrier == Carrier::Body;
        let tokens = &self.sources[self.piece.file].tokens;
        let anchor = if operator.name == "body" { tokens.start(tokens.index_at(bytes.start) - 1) } else { bytes.start };
        let changes_a_capture =
            self.closures.iter().any(|closure| closure.loses_a_capture(tokens, &bytes, &replacement));
        let carrier = match self.fixed_carrier.clone() {
            _ if carrier == Carrier::Unparsable => carrier,
            _ if !self.may_edit || changes_a_capture => Carrier::None,
            Some(fixed) => fixed,
            None if self.is_constant => Carrier::None,
            None => carrier,
        };
        let mut mutant = Mutant {
            id: self.family(operator, &bytes, &replacement, is_body),
            file: self.piece.file,
            bytes,
            anchor,
            replacement,
            operator,
            item: self.piece.name.clone(),
            function: self.piece.function,
            carrier,
            acts_at_compile_time: self.is_constant,
        };
        // One syntax error would hide all other errors in its file, for a round of the build.
        if let Carrier::Expression { start, end, .. } | Carrier::Constant { start, end, .. } = mutant.carrier
            && syn::parse_str::<Expr>(&readable(&mutant.patched(self.text(0..end), start..end))).is_err()
        {
            mutant.carrier = Carrier::Unparsable;
        }
        self.found.mutants.push(mutant);
    }

    /// The id, but for the count that tells like mutants apart.
    fn family(&self, operator: &Operator, bytes: &Range<usize>, replacement: &str, is_body: bool) -> String {
        let (file, start) = (&self.sources[self.piece.file], self.piece.bytes.start);
        let implemented =
            file.outline.declarations_at(start).find_map(|index| match &file.outline.declarations[index].item {
                Item::Impl { implemented, .. } => implemented.as_ref()?.known(),
                _ => None,
            });
        // The words on each side tell one `+` from the next. rustfmt changes no word.
        let (first, after) = (file.tokens.index_at(bytes.start), file.tokens.index_at(bytes.end));
        let is_wordy = |index: &usize| {
            file.tokens.at(*index).starts_with(|first: char| first.is_alphanumeric() || "_\"".contains(first))
        };
        let in_piece = |index: &usize| self.piece.bytes.contains(&file.tokens.start(*index));
        let before = (0..first).rev().take_while(in_piece).find(is_wordy);
        let from_here = (first..).take_while(in_piece).filter(is_wordy).take(if after - first > 2 { 3 } else { 1 });
        let words: Vec<_> =
            before.into_iter().chain(from_here).filter(|_| !is_body).map(|index| file.tokens.at(index)).collect();
        let module = self.sources.module_at(source::Spot { file: self.piece.file, offset: start }).join("::");
        let replacement: String = replacement
            .chars()
            .filter(|character| !character.is_whitespace() && !",{}".contains(*character))
            .take(60)
            .collect();
        let (name, implemented) = (&self.piece.name, implemented.unwrap_or_default());
        format!(
            "{:016x}",
            crate::files::digest(&format!(
                "{module} {implemented} {name} {} {} {replacement}",
                operator.name,
                words.join(" ")
            ))
        )
    }
}
