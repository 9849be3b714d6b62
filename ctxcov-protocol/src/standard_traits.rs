//! The traits of the standard library whose laws `hunt` checks.

keyword_enum! {
    /// Each variant has the name of its trait, and woven code relies on that.
    #[derive(PartialOrd, Ord)]
    pub enum StandardTrait {
        Iterator = "Iterator",
        DoubleEndedIterator = "DoubleEndedIterator",
        ExactSizeIterator = "ExactSizeIterator",
        FusedIterator = "FusedIterator",
        PartialEq = "PartialEq",
        Eq = "Eq",
        PartialOrd = "PartialOrd",
        Ord = "Ord",
        Hash = "Hash",
        Borrow = "Borrow",
        Clone = "Clone",
        Read = "Read",
        BufRead = "BufRead",
        Write = "Write",
        Seek = "Seek",
    }
}

impl StandardTrait {
    /// Whether the trait is one of an iterator or a stream, which its calls use up.
    pub fn is_used_up(self) -> bool {
        use StandardTrait::*;
        !matches!(self, PartialEq | Eq | PartialOrd | Ord | Hash | Borrow | Clone)
    }

    /// A method that every impl has. It tells the trait from a namesake, such as `io::Write` from `fmt::Write`.
    pub fn required_method(self) -> Option<&'static str> {
        match self {
            Self::Iterator => Some("next"),
            Self::DoubleEndedIterator => Some("next_back"),
            Self::PartialEq => Some("eq"),
            Self::PartialOrd => Some("partial_cmp"),
            Self::Ord => Some("cmp"),
            Self::Hash => Some("hash"),
            Self::Borrow => Some("borrow"),
            Self::Clone => Some("clone"),
            Self::Read => Some("read"),
            Self::BufRead => Some("fill_buf"),
            Self::Write => Some("write"),
            Self::Seek => Some("seek"),
            Self::ExactSizeIterator | Self::FusedIterator | Self::Eq => None,
        }
    }
}
