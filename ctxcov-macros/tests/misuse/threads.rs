#[ctxcov::threads]
fn no_role() {}

#[ctxcov::threads(reader)]
fn unquoted() {}

#[ctxcov::threads("writer-1")]
fn numbered() {}

#[ctxcov::threads("reader")]
struct Misplaced;

trait Required {
    #[ctxcov::threads("reader")]
    fn no_body();
}

fn main() {}
