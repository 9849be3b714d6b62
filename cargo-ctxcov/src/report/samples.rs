//! Runs for the tests of reports, and a helper that renders them.

use crate::criteria::{Coverage, Scope};
use crate::run::tests::saved;
use crate::run::{
    File, FileId, Function, FunctionId, Hits, Mutant, MutantStatus, MutantVerdict, Mutation, Place, Run, Site, SiteId,
    SiteKind,
};

/// What `write` makes of the whole run's coverage, without colours.
pub fn render(run: &Run, write: impl FnOnce(&Coverage) -> String) -> String {
    let scope = Scope::default();
    without_colours(&write(&Coverage::new(run, &scope)))
}

pub fn without_colours(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// A run of coverage with one test. Each function has a name, a number of statements, and the number of them that ran.
pub fn with_functions(functions: &[(&str, usize, usize)]) -> Run {
    let mut run = Run { packages: ["shapes".to_owned()].into(), tests: saved().tests[..1].to_vec(), ..Run::default() };
    let mut text = String::new();
    let mut hits = Vec::new();
    let place = |line: usize, end_line: usize| Place {
        file: FileId(0),
        line: line as u32,
        column: 1,
        end_line: end_line as u32,
    };
    for (index, &(name, statements, ran)) in functions.iter().enumerate() {
        let first_site = run.sites.len();
        let function = Function {
            name: name.to_owned(),
            path: name.to_owned(),
            owner: name.split_once("::").map(|(owner, _)| owner.to_owned()),
            place: place(first_site + 1, first_site + 1 + statements),
            expansions: Vec::new(),
            pairings: Vec::new(),
            closures_know_instance: false,
            is_public: true,
            may_change_self: false,
        };
        text += &format!("fn {}() {{\n{}", function.own_name(), "step();\n".repeat(statements));
        run.functions.push(function);
        // Each site has a line of its own, and follows the one before it.
        for site in first_site..=first_site + statements {
            let is_entry = site == first_site;
            run.sites.push(Site {
                function: FunctionId(index as u32),
                kind: if is_entry { SiteKind::Function } else { SiteKind::Statement },
                place: place(site + 1, site + 1),
                deferred: false,
                dominator: (!is_entry).then(|| SiteId(site as u32 - 1)),
                digest: site as u32,
                repetition: 0,
            });
        }
        if ran > 0 {
            hits.extend((first_site..=first_site + ran).map(|site| SiteId(site as u32)));
        }
    }
    run.files.push(File { path: "src/lib.rs".into(), package: "shapes".into(), text, has_byte_order_mark: false });
    run.tests[0].hits = vec![Hits { contexts: Vec::new(), sites: hits }];
    run
}

/// A run of `mutate` on one file, `src/lib.rs`. Its one mutant, `m1`, replaces the first `original` in `source`.
/// The mutant survives the test `square`.
pub fn with_one_mutant(source: &str, original: &str, replacement: &str) -> Run {
    let mutants = vec![survivor("m1", source, original, replacement)];
    let file =
        File { path: "src/lib.rs".into(), package: "shapes".into(), text: source.into(), has_byte_order_mark: false };
    Run {
        packages: ["shapes".to_owned()].into(),
        files: vec![file],
        tests: saved().tests.into_iter().map(|test| crate::run::Test { hits: Vec::new(), ..test }).collect(),
        mutation: Some(Mutation { mutants, ..Mutation::default() }),
        ..Run::default()
    }
}

/// A run of `mutate` with five mutants. `m1` and `m2` survive, and `m2` has a context gap. `m3` is killed, `m4` is
/// uncovered and `m5` is skipped.
pub fn with_mutants() -> Run {
    let source = "fn f() {\n    a + b;\n    c(\n        1,\n        2,\n        3,\n    );\n    d * e / g - h\n}\n";
    let mut run = with_one_mutant(source, "+", "-");
    let mut in_context_gap = survivor("m2", source, "c(\n        1,\n        2,\n        3,\n    );", "");
    in_context_gap.operator = "statement".into();
    in_context_gap.context_gaps = vec!["in state `Full`".into()];
    let mut killed = survivor("m3", source, "*", "/");
    killed.verdict.status = MutantStatus::Killed;
    killed.verdict.killed_by = vec![1];
    let mut uncovered = survivor("m4", source, "/", "*");
    uncovered.verdict.status = MutantStatus::Uncovered;
    uncovered.verdict.reached_by.clear();
    let mut skipped = survivor("m5", source, "-", "+");
    skipped.verdict = MutantVerdict::untried(MutantStatus::Skipped, "not in the sample");
    run.mutation.as_mut().unwrap().mutants.extend([in_context_gap, killed, uncovered, skipped]);
    run
}

fn survivor(id: &str, source: &str, original: &str, replacement: &str) -> Mutant {
    let before = &source[..source.find(original).unwrap()];
    let line = 1 + before.matches('\n').count() as u32;
    let column = 1 + before.rsplit('\n').next().unwrap().chars().count() as u32;
    let end_line = line + original.matches('\n').count() as u32;
    let verdict =
        MutantVerdict { status: MutantStatus::Survived, reason: None, killed_by: Vec::new(), reached_by: vec![1] };
    Mutant {
        id: id.into(),
        place: Place { file: FileId(0), line, column, end_line },
        function: "f".into(),
        operator: "arithmetic".into(),
        original: original.into(),
        replacement: replacement.into(),
        shard: None,
        verdict,
        context_gaps: Vec::new(),
        verification: None,
        explanation: None,
        never_differs_in: Vec::new(),
        by_context: Vec::new(),
    }
}
