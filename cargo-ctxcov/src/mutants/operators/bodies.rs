//! A function's whole body. The values are spelt as cargo-mutants spells them, so that results can be compared.

use super::{Finder, Node, Operator, Tier};
use crate::mutants::Carrier;
use itertools::Itertools;
use syn::{GenericArgument, PathArguments, PathSegment, ReturnType, Type, TypeParamBound};

pub const OPERATORS: &[Operator] = &[Operator {
    name: "body",
    meaning: "a function only returns a plain value of its type",
    tier: Tier::Shared,
    find: replace,
}];

/// A tuple's values are every combination of its parts', which a wide one has too many of.
const MOST_VALUES: usize = 256;

fn replace(node: Node, finder: &mut Finder) {
    let Node::Body(output, body) = node else { return };
    let Some((first, last)) = body.stmts.first().zip(body.stmts.last()) else { return };
    let bytes = finder.bytes(first).start..finder.bytes(last).end;
    let (values, is_opaque) = match output {
        ReturnType::Default => (vec!["()".to_owned()], false),
        ReturnType::Type(_, returned) => {
            (values(returned, finder), finder.text(finder.bytes(returned)).contains("impl "))
        }
    };
    let squeezed = |text: &str| text.split_whitespace().join("");
    let original = squeezed(finder.text(bytes.clone()));
    for value in values.into_iter().unique().filter(|value| squeezed(value) != original) {
        // An early `return` would give the function a second type.
        let carrier = if is_opaque && value.contains("::iter::") { Carrier::None } else { Carrier::Body };
        finder.patch(bytes.clone(), value, carrier);
    }
}

/// Each of `forms`, once for each of `inner` in place of `%`. A form without `%` stands once.
fn filled(forms: &[&str], inner: &[String]) -> Vec<String> {
    let (with_inner, alone): (Vec<&str>, Vec<&str>) = forms.iter().partition(|form| form.contains('%'));
    let filled = inner.iter().cartesian_product(with_inner).map(|(value, form)| form.replace('%', value));
    alone.into_iter().map(str::to_owned).chain(filled).take(MOST_VALUES).collect()
}

fn combinations<'a>(parts: impl IntoIterator<Item = &'a Type>, finder: &Finder) -> Vec<String> {
    let each = parts.into_iter().map(|part| values(part, finder)).multi_cartesian_product();
    each.take(MOST_VALUES).map(|values| format!("({})", values.join(", "))).collect()
}

fn values(returned: &Type, finder: &Finder) -> Vec<String> {
    let of = |forms: &[&str], inner| filled(forms, &values(inner, finder));
    match returned {
        Type::Path(path) => path
            .path
            .segments
            .last()
            .map(|last| named_values(last, path.path.get_ident().is_some(), finder))
            .unwrap_or_default(),
        Type::Reference(reference) => match &*reference.elem {
            Type::Slice(_) => values(&reference.elem, finder),
            Type::Path(path) if path.path.is_ident("str") && reference.mutability.is_none() => {
                values(&reference.elem, finder)
            }
            inner => of(&["Box::leak(Box::new(%))"], inner),
        },
        Type::Slice(slice) => of(&["Vec::leak(Vec::new())", "Vec::leak(vec![%])"], &slice.elem),
        Type::Array(array) => values(&array.elem, finder)
            .iter()
            .map(|value| format!("[{value}; {}]", finder.text(finder.bytes(&array.len))))
            .collect(),
        Type::Tuple(tuple) => combinations(&tuple.elems, finder),
        Type::ImplTrait(opaque) => opaque
            .bounds
            .iter()
            .find_map(iterator_item)
            .map(|item| of(&["::std::iter::empty()", "::std::iter::once(%)"], item))
            .unwrap_or_default(),
        Type::Never(_) => Vec::new(),
        _ => filled(&["Default::default()"], &[]),
    }
}

fn arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    if let PathArguments::AngleBracketed(list) = &segment.arguments { Some(&list.args) } else { None }
        .into_iter()
        .flatten()
}

fn iterator_item(bound: &TypeParamBound) -> Option<&Type> {
    let TypeParamBound::Trait(bound) = bound else { return None };
    match arguments(bound.path.segments.last().filter(|last| last.ident == "Iterator")?).next()? {
        GenericArgument::AssocType(item) => Some(&item.ty),
        _ => None,
    }
}

fn named_values(segment: &PathSegment, is_bare: bool, finder: &Finder) -> Vec<String> {
    let types = arguments(segment)
        .filter_map(|argument| if let GenericArgument::Type(inner) = argument { Some(inner) } else { None })
        .collect_vec();
    let inner = types.first().map(|inner| values(inner, finder)).unwrap_or_default();
    let name = segment.ident.to_string();
    let is_integer =
        |sign| name.strip_prefix(sign).is_some_and(|bits| ["8", "16", "32", "64", "128", "size"].contains(&bits));
    let forms: &[&str] = match (name.as_str(), types.len()) {
        ("bool", 0) if is_bare => &["true", "false"],
        ("String", 0) if is_bare => &["String::new()", "\"xyzzy\".into()"],
        ("str", 0) if is_bare => &["\"\"", "\"xyzzy\""],
        ("f32" | "f64", 0) if is_bare => &["0.0", "1.0", "-1.0"],
        _ if is_bare && is_integer("u") => &["0", "1"],
        _ if is_bare && is_integer("i") => &["0", "1", "-1"],
        _ if is_integer("NonZeroU") || name == "NonZero" && inner == ["0", "1"] => &["1.try_into().unwrap()"],
        _ if is_integer("NonZeroI") || name == "NonZero" => &["1.try_into().unwrap()", "(-1).try_into().unwrap()"],
        ("Result", count) => {
            let successes = filled(if count == 0 { &["Ok(Default::default())"] } else { &["Ok(%)"] }, &inner);
            return [successes, filled(&["Err(%)"], &finder.selection.errors)].concat();
        }
        ("HttpResponse", _) => &["@::Ok().finish()"],
        ("Option", 1..) => &["None", "Some(%)"],
        ("Vec", 1..) => &["vec![]", "vec![%]"],
        ("Cow", 1..) => &["@::Borrowed(%)", "@::Owned(%.to_owned())"],
        ("Box" | "Cell" | "RefCell" | "Arc" | "Rc" | "Mutex", 1) => &["@::new(%)"],
        ("BinaryHeap" | "BTreeSet" | "HashSet" | "LinkedList" | "VecDeque", 1) => &["@::new()", "@::from_iter([%])"],
        ("BTreeMap" | "HashMap", 2) => {
            return filled(
                &[&format!("{name}::new()"), &format!("{name}::from_iter([%])")],
                &combinations(types, finder),
            );
        }
        // It may be a collection or a container, and the compiler will say which of these exist.
        (_, 1) => &["@::new()", "@::from_iter([%])", "@::new(%)", "@::from(%)"],
        _ => &["Default::default()"],
    };
    let forms = forms.iter().map(|form| form.replace('@', &name)).collect_vec();
    filled(&forms.iter().map(String::as_str).collect_vec(), &inner)
}
