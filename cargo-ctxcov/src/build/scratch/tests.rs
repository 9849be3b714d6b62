//! Makes scratch copies of small workspaces, and changes them as tests would.

use super::Scratch;
use crate::build::fixtures::{Sandbox, launch, tree};
use crate::build::folders::Folders;
use crate::process::Launch;
use crate::source::tests::sources;
use globset::{Glob, GlobSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::time::SystemTime;

const COPIED: &str = "data/ data/input src/ src/lib.rs target/";

fn workspace() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/lib.rs", "");
    sandbox.write("data/input", "original");
    sandbox.write("target/debug/program", "");
    sandbox
}

/// The library is called `subject`, and `text` is its source. The user excludes `*.log`.
fn planned<'a>(folders: Folders<'a>, text: &str) -> Scratch<'a> {
    let excluded = GlobSet::new([Glob::new("*.log").unwrap()]).unwrap();
    Scratch::new(folders, None, vec!["subject".to_owned()], &sources(&[("lib.rs", text)]), excluded)
}

fn created(sandbox: &Sandbox) -> Scratch<'_> {
    let mut scratch = planned(sandbox.folders(), "");
    scratch.create().unwrap();
    scratch
}

#[test]
fn the_copy_has_the_workspace_without_build_output_and_sees_what_lies_around_it() {
    let sandbox = workspace();
    sandbox.write("excluded.log", "");
    sandbox.write("../outside", "around");
    let scratch = created(&sandbox);
    assert_eq!(tree(&scratch.root), COPIED);
    assert_eq!(fs::read_to_string(scratch.root.join("../outside")).unwrap(), "around");
    assert!(!scratch.has_changed());
}

#[test]
fn each_kind_of_change_is_seen_and_undone_without_touching_the_users_files() {
    let sandbox = workspace();
    let scratch = created(&sandbox);
    let data = scratch.root.join("data");
    let changes: [&dyn Fn(); 5] = [
        &|| fs::write(data.join("input"), "changed").unwrap(),
        &|| fs::remove_file(data.join("input")).unwrap(),
        &|| fs::create_dir_all(data.join("new/inner")).unwrap(),
        &|| fs::remove_dir_all(&scratch.root).unwrap(),
        &|| {
            fs::remove_dir_all(&data).unwrap();
            symlink(sandbox.root.join("data"), &data).unwrap();
        },
    ];
    for (index, change) in changes.iter().enumerate() {
        change();
        assert!(scratch.has_changed(), "change {index}");
        scratch.restore().unwrap();
        assert!(!scratch.has_changed(), "change {index}");
        assert_eq!(tree(&scratch.root), COPIED);
        assert_eq!(fs::read_to_string(data.join("input")).unwrap(), "original");
        assert_eq!(fs::read_to_string(sandbox.root.join("data/input")).unwrap(), "original");
    }
}

#[test]
fn a_file_that_the_user_edits_during_the_run_is_not_copied() {
    let sandbox = workspace();
    let scratch = created(&sandbox);
    fs::remove_file(scratch.root.join("data/input")).unwrap();
    fs::File::open(sandbox.root.join("data/input")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert!(format!("{:#}", scratch.restore().unwrap_err()).contains("it was changed during the run"));
}

#[test]
fn a_later_run_keeps_the_files_that_have_not_changed() {
    let sandbox = workspace();
    let root = created(&sandbox).root;
    // Holding the file open keeps its inode from being used again.
    let first_copy = fs::File::open(root.join("src/lib.rs")).unwrap();
    sandbox.write("data/input", "edited");

    let mut scratch = planned(sandbox.folders(), "");
    scratch.reuse_earlier_copy();
    scratch.create().unwrap();
    let inode = |metadata: fs::Metadata| std::os::unix::fs::MetadataExt::ino(&metadata);
    assert_eq!(inode(root.join("src/lib.rs").metadata().unwrap()), inode(first_copy.metadata().unwrap()));
    assert_eq!(fs::read_to_string(root.join("data/input")).unwrap(), "edited");
}

#[test]
fn builds_are_kept_only_while_one_is_of_the_source() {
    let sandbox = workspace();
    let scratch = created(&sandbox);
    let write = |path: &str| sandbox.write(scratch.root.join(path), "");
    let restored = || {
        write("litter");
        scratch.restore_all_but_builds().unwrap();
        tree(&scratch.root)
    };

    write("target/serde-1f.d");
    assert!(!scratch.holds_a_build_of_the_source());
    assert_eq!(restored(), COPIED);

    write("target/serde-1f.d");
    let dep_info = write("target/subject-1f.d");
    let with_builds = format!("{COPIED} target/serde-1f.d target/subject-1f.d");
    assert_eq!(restored(), with_builds, "when the build is first found");
    assert_eq!(restored(), with_builds, "when the build is known");
    assert!(scratch.holds_a_build_of_the_source());

    fs::remove_file(dep_info).unwrap();
    assert_eq!(restored(), COPIED);
}

#[test]
fn a_file_can_be_patched_unless_a_link_leads_out_of_the_copy() {
    let sandbox = workspace();
    symlink(sandbox.root.join("src/lib.rs"), sandbox.root.join("inside.rs")).unwrap();
    symlink(sandbox.write("../sibling.rs", ""), sandbox.root.join("outside.rs")).unwrap();
    let scratch = created(&sandbox);
    assert_eq!(scratch.own_copy_of(&sandbox.root.join("inside.rs")), Some(scratch.root.join("src/lib.rs")));
    assert_eq!(scratch.own_copy_of(&sandbox.root.join("outside.rs")), None);
}

#[test]
fn gits_objects_are_borrowed() {
    let sandbox = workspace();
    sandbox.write(".git/objects/ab/cdef", "");
    let objects = created(&sandbox).root.join(".git/objects");
    assert_eq!(tree(&objects), "info/ info/alternates");
    let alternates = fs::read_to_string(objects.join("info/alternates")).unwrap();
    assert_eq!(alternates, format!("{}/.git/objects\n", sandbox.root));
}

#[test]
fn the_fingerprint_changes_with_what_a_test_can_read() {
    let sandbox = workspace();
    sandbox.write("../sibling/file", "");
    symlink(sandbox.path.join("sibling"), sandbox.root.join("sibling")).unwrap();
    let fingerprint = || created(&sandbox).fingerprint(&[sandbox.root.join("reports/lcov.info")], &Default::default());
    let cases = [
        ("data/input", true),
        ("../sibling/file", true),
        ("../sibling/.git/HEAD", false),
        ("reports/lcov.info", false),
        ("target/debug/program", false),
        (".git/HEAD", false),
    ];
    for (path, counts) in cases {
        let before = fingerprint();
        sandbox.write(path, "edited");
        assert_eq!(fingerprint() != before, counts, "{path}");
    }
}

#[test]
fn a_launch_and_the_cargo_that_it_runs_are_moved_into_the_copy() {
    let shared = "/shared".into();
    let folders = Folders { root: "/project".into(), target: shared, build: shared, own: "/own".into() };
    let mut launch = Launch { folder: "/project/member".into(), ..launch("/test") };
    launch.environment.insert("CARGO_MANIFEST_DIR".into(), "/project/member".into());
    planned(folders, "use trybuild;").move_launch(&mut launch);

    assert_eq!(launch.folder.to_str(), Some("/own/scratch/project/member"));
    assert_eq!(launch.variable("CARGO_MANIFEST_DIR"), Some("/own/scratch/project/member"));
    assert_eq!(launch.variable("CARGO_TARGET_DIR"), Some("/own/scratch/project/target"));
    assert_eq!(launch.variable("CARGO_MANIFEST_PATH"), None);
}
