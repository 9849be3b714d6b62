//! The table of stages in `docs/architecture.md` agrees with the subcommand's imports.

use crate::common::repository_path;
use regex::Regex;
use std::collections::BTreeSet;
use std::path::Path;

/// Any stage may use these, so the table leaves them out of the column "Uses".
const HELPERS: [&str; 3] = ["console", "exit", "files"];

/// These stages work on a saved run alone.
const PURE_STAGES: [&str; 6] = ["criteria", "hunting", "statistics", "analysis", "gates", "report"];

/// A row of the table.
struct Stage {
    name: String,
    uses: BTreeSet<String>,
}

/// The first capture group of each match of `pattern` in `text`.
fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn documented_stages() -> Vec<Stage> {
    let page = std::fs::read_to_string(repository_path("docs/architecture.md")).unwrap();
    let (_, table) = page.split_once("| Stage | Does | Uses |\n|---|---|---|\n").unwrap();
    let rows = table.lines().take_while(|line| line.starts_with('|'));
    let stages: Vec<_> = rows.map(stage_in_row).collect();
    assert!(stages.len() > 10);
    stages
}

fn stage_in_row(row: &str) -> Stage {
    let cells: Vec<_> = row.split('|').collect();
    let names_in = |cell| captures(r"`(\w+)`", cell);
    Stage { name: names_in(cells[1]).remove(0), uses: names_in(cells[3]).into_iter().collect() }
}

/// The modules that a file declares, except those under `#[cfg(test)]` or `#[path]`.
fn child_modules(text: &str) -> Vec<String> {
    let left_out = captures(r"(?m)^#\[(?:cfg\(test\)|path = .*)\]\n(?:pub\S* )?mod (\w+);", text);
    let mut modules = captures(r"(?m)^(?:pub\S* )?mod (\w+);", text);
    modules.retain(|module| !left_out.contains(module));
    modules
}

/// The code of a module and of all modules inside it, without comments and tests.
fn product_code(folder: &Path, module: &str) -> String {
    let own_folder = folder.join(module);
    let single_file = own_folder.with_extension("rs");
    let path = if single_file.exists() { single_file } else { own_folder.join("mod.rs") };
    let text = std::fs::read_to_string(path).unwrap();
    let tests_or_comment = Regex::new(r"(?ms)^#\[cfg\(test\)\]\n(pub\S* )?mod \w+ \{.*|^ *//[^\n]*").unwrap();
    let mut code = tests_or_comment.replace_all(&text, "").into_owned();
    for child in child_modules(&code) {
        code += &product_code(&own_folder, &child);
    }
    code
}

fn code_of(stage: &str) -> String {
    product_code(&repository_path("cargo-ctxcov/src"), stage)
}

/// The other top-level modules that a module names, as in `crate::a::Item` or `use crate::{a, b}`.
fn used_by(module: &str) -> BTreeSet<String> {
    let paths = captures(r"\bcrate::(\w+|\{[^}]*\})", &code_of(module));
    let names = paths.iter().flat_map(|path| captures(r"(?:^|[{,]\s*)(\w+)", path));
    names.filter(|name| name != module).collect()
}

#[test]
fn every_module_is_a_stage_or_a_helper() {
    let root = std::fs::read_to_string(repository_path("cargo-ctxcov/src/lib.rs")).unwrap();
    let modules: BTreeSet<_> = child_modules(&root).into_iter().collect();
    let stages = documented_stages().into_iter().map(|stage| stage.name);
    assert_eq!(modules, stages.chain(HELPERS.map(str::to_owned)).collect());
}

#[test]
fn each_stage_uses_what_its_row_says_and_only_stages_above_it() {
    let mut above = BTreeSet::new();
    for stage in documented_stages() {
        let mut used = used_by(&stage.name);
        used.retain(|name| !HELPERS.contains(&name.as_str()));
        assert_eq!(used, stage.uses, "the imports of `{}`, and its row in docs/architecture.md", stage.name);
        assert!(used.is_subset(&above), "`{}` uses a stage below it", stage.name);
        above.insert(stage.name);
    }
}

/// A maintainer's page must not name a file that has moved.
#[test]
fn every_source_path_in_the_maintainers_pages_exists() {
    for page in ["docs/architecture.md", "docs/changing.md"] {
        let text = std::fs::read_to_string(repository_path(page)).unwrap();
        let paths = captures(r"`([\w.-]+/[\w/.-]*)`", &text);
        assert!(paths.len() > 10);
        for path in paths {
            let exists_in = |folder: &str| repository_path(folder).join(&path).exists();
            assert!(exists_in(".") || exists_in("cargo-ctxcov/src"), "{page} names `{path}`");
        }
    }
}

#[test]
fn helpers_use_no_stage() {
    for helper in HELPERS {
        let used = used_by(helper);
        assert!(used.iter().all(|name| HELPERS.contains(&name.as_str())), "`{helper}` uses {used:?}");
    }
}

#[test]
fn the_stages_after_the_saved_run_touch_no_file_process_or_syntax() {
    for stage in PURE_STAGES {
        let forbidden = captures(r"\b(std::fs|std::process|std::env|syn::|cargo_metadata::)", &code_of(stage));
        assert!(forbidden.is_empty(), "`{stage}` names {forbidden:?}");
    }
}
