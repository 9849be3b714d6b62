//! The examples under each `--help`.

/// The start of `cargo ctxcov --help`.
pub const MAIN_USES: &str = "\
Finds what your tests leave out: code, states, implementors and threads.

  cargo ctxcov           See which tests are most worth writing
  cargo ctxcov hunt      Find faults without writing a test
  cargo ctxcov mutate    Find the wrong code that your tests let through
  cargo ctxcov --since origin/main --fail-under statement=90
                         Gate a pull request on what it changed";

pub const COVERAGE: &str = "\
Examples:
  cargo ctxcov --workspace --tests -- parser     Only some tests of every package
  cargo ctxcov --infer-states                    Which methods never ran in which state, with no attribute
  cargo ctxcov --fail-under state.dependent=90   Gate on those
  cargo ctxcov --reuse                           After an edit, rerun only the tests that it can affect";

pub const HUNT: &str = "\
Examples:
  cargo ctxcov hunt                             Look for faults in the current package
  cargo ctxcov hunt --fail-on-findings          The same, as a gate
  cargo ctxcov hunt --repeat 7be1c0d3a6f4e952   Have one finding fail its test, with a backtrace";

pub const MUTATE: &str = "\
Examples:
  cargo ctxcov mutate --since origin/main        The changes to this branch that no test would notice
  cargo ctxcov mutate --sample 200               Estimate the score
  cargo ctxcov mutate --list --file src/parser   Show the mutants of one folder";

pub const ANALYZE: &str = "\
Examples:
  cargo ctxcov analyze --auto-states          With each enum's variants as its states
  cargo ctxcov analyze --tests --sample 500   Quicker, for a large crate";

pub const REPORT: &str = "\
Examples:
  cargo ctxcov report --all-gaps                     All of the latest run
  cargo ctxcov report nightly.run --lcov lcov.info   Another format of a run that was saved";

pub const EXPLAIN: &str = "\
Examples:
  cargo ctxcov explain Stack::pop                     Which tests ran it, in which contexts
  cargo ctxcov explain 5b0c6e1f2a9d4c37 | git apply   Try a mutant yourself";

pub const TRANSITIONS: &str = "\
Examples:
  cargo ctxcov transitions Socket   Paste the result above the type, and correct it";

pub const MINIMIZE: &str = "\
Examples:
  cargo ctxcov minimize --keep branch   A command that runs few tests with the same branches";

pub const LOCATE: &str = "\
Examples:
  cargo ctxcov locate   After a run in which a test failed";

pub const MERGE: &str = "\
Examples:
  cargo ctxcov merge linux.run macos.run --open   One report on two platforms";

pub const COMPLETIONS: &str = "\
Examples:
  cargo ctxcov completions zsh > ~/.zfunc/_cargo-ctxcov   For zsh, with that folder in its fpath";
