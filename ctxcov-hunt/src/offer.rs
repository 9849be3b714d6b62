//! Decides what to do with an object that a method has offered: to note it, to search it, or to repeat a trial on it.

use crate::laws::comparison;
use crate::marker::Written;
use crate::visitor::{Mode, Target, Visitor};
use crate::{guarded, isolation};
use ctxcov_protocol::hunt::{ORDERS_VARIABLE, Orders};
use ctxcov_protocol::wire::Wire;
use ctxcov_runtime::hunting::{self, MuteGuard};
use ctxcov_runtime::map::Fact;
use ctxcov_runtime::probes::Frame;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

/// So many offers of a type are all taken. Ever fewer of the later ones are, so that a property test comes to its end.
const FIRST_OFFERS: u64 = 8;
const LAST_OFFER: u64 = 4096;
/// Each comparison that a test makes is likely to be a new case, and is quick to check.
const FIRST_PAIRS: u64 = 40;

// The ids of a type's counters. Those of its methods start with the method's key, which is never zero.
const ALL_OFFERS: [u64; 2] = [0, 0];
const PAIR_OFFERS: [u64; 2] = [0, 1];
const USER_THREAD: [u64; 2] = [0, 2];

pub struct Offer<'a> {
    pub type_name: &'static str,
    pub written: &'a Written,
    pub kind: Kind,
    pub visit: &'a dyn Fn(&mut Visitor),
    /// Keeps clones of the offered values, to compare later ones with.
    pub keep: &'a dyn Fn(),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Single,
    Pair,
}

/// What has been counted of a type's offers, this one included.
struct Counts {
    all: u64,
    /// Those from this method in this state.
    here: u64,
    /// `None` unless this offer is of a pair.
    pairs: Option<u64>,
}

impl Offer<'_> {
    #[inline(never)]
    pub fn consider(&self, frame: Frame) {
        let Some((function, contexts)) = frame.row() else { return };
        let here = self.count([function, contexts.state]);
        // While a thread unwinds, its objects may be broken, and a second panic would abort.
        if std::thread::panicking() {
            return;
        }
        match orders() {
            Some(orders) => self.follow(orders, here, contexts.state),
            None if here == 1 => self.survey(contexts.state, &mut record_as_fact),
            None => {}
        }
    }

    fn count(&self, ids: [u64; 2]) -> u64 {
        hunting::counter(self.type_name, ids).map_or(0, |counter| counter.fetch_add(1, Relaxed) + 1)
    }

    /// Whether the type has been offered on another thread too.
    fn is_shared_between_threads(&self) -> bool {
        const SEVERAL: u64 = 1;
        thread_local!(static OWN_BYTE: u8 = const { 0 });
        // `std::thread::current` may allocate, so a thread is known by an address.
        let thread = OWN_BYTE.with(|byte| std::ptr::from_ref(byte).addr() as u64);
        let Some(user) = hunting::counter(self.type_name, USER_THREAD) else { return false };
        let is_shared = user.compare_exchange(0, thread, Relaxed, Relaxed).is_err_and(|earlier| earlier != thread);
        if is_shared {
            user.store(SEVERAL, Relaxed);
        }
        is_shared
    }

    /// Lists what could be tried, and calls none of the user's code.
    fn survey(&self, state: u64, found: &mut dyn FnMut(Target)) {
        (self.visit)(&mut Visitor::new(Mode::Survey(found), state));
    }

    fn follow(&self, orders: &'static Orders, here: u64, state: u64) {
        let pairs = (self.kind == Kind::Pair).then(|| self.count(PAIR_OFFERS));
        let counts = Counts { all: self.count(ALL_OFFERS), here, pairs };
        let is_shared = self.is_shared_between_threads();
        if !counts.is_sampled() {
            return;
        }
        let Some(_muted) = MuteGuard::new() else { return };
        let mut is_wanted = false;
        self.survey(state, &mut |target| is_wanted |= target.is_in(orders));
        if !is_wanted {
            return;
        }

        let visit = || {
            let mode = Mode::Try { orders, type_name: self.type_name, offer: counts.all, is_shared };
            (self.visit)(&mut Visitor::new(mode, state));
        };
        match &orders.repeat {
            None => search_alone(orders, &visit),
            Some(repeat) if repeat.trial.type_name == self.type_name && repeat.trial.offer == counts.all => visit(),
            Some(_) => {}
        }
        if self.written.ids(comparison::TRAITS).any(|id| orders.impls.contains(&id)) {
            guarded::run(&mut || (self.keep)()).ok();
        }
    }
}

impl Counts {
    fn is_sampled(&self) -> bool {
        // 12, 16, 24, 32, 48 and so on.
        let is_milestone = self.all <= LAST_OFFER && self.all >> self.all.trailing_zeros().min(63) <= 3;
        self.all <= FIRST_OFFERS
            || is_milestone
            || self.here == 1
            || self.pairs.is_some_and(|pairs| pairs <= FIRST_PAIRS)
    }
}

fn record_as_fact(target: Target) {
    match target {
        Target::Impl(id) => hunting::record(Fact::HuntableImpl, [id.0, 0]),
        Target::Pairing(pairing) => hunting::record(Fact::HuntablePairing, [pairing.method.0, pairing.context]),
    }
}

/// The trials of a process share one mailbox, so its threads take turns.
fn search_alone(orders: &Orders, visit: &dyn Fn()) {
    static SEARCHING: Mutex<()> = Mutex::new(());
    let _searching = SEARCHING.lock();
    isolation::supervise(&orders.filter, visit);
}

/// `None` in the run that measures coverage.
fn orders() -> Option<&'static Orders> {
    static ORDERS: OnceLock<Option<Orders>> = OnceLock::new();
    let read = || {
        // Reading allocates, and the methods of the user's allocator must not come back here.
        let _muted = MuteGuard::new();
        let text = std::fs::read_to_string(std::env::var_os(ORDERS_VARIABLE)?).ok()?;
        Orders::decode(&text).ok()
    };
    ORDERS.get_or_init(read).as_ref()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_offers_are_sampled_and_then_ever_fewer() {
        let sampled: Vec<_> =
            (1..100_000).filter(|all| Counts { all: *all, here: 2, pairs: None }.is_sampled()).collect();
        assert_eq!(sampled[..13], [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48]);
        assert_eq!((sampled.len(), sampled.last()), (26, Some(&4096)));
    }

    #[test]
    fn a_late_offer_is_sampled_if_it_is_a_methods_first_or_an_early_pair() {
        assert!(Counts { all: 9999, here: 1, pairs: None }.is_sampled());
        assert!(Counts { all: 9999, here: 2, pairs: Some(40) }.is_sampled());
        assert!(!Counts { all: 9999, here: 2, pairs: Some(41) }.is_sampled());
    }
}
