use std::cell::RefCell;

thread_local! {
    static TRACE: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn add(event: String) -> usize {
    TRACE.with_borrow_mut(|trace| (trace.push(event), trace.len()).1)
}

/// It ends a program that runs away.
pub fn note(name: char, value: i32) -> i32 {
    assert!(add(format!("{name}={value}")) < 300);
    value
}

pub fn tired() -> bool {
    add("tired".into()) % 3 != 1
}

pub fn is_odd(value: i32) -> bool {
    value % 2 != 0
}

pub fn apply(function: &dyn Fn(i32) -> i32) -> i32 {
    function(2)
}

pub struct Guard(char, i32);

impl Guard {
    pub fn new(name: char) -> Self {
        Self(name, add(format!("+{name}")) as i32 % 4)
    }

    pub fn get(&self) -> i32 {
        self.1
    }

    pub fn flag(&self) -> bool {
        self.1 > 1
    }

    pub fn maybe(&self) -> Option<i32> {
        (self.1 > 0).then_some(self.1)
    }

    pub fn with(&self, value: i32) -> Option<i32> {
        self.maybe().map(|_| value)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        add(format!("-{}", self.0));
    }
}

/// Adds a line to the file that `TRACES` names: the program's number, and all that it did on some inputs.
pub fn trace(number: u64, run: fn(i32, bool, Option<i32>) -> Option<i32>) {
    std::panic::set_hook(Box::new(|_| {}));
    let mut line = format!("{number}");
    for (a, b, o) in [(0, true, Some(1)), (1, false, None), (3, true, None), (-2, false, Some(4))] {
        let result = std::panic::catch_unwind(|| run(a, b, o)).ok();
        line += &format!(" | {} {result:?}", TRACE.take().join(" "));
    }
    let mut file = std::fs::File::options().create(true).append(true).open(crate::TRACES).unwrap();
    std::io::Write::write_all(&mut file, (line + "\n").as_bytes()).unwrap();
}
