//! Statistics over bit sets. Nothing here uses a `Run`. A seed gives the same results on any number of threads.
//!
//! A seed's results are visible to users, so the order of random draws and of floating-point sums must not change.
//! `docs/analysis.md` has a worked example of each method.

pub mod comparison;
pub mod correlation;
pub mod coupling;
mod matrix;
mod normal;
mod random;
mod random_baseline;
mod selection;
pub mod set_cover;
mod summary;
#[cfg(test)]
mod tests;
pub mod then_mutation;

pub use matrix::Matrix;
pub use selection::Goals;
