//! Diffs in, changed lines out.

use super::{Tree, changes, follow_links};
use crate::criteria::Changes;
use crate::files::tests::Folder;
use crate::run::{File, Run};
use itertools::Itertools;
use std::os::unix::fs::symlink;

/// Each file as `path +added -removed_before`.
pub fn describe(changes: &Changes) -> String {
    changes.0.iter().map(|(path, lines)| format!("{path} +{:?} -{:?}", lines.added, lines.removed_before)).join(", ")
}

/// The changes that a diff makes to a tree, or the error.
fn read_in(tree: &Tree, diff: &str) -> String {
    match changes(diff, "the diff", tree) {
        Ok(changes) => describe(&changes),
        Err(error) => error.0,
    }
}

/// Reads a diff in a repository whose workspace is in `rust/`.
fn read(diff: &str) -> String {
    let repository = Folder::with(&[
        (".git/HEAD", ""),
        ("rust/src/lib.rs", "\u{feff}one\r\ntwo\r\nthree\r\n"),
        ("rust/src/grö ße.rs", "new\n"),
        ("other/src/lib.rs", "else\n"),
        ("b/src/lib.rs", "this folder has the same name as git's prefix\n"),
    ]);
    read_in(&Tree { root: Some(&repository.join("rust")), saved: None }, diff)
}

#[test]
fn a_path_is_found_whatever_comes_before_it() {
    let prefixes =
        [("a/rust/", "b/rust/"), ("a/", "b/"), ("rust/", "rust/"), ("", ""), ("i/", "w/"), ("/home/old/", "./")];
    for (old, new) in prefixes {
        let plain = format!("--- {old}src/lib.rs\n+++ {new}src/lib.rs\n@@ -1,2 +1,3 @@\n one\n+two\n three\n");
        assert_eq!(read(&plain), "src/lib.rs +{2} -{}");
        let from_git = format!("diff --git {old}src/lib.rs {new}src/lib.rs\n{plain}");
        let saved_on_windows = format!("\u{feff}{}", from_git.replace('\n', "\r\n"));
        assert_eq!(read(&saved_on_windows), "src/lib.rs +{2} -{}");
    }
}

#[test]
fn a_hunk_keeps_the_old_text_of_each_run_of_changed_lines() {
    let folder = Folder::with(&[("lib.rs", "new\nsame\nsame\nadded\n")]);
    let diff = "--- a/lib.rs\n+++ b/lib.rs\n@@ -1,4 +1,4 @@\n-\u{feff}old\n+new\n same\n-gone\n same\n+added\n";
    let changes = changes(diff, "the diff", &Tree { root: Some(folder.path()), saved: None }).unwrap();
    let hunks = changes.0["lib.rs"].hunks.concat();
    let runs = hunks.iter().map(|each| (each.new.clone(), each.old.as_str())).collect_vec();
    assert_eq!(runs, [(1..2, "old\n"), (3..3, "gone\n"), (4..5, "")]);
}

#[test]
fn a_file_of_the_same_name_outside_the_workspace_is_not_taken_for_ours() {
    assert_eq!(
        read("--- a/other/src/lib.rs\n+++ b/other/src/lib.rs\n@@ -0,0 +1 @@\n+else\n"),
        "../other/src/lib.rs +{1} -{}"
    );
}

#[test]
fn git_renames_quotes_deletes_and_changes_modes() {
    let diff = r#"diff --git a/rust/src/old.rs "b/rust/src/gr\303\266 \303\237e.rs"
similarity index 50%
rename from rust/src/old.rs
rename to "rust/src/gr\303\266 \303\237e.rs"
--- a/rust/src/old.rs
+++ "b/rust/src/gr\303\266 \303\237e.rs"
@@ -1 +1 @@
-old
\ No newline at end of file
+new
diff --git a/rust/src/gone.rs b/rust/src/gone.rs
deleted file mode 100644
--- a/rust/src/gone.rs
+++ /dev/null
@@ -1 +0,0 @@
--- a line that looks like a header
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
diff --git a/run b/run
old mode 100644
new mode 100755
"#;
    assert_eq!(read(diff), "src/grö ße.rs +{1} -{1}");
}

#[test]
fn diff_writes_dates_and_pass_conditions_between_files() {
    let diff = "\
Only in new: notes
diff -ru old/src/lib.rs new/src/lib.rs
--- old/src/lib.rs\t2026-01-01 10:00:00 +0000
+++ new/src/lib.rs\t2026-01-02 10:00:00 +0000
@@ -3 +2,0 @@
-gone
Binary files old/a and new/a differ
Only in old: more
";
    assert_eq!(read(diff), "src/lib.rs +{} -{3}");
    assert_eq!(read("\n"), "");
}

#[test]
fn a_diff_of_other_source_is_refused() {
    assert!(
        read("--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1 +1,2 @@\n one\n+deux\n")
            .contains("does not match the source: src/lib.rs:2 is not")
    );
    assert!(read("--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -90 +89,0 @@\n-far\n").contains("does not match the source"));
    assert!(read("--- /dev/null\n+++ b/src/new.rs\n@@ -0,0 +1 @@\n+new\n").contains("there is no file b/src/new.rs"));
    assert!(read("not a diff\n").starts_with("cannot read the diff as a unified diff"));
}

#[test]
fn a_diff_that_calls_a_rust_file_binary_is_refused() {
    assert!(read("Binary files a/src/lib.rs and b/src/lib.rs differ\n").ends_with("make it with `git diff --text`"));
    assert_eq!(read("Binary files a/logo.png and b/logo.png differ\n"), "");
}

#[test]
fn a_saved_run_is_compared_with_its_own_copies() {
    let file =
        File { path: "src/lib.rs".into(), package: "app".into(), text: "saved\n".into(), has_byte_order_mark: false };
    let run = Run { files: vec![file], ..Run::default() };
    let folder = Folder::with(&[(".git/HEAD", ""), ("src/lib.rs", "edited\n")]);
    let adding = |path, line| format!("--- a/{path}\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n");
    for root in [None, Some(folder.path())] {
        let tree = Tree { root, saved: Some(&run) };
        assert_eq!(read_in(&tree, &adding("src/lib.rs", "saved")), "src/lib.rs +{1} -{}");
        assert!(read_in(&tree, &adding("src/lib.rs", "edited")).contains("src/lib.rs:1 is not as the diff has it"));
        assert_eq!(read_in(&tree, &adding("src/unmeasured.rs", "any")), "");
    }
}

#[test]
fn a_link_has_the_changes_of_its_file_and_a_new_link_is_all_changed() {
    let folder = Folder::with(&[(".git/HEAD", ""), ("real.rs", "one\ntwo")]);
    let links = [folder.join("new.rs"), folder.join("old.rs")];
    for link in &links {
        symlink("real.rs", link).unwrap();
    }
    let diff = r"--- a/real.rs
+++ b/real.rs
@@ -0,0 +1 @@
+one
--- /dev/null
+++ b/new.rs
@@ -0,0 +1 @@
+real.rs
\ No newline at end of file
";
    let mut changes = changes(diff, "the diff", &Tree { root: Some(folder.path()), saved: None }).unwrap();
    follow_links(&mut changes, folder.path(), links.iter().map(AsRef::as_ref));
    assert_eq!(describe(&changes), "new.rs +{1, 2} -{}, old.rs +{1} -{}, real.rs +{1} -{}");
}
