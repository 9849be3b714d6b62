//! What the subcommand tells the macro about a whole compilation.

/// Holds an encoded [`Compilation`]. Without it, the macro weaves nothing.
pub const COMPILATION_VARIABLE: &str = "CTXCOV_WEAVE";
/// Holds the path of the file that the macro appends its [`Record`](crate::manifest::Record)s to.
pub const MANIFEST_VARIABLE: &str = "CTXCOV_MANIFEST";

message! {
    /// One run of rustc.
    #[derive(Default)]
    pub struct Compilation {
        pub features: Features,
        /// The crate's `cfg` options, as `rustc --print cfg` writes them.
        pub cfg_options: Vec<String>,
        /// Whether this toolchain's runtime can be called from a `const fn`.
        pub has_const_probes: bool,
        /// Whether functions and impls get [`MARK`](crate::names::MARK) in place of probes. The subcommand then reads
        /// the expanded crate, in which anything without a mark is code that it missed.
        pub only_marks: bool,
    }

    /// The optional kinds of measurement.
    #[derive(Copy, Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct Features {
        /// Whether every enum has its variants as states.
        pub auto_states: bool,
        /// Whether structs that have no attribute get states from an enum field, or from `is_empty` and `is_full`.
        pub infer_states: bool,
        /// Whether each evaluation of a decision is recorded.
        pub mcdc: bool,
        /// Whether generic functions record their type arguments.
        pub instances: bool,
        /// Whether test code records the assertions that it reaches.
        pub assertions: bool,
        pub dataflow: bool,
        /// Whether methods offer their objects to `hunt`.
        pub hunt: bool,
    }
}
