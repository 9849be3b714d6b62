//! Builds the project with every mutant behind a switch, and lists its tests to run in a scratch copy.

use crate::build::switching::{self, Switched};
use crate::commands::scratch_copy;
use crate::commands::session::Session;
use crate::mutants::Found;
use crate::process::Limit;
use crate::source::Sources;
use crate::testing::{self, Test, doctests};
use crate::trials::{self, Scratch};
use anyhow::Result;
use std::time::Duration;

pub struct SwitchedBuild<'a> {
    pub switched: Switched<'a>,
    pub scratch: Scratch<'a>,
    pub tests: Vec<Test>,
    /// The limit on each later build that has a real patch.
    pub patched_build_limit: Limit,
}

impl<'a> SwitchedBuild<'a> {
    /// `is_wanted` says for each mutant whether it needs a switch.
    pub fn new(session: &'a Session, sources: &'a Sources, found: &'a Found, is_wanted: &[bool]) -> Result<Self> {
        let Session { project, policy, .. } = session;
        let mut scratch = scratch_copy::plan(session, sources)?;
        let mut switched = switching::build(project, sources, found, is_wanted, &mut scratch, policy.cache_use)?;
        // A switch may break a doctest, though the library compiles. Each round takes such switches away.
        let doctests = loop {
            for target in &mut switched.built.doctests {
                scratch.move_launch(&mut target.rustdoc);
            }
            let doctests = doctests::compile(&switched.built.doctests, &switched.builder, sources, policy)?;
            if !switched.rebuild_for_doctests(doctests.compile_errors())? {
                break doctests;
            }
        };
        scratch.add_programs(sources, &switched.builder, &switched.built)?;
        let mut tests = testing::list(&switched.built.binaries, &policy.arguments)?;
        tests.extend(doctests.tests);
        trials::move_tests(&mut tests, &scratch);

        let units = &switched.built.units;
        let compile_time = units.iter().map(|unit| unit.report.time).sum::<Duration>() + doctests.time;
        let peak_memory = units.iter().map(|unit| unit.report.peak_memory).max().unwrap_or(0);
        Ok(Self { switched, scratch, tests, patched_build_limit: patched_build_limit(compile_time, peak_memory) })
    }
}

/// A patch can make the compiler loop or allocate for ever, so a patched build is limited to a multiple of the time and
/// memory that the switched build took.
fn patched_build_limit(compile_time: Duration, peak_memory_bytes: u64) -> Limit {
    const GIB: u64 = 1 << 30;
    Limit { time: 5 * compile_time + Duration::from_secs(20), memory: 2 * peak_memory_bytes + 2 * GIB }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patched_build_gets_a_multiple_of_the_switched_build_and_a_margin() {
        let limit = patched_build_limit(Duration::from_secs(10), 1 << 30);
        assert_eq!(limit.time, Duration::from_secs(70));
        assert_eq!(limit.memory, 4 << 30);
    }
}
