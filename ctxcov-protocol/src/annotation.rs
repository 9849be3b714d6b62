//! The attributes that users write. The subcommand finds them in the source, and the macro expands them.

/// The name of the macro's library, as in `#[ctxcov::skip]`.
pub const LIBRARY: &str = "ctxcov";

keyword_enum! {
    pub enum AnnotationName {
        State = "state",
        Transitions = "transitions",
        Threads = "threads",
        Context = "context",
        Skip = "skip",
    }
}

keyword_enum! {
    /// The key in `#[ctxcov::skip(state = "Full")]`.
    pub enum PairingKind {
        State = "state",
        Implementor = "implementor",
        Thread = "thread",
        User = "user",
    }
}

message! {
    /// A context that the user says a function cannot run in.
    pub struct SkippedPairing {
        pub kind: PairingKind,
        /// The context's name, as the user wrote it. `None` for `skip(state)`, which means every state.
        pub name: Option<String>,
    }

    /// An attribute that a file brings in with `use`, such as `use ctxcov::skip as no_goals`.
    pub struct AnnotationImport {
        pub alias: String,
        pub annotation: AnnotationName,
    }
}
