//! Keeps fork servers between the tests of a run. A server runs one test at a time, so a binary may have several.

use super::policy::Policy;
use crate::process::Launch;
use crate::process::fork_server::ForkServer;
use anyhow::Result;
use std::collections::{HashSet, VecDeque};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// It must not outlive a build, since a server goes on running the program that it was started from.
pub struct ForkServers {
    /// The arguments that tests see, which are the options that `cargo test` would have given their binary.
    arguments: Vec<OsString>,
    max_idle: usize,
    pool: Mutex<Pool>,
}

#[derive(Default)]
struct Pool {
    /// The one that was used last comes last.
    idle: VecDeque<PooledServer>,
    /// The programs that cannot serve.
    refused: HashSet<PathBuf>,
}

pub struct PooledServer {
    pub server: ForkServer,
    launch: Launch,
}

impl ForkServers {
    pub fn new(policy: &Policy) -> Self {
        let arguments = policy.arguments.passed_on.iter().map(OsString::from).collect();
        Self { arguments, max_idle: policy.max_idle_servers, pool: Mutex::default() }
    }

    /// An idle or new server with the program and the variables of `launch`. `None` if that program cannot serve.
    pub fn take(&self, launch: &Launch) -> Result<Option<PooledServer>> {
        let mut pool = self.pool();
        if self.max_idle == 0 || pool.refused.contains(&launch.program) {
            return Ok(None);
        }
        let fits = |idle: &PooledServer| {
            idle.launch.program == launch.program && idle.launch.environment == launch.environment
        };
        if let Some(position) = pool.idle.iter().rposition(fits) {
            return Ok(pool.idle.remove(position));
        }
        drop(pool);

        let launch = Launch { arguments: self.arguments.clone(), ..launch.clone() };
        let Some(server) = ForkServer::start(&launch)? else {
            self.pool().refused.insert(launch.program);
            return Ok(None);
        };
        Ok(Some(PooledServer { server, launch }))
    }

    pub fn give_back(&self, server: PooledServer) {
        let mut pool = self.pool();
        pool.idle.push_back(server);
        if pool.idle.len() > self.max_idle {
            pool.idle.pop_front();
        }
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
