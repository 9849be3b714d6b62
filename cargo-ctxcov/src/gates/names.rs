//! Reads the names of criteria and of gates' subjects, as flags and settings give them.

use crate::console;
use crate::criteria::{Criterion, Subject};
use itertools::Itertools;

/// Reads a criterion's name, or `mutation`.
pub fn subject_named(name: &str) -> Result<Subject, String> {
    Subject::all().find(|subject| subject.to_string() == name).ok_or_else(|| unknown_name(name))
}

/// Like [`subject_named`], but refuses a criterion that has no percentage to set a gate on.
pub fn gateable(name: &str) -> Result<Subject, String> {
    match subject_named(name)? {
        Subject::Criterion(criterion) if criterion.is_count() => {
            Err(format!("`{name}` counts the pairs that ran and has no total, so it takes no gate"))
        }
        subject => Ok(subject),
    }
}

pub fn criterion_named(name: &str) -> Result<Criterion, String> {
    Criterion::parse(name).ok_or_else(|| unknown_name(name))
}

fn unknown_name(name: &str) -> String {
    format!("there is no criterion `{name}`; did you mean `{}`?", suggest(name))
}

/// The first criterion of the group, if `unknown` names a group such as `state`. Otherwise the most similar name.
fn suggest(unknown: &str) -> String {
    if let Some(first) = Criterion::all().find(|criterion| criterion.group() == Some(unknown)) {
        return first.to_string();
    }
    let names = Subject::all().map(|subject| subject.to_string()).collect_vec();
    console::nearest(unknown, names.iter().map(String::as_str)).unwrap_or_default().to_owned()
}
