//! `Seek`: a seek gives the new position in bytes, reading goes on from there, and a position below 0 is an error.

use super::Routine;
use super::read::{read, read_rest};
use super::tape::{Call, Tape};
use crate::log::{Checked, Law, Stopped};
use ctxcov_protocol::standard_traits::StandardTrait::Seek;
use std::io::SeekFrom::{self, Current, End, Start};

const POSITION: Law = Law {
    name: "seek",
    rule: "`seek` must give the new position, in bytes from the start of the stream.",
    traits: &[Seek],
};
const NEGATIVE: Law =
    Law { name: "seek_negative", rule: "A seek to before the start of the stream must be an error.", traits: &[Seek] };

pub const ROUTINES: &[Routine] = &[
    Routine { method: "seek", run: |tape| read_seek_read(tape, |_, _| Some((Current(0), 0))) },
    Routine { method: "seek", run: |tape| read_seek_read(tape, |origin, read| Some((Start(origin), -read))) },
    Routine { method: "seek", run: |tape| read_seek_read(tape, |_, read| (read > 0).then_some((Current(-1), -1))) },
    Routine { method: "seek", run: skip_a_byte },
    Routine { method: "seek", run: |tape| seek_from_end(tape, 0) },
    Routine { method: "seek", run: |tape| seek_from_end(tape, 1) },
    Routine { method: "seek", run: seek_to_both_ends },
    Routine { method: "seek", run: seek_before_start },
];

/// The position at which the reference starts.
fn origin(tape: &mut Tape) -> Result<u64, Stopped> {
    position_after(tape, Current(0))
}

fn position_after(tape: &mut Tape, to: SeekFrom) -> Result<u64, Stopped> {
    let call = Call { law: &POSITION, method: "seek", arguments: format!("{to:?}"), expected: "a position".to_owned() };
    tape.check(call, |stream| Some(stream.seeker()?.seek(to)), |_| None)
}

/// Checks that a seek leads to `position` in the reference.
fn seek(tape: &mut Tape, origin: u64, to: SeekFrom, position: usize) -> Checked {
    let expected = origin.saturating_add(position as u64);
    let call =
        Call { law: &POSITION, method: "seek", arguments: format!("{to:?}"), expected: format!("Ok({expected})") };
    tape.check(call, |stream| Some(stream.seeker()?.seek(to)), |got| (*got != expected).then(|| format!("Ok({got})")))?;
    tape.position = position;
    Ok(())
}

/// `choose` is given the origin and how much was read, and gives a seek and how far that moves.
fn read_seek_read(tape: &mut Tape, choose: fn(u64, isize) -> Option<(SeekFrom, isize)>) -> Checked {
    let origin = origin(tape)?;
    let count = read(tape, 2)?;
    let (to, distance) = choose(origin, count.cast_signed()).ok_or(Stopped)?;
    seek(tape, origin, to, count.saturating_add_signed(distance))?;
    read_rest(tape)
}

fn skip_a_byte(tape: &mut Tape) -> Checked {
    tape.remaining().first().ok_or(Stopped)?;
    let origin = origin(tape)?;
    seek(tape, origin, Current(1), 1)?;
    read_rest(tape)
}

/// An empty stream may have been moved past its end, so it does not show where that is.
fn seek_from_end(tape: &mut Tape, distance: u8) -> Checked {
    tape.require_end()?;
    tape.remaining().first().ok_or(Stopped)?;
    let origin = origin(tape)?;
    seek(tape, origin, End(-i64::from(distance)), tape.remaining().len() - usize::from(distance))?;
    read_rest(tape)
}

/// This reads nothing, so it serves a writer too.
fn seek_to_both_ends(tape: &mut Tape) -> Checked {
    let end = position_after(tape, End(0))?;
    let seeks = [(Current(0), end), (Start(0), 0), (Current(0), 0), (Start(end), end)];
    seeks.into_iter().try_for_each(|(to, expected)| seek(tape, expected, to, 0))
}

fn seek_before_start(tape: &mut Tape) -> Checked {
    let to = Current(-1 - i64::try_from(origin(tape)?).map_err(|_| Stopped)?);
    let call = Call { law: &NEGATIVE, method: "seek", arguments: format!("{to:?}"), expected: "an error".to_owned() };
    tape.check(call, |stream| Some(stream.seeker()?.seek(to)), |got| Some(format!("Ok({got})"))).map(drop)
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_stream;
    use std::io::{self, Cursor, Read, Seek, SeekFrom};

    /// A cursor on "abcd" whose `seek` has this body.
    macro_rules! check_seek {
        (|$cursor:ident, $to:ident| $body:expr) => {{
            struct Stream(Cursor<&'static [u8]>);
            impl Read for Stream {
                fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                    self.0.read(buffer)
                }
            }
            impl Seek for Stream {
                fn seek(&mut self, $to: SeekFrom) -> io::Result<u64> {
                    let $cursor = &mut self.0;
                    $body
                }
            }
            check_stream(|| Stream(Cursor::new(b"abcd")))
        }};
    }

    #[test]
    fn an_offset_from_the_end_with_the_wrong_sign_is_a_breach() {
        let breaches = check_seek!(|cursor, to| match to {
            SeekFrom::End(offset) => cursor.seek(SeekFrom::End(-offset)),
            other => cursor.seek(other),
        });
        insta::assert_snapshot!(breaches, @"seek, by seek: seek(Current(0)), seek(End(-1)) gives Ok(5), not Ok(3)");
    }

    #[test]
    fn stopping_at_the_start_is_a_breach() {
        insta::assert_snapshot!(check_seek!(|cursor, to| cursor.seek(to).or(Ok(0))), @"
        seek_negative, by seek: seek(Current(0)), seek(Current(-1)) gives Ok(0), not an error
        ");
    }

    #[test]
    fn giving_the_old_position_is_a_breach_without_any_read() {
        struct Position(Cursor<[u8; 4]>);
        impl Seek for Position {
            fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
                let old = self.0.position();
                self.0.seek(to).map(|_| old)
            }
        }
        insta::assert_snapshot!(check_stream(|| Position(Cursor::default())), @"seek, by seek: seek(End(0)), seek(Current(0)) gives Ok(4), not Ok(0)");
    }

    #[test]
    fn refusing_some_seeks_only_seems_wrong() {
        let breaches = check_seek!(|cursor, to| match to {
            SeekFrom::End(_) => Err(io::ErrorKind::Unsupported.into()),
            other => cursor.seek(other),
        });
        assert_eq!(breaches, "sound");
    }
}
