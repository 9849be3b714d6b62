//! `Read`: the bytes do not depend on the sizes of the buffers, and a count of 0 means the end or an empty buffer.

use super::tape::{Call, Tape, show};
use super::{AnyStream, Routine};
use crate::log::{Checked, Law, Stopped};
use ctxcov_protocol::standard_traits::StandardTrait::Read;
use std::io::IoSliceMut;

const READ: Law = Law {
    name: "read",
    rule: "`read` must give the next bytes of the stream into a buffer of any size, and 0 only at the end.",
    traits: &[Read],
};
const EMPTY_BUFFER: Law =
    Law { name: "read_empty", rule: "`read` into an empty buffer must give 0 and take nothing.", traits: &[Read] };
const PROVIDED: Law = Law {
    name: "read_provided",
    rule: "`read_exact`, `read_to_end` and `read_vectored` must give the bytes that `read` would.",
    traits: &[Read],
};

pub const ROUTINES: &[Routine] = &[
    Routine { method: "read", run: read_rest },
    Routine { method: "read", run: |tape| read_in_cycles(tape, &[1]) },
    Routine { method: "read", run: |tape| read_in_cycles(tape, &[3]) },
    Routine { method: "read", run: |tape| read_in_cycles(tape, &[2, 64, 7]) },
    Routine { method: "read", run: |tape| read_nothing(tape).and_then(|()| read_rest(tape)) },
    Routine {
        method: "read",
        run: |tape| read(tape, 1).and_then(|_| read_nothing(tape)).and_then(|()| read_rest(tape)),
    },
    Routine { method: "read_exact", run: |tape| read_exact(tape).and_then(|()| read_rest(tape)) },
    Routine { method: "read_to_end", run: read_to_end },
    Routine { method: "read_to_end", run: |tape| read(tape, 1).and_then(|_| read_to_end(tape)) },
    Routine { method: "read_vectored", run: |tape| read_vectored(tape).and_then(|()| read_rest(tape)) },
];

/// Gives the number of bytes that were read.
pub fn read(tape: &mut Tape, size: usize) -> Result<usize, Stopped> {
    let count = tape.check_next_bytes(&READ, "read", format!("&mut [0; {size}]"), |stream| {
        let mut buffer = vec![0; size];
        Some(stream.reader()?.read(&mut buffer).map(|count| first(buffer, count)))
    })?;
    tape.position += count;
    Ok(count)
}

/// Reads to the end, with a buffer that any stream should be content with.
pub fn read_rest(tape: &mut Tape) -> Checked {
    read_in_cycles(tape, &[1 << 16])
}

fn read_in_cycles(tape: &mut Tape, sizes: &[usize]) -> Checked {
    for size in sizes.iter().cycle() {
        if read(tape, *size)? == 0 {
            break;
        }
    }
    Ok(())
}

fn read_nothing(tape: &mut Tape) -> Checked {
    let call =
        Call { law: &EMPTY_BUFFER, method: "read", arguments: "&mut []".to_owned(), expected: "Ok(0)".to_owned() };
    let wrong_answer = |count: &usize| (*count > 0).then(|| format!("Ok({count})"));
    tape.check(call, |stream| Some(stream.reader()?.read(&mut [])), wrong_answer).map(drop)
}

fn read_exact(tape: &mut Tape) -> Checked {
    let size = tape.remaining().len().div_ceil(2);
    let expected = &tape.remaining()[..size];
    let call =
        Call { law: &PROVIDED, method: "read_exact", arguments: format!("&mut [0; {size}]"), expected: show(expected) };
    let read = |stream: &mut dyn AnyStream| {
        let mut buffer = vec![0; size];
        Some(stream.reader()?.read_exact(&mut buffer).map(|()| buffer))
    };
    tape.check(call, read, |got| (got != expected).then(|| show(got)))?;
    tape.position += size;
    Ok(())
}

/// The vector has a byte in it already, which must stay and must not be counted.
fn read_to_end(tape: &mut Tape) -> Checked {
    tape.require_end()?;
    let rest = tape.remaining();
    let describe = |count: usize, bytes: &[u8]| format!("Ok({count}) and {}", show(bytes));
    let expected = (rest.len(), [b"x", rest].concat());
    let arguments = "&mut b\"x\".to_vec()".to_owned();
    let call = Call { law: &PROVIDED, method: "read_to_end", arguments, expected: describe(expected.0, &expected.1) };
    let read = |stream: &mut dyn AnyStream| {
        let mut bytes = b"x".to_vec();
        Some(stream.reader()?.read_to_end(&mut bytes).map(|count| (count, bytes)))
    };
    tape.check(call, read, |got| (*got != expected).then(|| describe(got.0, &got.1))).map(drop)
}

fn read_vectored(tape: &mut Tape) -> Checked {
    tape.position +=
        tape.check_next_bytes(&PROVIDED, "read_vectored", "buffers of 0, 1 and 2 bytes".to_owned(), |stream| {
            let mut buffer = vec![0; 3];
            let (one, two) = buffer.split_at_mut(1);
            let count = stream.reader()?.read_vectored(&mut [&mut [], one, two].map(IoSliceMut::new));
            Some(count.map(|count| first(buffer, count)))
        })?;
    Ok(())
}

/// The bytes that a count stands for, or else the count that is too large.
fn first(mut buffer: Vec<u8>, count: usize) -> Result<Vec<u8>, usize> {
    if count > buffer.len() {
        return Err(count);
    }
    buffer.truncate(count);
    Ok(buffer)
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_stream;
    use std::io::{self, Read};

    /// A reader of "abcdef" whose `read` has this body.
    macro_rules! check_read {
        (|$rest:ident, $buffer:ident| $body:expr) => {{
            struct Reader(&'static [u8]);
            impl Read for Reader {
                fn read(&mut self, $buffer: &mut [u8]) -> io::Result<usize> {
                    let $rest = &mut self.0;
                    $body
                }
            }
            check_stream(|| Reader(b"abcdef"))
        }};
    }

    #[test]
    fn dropping_what_a_small_buffer_cannot_hold_is_a_breach() {
        insta::assert_snapshot!(check_read!(|rest, buffer| std::mem::take(rest).read(buffer)), @r#"
        read, by read: read(&mut [0; 1]), read(&mut [0; 1]) gives no bytes, which says that the stream has ended, not a start of b"bcdef"
        "#);
    }

    #[test]
    fn a_panic_at_an_empty_buffer_is_a_breach() {
        insta::assert_snapshot!(check_read!(|rest, buffer| rest.read(&mut buffer[..1])), @"read_empty, by read: read(&mut []) gives a panic: range end index 1 out of range for slice of length 0, not Ok(0)");
    }

    #[test]
    fn short_reads_errors_and_no_end_only_seem_wrong() {
        assert_eq!(check_read!(|rest, buffer| rest.take(1).read(buffer)), "sound");
        assert_eq!(
            check_read!(|rest, buffer| if buffer.len() < 6 {
                Err(io::Error::other("small"))
            } else {
                rest.read(buffer)
            }),
            "sound"
        );
        assert_eq!(check_stream(|| io::repeat(7)), "sound");
    }
}
