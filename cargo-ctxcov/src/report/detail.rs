//! How much a report shows.

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Detail {
    /// About one screen: long lists and lines are cut.
    #[default]
    Short,
    /// `--all-gaps`: nothing is cut.
    Full,
}

/// A number of items or columns that is never reached, and that can still be added to without overflow.
pub const UNLIMITED: usize = usize::MAX / 2;

impl Detail {
    /// How many items or columns to show, where the short report shows at most `short_limit`.
    pub fn limit(self, short_limit: usize) -> usize {
        match self {
            Self::Short => short_limit,
            Self::Full => UNLIMITED,
        }
    }
}
