//! How one part of a run refers to another. These types are part of the saved format.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($id:ident),*) => {$(
        /// An index into one of a run's lists. `run[id]` gives the item.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
ids!(FileId, FunctionId, SiteId, ContextId, DecisionId);

/// Where a function, site, context or mutant is in the source. Lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
    /// A diff touches the item if it changes a line from `line` to this one.
    pub end_line: u32,
}
