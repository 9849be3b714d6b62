//! What the tests share: temporary crates, ways to run the tool on them, and checks of what it reported.

mod line_marks;
mod outcome;
mod process;
mod project;

pub use line_marks::check_line_marks;
pub use outcome::{COMPILING, Exit, Outcome, RETRYING, array_at, number_at, text_at, value_at};
pub use process::{send_signal, wait_until};
pub use project::{GIT_COMMIT, Project, TOOL, manifest, operator_names, repository_path};
