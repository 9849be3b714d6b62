//! Holds every value, pair or triple of a table to a law.

use super::table::Table;
use crate::log::{Check, Effect, Law, Log};
use std::fmt::Debug;

const NAMES: [&str; 3] = ["a", "b", "c"];

pub struct Judge<'a, 'l> {
    pub table: &'a Table,
    /// A value of the table, by `Debug`.
    pub show: &'a dyn Fn(usize) -> Option<String>,
    pub log: &'a mut Log<'l>,
}

/// What a law says of some values, which the texts call `a`, `b` and `c`.
pub struct Claim<T> {
    /// What is known of the values, such as "a == b".
    pub given: String,
    pub call: String,
    pub expected: T,
    pub got: T,
}

impl<T> Claim<T> {
    pub fn new(given: impl Into<String>, call: impl Into<String>, expected: T, got: T) -> Self {
        Self { given: given.into(), call: call.into(), expected, got }
    }
}

impl Judge<'_, '_> {
    /// Logs the first `N` values for which the law's claim is false. `claim` gives `None` where the law says nothing.
    pub fn for_all<const N: usize, T: PartialEq + Debug>(
        &mut self,
        law: &'static Law,
        method: &'static str,
        claim: impl Fn(&Table, [usize; N]) -> Option<Claim<T>>,
    ) {
        let count = self.table.values.len();
        for number in 0..count.pow(N as u32) {
            let indices = std::array::from_fn(|place| number / count.pow((N - 1 - place) as u32) % count);
            let Some(Claim { given, call, expected, got }) = claim(self.table, indices) else { continue };
            if !self.log.tries(law) {
                return;
            }
            if expected != got {
                let show = |(name, index)| format!("{name} = {}", (self.show)(index).unwrap_or_else(|| "_".to_owned()));
                let mut values: Vec<_> = NAMES.into_iter().zip(indices).map(show).collect();
                values.extend((!given.is_empty()).then_some(given));
                let check = Check { law, method, call, effect: Effect::Looks, expected: format!("{expected:?}") };
                return self.log.add_breach(&check, values, format!("{got:?}"));
            }
        }
    }
}
