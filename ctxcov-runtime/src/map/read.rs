//! Reads the records in a copy of a hit map.

use super::record::{Contexts, Ending, Fact, Head, RecordKind, Words, record_size};
use super::{HEADER_SIZE, bytes_at};
use std::fmt;
use std::mem::offset_of;

#[derive(Debug, PartialEq, Eq)]
pub enum Record<'a> {
    /// The hits of one function in one set of contexts. `slots` has a byte for each slot, which is 0 unless it was hit.
    Row {
        function: u64,
        contexts: Contexts,
        slots: &'a [u8],
    },
    /// A context's value. In a list, such as an instance's type arguments, `previous` is the id of the text before this
    /// one. Otherwise it is 0.
    Text {
        id: u64,
        previous: u64,
        text: &'a [u8],
    },
    /// How the calls of one state or context function went.
    ContextCalls {
        id: u64,
        started: u64,
        ended: u64,
        panicked: bool,
    },
    Fact {
        fact: Fact,
        ids: [u64; 2],
    },
    /// How one exploration ended. `inputs` has a line for each input that its coverage needs.
    Exploration {
        ending: Ending,
        runs: u64,
        depth: u64,
        inputs: &'a [u8],
    },
    /// An encoded report of `hunt`.
    Report(&'a [u8]),
    /// The evaluations of one formula in one process. `outcomes` has a set for each of the formula's pairs.
    Formula {
        number: u32,
        /// Whether each evaluation that started also ended, and was recorded.
        is_complete: bool,
        checksum: u64,
        outcomes: &'a [u8],
    },
    /// The slots of one evaluation of a formula, each as little-endian bytes.
    Sample {
        formula: u32,
        slots: &'a [u8],
    },
}

/// An error: the map holds a number that no probe writes, so something else has overwritten it.
#[derive(Debug, PartialEq, Eq)]
pub struct UnknownValue {
    what: &'static str,
    number: u64,
}

/// The complete records of a map. A record that a killed process left unfinished is skipped.
pub fn records(map: &[u8]) -> impl Iterator<Item = Result<Record<'_>, UnknownValue>> {
    let mut rest = map.get(HEADER_SIZE..).unwrap_or_default();
    std::iter::from_fn(move || {
        loop {
            let (head, after_head) = rest.split_at_checked(size_of::<Head>())?;
            // A process that was killed just after it reserved a record leaves zeros, with no length to skip by.
            if head[..8] == [0; 8] {
                rest = &rest[8..];
                continue;
            }
            let length = u32::from_ne_bytes(bytes_at(head, offset_of!(Head, length))) as usize;
            let body = after_head.get(..length)?;
            rest = rest.get(record_size(length)..)?;
            if let Some(record) = decode(head, body).transpose() {
                return Some(record);
            }
        }
    })
}

/// `None` for a record that is unfinished, or is not for the subcommand.
fn decode<'a>(head: &[u8], body: &'a [u8]) -> Result<Option<Record<'a>>, UnknownValue> {
    let kind = u64::from(u32::from_ne_bytes(bytes_at(head, offset_of!(Head, kind))));
    if kind == 0 {
        return Ok(None);
    }
    let number_at = |offset| u64::from_ne_bytes(bytes_at(head, offset));
    let key = number_at(offset_of!(Head, key));
    let words: Words = std::array::from_fn(|index| number_at(offset_of!(Head, words) + 8 * index));
    let record = match RecordKind::from_number(kind).ok_or(UnknownValue { what: "record", number: kind })? {
        RecordKind::Row => Record::Row { function: key, contexts: Contexts::from_words(words), slots: body },
        RecordKind::Text => Record::Text { id: number_at(offset_of!(Head, identity)), previous: key, text: body },
        RecordKind::ContextCalls => {
            let [started, ended, panicked, ..] = words;
            Record::ContextCalls { id: key, started, ended, panicked: panicked != 0 }
        }
        RecordKind::Memo => return Ok(None),
        RecordKind::Report => Record::Report(body),
        RecordKind::Formula => {
            let [started, ended, checksum, has_stopped, ..] = words;
            let is_complete = started == ended && has_stopped == 0;
            Record::Formula { number: key as u32, is_complete, checksum, outcomes: body }
        }
        RecordKind::Sample if words[0] != 0 => return Ok(None),
        RecordKind::Sample => Record::Sample { formula: key as u32, slots: body },
        RecordKind::Fact => {
            let fact = Fact::from_number(key).ok_or(UnknownValue { what: "fact", number: key })?;
            Record::Fact { fact, ids: [words[0], words[1]] }
        }
        RecordKind::Exploration => {
            let ending = Ending::from_number(key).ok_or(UnknownValue { what: "ending", number: key })?;
            let [runs, depth, ..] = words;
            Record::Exploration { ending, runs, depth, inputs: body }
        }
    };
    Ok(Some(record))
}

impl fmt::Display for UnknownValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "unknown kind of {}: {}", self.what, self.number)
    }
}

impl std::error::Error for UnknownValue {}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: u32 = RecordKind::Text as u32;

    fn record(kind: u32, key: u64, body: &[u8]) -> Vec<u8> {
        let mut record = vec![0; record_size(body.len())];
        record[..4].copy_from_slice(&kind.to_ne_bytes());
        record[4..8].copy_from_slice(&(body.len() as u32).to_ne_bytes());
        record[offset_of!(Head, key)..][..8].copy_from_slice(&key.to_ne_bytes());
        record[size_of::<Head>()..][..body.len()].copy_from_slice(body);
        record
    }

    #[test]
    fn records_after_those_of_a_killed_process_are_read() {
        let only_reserved = vec![0; record_size(3)];
        let map = [vec![0; HEADER_SIZE], only_reserved, record(0, 0, b"half"), record(TEXT, 0, b"whole")].concat();
        let found: Vec<_> = records(&map).collect();
        assert_eq!(found, [Ok(Record::Text { id: 0, previous: 0, text: b"whole" })]);
    }

    #[test]
    fn a_record_that_is_cut_short_ends_the_map() {
        let map = [vec![0; HEADER_SIZE], record(TEXT, 0, b"a long text")].concat();
        assert_eq!(records(&map).count(), 1);
        assert_eq!(records(&map[..map.len() - 9]).count(), 0);
    }

    #[test]
    fn an_unknown_kind_is_an_error() {
        let unknown_fact = record(RecordKind::Fact as u32, 80, b"");
        let unknown_ending = record(RecordKind::Exploration as u32, 9, b"");
        let map = [vec![0; HEADER_SIZE], record(70, 0, b""), unknown_fact, unknown_ending].concat();
        let errors: Vec<_> = records(&map).map(|record| record.unwrap_err().to_string()).collect();
        assert_eq!(errors, ["unknown kind of record: 70", "unknown kind of fact: 80", "unknown kind of ending: 9"]);
    }
}
