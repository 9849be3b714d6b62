//! Shares the jobs among test processes. A process that sleeps may lend its job to another.

use super::policy::Policy;
use std::cell::Cell;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

pub struct Cores {
    jobs: usize,
    max_processes: usize,
    usage: Mutex<Usage>,
    freed: Condvar,
}

#[derive(Default)]
struct Usage {
    processes: usize,
    sleeping: usize,
}

/// Permission to run one process at a time. Dropping it lets another start.
pub struct Core<'a> {
    cores: &'a Cores,
    is_lent: Cell<bool>,
}

impl Cores {
    pub fn new(policy: &Policy) -> Self {
        let max_processes = policy.jobs + policy.max_sleeping;
        Self { jobs: policy.jobs, max_processes, usage: Mutex::default(), freed: Condvar::new() }
    }

    /// Waits until fewer processes are awake than there are jobs.
    pub fn acquire(&self) -> Core<'_> {
        let is_full = |usage: &mut Usage| !self.has_room(usage);
        self.freed.wait_while(self.usage(), is_full).unwrap_or_else(PoisonError::into_inner).processes += 1;
        Core { cores: self, is_lent: Cell::new(false) }
    }

    fn has_room(&self, usage: &Usage) -> bool {
        usage.processes - usage.sleeping < self.jobs && usage.processes < self.max_processes
    }

    fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Core<'_> {
    /// A process that wakes takes its core back at once. There may then be more awake than jobs, until some end.
    pub fn set_asleep(&self, is_asleep: bool) {
        match (self.is_lent.replace(is_asleep), is_asleep) {
            (false, true) => {
                self.cores.usage().sleeping += 1;
                self.cores.freed.notify_one();
            }
            (true, false) => self.cores.usage().sleeping -= 1,
            _ => {}
        }
    }
}

impl Drop for Core<'_> {
    fn drop(&mut self) {
        self.set_asleep(false);
        self.cores.usage().processes -= 1;
        self.cores.freed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sleeping_process_makes_room_up_to_the_limit() {
        let cores = Cores::new(&Policy { jobs: 1, max_sleeping: 1, ..Policy::default() });
        let has_room = || cores.has_room(&cores.usage());
        let first = cores.acquire();
        assert!(!has_room());
        first.set_asleep(true);
        let second = cores.acquire();
        second.set_asleep(true);
        assert!(!has_room());

        drop(second);
        assert!(has_room());
        first.set_asleep(false);
        assert!(!has_room());
        std::thread::scope(|scope| {
            scope.spawn(|| drop(cores.acquire()));
            drop(first);
        });
        assert!(has_room());
    }
}
