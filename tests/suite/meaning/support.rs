// Helpers for the generated programs. This is not a module of the suite: its text is pasted into each generated crate.

use std::cell::RefCell;

const MAX_EVENTS: usize = 300;

thread_local! {
    static TRACE: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Adds an event to the trace, and returns how many there are now.
fn record(event: String) -> usize {
    TRACE.with_borrow_mut(|trace| {
        trace.push(event);
        trace.len()
    })
}

/// Records that a value was evaluated. Panics once the trace is too long, which ends a mutant's endless loop.
pub fn note(name: char, value: i32) -> i32 {
    let events = record(format!("{name}={value}"));
    assert!(events < MAX_EVENTS);
    value
}

/// True about two times in three, so that loops end.
pub fn should_break() -> bool {
    let events = record("should_break".into());
    events % 3 != 1
}

pub fn is_odd(value: i32) -> bool {
    value % 2 != 0
}

pub fn apply(function: &dyn Fn(i32) -> i32) -> i32 {
    function(2)
}

/// Records when it is made and dropped.
pub struct Guard {
    name: char,
    /// From 0 to 3. It depends on the trace so far, so that branches go both ways.
    value: i32,
}

impl Guard {
    pub fn new(name: char) -> Self {
        let events = record(format!("+{name}"));
        Self { name, value: events as i32 % 4 }
    }

    pub fn get(&self) -> i32 {
        self.value
    }

    pub fn flag(&self) -> bool {
        self.value > 1
    }

    pub fn maybe(&self) -> Option<i32> {
        (self.value > 0).then_some(self.value)
    }

    pub fn with(&self, value: i32) -> Option<i32> {
        self.maybe().map(|_| value)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        record(format!("-{}", self.name));
    }
}

/// Adds a line to the file that `TRACES` names: the program's seed, and all that it did on some inputs.
pub fn trace(seed: u64, run: fn(i32, bool, Option<i32>) -> Option<i32>) {
    std::panic::set_hook(Box::new(|_| {}));
    let mut line = format!("{seed}");
    for (a, b, o) in [(0, true, Some(1)), (1, false, None), (3, true, None), (-2, false, Some(4))] {
        let result = std::panic::catch_unwind(|| run(a, b, o)).ok();
        line += &format!(" | {} {result:?}", TRACE.take().join(" "));
    }
    let mut file = std::fs::File::options().create(true).append(true).open(crate::TRACES).unwrap();
    std::io::Write::write_all(&mut file, (line + "\n").as_bytes()).unwrap();
}
