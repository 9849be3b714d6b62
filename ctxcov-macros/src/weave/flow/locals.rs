//! Which local a name means, and where the values of each local come from.
//!
//! A local is *followed* if its value can change only by assignments that are woven. It then has a *tag*: a hidden
//! variable that holds the id of the constructor that made its value, or 0.

use super::points::ProgramPoint;
use crate::weave::sites::Slot;
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::Pat;
use syn::visit_mut::{self, VisitMut};

/// Locals are numbered in the order of their bindings.
#[derive(Clone, Copy)]
pub struct LocalId(usize);

/// Where a value may come from.
#[derive(Clone)]
pub enum Source {
    Constructor(Slot),
    /// A function, by the path that names it. A method of `self` has the path `Self::method`.
    Call(String),
    /// The value that a local has at a given point.
    Local(LocalId, ProgramPoint),
}

#[derive(Clone)]
pub struct FollowedLocal {
    pub id: LocalId,
    pub tag: Ident,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mutability {
    Mutable,
    Immutable,
}

#[derive(Default)]
pub struct Locals {
    all: Vec<Local>,
    /// Innermost last.
    pub in_scope: Vec<LocalId>,
    /// How many closures and `async` blocks enclose the code being walked.
    pub closure_depth: usize,
    pub point: ProgramPoint,
    /// For each local, whether to follow it. `None` in the trial pass, which follows all that it can.
    to_follow: Option<Vec<bool>>,
}

struct Local {
    name: String,
    closure_depth: usize,
    mutability: Mutability,
    tag: Option<Ident>,
    /// The sources found so far for the assignment that is being walked.
    pending_sources: Vec<Source>,
    /// The local's assignments in source order. The first is its `let`.
    assignments: Vec<Assignment>,
    /// Whether its value goes to a receiver, or is returned.
    is_read: bool,
    may_change_unseen: bool,
}

struct Assignment {
    point: ProgramPoint,
    sources: Vec<Source>,
}

impl Local {
    fn is_worth_following(&self) -> bool {
        let has_source = self.assignments.iter().any(|assignment| !assignment.sources.is_empty());
        self.is_read && has_source && !self.may_change_unseen
    }
}

impl Locals {
    /// The state for the final pass. It follows only the locals that this trial pass found worth following.
    pub fn for_final_pass(self) -> Self {
        Self { to_follow: Some(self.all.iter().map(Local::is_worth_following).collect()), ..Self::default() }
    }

    /// Whether to follow the local that is declared next.
    pub fn should_follow_next(&self) -> bool {
        self.to_follow.as_ref().is_none_or(|to_follow| to_follow.get(self.all.len()) == Some(&true))
    }

    /// Numbers a local. The caller adds it to `in_scope` only after the initialiser, since in `let a = a + 1` the
    /// second `a` is an older local.
    pub fn declare(&mut self, name: &Ident, mutability: Mutability, tag: Option<Ident>) -> LocalId {
        self.all.push(Local {
            name: name.to_string(),
            closure_depth: self.closure_depth,
            mutability,
            tag,
            pending_sources: Vec::new(),
            assignments: Vec::new(),
            is_read: false,
            may_change_unseen: false,
        });
        LocalId(self.all.len() - 1)
    }

    /// Brings the names of a pattern into scope. They are not followed.
    pub fn bind_pattern(&mut self, pattern: &mut Pat) {
        PatternBinder(self).visit_pat_mut(pattern);
    }

    /// Brings a name into scope. It is not followed.
    pub fn bind_name(&mut self, name: &Ident) {
        let local = self.declare(name, Mutability::Immutable, None);
        self.in_scope.push(local);
    }

    pub fn is_in_scope(&self, name: &Ident) -> bool {
        self.find(name).is_some()
    }

    /// The followed local that `name` means. `None` also for a local outside the current closure, since naming its tag
    /// would add a capture.
    pub fn followed(&self, name: &Ident) -> Option<FollowedLocal> {
        let id = self.find(name)?;
        let local = self.get(id);
        let tag = local.tag.clone().filter(|_| local.closure_depth == self.closure_depth)?;
        Some(FollowedLocal { id, tag })
    }

    /// The constructors and calls that `source` stands for. For a local, those of each assignment that may reach it.
    pub fn resolve(&self, source: &Source) -> Vec<Source> {
        let Source::Local(id, read) = source else { return vec![source.clone()] };
        let assignments = &self.get(*id).assignments;
        // The last assignment that always runs before the read overwrites all earlier ones.
        let barrier = assignments.iter().map(|assignment| &assignment.point).rfind(|point| point.dominates(read));
        let may_reach = |point: &ProgramPoint| barrier.is_none_or(|barrier| point.may_reach(read, barrier));
        let reaching = assignments.iter().filter(|assignment| may_reach(&assignment.point));
        reaching.flat_map(|assignment| &assignment.sources).cloned().collect()
    }

    pub fn add_source(&mut self, id: LocalId, source: Source) {
        self.get_mut(id).pending_sources.push(source);
    }

    /// Records an assignment, with the sources added since the last one.
    pub fn finish_assignment(&mut self, id: LocalId) {
        let point = self.point.advance();
        let local = self.get_mut(id);
        let sources = std::mem::take(&mut local.pending_sources);
        local.assignments.push(Assignment { point, sources });
    }

    /// Records that the local's value is used here, and returns that value as a source.
    pub fn read(&mut self, id: LocalId) -> Source {
        self.get_mut(id).is_read = true;
        Source::Local(id, self.point.advance())
    }

    /// Stops following the local `name` if it is `mut`. Call this where it may be borrowed mutably.
    pub fn stop_following_if_mutable(&mut self, name: &Ident) {
        if let Some(id) = self.find(name) {
            let local = self.get_mut(id);
            local.may_change_unseen |= local.mutability == Mutability::Mutable;
        }
    }

    /// Stops following each `mut` local that `tokens` name. This is for code that is not walked and may change them.
    pub fn stop_following_mutable_in(&mut self, tokens: TokenStream) {
        visit_names(tokens, &mut |name| self.stop_following_if_mutable(name));
    }

    /// Stops following each local that `tokens` name. This is for code that is not walked and may change, shadow or
    /// initialise them.
    pub fn stop_following_all_in(&mut self, tokens: TokenStream) {
        visit_names(tokens, &mut |name| {
            if let Some(id) = self.find(name) {
                self.get_mut(id).may_change_unseen = true;
            }
        });
    }

    fn find(&self, name: &Ident) -> Option<LocalId> {
        self.in_scope.iter().rev().copied().find(|id| *name == self.get(*id).name)
    }

    fn get(&self, LocalId(index): LocalId) -> &Local {
        &self.all[index]
    }

    fn get_mut(&mut self, LocalId(index): LocalId) -> &mut Local {
        &mut self.all[index]
    }
}

fn visit_names(tokens: TokenStream, visit: &mut dyn FnMut(&Ident)) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => visit_names(group.stream(), visit),
            TokenTree::Ident(name) => visit(&name),
            _ => {}
        }
    }
}

struct PatternBinder<'a>(&'a mut Locals);

impl VisitMut for PatternBinder<'_> {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        // A capitalised name is taken for a variant or constant, such as `None`.
        if !pattern.ident.to_string().starts_with(char::is_uppercase) {
            self.0.bind_name(&pattern.ident);
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    // A guard is walked on its own.
    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}
