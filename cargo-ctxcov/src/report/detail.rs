//! How much a report shows.

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Detail {
    /// About one screen: long lists and lines are cut.
    #[default]
    Short,
    /// `--all-gaps`: nothing is cut.
    Full,
}

/// Stands for no limit on items or columns. It is below `usize::MAX`, so that adding to it does not overflow.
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
