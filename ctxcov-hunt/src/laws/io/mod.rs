//! The laws of streams. What `read` gives into a large buffer is the reference, and every other way must agree with it.
//!
//! Any call may fail with an error, which breaks no law and just ends the script.

mod buf_read;
mod read;
mod seek;
mod tape;
mod write;

use super::{Experiment, Script, Visit};
use crate::log::{Checked, Log};
use crate::marker::{Markers, Written};
use ctxcov_protocol::hunt::Reference;
use ctxcov_protocol::standard_traits::StandardTrait;
use std::any::type_name;
use std::io::{BufRead, Read, Seek, Write};
use tape::Tape;

/// A stream with more bytes than this counts as endless.
const MAX_BYTES: usize = 8192;

/// A value by each of the four traits that it has.
pub trait AnyStream {
    fn reader(&mut self) -> Option<&mut dyn Read>;
    fn buffered(&mut self) -> Option<&mut dyn BufRead>;
    fn writer(&mut self) -> Option<&mut dyn Write>;
    fn seeker(&mut self) -> Option<&mut dyn Seek>;
}

struct Erased<S>(S);

impl<S> AnyStream for Erased<S> {
    fn reader(&mut self) -> Option<&mut dyn Read> {
        as_reader(&mut self.0)
    }

    fn buffered(&mut self) -> Option<&mut dyn BufRead> {
        as_buffered(&mut self.0)
    }

    fn writer(&mut self) -> Option<&mut dyn Write> {
        as_writer(&mut self.0)
    }

    fn seeker(&mut self) -> Option<&mut dyn Seek> {
        as_seeker(&mut self.0)
    }
}

optional! {
    fn as_reader<S>(stream: &mut S) -> &mut dyn Read where [S: Read] { stream }
    fn as_buffered<S>(stream: &mut S) -> &mut dyn BufRead where [S: BufRead] { stream }
    fn as_writer<S>(stream: &mut S) -> &mut dyn Write where [S: Write] { stream }
    fn as_seeker<S>(stream: &mut S) -> &mut dyn Seek where [S: Seek] { stream }

    pub fn visit_reader<S, F>(make: &F, visit: &mut Visit) -> () where [S: Read, F: Fn() -> S] {
        visit_as(make, &Markers::<S>::WRITTEN, visit)
    }

    pub fn visit_writer<S, F>(make: &F, visit: &mut Visit) -> () where [S: Write, F: Fn() -> S] {
        visit_as(make, &Markers::<S>::WRITTEN, visit)
    }

    pub fn visit_seeker<S, F>(make: &F, visit: &mut Visit) -> () where [S: Seek, F: Fn() -> S] {
        visit_as(make, &Markers::<S>::WRITTEN, visit)
    }
}

pub fn visit_as<S>(make: &impl Fn() -> S, written: &Written, visit: &mut Visit) {
    let make = &|| -> &mut dyn AnyStream { Box::leak(Box::new(Erased(make()))) };
    visit(type_name::<S>(), written, &Streaming { make, written });
}

struct Streaming<'a, 's> {
    /// The stream is never dropped, since its destructor is under no law and might close a file.
    make: &'a dyn Fn() -> &'s mut dyn AnyStream,
    written: &'a Written,
}

/// A script, which is run only if the type has its own `method`.
struct Routine {
    method: &'static str,
    run: fn(&mut Tape) -> Checked,
}

const ROUTINES: [(StandardTrait, &[Routine]); 4] = [
    (StandardTrait::Read, read::ROUTINES),
    (StandardTrait::BufRead, buf_read::ROUTINES),
    (StandardTrait::Seek, seek::ROUTINES),
    (StandardTrait::Write, write::ROUTINES),
];

impl Experiment for Streaming<'_, '_> {
    fn traits(&self) -> &'static [StandardTrait] {
        &[StandardTrait::Read, StandardTrait::BufRead, StandardTrait::Seek, StandardTrait::Write]
    }

    fn drain(&self, reference: &mut Reference) {
        let Some(reader) = (self.make)().reader() else { return };
        let mut buffer = vec![0; 8 * MAX_BYTES];
        while reference.bytes.len() < MAX_BYTES {
            // A count beyond the buffer's end is for a script to report.
            let Some(bytes) = reader.read(&mut buffer).ok().and_then(|count| buffer.get(..count)) else { return };
            if bytes.is_empty() {
                reference.is_complete = true;
                return;
            }
            reference.bytes.extend(bytes);
        }
        reference.bytes.truncate(MAX_BYTES);
    }

    fn scripts<'a>(&'a self, reference: &'a Reference) -> Vec<Script<'a>> {
        let mut scripts = Vec::new();
        for (implemented, routines) in ROUTINES {
            for routine in routines.iter().filter(|routine| self.written.has_method(implemented, routine.method)) {
                // All the scripts that read would fail with `read`.
                let mut methods = vec![routine.method];
                methods.extend((implemented != StandardTrait::Write).then_some("read"));
                let run = Box::new(move |log: &mut Log| (routine.run)(&mut Tape::new((self.make)(), reference, log)));
                scripts.push(Script { methods, run });
            }
        }
        scripts
    }
}
