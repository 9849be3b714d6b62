//! Works out the arguments that rustc gets from those that cargo gave.

use super::action::Action;
use super::rustc_messages::IMPOSSIBLE_GOAL_LINT;
use super::settings::{LineTables, Purpose, Settings};
use crate::build::arguments::Arguments;
use crate::build::mirror::mirrored;
use anyhow::Result;
use ctxcov_protocol::annotation::LIBRARY;

/// `package` is the name of the package that the crate belongs to.
pub fn for_action(settings: &Settings, action: &Action, package: &str, mut arguments: Arguments) -> Result<Arguments> {
    if *action != Action::PassThrough {
        use_own_incremental_cache(settings, &mut arguments);
    }
    match action {
        Action::PassThrough | Action::CompileBuildScript => {}
        Action::CompilePlain => {
            arguments.remove("--cap-lints");
            arguments.push("--cap-lints=allow");
            arguments.extend(settings.cfg_arguments());
        }
        Action::CompileOverlay { root, root_index } => {
            arguments.0[*root_index] = mirrored(&settings.overlay_root, root).into();
            adapt_to_overlay(settings, package, &mut arguments)?;
        }
    }
    Ok(arguments)
}

fn use_own_incremental_cache(settings: &Settings, arguments: &mut Arguments) {
    if arguments.has_prefixed("-C", "incremental=") {
        arguments.remove_prefixed("-C", "incremental=");
        arguments.push(format!("-Cincremental={}", settings.folder.join("incremental")));
    }
}

fn adapt_to_overlay(settings: &Settings, package: &str, arguments: &mut Arguments) -> Result<()> {
    let platform = arguments.value("--target").map(str::to_owned);

    // Debug information takes long to make and to link, and ctxcov does not read it.
    arguments.remove_prefixed("-C", "debuginfo=");
    if settings.line_tables == LineTables::Kept {
        arguments.remove_prefixed("-C", "strip=");
        arguments.push("-Cdebuginfo=line-tables-only");
    } else if !arguments.has_prefixed("-C", "strip=") {
        arguments.push("-Cstrip=debuginfo");
    }
    arguments.remove("--cap-lints");

    // `#[ctxcov::skip]` and the like resolve to the toolkit's macro, unless the macro's own package is under test.
    let library = format!("{LIBRARY}=");
    let tests_the_macro = package == "ctxcov-macros" && arguments.has_prefixed("--extern", &library);
    if !tests_the_macro {
        arguments.remove_prefixed("--extern", &library);
        arguments.push(format!("--extern={LIBRARY}={}", settings.toolkit.macros));
    }
    arguments.extend(settings.extern_arguments(platform.as_deref())?);
    if takes_harness(settings, arguments) {
        let harness = settings.toolkit.harnesses.get(platform.as_deref().unwrap_or_default());
        arguments.extend(harness.map(|harness| format!("--extern=test={harness}")));
    }
    arguments.extend(settings.cfg_arguments());
    arguments.push("--cfg=ctxcov");
    arguments.push("--cap-lints=allow");

    // The remappings keep `file!()` and panic locations unchanged: relative inside the workspace, absolute outside it.
    // rustc takes the last prefix that matches.
    arguments.push(format!("--remap-path-prefix={}=/", settings.overlay_root));
    arguments.push(format!("--remap-path-prefix={}=", mirrored(&settings.overlay_root, &settings.workspace_root)));

    if settings.purpose == Purpose::Coverage {
        arguments.push(format!("--force-warn={IMPOSSIBLE_GOAL_LINT}"));
    }
    Ok(())
}

/// Whether the crate is to get the stand-in for libtest. A patched build runs too few tests to gain by it.
fn takes_harness(settings: &Settings, arguments: &Arguments) -> bool {
    let names_test = arguments.value("--crate-name").is_some_and(|name| settings.crates_naming_test.contains(name));
    let depends_on_test = arguments.has_prefixed("--extern", "test=");
    arguments.has("--test") && settings.purpose != Purpose::Patched && !names_test && !depends_on_test
}

/// The arguments that make rustc print the same crate with its macros expanded, without `cfg(test)`, and write no file.
pub fn for_expansion(mut arguments: Arguments) -> Arguments {
    arguments.remove("--emit");
    arguments.remove_prefixed("-C", "incremental=");
    arguments.0.retain(|argument| argument != "--test");
    // With `harness = false`, cargo passes `--cfg test` in place of `--test`.
    if let Some(index) = arguments.0.windows(2).position(|pair| pair == ["--cfg", "test"]) {
        arguments.0.drain(index..index + 2);
    }
    // cargo gives a test no crate type, and rustc's default is a program, which needs a `main`.
    if arguments.value("--crate-type").is_none() {
        let is_proc_macro = arguments.values("--extern").any(|library| library == "proc_macro");
        arguments.push(if is_proc_macro { "--crate-type=proc-macro" } else { "--crate-type=lib" });
    }
    arguments.push("-Zunpretty=expanded");
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{arguments, settings};

    fn rewritten(purpose: Purpose, action: Action, package: &str, line: &str) -> Result<Arguments> {
        let settings = Settings { extra_cfgs: vec!["loom".to_owned()], ..settings(purpose) };
        for_action(&settings, &action, package, arguments(line))
    }

    fn overlay() -> Action {
        Action::CompileOverlay { root: "/project/src/lib.rs".into(), root_index: 0 }
    }

    const FROM_CARGO: &str = "src/lib.rs -C debuginfo=2 -C incremental=/target --cap-lints warn";

    #[test]
    fn a_crate_that_is_not_instrumented_changes_little() {
        let cases = [
            (Action::PassThrough, FROM_CARGO),
            (Action::CompileBuildScript, "src/lib.rs -C debuginfo=2 --cap-lints warn -Cincremental=/own/incremental"),
            (
                Action::CompilePlain,
                "src/lib.rs -C debuginfo=2 -Cincremental=/own/incremental --cap-lints=allow --cfg=loom",
            ),
        ];
        for (action, expected) in cases {
            assert_eq!(rewritten(Purpose::Plain, action, "a", FROM_CARGO).unwrap(), arguments(expected));
        }
    }

    #[test]
    fn the_overlay_is_compiled_with_the_toolkit_under_the_users_paths() {
        let arguments = rewritten(Purpose::Coverage, overlay(), "a", FROM_CARGO).unwrap();
        insta::assert_snapshot!(arguments.0.join("\n"), @r"
        /own/overlay/project/src/lib.rs
        -Cincremental=/own/incremental
        -Cstrip=debuginfo
        --extern=ctxcov=/kit/macros.so
        --extern=__ctxcov=/kit/macros.so
        --extern=__ctxcov_runtime=/kit/host.rlib
        --cfg=loom
        --cfg=ctxcov
        --cap-lints=allow
        --remap-path-prefix=/own/overlay=/
        --remap-path-prefix=/own/overlay/project=
        --force-warn=unreachable_code
        ");
    }

    #[test]
    fn some_of_the_overlays_arguments_depend_on_the_call() {
        // The package, cargo's arguments, a part of an argument, and the arguments that then have that part.
        let cases = [
            ("a", "lib.rs -Cstrip=symbols", "strip", "-Cstrip=symbols"),
            ("a", "lib.rs", "incremental", ""),
            ("a", "lib.rs", "force-warn", ""),
            ("a", "lib.rs --target wasm", "runtime", "--extern=__ctxcov_runtime=/kit/wasm.rlib"),
            ("a", "lib.rs --extern=ctxcov=/theirs.so", "=ctxcov=", "--extern=ctxcov=/kit/macros.so"),
            ("ctxcov-macros", "lib.rs --extern=ctxcov=/theirs.so", "=ctxcov=", "--extern=ctxcov=/theirs.so"),
            ("ctxcov-macros", "lib.rs", "=ctxcov=", "--extern=ctxcov=/kit/macros.so"),
        ];
        for (package, line, part, expected) in cases {
            let mut found = rewritten(Purpose::Switched, overlay(), package, line).unwrap();
            found.0.retain(|argument| argument.contains(part));
            assert_eq!(found, arguments(expected), "{package}: {line}");
        }
    }

    #[test]
    fn a_platform_with_no_runtime_is_an_error() {
        assert!(rewritten(Purpose::Coverage, overlay(), "a", "lib.rs --target arm").is_err());
    }

    #[test]
    fn a_crate_is_expanded_as_it_is_outside_tests() {
        let cases = [
            ("--crate-type bin --emit=link -C incremental=/own -C opt-level=1", "--crate-type bin -C opt-level=1"),
            ("--test --cfg testing", "--cfg testing --crate-type=lib"),
            ("--cfg test", "--crate-type=lib"),
            ("--test --extern proc_macro", "--extern proc_macro --crate-type=proc-macro"),
        ];
        for (line, expected) in cases {
            assert_eq!(for_expansion(arguments(line)), arguments(&format!("{expected} -Zunpretty=expanded")));
        }
    }
}
