//! The mutation operators, one in each file. `common.rs` holds what several of them share.
//!
//! `docs/changing.md` says how to add one.

mod alternative;
mod arithmetic;
mod arm;
mod arm_order;
mod bitwise;
mod body;
mod boolean;
mod boundary;
mod common;
mod comparison;
mod condition;
mod early_return;
mod field;
mod guard;
mod integer;
mod jump;
mod logic;
mod method;
mod operand;
mod range;
mod statement;
mod string;
#[cfg(test)]
mod tests;
mod unary;

use super::operator::{Operator, Preset};
use crate::console;

/// Every operator, in the order of `--list-operators`. This also orders a node's mutants that start at the same byte.
const ALL: &[Operator] = &[
    body::OPERATOR,
    comparison::OPERATOR,
    logic::OPERATOR,
    arithmetic::OPERATOR,
    bitwise::OPERATOR,
    boundary::OPERATOR,
    unary::OPERATOR,
    guard::OPERATOR,
    condition::OPERATOR,
    operand::OPERATOR,
    arm::OPERATOR,
    alternative::OPERATOR,
    arm_order::OPERATOR,
    field::OPERATOR,
    range::OPERATOR,
    statement::OPERATOR,
    early_return::OPERATOR,
    boolean::OPERATOR,
    integer::OPERATOR,
    string::OPERATOR,
    method::OPERATOR,
    jump::OPERATOR,
];

pub fn all() -> impl Iterator<Item = &'static Operator> {
    ALL.iter().chain([&super::revert::OPERATOR])
}

/// Checks the name of a preset or an operator.
pub fn known_name(name: &str) -> Result<String, String> {
    let names = Preset::EACH.map(Preset::name).into_iter().chain(all().map(|operator| operator.name));
    match console::nearest(name, names) {
        Some(nearest) if nearest == name => Ok(name.to_owned()),
        nearest => Err(format!(
            "there is no operator or preset `{name}`; did you mean `{}`? --list-operators shows all",
            nearest.unwrap_or_default()
        )),
    }
}

/// Checks the value of `--error`.
pub fn expression(text: &str) -> Result<String, String> {
    match syn::parse_str::<syn::Expr>(text) {
        Ok(_) => Ok(text.to_owned()),
        Err(error) => Err(format!("`{text}` is no Rust expression: {error}")),
    }
}
