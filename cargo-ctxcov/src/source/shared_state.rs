//! Guesses whether tests that run in one process can affect each other, through a static or the environment.

use super::sources::Sources;
use super::tokens::Tokens;

/// Functions that change something for the whole process.
const PROCESS_SETTERS: &[&str] = &["set_var", "remove_var", "set_current_dir", "set_hook"];

/// The targets whose tests may share state.
pub struct SharedState {
    /// Whether a library or binary has global state, which the tests of any target may then reach.
    is_in_product: bool,
    /// The crates that have global state in their own files.
    crates: Vec<String>,
}

impl SharedState {
    pub fn of(sources: &Sources) -> Self {
        let mut state = Self { is_in_product: false, crates: Vec::new() };
        for file in &sources.files {
            let mut offsets = global_state_offsets(&file.tokens).peekable();
            if offsets.peek().is_none() {
                continue;
            }
            state.is_in_product = state.is_in_product || offsets.any(|offset| !file.is_test_code(offset, None));
            for crate_name in file.routes.iter().map(|route| &route.module[0]) {
                if !state.crates.contains(crate_name) {
                    state.crates.push(crate_name.clone());
                }
            }
        }
        state
    }

    /// Whether a target's tests may share state. `target` is the name that cargo uses, which may have hyphens.
    pub fn is_in(&self, target: &str) -> bool {
        self.is_in_product || self.crates.contains(&target.replace('-', "_"))
    }
}

/// The offsets of the statics that may change, and of the uses of [`PROCESS_SETTERS`].
fn global_state_offsets(tokens: &Tokens) -> impl Iterator<Item = usize> {
    let is_global_state = |index: &usize| match tokens.at(*index) {
        "static" if tokens.before(*index) != "'" => static_may_change(tokens, *index),
        word => PROCESS_SETTERS.contains(&word),
    };
    (0..tokens.len()).filter(is_global_state).map(|index| tokens.start(index))
}

/// True for `static mut` and lazy_static's `static ref`. Also true if the type has a capitalised name in it, because
/// any type but a primitive may hold a `Mutex` or an atomic.
fn static_may_change(tokens: &Tokens, keyword: usize) -> bool {
    // The type starts after `static NAME :`.
    let after_colon = (keyword + 3..).map(|index| tokens.at(index));
    let mut type_tokens = after_colon.take_while(|token| !matches!(*token, "=" | ""));
    matches!(tokens.at(keyword + 1), "mut" | "ref") || type_tokens.any(|token| token.starts_with(char::is_uppercase))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::library;

    #[test]
    fn only_statics_that_may_change_and_process_setters_are_shared_state() {
        for (source, expected) in [
            ("static mut N: u8 = 0;", true),
            ("lazy_static! { static ref N: u8 = 0; }", true),
            ("static N: AtomicU8 = AtomicU8::new(0);", true),
            ("fn f() { std::env::set_current_dir(path); }", true),
            ("static NAMES: [&'static str; 1] = [FIRST];", false),
            ("fn f() -> &'static Mutex<u8> { g() }", false),
        ] {
            assert_eq!(SharedState::of(&library(source)).is_in("another"), expected, "{source}");
        }
    }

    #[test]
    fn state_in_test_code_affects_only_its_own_crate() {
        let mut sources = library("#[cfg(test)] static mut N: u8 = 0;");
        sources.files[0].routes[0].module = vec!["my_app".to_owned()];
        let state = SharedState::of(&sources);
        assert!(state.is_in("my-app"));
        assert!(!state.is_in("another"));
    }
}
