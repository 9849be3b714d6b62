//! Each expansion of a macro that writes a function is a context of that function.

use crate::common::{Project, RETRYING};

#[test]
fn expansions_are_told_apart_by_type_name_trait_or_place() {
    let project = Project::library(
        "pub trait Up { fn step(&self) -> u8; }
         pub trait Down { fn step(&self) -> u8; }
         macro_rules! step { ($trait:ident for $type:ty) => { impl $trait for $type { fn step(&self) -> u8 { (|| 1)() } } } }
         macro_rules! both { ($($type:ty),*) => { $(step!(Up for $type); step!(Down for $type);)* } }
         both!(u8, u16);
         macro_rules! named { ($name:ident) => { pub fn $name() {} } }
         named!(first);
         named!(second);
         macro_rules! alike { () => { pub const fn same() {} } }
         pub mod a { alike!(); }
         pub mod b { alike!(); }
         macro_rules! once { () => { pub fn single() {} } }
         once!();
         #[cfg(test)] mod tests {
             use super::*;
             alike!();
             once!();
             #[test] fn some() { Up::step(&0_u8); Down::step(&0_u16); second(); a::same(); same(); single() }
         }",
    );
    for flags in ["", "--lib"] {
        let outcome = project.run(flags);
        let gaps = outcome.gaps("expansion.function");
        let contexts: Vec<_> =
            gaps.iter().filter_map(|gap| Some(gap.rsplit_once(" [")?.1.trim_end_matches(']'))).collect();
        assert_eq!(contexts, ["u8 as Down", "u16 as Up", "first at src/lib.rs:7", "b at src/lib.rs:11"], "{flags}");
        assert_eq!(outcome.figure("expansion.function"), "4 of 8");
        // Each `step` has a statement, and another in its closure.
        assert_eq!(outcome.figure("expansion.statement"), "4 of 8");
        outcome.assert_stderr_lacks(RETRYING);
    }
    project.run("--lib").assert_stderr_lacks("Compiling");
}

#[test]
fn a_new_call_of_a_macro_is_in_its_diff() {
    let project = Project::fixture("state_machines");
    project.commit_all(".");
    project.append("src/lib.rs", "bits!(u64);\n");
    let outcome = project.run("--since HEAD");
    assert_eq!(outcome.gaps("expansion.function"), ["{u8, u16, u32, …}::bits [u64]"]);
}
