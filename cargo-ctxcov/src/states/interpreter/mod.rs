//! An abstract interpreter. It follows a method from one state of its object, and finds the code that cannot run.
//!
//! ```text
//! match self.phase { Idle => a(), Open => b() }   // in `Idle`, the second arm is dead
//! if self.is_open() { return }                    // `is_open` is followed too
//! self.reset();                                   // this may change the state, so nothing below it is dead
//! ```
//!
//! `Walker` does the following, and each file here holds its methods for one kind of syntax. Whatever it does not
//! understand has an unknown value, and changes the state if it mentions that.

mod calls;
mod control;
mod dead_code;
mod macro_calls;
mod patterns;
mod places;
mod program;
mod value;
mod walker;

pub use dead_code::Outcome;
pub use program::{Knowledge, MethodInState, Object, Program};
pub use value::Value;
