//! Empties a string literal.
//!
//! ```text
//! before: greet("world")
//! after:  greet("")
//! ```

use super::common::replace_literal;
use crate::mutants::operator::{Input, Operator, Patch, Preset};
use syn::Lit;

pub const OPERATOR: Operator =
    Operator { name: "string", description: "a string is emptied", preset: Preset::All, find };

fn find(input: &Input) -> Vec<Patch> {
    replace_literal(input, |literal| match literal {
        Lit::Str(string) if !string.value().is_empty() => vec!["\"\"".to_owned()],
        _ => Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn a_string_is_emptied() {
        assert_snapshot!(check(&OPERATOR, r#"g("a")"#), @r#"g("")"#);
    }

    #[test]
    fn empty_strings_byte_strings_and_format_strings_stay() {
        assert_snapshot!(check(&OPERATOR, r#"g("", b"a")"#), @"no mutants");
        assert_snapshot!(check(&OPERATOR, r#"format!("{a}")"#), @"no mutants");
    }
}
