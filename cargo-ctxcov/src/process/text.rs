//! Reads what a program writes, which need not be UTF-8.

use std::io::{BufRead, BufReader, Read};

/// The lines up to the end or the first error. Invalid UTF-8 is replaced.
pub fn lines(reader: impl Read) -> impl Iterator<Item = String> {
    let raw_lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
    raw_lines.map(|line| String::from_utf8_lossy(&line).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invalid_utf8_does_not_end_the_lines() {
        assert_eq!(lines(&b"a\xff\n\nb"[..]).collect::<Vec<_>>(), ["a\u{fffd}", "", "b"]);
    }
}
