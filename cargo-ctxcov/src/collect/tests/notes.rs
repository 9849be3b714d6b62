//! What is listed as lacking goals.

use super::project::{Project, records, strings};
use super::summary;
use crate::build::expansion::{Unmarked, UnmarkedItem};
use crate::files::tests::Folder;
use crate::workspace;
use ctxcov_protocol::directive::DisabledProbes;
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::manifest::{Measured, Note, Record};
use insta::assert_snapshot;

fn disable(project: &mut Project, pattern: &str, disabled: DisabledProbes) {
    let declaration = project.declaration(pattern);
    project.corrections.fallback_mut(project.sources, declaration, "mismatched types").disabled = disabled;
}

/// The notes on a project whose expanded crate has these items, without a mark, in `module`.
fn notes_on_unmarked(mut project: Project, manifest: Vec<Record>, module: &[&str], items: Vec<UnmarkedItem>) -> String {
    let unmarked = items.into_iter().map(|item| Unmarked { module: strings(module), item });
    project.compile(manifest).expanded.as_mut().unwrap().unmarked = unmarked.collect();
    summary::notes(&project.run())
}

#[test]
fn the_macros_notes_are_kept_for_code_that_should_have_goals() {
    let mut project = Project::new("fn partial() {}\nfn broken() {}\n#[ctxcov::skip] fn skipped() {}");
    disable(&mut project, "broken", DisabledProbes { all: true, ..DisabledProbes::default() });
    let note = |pattern, measured| Record::Note(Note { place: project.place(pattern), measured, reason: "why".into() });
    project.compile([
        note("partial", Measured::Partly),
        note("broken", Measured::NotAtAll),
        note("skipped", Measured::NotAtAll),
    ]);
    assert_snapshot!(summary::notes(&project.run()), @r"
    lib.rs:1 is partly measured
      why
    lib.rs:2 is not measured
      why (mismatched types)
    ");
}

#[test]
fn a_function_with_fewer_probes_says_which_goals_it_lacks() {
    let mut project = Project::new("fn first() {}\nfn second(&self) {}\nfn third(&self) {}\nfn free() {}");
    let none = DisabledProbes::default;
    disable(&mut project, "first", DisabledProbes { dataflow: true, ..none() });
    disable(&mut project, "second", DisabledProbes { expressions: true, contexts: true, ..none() });
    disable(&mut project, "third", DisabledProbes { state: true, ..none() });
    disable(&mut project, "free", DisabledProbes { contexts: true, ..none() });
    project.compile(records([
        &project.function("first", &[]),
        &project.method("Door", "second"),
        &project.method("Door", "third"),
        &project.function("free", &[]),
    ]));
    assert_snapshot!(summary::notes(&project.run()), @r"
    lib.rs:1 is partly measured
      `first`: its flows of closures and enum values have no goals (mismatched types)
    lib.rs:2 is partly measured
      `second`: its guards, conditions, `?` and macro arguments, and its contexts have no goals (mismatched types)
    lib.rs:3 is partly measured
      `third`: its states have no goals (the state function needs bounds that its impl lacks)
    ");
}

/// A macro whose input can take no attribute, because that would change the text that it prints.
const PRINTED: &str = "macro_rules! printed { ($($code:tt)*) => { print(stringify!($($code)*)); $($code)* } }";

#[test]
fn a_declaration_that_can_take_no_attribute_is_listed_if_it_would_have_had_goals() {
    let source = "trait Shape { fn area(&self) {} }
        printed! {
            fn plain() {}
            trait Solid { fn mass(&self) {} }
            impl Shape for Square {}
            impl Shape for Rewritten {}
            impl Clone for Square {}
            fn seen() {}
            #[cfg(windows)] fn absent() {}
        }
        macro_rules! called { ($a:ident) => { printed! { fn $a() {} } } }
        macro_rules! unused { ($b:ident) => { printed! { fn $b() {} } } }
        called!(name);";
    let mut project = Project::new(&format!("{source}\n{PRINTED}"));
    let shape = project.declared_trait("Shape");
    let rewritten = project.implementor(&shape, "Rewritten");
    project.compile([Record::Trait(shape), Record::Impl(rewritten), Record::NotWoven(project.place("seen() ^{"))]);
    assert_snapshot!(summary::notes(&project.run()), @r"
    lib.rs:3 is not measured
      `plain`: an attribute could change what `printed!` makes of it
    lib.rs:4 is not measured
      `mass`: an attribute could change what `printed!` makes of it
    lib.rs:4 is partly measured
      `Solid` has no implementor goals: an attribute could change what `printed!` makes of it
    lib.rs:5 is partly measured
      this impl has no context goals: an attribute could change what `printed!` makes of it
    lib.rs:11 is not measured
      this `fn`: an attribute could change what `printed!` makes of it
    ");
}

#[test]
fn assertions_that_cannot_be_counted_are_listed() {
    let source = format!("printed! {{ #[test] fn check() {{ assert!(ok()); }} }}\n{PRINTED}");
    let features = Features { assertions: true, ..Features::default() };
    let mut project = Project::of_files(&[("lib.rs", &source)], features);
    project.compile([]);
    assert_snapshot!(summary::notes(&project.run()), @r"
    lib.rs:1 is partly measured
      this test code can hold no probe, so its assertions are not counted
    ");
}

#[test]
fn a_file_that_only_rustc_found_is_listed_if_it_is_the_users_and_has_functions() {
    let files = [
        ("computed.rs", "fn hidden() {}"),
        ("table.rs", "const SIZE: u8 = 1;"),
        ("data.rs", "fn sample() {}"),
        ("guide.md", "fn sample() {}"),
        ("target/generated.rs", "fn generated() {}"),
    ];
    let folder = Folder::with(&files);
    let mut project = Project::new(&format!("const DATA: &str = include_str!({:?});", folder.join("data.rs")));
    project.workspace = workspace::tests::workspace(folder.path(), Vec::new());
    project.compile([]).inputs.extend(files.map(|(path, _)| folder.join(path)));
    assert_snapshot!(summary::notes(&project.run()), @r"
    computed.rs:1 is not measured
      ctxcov cannot follow the path to this file, which a macro computes
    ");
}

#[test]
fn a_file_that_cannot_be_lexed_and_a_crate_that_was_not_expanded_are_listed() {
    let mut project = Project::of_files(&[("lib.rs", "mod a;"), ("a.rs", "fn f() {}\n}")], Features::default());
    project.compile([]).expanded = None;
    assert_snapshot!(summary::notes(&project.run()), @r"
    a.rs:2 is not measured
      ctxcov cannot divide the file into tokens
    lib.rs:1 is partly measured
      rustc did not show this crate expanded, so what its macros hide may be missing here
    ");
}

#[test]
fn a_function_without_a_mark_is_listed_where_the_source_names_it() {
    let project = Project::new(
        "fn lost() {}
        fn woven() {}
        foreign!(given => { 1 });
        foreign!(only_named);
        macro_rules! own { ($keyword:tt) => { $keyword supplied() {} } }
        own!(fn);
        macro_rules! skipping { ($name:ident) => { #[ctxcov::skip] fn $name() {} } }
        skipping!(skipped);
        mod elsewhere { fn distant() {} }",
    );
    let manifest = records([&project.function("fn ^woven", &[])]);
    let names = ["lost", "woven", "given", "only_named", "supplied", "skipped", "distant", "from_a_derive"];
    let items = names.map(|name| UnmarkedItem::Function { name: name.into() });
    assert_snapshot!(notes_on_unmarked(project, manifest, &["inner"], items.into()), @r"
    lib.rs:1 is not measured
      `lost`: a macro writes it in a way that leaves no place for probes
    lib.rs:3 is not measured
      `given`: a macro writes it in a way that leaves no place for probes
    lib.rs:6 is not measured
      `supplied`: a macro writes it in a way that leaves no place for probes
    ");
}

#[test]
fn an_impl_without_a_mark_is_listed_at_the_call_that_names_its_type() {
    let project = Project::new(
        "trait Shape { fn area(&self) {} }
        foreign!(Shape, Square);
        foreign!(Shape, Circle);
        foreign!(Clone, Circle);
        impl Shape for Lost {}",
    );
    let implemented = |trait_name: &str, type_name: Option<&str>| UnmarkedItem::Impl {
        trait_name: trait_name.into(),
        type_name: type_name.map(str::to_owned),
    };
    let items = vec![
        implemented("Shape", Some("Circle")),
        implemented("Shape", None),
        implemented("Shape", Some("Lost")),
        implemented("Clone", Some("Circle")),
    ];
    assert_snapshot!(notes_on_unmarked(project, Vec::new(), &[], items), @r"
    lib.rs:2 is partly measured
      a type has no goals as an implementor of `Shape`: a macro writes its impl
    lib.rs:3 is partly measured
      `Circle` has no goals as an implementor of `Shape`: a macro writes its impl
    lib.rs:5 is partly measured
      `Lost` has no goals as an implementor of `Shape`: a macro writes its impl
    ");
}
