//! Takes the operators' patches, and works out which expression a switch for each must enclose.

use super::operators::{Node, Operator, Tier};
use super::pieces::{Piece, readable};
use super::{Carrier, Found, Mutant, Selection, Turn, Wrapping};
use crate::source::{self, Item, Macros, Sources};
use std::ops::Range;
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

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
    operator: Option<&'static Operator>,
}

/// An expression, and how it stands in the one around it.
#[derive(Clone, Copy)]
pub struct Step<'ast> {
    pub expression: &'ast Expr,
    pub position: Position,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// A whole statement or arm, at whose end its temporaries are dropped.
    Whole,
    /// A condition, initialiser or the like, at whose end they are dropped too.
    Scope,
    /// Its temporaries live through the `match`, `if let` or `for`.
    Scrutinee,
    Else,
    Inner,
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
        let carrier = match self.fixed_carrier.clone() {
            _ if carrier == Carrier::Unparsable => carrier,
            _ if !self.may_edit => Carrier::None,
            Some(fixed) => fixed,
            None if self.is_constant => Carrier::None,
            None => carrier,
        };
        let mut mutant = Mutant {
            id: self.family(operator, &bytes, &replacement, is_body),
            file: self.piece.file,
            bytes,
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

    /// A switch at exactly the last step of `path`.
    pub fn exactly(&self, path: &[Step]) -> Carrier {
        let Some(step) = path.last() else { return Carrier::None };
        let bytes = self.bytes_without_attributes(step.expression);
        let wrapping = match step.position {
            Position::Whole => Wrapping::Nothing,
            Position::Else => Wrapping::Braces,
            _ => Wrapping::Parentheses,
        };
        Carrier::Expression { start: bytes.start, end: bytes.end, wrapping }
    }

    /// A switch at the last step of `path`, or as far above it as keeps the original's meaning.
    pub fn around(&self, path: &[Step]) -> Carrier {
        let mut path = path;
        // A literal takes its type from a cast, and `&` makes a constant `'static`. Neither looks into a `match`.
        let is_constant_part = |step: &&Step| {
            matches!(
                step.expression,
                Expr::Paren(_) | Expr::Array(_) | Expr::Tuple(_) | Expr::Unary(_) | Expr::Binary(_) | Expr::Cast(_)
            )
        };
        let inner = |path: &[Step]| {
            path.iter().rev().take_while(|step| step.position == Position::Inner).count().min(path.len() - 1)
        };
        let parts = path.iter().rev().skip(1).take(inner(path)).take_while(is_constant_part).count();
        if parts < inner(path) && matches!(path[path.len() - 2 - parts].expression, Expr::Reference(_)) {
            path = &path[..path.len() - 1 - parts];
        }
        let takes_type = |step: &&Step| matches!(step.expression, Expr::Paren(_) | Expr::Unary(_) | Expr::Cast(_));
        let parents: Vec<_> = path.iter().rev().skip(1).take(inner(path)).take_while(takes_type).collect();
        path = &path[..path.len()
            - parents.iter().position(|step| matches!(step.expression, Expr::Cast(_))).map_or(0, |cast| cast + 1)];

        // An arm drops its temporaries early, so the switch goes where they would be dropped anyway.
        let scope = &path[..path.len() - inner(path)];
        let may_widen = scope
            .last()
            .is_some_and(|step| step.position != Position::Scrutinee && !Contents::of(step.expression).has_closure);
        self.exactly(if may_widen && path.last().is_some_and(|step| Contents::of(step.expression).has_temporary) {
            scope
        } else {
            path
        })
    }

    /// A switch for a patch that changes the type of the last step, around all that the new type passes through.
    pub fn around_its_use(&self, path: &[Step]) -> Carrier {
        let mut end = path.iter().rposition(|step| step.position != Position::Inner).map_or(1, |index| index + 1);
        if end >= 2
            && path[end - 1].position == Position::Scrutinee
            && matches!(path[end - 2].expression, Expr::ForLoop(_))
        {
            end -= 1;
        }
        self.exactly(&path[..end])
    }
}

#[derive(Default)]
struct Contents {
    /// A value that is made and then only borrowed.
    has_temporary: bool,
    /// Two copies of it would have two types.
    has_closure: bool,
}

impl Contents {
    fn of(expression: &Expr) -> Self {
        let mut contents = Self::default();
        contents.visit_expr(expression);
        contents
    }
}

impl Visit<'_> for Contents {
    fn visit_expr(&mut self, expression: &Expr) {
        let borrowed = match expression {
            Expr::Closure(_) | Expr::Async(_) => return self.has_closure = true,
            Expr::MethodCall(call) => Some(&call.receiver),
            Expr::Field(field) => Some(&field.base),
            Expr::Index(index) => Some(&index.expr),
            Expr::Reference(reference) => Some(&reference.expr),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => Some(expr),
            _ => None,
        };
        self.has_temporary |= borrowed.is_some_and(|inner| {
            matches!(
                **inner,
                Expr::Call(_) | Expr::MethodCall(_) | Expr::Struct(_) | Expr::Macro(_) | Expr::Try(_) | Expr::Await(_)
            )
        });
        visit::visit_expr(self, expression);
    }
}
