//! Lets a test find a program at `target/debug/NAME`, as it would after `cargo test`.
//!
//! Builds with different patches are tested at the same time in one copy. So `target/debug/NAME` links to a script,
//! which starts the program from the same build as the test. [`TARGET_FOLDER_VARIABLE`] names that build.

use super::listing::{Entry, Listing};
use crate::build::environment::TARGET_FOLDER_VARIABLE;
use crate::{files, process};
use anyhow::Result;
use camino::Utf8Path;
use cargo_metadata::Artifact;

/// Writes a script for each program in `target_folder`. Returns the links to the scripts, and the folders above those
/// links, for the copy's target folder.
pub fn write(executables: &[Artifact], target_folder: &Utf8Path, scripts_folder: &Utf8Path) -> Result<Listing> {
    let programs = executables.iter().filter(|artifact| !artifact.profile.test);
    let paths = programs.filter_map(|artifact| artifact.executable.as_ref()?.strip_prefix(target_folder).ok());
    let mut entries = Listing::new();
    for path in paths {
        let script = scripts_folder.join(path);
        files::write_atomically(&script, script_text(target_folder, path).as_bytes())?;
        process::os::make_executable(script.as_std_path())?;
        let folders = path.ancestors().skip(1).filter(|folder| *folder != "");
        entries.extend(folders.map(|folder| (folder.into(), Entry::Folder)));
        entries.insert(path.into(), Entry::Link(script.into()));
    }
    Ok(entries)
}

/// The script falls back to `default_folder` if the test has cleared its environment.
fn script_text(default_folder: &Utf8Path, program: &Utf8Path) -> String {
    let default_folder = process::quoted(default_folder.as_str());
    let program = process::quoted(program.as_str());
    format!(
        "#!/bin/sh\n\
         default_folder={default_folder}\n\
         exec \"${{{TARGET_FOLDER_VARIABLE}:-$default_folder}}\"/{program} \"$@\"\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{Sandbox, program, target, test_program};
    use std::process::Command;

    #[test]
    fn a_script_starts_the_program_of_the_build_that_the_test_came_from() {
        let sandbox = Sandbox::new();
        for build in ["first", "second"] {
            let folder = sandbox.path.join(format!("{build} build/debug"));
            std::fs::create_dir_all(&folder).unwrap();
            let tool = folder.join("tool");
            // A child writes the file, since a program cannot be started while it is open for writing (`ETXTBSY`).
            let script = format!("echo '#!/bin/sh\necho {build} \"$@\"' > \"$0\"; chmod +x \"$0\"");
            assert!(Command::new("sh").args(["-c", &script, tool.as_str()]).status().unwrap().success());
        }
        let first = sandbox.path.join("first build");
        let tool = target("bin", "tool");
        let executables =
            [program(&tool, first.join("debug/tool").as_str()), test_program(&tool, first.join("debug/test").as_str())];
        let script = sandbox.path.join("scripts/debug/tool");

        let entries = write(&executables, &first, &sandbox.path.join("scripts")).unwrap();
        let link = Entry::Link(script.clone().into());
        assert_eq!(entries, [("debug".into(), Entry::Folder), ("debug/tool".into(), link)].into());

        let output = |folder: &str| {
            let mut command = Command::new("sh");
            command.args([script.as_str(), "a/b c"]).env(TARGET_FOLDER_VARIABLE, folder);
            String::from_utf8(command.output().unwrap().stdout).unwrap()
        };
        assert_eq!(output(""), "first a/b c\n");
        assert_eq!(output(sandbox.path.join("second build").as_str()), "second a/b c\n");
    }
}
