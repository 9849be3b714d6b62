//! Reads the two lints that the wrapper turns on, in the lines of JSON that rustc writes to standard error.

/// Warns of a constant whose evaluation does not end.
pub const ENDLESS_CONSTANT_LINT: &str = "long_running_const_eval";

/// Shows the goals that cannot be met. See [`impossible_subject`].
pub const IMPOSSIBLE_GOAL_LINT: &str = "unreachable_code";

/// Whether `line` is a diagnostic of this lint.
pub fn is_from_lint(line: &str, lint: &str) -> bool {
    line.contains(&format!(r#""code":"{lint}""#))
}

/// Turns a warning into an error. Only the first `level` in the line is changed: later ones belong to its notes.
pub fn as_error(warning: &str) -> String {
    warning.replacen(r#""level":"warning""#, r#""level":"error""#, 1)
}

/// The `ID` and `INDEX` that a warning of [`IMPOSSIBLE_GOAL_LINT`] names. `None` if it is about the user's own code.
///
/// The macro writes a call of type `(Subject<ID, INDEX>, T)`, where `T` is uninhabited if the pairing or variant cannot
/// occur. rustc then warns that the code after the call is unreachable, and spells the type out.
pub fn impossible_subject(warning: &str) -> Option<(u64, usize)> {
    let (_, type_name) = warning.split_once("this expression has type `(")?;
    let (_, after_subject) = type_name.split_once("Subject<")?;
    let (type_arguments, _) = after_subject.split_once('>')?;
    let (id, index) = type_arguments.split_once(", ")?;
    Some((id.parse().ok()?, index.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_is_read_from_the_type_in_the_warning() {
        let cases = [
            ("this expression has type `(Subject<77, 2>, Never)`, which is uninhabited", Some((77, 2))),
            ("this expression has type `(runtime::Subject<77, 2>, A<B>)`", Some((77, 2))),
            ("this expression has type `(Subject<A, B>, Never)`", None),
            ("this expression has type `Never`", None),
            ("unreachable statement", None),
        ];
        for (warning, expected) in cases {
            assert_eq!(impossible_subject(warning), expected, "{warning}");
        }
    }

    #[test]
    fn a_lint_is_known_by_its_code_and_not_by_its_message() {
        assert!(is_from_lint(r#"{"code":{"code":"unreachable_code"}}"#, IMPOSSIBLE_GOAL_LINT));
        assert!(!is_from_lint(r#"{"message":"\"code\":\"unreachable_code\""}"#, IMPOSSIBLE_GOAL_LINT));
    }
}
