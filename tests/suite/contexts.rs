//! Which contexts a function has, and which one a hit goes to.

use crate::project::Project;

#[test]
fn rustc_tells_namesake_traits_apart() {
    let outcome = Project::fixture("namesake_traits").run("", 0);
    assert_eq!(outcome.figure("implementor.function"), Some((4, 7)));
    assert_eq!(
        outcome.gaps("implementor.function"),
        [
            "pens::Write::colour [Counter]",
            "Convert::many [Counter as Convert<u8, 1>]",
            "Convert::fresh [Counter as Convert<char, 2>]"
        ]
    );
    // Only the true side of the closure that captures nothing ran, and for one of two implementors.
    assert_eq!(outcome.figure("implementor.branch"), Some((1, 4)));
    assert_eq!(outcome.figure("implementor.call"), Some((3, 4)));
}

#[test]
fn macros_make_traits_impls_methods_and_types() {
    let outcome = Project::fixture("macro_made_contexts").run("--lib", 0);
    assert_eq!(outcome.gaps("implementor.function"), ["Loud::level [u16]", "Quiet::level [u8]", "Sized8::bits [u8]"]);
    assert_eq!(outcome.figure("implementor.function"), Some((2, 5)));
    assert_eq!(outcome.gaps("state.function"), ["Lamp::is_on [Off]"]);
    assert!(!outcome.stderr.contains("Retrying"));
}

#[test]
fn states_are_read_through_aliases_bounds_and_privacy() {
    let outcome = Project::fixture("state_readers").check_lines("");
    assert_eq!(
        outcome.gaps("state.function"),
        ["disk::Queue<T>::size [Idle]", "&'a Queue<T>::into_iter [Idle]", "Private::touch [b]"]
    );
    assert_eq!(outcome.notes("partly_measured").len(), 1);
    outcome.says("`unbounded`: its states have no goals");
    outcome.says("`Private::name` returned \"z\"").says("`skip(state = \"c\")` names no state");
}

#[test]
fn modules_and_impls_hand_their_annotations_down() {
    let outcome = Project::fixture("annotated_modules").check_lines("");
    assert_eq!(outcome.gaps("user.function"), ["first [lax]"]);
    assert_eq!(outcome.gaps("thread.function"), ["first [io-N]", "Thing::second [janitor]"]);
    assert_eq!(outcome.gaps("implementor.function"), ["Named::name [u8]"]);
    outcome.says("Thread `closure in spawn at line 43` ran first");
}

#[test]
fn seen_contexts_make_goals_only_on_request() {
    let project = Project::fixture("old_edition");
    project.append("src/lib.rs", "pub fn size<T, F: Fn()>(_: T, _: F) -> bool { ::std::mem::size_of::<T>() > 1 || false }\n#[test] fn two() { size(0_u8, || ()); size(0_u8, || ()); size(String::new(), || ()); }");
    assert_eq!(project.run("", 0).figure("instance.condition"), None);
    let outcome = project.run("--count-seen", 0);
    assert_eq!((outcome.figure("instance.condition"), outcome.figure("instance.function")), (Some((3, 8)), None));
    assert!(outcome.gaps("instance.condition").contains(&"size [String, _]".to_owned()));
}

#[test]
fn the_plain_spelling_works_with_the_dependency() {
    let project = Project::copy_of("../examples/state");
    let library = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("ctxcov-macros");
    project.append("Cargo.toml", &format!("[dependencies]\nctxcov-macros = {{ path = {library:?} }}\n"));
    let source = project
        .read("src/lib.rs")
        .replace("#[cfg(ctxcov)]", "")
        .replace("#[cfg_attr(ctxcov, ctxcov::state(fill))]", "use ctxcov::state;\n#[state(fill)]");
    project.write("src/lib.rs", source);
    assert!(!project.shell("cargo test").contains("warning"));
    assert_eq!(project.run("", 0).gaps("state.function"), ["Ring::to_vec [Full]"]);
}

#[test]
fn a_spawned_thread_is_not_the_tests_own_whatever_its_name() {
    let project = Project::fixture("own_allocator");
    let spawns = r#"for name in ["reader", "main"] { std::thread::Builder::new().name(name.into()).spawn(work).unwrap().join().unwrap() }"#;
    project.write("src/lib.rs", format!(r#"#[cfg_attr(ctxcov, ctxcov::threads("test", "reader", "main"))] pub fn work() {{}} #[test] fn reader() {{ {spawns} }}"#));
    assert_eq!(project.run("", 0).gaps("thread.function"), ["work [test]"]);
}
