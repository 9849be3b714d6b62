//! Turns what one test recorded into the run's terms.

mod assertions;
mod rows;
mod threads;
mod type_names;

pub use assertions::AssertionNumbers;
pub use rows::RowReader;
pub use threads::test_thread_names;
pub use type_names::shorten_type_names;
