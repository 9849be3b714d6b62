//! The start of a test binary on the systems that have a fork server.

mod messages;
mod selection;
mod server;

use libtest::{StaticBenchFn, StaticTestFn, TestDescAndFn};

/// The `main` that rustc writes for a test binary calls this.
pub fn test_main_static(tests: &[&TestDescAndFn]) {
    let Some(arguments) = server::requested_arguments() else {
        if std::env::var_os(messages::ASK_VARIABLE).is_some() {
            println!("{}", messages::CAN_SERVE);
        }
        return libtest::test_main_static(tests);
    };
    let selected = selection::named_in(&arguments[1..], tests, |test| test.desc.name.as_slice());
    libtest::test_main(&arguments, selected.into_iter().map(|test| owned(test)).collect(), None)
}

fn owned(test: &TestDescAndFn) -> TestDescAndFn {
    let testfn = match test.testfn {
        StaticTestFn(function) => StaticTestFn(function),
        StaticBenchFn(function) => StaticBenchFn(function),
        _ => unreachable!("rustc lists only static tests"),
    };
    TestDescAndFn { desc: test.desc.clone(), testfn }
}
