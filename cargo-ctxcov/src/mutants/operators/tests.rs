//! What must hold for every operator. Each operator's own tests are in its file.

use super::{Preset, all, expression, known_name};
use itertools::Itertools;

struct OperatorFile {
    module: String,
    text: String,
}

fn operator_files() -> Vec<OperatorFile> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/mutants/operators")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).map(|path| {
        let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
        OperatorFile { module, text: std::fs::read_to_string(path).unwrap() }
    });
    let files = files.filter(|file| !["mod", "common", "tests"].contains(&file.module.as_str())).collect_vec();
    assert!(!files.is_empty());
    files
}

#[test]
fn every_file_is_registered() {
    let files = operator_files();
    for OperatorFile { module, .. } in &files {
        let is_listed = include_str!("mod.rs").lines().any(|line| line.trim() == format!("{module}::OPERATOR,"));
        assert!(is_listed, "in operators/mod.rs, add `mod {module};`, and add `{module}::OPERATOR` to `ALL`");
    }
    assert_eq!(super::ALL.len(), files.len());
}

#[test]
fn every_file_has_an_example_a_test_and_a_negative_control() {
    for OperatorFile { module, text } in operator_files() {
        for wanted in ["//! before: ", "//! after: ", "check(&OPERATOR, ", "@\"no mutants\""] {
            assert!(text.contains(wanted), "{module}.rs lacks `{wanted}`; jump.rs shows the form");
        }
    }
}

#[test]
fn operators_and_presets_have_distinct_names() {
    let names = all().map(|operator| operator.name).chain(Preset::EACH.map(Preset::name));
    assert_eq!(names.duplicates().collect_vec(), [""; 0]);
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    assert_eq!(known_name("arm-order").unwrap(), "arm-order");
    assert_eq!(known_name("default").unwrap(), "default");
    assert_eq!(
        known_name("rnage").unwrap_err(),
        "there is no operator or preset `rnage`; did you mean `range`? --list-operators shows all"
    );
}

#[test]
fn an_error_value_must_be_an_expression() {
    assert_eq!(expression("Error::new(1)").unwrap(), "Error::new(1)");
    assert!(expression("1 +").unwrap_err().starts_with("`1 +` is no Rust expression: "));
}
