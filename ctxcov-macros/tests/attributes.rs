#[test]
fn each_misuse_is_one_error_and_right_use_is_no_warning() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/misuse/*.rs");
    cases.pass("tests/quiet/*.rs");
}
