//! An iterator beside the items that it has yet to give.

use super::erased::{AnyIterator, Traits};
use super::fused::FUSED;
use crate::log::{Check, Checked, Effect, Law, Log, Stopped};
use ctxcov_protocol::hunt::{Item, Reference};
use std::panic::AssertUnwindSafe;

/// How many items of a list a report shows.
const MAX_SHOWN_ITEMS: usize = 8;

pub struct Walk<'a, 'l> {
    pub iterator: &'a mut dyn AnyIterator,
    pub traits: Traits,
    pub reference: &'a Reference,
    pub log: &'a mut Log<'l>,
    /// Unless the reference is complete, more items follow these.
    pub remaining: &'a [Item],
    /// The end at which a call has last given `None`.
    pub ended_at: Option<End>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Front,
    Back,
}

/// A call that takes one item from one end.
pub struct Take {
    pub law: &'static Law,
    pub method: &'static str,
    pub end: End,
    /// The argument of `nth` and `nth_back`.
    pub skipped: Option<usize>,
}

impl<'a, 'l> Walk<'a, 'l> {
    pub fn new(
        iterator: &'a mut dyn AnyIterator,
        traits: Traits,
        reference: &'a Reference,
        log: &'a mut Log<'l>,
    ) -> Self {
        Self { iterator, traits, reference, log, remaining: &reference.items, ended_at: None }
    }

    pub fn take(&mut self, take: Take, call: impl FnOnce(&mut dyn AnyIterator) -> Option<Item>) -> Checked {
        let Take { law, method, end, skipped } = take;
        let expected = self.remove(end, skipped.unwrap_or(0))?;
        let is_plain = skipped.is_none();
        self.log.start(Check {
            law: if self.ended_at.is_some() && self.traits.is_fused && is_plain { &FUSED } else { law },
            method,
            call: format!("{method}({})", skipped.map(show_count).unwrap_or_default()),
            effect: if is_plain && end == End::Front { Effect::Advances } else { Effect::Moves },
            expected: show_option(expected),
        });
        let got = call(self.iterator);
        self.log.finish((!are_same(expected, got.as_ref())).then(|| show_option(got.as_ref())))?;
        if expected.is_some() {
            return Ok(());
        }

        // After `None`, anything may follow. But the reference shows what `next` then does, and `nth` is its shorthand.
        self.ended_at = Some(end);
        let is_known = self.reference.stays_ended && !(is_plain && end == End::Back);
        if self.traits.is_fused || is_known { Ok(()) } else { Err(Stopped) }
    }

    /// Removes `skipped` items and one more from an end of those that remain, and gives the last of them.
    fn remove(&mut self, end: End, skipped: usize) -> Result<Option<&'a Item>, Stopped> {
        let remaining = self.remaining;
        let is_enough = skipped < remaining.len();
        if !self.reference.is_complete && (end == End::Back || !is_enough) {
            return Err(Stopped);
        }
        if !is_enough {
            self.remaining = &[];
            return Ok(None);
        }
        let index = if end == End::Front { skipped } else { remaining.len() - 1 - skipped };
        self.remaining = if end == End::Front { &remaining[index + 1..] } else { &remaining[..index] };
        Ok(Some(&remaining[index]))
    }

    /// Checks a call without arguments, which gives `None` if its answer is right and else the answer.
    pub fn ask(
        &mut self,
        law: &'static Law,
        method: &'static str,
        expected: String,
        wrong_answer: impl FnOnce(&mut dyn AnyIterator) -> Option<String>,
    ) -> Checked {
        self.log.start(Check { law, method, call: format!("{method}()"), effect: Effect::Looks, expected });
        let wrong_answer = wrong_answer(self.iterator);
        self.log.finish(wrong_answer)
    }

    /// Checks `fold` or `rfold`, which must pass its closure all that remains, from one end.
    pub fn fold(&mut self, law: &'static Law, method: &'static str, end: End) -> Checked {
        struct TooManyItems;
        let mut expected = self.remaining.to_vec();
        if end == End::Back {
            expected.reverse();
        }
        self.log.start(Check {
            law,
            method,
            call: format!("{method}(..)"),
            effect: Effect::Looks,
            expected: show_list(&expected),
        });
        let mut got = Vec::new();
        let mut each = |item| {
            got.push(item);
            // Unwinding is the only way out of a fold that has no end.
            if got.len() > expected.len() {
                std::panic::resume_unwind(Box::new(TooManyItems));
            }
        };
        let folded = std::panic::catch_unwind(AssertUnwindSafe(|| match end {
            End::Front => self.iterator.fold(&mut each),
            End::Back => self.iterator.rfold(&mut each),
        }));
        match folded {
            Err(payload) if payload.is::<TooManyItems>() => {
                return self.log.finish(Some(format!("at least {}", show_list(&got))));
            }
            Err(payload) => std::panic::resume_unwind(payload),
            Ok(()) => {}
        }
        let is_right = got.len() == expected.len() && expected.iter().zip(&got).all(|(one, other)| is_same(one, other));
        self.log.finish((!is_right).then(|| show_list(&got)))
    }
}

/// Items differ only if every way to compare them says so. `Debug` alone may show fields that mean nothing.
fn is_same(expected: &Item, got: &Item) -> bool {
    let agree = |one: Option<u64>, other: Option<u64>| Some(one? == other?);
    let verdicts = [agree(expected.debug_hash, got.debug_hash), agree(expected.hash, got.hash)];
    verdicts.contains(&Some(true)) || !verdicts.contains(&Some(false))
}

pub fn are_same(expected: Option<&Item>, got: Option<&Item>) -> bool {
    match (expected, got) {
        (Some(expected), Some(got)) => is_same(expected, got),
        (expected, got) => expected.is_none() && got.is_none(),
    }
}

fn show_item(item: &Item) -> &str {
    item.shown.as_deref().unwrap_or("_")
}

pub fn show_option(item: Option<&Item>) -> String {
    item.map_or("None".to_owned(), |item| format!("Some({})", show_item(item)))
}

fn show_list(items: &[Item]) -> String {
    let shown: Vec<_> = items.iter().take(MAX_SHOWN_ITEMS).map(show_item).collect();
    let rest = if items.len() > shown.len() { format!(", … ({} in all)", items.len()) } else { String::new() };
    format!("[{}{rest}]", shown.join(", "))
}

fn show_count(count: usize) -> String {
    if count == usize::MAX { "usize::MAX".to_owned() } else { count.to_string() }
}
