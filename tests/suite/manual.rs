//! Every command in the manual runs as it is written, and the manual lists every operator.

use crate::common::{GIT_COMMIT, Project, TOOL, operator_names, repository_path, text_at};

/// The lines that call the tool, in the `sh` blocks of the pages in `docs/`.
fn documented_commands() -> Vec<String> {
    let mut commands = Vec::new();
    for entry in walkdir::WalkDir::new(repository_path("docs")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "md") {
            continue;
        }
        let page = std::fs::read_to_string(path).unwrap();
        for after_fence in page.split("```sh\n").skip(1) {
            let (block, _) = after_fence.split_once("```").unwrap();
            commands.extend(block.lines().filter(|line| line.contains("cargo ctxcov")).map(str::to_owned));
        }
    }
    commands
}

/// A project with every package, file, test, saved run and git ref that the documented commands name.
fn documented_project() -> Project {
    let project = Project::example("state");
    project.replace("Cargo.toml", "\"state\"", "\"parser\"");
    project.append("Cargo.toml", "[lib]\nname = \"state\"\n");
    project.append("src/lib.rs", "pub mod parser;\n");
    project.write(
        "src/parser/mod.rs",
        "pub fn is_digit(byte: u8) -> bool { byte > 47 }\n#[test]\nfn lexer() { assert!(is_digit(50)); }\n",
    );
    project.write(".gitignore", "target\n");
    project.shell(&format!("'{TOOL}' --save-run nightly.run && cp nightly.run linux.run && cp nightly.run macos.run"));
    project.shell(&format!("git init -q && git add . && {GIT_COMMIT} && git update-ref refs/remotes/origin/main HEAD"));
    project
}

#[test]
fn every_command_runs() {
    let project = documented_project();
    project.shell(&format!("mkdir ../bin && ln -s '{TOOL}' ../bin/cargo-ctxcov"));
    let mutation = project.run("mutate --function is_digit");
    let mutant_id = text_at(mutation.json(), "/mutants/0/id");

    let commands = documented_commands();
    assert!(commands.len() > 25);
    for command in commands {
        // A command may apply a patch, which the checkout undoes, and may miss a gate, which is exit code 3.
        project.shell(&format!(
            "export PATH=\"$PWD/../bin:$PATH\" BROWSER=true ID={mutant_id}
             {command}
             status=$?
             git checkout -q src
             [ $status = 0 ] || [ $status = 3 ]"
        ));
    }
}

#[test]
fn the_jobs_of_the_ci_matrix_run_and_merge_though_one_has_no_test() {
    let page = std::fs::read_to_string(repository_path("docs/ci.md")).unwrap();
    let mut steps = page.lines().filter_map(|line| line.trim().strip_prefix("- run: cargo ctxcov "));
    let matrix_step = steps.find(|step| step.contains("matrix")).unwrap();

    let project = Project::library("pub fn one() {}\n#[cfg(feature = \"on\")] #[test] fn test() { one() }");
    project.append("Cargo.toml", "[features]\non = []\n");
    for features in ["all-features", "no-default-features"] {
        let arguments = matrix_step.replace("${{ matrix.features }}", features);
        // GitHub runs a step with `bash -e`.
        project.write("../step.sh", format!("'{TOOL}' {arguments}\n"));
        project.shell("bash -e ../step.sh");
    }
    project.run("merge all-features.run no-default-features.run --fail-under function=100");
}

#[test]
fn the_table_of_operators_has_each_one() {
    let page = std::fs::read_to_string(repository_path("docs/mutation.md")).unwrap();
    for name in operator_names() {
        assert!(page.contains(&format!("| `{name}` |")), "add `{name}` to the table in docs/mutation.md");
    }
}
