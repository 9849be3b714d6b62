//! What one run of the tool printed and wrote.
//!
//! Indexing a `Value` gives `Null` for a missing key, so `a["x"] == b["x"]` holds when neither has an `x`. The
//! accessors here fail the test instead.

use serde_json::Value;
use std::collections::BTreeSet;

/// The status word for a build that was not fresh.
pub const COMPILING: &str = "Compiling";
/// The status word for a build that goes another round.
pub const RETRYING: &str = "Retrying";

/// The tool's exit codes. They are declared again here so that a change to one fails a test.
#[derive(Clone, Copy, Debug)]
pub enum Exit {
    Success = 0,
    Error = 1,
    Usage = 2,
    GateMissed = 3,
    TestsFailed = 4,
    NoTests = 5,
}

pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    pub(super) json: Option<Value>,
    pub(super) lcov: Option<String>,
}

/// The value at a JSON pointer such as `/tests/0/name`. It must be present and not `null`.
#[track_caller]
pub fn value_at<'a>(json: &'a Value, pointer: &str) -> &'a Value {
    match json.pointer(pointer) {
        None | Some(Value::Null) => panic!("there is no {pointer} in {json}"),
        Some(value) => value,
    }
}

#[track_caller]
pub fn text_at<'a>(json: &'a Value, pointer: &str) -> &'a str {
    value_at(json, pointer).as_str().unwrap()
}

#[track_caller]
pub fn number_at(json: &Value, pointer: &str) -> usize {
    value_at(json, pointer).as_u64().unwrap() as usize
}

#[track_caller]
pub fn array_at<'a>(json: &'a Value, pointer: &str) -> &'a [Value] {
    value_at(json, pointer).as_array().unwrap()
}

impl Outcome {
    #[track_caller]
    pub fn json(&self) -> &Value {
        match &self.json {
            Some(json) => json,
            None => panic!("the tool wrote no JSON:\n{}", self.stderr),
        }
    }

    #[track_caller]
    pub fn lcov(&self) -> &str {
        self.lcov.as_deref().expect("the tool wrote no LCOV")
    }

    /// The part of the JSON report at a pointer such as `/tests/0/name`.
    #[track_caller]
    pub fn at(&self, pointer: &str) -> &Value {
        value_at(self.json(), pointer)
    }

    /// A criterion without goals is absent from the report.
    #[track_caller]
    pub fn has_goals(&self, criterion: &str) -> bool {
        self.at("/criteria").get(criterion).is_some()
    }

    /// How many of a criterion's goals are covered, as in `2 of 4`.
    #[track_caller]
    pub fn figure(&self, criterion: &str) -> String {
        let figure = self.at(&format!("/criteria/{criterion}"));
        format!("{} of {}", number_at(figure, "/covered"), number_at(figure, "/total"))
    }

    /// A criterion's gaps, each as `function [context]` or else `function kind`. Panics if the criterion has no goals.
    #[track_caller]
    pub fn gaps(&self, criterion: &str) -> Vec<String> {
        assert!(self.has_goals(criterion), "{criterion} has no goals");
        let describe = |gap: &Value| match gap["context"].as_str() {
            Some(context) => format!("{} [{context}]", text_at(gap, "/function")),
            None => format!("{} {}", text_at(gap, "/function"), text_at(gap, "/kind")),
        };
        array_at(self.json(), "/gaps")
            .iter()
            .filter(|gap| text_at(gap, "/criterion") == criterion)
            .map(describe)
            .collect()
    }

    /// Each test as `name outcome`, and then its remark if it has one. Panics if there are no tests.
    #[track_caller]
    pub fn tests(&self) -> Vec<String> {
        let describe = |test: &Value| {
            let mut words = vec![text_at(test, "/name"), text_at(test, "/outcome")];
            words.extend(test["remark"].as_str());
            words.join(" ")
        };
        self.nonempty_array("/tests").iter().map(describe).collect()
    }

    /// The JSON of each mutant. Panics if there are no mutants.
    #[track_caller]
    pub fn mutant_records(&self) -> &[Value] {
        self.nonempty_array("/mutants")
    }

    /// Each mutant as `function: original to replacement: status`. Panics if there are no mutants.
    #[track_caller]
    pub fn mutants(&self) -> Vec<String> {
        let describe = |mutant: &Value| {
            let function = text_at(mutant, "/function");
            let original = text_at(mutant, "/original");
            let replacement = text_at(mutant, "/replacement");
            let status = text_at(mutant, "/status");
            format!("{function}: {original} to {replacement}: {status}")
        };
        self.mutant_records().iter().map(describe).collect()
    }

    /// The distinct statuses of the mutants on a line that have this replacement, joined by spaces.
    #[track_caller]
    pub fn statuses(&self, line: u64, replacement: &str) -> String {
        self.statuses_where(|mutant| mutant["line"] == line && mutant["replacement"] == replacement)
    }

    /// The distinct statuses of a function's mutants, joined by spaces.
    #[track_caller]
    pub fn statuses_in(&self, function: &str) -> String {
        self.statuses_where(|mutant| mutant["function"] == function)
    }

    #[track_caller]
    fn statuses_where(&self, is_chosen: impl Fn(&Value) -> bool) -> String {
        let chosen = self.mutant_records().iter().filter(|mutant| is_chosen(mutant));
        let statuses: BTreeSet<_> = chosen.map(|mutant| text_at(mutant, "/status")).collect();
        assert!(!statuses.is_empty(), "no such mutant in {:#?}", self.mutants());
        Vec::from_iter(statuses).join(" ")
    }

    /// The code that has no goals, each as `file:line: reason`.
    #[track_caller]
    pub fn unmeasured(&self) -> Vec<String> {
        self.notes("/unmeasured")
    }

    /// The code that has only some of its goals, each as `file:line: reason`.
    #[track_caller]
    pub fn partly_measured(&self) -> Vec<String> {
        self.notes("/partly_measured")
    }

    #[track_caller]
    fn notes(&self, pointer: &str) -> Vec<String> {
        let describe = |note: &Value| {
            format!("{}:{}: {}", text_at(note, "/file"), number_at(note, "/line"), text_at(note, "/reason"))
        };
        array_at(self.json(), pointer).iter().map(describe).collect()
    }

    #[track_caller]
    fn nonempty_array(&self, pointer: &str) -> &[Value] {
        let items = array_at(self.json(), pointer);
        assert!(!items.is_empty(), "{pointer} is empty");
        items
    }

    /// Asserts that standard output or standard error has these words.
    #[track_caller]
    pub fn assert_says(&self, words: &str) -> &Self {
        let is_said = self.stdout.contains(words) || self.stderr.contains(words);
        assert!(is_said, "{words:?} is not in:\n{}\n{}", self.stderr, self.stdout);
        self
    }

    /// Asserts that the tool wrote to standard error, but not these words.
    #[track_caller]
    pub fn assert_stderr_lacks(&self, words: &str) {
        assert!(!self.stderr.is_empty(), "standard error is empty");
        assert!(!self.stderr.contains(words), "{words:?} is in:\n{}", self.stderr);
    }
}
