//! Shows nodes to the selected operators, and makes mutants of their patches.

use super::captures::Captures;
use super::formulas::{SlotScope, Subject};
use super::ids;
use super::mutant::{Extent, Found, Mutant, Note, Turn};
use super::operator::{Input, Node, Operator, Patch, Preset};
use super::pieces::Piece;
use super::placement::{Ancestry, Step};
use super::selection::Selection;
use super::switch_site::SwitchSite;
use super::syntax::{Code, mask_metavariables};
use crate::source::{Location, Macros, Sources};
use std::cell::LazyCell;

/// Collects the mutants of one piece. The fields after `found` describe the code being walked; the walk updates them.
pub struct Finder<'a> {
    pub sources: &'a Sources,
    pub macros: &'a Macros<'a>,
    pub selection: &'a Selection,
    pub piece: &'a Piece,
    pub code: Code<'a>,
    pub found: Found,
    pub is_skipped_by_cargo_mutants: bool,
    /// Whether the code is in a call such as `reserve(n)`, which gets only the mutants that cargo-mutants makes.
    pub is_in_capacity_hint: bool,
    /// Whether the compiler evaluates this code.
    pub is_constant: bool,
    /// False where a macro would turn a switch into text, as `stringify!` does.
    pub may_edit: bool,
    /// The site that all mutants share in a constant, or in the call of a macro whose grammar is unknown.
    pub shared_site: Option<SwitchSite>,
    /// See [`Ancestry::macro_scope`].
    pub macro_scope: Option<SwitchSite>,
    /// The closures and `async` blocks around the code, if they may own what they capture.
    pub closures: Vec<Captures>,
    /// Where a formula in this code declares its slots.
    pub slot_scope: Option<SlotScope>,
    /// The site for a patch that no smaller switch can carry.
    pub fallback_site: SwitchSite,
}

impl<'a> Finder<'a> {
    pub fn new(sources: &'a Sources, macros: &'a Macros<'a>, selection: &'a Selection, piece: &'a Piece) -> Self {
        Self {
            sources,
            macros,
            selection,
            piece,
            code: Code {
                tokens: &sources[piece.file].tokens,
                piece_start: piece.bytes.start,
                acting_names: sources.acting_names(),
            },
            found: Found::default(),
            is_skipped_by_cargo_mutants: false,
            is_in_capacity_hint: false,
            is_constant: piece.function.is_none(),
            may_edit: true,
            shared_site: None,
            macro_scope: None,
            closures: Vec::new(),
            slot_scope: None,
            fallback_site: SwitchSite::None,
        }
    }

    pub fn ancestry<'s>(&'s self, steps: &'s [Step<'s>]) -> Ancestry<'s> {
        Ancestry { steps, code: self.code, macro_scope: self.macro_scope.as_ref() }
    }

    /// Shows a node to each operator that applies here. For an expression, `steps` end with the node itself.
    pub fn offer(&mut self, node: Node, steps: &[Step]) {
        let input = Input {
            node,
            code: self.code,
            ancestry: self.ancestry(steps),
            is_constant: self.is_constant,
            errors: &self.selection.errors,
        };
        let subject = LazyCell::new(|| {
            let scope = self.slot_scope.as_ref().filter(|_| self.may_hold_probes())?;
            Subject::of(node, input.ancestry, scope)
        });
        let mut mutants = Vec::new();
        for operator in self.selection.operators.iter().filter(|operator| self.applies(operator)) {
            for patch in (operator.find)(&input) {
                let comparable = subject.as_ref().and_then(|subject| subject.with_patch(&patch));
                let mutant = self.mutant(operator, node, patch);
                // Such a patch may change more than a value, such as when a captured variable is dropped.
                let is_body_copy = matches!(mutant.switch_site, SwitchSite::BodyCopy { .. });
                mutants.push(Mutant { comparable: comparable.filter(|_| !is_body_copy), ..mutant });
            }
        }
        drop(subject);
        self.found.mutants.append(&mut mutants);
    }

    fn may_hold_probes(&self) -> bool {
        self.may_edit && !self.is_constant && self.shared_site.is_none()
    }

    pub fn count_turns_at(&mut self, turn: Turn) {
        if self.may_hold_probes() {
            self.found.turns.entry(self.piece.file).or_default().push(turn);
        }
    }

    /// Tells the user that the code at `offset` lacks mutants.
    pub fn note(&mut self, offset: usize, extent: Extent, reason: String) {
        self.found.notes.push(Note { location: Location { file: self.piece.file, offset }, extent, reason });
    }

    fn applies(&self, operator: &Operator) -> bool {
        if self.is_in_capacity_hint {
            return operator.preset == Preset::CargoMutants && !self.is_skipped_by_cargo_mutants;
        }
        !self.is_skipped_by_cargo_mutants || self.selection.goes_beyond_cargo_mutants
    }

    fn mutant(&self, operator: &'static Operator, node: Node, patch: Patch) -> Mutant {
        let tokens = self.code.tokens;
        let anchor = match node {
            Node::Body(..) => tokens.start(tokens.index_at(patch.bytes.start) - 1),
            _ => patch.bytes.start,
        };
        let mut mutant = Mutant {
            id: ids::digest(self.sources, self.piece, operator, &patch),
            switch_site: self.site(&patch),
            file: self.piece.file,
            bytes: patch.bytes,
            anchor,
            replacement: patch.replacement,
            operator,
            item: self.piece.name.clone(),
            function: self.piece.function,
            acts_at_compile_time: self.is_constant,
            comparable: None,
        };
        // Catch a syntax error now: in the build it would hide all other errors in its file, and so cost a round.
        if self.has_unparsable_copy(&mutant) {
            mutant.switch_site = SwitchSite::Unparsable;
        }
        mutant
    }

    /// The site that the operator proposed, unless the code around the patch rules it out.
    fn site(&self, patch: &Patch) -> SwitchSite {
        if patch.site == SwitchSite::Unparsable {
            return SwitchSite::Unparsable;
        }
        let loses_capture =
            |closure: &Captures| closure.loses_a_capture(self.code.tokens, &patch.bytes, &patch.replacement);
        if !self.may_edit {
            return SwitchSite::None;
        }
        let site = match &self.shared_site {
            _ if self.closures.iter().any(loses_capture) => SwitchSite::None,
            Some(shared) => shared.clone(),
            None if self.is_constant => SwitchSite::None,
            None => patch.site.clone(),
        };
        if site == SwitchSite::None && !self.is_constant { self.fallback_site.clone() } else { site }
    }

    /// Whether the switch would hold a patched copy that is not an expression.
    fn has_unparsable_copy(&self, mutant: &Mutant) -> bool {
        let text = self.code.tokens.text.as_str();
        let copy = match mutant.switch_site {
            SwitchSite::Expression { start, end, .. } | SwitchSite::Constant { start, end, .. } => {
                mutant.patched(text, start..end)
            }
            SwitchSite::BodyCopy { start, end } => format!("{{ {} }}", mutant.patched(text, start..end)),
            _ => return false,
        };
        syn::parse_str::<syn::Expr>(&mask_metavariables(&copy)).is_err()
    }
}
