#[ctxcov::context]
fn no_function() {}

#[ctxcov::context("mode")]
fn quoted() {}

#[ctxcov::skip(status = "Full")]
fn unknown_kind() {}

#[ctxcov::skip(state = Full)]
fn unquoted() {}

#[ctxcov::skip(state = "Full")]
struct Misplaced;

fn main() {}
