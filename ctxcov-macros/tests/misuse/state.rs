#[ctxcov::state]
struct NoMethod;

#[ctxcov::state("phase")]
struct Quoted;

#[ctxcov::state(phase, value = ["idle"])]
struct Misspelt;

#[ctxcov::state(phase, values = [])]
struct NoValues;

#[ctxcov::state(phase, values = ["idle", "idle"])]
struct Repeated;

#[ctxcov::state(phase)]
fn misplaced() {}

#[ctxcov::transitions(Idle => Open)]
struct NoArrow;

#[ctxcov::transitions(Idle -> Idle)]
struct NoChange;

fn main() {
    // The items are kept, so nothing else fails.
    let _ = (NoMethod, Quoted, Misspelt, NoValues, Repeated, misplaced(), NoArrow, NoChange);
}
