//! The hit map: shared memory to which a test and its children append records, and which the subcommand reads once they
//! have ended. The probes and the subcommand both compile this module.
//!
//! A map is a header followed by records, each with a head and a body. Only code that ran takes room, and the records
//! survive `abort` and SIGKILL. The layout is the same for 32 and 64 bits, since a test may be built for either.

mod context_filter;
mod header;
mod read;
mod record;
mod role;

pub use context_filter::ContextFilter;
pub(crate) use header::Header;
#[cfg(unix)]
pub(crate) use header::MAGIC;
pub use header::{HEADER_SIZE, Instructions, MAX_FILTER_LENGTH, Overflow, Totals, entry_bit, entry_bits, new_header};
pub use read::{Record, UnknownValue, records};
pub use record::{Contexts, Ending, Fact};
pub(crate) use record::{HIT, HIT_EARLIER, Head, RecordKind, Words, record_size};
pub use role::{Role, StartOrder, without_numbers};

/// The environment variable that holds a path to the map.
pub const PATH_VARIABLE: &std::ffi::CStr = c"CTXCOV_HITS";
/// The map's size in bytes. Pages that are never touched cost nothing.
pub const CAPACITY: usize = 256 << 20;
/// How many different context values one process may record.
pub const MAX_CONTEXTS: u32 = 50_000;
/// A mutation build records the switches that a test reaches in rows of this many slots. Switch `n` is slot
/// `n % SWITCHES_IN_A_ROW` of the row whose key is `n / SWITCHES_IN_A_ROW`.
pub const SWITCHES_IN_A_ROW: u32 = 256;

/// The checksum of a formula is over its first evaluations, so that runs with different limits can be compared.
pub const CHECKSUM_EVALUATIONS: u64 = 256;

/// The text that is recorded where a state function returns `None`.
pub const NO_STATE: &str = "\0";

/// The id of one expansion of a function in a macro, from the text that identifies it.
#[inline]
pub fn expansion_id(identity: &str) -> u64 {
    crate::hash::mix_bytes(0, identity.as_bytes()) | 1
}

/// The descriptor under which a test inherits the map.
///
/// It is high, so that the test's own files get the numbers that they get without ctxcov.
pub fn descriptor(max_open_files: i32) -> i32 {
    237.min(max_open_files - 1)
}

/// The `N` bytes at `offset`.
fn bytes_at<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    std::array::from_fn(|index| bytes[offset + index])
}
