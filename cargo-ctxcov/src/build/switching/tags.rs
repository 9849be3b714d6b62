//! How inserted code is recognised in rustc's errors: by a tag on its edit, or by a message that it panics with.

/// What a piece of inserted text is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// The patched copy of the mutant with this index.
    Copy(usize),
    /// The check that fails if that mutant changes the value of a constant.
    Comparison(usize),
    /// A probe of the formula with this number.
    Formula(u32),
}

const EVALUATED_PREFIX: &str = "ctxcov-evaluated-";

/// The panic message of a function that the compiler evaluates, though ctxcov expected only tests to call it.
pub fn evaluated_message(entry_number: u32) -> String {
    format!("{EVALUATED_PREFIX}{entry_number}")
}

/// The number in each [`evaluated_message`] that the compiler's output reports.
pub fn evaluated_entries(output: &str) -> impl Iterator<Item = u32> {
    // Skip the source lines that rustc quotes: they contain the message even if nothing panicked with it.
    let lines = output.lines().filter(|line| !line.contains("forbid_const_evaluation"));
    lines.filter_map(|line| number_after(EVALUATED_PREFIX, line))
}

/// The bits in which a mutant changes a constant, from the rendered error of its [`Tag::Comparison`].
///
/// The comparison indexes an array of one element with those bits, so that rustc prints them.
pub fn changed_bits(rendered: &str) -> Option<u64> {
    number_after("but the index is ", rendered)
}

fn number_after<N: std::str::FromStr>(prefix: &str, text: &str) -> Option<N> {
    let (_, rest) = text.split_once(prefix)?;
    let digits = rest.split(|character: char| !character.is_ascii_digit()).next()?;
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raised_message_counts_and_a_quoted_one_does_not() {
        let raised = format!("error[E0080]: evaluation panicked: {}", evaluated_message(12));
        let quoted = format!("3 | forbid_const_evaluation(\"{}\");", evaluated_message(7));
        assert_eq!(evaluated_entries(&format!("{raised}\n{quoted}\nother")).collect::<Vec<_>>(), [12]);
    }
}
