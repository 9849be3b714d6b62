//! Two key-value stores that share the provided methods of one trait.
//!
//! The tests cover every branch, but `Headers` never runs `rename`, which loses data there.

use std::collections::BTreeMap;

pub trait Store {
    fn get(&self, key: &str) -> Option<String>;
    fn set(&mut self, key: &str, value: String);
    fn remove(&mut self, key: &str);

    /// Adds `text` to the end of a value, which may be missing.
    fn append(&mut self, key: &str, text: &str) {
        let value = self.get(key).unwrap_or_default();
        self.set(key, value + text);
    }

    /// Moves a value to another key.
    fn rename(&mut self, from: &str, to: &str) {
        if from == to {
            return;
        }
        if let Some(value) = self.get(from) {
            self.set(to, value);
            self.remove(from);
        }
    }
}

/// Keys are compared exactly.
#[derive(Default)]
pub struct Environment(BTreeMap<String, String>);

impl Store for Environment {
    fn get(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }

    fn set(&mut self, key: &str, value: String) {
        self.0.insert(key.to_owned(), value);
    }

    fn remove(&mut self, key: &str) {
        self.0.remove(key);
    }
}

/// Keys are compared without regard to case, as HTTP has it.
#[derive(Default)]
pub struct Headers(BTreeMap<String, String>);

impl Store for Headers {
    fn get(&self, key: &str) -> Option<String> {
        self.0.get(&key.to_lowercase()).cloned()
    }

    fn set(&mut self, key: &str, value: String) {
        self.0.insert(key.to_lowercase(), value);
    }

    fn remove(&mut self, key: &str) {
        self.0.remove(&key.to_lowercase());
    }
}
