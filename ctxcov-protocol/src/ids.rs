//! The ids by which the subcommand, the macro and the woven code refer to the same thing.
//!
//! Each is a hash of the thing's name or place, so that separate rustc processes agree on it. They last for one build;
//! the ids that users see are made in the subcommand's `criteria`.

use crate::wire::{DecodeError, Reader, Wire};
use std::hash::{Hash, Hasher};

macro_rules! ids {
    ($($(#[$attribute:meta])* pub struct $name:ident;)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name(pub u64);

        impl $name {
            /// Hashes `description` into an id. No two things of one kind may have the same description.
            pub fn of(description: impl Hash) -> Self {
                Self(hash(description))
            }
        }

        impl Wire for $name {
            fn write(&self, text: &mut String) {
                self.0.write(text);
            }

            fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
                u64::read(reader).map(Self)
            }
        }
    )*};
}

ids! {
    /// A trait, struct or enum of the workspace.
    pub struct ItemId;
    /// One impl of a trait that has provided methods.
    pub struct ImplId;
    /// One woven copy of a function. Copies that are woven alike have the same key.
    pub struct FunctionKey;
    /// The guess that an impl is for a certain annotated type. rustc prints this id if the guess is wrong.
    pub struct ClaimId;
    /// A function that `#[ctxcov::context]` names.
    pub struct ContextFunctionId;
    /// A call of an asserting macro in test code.
    pub struct AssertionId;
    /// A function in a macro, with the name, type and trait that one expansion gave it.
    pub struct ExpandedFunctionId;
}

impl ItemId {
    /// Used in place of an enum's id when the state function returns `&'static str`.
    pub const STRING_STATES: Self = Self(0);
    /// Used in place of an enum's id when every guess has failed. rustc's error then names the returned type.
    pub const NO_ENUM: Self = Self(1);
    /// Used in place of an enum's id when the state is a `bool`.
    pub const BOOL_STATES: Self = Self(4);

    /// The id of the item `name`, where a macro declares several items from one place, as `struct $name;` does.
    pub fn with_name(self, name: &str) -> Self {
        // The subcommand and the macro both compute this id, and may be built by different versions of Rust. So it
        // hashes plain bytes: the output of `Hash` may change between versions.
        let mut hasher = Fnv1a::new();
        hasher.write(&self.0.to_le_bytes());
        hasher.write(name.as_bytes());
        Self(hasher.finish())
    }
}

impl FunctionKey {
    /// The id by which probes name the site in `slot`, or the decision of that number. Woven code computes the same sum.
    pub fn site_id(self, slot: u32) -> u64 {
        self.0.wrapping_add(slot.into())
    }
}

fn hash(description: impl Hash) -> u64 {
    let mut hasher = Fnv1a::new();
    description.hash(&mut hasher);
    hasher.finish()
}

/// The 64-bit FNV-1a hash.
struct Fnv1a(u64);

impl Fnv1a {
    fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Hasher for Fnv1a {
    fn write(&mut self, bytes: &[u8]) {
        for byte in bytes {
            self.0 = (self.0 ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    /// Never 0, 1 or 4: the hit map takes 0 for "no context", and [`ItemId`] reserves all three.
    fn finish(&self) -> u64 {
        self.0 | 2
    }
}
