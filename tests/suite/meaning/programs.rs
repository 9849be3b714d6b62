//! Makes small programs at random. Each is one line, and leaves a trace of what it evaluated and dropped.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The source of the helpers that programs call. They are neither measured nor mutated.
pub const SUPPORT: &str = include_str!("support.rs");

/// How deep forms nest in a program.
const MAX_DEPTH: u32 = 3;

// The grammar. In a form, each of these placeholders is filled anew:
//
//   $I an integer     $T a bool    $O an `Option`     $S a statement
//   $B a block's content: a statement and an integer  $N a `char` that names one event of the trace
//
// With a `c`, as in `$cI`, the part is inside a closure, so it may have no `return` or `?`.
// The first `LEAF_FORMS` of each list nest no other form, and so end the recursion.
const LEAF_FORMS: usize = 2;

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
const BOOLS: &[&str] = &[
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
    "while $T { let _ = note($N, 0); $S if should_break() { break; } }",
    "while let Some(a) = $O { let _ = note($N, a); if should_break() { break; } }",
    "if $T { return $O; }",
    "let Some(a) = $O else { return None };",
];

#[derive(Clone, Debug)]
pub struct Program {
    pub seed: u64,
    /// The items of a module, on one line. `run` is the one to call.
    pub items: String,
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let mut generator = Generator { rng: Xoshiro256PlusPlus::seed_from_u64(seed), names_used: 0 };
        let body = generator.fill("$S $S $O", MAX_DEPTH, Scope::Function);
        let items = format!(
            "use crate::support::*; macro_rules! twice {{ ($e:expr) => {{ 2 * $e }} }} \
             fn odd(a: i32) -> Option<i32> {{ if is_odd(a) {{ Some(a) }} else {{ None }} }} \
             pub fn run(a: i32, b: bool, o: Option<i32>) -> Option<i32> {{ {body} }}"
        );
        Self { seed, items }
    }
}

/// Whether a form is directly in the function or inside a closure, where `return` and `?` are not allowed.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Function,
    Closure,
}

struct Generator {
    rng: Xoshiro256PlusPlus,
    names_used: u32,
}

impl Generator {
    /// Fills each placeholder of a form, with forms that nest at most `depth` further levels.
    fn fill(&mut self, form: &str, depth: u32, outer_scope: Scope) -> String {
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let scope = if piece.starts_with('c') { Scope::Closure } else { outer_scope };
            let (placeholder, rest) = piece.trim_start_matches('c').split_at(1);
            text += &match placeholder {
                "N" => self.new_name(),
                "B" => self.fill("$S $I", depth, scope),
                "I" => self.pick(INTEGERS, depth, scope),
                "T" => self.pick(BOOLS, depth, scope),
                "O" => self.pick(OPTIONS, depth, scope),
                "S" => self.pick(STATEMENTS, depth, scope),
                _ => panic!("${placeholder} is no placeholder"),
            };
            text += rest;
        }
        text
    }

    /// A `char` literal that the program does not have yet.
    fn new_name(&mut self) -> String {
        self.names_used += 1;
        format!("{:?}", char::from_u32(0x100 + self.names_used).unwrap())
    }

    /// Chooses one of `forms` at random, and fills it.
    fn pick(&mut self, forms: &[&str], depth: u32, scope: Scope) -> String {
        let mut allowed = forms.to_vec();
        if scope == Scope::Closure {
            allowed.retain(|form| !form.contains('?') && !form.contains("return"));
        }
        if depth == 0 {
            allowed.truncate(LEAF_FORMS);
        }
        let form = allowed[self.rng.random_range(..allowed.len())];
        self.fill(form, depth.saturating_sub(1), scope)
    }
}
