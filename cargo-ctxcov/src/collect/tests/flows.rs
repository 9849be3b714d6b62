//! Which constructors and closures are paired with the sites that use their values.

use super::project::{Project, records, strings};
use super::summary;
use crate::testing::Hits;
use ctxcov_protocol::ids::FunctionKey;
use ctxcov_protocol::manifest::SiteKind::{Application, Closure, Constructor, Receiver};
use ctxcov_protocol::manifest::{self, Flows, Function};
use ctxcov_runtime::map::Fact;
use insta::assert_snapshot;

/// A function that may return the value of each of these constructors.
fn producer(project: &Project, pattern: &str, constructors: &[&str]) -> Function {
    let sites: Vec<_> = constructors.iter().map(|pattern| (Constructor, *pattern)).collect();
    let flows = Flows { results: (1..=sites.len() as u32).collect(), receivers: Vec::new() };
    Function { flows: Some(flows), ..project.function(pattern, &sites) }
}

/// A function whose `match`, in slot 1, may be given the results of these calls.
fn consumer(project: &Project, pattern: &str, calls: &[&str]) -> Function {
    let receiver = manifest::Receiver { slot: 1, constructors: Vec::new(), calls: strings(calls) };
    let flows = Flows { results: Vec::new(), receivers: vec![receiver] };
    Function { flows: Some(flows), ..project.function(pattern, &[(Receiver, "match")]) }
}

fn with_facts(facts: &[(Fact, [u64; 2])]) -> Hits {
    Hits { facts: facts.iter().copied().collect(), ..Hits::default() }
}

#[test]
fn only_the_variants_of_enums_are_constructors() {
    let mut project = Project::new(
        "enum Side { Left(u8) }
        struct Point(u8);
        fn make() {
            Left(1);
            Foreign::Right(2);
            Point(3);
            Point::ORIGIN;
            None;
            None /* again */;
        }
        fn take() { match make() {} }",
    );
    let make = producer(&project, "make", &["Left(1", "Right", "Point(3", "ORIGIN", "None", "None /*"]);
    project.compile(records([&make, &consumer(&project, "take", &["make"])]));
    assert_snapshot!(summary::contexts(&project.run()), @r"
    constructor Left at line 4 [subject::make 3644835768 0] lib.rs:4:13
    constructor Right at line 5 [subject::make 3784856207 0] lib.rs:5:22
    constructor None at line 8 [subject::make 3069638137 0] lib.rs:8:13
    constructor None at line 9 [subject::make 3069638137 1] lib.rs:9:13
    ");
}

#[test]
fn a_call_that_never_ran_is_resolved_only_if_its_path_can_mean_one_function() {
    let callee_line = |call: &str, body: &str| {
        let mut project = Project::new(&format!(
            "fn make(root: u8) {{ Some(1) }}
            mod inner {{
                fn make(near: u8) {{ Some(3) }}
                impl<T> List<T> {{ fn make(method: u8) {{ Some(4) }}
                    fn take() {{ {body} match 0 {{}} }} }}
            }}"
        ));
        let owner = Some("List<T>".to_owned());
        project.compile(records([
            &producer(&project, "make(root", &["Some(1"]),
            &producer(&project, "make(near", &["Some(3"]),
            &Function { owner: owner.clone(), ..producer(&project, "make(method", &["Some(4"]) },
            &Function { owner, ..consumer(&project, "take", &[call]) },
        ]));
        let contexts = project.run().contexts;
        assert!(contexts.len() <= 1);
        contexts.first().map(|constructor| constructor.place.unwrap().line)
    };
    let cases = [
        ("make", "", Some(3)),
        ("self::make", "", Some(3)),
        ("super::make", "", Some(1)),
        ("crate::make", "", Some(1)),
        ("List::make", "", Some(4)),
        ("Self::make", "", Some(4)),
        ("Other::make", "", None),
        ("", "", None),
        ("make", "use other::make;", None),
        ("Self::make", "use other::make;", Some(4)),
    ];
    for (call, body, expected) in cases {
        assert_eq!(callee_line(call, body), expected, "{body} {call}");
    }
}

#[test]
fn a_call_that_ran_shows_its_callee_whose_other_results_are_then_required() {
    let mut project = Project::new(
        "fn guessed() { None }
        fn actual() { Ok(1);
            Err(2) }
        fn take() { match guessed() {} }",
    );
    let actual = producer(&project, "actual", &["Ok(1", "Err(2"]);
    let take = consumer(&project, "take", &["guessed"]);
    project.compile(records([&producer(&project, "guessed", &["None"]), &actual, &take]));
    let received = |slot| with_facts(&[(Fact::Reception, [actual.key.site_id(slot), take.key.site_id(1)])]);

    let from_constructor = project.run_with(received(1));
    assert_snapshot!(summary::pairings(&from_constructor), @r"
    take: constructor Ok at line 2 Required at #6
    take: constructor Err at line 3 Required at #6
    ");
    assert_snapshot!(summary::hits(&from_constructor), @"check: #6 [constructor Ok at line 2]");
    let from_function = project.run_with(received(0));
    assert_eq!(summary::pairings(&from_function), summary::pairings(&from_constructor));
    assert_snapshot!(summary::hits(&from_function), @"check: #6 []");
}

#[test]
fn a_closure_is_paired_with_the_calls_that_applied_it() {
    let mut project = Project::new("fn run() {\nlet double = |x| x * 2;\nlet unused = |y| y;\ndouble(1); }");
    let flows = Some(Flows { results: Vec::new(), receivers: Vec::new() });
    let sites = [(Closure, "|x|"), (Closure, "|y|"), (Application, "double(1")];
    let run = Function { flows, ..project.function("fn ^run", &sites) };
    project.compile(records([&run]));
    let run = project.run_with(with_facts(&[(Fact::Application, [run.key.site_id(1), run.key.site_id(3)])]));
    assert_snapshot!(summary::pairings(&run), @"run: closure closure at line 2 Required at #3");
    assert_snapshot!(summary::hits(&run), @"check: #3 [closure closure at line 2]");
}

#[test]
fn a_receiver_is_paired_with_its_own_constructors_and_a_nested_function_hides_an_outer_one() {
    let mut project = Project::new(
        "fn make(outer: u8) { Ok(1) }
        fn take() {
            fn make(nested: u8) { Ok(2) }
            match if ready() { Err(3) } else { make() } {}
        }",
    );
    let receiver = manifest::Receiver { slot: 1, constructors: vec![2], calls: strings(&["make"]) };
    let flows = Some(Flows { results: Vec::new(), receivers: vec![receiver] });
    let take = Function { flows, ..project.function("take", &[(Receiver, "match"), (Constructor, "Err(3")]) };
    let outer = producer(&project, "make(outer", &["Ok(1"]);
    project.compile(records([&outer, &take, &producer(&project, "make(nested", &["Ok(2"])]));
    assert_snapshot!(summary::pairings(&project.run()), @r"
    take: constructor Ok at line 3 Required at #3
    take: constructor Err at line 4 Required at #3
    ");
}

#[test]
fn a_function_in_a_macro_is_found_by_the_name_of_any_expansion() {
    let mut project = Project::new(
        "macro_rules! getter { ($name:ident) => { fn $name() { None } } }
        impl Size { getter!(width); getter!(height); fn take() { match Self::height() {} } }",
    );
    let owner = Some("Size".to_owned());
    let definition = Function { owner: owner.clone(), ..producer(&project, "fn ^$name", &["None"]) };
    let named = |name: &str| Function { key: FunctionKey::of(name), name: name.into(), ..definition.clone() };
    let take = Function { owner, ..consumer(&project, "take", &["Self::height"]) };
    project.compile(records([&named("width"), &named("height"), &take]));
    assert_snapshot!(summary::pairings(&project.run()), @"Size::take: constructor None at line 1 Required at #3");
}
