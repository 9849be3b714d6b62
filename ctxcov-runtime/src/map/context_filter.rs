//! Names the one context in which a mutant is on.

use crate::hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContextFilter {
    /// The id of an impl.
    Implementor(u64),
    /// One state of one set. A call's states are a list of texts, with the components of each set in turn.
    State {
        /// How many texts of the list come after this set's.
        later_texts: u16,
        own_texts: u16,
        /// The [`Self::digest`] of this set's texts.
        digest: u64,
    },
}

impl ContextFilter {
    /// The filter for the state with these `components`.
    pub fn state(components: &[String], later_texts: usize) -> Self {
        let digest = Self::digest(components.iter().rev().map(String::as_bytes));
        Self::State { later_texts: later_texts as u16, own_texts: components.len() as u16, digest }
    }

    /// Whether a call is in the context. `state_texts` is the list of its states, from the last text to the first.
    pub fn accepts<'a>(self, implementor: u64, state_texts: impl Iterator<Item = &'a [u8]>) -> bool {
        match self {
            Self::Implementor(id) => implementor == id,
            Self::State { later_texts, own_texts, digest } => {
                Self::digest(state_texts.skip(later_texts.into()).take(own_texts.into())) == digest
            }
        }
    }

    fn digest<'a>(texts: impl Iterator<Item = &'a [u8]>) -> u64 {
        texts.fold(0, hash::mix_bytes)
    }

    /// The first word is never zero, which stands for no filter.
    pub(crate) fn to_words(self) -> [u64; 2] {
        match self {
            Self::Implementor(id) => [u64::MAX, id],
            Self::State { later_texts, own_texts, digest } => {
                [u64::from(later_texts) << 16 | u64::from(own_texts), digest]
            }
        }
    }

    pub(crate) fn from_words(words: [u64; 2]) -> Option<Self> {
        match words {
            [0, _] => None,
            [u64::MAX, id] => Some(Self::Implementor(id)),
            [counts, digest] => {
                Some(Self::State { later_texts: (counts >> 16) as u16, own_texts: counts as u16, digest })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_is_found_at_its_own_place_in_the_list() {
        let last_first = || ["true", "Open", "Full"].into_iter().map(str::as_bytes);
        let accepts = |components: &[&str], later_texts| {
            let components: Vec<_> = components.iter().map(|text| text.to_string()).collect();
            let filter = ContextFilter::state(&components, later_texts);
            ContextFilter::from_words(filter.to_words()).unwrap().accepts(0, last_first())
        };
        assert!(accepts(&["Full"], 2) && accepts(&["Open", "true"], 0));
        assert!(!accepts(&["Full"], 0) && !accepts(&["true", "Open"], 0) && !accepts(&["Full"], 3));
    }
}
