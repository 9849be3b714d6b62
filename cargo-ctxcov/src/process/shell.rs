//! Writes commands as a POSIX shell takes them.

use itertools::Itertools;
use std::ffi::OsStr;
use std::process::Command;

/// Quotes a word for a shell, if it needs that.
pub fn quoted(word: &str) -> String {
    // shlex also quotes `=`, `,` and letters outside ASCII, which would clutter a flag such as `--features=a,b`.
    let is_plain = |character: char| character.is_alphanumeric() || "-_=./:,@+".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // For these characters shlex changes to double quotes, and the commands in reports use only single ones.
    if word.contains(['\'', '\\', '^']) {
        return format!("'{}'", word.replace('\'', r"'\''"));
    }
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.quote(word).expect("only a zero byte is refused, and that is allowed").into_owned()
}

fn quoted_lossily(word: &OsStr) -> String {
    quoted(&word.to_string_lossy())
}

/// The program and its arguments, for an error message.
pub fn command_line(command: &Command) -> String {
    std::iter::once(command.get_program()).chain(command.get_args()).map(quoted_lossily).join(" ")
}

/// A line that does the same as `command` when pasted into the shell that started this program.
///
/// For example `(cd /folder && env -u REMOVED ADDED=1 program argument)`.
pub fn pasteable(command: &Command) -> String {
    let line = format!("{}{}", env_prefix(command), command_line(command));
    match command.get_current_dir() {
        // The parentheses keep the user's own shell in its folder.
        Some(folder) => format!("(cd {} && {line})", quoted_lossily(folder.as_os_str())),
        None => line,
    }
}

/// Uses `env`, since a shell cannot itself assign to a name such as `CARGO_BIN_EXE_my-tool`.
fn env_prefix(command: &Command) -> String {
    let mut removals = String::new();
    let mut assignments = String::new();
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => assignments += &format!("{}={} ", quoted_lossily(name), quoted_lossily(value)),
            None => removals += &format!("-u {} ", quoted_lossily(name)),
        }
    }
    if removals.is_empty() && assignments.is_empty() {
        return String::new();
    }
    // `env` would read a program path that contains `=` as an assignment. `nice -n 0` starts the program unchanged.
    let launcher = if command.get_program().as_encoded_bytes().contains(&b'=') { "nice -n 0 " } else { "" };
    format!("env {removals}{assignments}{launcher}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stdout_of(command: &mut Command) -> String {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn a_word_is_quoted_only_if_it_needs_that() {
        let table = [
            ("--features=a,b", "--features=a,b"),
            ("größe", "größe"),
            ("", "''"),
            ("a b", "'a b'"),
            ("$HOME*", "'$HOME*'"),
            ("it's", r"'it'\''s'"),
        ];
        for (word, expected) in table {
            assert_eq!(quoted(word), expected);
        }
    }

    #[test]
    fn a_command_shows_its_folder_and_variables_only_if_it_sets_them() {
        let mut command = Command::new("cargo");
        command.args(["test", "a b"]);
        assert_eq!(pasteable(&command), "cargo test 'a b'");
        command.current_dir("/my crate").env("A", "1 2").env_remove("B");
        assert_eq!(pasteable(&command), "(cd '/my crate' && env -u B A='1 2' cargo test 'a b')");
        assert_eq!(command_line(&command), "cargo test 'a b'");
    }

    #[test]
    fn a_pasted_command_does_the_same() {
        let folder = tempfile::Builder::new().prefix("it's a=b").tempdir().unwrap();
        let program = folder.path().join("sh");
        std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
        let mut command = Command::new(program);
        command.args(["-c", r#"pwd -P; printf '[%s]' "$ADDED" "${HOME-unset}" "$@""#, "sh", "", "a\n\\b", "`$x`!"]);
        command.current_dir(folder.path()).env("ADDED", "\"one\" 'two'").env("WITH-DASH", "1").env_remove("HOME");
        assert_eq!(stdout_of(Command::new("sh").arg("-c").arg(pasteable(&command))), stdout_of(&mut command));
    }
}
