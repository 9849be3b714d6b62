//! The layout of one record of a hit map.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// What a probe writes into its slot.
pub(crate) const HIT: u8 = 1;
/// An exploration replaces each [`HIT`] with this value, to see whether the next input hits the slot again.
pub(crate) const HIT_EARLIER: u8 = 2;

/// The fixed part of a record. A body of `length` bytes follows it.
#[repr(C, align(8))]
pub(crate) struct Head {
    /// A [`RecordKind`]. It is written last, and is zero until then.
    pub kind: AtomicU32,
    pub length: u32,
    /// The hash by which a probe finds the record again.
    pub identity: u64,
    /// The address of the next record in the same hash bucket. It is valid only in the process that wrote it. It is a
    /// `u64` because the size of a pointer differs between platforms.
    pub next_address: AtomicU64,
    pub key: u64,
    pub words: [AtomicU64; 6],
}

const _: () = assert!(offset_of!(Head, key) == 24 && size_of::<Head>() == 80);

pub type Words = [u64; 6];

/// The size of a whole record. The body is padded, so that the next head is aligned.
pub(crate) const fn record_size(body_length: usize) -> usize {
    size_of::<Head>() + body_length.next_multiple_of(8)
}

/// Declares an enum that is written into the map as a number, and a `from_number` that reads it back.
macro_rules! numbered_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident = $number:literal,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $name { $($(#[$doc])* $variant = $number,)* }

        impl $name {
            pub fn from_number(number: u64) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

numbered_enum! {
    /// The kind of a record, which decides what its key, words and body hold.
    pub(crate) enum RecordKind {
        /// The key is the function's key, the words are its [`Contexts`], and the body has a byte for each slot.
        Row = 1,
        /// The identity is the text's id, the key is the id of the text before it in a list, and the body is the text.
        Text = 2,
        /// The key is a state or context function's id. The words count its calls that started and that ended, and
        /// say whether one panicked.
        ContextCalls = 3,
        /// The key is a value that the writing process stores for its own use. The subcommand skips the record.
        Memo = 4,
        /// The key is a [`Fact`], and the first two words are the ids that it is about.
        Fact = 5,
        /// The key is an [`Ending`], the words are the runs and the depth, and the body has a line for each input.
        Exploration = 6,
        /// The body is a report of `hunt`.
        Report = 7,
        /// The key is a formula's number, and the body has a set of outcomes for each of its pairs. The words count
        /// the evaluations that started and that ended, hold their checksum, and say whether recording has stopped.
        Formula = 8,
        /// The key is a formula's number, and the body has the slots of one evaluation. The first word is not zero
        /// while the body is being overwritten.
        Sample = 9,
    }
}

numbered_enum! {
    /// Something that happened and belongs to no function's row. It comes with two ids.
    pub enum Fact {
        /// The first id is that of an assertion that was reached.
        Assertion = 0,
        /// The ids are of a closure, and of the call that applied it.
        Application = 1,
        /// The ids are of a constructor, and of the receiver of its value. If the constructor is unknown, the first id
        /// is that of the function that returned the value, or else zero.
        Reception = 2,
        /// `hunt` could check the laws of the impl with the first id, on an object that the test built.
        HuntableImpl = 3,
        /// `hunt` could call a method on an object that the test built. The ids are of the method and of the context.
        HuntablePairing = 4,
        /// The ids are of a method, and of the last text in a list of the arguments that it was called with.
        Arguments = 5,
        /// A method returned. The ids are of the method, and of the last text in a list: the states that its object
        /// was in as it was called, and then those as it returned.
        Return = 6,
        /// A decision was evaluated. The first id is the decision's. The second has a 1 bit, and below that a bit for
        /// each operand that was evaluated, the last one lowest.
        Evaluation = 7,
        /// A switch was reached. The ids are its number, and the implementor of the running call.
        SwitchForImplementor = 8,
        /// A switch was reached. The ids are its number, and the last text in the list of the call's states.
        SwitchInState = 9,
    }
}

numbered_enum! {
    /// What ended an exploration.
    pub enum Ending {
        NoNewGoal = 0,
        MaxRuns = 1,
        Exhausted = 2,
        Depth = 3,
        Failure = 4,
    }
}

/// The contexts in which a function was entered. Each is the id of a text, or zero for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contexts {
    /// An impl's id. For an impl that was not woven, it is the id of a text: the name of the impl's type.
    pub implementor: u64,
    /// The last of a list, which has a text for each component of each set of states.
    pub state: u64,
    pub thread: u64,
    pub user: u64,
    pub instance: u64,
    /// An [`expansion_id`](super::expansion_id), and no text's id.
    pub expansion: u64,
}

impl Contexts {
    pub(crate) const NONE: Self = Self { implementor: 0, state: 0, thread: 0, user: 0, instance: 0, expansion: 0 };

    #[inline(always)]
    pub fn to_words(self) -> Words {
        [self.implementor, self.state, self.thread, self.user, self.instance, self.expansion]
    }

    pub fn from_words([implementor, state, thread, user, instance, expansion]: Words) -> Self {
        Self { implementor, state, thread, user, instance, expansion }
    }
}
