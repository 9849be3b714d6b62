//! Tests that generate their inputs until coverage stops growing: see [`explore`].
//!
//! This crate also holds the probes of `cargo ctxcov`, which builds them itself and links them into the measured
//! crates. A probe takes no lock and never allocates, so it may run inside a global allocator, a signal handler or a
//! thread-local's destructor.
#![cfg_attr(ctxcov_const_probes, feature(core_intrinsics, const_eval_select))]
#![cfg_attr(ctxcov_const_probes, allow(internal_features))]

/// Defines a probe that a `const fn` may call. While the compiler evaluates a constant, the probe does nothing but
/// evaluate `$at_compile_time`.
///
/// A generic probe lists its parameters and then its arguments: `pub fn name[T: ?Sized][T](...)`.
///
/// Probes are never inlined. This crate is optimized, and inlining would put their code in an unoptimized caller.
macro_rules! probe {
    (
        $(#[$doc:meta])*
        pub fn $name:ident $([$($generics:tt)*] [$($arguments:tt)*])?
            ($($parameter:ident: $type:ty),*) -> $output:ty, at_compile_time $at_compile_time:expr, $body:block
    ) => {
        #[cfg(ctxcov_const_probes)]
        $(#[$doc])*
        #[inline(never)]
        pub const fn $name $(<$($generics)*>)? ($($parameter: $type),*) -> $output {
            #[allow(unused_variables)]
            const fn compiling $(<$($generics)*>)? ($($parameter: $type),*) -> $output { $at_compile_time }
            #[inline]
            fn running $(<$($generics)*>)? ($($parameter: $type),*) -> $output $body
            core::intrinsics::const_eval_select(
                ($($parameter,)*),
                compiling $(::<$($arguments)*>)?,
                running $(::<$($arguments)*>)?,
            )
        }

        #[cfg(not(ctxcov_const_probes))]
        $(#[$doc])*
        #[inline(never)]
        pub fn $name $(<$($generics)*>)? ($($parameter: $type),*) -> $output $body
    };
}

mod contexts;
mod current;
mod explore;
mod facts;
mod flow;
#[doc(hidden)]
pub mod formula;
mod frame;
mod hash;
#[doc(hidden)]
pub mod hunting;
#[doc(hidden)]
pub mod map;
mod os;
mod states;
mod switched_iterator;
mod switches;
mod table;
#[cfg(test)]
mod test_map;
mod thread;
mod transitions;

pub use explore::{Choices, Explorer, explore};

/// What woven code calls. It changes with the macro, and is no public interface.
#[doc(hidden)]
pub mod probes {
    pub use crate::contexts::*;
    pub use crate::facts::*;
    pub use crate::flow::*;
    pub use crate::formula::probes::*;
    pub use crate::frame::*;
    pub use crate::states::*;
    pub use crate::switched_iterator::*;
    pub use crate::switches::*;
    pub use crate::transitions::*;
    // Woven code takes these from here, since the user's crate may shadow them or have no prelude.
    pub use core::convert::Infallible;
    pub use core::iter::{IntoIterator, Iterator};
    pub use core::marker::Sized;
    pub use core::ops::Deref;
    pub use core::option::Option::{self, None, Some};
    pub use core::primitive::{str, u32, u64};
    pub use core::result::Result;
}
