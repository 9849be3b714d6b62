//! Gives each thread of a test its role.

use crate::collect::functions::{Copies, FunctionCopy};
use crate::run::{Assembler, Context, ContextId, ContextKind, Run, TEST_ROLE};
use crate::testing::{PassCondition, Test, TestResult};
use ctxcov_protocol::ids::FunctionKey;
use ctxcov_runtime::map::{self, Role, StartOrder};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// The role of a thread that has no name, and whose first probe is in no function of the run.
const UNNAMED_ROLE: &str = "unnamed";

/// The names of libtest's test threads in the process that ran `test`, in the form that the runtime records.
pub fn test_thread_names(test: &Test, result: &TestResult, all_tests: &[Test]) -> Vec<String> {
    // libtest names a thread after its test.
    let thread_name = |test: &Test| {
        let bytes = map::without_numbers(&test.name).collect_vec();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    if result.pass_condition == Some(PassCondition::SharesProcess) {
        all_tests.iter().filter(|other| Arc::ptr_eq(&other.suite, &test.suite)).map(thread_name).collect()
    } else {
        vec![thread_name(test)]
    }
}

/// The threads of one test.
pub struct TestThreads<'a> {
    /// From [`test_thread_names`].
    test_thread_names: &'a [String],
    declared_roles: &'a HashSet<String>,
    copies: &'a Copies,
    /// The context for each role, by the id of the role's text. Many rows have the same role.
    cache: HashMap<u64, ContextId>,
}

impl<'a> TestThreads<'a> {
    pub fn new(test_thread_names: &'a [String], declared_roles: &'a HashSet<String>, copies: &'a Copies) -> Self {
        Self { test_thread_names, declared_roles, copies, cache: HashMap::new() }
    }

    /// The context for a role. `text` is the role as the runtime wrote it, and `text_id` is the id of that text.
    pub fn context(&mut self, text_id: u64, text: &str, assembler: &mut Assembler) -> ContextId {
        if let Some(known) = self.cache.get(&text_id) {
            return *known;
        }
        let context = match Role::parse(text) {
            Some(Role::Named { name, order }) => {
                let role = if self.runs_the_test(name, order) { TEST_ROLE } else { name };
                assembler.named_context(ContextKind::Thread, role)
            }
            Some(Role::Unnamed { function, slot }) => match self.copies.get(FunctionKey(function)) {
                Some(copy) => assembler.context(role_from_first_probe(copy, slot, &assembler.run)),
                None => assembler.named_context(ContextKind::Thread, UNNAMED_ROLE),
            },
            None => assembler.named_context(ContextKind::Thread, UNNAMED_ROLE),
        };
        self.cache.insert(text_id, context);
        context
    }

    /// Whether a thread is the process's main thread, or one on which libtest runs a test.
    fn runs_the_test(&self, name: &str, order: StartOrder) -> bool {
        // The main thread normally starts first and the test's thread second, but code that runs before `main` may
        // start others. So the order is checked only if the user has declared a role with the same name.
        let has_order = |expected| order == expected || !self.declared_roles.contains(name);
        let is_main_thread = name == "main" && has_order(StartOrder::First);
        is_main_thread || (self.test_thread_names.iter().any(|known| known == name) && has_order(StartOrder::Second))
    }
}

/// The role of an unnamed thread, from its first probe: the function if that is slot 0, and otherwise a closure in it.
fn role_from_first_probe(copy: &FunctionCopy, slot: u32, run: &Run) -> Context {
    let function = &run[copy.function];
    let role = |name, path| Context { kind: ContextKind::Thread, name, path, owner: None, place: None, ends: None };
    match copy.sites_in(slot).first() {
        Some(site) if slot > 0 => role(
            format!("closure in {} at line {}", function.name, run[*site].place.line),
            format!("{} {slot}", function.path),
        ),
        _ => role(function.name.clone(), function.name.clone()),
    }
}
