//! Notes the calls of one script, and the laws that their answers break.

use crate::activity;
use crate::marker::Written;
use ctxcov_protocol::hunt::{Breach, Panic};
use ctxcov_protocol::ids::ImplId;
use ctxcov_protocol::standard_traits::StandardTrait;
use ctxcov_runtime::hunting;

/// A call that hits more probes than this has run away. Draining the whole object was allowed a hundredth of it.
pub const MAX_TURNS_IN_A_CALL: u64 = 20_000_000;

/// A rule that the standard library's documentation states for a trait.
pub struct Law {
    /// Part of a finding's id, so it must not change.
    pub name: &'static str,
    pub rule: &'static str,
    /// The traits whose impls may be at fault, the likeliest first.
    pub traits: &'static [StandardTrait],
}

/// A call that is about to be made.
pub struct Check {
    pub law: &'static Law,
    pub method: &'static str,
    /// As the report shows it, such as `nth(2)`.
    pub call: String,
    pub effect: Effect,
    pub expected: String,
}

/// What a call does to the object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Nothing that a later call could notice, so a report lists the call only if its own answer is wrong.
    Looks,
    /// What the reference was made by, so the call is never to blame for a later answer.
    Advances,
    /// It changes the object in a way of its own.
    Moves,
}

/// The script cannot go on: a law is broken, or no law says what comes next.
pub struct Stopped;

pub type Checked = Result<(), Stopped>;

pub struct Log<'a> {
    written: &'a Written,
    blamed_methods: &'a [String],
    /// Is given, before each call, the breach that a crash in that call would be.
    pub before_call: Option<&'a dyn Fn(Breach)>,
    /// Each call with the number of times that it was made in a row.
    calls: Vec<(String, usize)>,
    last_mover: Option<&'static str>,
    pending: Option<Check>,
    pub tried: Vec<ImplId>,
    pub breaches: Vec<Breach>,
}

impl<'a> Log<'a> {
    pub fn new(written: &'a Written, blamed_methods: &'a [String]) -> Self {
        Self {
            written,
            blamed_methods,
            before_call: None,
            calls: Vec::new(),
            last_mover: None,
            pending: None,
            tried: Vec::new(),
            breaches: Vec::new(),
        }
    }

    /// Whether an earlier script has shown this method to be wrong, so that calling it would only show that again.
    pub fn is_blamed(&self, method: &str) -> bool {
        self.blamed_methods.iter().any(|blamed| blamed == method)
    }

    /// Counts a law as tried. Gives false if the type's impls for it are all derived, so that any fault is a field's.
    pub fn tries(&mut self, law: &Law) -> bool {
        let mut has_any = false;
        for id in self.written.ids(law.traits) {
            has_any = true;
            if !self.tried.contains(&id) {
                self.tried.push(id);
            }
        }
        has_any
    }

    /// Announces a call that must return. [`Self::finish`] judges its answer.
    pub fn start(&mut self, check: Check) {
        self.tries(check.law);
        if let Some(before_call) = self.before_call {
            before_call(Breach { is_crash: true, ..self.breach_of(&check, "a crash".to_owned()) });
        }
        self.pending = Some(check);
        hunting::limit_turns(MAX_TURNS_IN_A_CALL);
    }

    /// `wrong_answer` is what the announced call gave, if that breaks the law.
    pub fn finish(&mut self, wrong_answer: Option<String>) -> Checked {
        let Some(check) = self.pending.take() else { return Err(Stopped) };
        if let Some(mut got) = wrong_answer {
            // Long items are shown by their start.
            if got == check.expected {
                got.push_str(", which differs in a part that is not shown");
            }
            self.breaches.push(self.breach_of(&check, got));
            return Err(Stopped);
        }
        if check.effect == Effect::Moves {
            self.last_mover = Some(check.method);
        }
        if check.effect != Effect::Looks {
            self.note(check.call);
        }
        Ok(())
    }

    /// The announced call panicked, which breaks its law.
    pub fn finish_with_panic(&mut self, panic: Panic) {
        if let Some(check) = self.pending.take() {
            let breach = self.breach_of(&check, panic.describe());
            self.breaches.push(Breach { panic: Some(panic), ..breach });
        }
    }

    /// Notes a call that no law constrains.
    pub fn note(&mut self, call: String) {
        match self.calls.last_mut() {
            Some((last, repeats)) if *last == call => *repeats += 1,
            _ => self.calls.push((call, 1)),
        }
    }

    /// Adds a breach by values that no call has changed.
    pub fn add_breach(&mut self, check: &Check, values: Vec<String>, got: String) {
        self.breaches.push(Breach { values, ..self.breach_of(check, got) });
    }

    fn breach_of(&self, check: &Check, got: String) -> Breach {
        let show = |(call, repeats): &(String, usize)| {
            if *repeats == 1 { call.clone() } else { format!("{call} × {repeats}") }
        };
        let culprit = self.last_mover.filter(|_| check.effect != Effect::Moves).unwrap_or(check.method);
        Breach {
            law: check.law.name.to_owned(),
            rule: check.law.rule.to_owned(),
            impls: self.written.ids(check.law.traits).collect(),
            // The call that made the reference cannot be the one that disagrees with it.
            method: if check.effect == Effect::Advances { culprit } else { check.method }.to_owned(),
            culprit: culprit.to_owned(),
            values: Vec::new(),
            calls: self.calls.iter().map(show).chain([check.call.clone()]).collect(),
            expected: check.expected.clone(),
            got,
            is_crash: false,
            panic: None,
            entered_impls: activity::seen().impls(),
        }
    }
}
