//! Which functions and sites a run has, and what they are called.

use super::project::{Project, records};
use super::summary;
use crate::run::Run;
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::ids::FunctionKey;
use ctxcov_protocol::manifest::Function;
use ctxcov_protocol::manifest::SiteKind::{Arm, Closure, IfTrue, Statement, True, TryReturn};
use insta::assert_snapshot;

/// The copy of a macro's function that one call writes. `name_pattern` finds the name in that call.
fn expansion(definition: &Function, name: &str, name_pattern: &str, project: &Project) -> Function {
    let key = FunctionKey::of(name_pattern);
    Function { key, name: name.into(), name_place: project.place(name_pattern), ..definition.clone() }
}

#[test]
fn a_site_reaches_to_the_end_of_its_head() {
    let mut project = Project::new(
        "fn load(path: &str) -> Option<u8> {
            let text = read(
                path,
            )?;
            if text.is_empty() && ready() {
                each(|line| line.len());
            }
        }",
    );
    let sites = [(Statement, "let"), (TryReturn, "?"), (IfTrue, "if"), (True, "text.is_empty"), (Closure, "|line|")];
    let mut load = project.function("load", &sites);
    load.sites[3].dominator = 1;
    project.compile(records([&load]));
    assert_snapshot!(summary::sites(&project.run()), @r"
    #0 function lib.rs:1:1-8 [3804333391]
    #1 statement lib.rs:2:13-4 [1806052323] after #0
    #2 try_return lib.rs:4:14 [2077691187] after #0
    #3 if_true lib.rs:5:13 [4052469680] after #1
    #4 true lib.rs:5:16 [302954030] after #0
    #5 closure lib.rs:6:22 [953390274] after #0
    ");
}

#[test]
fn reformatting_changes_no_digest() {
    let digests = |source: &str| {
        let mut project = Project::new(source);
        project.compile(records([&project.function("run", &[(Statement, "each")])]));
        project.run().sites[1].digest
    };
    let plain = digests("fn run() { each(1, [2], |x| x); }");
    assert_eq!(plain, digests("fn run() {\r\n each(\r\n 1,\r\n [2,],\r\n |x| { x },\r\n );\r\n}"));
    assert_ne!(plain, digests("fn run() { each(1, [3], |x| x); }"));
}

#[test]
fn source_that_is_compiled_twice_has_its_functions_once() {
    let mut project = Project::new(
        "fn product() {
            work();
            #[cfg(test)] trace();
        }
        #[cfg(test)] fn helper() {}
        #[ctxcov::skip] fn skipped() {}",
    );
    let product = project.function("product", &[(Statement, "work")]);
    let in_tests = project.function("product", &[(Statement, "work"), (Statement, "trace")]);
    project.compile(records([&product, &project.function("skipped", &[])]));
    project.compile_with(&["test"], records([&in_tests, &project.function("helper", &[])]));
    let run = project.run();
    assert_snapshot!(summary::functions(&run), @"product [subject::product] lib.rs:1:1-4");
    assert_snapshot!(summary::sites(&run), @r"
    #0 function lib.rs:1:1-4 [3804333391]
    #1 statement lib.rs:2:13 [4257032118] after #0
    ");
}

#[test]
fn a_build_for_tests_gives_goals_only_if_there_is_no_other() {
    let mut project = Project::new("fn shared() {} fn added() {}");
    let shared = project.function("shared", &[]);
    project.compile_with(&["test"], records([&shared, &project.function("added", &[])]));
    assert_eq!(project.run().functions.len(), 2);
    project.compile(records([&shared]));
    assert_snapshot!(summary::functions(&project.run()), @"shared [subject::shared] lib.rs:1:1");
}

#[test]
fn namesakes_get_as_much_path_as_tells_them_apart() {
    let mut project = Project::new(
        "mod a { struct Door; impl Door { fn open(&self) {} } }
        mod b { struct Door; impl Door { fn shut(&self) {} } }
        impl Debug for Key { fn fmt(&self, debug: u8) {} }
        impl Display for Key { fn fmt(&self, display: u8) {} }
        fn outer() { fn step(inner: u8) {} }
        fn step(free: u8) {}",
    );
    let of_trait =
        |name: &str, pattern| Function { implemented_trait: Some(name.into()), ..project.method("Key", pattern) };
    project.compile(records([
        &project.method("Door", "open"),
        &project.method("Door", "shut"),
        &of_trait("Debug", "fmt(&self, debug"),
        &of_trait("Display", "fmt(&self, display"),
        &project.function("step(inner", &[]),
        &project.function("step(free", &[]),
    ]));
    assert_snapshot!(summary::functions(&project.run()), @r"
    a::Door::open [subject::a::Door::open] lib.rs:1:34 of a::Door
    b::Door::shut [subject::b::Door::shut] lib.rs:2:42 of b::Door
    <Key as Debug>::fmt [subject::<Key as Debug>::fmt] lib.rs:3:30 of Key
    <Key as Display>::fmt [subject::<Key as Display>::fmt] lib.rs:4:32 of Key
    outer::step [subject::outer::step] lib.rs:5:22
    subject::step [subject::step] lib.rs:6:9
    ");
}

#[test]
fn the_expansions_of_a_macro_are_one_function() {
    let mut project = Project::new(
        "macro_rules! getter { ($name:ident) => { fn $name() {} } }
        getter!(width);
        getter!(height);
        #[cfg(test)] getter!(only_in_tests);
        #[ctxcov::skip] getter!(skipped);",
    );
    let definition = project.function("fn ^$name", &[]);
    let copies =
        ["width", "height", "only_in_tests", "skipped"].map(|name| expansion(&definition, name, name, &project));
    project.compile_with(&["test"], records(copies.each_ref()));
    assert_snapshot!(summary::functions(&project.run()), @r"
    {width, height} [subject::getter!::name] lib.rs:1:42
      expands to width, height
    ");
}

#[test]
fn an_exported_macro_has_goals_even_if_only_tests_call_it() {
    let mut project = Project::new(
        "#[macro_export] macro_rules! exported { ($a:ident) => { fn $a() {} } }
        macro_rules! private { ($b:ident) => { fn $b() {} } }
        #[cfg(test)] mod tests { exported!(first); private!(second); }",
    );
    let first = expansion(&project.function("fn ^$a", &[]), "first", "first", &project);
    let second = expansion(&project.function("fn ^$b", &[]), "second", "second", &project);
    project.compile_with(&["test"], records([&first, &second]));
    assert_snapshot!(summary::functions(&project.run()), @"first [subject::exported!::a] lib.rs:1:57");
}

#[test]
fn a_function_that_a_macro_call_holds_is_placed_in_the_call() {
    let mut project = Project::new(
        "macro_rules! wrap { (fn $name:ident() $body:block) => { fn $name() { $body } } }
        wrap! { fn given() {} }",
    );
    let given = expansion(&project.function("$name() {", &[]), "given", "given", &project);
    project.compile(records([&given]));
    assert_snapshot!(summary::functions(&project.run()), @"given [subject::given] lib.rs:2:17");
}

#[test]
fn a_site_in_a_macro_starts_at_its_variable_and_knows_its_repetition() {
    let mut project = Project::new(
        "macro_rules! sides { ($kind:ident, $($step:expr),*) => {
            fn turn() { match side() { $kind::Left => { $($step;)* } } }
        } }
        sides!(Side, first());",
    );
    let mut turn = project.function("turn", &[(Arm, "::Left"), (Statement, "first"), (Statement, "first")]);
    turn.sites[2].repetition = 1;
    turn.sites[3].repetition = 2;
    project.compile(records([&turn]));
    assert_snapshot!(summary::sites(&project.run()), @r"
    #0 function lib.rs:2:13 [3804333391]
    #1 arm lib.rs:2:40 [1079468124] after #0
    #2 statement lib.rs:4:22 [380676691] after #0 repetition 4249049997
    #3 statement lib.rs:4:22 [380676691] after #0 repetition 78577165
    ");
}

#[test]
fn line_ends_change_no_digest_and_are_not_saved() {
    let project = |text| Project::of_files(&[("lib.rs", "mod a;"), ("a.rs", text)], Features::default());
    let digests = |project: &Project| Run::of_source(&project.workspace, project.sources);
    let mut windows = project("fn run() {}\r\n");
    let unix = digests(&project("fn run() {}\n"));
    assert_eq!(unix.source_digest, "c3a0aa4748e71dbd");
    assert_eq!(unix.file_digests["a.rs"], "d4c6396b5029489e");
    assert_eq!(digests(&windows).source_digest, unix.source_digest);
    assert_ne!(digests(&project("fn ran() {}\n")).source_digest, unix.source_digest);

    windows.compile(records([&windows.function("fn ^run", &[])]));
    assert_eq!(windows.run().files[0].text, "fn run() {}\n");
}
