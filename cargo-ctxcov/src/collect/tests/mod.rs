//! Tests of whole runs: source text, manifest records and hits go in, and a summary of the run comes out.
//!
//! The snapshots show paths and digests on purpose. Users' ids come from them, so they must not change by accident.

mod contexts;
mod flows;
mod functions;
mod hits;
mod notes;
mod project;
mod summary;
