use super::{Tree, changes};
use camino::Utf8Path;
use itertools::Itertools;

/// The changes in a repository whose workspace is in `rust/`, each as `path +added -removed_before`.
fn read(diff: &str) -> String {
    let repository = tempfile::tempdir().unwrap();
    let top = Utf8Path::from_path(repository.path()).unwrap();
    let files = [
        ("rust/src/lib.rs", "\u{feff}one\r\ntwo\r\nthree\r\n"),
        ("rust/src/grö ße.rs", "new\n"),
        ("other/src/lib.rs", "else\n"),
        ("b/src/lib.rs", "a neighbour that is named as a prefix is\n"),
    ];
    files.iter().for_each(|(path, text)| crate::files::write_atomically(&top.join(path), text.as_bytes()).unwrap());
    match changes(diff, "the diff", &Tree { root: Some(&top.join("rust")), saved: None }) {
        Ok(changes) => changes
            .0
            .iter()
            .map(|(path, lines)| format!("{path} +{:?} -{:?}", lines.added, lines.removed_before))
            .join(", "),
        Err(error) => error.0,
    }
}

#[test]
fn a_path_is_found_whatever_comes_before_it() {
    for (old, new) in
        [("a/rust/", "b/rust/"), ("a/", "b/"), ("rust/", "rust/"), ("", ""), ("i/", "w/"), ("/tmp/old/", "./")]
    {
        let hunk = format!("--- {old}src/lib.rs\n+++ {new}src/lib.rs\n@@ -1,2 +1,3 @@\n one\n+two\n three\n");
        assert_eq!(read(&hunk), "src/lib.rs +{2} -{}");
        assert_eq!(
            read(&format!("\u{feff}diff --git {old}src/lib.rs {new}src/lib.rs\n{hunk}").replace('\n', "\r\n")),
            "src/lib.rs +{2} -{}"
        );
    }
}

#[test]
fn a_namesake_outside_the_workspace_is_not_taken_for_ours() {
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
fn diff_writes_dates_and_remarks_between_files() {
    let diff = "Only in new: notes\ndiff -ru old/src/lib.rs new/src/lib.rs\n--- old/src/lib.rs\t2026-01-01 10:00:00 +0000\n+++ new/src/lib.rs\t2026-01-02 10:00:00 +0000\n@@ -3 +2,0 @@\n-gone\nBinary files old/a and new/a differ\nOnly in old: more\n";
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
