//! The forms of a state, its transitions, and the code that cannot run in it.

use crate::common::{Exit, Outcome, Project, RETRYING, array_at, number_at, text_at};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// Each as `Type: From -> To by methods`.
fn transitions(outcome: &Outcome) -> Vec<String> {
    let describe = |each| {
        let methods: Vec<_> = array_at(each, "/methods").iter().filter_map(|name| name.as_str()).collect();
        format!(
            "{}: {} -> {} by {}",
            text_at(each, "/type"),
            text_at(each, "/from"),
            text_at(each, "/to"),
            methods.join(" ")
        )
    };
    array_at(outcome.json(), "/transitions").iter().map(describe).collect()
}

#[test]
fn each_set_of_states_has_its_own_dependent_methods_and_transitions() {
    let project = Project::fixture("state_machines");
    let outcome = project.run("");
    let gaps = outcome.gaps("state.dependent");
    assert!(gaps.contains(&"Link::is_usable [Idle]".to_owned()), "a private method that branches on the state counts");
    assert!(gaps.contains(&"Link::close [dirty = false]".to_owned()));
    assert!(
        !gaps.iter().any(|gap| gap.contains("hops") || gap.contains("flush") || gap.contains("open [dirty")),
        "{gaps:?}"
    );
    assert_eq!(outcome.gaps("state.transition"), ["Link [phase: Idle -> Closed]"]);
    outcome.assert_says("`Link` went `phase: Closed -> Open`, which is not declared: by `open` in the test `reopened`");
    outcome.assert_says("--infer-states would give states to `Slots`.");

    project
        .run_expecting("report --fail-under state.transition=0", Exit::GateMissed)
        .assert_says("1 undeclared transition");
    project.run("--fail-under state.transition=60 -- usual");
}

#[test]
fn the_printed_attribute_declares_what_was_seen() {
    let project = Project::fixture("state_machines");
    project.run("");
    let attributes = project.run("transitions Link").stdout;
    project.replace(
        "src/lib.rs",
        "#[cfg_attr(ctxcov, ctxcov::transitions(Idle -> Open, Idle | Open -> Closed))]",
        &attributes,
    );
    let outcome = project.run("--fail-under state.transition=80");
    assert_eq!(outcome.figure("state.transition"), "5 of 6");
    project.run_expecting("transitions Lnk", Exit::Usage).assert_says("it has those of `Link`");
}

#[test]
fn a_wrong_transition_is_refused_with_its_place() {
    let project = Project::fixture("state_machines");
    project.replace("src/lib.rs", "Idle -> Open,", "Idle -> Opne,");
    let outcome = project.run_expecting("", Exit::Error);
    outcome.assert_says("`Link` has no state `Opne`; did you mean `Open`?").assert_says("src/lib.rs:5");
}

#[test]
fn the_state_is_read_as_any_kind_of_method_returns() {
    let outcome = Project::fixture("reading_at_return").run("");
    assert_eq!(
        transitions(&outcome),
        [
            "Locked: Left -> Right by replace",
            "Pair: (Left, false) -> (Right, true) by turn",
            "Plain: Left -> Right by asynchronous borrowing by_value coerced constant fallible not optional pinned",
        ]
    );
    assert_eq!(outcome.figure("state.transition"), "2 of 2");
    let reason = "`lock`: its transitions are not seen, since the state cannot be read as it returns";
    assert_eq!(outcome.partly_measured(), [format!("src/lib.rs:16: {reason}")]);
    outcome.assert_stderr_lacks(RETRYING);
}

#[test]
fn an_output_of_another_type_costs_no_goal() {
    let project = Project::library(
        "#[cfg_attr(ctxcov, ctxcov::state)] pub enum Sign { Plus, Minus }
         impl std::ops::Neg for Sign { type Output = i8; fn neg(self) -> Self::Output { self as i8 } }
         #[test] fn negates() { let _ = -Sign::Plus; }",
    );
    let outcome = project.run("");
    assert_eq!(outcome.gaps("state.dependent"), ["Sign::neg [Minus]"]);
    assert_eq!(outcome.figure("statement"), "1 of 1");
}

#[test]
fn inferred_states_that_cannot_be_read_cost_no_other_goal() {
    let project = Project::library(
        "pub struct Ring<T>(Vec<T>);
         impl<T: Clone> Ring<T> { pub fn is_empty(&self) -> bool { self.0.is_empty() } }
         impl<T: Default> Ring<T> { pub fn is_full(&self) -> bool { self.0.len() > 1 } }
         pub struct Odd(Vec<u8>);
         impl Odd {
             pub fn is_empty(&self) -> bool { self.0[0] == 0 }
             pub fn is_full(&self) -> bool { self.0[0] == 9 }
             pub fn push(&mut self) { self.0.push(9) }
         }
         #[test] fn both() { Ring(vec![1]).is_full(); let mut odd = Odd(Vec::new()); odd.push(); odd.push() }",
    );
    let outcome = project.run("--infer-states");
    assert_eq!(outcome.figure("function"), "2 of 5");
    assert_eq!(outcome.figure("state.function"), "1 of 9");
    outcome.assert_says("`Ring` has no inferred states");
}

#[test]
fn a_field_is_the_state_also_beside_macros() {
    let project = Project::library(
        "pub enum Phase { Idle, Open }
         macro_rules! machine { ($name:ident) => {
             #[cfg_attr(ctxcov, ctxcov::state(phase))] pub struct $name { phase: Phase }
             impl $name { pub fn open(&mut self) { self.phase = Phase::Open } }
         } }
         machine!(Door);
         #[cfg_attr(ctxcov, ctxcov::state(phase))] pub struct Link { phase: Phase }
         impl Link { pub fn open(&mut self) { self.phase = Phase::Open } }
         pub struct Moon;
         macro_rules! namesake { ($type:ty) => { impl $type { pub fn phase(&self) -> u8 { 0 } } } }
         namesake!(Moon);
         #[test] fn both() { Door { phase: Phase::Idle }.open(); Link { phase: Phase::Idle }.open() }",
    );
    assert_eq!(project.run("").gaps("state.dependent"), ["Door::open [Open]", "Link::open [Open]"]);
}

#[test]
fn a_hunt_raises_the_gap_in_which_it_saw_something() {
    let project = Project::library(
        "#[derive(Debug, Clone, Copy)] pub enum Mode { A, B }
         #[cfg_attr(ctxcov, ctxcov::state(on), ctxcov::state(mode))]
         #[derive(Debug)] pub struct Pump { on: bool, mode: Mode }
         impl Pump {
             pub fn rate(&self) -> u8 { [5][self.mode as usize] }
             pub fn switch(&mut self) { self.mode = Mode::B }
             pub fn touch(&self) {}
         }
         #[test] fn pumps() { let mut pump = Pump { on: true, mode: Mode::A }; pump.rate(); pump.switch(); pump.touch() }",
    );
    project.run("").assert_says("1. `Pump::switch` never ran in state `B`");
    project.run("hunt").assert_says("`Pump::rate` fails with `B`").assert_says("such as the 5 of `A`");
    project.run("").assert_says("1. `Pump::rate` never ran in state `B`").assert_says("gave `hunt` a result to check");
}

const PRELUDE: &str = "#![allow(warnings)]
#[derive(Clone, Copy, PartialEq)] pub enum P { A, B, C }
impl P { fn is_a(self) -> bool { matches!(self, P::A) } }
#[cfg_attr(ctxcov, ctxcov::state(p))] pub struct S { p: P, input: u32 }
fn advance(p: &mut P) { *p = if *p == P::A { P::B } else { P::C } }
macro_rules! put { ($place:expr) => { $place = P::C } }
macro_rules! leave_if { ($condition:expr) => { if $condition { return None } } }
impl S { fn bit(&mut self) -> bool { self.input = self.input.rotate_right(1); self.input & 1 == 1 } }
";

/// In these, `@C` is a condition, `@B` a block, `@V` a variant and `@M` an earlier method.
const CONDITIONS: [&str; 10] = [
    "self.bit()",
    "self.p == @V",
    "self.p != @V",
    "matches!(self.p, @V | @V)",
    "self.p.is_a()",
    "flag",
    "!(@C)",
    "(@C && @C)",
    "(@C || @C)",
    "self.@M().is_some()",
];
const STATEMENTS: [&str; 19] = [
    "self.bit();",
    "self.p = @V;",
    "advance(&mut self.p);",
    "put!(self.p);",
    "leave_if!(@C);",
    "self.@M()?;",
    "let flag = @C;",
    "let mut later = || self.p = @V; later();",
    "if @C @B",
    "if @C @B else @B",
    "if @C { return None }",
    "let @V = self.p else { return Some(()) };",
    "match self.p { @V => @B, @V if self.input > 9 => @B, _ => @B }",
    "match (self.p, self.bit()) { (@V, true) => @B, (_, true) => @B, (@V, _) => @B, _ => @B }",
    "match std::mem::replace(&mut self.p, @V) { @V => @B, _ => @B }",
    "match &mut self.p { whole @ @V => *whole = @V, _ => {} }",
    "for _ in 0..2 @B",
    "for _ in 0..3 { if @C { continue } @B if @C { break } }",
    "'out: { if @C { break 'out } @B }",
];

/// Fills in the marks of a template. The forms that nest come later in their lists, and are left out at the last depth.
fn generate(template: &str, depth: usize, methods: usize, random: &mut Xoshiro256PlusPlus) -> String {
    let Some((before, after)) = template.split_once('@').filter(|(_, after)| !after.is_empty()) else {
        return template.to_owned();
    };
    let mut choose = |forms: &[&str], flat_count| {
        let form = forms[..if depth == 0 { flat_count } else { forms.len() }].choose(random).unwrap();
        generate(form, depth.saturating_sub(1), methods, random)
    };
    let filling = match &after[..1] {
        "C" => choose(&CONDITIONS, 6),
        "B" => format!("{{ {} {} }}", choose(&STATEMENTS, 4), choose(&STATEMENTS, 1)),
        "S" => choose(&STATEMENTS, 1),
        "V" => format!("P::{}", ["A", "B", "C"].choose(random).unwrap()),
        "M" => format!("m{}", random.random_range(0..methods.min(8))),
        other => format!("@{other}"),
    };
    format!("{before}{filling}{}", generate(&after[1..], depth, methods, random))
}

/// `CTXCOV_MACHINES=SEED` tries other methods.
#[test]
fn no_generated_method_runs_code_that_was_proved_impossible() {
    const METHODS: usize = 150;
    let seed = std::env::var("CTXCOV_MACHINES").map_or(0, |seed| seed.parse().unwrap());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut source =
        format!("{PRELUDE} impl S {{ pub fn m0(&mut self) -> Option<()> {{ (self.p == P::B).then_some(()) }}\n");
    for number in 1..METHODS {
        let body = generate("let flag = self.p == @V; @S @S @S Some(())", 2, number, &mut random);
        source += &format!("pub fn m{number}(&mut self) -> Option<()> {{ {body} }}\n");
    }
    let calls: String = (0..METHODS).map(|number| format!("S {{ p, input }}.m{number}();")).collect();
    source += &format!("}} #[test] fn all() {{ for p in [P::A, P::B, P::C] {{ for input in 0..512 {{ {calls} }} }} }}");

    let outcome = Project::library(&source).run("--lib");
    assert_eq!(outcome.at("/warnings"), &serde_json::json!([]));
    assert!(number_at(outcome.json(), "/impossible_goals") > 5 * METHODS);
}
