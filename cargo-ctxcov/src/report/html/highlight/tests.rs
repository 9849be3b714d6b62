use super::classes::Class;
use super::{lexer, lines};
use itertools::Itertools;
use proptest::prelude::*;

/// Strips the marks from `marked`, colours the text, and checks that the same marks come back. A mark's letter is the
/// initial of its class, as in `«k:fn»` for a keyword, except that `n` stands for a constant.
#[track_caller]
fn check(marked: &str) {
    let marks = regex::Regex::new("«.:|»").unwrap();
    let mark = |(class, text): &(Class, String)| {
        let letter = match class {
            Class::Plain => return text.clone(),
            Class::Attribute => 'a',
            Class::Comment => 'c',
            Class::Constant => 'n',
            Class::Function => 'f',
            Class::Keyword => 'k',
            Class::String => 's',
            Class::Type => 't',
        };
        let (visible, spaces) = text.split_at(text.trim_end().len());
        format!("«{letter}:{visible}»{spaces}")
    };
    let coloured = lines(&marks.replace_all(marked, ""));
    assert_eq!(coloured.iter().map(|line| line.iter().map(mark).join("")).join("\n"), marked);
}

fn plain_lines(source: &str) -> Vec<String> {
    lines(source).iter().map(|line| line.iter().map(|(_, text)| text).join("")).collect()
}

#[test]
fn comments_nest_and_hide_code() {
    check("a «c:// \"b\" /*»\n«c:/* c /* d */ fn */» e «c:/*/ */» f");
}

#[test]
fn strings_end_at_their_own_quote() {
    check(r###"«s:"a\"//"», «s:"\\"», «s:r"\"», «s:r##"b"#c"##», «s:b"d"», «s:br#"e"#», «s:c"f"», r#type"###);
}

#[test]
fn characters_differ_from_lifetimes() {
    check(r#"«s:'a'», &'a b, «s:'\''», «s:'"'», «s:b'\x7f'», «s:'\u{e9}'», «s:'日'», <'a,'b>, &'static «t:str»"#);
}

#[test]
fn numbers_leave_ranges_and_methods_alone() {
    check("«n:1_000u32», «n:1.5e-3», «n:0xe»-«n:1», «n:0»..«n:9», «n:1».«f:max»(x1), «n:true»");
}

#[test]
fn names_are_told_apart_by_their_neighbours() {
    check("«k:pub fn» «f:f»<«t:T»>(a: «t:Vec»<«t:u8»>, b: «k:impl» «t:Fn»()) { a.b.«f:c»::<«t:T»>(MAX, None) }");
    check("«k:match» «t:A»::«f:new»() { Some(«t:A»::B) => «f:Ok»(u8::MAX), _ => «k:self»::«f:g»(self) }");
    check("«k:struct» «t:A»(«t:B»); «k:enum» «t:C» { D, E(«t:F»), G { h: «t:I» } }");
    check("«k:use» a::{«k:self», B, «t:C»::D}; «k:type» «t:E» = «t:B»;");
}

#[test]
fn macros_and_attributes_are_not_read_as_code() {
    check("«f:vec!»[A, b(«n:1» «k:as» «t:u8»)]; «k:if» !(a != «f:b»()) {}");
    check("«k:macro_rules!» a { ($b:ty) => { C } }");
    check("«a:#![a]» b «a:#[doc =» «s:\"]\"»«a:]» c");
}

#[test]
fn text_that_is_not_rust_is_kept() {
    check("@ ) § #[ a «s:\"unclosed»\n«s:string»");
    check("«k:enum» «t:A» { «c:/* unclosed»");
    check("«s:r#\"unclosed\"»");
}

#[test]
fn every_character_keeps_its_line_and_column() {
    let source = "/* é\r\n\r\n */ fn f() -> u8 { \"日\n本\" }\n@ not rust {\n";
    assert_eq!(plain_lines(source), source.lines().collect_vec());
    let classes = lines(source)[2].iter().map(|(class, _)| *class).collect_vec();
    assert_eq!(serde_json::json!(classes).to_string(), r#"["comment","keyword","function","","type","","string"]"#);
}

/// Pieces that start or end a token, so that random text often gets deep into the lexer.
const FRAGMENTS: &str =
    r##"(/\*|\*/|//|\r\n|::|enum|use|macro_rules|0x|[ \n\r\\'"#!;.(){}\[\]+<1abcerA日é\u{a0}]|\PC){0,40}"##;

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 2000, ..crate::seeded() })]
    #[test]
    fn the_pieces_join_to_the_input(source in FRAGMENTS) {
        prop_assert_eq!(&lexer::tokenize(&source).iter().map(|token| token.text).join(""), &source);
        prop_assert_eq!(plain_lines(&source), source.lines().collect_vec());
    }
}
