//! How a thread's role is written as a text of the hit map.

use std::io::{self, Write};

/// Starts the text of a [`Role::Unnamed`]. A thread's name cannot contain this character.
const UNNAMED_MARK: char = '\0';
const FIRST_MARK: char = '\u{1}';
const SECOND_MARK: char = '\u{2}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role<'a> {
    Named {
        name: &'a str,
        order: StartOrder,
    },
    /// A thread without a name is known by the first probe that it ran.
    Unnamed {
        function: u64,
        slot: u32,
    },
}

/// When a thread was started, among those of its process. The main thread is the first, and libtest's thread for the
/// test is the second. Names cannot identify these two, since a test may give any thread the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartOrder {
    First,
    Second,
    Later,
}

impl<'a> Role<'a> {
    /// Writes the role's text, with a name passed through [`without_numbers`]. It does not allocate.
    pub fn write(self, text: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Named { name, order } => {
                match order {
                    StartOrder::First => write!(text, "{FIRST_MARK}")?,
                    StartOrder::Second => write!(text, "{SECOND_MARK}")?,
                    StartOrder::Later => {}
                }
                without_numbers(name).try_for_each(|byte| text.write_all(&[byte]))
            }
            Self::Unnamed { function, slot } => write!(text, "{UNNAMED_MARK}{function} {slot}"),
        }
    }

    /// `None` for a text that [`Self::write`] cannot have written.
    pub fn parse(text: &'a str) -> Option<Self> {
        if let Some(probe) = text.strip_prefix(UNNAMED_MARK) {
            let (function, slot) = probe.split_once(' ')?;
            return Some(Self::Unnamed { function: function.parse().ok()?, slot: slot.parse().ok()? });
        }
        let marked = |mark, order| text.strip_prefix(mark).map(|name| Self::Named { name, order });
        let early = marked(FIRST_MARK, StartOrder::First).or_else(|| marked(SECOND_MARK, StartOrder::Second));
        Some(early.unwrap_or(Self::Named { name: text, order: StartOrder::Later }))
    }
}

/// The bytes of `name`, with each run of digits as `N`.
pub fn without_numbers(name: &str) -> impl Iterator<Item = u8> {
    let runs = name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit());
    runs.map(|run| if run[0].is_ascii_digit() { b'N' } else { run[0] })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(role: Role) -> String {
        let mut text = Vec::new();
        role.write(&mut text).unwrap();
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn each_role_is_read_back() {
        let roles = [
            Role::Named { name: "main", order: StartOrder::First },
            Role::Named { name: "tests::pops", order: StartOrder::Second },
            Role::Named { name: "", order: StartOrder::Later },
            Role::Unnamed { function: u64::MAX, slot: 3 },
        ];
        for role in roles {
            assert_eq!(Role::parse(&written(role)), Some(role));
        }
        assert_eq!(Role::parse("\0no probe"), None);
    }

    #[test]
    fn each_run_of_digits_becomes_one_letter() {
        assert_eq!(written(Role::Named { name: "pool-12-wörker3", order: StartOrder::Later }), "pool-N-wörkerN");
    }
}
