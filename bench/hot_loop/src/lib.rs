//! A loop that is nearly all probes. Each iteration hits three: the loop's, the function's and the branch's.

#[inline(never)]
pub fn step(n: u64) -> u64 {
    if n & 1 == 0 { n >> 1 } else { n ^ 0x5bd1 }
}

pub fn spin(iterations: u64) {
    for n in 0..iterations {
        std::hint::black_box(step(n));
    }
}

/// Prints the nanoseconds for an iteration, on one thread and on all cores. `bench/coverage.py` reads them.
#[test]
fn timed() {
    const ITERATIONS: u64 = 50_000_000;
    let cores = std::thread::available_parallelism().unwrap().get();
    for (name, threads) in [("one", 1), ("all", cores)] {
        let start = std::time::Instant::now();
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| spin(ITERATIONS));
            }
        });
        let nanoseconds = start.elapsed().as_secs_f64() * 1e9 / ITERATIONS as f64;
        println!("\niteration {name} {nanoseconds}");
    }
}
