//! How much code lies behind each plain gap, and what that code is for.
//!
//! A test for `if a { b(); c(); }` runs two more statements. One for `if a { unreachable!() }` cannot be written.

use crate::criteria::{Coverage, Plain};
use crate::run::{Place, Site, SiteId, SiteKind};
use itertools::Itertools;
use std::collections::HashMap;

/// A statement that starts with one of these only reports something, or gives back a constant.
const IDLE_STARTS: &[&str] = &["Ok(())", "None", "\"", "continue", "break", ";"];
const ERROR_STARTS: &[&str] = &["Err(", "if let Err("];
const ERROR_MACROS: &[&str] = &["bail", "error", "panic", "todo", "unimplemented", "warn"];
const IDLE_MACROS: &[&str] = &["debug", "debug_assert", "debug_assert_eq", "debug_assert_ne", "info", "trace"];

/// The code that a test would newly run by closing one gap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UntestedCode {
    /// The number of its branches, and of its statements that compute something.
    pub size: usize,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// It only logs, or gives back a constant.
    Idle,
    #[default]
    Logic,
    ErrorHandling,
    /// The source says that it cannot run, or not in this build.
    Unreachable,
}

/// By the site of each missed function, and of each missed branch or statement that ran code leads to.
pub fn by_gap(coverage: &Coverage) -> HashMap<SiteId, UntestedCode> {
    let run = coverage.run;
    let lines = run.files.iter().map(|file| file.text.lines().collect_vec()).collect_vec();
    let code_of = |site: &Site| code_from(&lines[site.place.file.index()], site.place);

    let mut untested = HashMap::<_, UntestedCode>::new();
    for (id, gap) in gaps_by_site(coverage) {
        let site = &run[id];
        let code = untested.entry(gap).or_default();
        let purpose = purpose_of(site.kind, code_of(site));
        code.size += usize::from(purpose == Purpose::Logic && (id != gap || site.kind == SiteKind::Statement));
        // The gap's own text, or the first statement behind it, tells what the rest is for.
        let is_at_start = id == gap || (site.dominator == Some(gap) && site.kind == SiteKind::Statement);
        if is_at_start {
            code.purpose = code.purpose.max(purpose);
        }
    }
    untested
}

/// For each missed function, statement and branch, the first missed site on the way to it.
fn gaps_by_site(coverage: &Coverage) -> HashMap<SiteId, SiteId> {
    let run = coverage.run;
    let is_missed = |id: &SiteId| {
        Plain::of(run[*id].kind).is_some_and(|plain| plain != Plain::Condition) && !coverage.reach.has(*id, None)
    };
    let mut gaps = HashMap::new();
    // By the statement that it belongs to, a missed way past an early return. It dominates nothing that follows.
    let mut ways_past = HashMap::new();
    for id in run.site_ids().filter(is_missed) {
        let Site { dominator, kind, .. } = run[id];
        let way_past = ways_past.get(&dominator).filter(|_| kind == SiteKind::Statement);
        let gap = *dominator.and_then(|dominator| gaps.get(&dominator)).or(way_past).unwrap_or(&id);
        gaps.insert(id, gap);
        if gap == id && matches!(kind, SiteKind::IfFalse | SiteKind::TryOk) {
            ways_past.insert(dominator, id);
        }
    }
    gaps
}

/// `code` is the source from the site to the end of its line.
fn purpose_of(kind: SiteKind, code: &str) -> Purpose {
    let code = code.strip_prefix("return").map_or(code, str::trim_start);
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| code.starts_with(start));
    let called_macro = code.split_once('!').and_then(|(path, _)| path.rsplit("::").next()).unwrap_or_default();
    let is_decided_by_build = starts_with_any(&["if cfg!", "if !cfg!"]) && !code.contains(['&', '|']);
    let is_error = code.starts_with("Err(") || ERROR_MACROS.contains(&called_macro);
    let is_idle = code.is_empty() || starts_with_any(IDLE_STARTS) || IDLE_MACROS.contains(&called_macro);
    match kind {
        SiteKind::TryReturn => Purpose::ErrorHandling,
        SiteKind::TryOk => Purpose::Idle,
        SiteKind::IfTrue | SiteKind::IfFalse if is_decided_by_build => Purpose::Unreachable,
        SiteKind::IfTrue | SiteKind::Arm if starts_with_any(ERROR_STARTS) => Purpose::ErrorHandling,
        SiteKind::Statement if called_macro == "unreachable" => Purpose::Unreachable,
        SiteKind::Statement if is_error => Purpose::ErrorHandling,
        SiteKind::Statement if is_idle => Purpose::Idle,
        _ => Purpose::Logic,
    }
}

/// The source from a place to the end of its line.
fn code_from<'a>(lines: &[&'a str], place: Place) -> &'a str {
    let line = lines.get(place.line as usize - 1).copied().unwrap_or_default();
    place.rest_of(line).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_sorted_by_what_it_is_for() {
        let table = [
            (SiteKind::Statement, "total += step(a != b);", Purpose::Logic),
            (SiteKind::Statement, "returned.push(1);", Purpose::Logic),
            (SiteKind::Statement, "return;", Purpose::Idle),
            (SiteKind::Statement, "log::debug!(\"skipped\");", Purpose::Idle),
            (SiteKind::Statement, "return Err(Error::Full);", Purpose::ErrorHandling),
            (SiteKind::Statement, "anyhow::bail!(\"full\")", Purpose::ErrorHandling),
            (SiteKind::Statement, "core::unreachable!(),", Purpose::Unreachable),
            (SiteKind::Arm, "Err(error) => {", Purpose::ErrorHandling),
            (SiteKind::Arm, "None => {", Purpose::Logic),
            (SiteKind::IfTrue, "if let Err(error) = save() {", Purpose::ErrorHandling),
            (SiteKind::IfFalse, "if let Err(error) = save() {", Purpose::Logic),
            (SiteKind::IfTrue, "if cfg!(windows) {", Purpose::Unreachable),
            (SiteKind::IfTrue, "if cfg!(unix) && is_file {", Purpose::Logic),
        ];
        for (kind, code, purpose) in table {
            assert_eq!(purpose_of(kind, code), purpose, "{code}");
        }
    }
}
