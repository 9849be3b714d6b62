//! Whether tests that share a process may see what an earlier one did.

use super::{SourceFile, Sources};
use itertools::Itertools;

/// The crates whose tests may share state: those of tests that hold some, or all if a library or binary does.
pub struct SharedState {
    is_everywhere: bool,
    crates: Vec<String>,
}

impl SharedState {
    pub fn of(sources: &Sources) -> Self {
        let holders =
            sources.files.iter().flat_map(|file| holders(file).map(move |offset| (file, offset))).collect_vec();
        let routes = holders.iter().flat_map(|(file, _)| &file.routes);
        Self {
            is_everywhere: holders.iter().any(|(file, offset)| !file.is_test_code(*offset, None)),
            crates: routes.map(|route| route.module[0].clone()).unique().collect(),
        }
    }

    /// `target` is named as cargo names it.
    pub fn is_in(&self, target: &str) -> bool {
        self.is_everywhere || self.crates.contains(&target.replace('-', "_"))
    }
}

/// The offsets of statics that may change, and of calls that change the process.
fn holders(file: &SourceFile) -> impl Iterator<Item = usize> {
    let tokens = &file.tokens;
    let holds_state = |index: &usize| match tokens.at(*index) {
        "static" if tokens.before(*index) != "'" => {
            let kind = (index + 3..).map(|next| tokens.at(next)).take_while(|word| !["=", ""].contains(word));
            let is_plain = |word: &str| !word.starts_with(char::is_uppercase);
            ["mut", "ref"].contains(&tokens.at(index + 1)) || !kind.into_iter().all(is_plain)
        }
        word => ["set_var", "remove_var", "set_current_dir", "set_hook"].contains(&word),
    };
    (0..tokens.len()).filter(holds_state).map(|index| tokens.start(index))
}
