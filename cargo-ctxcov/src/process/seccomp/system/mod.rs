//! The filters for Linux.

mod bpf;
mod side_effects;
mod trials;

use std::sync::LazyLock;

pub static SIDE_EFFECTS: LazyLock<Vec<[u8; 8]>> = LazyLock::new(side_effects::program);
pub static TRIALS: LazyLock<Vec<[u8; 8]>> = LazyLock::new(trials::program);
