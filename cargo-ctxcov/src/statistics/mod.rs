//! Statistics over bit sets. They know no run, and give the same result for a seed on any number of threads.

pub mod baseline;
pub mod comparison;
pub mod correlation;
pub mod coupling;
pub mod cover;
mod matrix;
mod normal;
mod selection;
#[cfg(test)]
mod tests;
pub mod then_mutation;

pub use matrix::Matrix;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

/// What a stream of random numbers is for. No two purposes share one.
#[derive(Clone, Copy)]
enum Purpose {
    Order,
    Shuffle,
    Split,
    Suite,
}

/// Each trial has a generator of its own, so that threads can take the trials in any order.
fn generator(seed: u64, purpose: Purpose, trial: usize) -> Xoshiro256PlusPlus {
    let words = [seed, purpose as u64, trial as u64].map(u64::to_le_bytes);
    Xoshiro256PlusPlus::seed_from_u64(xxhash_rust::xxh3::xxh3_64(words.as_flattened()))
}

/// The numbers below `count`, in a random order.
fn permutation(count: usize, seed: u64, purpose: Purpose, trial: usize) -> Vec<usize> {
    let mut numbers: Vec<_> = (0..count).collect();
    numbers.shuffle(&mut generator(seed, purpose, trial));
    numbers
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
