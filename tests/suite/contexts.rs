//! Which contexts a function has, and which one a hit goes to.

use crate::common::{Project, RETRYING, check_line_marks, repository_path};

#[test]
fn rustc_tells_traits_of_the_same_name_apart() {
    let outcome = Project::fixture("namesake_traits").run("");
    assert_eq!(outcome.figure("implementor.function"), "4 of 7");
    assert_eq!(
        outcome.gaps("implementor.function"),
        [
            "pens::Write::colour [Counter]",
            "Convert::many [Counter as Convert<u8, 1>]",
            "Convert::fresh [Counter as Convert<char, 2>]"
        ]
    );
    // The only branch is the `if` in a closure in `Convert::many`. It was only true, for one of two implementors.
    assert_eq!(outcome.figure("implementor.branch"), "1 of 4");
    assert_eq!(outcome.figure("implementor.call"), "3 of 4");
}

#[test]
fn macros_make_traits_impls_methods_and_types() {
    let outcome = Project::fixture("macro_made_contexts").run("--lib");
    assert_eq!(outcome.gaps("implementor.function"), ["Loud::level [u16]", "Quiet::level [u8]", "Sized8::bits [u8]"]);
    assert_eq!(outcome.figure("implementor.function"), "2 of 5");
    assert_eq!(outcome.gaps("state.function"), ["Lamp::is_on [Off]"]);
    outcome.assert_stderr_lacks(RETRYING);
}

#[test]
fn states_are_read_through_aliases_bounds_and_privacy() {
    let outcome = check_line_marks(&Project::fixture("state_readers"), "");
    assert_eq!(
        outcome.gaps("state.function"),
        ["disk::Queue<T>::size [Idle]", "&'a Queue<T>::into_iter [Idle]", "Private::touch [b]"]
    );
    assert_eq!(outcome.partly_measured().len(), 1);
    outcome.assert_says("`unbounded`: its states have no goals");
    outcome.assert_says("`Private::name` returned \"z\"").assert_says("`skip(state = \"c\")` names no state");
}

#[test]
fn modules_and_impls_hand_their_annotations_down() {
    let outcome = check_line_marks(&Project::fixture("annotated_modules"), "");
    assert_eq!(outcome.gaps("user.function"), ["first [lax]"]);
    assert_eq!(outcome.gaps("thread.function"), ["first [io-N]", "Thing::second [janitor]"]);
    assert_eq!(outcome.gaps("implementor.function"), ["Named::name [u8]"]);
    outcome.assert_says("Thread `closure in spawn at line 43` ran first");
}

#[test]
fn seen_contexts_make_goals_only_on_request() {
    let project = Project::fixture("old_edition");
    project.append(
        "src/lib.rs",
        "pub fn size<T, F: Fn()>(_: T, _: F) -> bool { ::std::mem::size_of::<T>() > 1 || false }
         #[test] fn two() { size(0_u8, || ()); size(0_u8, || ()); size(String::new(), || ()); }",
    );
    assert!(!project.run("").has_goals("instance.condition"));
    let outcome = project.run("--count-seen");
    assert_eq!(outcome.figure("instance.condition"), "3 of 8");
    assert!(!outcome.has_goals("instance.function"));
    assert!(outcome.gaps("instance.condition").contains(&"size [String, _]".to_owned()));
}

#[test]
fn an_annotation_needs_no_cfg_attr_if_the_macro_is_a_dependency() {
    let project = Project::example("state");
    let macros = repository_path("ctxcov-macros");
    project.append("Cargo.toml", &format!("[dependencies]\nctxcov-macros = {{ path = {macros:?} }}\n"));
    project.replace("src/lib.rs", "#[cfg(ctxcov)]", "");
    project.replace("src/lib.rs", "#[cfg_attr(ctxcov, ctxcov::state(fill))]", "use ctxcov::state;\n#[state(fill)]");
    project.assert_cargo_test_is_clean();
    assert_eq!(project.run("").gaps("state.function"), ["Ring::to_vec [Full]"]);
}

#[test]
fn a_spawned_thread_is_not_the_tests_own_whatever_its_name() {
    let project = Project::library(
        r#"#[cfg_attr(ctxcov, ctxcov::threads("test", "reader", "main"))] pub fn work() {}
           #[test] fn reader() {
               for name in ["reader", "main"] {
                   std::thread::Builder::new().name(name.into()).spawn(work).unwrap().join().unwrap()
               }
           }"#,
    );
    assert_eq!(project.run("").gaps("thread.function"), ["work [test]"]);
}
