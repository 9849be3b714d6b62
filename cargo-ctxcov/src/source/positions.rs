//! Finds code that asks where other code is, as `line!()` does. A test may then notice that a line has moved.

use super::{Sources, Tokens};

pub fn are_observed(sources: &Sources) -> bool {
    let mut files = sources.files.iter().map(|file| &file.tokens);
    files.any(|tokens| (0..tokens.len()).any(|index| asks_for_position(tokens, index)))
}

fn asks_for_position(tokens: &Tokens, index: usize) -> bool {
    match tokens.at(index) {
        name @ ("line" | "column") => tokens.is_macro_call(index, name),
        "caller" => tokens.at(index.wrapping_sub(3)) == "Location",
        "PanicInfo" | "PanicHookInfo" | "set_hook" => true,
        _ => tokens.quoted_texts(index).iter().any(|text| text.contains(".rs:")),
    }
}
