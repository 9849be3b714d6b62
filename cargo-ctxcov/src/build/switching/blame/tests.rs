use super::*;
use crate::build::switching::testing::{Subject, error, error_in};

#[test]
fn what_an_error_in_a_copy_means() {
    const BODY: usize = 0;
    const EXPRESSION: usize = 1;
    const CONSTANT: usize = 2;
    let subject = Subject::new("body,unary", "fn f() { g(!a) } const C: u8 = !1;");
    let in_copy_of = |mutant, code| error_in(code, Tag::Copy(mutant));
    let comparison = || error_in("E0080", Tag::Comparison(CONSTANT));
    let saying = |rendered: &str, error| CompileError { rendered: rendered.to_owned(), ..error };
    let only_naming = |tag| CompileError { any_tag: Some(tag), ..error("E0308") };
    let uncoded = CompileError { code: None, ..in_copy_of(EXPRESSION, "") };
    let evaluated = CompileError { message: tags::evaluated_message(3), ..in_copy_of(CONSTANT, "E0080") };
    let unviable = |mutant| Some(Blame { mutant, fate: Fate::Unviable("oops".to_owned()) });
    let patched = |mutant| Some(Blame { mutant, fate: Fate::Patched });
    let changes = |bits| Some(Blame { mutant: CONSTANT, fate: Fate::Changes(bits) });

    let cases = [
        ("a missing operator", in_copy_of(EXPRESSION, "E0369"), unviable(EXPRESSION)),
        ("a wrong type", in_copy_of(EXPRESSION, "E0308"), unviable(EXPRESSION)),
        ("a borrow that the switch may have cut short", in_copy_of(EXPRESSION, "E0716"), patched(EXPRESSION)),
        ("an error without a code", uncoded, patched(EXPRESSION)),
        ("arms of two types", saying("incompatible types", in_copy_of(EXPRESSION, "E0308")), patched(EXPRESSION)),
        ("any error in a body", in_copy_of(BODY, "E0716"), unviable(BODY)),
        ("a second hidden type", saying("expected opaque type", in_copy_of(BODY, "E0308")), patched(BODY)),
        ("a second return type", saying("because of return type `impl A`", in_copy_of(BODY, "E0308")), patched(BODY)),
        ("a constant that overflows", in_copy_of(CONSTANT, "E0080"), unviable(CONSTANT)),
        ("a constant that never ends", in_copy_of(CONSTANT, "long_running_const_eval"), unviable(CONSTANT)),
        ("a constant that changes", saying("the length is 1 but the index is 255\n", comparison()), changes(255)),
        ("a constant too wide for its bits to show", saying("assertion failed", comparison()), patched(CONSTANT)),
        ("a copy that only a note names", only_naming(Tag::Copy(EXPRESSION)), patched(EXPRESSION)),
        ("a comparison that only a note names", only_naming(Tag::Comparison(CONSTANT)), patched(CONSTANT)),
        ("a function that a copy made the compiler evaluate", evaluated, None),
        ("an error in the user's own code", subject.error_at("E0308", "g("), None),
    ];
    for (case, error, expected) in cases {
        assert_eq!(in_copy(&error, &subject.found.mutants), expected, "{case}");
    }
}

#[test]
fn which_switches_an_error_outside_every_copy_is_blamed_on() {
    let source = "
        fn f() { set(!a); let x = -(!b); match c { A => d, _ => e }; if g { exit(); } tail }
        fn other() { -z }
        struct Outside;";
    let subject = Subject::new("statement,unary,arm", source);
    let mutants = &subject.found.mutants;
    let all = (0..mutants.len()).collect_vec();
    let blamed = |code, text, switched: &[usize]| {
        let nearest = nearest_switches(&subject.error_at(code, text), switched, mutants, &subject.sources);
        nearest.iter().map(|index| mutants[*index].original(&subject.sources)).join(" ")
    };
    let cases = [
        ("a deletion around the error comes before an inner switch", "E0716", "a);", "set(!a);"),
        ("any statement may have initialised a variable", "E0381", "b);", "set(!a); exit();"),
        ("any statement may have refilled a moved variable", "E0382", "tail", "set(!a); exit();"),
        ("only a last statement gave its block a type", "E0308", "tail", "exit();"),
        ("a guarded arm leaves its match incomplete", "E0004", "c {", "A => d,"),
        ("the innermost switch around the error", "E0716", "b);", "!"),
        ("the end of a switch is part of it", "E0716", "; match", "-"),
        ("all switches in the function", "E0716", "tail", "set(!a); ! - ! A => d, exit();"),
        ("none outside all functions", "E0716", "Outside", ""),
    ];
    for (case, code, text, expected) in cases {
        assert_eq!(blamed(code, text, &all), expected, "{case}");
    }
    // Mutant 0 deletes `set(!a);`. Once it has no switch, the next one in line is blamed.
    assert_eq!(blamed("E0716", "a);", &all[1..]), "!");
}

#[test]
fn a_moved_variable_is_blamed_on_the_deletion_that_refills_it() {
    let subject = Subject::new("statement", "fn f() { loop { take(x); x = fresh(); x = grow(x); y = fresh(); } }");
    let mutants = &subject.found.mutants;
    let error = CompileError { message: "use of moved value: `x`".to_owned(), ..subject.error_at("E0382", "x);") };
    let blamed = nearest_switches(&error, &(0..mutants.len()).collect_vec(), mutants, &subject.sources);
    assert_eq!(blamed.iter().map(|index| mutants[*index].original(&subject.sources)).join(" "), "x = fresh();");
}

#[test]
fn a_real_patch_is_blamed_only_for_an_error_in_its_own_function() {
    let subject = Subject::new("unary", "fn f() { !a } fn g() { !b } fn h() { !c }");
    let blamed = |error| in_patched_function(&error, &[0, 1], &subject.found.mutants, &subject.sources);
    assert_eq!(blamed(subject.error_at("E0308", "g()")), Some(1));
    assert_eq!(blamed(subject.error_at("E0308", "h()")), None);
    assert_eq!(blamed(CompileError { locations: vec![subject.location("g()")], ..error("E0308") }), None);
}
