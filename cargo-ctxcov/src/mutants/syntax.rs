//! Maps syn's nodes back to the file's bytes, and holds the checks on syntax that several modules share.

use crate::source::{self, Tokens};
use regex::Regex;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;
use syn::spanned::Spanned;
use syn::{BinOp, Block, Expr, Ident};

/// Calls whose arguments change only how fast the code is.
const CAPACITY_HINTS: &[&str] =
    &["with_capacity", "with_capacity_and_hasher", "reserve", "reserve_exact", "shrink_to", "shrink_to_fit"];

/// The binary operators, from the loosest to the tightest. Assignments are looser than all of them.
const PRECEDENCE: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["==", "!=", "<", ">", "<=", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// The primitive types that are no floats.
const DISCRETE_TYPES: &[&str] =
    &["bool", "char", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

/// The source of a piece that syn has parsed. syn's spans count from the start of the piece.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    /// The tokens of the whole file, not just of the piece.
    pub tokens: &'a Tokens,
    pub piece_start: usize,
    /// See [`crate::source::Sources::acting_names`].
    pub acting_names: &'a HashSet<String>,
}

impl<'a> Code<'a> {
    /// Where a node is in the file.
    pub fn bytes(self, node: &impl Spanned) -> Range<usize> {
        let in_piece = node.span().byte_range();
        self.piece_start + in_piece.start..self.piece_start + in_piece.end
    }

    /// Whether a block has a local that is there for its destructor: `let _span = ..` or `let data = a.lock()`.
    pub fn holds_guard(self, block: &Block) -> bool {
        block.stmts.iter().any(|statement| {
            let syn::Stmt::Local(local) = statement else { return false };
            let is_unused = matches!(&local.pat, syn::Pat::Ident(name) if name.ident.to_string().starts_with('_'));
            is_unused || takes_guard(self.text_of(local))
        })
    }

    pub fn bytes_without_attributes(self, node: &impl Spanned) -> Range<usize> {
        let bytes = self.bytes(node);
        let first = source::after_attributes(self.tokens, self.tokens.index_at(bytes.start));
        self.tokens.start(first)..bytes.end
    }

    pub fn text(self, bytes: Range<usize>) -> &'a str {
        &self.tokens.text.as_str()[bytes]
    }

    pub fn text_of(self, node: &impl Spanned) -> &'a str {
        self.text(self.bytes(node))
    }

    /// The offset at which a block's statements start: after the brace, and after any inner attributes and docs.
    pub fn statements_start(self, block: &Block) -> usize {
        let tokens = self.tokens;
        let is_inner_doc = |index: usize| ["//!", "/*!"].iter().any(|start| tokens.at(index).starts_with(start));
        let mut last = tokens.index_at(self.bytes(&block.brace_token.span.open()).start);
        loop {
            if tokens.at(last + 1) == "#" && tokens.at(last + 2) == "!" {
                last = tokens.after(last + 3) - 1;
            } else if is_inner_doc(last + 1) {
                last += 1;
            } else {
                break;
            }
        }
        // Text inserted at the end of a line comment would become part of the comment.
        if is_inner_doc(last) { tokens.start(last + 1) } else { tokens.end(last) }
    }
}

/// Turns a macro's `$name` into `_name`, which syn can parse and which moves no offset.
pub fn mask_metavariables(text: &str) -> String {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$([A-Za-z_])").expect("the pattern is valid"));
    VARIABLE.replace_all(text, "_$1").into_owned()
}

/// The `min` of `a.min(b)` or of `cmp::min(a, b)`.
pub fn called_name(expression: &Expr) -> Option<&Ident> {
    match expression {
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => function.path.segments.last().map(|last| &last.ident),
            _ => None,
        },
        _ => None,
    }
}

pub fn is_capacity_hint(expression: &Expr) -> bool {
    called_name(expression).is_some_and(|name| CAPACITY_HINTS.iter().any(|hint| name == hint))
}

/// A higher number binds more tightly.
pub fn precedence(operator: &str) -> usize {
    PRECEDENCE.iter().position(|level| level.contains(&operator)).map_or(0, |level| level + 1)
}

/// syn counts `+=` and its like as binary operators.
pub fn is_compound_assignment(binary: &syn::ExprBinary) -> bool {
    use BinOp::*;
    matches!(binary.op, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(binary.op, BitAndAssign(_) | BitOrAssign(_) | BitXorAssign(_) | ShlAssign(_) | ShrAssign(_))
}

/// Whether the compiler can compare the values of this type in a constant.
pub fn is_discrete(type_name: &str) -> bool {
    DISCRETE_TYPES.contains(&type_name)
}

pub fn is_primitive(type_name: &str) -> bool {
    is_discrete(type_name) || matches!(type_name, "f32" | "f64")
}

/// Whether a condition is a `let`, or an `&&` chain with a `let` in it. No switch can stand around such a condition.
pub fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(binary) => matches!(binary.op, BinOp::And(_)) && (has_let(&binary.left) || has_let(&binary.right)),
        _ => matches!(condition, Expr::Let(_)),
    }
}

/// Whether code takes a lock or a `RefCell` borrow, so that it matters when its value is dropped.
pub fn takes_guard(code: &str) -> bool {
    [".lock()", ".borrow()", ".borrow_mut()", ".read()", ".write()"].iter().any(|call| code.contains(call))
}

/// Splits text at everything that cannot be part of an identifier.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
}

#[cfg(test)]
mod tests {
    use crate::mutants::testing::search;

    #[test]
    fn statements_start_after_inner_attributes_and_docs() {
        let cases = [
            ("fn f() { a }", " a }"),
            ("fn f() { #![allow(x)] #![deny(y)] a }", " a }"),
            ("fn f() { //! Doc.\n a }", "a }"),
            ("fn f() { /*! Doc. */ a }", "a }"),
            ("fn f() { #[allow(x)] a }", " #[allow(x)] a }"),
        ];
        for (source, rest) in cases {
            let (_, found) = search("body", source);
            let starts: Vec<_> = found.entries.values().map(|entry| &source[*entry..]).collect();
            assert_eq!(starts, [rest]);
        }
    }
}
