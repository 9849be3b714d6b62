//! A loop that is nearly all probes. Each turn hits three: the loop's, the function's and the branch's.

#[inline(never)]
pub fn step(n: u64) -> u64 {
    if n & 1 == 0 { n >> 1 } else { n ^ 0x5bd1 }
}

pub fn spin(turns: u64) {
    for turn in 0..turns {
        std::hint::black_box(step(turn));
    }
}

#[test]
fn timed() {
    const TURNS: u64 = 50_000_000;
    let cores = std::thread::available_parallelism().unwrap().get();
    for (name, threads) in [("one", 1), ("all", cores)] {
        let start = std::time::Instant::now();
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(|| spin(TURNS)))));
        println!("\nturn {name} {}", start.elapsed().as_secs_f64() * 1e9 / TURNS as f64);
    }
}
