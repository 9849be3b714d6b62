//! Makes small programs at random. Each is one line, and leaves a trace of what it evaluated and dropped.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// What a program calls. It is neither measured nor mutated.
pub const SUPPORT: &str = include_str!("support.rs");

/// In a form, a capital after `$` stands for a new part: an Integer, Truth, Option, Statement, Block, or a Name.
/// One after `$c` is in a closure, which may not leave the function. The first two forms of a kind have no parts.
const INTEGERS: &[&str] = &[
    "a",
    "Guard::new($N).get()",
    "note($N, $I)",
    "$I + $I",
    "$I - $I * 2",
    "($I % 3)",
    "-note($N, $I)",
    "note($N, $I).min($I)",
    "(if $T { $B } else if $T { $I } else { $B })",
    "(match $O { Some(a) if $T => $I, Some(1 | 2) => { $B } _ => $I })",
    "(match $I { 0 => $I, _ => $I })",
    "({ $B })",
    "apply(&|a| $cI)",
    "({ let f = move |a: i32| $cI; f($I) })",
    "[1, 2][..1].iter().map(|&a| a + $cI).sum::<i32>()",
    "twice!($I)",
    "vec![$I, $I][1]",
    "$O?",
];
const TRUTHS: &[&str] = &[
    "b",
    "Guard::new($N).flag()",
    "(note($N, $I) <= $I)",
    "Guard::new($N).get() == $I",
    "$T && $T",
    "($T || $T)",
    "!($T)",
    "$O.is_some()",
    "matches!($O, Some(a) if $T)",
];
const OPTIONS: &[&str] = &[
    "o",
    "Guard::new($N).maybe()",
    "Some($I)",
    "odd($I)",
    "Guard::new($N).with($I)",
    "(if $T { None } else { Some($I) })",
];
const STATEMENTS: &[&str] = &[
    "let _kept = Guard::new($N);",
    "let _extended = &Guard::new($N);",
    "let a = $I;",
    "let mut a = a; a += $I;",
    "let o = $O;",
    "let mut o: Option<i32> = None; if $T { o = $O; }",
    "note($N, $I);",
    "Guard::new($N).with($I);",
    "if let Some(a) = $O { $S } else { $S }",
    "match $O { Some(_) => { $S } None => {} }",
    "for a in 0..($I).clamp(0, 2) { let _ = note($N, a); if $T { continue; } $S }",
    "while $T { let _ = note($N, 0); $S if tired() { break; } }",
    "while let Some(a) = $O { let _ = note($N, a); if tired() { break; } }",
    "if $T { return $O; }",
    "let Some(a) = $O else { return None };",
];

struct Maker {
    chance: Xoshiro256PlusPlus,
    names: u32,
}

/// The items of a module, among them `run`.
pub fn program(seed: u64) -> String {
    let body = Maker { chance: Xoshiro256PlusPlus::seed_from_u64(seed), names: 0 }.fill("$S $S $O", 3, false);
    format!(
        "use crate::support::*; macro_rules! twice {{ ($e:expr) => {{ 2 * $e }} }} \
         fn odd(a: i32) -> Option<i32> {{ if is_odd(a) {{ Some(a) }} else {{ None }} }} \
         pub fn run(a: i32, b: bool, o: Option<i32>) -> Option<i32> {{ {body} }}"
    )
}

impl Maker {
    fn fill(&mut self, form: &str, depth: u32, in_closure: bool) -> String {
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (in_closure, piece) = piece.strip_prefix('c').map_or((in_closure, piece), |rest| (true, rest));
            text += &match &piece[..1] {
                "N" => {
                    self.names += 1;
                    format!("{:?}", char::from_u32(0x100 + self.names).unwrap())
                }
                "B" => self.fill("$S $I", depth, in_closure),
                "I" => self.pick(INTEGERS, depth, in_closure),
                "T" => self.pick(TRUTHS, depth, in_closure),
                "O" => self.pick(OPTIONS, depth, in_closure),
                _ => self.pick(STATEMENTS, depth, in_closure),
            };
            text += &piece[1..];
        }
        text
    }

    fn pick(&mut self, forms: &[&str], depth: u32, in_closure: bool) -> String {
        let stays = |form: &&&str| !in_closure || !form.contains('?') && !form.contains("return");
        let forms: Vec<_> = forms.iter().filter(stays).take(if depth == 0 { 2 } else { forms.len() }).collect();
        let form = forms[self.chance.random_range(..forms.len())];
        self.fill(form, depth.saturating_sub(1), in_closure)
    }
}
