//! Which contexts each function must run in.

use super::project::{Project, records, strings};
use super::summary;
use ctxcov_protocol::annotation::{PairingKind, SkippedPairing};
use ctxcov_protocol::ids::ContextFunctionId;
use ctxcov_protocol::manifest::{ContextFunction, Function, Impl, Record, Trait};
use insta::assert_snapshot;

const SHAPES: &str = "trait Shape { fn area(&self) {} fn copy(&self) where Self: Clone {} }
    impl Shape for Square {
    }
    impl Shape for Circle {}
    #[cfg(test)] impl Shape for Mock {}";

/// The records of a trait, its impls, and its provided method `area`, which has `skips`.
fn with_area(project: &Project, shape: &Trait, skips: Vec<SkippedPairing>, impls: &[Impl]) -> Vec<Record> {
    let area = Function { skipped_pairings: skips, ..project.provided_method(shape, "area") };
    let impls = impls.iter().cloned().map(Record::Impl);
    records([&area]).into_iter().chain([Record::Trait(shape.clone())]).chain(impls).collect()
}

fn skips(kind: PairingKind, names: &[&str]) -> Vec<SkippedPairing> {
    names.iter().map(|name| SkippedPairing { kind, name: Some(name.to_string()) }).collect()
}

#[test]
fn a_provided_method_needs_each_implementor_that_can_run_it() {
    let mut project = Project::new(SHAPES);
    let shape = Trait { bounded_methods: strings(&["copy"]), ..project.declared_trait("Shape") };
    let square = Impl { methods: strings(&["area"]), ..project.implementor(&shape, "Square") };
    let circle = project.implementor(&shape, "Circle");
    let is_not_clone = (circle.id.0, 0);
    let mut manifest = with_area(&project, &shape, Vec::new(), &[circle, square, project.implementor(&shape, "Mock")]);
    manifest.extend(records([&project.provided_method(&shape, "copy")]));
    project.compile(manifest).impossible.insert(is_not_clone);
    let run = project.run();
    assert_snapshot!(summary::contexts(&run), @r"
    implementor Square [subject::Shape for subject::Square as Shape 0] lib.rs:2:20-3 of Shape
    implementor Circle [subject::Shape for subject::Circle as Shape 0] lib.rs:4:20 of Shape
    ");
    assert_snapshot!(summary::pairings(&run), @r"
    Shape::area: implementor Square Overridden
    Shape::area: implementor Circle Required
    Shape::copy: implementor Square Required
    Shape::copy: implementor Circle Impossible
    ");
}

#[test]
fn an_override_counts_only_if_every_build_has_it() {
    let mut project = Project::new(SHAPES);
    let shape = project.declared_trait("Shape");
    let plain = project.implementor(&shape, "Square");
    let overriding = Impl { methods: strings(&["area"]), ..plain.clone() };
    project.compile_with(&["unix"], with_area(&project, &shape, Vec::new(), &[overriding]));
    project.compile_with(&["windows"], with_area(&project, &shape, Vec::new(), &[plain]));
    assert_snapshot!(summary::pairings(&project.run()), @"Shape::area: implementor Square Required");
}

#[test]
fn the_overrides_that_a_macro_writes_come_from_the_expanded_crate() {
    let mut project = Project::new(SHAPES);
    let shape = project.declared_trait("Shape");
    let impls = ["Square", "Circle"].map(|name| Impl { calls_macros: true, ..project.implementor(&shape, name) });
    let report = project.compile(with_area(&project, &shape, Vec::new(), &impls));
    report.expanded.as_mut().unwrap().impl_methods.insert(impls[0].id, strings(&["area"]));
    let run = project.run();
    assert_snapshot!(summary::pairings(&run), @"Shape::area: implementor Square Overridden");
    assert_snapshot!(summary::notes(&run), @r"
    lib.rs:4 is not measured
      `Circle` is no implementor of `Shape` here: rustc did not show which methods its macro calls override
    ");
}

#[test]
fn a_skip_names_an_implementor_with_or_without_its_path_and_arguments() {
    let mut project = Project::new(
        "trait Shape<T> { fn area(&self) {} }
        mod a { impl Shape<u8> for Tile /* a */ {} }
        mod b { impl Shape<u8> for Tile /* b */ {} }
        impl Shape<u8> for Grid<u8> {}
        impl Shape<i8> for Grid<u8> {}
        impl Shape<u8> for Never {}",
    );
    let shape = project.declared_trait("Shape");
    let grid = |implemented: &str, pattern| Impl {
        owner: "Grid<u8>".into(),
        implemented_trait: implemented.into(),
        ..project.implementor(&shape, pattern)
    };
    let impls = [
        project.implementor(&shape, "Tile /* a"),
        project.implementor(&shape, "Tile /* b"),
        grid("Shape<u8>", "<u8> for ^Grid"),
        grid("Shape<i8>", "<i8> for ^Grid"),
        Impl { skipped: strings(&["Never"]), ..project.implementor(&shape, "Never") },
    ];
    let skips = skips(PairingKind::Implementor, &["crate::a::Tile", "Grid", "Missing"]);
    project.compile(with_area(&project, &shape, skips, &impls));
    let run = project.run();
    assert_snapshot!(summary::contexts(&run), @r"
    implementor a::Tile [subject::Shape for subject::a::Tile as Shape 0] lib.rs:2:36 of Shape
    implementor b::Tile [subject::Shape for subject::b::Tile as Shape 0] lib.rs:3:36 of Shape
    implementor Grid<u8> as Shape<u8> [subject::Shape for subject::Grid<u8> as Shape<u8> 0] lib.rs:4:28 of Shape
    implementor Grid<u8> as Shape<i8> [subject::Shape for subject::Grid<u8> as Shape<i8> 0] lib.rs:5:28 of Shape
    implementor Never [subject::Shape for subject::Never as Shape 0] lib.rs:6:28 of Shape
    ");
    assert_snapshot!(summary::pairings(&run), @r#"
    Shape::area: implementor a::Tile Skipped
    Shape::area: implementor b::Tile Required
    Shape::area: implementor Grid<u8> as Shape<u8> Skipped
    Shape::area: implementor Grid<u8> as Shape<i8> Skipped
    lib.rs:1: `skip(implementor = "Missing")` names no implementor of this function
    "#);
}

#[test]
fn an_impl_that_a_macro_writes_is_placed_at_the_type_in_the_call() {
    let mut project = Project::new(
        "trait Shape { fn area(&self) {} }
        macro_rules! shape { ($name:ty) => { impl Shape for $name {} } }
        shape!(Square);",
    );
    let shape = project.declared_trait("Shape");
    let square = Impl { place: project.place("impl Shape"), ..project.implementor(&shape, "Square") };
    project.compile(with_area(&project, &shape, Vec::new(), &[square]));
    assert_eq!(
        summary::contexts(&project.run()),
        "implementor Square [subject::Shape for subject::Square as Shape 0] lib.rs:3:16 of Shape"
    );
}

#[test]
fn the_states_of_an_enum_are_the_variants_that_can_be_built() {
    let mut project = Project::new(
        "#[ctxcov::state] enum Door {
            Open,
            Shut,
            Gone(Infallible),
            #[cfg(test)] Fake,
        }
        impl Door { pub fn knock(&self) {} fn private(&self) {} }",
    );
    let door = project.state_type("enum ^Door");
    let variants = project.state_enum("enum ^Door", &["Open", "Shut", "Gone", "Fake"]);
    let knock = Function {
        skipped_pairings: skips(PairingKind::State, &["Door::Shut"]),
        ..project.method_with_states(&door, "knock")
    };
    let private = Function { has_visibility: false, ..project.method_with_states(&door, "fn ^private") };
    let gone = (door.id.0, 2);
    let mut manifest = records([&knock, &private]);
    manifest.extend([Record::StateType(door), Record::Enum(variants)]);
    project.compile(manifest).impossible.insert(gone);
    let run = project.run();
    assert_snapshot!(summary::contexts(&run), @r"
    state Open [subject::Door::Open] lib.rs:2:13 of Door
    state Shut [subject::Door::Shut] lib.rs:3:13 of Door
    ");
    assert_snapshot!(summary::pairings(&run), @r"
    Door::knock: state Open Required
    Door::knock: state Shut Skipped
    ");
}

#[test]
fn a_listed_state_is_placed_at_its_literal() {
    let mut project = Project::new(
        r#"#[ctxcov::state(mode, values = [
            "empty",
            "full",
        ])] struct Stack;
        impl Stack { fn pop(&self) {} }"#,
    );
    let stack = project.state_type_with_values("struct ^Stack", &["empty", "full"]);
    // A type without public methods has state goals on its private ones.
    let pop = Function { has_visibility: false, ..project.method_with_states(&stack, "fn ^pop") };
    project.compile([records([&pop]), vec![Record::StateType(stack.clone())]].concat());
    let run = project.run();
    assert_snapshot!(summary::contexts(&run), @r"
    state empty [subject::Stack::empty] lib.rs:2:13 of Stack
    state full [subject::Stack::full] lib.rs:3:13 of Stack
    ");
    assert_snapshot!(summary::pairings(&run), @r"
    Stack::pop: state empty Required
    Stack::pop: state full Required
    ");
    assert_eq!(
        project.collector().context_function_names()[&stack.id.with_name("mode").0],
        "the state function `Stack::mode`"
    );
}

#[test]
fn declared_roles_and_values_are_required_unless_skipped() {
    let mut project = Project::new("fn serve() {}\nfn log() {}");
    let context =
        ContextFunction { id: ContextFunctionId(7), name: "level".into(), values: Some(strings(&["low", "high"])) };
    let serve = Function {
        roles: Some(strings(&["reader", "writer"])),
        context: Some(context),
        skipped_pairings: [skips(PairingKind::Thread, &["writer"]), skips(PairingKind::User, &["medium"])].concat(),
        ..project.function("serve", &[])
    };
    let log = Function { skipped_pairings: skips(PairingKind::Thread, &["timer"]), ..project.function("log", &[]) };
    project.compile(records([&serve, &log]));
    assert_snapshot!(summary::pairings(&project.run()), @r#"
    serve: thread reader Required
    serve: thread writer Skipped
    serve: user low Required
    serve: user high Required
    log: thread timer Skipped
    lib.rs:1: `skip(user = "medium")` names no user of this function
    "#);
    assert_eq!(project.collector().context_function_names()[&7], "the context function `level`");
}

#[test]
fn impls_that_are_written_alike_are_numbered() {
    let mut project = Project::new(
        "trait Shape { fn area(&self) {} }
        impl Shape for Tile /* first */ {}
        impl Shape for Tile /* second */ {}",
    );
    let shape = project.declared_trait("Shape");
    let impls = ["Tile /* second", "Tile /* first"].map(|pattern| project.implementor(&shape, pattern));
    project.compile(with_area(&project, &shape, Vec::new(), &impls));
    assert_snapshot!(summary::contexts(&project.run()), @r"
    implementor Tile [subject::Shape for subject::Tile as Shape 0] lib.rs:2:24 of Shape
    implementor Tile [subject::Shape for subject::Tile as Shape 1] lib.rs:3:24 of Shape
    ");
}
