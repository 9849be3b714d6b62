use super::MAX_WIDENED_BYTES;
use crate::mutants::testing::switched;

#[test]
fn a_switch_keeps_temporaries_alive() {
    assert_eq!(switched("unary", "g(!a.lock().b, c);"), ["g(!a.lock().b, c)"]);
    assert_eq!(switched("unary", "g(!m!(a.lock().b), c);"), ["g(!m!(a.lock().b), c)"]);
    assert_eq!(switched("unary", "match !(a()).b { _ => c };"), ["match !(a()).b { _ => c }"]);
    assert_eq!(switched("unary", "if let A = !a().b {}"), ["if let A = !a().b {}"]);
    assert_eq!(switched("unary", "if g(!a().b) {}"), ["g(!a().b)"]);
    assert_eq!(switched("unary", "g(!a.b, c);"), ["!a.b"]);
}

#[test]
fn a_switch_encloses_a_block_whose_guard_the_temporaries_outlive() {
    assert_eq!(switched("unary", "if c { let _g = a; !b().c }"), ["{ let _g = a; !b().c }"]);
    assert_eq!(switched("unary", "if c { let g = a.lock(); !b().c }"), ["{ let g = a.lock(); !b().c }"]);
    assert_eq!(switched("unary", "if c { let g = a; !b().c }"), ["!b().c"]);
}

#[test]
fn a_switch_does_not_widen_around_a_value_that_holds_a_closure() {
    assert_eq!(switched("unary", "let x = g(!a().b, || c);"), ["!a().b"]);
    assert_eq!(switched("unary", "let x = S { a: !a().b, c: ({ || c }) };"), ["!a().b"]);
    assert_eq!(switched("unary", "let x = g(!a().b).map(|c| c);"), ["!a().b"]);
    assert_eq!(switched("unary", "let x = g(!a().b).any(|c| c);"), ["g(!a().b).any(|c| c)"]);
}

#[test]
fn a_switch_widens_past_the_limit_only_for_a_guard() {
    let padding = "c".repeat(MAX_WIDENED_BYTES);
    assert_eq!(switched("unary", &format!("g(!a().b, {padding});")), ["!a().b"]);
    let locking = format!("g(!a.lock().b, {padding})");
    assert_eq!(switched("unary", &locking), [locking]);
}

#[test]
fn a_switch_keeps_casts_and_promotion() {
    assert_eq!(switched("unary", "g(-1 as u64, &[-2], -3)"), ["-1 as u64", "&[-2]", "-3"]);
}

#[test]
fn a_switch_encloses_all_that_a_new_type_passes_through() {
    assert_eq!(switched("range", "for a in 0..b {} g(&c[1..d]);"), ["for a in 0..b {}", "g(&c[1..d])"]);
}
