//! Tells the subcommand which call of a macro wrote a function.
//!
//! A proc-macro cannot ask where the calls around it are, but `line!()` and its like expand to the outermost one. So
//! woven code passes those to `option_env!`, and rustc lists the variable's name in the crate's dep-info.

use crate::ids::ExpandedFunctionId;

/// Starts the name of each such variable. The rest is `FUNCTION MODULE LINE COLUMN FILE`.
pub const VARIABLE_PREFIX: &str = "CTXCOV_EXPANSION ";

/// One function that one call of a macro wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion<'a> {
    pub function: ExpandedFunctionId,
    /// As `module_path!()` gives it.
    pub module: &'a str,
    /// The outermost call's place in the overlay.
    pub call: crate::manifest::Place,
}

impl<'a> Expansion<'a> {
    /// Reads what follows [`VARIABLE_PREFIX`].
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut words = text.splitn(5, ' ');
        let function = ExpandedFunctionId(words.next()?.parse().ok()?);
        let module = words.next()?;
        let line = words.next()?.parse().ok()?;
        let column = words.next()?.parse().ok()?;
        let file = words.next()?.to_owned();
        Some(Self { function, module, call: crate::manifest::Place { file, line, column } })
    }

    /// The text by whose hash the function's probes name this expansion.
    pub fn identity(&self) -> String {
        format!("{} {} {}", self.function.0, self.module, self.call.line)
    }
}
