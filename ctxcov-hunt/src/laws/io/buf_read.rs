//! `BufRead`: the buffer holds the bytes that `read` would give next, and `consume` takes just as many as it is told.

use super::Routine;
use super::read::{read, read_rest};
use super::tape::{Call, Tape};
use crate::log::{Checked, Law, Stopped};
use ctxcov_protocol::standard_traits::StandardTrait::BufRead;

const FILL_BUF: Law = Law {
    name: "fill_buf",
    rule: "`fill_buf` must show the next bytes that `read` would give, and none only at the end.",
    traits: &[BufRead],
};
const CONSUME: Law =
    Law { name: "consume", rule: "`consume` must accept any amount of what `fill_buf` showed.", traits: &[BufRead] };

pub const ROUTINES: &[Routine] = &[
    Routine { method: "fill_buf", run: |tape| consume_rest(tape, usize::MAX) },
    Routine { method: "fill_buf", run: |tape| consume_rest(tape, 1) },
    Routine { method: "fill_buf", run: |tape| fill_and_consume(tape, 0).and_then(|_| read_rest(tape)) },
    Routine { method: "fill_buf", run: |tape| fill_and_consume(tape, 1).and_then(|_| read_rest(tape)) },
    Routine { method: "fill_buf", run: |tape| read(tape, 1).and_then(|_| consume_rest(tape, usize::MAX)) },
];

fn consume_rest(tape: &mut Tape, max_amount: usize) -> Checked {
    while fill_and_consume(tape, max_amount)? > 0 {}
    Ok(())
}

/// Gives the number of bytes that the buffer held.
fn fill_and_consume(tape: &mut Tape, max_amount: usize) -> Result<usize, Stopped> {
    let held = tape.check_next_bytes(&FILL_BUF, "fill_buf", String::new(), |stream| {
        Some(stream.buffered()?.fill_buf().map(|bytes| Ok(bytes.to_vec())))
    })?;
    let amount = held.min(max_amount);
    let call =
        Call { law: &CONSUME, method: "consume", arguments: amount.to_string(), expected: "no panic".to_owned() };
    tape.check(call, |stream| stream.buffered().map(|buffered| buffered.consume(amount)).map(Ok), |()| None)?;
    tape.position += amount;
    Ok(held)
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_stream;
    use std::io::{self, BufRead, BufReader, Read};

    #[test]
    fn a_consume_that_takes_the_whole_buffer_is_a_breach() {
        struct Greedy(&'static [u8]);
        impl Read for Greedy {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                self.0.read(buffer)
            }
        }
        impl BufRead for Greedy {
            fn fill_buf(&mut self) -> io::Result<&[u8]> {
                Ok(self.0)
            }
            fn consume(&mut self, _: usize) {
                self.0 = b"";
            }
        }
        insta::assert_snapshot!(check_stream(|| Greedy(b"abc")), @r#"
        fill_buf, by fill_buf: fill_buf(), consume(1), fill_buf() gives no bytes, which says that the stream has ended, not a start of b"bc"
        "#);
    }

    #[test]
    fn a_buffer_that_shows_little_at_a_time_only_seems_wrong() {
        assert_eq!(check_stream(|| BufReader::with_capacity(2, &b"abcde"[..])), "sound");
    }
}
