use super::*;
use itertools::Itertools;
use proptest::prelude::*;

/// The first file is the root of a library.
pub fn sources(files: &[(&str, &str)]) -> Sources {
    let path = Utf8Path::new("/project").join(files[0].0);
    let root = Root {
        path,
        package: "subject".into(),
        crate_name: "subject".into(),
        is_edition_2015: false,
        is_product: true,
    };
    Sources::load(vec![root], &|path| {
        files
            .iter()
            .find(|(name, _)| Utf8Path::new("/project").join(name) == path)
            .map(|(_, text)| Ok(text.to_string()))
    })
}

/// The text of each declaration that may have goals.
fn declarations(source: &str) -> Vec<String> {
    let sources = sources(&[("lib.rs", source)]);
    sources
        .product_declarations()
        .map(|(id, declaration)| sources[id.file].tokens.text.as_str()[declaration.bytes.clone()].to_owned())
        .collect()
}

/// The words `a`, `b`, `c`, ... of the source that have goals.
fn with_goals(source: &str) -> String {
    let sources = sources(&[("lib.rs", source)]);
    let file = &sources.files[0];
    let letters = (0..file.tokens.len())
        .filter(|index| file.tokens.word(*index).is_some_and(|word| word.len() == 1 && word != "_"));
    letters.filter(|index| file.has_goals(file.tokens.start(*index), None)).map(|index| file.tokens.at(index)).join("")
}

#[test]
fn a_declaration_runs_from_its_first_attribute_to_its_end() {
    let function = "/// Doc.\n#[inline] pub(crate) const unsafe extern \"C\" fn f<T: Fn() -> u8>(a: A<{ 1 }>) -> B<{ 2 }> where T: X {}";
    assert_eq!(declarations(&format!("//! Inner.\n{function} type F = fn(u8); extern {{ fn g(); }}")), [function]);
}

#[test]
fn impl_in_a_type_declares_nothing() {
    assert_eq!(declarations("fn f(a: impl A, b: &mut impl B) -> impl C { union.x }").len(), 1);
}

#[test]
fn declarations_are_found_in_a_macros_rules_but_not_in_its_patterns() {
    let source = "macro_rules! m {
        (fn a() {} $(#[$meta:meta])* $vis:vis $item:item $body:block) => { $item $(#[$meta])* $vis fn b() $body };
        ($($rest:tt)*) => { pub fn $($rest)* };
    }";
    assert_eq!(declarations(source), ["$(#[$meta])* $vis fn b() $body", "pub fn $($rest)*"]);
}

#[test]
fn test_code_has_no_goals() {
    assert_eq!(
        with_goals(
            "#[test] fn a() {} fn b() {} #[cfg(all(test, unix))] mod c { fn d() {} } #[tokio::test] async fn e() {}"
        ),
        "b"
    );
    assert_eq!(with_goals("mod a { #![cfg(test)] fn b() {} } #[cfg(any(test, unix))] fn c() {}"), "c");
    assert_eq!(with_goals("cfg_if! { if #[cfg(test)] { fn a() {} } else { fn b() {} } }"), "b");
}

#[test]
fn a_skip_comment_takes_its_line_or_the_statement_below() {
    assert_eq!(
        with_goals(
            "fn a() {\n b; // ctxcov: skip\n c;\n // ctxcov: skip\n if d { e } else { f }\n g; \"// ctxcov: skip\"; h }"
        ),
        "acgh"
    );
    assert_eq!(
        with_goals(
            "fn a() { match b {\n // ctxcov: skip\n c => { d }\n e => f,\n // ctxcov: skip\n g => h::<i, j>(),\n k => l } }"
        ),
        "abefkl"
    );
}

#[test]
fn modules_are_found_by_rustcs_rules() {
    let sources = sources(&[
        (
            "src/lib.rs",
            "mod r#type; mod a { mod b; } #[path = \"x\"] mod c { #[path = \"y.rs\"] mod d; } mod missing; #[cfg(test)] mod tests;",
        ),
        ("src/type.rs", "mod deep; #[path = \"beside.rs\"] mod e; include!(\"lib.rs\");"),
        ("src/type/deep/mod.rs", ""),
        ("src/beside.rs", "mod next;"),
        ("src/next.rs", ""),
        ("src/a/b.rs", ""),
        ("src/x/y.rs", ""),
        ("src/tests.rs", ""),
    ]);
    let found = sources
        .files
        .iter()
        .filter(|file| file.has_goals(0, None))
        .map(|file| file.routes[0].module[1..].join("::"))
        .sorted();
    assert_eq!(found.collect_vec(), ["", "a::b", "c::d", "type", "type::deep", "type::e", "type::e::next"]);
}

#[test]
fn nesting_past_the_limit_is_named() {
    let sources = sources(&[("lib.rs", &format!("\n{}{}", "(".repeat(100_000), ")".repeat(100_000)))]);
    let unreadable = sources.files[0].unreadable.as_ref().unwrap();
    assert_eq!((unreadable.line, unreadable.reason.as_str()), (2, "its brackets nest more than 200 deep"));
}

fn token_soup() -> impl Strategy<Value = String> {
    const WORDS: &[&str] = &[
        "fn",
        "impl",
        "trait",
        "enum",
        "mod",
        "for",
        "pub",
        "use",
        "as",
        "self",
        "type",
        "macro_rules",
        "cfg",
        "cfg_attr",
        "a",
        "tt",
        "#",
        "!",
        "$",
        "*",
        ";",
        ":",
        ",",
        "<",
        ">",
        "=>",
        "->",
        "=",
        "\"é\"",
        "/// é\n",
        "// ctxcov: skip\n",
    ];
    let word = proptest::sample::select(WORDS).prop_map(str::to_owned);
    word.prop_recursive(4, 80, 12, |inner| {
        let brackets = proptest::sample::select(&[("", ""), ("(", ")"), ("[", "]"), ("{", "}")][..]);
        (brackets, proptest::collection::vec(inner, 0..12))
            .prop_map(|((open, close), parts)| format!("{open} {} {close}", parts.join(" ")))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..crate::seeded() })]
    #[test]
    fn any_tokens_give_declarations_that_lie_in_their_parents(source in token_soup()) {
        let sources = sources(&[("lib.rs", &source)]);
        let declarations = &sources.files[0].outline.declarations;
        for declaration in declarations {
            prop_assert!(declaration.attribute_offset <= declaration.bytes.start);
            prop_assert!(declaration.parent.is_none_or(|parent| declaration.bytes.end <= declarations[parent].bytes.end));
        }
    }
}
