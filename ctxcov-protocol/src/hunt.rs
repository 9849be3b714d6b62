//! What the subcommand orders a test's process to try under `hunt`, and what that process reports.

use crate::ids::{FunctionKey, ImplId};

/// Holds the path of a file with encoded [`Orders`]. Without it, a test only records what could be tried.
pub const ORDERS_VARIABLE: &str = "CTXCOV_HUNT";

/// In the list of texts that records a call's arguments, starts the text of a plain value.
pub const PLAIN_PREFIX: &str = "=";
/// In that list, stands for any other value.
pub const NOT_PLAIN: &str = "?";

message! {
    #[derive(Default)]
    pub struct Orders {
        /// The impls whose laws to check.
        pub impls: Vec<ImplId>,
        /// The calls to make.
        pub pairings: Vec<Pairing>,
        /// Those of `pairings` in which the implementor overrides the method, so that the provided body is run too.
        pub overridden: Vec<Pairing>,
        pub passed_arguments: Vec<PassedArguments>,
        /// A seccomp program for each trial to run under. Empty on a system that has none.
        pub filter: Vec<u64>,
        /// Set if the process is to make just one trial, without `fork`.
        pub repeat: Option<Repeat>,
    }

    /// A method in one context.
    #[derive(Copy, PartialOrd, Ord)]
    pub struct Pairing {
        pub method: FunctionKey,
        /// An implementor's [`ImplId`], or the id of the text that names a state.
        pub context: u64,
    }

    /// The arguments of a call that a test made.
    pub struct PassedArguments {
        pub method: FunctionKey,
        /// Each plain value by `Display`, and `None` for any other.
        pub values: Vec<Option<String>>,
    }

    pub struct Repeat {
        pub trial: TrialId,
        /// What the trial's answers are held to. Without one, the process reports a reference of its own instead.
        pub reference: Option<Reference>,
        /// The name of the law that the trial broke. Empty for the call of a pairing.
        pub law: String,
        /// Whether to panic in the test, as the user's own assertion would, instead of reporting.
        pub fails_test: bool,
    }

    /// Names a trial so that another run of the same test can find it.
    #[derive(Default)]
    pub struct TrialId {
        /// The type of the object that the test passed to a method.
        pub type_name: String,
        /// How many objects of this type the test had passed by then, this one included.
        pub offer: u64,
        /// How many experiments on this object come first.
        pub experiment: usize,
        /// The index of a script, or of a choice of arguments.
        pub script: usize,
        /// The methods that the script leaves out, because an earlier script has shown them to be wrong.
        pub blamed_methods: Vec<String>,
    }

    /// What an iterator or a reader gives if only `next` or `read` is called.
    #[derive(Default)]
    pub struct Reference {
        pub items: Vec<Item>,
        pub bytes: Vec<u8>,
        /// False if the drain stopped at a limit, an error or a panic, so that more may follow.
        pub is_complete: bool,
        /// Whether further calls after the end gave nothing either.
        pub stays_ended: bool,
    }

    /// An iterator's item, in a form that can be compared between processes.
    #[derive(Default)]
    pub struct Item {
        /// The start of its `Debug` text.
        pub shown: Option<String>,
        /// A hash of all of its `Debug` text.
        pub debug_hash: Option<u64>,
        /// What its `Hash` impl gives.
        pub hash: Option<u64>,
    }

    /// A law that an object broke.
    #[derive(Default)]
    pub struct Breach {
        pub law: String,
        /// The law as a sentence.
        pub rule: String,
        /// The type's own impls of the traits that the law is about, the likeliest to be wrong first.
        pub impls: Vec<ImplId>,
        /// The method that gave the wrong answer.
        pub method: String,
        /// The method that seems to have caused it, such as a `next_back` after which `len` is wrong.
        pub culprit: String,
        /// Each value that the calls name or start from, by `Debug`, such as `a = Size(1)`.
        pub values: Vec<String>,
        pub calls: Vec<String>,
        pub expected: String,
        pub got: String,
        /// Whether the last call ended its process.
        pub is_crash: bool,
        /// The panic that ended the last call, if one did.
        pub panic: Option<Panic>,
        /// The impls of standard traits that ran. An adapter's breach may be the fault of one of them.
        pub entered_impls: Vec<ImplId>,
    }

    pub struct Breached {
        pub trial: TrialId,
        pub breach: Breach,
        /// The full name of the type that broke the law.
        pub type_name: String,
        pub reference: Reference,
        /// Whether the object's first call, in this script or an earlier one, gave a wrong answer.
        pub was_wrong_at_once: bool,
    }

    pub struct Untried {
        pub impls: Vec<ImplId>,
        pub obstacle: Obstacle,
    }

    /// One call of a pairing.
    pub struct Call {
        pub trial: TrialId,
        pub pairing: Pairing,
        /// The object, by `Debug`.
        pub object: Option<String>,
        pub arguments: Vec<String>,
        pub ending: Ending,
        /// How the provided body ended, if the implementor overrides it.
        pub provided: Option<Ending>,
    }

    #[derive(Default)]
    pub struct Panic {
        pub message: String,
        /// As rustc names it.
        pub file: String,
        pub line: u32,
    }
}

message_enum! {
    pub enum Report {
        /// The laws of these impls were checked on some object.
        Tried(Vec<ImplId>),
        Untried(Untried),
        Breached(Box<Breached>),
        Called(Box<Call>),
        /// A repeated trial has come to its object. If no report follows, it has crashed.
        Started(TrialId),
        /// What a repeated trial found, when it was given no reference.
        Reference(Reference),
        /// How a repeated trial ended, if it broke no law.
        Ended(Ending),
    }
}

message_enum! {
    /// How a call ended.
    pub enum Ending {
        /// With its result by `Debug`, if it has that.
        Returned(Option<String>),
        Panicked(Panic),
        Fatal(Fatal),
        Untried(Obstacle),
    }
}

keyword_enum! {
    pub enum Fatal {
        Crashed = "crashed",
        /// It passed the limit on probes that one trial may hit.
        RanAway = "ran_away",
    }
}

keyword_enum! {
    /// Why a trial says nothing about the code.
    #[derive(PartialOrd, Ord)]
    pub enum Obstacle {
        /// It used a descriptor, waited for another thread, or is in use on one.
        UsesSystem = "uses_system",
        TooSlow = "too_slow",
        /// Two plain drains of the same object disagreed.
        Unsteady = "unsteady",
        /// An impl of a standard trait in test code took part, and that may lie on purpose.
        TestImpl = "test_impl",
        /// The plain drain itself panicked or crashed.
        FailsPlainly = "fails_plainly",
        /// The type lacks another trait that the law needs, as `Clone` needs `PartialEq`.
        NoLaw = "no_law",
        NoArgument = "no_argument",
        /// The object is unsized or may be pinned.
        CannotMove = "cannot_move",
        /// The provided body declares items, so it cannot be copied to be run beside an override.
        NoCopy = "no_copy",
    }
}

impl Panic {
    /// The message, and the place unless that is unknown, or in the standard library or a dependency.
    pub fn describe(&self) -> String {
        let Self { message, file, line } = self;
        if file.is_empty() || file.starts_with('/') {
            format!("a panic: {message}")
        } else {
            format!("a panic at {file}:{line}: {message}")
        }
    }
}

impl Reference {
    /// What two drains of the same object agree on. `None` if that is not even the length.
    ///
    /// The order of items may differ, as it does between two hash maps. Only their number is then kept.
    pub fn agreed_with(mut self, other: &Self) -> Option<Self> {
        if self.items != other.items && self.items.len() == other.items.len() {
            self.forget_items();
            let other_ends = (other.is_complete, other.stays_ended);
            return ((self.is_complete, self.stays_ended) == other_ends).then_some(self);
        }
        (self == *other).then_some(self)
    }

    /// Makes each item match any other.
    pub fn forget_items(&mut self) {
        self.items.fill(Item::default());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Wire;

    fn reference(hashes: &[u64]) -> Reference {
        let item = |hash: &u64| Item { shown: Some("'\n'".into()), debug_hash: Some(*hash), hash: Some(0) };
        Reference {
            items: hashes.iter().map(item).collect(),
            bytes: vec![0, 255],
            is_complete: true,
            stays_ended: true,
        }
    }

    #[test]
    fn orders_and_every_kind_of_report_survive_their_encoding() {
        let trial = TrialId {
            type_name: "Iter<'_>".into(),
            offer: 1,
            experiment: 2,
            script: 3,
            blamed_methods: vec!["nth".into()],
        };
        let pairing = Pairing { method: FunctionKey(2), context: u64::MAX };
        let repeat =
            Repeat { trial: trial.clone(), reference: Some(reference(&[1])), law: "len".into(), fails_test: true };
        let orders = Orders {
            impls: vec![ImplId(3)],
            pairings: vec![pairing],
            overridden: vec![pairing],
            passed_arguments: vec![PassedArguments { method: FunctionKey(2), values: vec![None, Some("-".into())] }],
            filter: vec![7],
            repeat: Some(repeat),
        };
        assert_eq!(Orders::decode(&orders.encode()), Ok(orders));

        let breach =
            Breach { calls: vec!["next() × 2".into()], got: "b\"\\0\"".into(), is_crash: true, ..Breach::default() };
        let panic = Ending::Panicked(Panic { message: "two\nlines".into(), file: "src/lib.rs".into(), line: 4 });
        let call = Call {
            trial: trial.clone(),
            pairing,
            object: None,
            arguments: vec!["0".into()],
            ending: panic,
            provided: Some(Ending::Returned(None)),
        };
        let reports = vec![
            Report::Tried(Vec::new()),
            Report::Untried(Untried { impls: vec![ImplId(3)], obstacle: Obstacle::TestImpl }),
            Report::Breached(Box::new(Breached {
                was_wrong_at_once: true,
                trial: trial.clone(),
                breach,
                type_name: "Iter".into(),
                reference: reference(&[]),
            })),
            Report::Called(Box::new(call)),
            Report::Started(trial),
            Report::Reference(Reference::default()),
            Report::Ended(Ending::Fatal(Fatal::RanAway)),
            Report::Ended(Ending::Returned(Some(String::new()))),
        ];
        assert_eq!(Vec::decode(&reports.encode()), Ok(reports));
    }

    #[test]
    fn two_drains_agree_on_their_items_or_only_on_their_number_or_not_at_all() {
        assert_eq!(reference(&[1, 2]).agreed_with(&reference(&[1, 2])), Some(reference(&[1, 2])));
        assert_eq!(
            reference(&[1, 2]).agreed_with(&reference(&[2, 1])).unwrap().items,
            [Item::default(), Item::default()]
        );
        assert_eq!(reference(&[1, 2]).agreed_with(&reference(&[1])), None);
        assert_eq!(reference(&[1]).agreed_with(&Reference { bytes: vec![1], ..reference(&[1]) }), None);
    }
}
