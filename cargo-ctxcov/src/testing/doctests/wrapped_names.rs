//! Puts a doctest's name back on one line.
//!
//! The name of a method's doctest has the type of its impl. rustdoc removes the spaces from that type, but leaves the
//! line breaks with which a long one is printed.

/// What follows the path of the item in every doctest's name.
const LINE_NUMBER: &str = " (line ";

/// The lines of rustdoc's output, with each name that spans several of them joined.
pub fn with_whole_names(lines: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut lines = lines.peekable();
    std::iter::from_fn(move || {
        let mut line = lines.next()?;
        // Looking ahead blocks until rustdoc prints more, which it may not do while a stand-in waits.
        if stops_within_a_name(&line) {
            while let Some(part) = lines.next_if(|next| continues_a_name(next)) {
                line += &part;
                if part.contains(LINE_NUMBER) {
                    break;
                }
            }
        }
        Some(line)
    })
}

/// Such as `test src/lib.rs - Options<'a,Long,`.
fn stops_within_a_name(line: &str) -> bool {
    line.rsplit_once(" - ").is_some_and(|(_, item)| !item.contains(' '))
}

fn continues_a_name(line: &str) -> bool {
    let item = line.split_once(LINE_NUMBER).map_or(line, |(item, _)| item);
    !item.is_empty() && !item.contains(' ')
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    fn join(text: &str) -> String {
        with_whole_names(text.lines().map(str::to_owned)).join("\n")
    }

    #[test]
    fn a_name_is_joined_in_a_result_a_failure_and_a_list() {
        let table = [
            ("test a.rs - A<B,\nC,\nD>::f (line 1) ... ok\nnext", "test a.rs - A<B,C,D>::f (line 1) ... ok\nnext"),
            ("---- a.rs - A<B,\nC>::f (line 1) stdout ----", "---- a.rs - A<B,C>::f (line 1) stdout ----"),
            ("my a.rs - A<B,\nC>::f (line 1): test", "my a.rs - A<B,C>::f (line 1): test"),
        ];
        for (printed, expected) in table {
            assert_eq!(join(printed), expected);
        }
    }

    #[test]
    fn other_lines_stay_apart() {
        let printed = "3 | a - b\ntest a.rs - f (line 1) - compile ... ok\nfailures:\nx - y\n\ntest result: ok";
        assert_eq!(join(printed), printed);
    }

    #[test]
    fn a_whole_result_is_passed_on_without_waiting_for_the_next_line() {
        let result = "test a.rs - f (line 1) ... ok";
        let lines = std::iter::once(result.to_owned()).chain(std::iter::from_fn(|| panic!("it would block")));
        assert_eq!(with_whole_names(lines).next().as_deref(), Some(result));
    }
}
