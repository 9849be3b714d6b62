//! The names that `use` and `type` give. They only guide guesses, which rustc then confirms.

use super::outline::Outline;
use super::tokens::Tokens;

const ANNOTATIONS: [&str; 4] = ["state", "threads", "context", "skip"];

pub fn read(tokens: &Tokens, outline: &mut Outline) {
    for index in 0..tokens.len() {
        match tokens.at(index) {
            "use" if tokens.at(index + 1) != "<" => use_tree(tokens, index, outline),
            "type" => outline.aliases.extend(type_alias(tokens, index)),
            _ => {}
        }
    }
}

fn use_tree(tokens: &Tokens, keyword: usize, outline: &mut Outline) {
    let Some(end) = tokens.siblings(keyword).find(|index| tokens.at(*index) == ";") else { return };
    let root = (keyword + 1..end).find_map(|index| tokens.word(index)).unwrap_or_default();
    for leaf in (keyword + 1..end).filter(|index| matches!(tokens.at(index + 1), "," | "}" | ";")) {
        let is_renamed = tokens.before(leaf) == "as";
        let (name, original) = (tokens.at(leaf), tokens.at(if is_renamed { leaf - 2 } else { leaf }));
        match root {
            "ctxcov" if name == "*" => {
                outline.annotation_imports.extend(ANNOTATIONS.map(|name| (name.to_owned(), name.to_owned())))
            }
            "ctxcov" if ANNOTATIONS.contains(&original) => {
                outline.annotation_imports.push((name.to_owned(), original.to_owned()))
            }
            // Only a module's name: another part of the file may give a trait's name another meaning.
            "std" | "core" | "alloc" if name.starts_with(char::is_lowercase) => {
                let module = if name == "self" { tokens.word(leaf.wrapping_sub(4)) } else { Some(name) };
                outline.standard_imports.extend(module.map(str::to_owned));
            }
            _ if is_renamed => outline.aliases.push((name.to_owned(), original.to_owned())),
            _ => {}
        }
    }
}

fn type_alias(tokens: &Tokens, keyword: usize) -> Option<(String, String)> {
    let name = tokens.word(keyword + 1)?;
    let definition = tokens
        .outside_angles(keyword)
        .take_while(|index| tokens.at(*index) != ";")
        .skip_while(|index| tokens.at(*index) != "=");
    Some((name.to_owned(), tokens.word(definition.last()?)?.to_owned()))
}
