//! Replaces the whole body of a function with a plain value of its return type.
//!
//! ```text
//! before: fn parse(text: &str) -> Option<u8> { text.parse().ok() }
//! after:  fn parse(text: &str) -> Option<u8> { None }
//! after:  fn parse(text: &str) -> Option<u8> { Some(0) }
//! after:  fn parse(text: &str) -> Option<u8> { Some(1) }
//! ```
//!
//! The values are spelt as cargo-mutants spells them, so that results can be compared.

use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use crate::mutants::switch_site::{Container, SwitchSite};
use crate::mutants::syntax::words;
use itertools::Itertools;
use std::ops::Range;
use syn::{Block, GenericArgument, PathArguments, PathSegment, ReturnType, Type, TypeParamBound};

pub const OPERATOR: Operator = Operator {
    name: "body",
    description: "a function only returns a plain value of its type",
    preset: Preset::CargoMutants,
    find,
};

/// The most values for one type. A tuple has every combination of its parts' values, so a wide tuple needs a limit.
const MAX_VALUES: usize = 256;

fn find(input: &Input) -> Vec<Patch> {
    let Node::Body(output, body) = input.node else { return Vec::new() };
    let Some((first, last)) = body.stmts.first().zip(body.stmts.last()) else { return Vec::new() };
    let code = input.code;
    let bytes = code.bytes(first).start..code.bytes(last).end;
    let values = match output {
        ReturnType::Default => vec!["()".to_owned()],
        ReturnType::Type(_, returned) => values(returned, input),
    };
    let without_spaces = |text: &str| text.split_whitespace().join("");
    let original = without_spaces(code.text(bytes.clone()));
    let new_values = values.into_iter().unique().filter(|value| without_spaces(value) != original);
    let patches = new_values.map(|value| {
        let site = match output {
            ReturnType::Type(_, returned) if value.contains("::iter::") => iterator_site(returned, body, &bytes, input),
            _ => SwitchSite::Body,
        };
        Patch::new(bytes.clone(), value, site)
    });
    patches.collect()
}

/// The site for a value that holds an iterator. `statements` are the bytes of the body's.
fn iterator_site(returned: &Type, body: &Block, statements: &Range<usize>, input: &Input) -> SwitchSite {
    let last_segment = if let Type::Path(named) = returned { named.path.segments.last() } else { None };
    let (container, inner) = match last_segment.map(|last| (last.ident.to_string(), type_arguments(last))) {
        Some((name, types)) if name == "Option" && !types.is_empty() => (Container::Option, types[0]),
        Some((name, types)) if name == "Result" && !types.is_empty() => (Container::Result, types[0]),
        _ => (Container::Nothing, returned),
    };
    let Type::ImplTrait(opaque) = inner else { return SwitchSite::None };
    // The enum implements no other trait, and only the body's tail is put into it.
    let has_one_trait = opaque.bounds.iter().filter(|bound| matches!(bound, TypeParamBound::Trait(_))).count() == 1;
    let mut pairs = words(input.code.text(statements.clone())).filter(|word| !word.is_empty()).tuple_windows();
    let returns_early = pairs.any(|(word, next)| word == "return" && next != "None" && next != "Err");
    // With the real patch, nothing would decide such an item's type.
    let has_opaque_item = words(input.code.text_of(&opaque.bounds)).contains(&"impl");
    // The switches in such a body's tail go around its braces, and so around the enum.
    let holds_guard = input.code.holds_guard(body);
    if !has_one_trait || returns_early || has_opaque_item || holds_guard {
        return SwitchSite::None;
    }
    SwitchSite::IteratorBody { end: statements.end, container }
}

/// The plain values of a type, as source text.
fn values(of: &Type, input: &Input) -> Vec<String> {
    let around = |templates: &[&str], inner| fill(templates, &values(inner, input));
    match of {
        Type::Path(named) => path_values(&named.path, input),
        Type::Reference(reference) => match &*reference.elem {
            Type::Slice(_) => values(&reference.elem, input),
            Type::Path(named) if named.path.is_ident("str") && reference.mutability.is_none() => {
                values(&reference.elem, input)
            }
            inner => around(&["Box::leak(Box::new(%))"], inner),
        },
        Type::Slice(slice) => around(&["Vec::leak(Vec::new())", "Vec::leak(vec![%])"], &slice.elem),
        Type::Array(array) => {
            let length = input.code.text_of(&array.len);
            values(&array.elem, input).iter().map(|value| format!("[{value}; {length}]")).collect()
        }
        Type::Tuple(tuple) => tuple_values(&tuple.elems, input),
        Type::ImplTrait(opaque) => match opaque.bounds.iter().find_map(iterator_item) {
            Some(item) => around(&["::std::iter::empty()", "::std::iter::once(%)"], item),
            None => Vec::new(),
        },
        Type::Never(_) => Vec::new(),
        _ => vec!["Default::default()".to_owned()],
    }
}

/// Puts each of `inner` in place of the `%` in each template. A template without `%` comes first, and only once.
///
/// `None` and `Some(%)`, filled with `0` and `1`, give `None`, `Some(0)` and `Some(1)`.
fn fill(templates: &[&str], inner: &[String]) -> Vec<String> {
    let (with_hole, complete): (Vec<&str>, Vec<&str>) = templates.iter().partition(|template| template.contains('%'));
    let filled = inner.iter().cartesian_product(with_hole).map(|(value, template)| template.replace('%', value));
    complete.into_iter().map(str::to_owned).chain(filled).take(MAX_VALUES).collect()
}

fn tuple_values<'a>(parts: impl IntoIterator<Item = &'a Type>, input: &Input) -> Vec<String> {
    let combinations = parts.into_iter().map(|part| values(part, input)).multi_cartesian_product();
    combinations.take(MAX_VALUES).map(|values| format!("({})", values.join(", "))).collect()
}

/// The values of a type such as `u8` or `io::Result<T>`, which is recognised by the last segment of its path.
fn path_values(path: &syn::Path, input: &Input) -> Vec<String> {
    let Some(segment) = path.segments.last() else { return Vec::new() };
    let name = segment.ident.to_string();
    let is_bare = path.get_ident().is_some();
    let types = type_arguments(segment);
    let inner = types.first().map(|inner| values(inner, input)).unwrap_or_default();
    let is_integer =
        |prefix| name.strip_prefix(prefix).is_some_and(|bits| ["8", "16", "32", "64", "128", "size"].contains(&bits));
    // In a template, `@` stands for the type's name, and `%` for a value of its first argument.
    let fill_named = |templates: &[&str], inner: &[String]| {
        let named = templates.iter().map(|template| template.replace('@', &name)).collect_vec();
        fill(&named.iter().map(String::as_str).collect_vec(), inner)
    };
    let templates: &[&str] = match (name.as_str(), types.len()) {
        ("bool", 0) if is_bare => &["true", "false"],
        ("String", 0) if is_bare => &["String::new()", "\"xyzzy\".into()"],
        ("str", 0) if is_bare => &["\"\"", "\"xyzzy\""],
        ("f32" | "f64", 0) if is_bare => &["0.0", "1.0", "-1.0"],
        _ if is_bare && is_integer("u") => &["0", "1"],
        _ if is_bare && is_integer("i") => &["0", "1", "-1"],
        _ if is_integer("NonZeroU") || name == "NonZero" && inner == ["0", "1"] => &["1.try_into().unwrap()"],
        _ if is_integer("NonZeroI") || name == "NonZero" => &["1.try_into().unwrap()", "(-1).try_into().unwrap()"],
        ("Result", count) => {
            let success = if count == 0 { "Ok(Default::default())" } else { "Ok(%)" };
            return [fill(&[success], &inner), fill(&["Err(%)"], input.errors)].concat();
        }
        ("HttpResponse", _) => &["@::Ok().finish()"],
        ("Option", 1..) => &["None", "Some(%)"],
        ("Vec", 1..) => &["vec![]", "vec![%]"],
        ("Cow", 1..) => &["@::Borrowed(%)", "@::Owned(%.to_owned())"],
        ("Box" | "Cell" | "RefCell" | "Arc" | "Rc" | "Mutex", 1) => &["@::new(%)"],
        ("BinaryHeap" | "BTreeSet" | "HashSet" | "LinkedList" | "VecDeque", 1) => &["@::new()", "@::from_iter([%])"],
        ("BTreeMap" | "HashMap", 2) => {
            return fill_named(&["@::new()", "@::from_iter([%])"], &tuple_values(types, input));
        }
        // An unknown `Name<T>` may be a collection or a wrapper. rustc rejects the constructors that it lacks.
        (_, 1) => &["@::new()", "@::from_iter([%])", "@::new(%)", "@::from(%)"],
        _ => &["Default::default()"],
    };
    fill_named(templates, &inner)
}

fn generic_arguments(segment: &PathSegment) -> Vec<&GenericArgument> {
    match &segment.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().collect(),
        _ => Vec::new(),
    }
}

fn type_arguments(segment: &PathSegment) -> Vec<&Type> {
    let types = generic_arguments(segment).into_iter().filter_map(|argument| match argument {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    });
    types.collect()
}

/// The `T` of `Iterator<Item = T>`.
fn iterator_item(bound: &TypeParamBound) -> Option<&Type> {
    let TypeParamBound::Trait(bound) = bound else { return None };
    let iterator = bound.path.segments.last().filter(|last| last.ident == "Iterator")?;
    match generic_arguments(iterator).first()? {
        GenericArgument::AssocType(item) => Some(&item.ty),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{OPERATOR, SwitchSite};
    use crate::mutants::testing::{check, search};
    use insta::assert_snapshot;

    #[test]
    fn a_body_becomes_each_value_of_its_type() {
        assert_snapshot!(check(&OPERATOR, "fn f() { a; b }"), @"fn f() { () }");
        assert_snapshot!(check(&OPERATOR, "fn f() -> Option<u8> { a; b }"), @"
        fn f() -> Option<u8> { None }
        fn f() -> Option<u8> { Some(0) }
        fn f() -> Option<u8> { Some(1) }
        ");
    }

    #[test]
    fn a_body_does_not_become_itself() {
        assert_snapshot!(check(&OPERATOR, "fn f() -> bool { true }"), @"fn f() -> bool { false }");
    }

    #[test]
    fn empty_bodies_and_types_without_plain_values_stay() {
        assert_snapshot!(check(&OPERATOR, "fn f() {}"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "fn f() { () }"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "fn f() -> ! { a }"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "fn f() -> impl Debug { a }"), @"no mutants");
    }

    fn values(returned: &str) -> Vec<String> {
        let (_, found) = search("body", &format!("fn f() -> {returned} {{ a; b }}"));
        found.mutants.into_iter().map(|mutant| mutant.replacement).collect()
    }

    #[test]
    fn values_are_spelt_as_in_cargo_mutants() {
        let cases = [
            ("io::Result<Option<i8>>", "Ok(None) | Ok(Some(0)) | Ok(Some(1)) | Ok(Some(-1)) | Err(Oops)"),
            ("fmt::Result", "Ok(Default::default()) | Err(Oops)"),
            ("&str", r#""" | "xyzzy""#),
            ("&[T]", "Vec::leak(Vec::new()) | Vec::leak(vec![Default::default()])"),
            ("&mut T", "Box::leak(Box::new(Default::default()))"),
            ("(bool, u8)", "(true, 0) | (true, 1) | (false, 0) | (false, 1)"),
            ("NonZero<u8>", "1.try_into().unwrap()"),
            ("NonZeroI8", "1.try_into().unwrap() | (-1).try_into().unwrap()"),
            ("Own<()>", "Own::new() | Own::from_iter([()]) | Own::new(()) | Own::from(())"),
            ("Rc<HashMap<K, ()>>", "Rc::new(HashMap::new()) | Rc::new(HashMap::from_iter([(Default::default(), ())]))"),
            ("impl Iterator<Item = [T; N]>", "::std::iter::empty() | ::std::iter::once([Default::default(); N])"),
        ];
        for (returned, expected) in cases {
            assert_eq!(values(returned).join(" | "), expected);
        }
    }

    #[test]
    fn an_iterator_has_a_switch_if_the_enum_can_stand_for_it() {
        let has_switches = |returned: &str, body: &str| {
            let (_, found) = search("body", &format!("fn f() -> {returned} {{ {body} }}"));
            assert!(found.mutants.len() > 1);
            found.mutants.iter().all(|mutant| mutant.switch_site != SwitchSite::None)
        };
        assert!(has_switches("impl Iterator<Item = u8> + '_", "a"));
        assert!(has_switches("io::Result<impl Iterator<Item = u8>>", "if a { return Err(b); } Ok(c)"));
        assert!(!has_switches("impl Iterator<Item = u8>", "if a { return b; } c"));
        assert!(!has_switches("impl Iterator<Item = u8> + Clone", "a"));
        assert!(!has_switches("impl Iterator<Item = u8>", "let a = b.lock(); c"));
        assert!(!has_switches("impl Iterator<Item = (u8, impl Iterator<Item = u8>)>", "a"));
        assert!(!has_switches("(u8, impl Iterator<Item = u8>)", "a"));
    }

    #[test]
    fn a_wide_tuple_has_only_some_of_its_values() {
        assert_eq!(values("(i8, i8, i8, i8, i8, i8)").len(), super::MAX_VALUES);
    }
}
