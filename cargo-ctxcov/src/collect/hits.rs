//! Puts each test's rows in the run's terms, and names the contexts that were only seen.

use super::Collector;
use super::names;
use crate::run::{self, Context, ContextId, ContextKind, Hits, TEST_ROLE};
use crate::testing::{self, Method, Row, Test, TestResult};
use ctxcov_protocol::ids::{FunctionKey, ImplId};
use ctxcov_runtime::map::{self, Role, StartOrder};
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap};

impl run::Test {
    pub fn of(test: &Test, result: &TestResult, hits: Vec<Hits>) -> Self {
        Self {
            name: test.name.clone(),
            suite: test.suite.label(),
            outcome: result.outcome.into(),
            whole_binary: matches!(test.method, Method::WholeBinary(_)),
            remark: result.remark.map(Into::into),
            seconds: result.seconds,
            output: result.output.clone(),
            hits,
            assertions: None,
            explorations: result.hits.explorations.iter().cloned().map(Into::into).collect(),
        }
    }
}

impl Collector<'_> {
    pub(super) fn add_tests(&mut self, tests: &[Test], results: Vec<TestResult>) {
        let role_of =
            |test: &Test| String::from_utf8_lossy(&map::without_numbers(&test.name).collect_vec()).into_owned();
        let mut assertions = HashMap::new();
        for (test, result) in tests.iter().zip(results) {
            // libtest names a test's thread after the test.
            let in_process = tests.iter().filter(|other| std::sync::Arc::ptr_eq(&other.suite, &test.suite));
            let own_threads = if result.remark == Some(testing::Remark::SharesProcess) {
                in_process.map(role_of).collect()
            } else {
                vec![role_of(test)]
            };
            let hits = [self.hits(&result.hits, &own_threads), self.flow_hits(&result.hits)].concat();
            let mut saved = run::Test::of(test, &result, hits);
            let reached = result.hits.facts.iter().filter(|(fact, _)| *fact == map::Fact::Assertion);
            let numbered = reached.map(|(_, [id, _])| {
                let next = assertions.len() as u32;
                *assertions.entry(*id).or_insert(next)
            });
            // rustdoc compiles a doctest from the user's own text.
            saved.assertions = (self.woven.plan.features.assertions && !saved.is_doctest()).then(|| numbered.collect());
            self.assembler.run.tests.push(saved);
        }
        self.add_possible_flows();
        self.shorten_type_names();
    }

    fn hits(&mut self, raw: &testing::Hits, own_threads: &[String]) -> Vec<Hits> {
        let mut by_contexts: BTreeMap<Vec<ContextId>, Vec<_>> = BTreeMap::new();
        let mut roles = HashMap::new();
        let text = |id: u64| raw.texts.get(&id).map(|(_, text)| text.as_str());
        for row in raw.rows.iter().sorted_by_key(|row| {
            (row.function, text(row.contexts.thread), text(row.contexts.user), row.contexts.instance)
        }) {
            let Some(copy) = self.copies.get(&FunctionKey(row.function)) else { continue };
            let sites =
                row.slots.iter().filter_map(|slot| copy.slots.get(*slot as usize)).flatten().copied().collect_vec();
            let contexts = [
                self.implementor(row, text(row.contexts.implementor)),
                text(row.contexts.state).and_then(|state| self.state(row, state)),
                text(row.contexts.thread)
                    .map(|role| *roles.entry(row.contexts.thread).or_insert_with(|| self.role(role, own_threads))),
                text(row.contexts.user).map(|value| self.user_value(row, value)),
                self.instance(raw, row.contexts.instance),
            ];
            by_contexts.entry(contexts.into_iter().flatten().collect()).or_default().extend(sites);
        }
        by_contexts
            .into_iter()
            .map(|(contexts, sites)| Hits { contexts, sites: sites.into_iter().sorted_unstable().dedup().collect() })
            .collect()
    }

    /// An impl that is not counted, such as a mock, has only its type's name.
    fn implementor(&mut self, row: &Row, type_name: Option<&str>) -> Option<ContextId> {
        let counted = self.implementors.get(&ImplId(row.contexts.implementor)).copied();
        counted.or_else(|| Some(self.assembler.named_context(ContextKind::Implementor, type_name?)))
    }

    fn state(&mut self, row: &Row, value: &str) -> Option<ContextId> {
        let states = self.states.get(&self.copies[&FunctionKey(row.function)].state_type?)?;
        let listed = states.listed.iter().find(|(name, _)| name == value).map(|(_, context)| *context);
        if listed.is_none() && !states.reader.ends_with("::") {
            self.assembler.run.warnings.insert(format!(
                "the state function `{}` returned {value:?}, which is not among its values",
                states.reader
            ));
        }
        listed
    }

    fn user_value(&mut self, row: &Row, value: &str) -> ContextId {
        if let Some((name, Some(values))) = &self.copies[&FunctionKey(row.function)].user
            && !values.iter().any(|listed| listed == value)
        {
            self.assembler
                .run
                .warnings
                .insert(format!("the context function `{name}` returned {value:?}, which is not among its values"));
        }
        self.assembler.named_context(ContextKind::User, value)
    }

    fn role(&mut self, text: &str, own_threads: &[String]) -> ContextId {
        let (key, slot) = match Role::parse(text) {
            Some(Role::Named { name, order }) => {
                // A constructor may start threads before libtest does, so the order counts only against a declared role.
                let is_own = |expected| order == expected || !self.declared_roles.contains(name);
                let is_the_tests_own = name == "main" && is_own(StartOrder::First)
                    || own_threads.iter().any(|own| own == name) && is_own(StartOrder::Second);
                return self
                    .assembler
                    .named_context(ContextKind::Thread, if is_the_tests_own { TEST_ROLE } else { name });
            }
            Some(Role::Unnamed { function, slot }) => (function, slot),
            None => return self.assembler.named_context(ContextKind::Thread, "unnamed"),
        };
        let Some(copy) = self.copies.get(&FunctionKey(key)) else {
            return self.assembler.named_context(ContextKind::Thread, "unnamed");
        };
        let run = &self.assembler.run;
        let function = &run[copy.function];
        let closure =
            copy.slots.get(slot as usize).and_then(|sites| sites.first()).filter(|_| slot > 0).map(|site| &run[*site]);
        let (name, path) = match closure {
            Some(site) => (
                format!("closure in {} at line {}", function.name, site.place.line),
                format!("{} {slot}", function.path),
            ),
            None => (function.name.clone(), function.name.clone()),
        };
        self.assembler.context(Context { kind: ContextKind::Thread, name, path, owner: None, place: None })
    }

    fn instance(&mut self, raw: &testing::Hits, last: u64) -> Option<ContextId> {
        let list = std::iter::successors(raw.texts.get(&last), |(previous, _)| raw.texts.get(previous))
            .take(raw.texts.len())
            .collect_vec();
        // Every closure has a type of its own, so they would make each call an instance.
        let mut arguments =
            list.iter().rev().map(|(_, name)| if name.contains("{{closure}}") { "_" } else { name.as_str() });
        (!list.is_empty()).then(|| self.assembler.named_context(ContextKind::Instance, &arguments.join(", ")))
    }

    /// The names that came from `type_name` lose their paths, where that leaves them distinct.
    fn shorten_type_names(&mut self) {
        let contexts = &mut self.assembler.run.contexts;
        let short_names =
            contexts.iter().map(|context| (context.kind, names::without_paths(&context.name))).collect_vec();
        let counts = short_names.iter().counts();
        for (context, short) in contexts.iter_mut().zip(&short_names) {
            if context.place.is_none()
                && matches!(context.kind, ContextKind::Implementor | ContextKind::Instance)
                && counts[short] == 1
            {
                context.name.clone_from(&short.1);
            }
        }
    }
}
