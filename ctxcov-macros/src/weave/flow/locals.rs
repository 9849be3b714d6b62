//! Which local a name means, and which locals keep the variant that they were given.

use super::{Moment, Source};
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::Pat;
use syn::visit_mut::{self, VisitMut};

#[derive(Default)]
pub struct Locals {
    /// In the order of their bindings.
    all: Vec<Local>,
    /// Innermost last.
    pub in_scope: Vec<usize>,
    /// How many closures and `async` blocks are around.
    pub nesting: usize,
    pub now: Moment,
    /// For each, whether it is followed. Until that is known, all that may be are.
    followed: Option<Vec<bool>>,
}

struct Local {
    name: String,
    nesting: usize,
    is_mutable: bool,
    /// Holds the origin of its value.
    tag: Option<Ident>,
    /// Those of the assignment that is being walked.
    sources: Vec<Source>,
    /// Its `let` is the first.
    assignments: Vec<(Moment, Vec<Source>)>,
    is_received: bool,
    is_lost: bool,
}

impl Locals {
    /// Starts again, knowing which are worth following.
    pub fn settled(self) -> Self {
        let has_source = |local: &Local| local.assignments.iter().any(|(_, sources)| !sources.is_empty());
        let followed = self.all.iter().map(|local| local.is_received && !local.is_lost && has_source(local));
        Self { followed: Some(followed.collect()), ..Self::default() }
    }

    pub fn is_next_followed(&self) -> bool {
        self.followed.as_ref().is_none_or(|followed| followed.get(self.all.len()) == Some(&true))
    }

    /// Gives a local its number. It comes into scope when that is put in `in_scope`.
    pub fn declare(&mut self, name: &Ident, is_mutable: bool, tag: Option<Ident>) -> usize {
        let (name, nesting) = (name.to_string(), self.nesting);
        self.all.push(Local {
            name,
            nesting,
            is_mutable,
            tag,
            sources: Vec::new(),
            assignments: Vec::new(),
            is_received: false,
            is_lost: false,
        });
        self.all.len() - 1
    }

    /// Brings in the names of a pattern, which are not followed.
    pub fn bind(&mut self, pattern: &mut Pat) {
        Bindings(self).visit_pat_mut(pattern);
    }

    pub fn bind_name(&mut self, name: &Ident) {
        let local = self.declare(name, false, None);
        self.in_scope.push(local);
    }

    pub fn find(&self, name: &Ident) -> Option<usize> {
        self.in_scope.iter().rev().copied().find(|local| *name == self.all[*local].name)
    }

    /// A closure that named the tag of a local around it would capture one thing more.
    pub fn followed(&self, name: &Ident) -> Option<(usize, Ident)> {
        let local = self.find(name).filter(|local| self.all[*local].nesting == self.nesting)?;
        Some((local, self.all[local].tag.clone()?))
    }

    /// Where the value that a local has at some moment may have come from.
    pub fn sources_at(&self, local: usize, moment: &Moment) -> Vec<Source> {
        let assignments = &self.all[local].assignments;
        let barrier = assignments.iter().map(|(made, _)| made).rfind(|made| made.always_precedes(moment));
        let seen =
            assignments.iter().filter(|(made, _)| barrier.is_none_or(|barrier| made.may_lead_to(moment, barrier)));
        seen.flat_map(|(_, sources)| sources).cloned().collect()
    }

    pub fn add_source(&mut self, local: usize, source: Source) {
        self.all[local].sources.push(source);
    }

    /// Ends an assignment, which has the sources added since the last one.
    pub fn note_assignment(&mut self, local: usize) {
        let Local { sources, assignments, .. } = &mut self.all[local];
        assignments.push((self.now.advance(), std::mem::take(sources)));
    }

    pub fn received(&mut self, local: usize) -> Source {
        self.all[local].is_received = true;
        Source::Local(local, self.now.advance())
    }

    /// Gives up on a local that something may have borrowed mutably.
    pub fn lose_if_mutable(&mut self, name: &Ident) {
        self.find(name).into_iter().for_each(|local| self.all[local].is_lost |= self.all[local].is_mutable);
    }

    /// Gives up on the locals in code that is not read. Where it `may_bind`, also on those that cannot change.
    pub fn lose_all_in(&mut self, tokens: TokenStream, may_bind: bool) {
        for token in tokens {
            match token {
                TokenTree::Group(inner) => self.lose_all_in(inner.stream(), may_bind),
                TokenTree::Ident(name) if may_bind => {
                    self.find(&name).into_iter().for_each(|local| self.all[local].is_lost = true)
                }
                TokenTree::Ident(name) => self.lose_if_mutable(&name),
                _ => {}
            }
        }
    }
}

struct Bindings<'a>(&'a mut Locals);

impl VisitMut for Bindings<'_> {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        if !pattern.ident.to_string().starts_with(char::is_uppercase) {
            self.0.bind_name(&pattern.ident);
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}
