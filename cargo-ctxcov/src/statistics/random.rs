//! Random numbers that depend only on the seed, the purpose and the trial.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

/// What a stream of random numbers is for. The discriminant is hashed into the seed, so add new variants last.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// The order in which a selection goes through the tests.
    Order,
    /// The permutation test's shuffle of goals among the tests.
    Shuffle,
    /// The split of the functions into two halves.
    Split,
    /// The tests of a random suite.
    Suite,
}

/// Each trial has a generator of its own, so that threads can take the trials in any order.
pub fn generator(seed: u64, purpose: Purpose, trial: usize) -> Xoshiro256PlusPlus {
    let words = [seed, purpose as u64, trial as u64].map(u64::to_le_bytes);
    Xoshiro256PlusPlus::seed_from_u64(xxhash_rust::xxh3::xxh3_64(words.as_flattened()))
}

/// The numbers below `count`, in a random order.
pub fn permutation(count: usize, seed: u64, purpose: Purpose, trial: usize) -> Vec<usize> {
    let mut numbers: Vec<_> = (0..count).collect();
    numbers.shuffle(&mut generator(seed, purpose, trial));
    numbers
}
