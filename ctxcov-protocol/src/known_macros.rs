//! What ctxcov assumes about well-known macros of other crates, whose definitions it cannot see.

/// The grammar of a macro's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A list of expressions, each of which is evaluated in place.
    Expressions,
    /// `value, pattern if guard`.
    Matches,
    /// The arms of the `select!` of tokio, futures or crossbeam.
    SelectArms,
    /// Tokens or text, which are not code of this crate.
    Quoted,
    /// Statics, whose initializers are not code of the function around the call.
    Statics,
    Unknown,
}

/// Where the switch goes for a mutant in a macro's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutation {
    /// Among the arguments, since the macro neither prints nor takes apart their text.
    InArguments,
    /// Around the whole call, which works for any macro.
    AroundCall,
    /// The input has no mutants: it is logging, a check that a release build leaves out, or not code.
    Never,
}

/// What becomes of attributes and probes that ctxcov adds to a macro's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddedTokens {
    /// The macro passes them on as code, and shows them in no message.
    PassedOn,
    MayMatter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownMacro {
    pub input: Input,
    pub mutation: Mutation,
    pub added_tokens: AddedTokens,
}

impl KnownMacro {
    /// `name` is the last segment of the macro's path. An unknown name gets the assumptions that are always safe.
    pub fn named(name: &str) -> Self {
        use AddedTokens::{MayMatter, PassedOn};
        use Input::{Expressions, Matches, Quoted, SelectArms, Statics, Unknown};
        use Mutation::{AroundCall, InArguments, Never};
        let row = |input, mutation, added_tokens| Self { input, mutation, added_tokens };
        match name {
            "assert_eq" | "assert_ne" | "vec" => row(Expressions, InArguments, PassedOn),
            "eprint" | "eprintln" | "format" | "format_args" | "join" | "panic" | "pin" | "print" | "println"
            | "ready" | "try" | "try_join" | "unreachable" | "write" | "writeln" => {
                row(Expressions, InArguments, MayMatter)
            }
            "anyhow" | "assert" | "bail" | "eyre" | "r#try" | "smallvec" | "todo" | "unimplemented" => {
                row(Expressions, AroundCall, MayMatter)
            }
            "dbg" | "debug" | "debug_assert" | "debug_assert_eq" | "debug_assert_ne" | "error" | "info" | "trace"
            | "warn" => row(Expressions, Never, MayMatter),
            "matches" => row(Matches, AroundCall, MayMatter),
            "select" => row(SelectArms, InArguments, PassedOn),
            "select_biased" => row(SelectArms, InArguments, MayMatter),
            "parse_quote" | "parse_quote_spanned" | "quote" | "quote_spanned" | "stringify" => {
                row(Quoted, Never, MayMatter)
            }
            "thread_local" => row(Statics, AroundCall, PassedOn),
            "cfg_if" | "cfg_select" => row(Unknown, AroundCall, PassedOn),
            "cfg" | "concat" | "debug_span" | "env" | "event" | "include" | "include_bytes" | "include_str"
            | "info_span" | "log" | "span" | "trace_span" => row(Unknown, Never, MayMatter),
            _ => row(Unknown, AroundCall, MayMatter),
        }
    }
}
