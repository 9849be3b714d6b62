//! `Write`: the count that a write gives is at most the number of bytes that it was given.

use super::Routine;
use super::tape::{Call, Tape};
use crate::guarded;
use crate::log::{Checked, Law, Stopped};
use ctxcov_protocol::standard_traits::StandardTrait::Write;
use std::io::IoSlice;

const COUNT: Law = Law {
    name: "write",
    rule: "A write must count only the bytes that it took from its buffers, or `write_all` will panic.",
    traits: &[Write],
};

pub const ROUTINES: &[Routine] = &[
    Routine { method: "write", run: |tape| write(tape, &["", "a", "bc\n", "d"]) },
    Routine { method: "write", run: |tape| write(tape, &["0123456789 abcdef\n0123456789 ABCDEF\n", "0"]) },
    Routine { method: "write_vectored", run: write_vectored },
];

fn write(tape: &mut Tape, texts: &[&str]) -> Checked {
    texts.iter().try_for_each(|text| {
        check_count(tape, "write", format!("b{text:?}"), text.len(), &|writer| writer.write(text.as_bytes()))
    })
}

fn write_vectored(tape: &mut Tape) -> Checked {
    let buffers = [&b""[..], b"a", b"bc"].map(IoSlice::new);
    check_count(tape, "write_vectored", r#"[b"", b"a", b"bc"]"#.to_owned(), 3, &|writer| {
        writer.write_vectored(&buffers)
    })
}

fn check_count(
    tape: &mut Tape,
    method: &'static str,
    arguments: String,
    size: usize,
    write: &dyn Fn(&mut dyn std::io::Write) -> std::io::Result<usize>,
) -> Checked {
    // A writer may expect a format, or be finished already, so a panic at made-up bytes shows no fault.
    let mut answer = None;
    guarded::run(&mut || answer = tape.stream.writer().map(write)).map_err(|_| Stopped)?;
    let call = Call { law: &COUNT, method, arguments, expected: format!("a count of at most {size}") };
    tape.check(call, |_| answer, |count| (*count > size).then(|| format!("Ok({count})"))).map(drop)
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_stream;
    use std::io::{self, Write};

    /// Writes each byte as two digits, and gives what `count` makes of the number of bytes.
    struct Hex(Vec<u8>, fn(usize) -> usize);

    impl Write for Hex {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let taken = &bytes[..bytes.len().min(2)];
            taken.iter().try_for_each(|byte| write!(self.0, "{byte:02x}"))?;
            Ok(self.1(taken.len()))
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn counting_the_bytes_that_came_out_is_a_breach() {
        insta::assert_snapshot!(check_stream(|| Hex(Vec::new(), |taken| 2 * taken)), @r#"
        write, by write: write(b""), write(b"a") gives Ok(2), not a count of at most 1
        "#);
    }

    #[test]
    fn taking_only_some_of_the_bytes_only_seems_wrong() {
        assert_eq!(check_stream(|| Hex(Vec::new(), |taken| taken)), "sound");
    }
}
