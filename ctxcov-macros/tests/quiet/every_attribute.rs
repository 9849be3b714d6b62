#![deny(warnings)]

#[ctxcov::state(fill)]
struct Stack<T>(Vec<T>);

enum Fill {
    Empty,
    Used,
}

impl<T> Stack<T> {
    fn fill(&self) -> Fill {
        if self.0.is_empty() { Fill::Empty } else { Fill::Used }
    }
}

#[ctxcov::state(name, values = ["only"])]
struct Bounded<T>(T);

impl<T: Copy> Bounded<T> {
    pub fn name(&self) -> &'static str {
        "only"
    }
}

#[ctxcov::state(fill)]
#[ctxcov::state(is_locked)]
#[ctxcov::transitions(fill: Empty -> Used)]
struct Drawer {
    fill: Fill,
    is_locked: bool,
}

impl Drawer {
    #[ctxcov::skip(state)]
    fn is_usable(&self) -> bool {
        matches!(self.fill, Fill::Empty) && !self.is_locked
    }
}

fn of_function() -> &'static str {
    "a"
}

fn of_impl() -> &'static str {
    "a"
}

fn of_module() -> &'static str {
    "a"
}

#[ctxcov::context(of_function, values = ["a"])]
#[ctxcov::skip(user = "b", thread = "janitor")]
const fn one() {}

#[ctxcov::context(of_impl)]
impl<T> Stack<T> {
    #[ctxcov::skip]
    fn two(&self) {}
}

#[ctxcov::context(of_module)]
#[ctxcov::threads("test")]
mod inline {
    pub fn three() {}
}

fn main() {
    one();
    Stack(vec![Bounded(1).name()]).two();
    inline::three();
    Drawer { fill: Fill::Empty, is_locked: false }.is_usable();
}
