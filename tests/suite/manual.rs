//! Every command in the manual runs as it is written.

use crate::project::Project;

/// The lines of the shell blocks in `docs/` that call the tool.
fn commands() -> Vec<String> {
    let pages = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs")).sort_by_file_name().into_iter();
    let pages =
        pages.map(Result::unwrap).filter(|page| page.path().extension().is_some_and(|extension| extension == "md"));
    let text: String = pages.map(|page| std::fs::read_to_string(page.path()).unwrap()).collect();
    let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.flat_map(str::lines).filter(|line| line.contains("cargo ctxcov")).map(str::to_owned).collect()
}

#[test]
fn every_command_runs() {
    // It has all that the examples name.
    let project = Project::copy_of("../examples/state");
    project.write(
        "Cargo.toml",
        project.read("Cargo.toml").replace("\"state\"", "\"parser\"") + "[lib]\nname = \"state\"\n",
    );
    project.append("src/lib.rs", "pub mod parser;\n");
    project.write(
        "src/parser/mod.rs",
        "pub fn is_digit(byte: u8) -> bool { byte > 47 }\n#[test]\nfn lexer() { assert!(is_digit(50)); }\n",
    );
    project.write(".gitignore", "target\n");
    let tool = env!("CARGO_BIN_EXE_cargo-ctxcov");
    project.shell(&format!(
        "mkdir ../bin && ln -s '{tool}' ../bin/cargo-ctxcov && '{tool}' --save-run nightly.run && cp nightly.run linux.run && cp nightly.run macos.run \
         && git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm start && git update-ref refs/remotes/origin/main HEAD"
    ));
    let id = project.run("mutate --function is_digit", 0).json["mutants"][0]["id"].as_str().unwrap().to_owned();

    let commands = commands();
    assert!(commands.len() > 25);
    for command in commands {
        let setting = format!("export PATH=\"$PWD/../bin:$PATH\" BROWSER=true ID={id}");
        project.shell(&format!(
            "{setting}\n{command}\nstatus=$?; git checkout -q src; [ $status = 0 ] || [ $status = 3 ]"
        ));
    }
}

#[test]
fn the_workflows_parts_run_and_merge_though_one_has_no_test() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/ci.md")).unwrap();
    let step = page
        .lines()
        .find_map(|line| line.trim().strip_prefix("- run: cargo ctxcov ").filter(|step| step.contains("matrix")));
    let project = Project::library("pub fn one() {}\n#[cfg(feature = \"on\")] #[test] fn test() { one() }");
    project.append("Cargo.toml", "[features]\non = []\n");
    let tool = env!("CARGO_BIN_EXE_cargo-ctxcov");
    for part in ["all-features", "no-default-features"] {
        project.shell(&format!(
            "bash -ec \"$(cat <<'END'\n'{tool}' {}\nEND\n)\"",
            step.unwrap().replace("${{ matrix.features }}", part)
        ));
    }
    project.run("merge all-features.run no-default-features.run --fail-under function=100", 0);
}
