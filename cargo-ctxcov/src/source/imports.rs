//! Collects the names that `use` and `type` introduce. They only guide guesses, which rustc then confirms.

use super::outline::Outline;
use super::tokens::Tokens;
use ctxcov_protocol::annotation::{AnnotationImport, AnnotationName, LIBRARY};

/// Fills in the outline's `aliases`, `standard_imports` and `annotation_imports`.
pub fn read(tokens: &Tokens, outline: &mut Outline) {
    for index in 0..tokens.len() {
        match tokens.at(index) {
            // `use<'a>` is a bound on `impl Trait`.
            "use" if tokens.at(index + 1) != "<" => read_use(tokens, index, outline),
            "type" => outline.aliases.extend(type_alias(tokens, index)),
            _ => {}
        }
    }
}

fn read_use(tokens: &Tokens, keyword: usize, outline: &mut Outline) {
    let Some(semicolon) = tokens.siblings(keyword).find(|index| tokens.at(*index) == ";") else { return };
    let tree = keyword + 1..semicolon;
    let root = tree.clone().find_map(|index| tokens.word(index)).unwrap_or_default();
    let leaves = tree.filter(|index| matches!(tokens.at(index + 1), "," | "}" | ";"));
    let import = |alias: &str, annotation| AnnotationImport { alias: alias.to_owned(), annotation };
    for leaf in leaves {
        let name = tokens.at(leaf);
        let is_renamed = tokens.before(leaf) == "as";
        let original = if is_renamed { tokens.at(leaf - 2) } else { name };
        let annotation = AnnotationName::from_name(original);
        match root {
            LIBRARY if name == "*" => {
                let all = AnnotationName::ALL.iter().map(|annotation| import(annotation.name(), *annotation));
                outline.annotation_imports.extend(all);
            }
            LIBRARY if annotation.is_some() => {
                outline.annotation_imports.extend(annotation.map(|annotation| import(name, annotation)));
            }
            // Only lowercase names: another module in the file may have its own trait `Write` or `Error`.
            "std" | "core" | "alloc" if name.starts_with(char::is_lowercase) => {
                // In `fmt::{self, Debug}`, the module's name is four tokens before `self`.
                let module = if name == "self" { tokens.word(leaf.wrapping_sub(4)) } else { Some(name) };
                outline.standard_imports.extend(module.map(str::to_owned));
            }
            _ if is_renamed => outline.aliases.push((name.to_owned(), original.to_owned())),
            _ => {}
        }
    }
}

/// The alias and its original: `("B", "A")` for `type B<T> = x::A<T>;`.
fn type_alias(tokens: &Tokens, keyword: usize) -> Option<(String, String)> {
    let alias = tokens.word(keyword + 1)?;
    let item = tokens.outside_angles(keyword).take_while(|index| tokens.at(*index) != ";");
    let definition = item.skip_while(|index| tokens.at(*index) != "=");
    let original = tokens.word(definition.last()?)?;
    Some((alias.to_owned(), original.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_standard_modules_and_annotations_are_collected() {
        let source = "use x::{A as B, C}; type D<T> = y::E<T>; type Pair = (u8, u8);
                      use std::{fmt::{self, Debug}, io}; use ctxcov::{skip as s, state, other};";
        let mut outline = Outline::default();
        read(&Tokens::lex(source).unwrap(), &mut outline);
        assert_eq!(format!("{:?}", outline.aliases), r#"[("B", "A"), ("D", "E")]"#);
        assert_eq!(outline.standard_imports, ["fmt", "io"]);
        let imports = outline.annotation_imports.iter().map(|import| (&*import.alias, import.annotation.name()));
        assert_eq!(Vec::from_iter(imports), [("s", "skip"), ("state", "state")]);
    }
}
