//! A stream beside the bytes that it has yet to give.

use super::AnyStream;
use crate::log::{Check, Checked, Effect, Law, Log, Stopped};
use ctxcov_protocol::hunt::Reference;
use std::io;

/// How many bytes a report shows.
const MAX_SHOWN_BYTES: usize = 24;

pub struct Tape<'a, 'l> {
    pub stream: &'a mut dyn AnyStream,
    pub reference: &'a Reference,
    pub log: &'a mut Log<'l>,
    /// An index into the reference's bytes.
    pub position: usize,
}

/// A call that must not panic.
pub struct Call {
    pub law: &'static Law,
    pub method: &'static str,
    pub arguments: String,
    pub expected: String,
}

impl<'a, 'l> Tape<'a, 'l> {
    pub fn new(stream: &'a mut dyn AnyStream, reference: &'a Reference, log: &'a mut Log<'l>) -> Self {
        Self { stream, reference, log, position: 0 }
    }

    /// Unless the reference is complete, more bytes follow these.
    pub fn remaining(&self) -> &'a [u8] {
        self.reference.bytes.get(self.position..).unwrap_or_default()
    }

    /// Stops the script unless the end of the stream is known.
    pub fn require_end(&self) -> Checked {
        if self.reference.is_complete { Ok(()) } else { Err(Stopped) }
    }

    /// Makes a call, and has `wrong_answer` judge what it gives. An error or a missing trait stops the script.
    pub fn check<T>(
        &mut self,
        call: Call,
        make: impl FnOnce(&mut dyn AnyStream) -> Option<io::Result<T>>,
        wrong_answer: impl FnOnce(&T) -> Option<String>,
    ) -> Result<T, Stopped> {
        let Call { law, method, arguments, expected } = call;
        let effect = if method == "read" { Effect::Advances } else { Effect::Moves };
        self.log.start(Check { law, method, call: format!("{method}({arguments})"), effect, expected });
        let answer = make(self.stream).and_then(Result::ok);
        self.log.finish(answer.as_ref().and_then(wrong_answer))?;
        answer.ok_or(Stopped)
    }

    /// Checks a call that gives some of the next bytes, and none only at the end. It does not move the position.
    pub fn check_next_bytes(
        &mut self,
        law: &'static Law,
        method: &'static str,
        arguments: String,
        make: impl FnOnce(&mut dyn AnyStream) -> Option<io::Result<Result<Vec<u8>, usize>>>,
    ) -> Result<usize, Stopped> {
        let remaining = self.remaining();
        let is_complete = self.reference.is_complete;
        if remaining.is_empty() {
            self.require_end()?;
        }
        let expected =
            if remaining.is_empty() { "no bytes".to_owned() } else { format!("a start of {}", show(remaining)) };
        let is_right = |bytes: &[u8]| {
            let is_start = remaining.starts_with(bytes) || (!is_complete && bytes.starts_with(remaining));
            is_start && bytes.is_empty() == remaining.is_empty()
        };
        let call = Call { law, method, arguments, expected };
        let answer = self.check(call, make, |answer| match answer {
            Ok(bytes) if is_right(bytes) => None,
            Ok(bytes) if bytes.is_empty() => Some("no bytes, which says that the stream has ended".to_owned()),
            Ok(bytes) => Some(show(bytes)),
            Err(count) => Some(format!("a count of {count}, which is more than the buffer holds")),
        })?;
        Ok(answer.map_or(0, |bytes| bytes.len()))
    }
}

/// As a byte string in Rust.
pub fn show(bytes: &[u8]) -> String {
    let ellipsis = if bytes.len() > MAX_SHOWN_BYTES { "…" } else { "" };
    format!("b\"{}{ellipsis}\"", bytes[..bytes.len().min(MAX_SHOWN_BYTES)].escape_ascii())
}
