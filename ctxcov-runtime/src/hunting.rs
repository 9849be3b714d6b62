//! What `ctxcov-hunt` needs of the runtime. It changes with that crate, and is no public interface.

use crate::map::{Fact, RecordKind};
use crate::table::{Entry, NewRecord};
use crate::{current, facts, hash};
use std::cell::Cell;
use std::sync::atomic::{AtomicU8, AtomicU64};

pub use crate::thread::MuteGuard;

thread_local! {
    /// How many more probes this thread may hit while it is muted. Zero means that there is no limit.
    static TURNS_LEFT: Cell<u64> = const { Cell::new(0) };
}

/// What a thread unwinds with once it has used up its turns.
pub struct RanAway;

pub fn record(fact: Fact, ids: [u64; 2]) {
    facts::record_if(fact, ids, || true);
}

/// Records a text once, and gives its id. `previous` is the id of the text before it in a list, or zero.
pub fn intern(previous: u64, text: &[u8]) -> u64 {
    current::intern(previous, text)
}

/// Leaves a report in the hit map for the subcommand.
pub fn send(report: &str) {
    current::insert(&NewRecord::new(RecordKind::Report, 0, 0).with_content(report.as_bytes()));
}

/// A number that starts at zero. The same `name` and `ids` always give the same one, and getting it never allocates.
pub fn counter(name: &str, ids: [u64; 2]) -> Option<&'static AtomicU64> {
    let identity = ids.into_iter().fold(hash::mix_bytes(0, name.as_bytes()), hash::mix);
    Some(&memo(identity, 0)?.head().words[0])
}

/// Bytes that start at zero, and that this process shares with those that it forks after the first call.
pub fn shared_bytes(name: &str, length: u32) -> Option<&'static [AtomicU8]> {
    Some(memo(hash::mix_bytes(length.into(), name.as_bytes()), length)?.body())
}

fn memo(identity: u64, body_length: u32) -> Option<Entry> {
    let insert = || current::insert(&NewRecord { body_length, ..NewRecord::new(RecordKind::Memo, identity, 0) });
    current::find(identity).or_else(insert)
}

/// Lets this thread hit so many probes while it is muted, or any number for zero. Gives the turns that were left.
pub fn limit_turns(turns: u64) -> u64 {
    TURNS_LEFT.replace(turns)
}

/// Counts a probe that a muted thread has hit.
#[cold]
pub(crate) fn count_turn() {
    match TURNS_LEFT.get() {
        0 => {}
        1 => {
            TURNS_LEFT.set(0);
            std::panic::resume_unwind(Box::new(RanAway));
        }
        left => TURNS_LEFT.set(left - 1),
    }
}

/// Puts this thread, and the processes that it forks, under a seccomp program.
#[cfg(target_os = "linux")]
pub fn install_filter(instructions: &[u64]) {
    crate::os::install_filter(instructions);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{enter, hit};
    use crate::map::{Instructions, Record};
    use crate::test_map::TestMap;
    use std::sync::atomic::Ordering::Relaxed;

    #[test]
    fn the_subcommand_reads_reports_and_neither_counters_nor_shared_bytes() {
        let map = TestMap::attached(&Instructions::default());
        counter("Iter", [1, 2]).unwrap().store(5, Relaxed);
        assert_eq!(shared_bytes("mailbox", 9).unwrap().len(), 9);
        send("Tried:[7]");
        assert_eq!(counter("Iter", [1, 2]).unwrap().load(Relaxed), 5);
        assert_eq!(counter("Iter", [2, 1]).unwrap().load(Relaxed), 0);
        assert_eq!(map.records(), [Record::Report(b"Tried:[7]")]);
    }

    #[test]
    fn a_muted_thread_unwinds_at_its_last_turn() {
        let _map = TestMap::attached(&Instructions::default());
        assert_eq!(enter(1, 2).row().unwrap().0, 1);
        let _muted = MuteGuard::new();
        let frame = enter(1, 2);
        assert_eq!(frame.row(), None);

        limit_turns(3);
        hit(frame, 1);
        assert_eq!(limit_turns(1), 2);
        let payload = std::panic::catch_unwind(|| hit(enter(1, 2), 1)).unwrap_err();
        assert!(payload.is::<RanAway>());
    }
}
