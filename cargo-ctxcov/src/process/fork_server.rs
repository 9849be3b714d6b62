//! A test binary that has stopped before `main`, and forks for each request. The crate `ctxcov-harness` is its side.

#[path = "../../toolkit/harness/forking/messages.rs"]
pub mod messages;

use super::child::{Child, Running};
use super::os::{self, LocalStream};
use super::{Launch, guardian};
use crate::console::Verbosity;
use anyhow::Result;
use rustix::process::Signal;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

/// How the names of the libraries start that belong to C or Rust. They start no thread and open no file as they load.
const SYSTEM_LIBRARIES: [&str; 9] =
    ["ld-", "libc.", "libdl.", "libgcc_s.", "libm.", "libpthread.", "librt.", "libstd-", "libutil."];

/// Dropping it kills the server.
pub struct ForkServer {
    _process: Child,
    socket: LocalStream,
}

/// What one child of a server is to have.
pub struct Request<'a> {
    pub hit_map: &'a Path,
    pub output: &'a Path,
    pub folder: &'a Path,
    pub arguments: &'a [OsString],
}

/// A child of a server. Dropping it kills its process group.
pub struct Forked<'a> {
    server: &'a mut ForkServer,
    id: u32,
    status: Option<ExitStatus>,
}

impl ForkServer {
    /// `None` if the program does not serve, or loads a library that may have done something that a fork cannot copy.
    pub fn start(launch: &Launch) -> Result<Option<Self>> {
        let (socket, servers_end) = LocalStream::pair()?;
        let mut command = launch.command();
        command.stdin(OwnedFd::from(servers_end)).stdout(Stdio::null()).stderr(Stdio::null());
        command.env(messages::SERVE_VARIABLE.to_str()?, "1");
        guardian::mark(&mut command);
        let process = Child::spawn(&mut command, None, Verbosity::VeryVerbose)?;
        // The command holds the server's end, which would keep the socket open after the server is gone.
        drop(command);
        let mut server = Self { _process: process, socket };
        let mappings = server.receive().and_then(|id| std::fs::read_to_string(format!("/proc/{id}/maps")));
        Ok(mappings.is_ok_and(|mappings| has_only_system_libraries(&mappings)).then_some(server))
    }

    /// `None` if the request is too long, or the server is gone.
    pub fn fork(&mut self, request: &Request) -> Option<Forked<'_>> {
        self.socket.write_all(&request.encode()?).ok()?;
        let id = self.receive().ok()?.try_into().ok()?;
        guardian::register_forked(id);
        Some(Forked { server: self, id, status: None })
    }

    fn receive(&mut self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        self.socket.read_exact(&mut bytes)?;
        Ok(i32::from_ne_bytes(bytes))
    }
}

/// `mappings` is the text of `/proc/ID/maps`.
fn has_only_system_libraries(mappings: &str) -> bool {
    let files = mappings.lines().filter_map(|line| Some(line.rsplit_once('/')?.1));
    let mut libraries = files.filter(|name| name.contains(".so"));
    libraries.all(|name| SYSTEM_LIBRARIES.iter().any(|start| name.starts_with(start)))
}

impl Request<'_> {
    fn encode(&self) -> Option<Vec<u8>> {
        let mut map_variable = OsString::from(ctxcov_runtime::map::PATH_VARIABLE.to_str().ok()?);
        map_variable.extend(["=".as_ref(), self.hit_map.as_os_str()]);
        let descriptor = OsString::from(os::hit_map_number().to_string());
        let fields = [&map_variable, &descriptor, self.output.as_os_str(), self.folder.as_os_str()];
        let mut body = Vec::new();
        for string in fields.into_iter().chain(self.arguments.iter().map(OsString::as_os_str)) {
            body.extend(string.as_encoded_bytes());
            body.push(0);
        }
        let length = (body.len() as u32).to_ne_bytes();
        (body.len() <= messages::MAX_REQUEST_BYTES).then(|| [&length, body.as_slice()].concat())
    }
}

impl Running for Forked<'_> {
    fn id(&self) -> u32 {
        self.id
    }

    fn ends_within(&mut self, timeout: Duration) -> bool {
        self.status.is_some() || os::is_readable_within(&self.server.socket, timeout)
    }

    fn stop(&mut self) -> Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        guardian::kill_and_unregister(self.id);
        // A server that was killed sends nothing, and its child has just been killed too.
        let status = ExitStatus::from_raw(self.server.receive().unwrap_or(Signal::KILL.as_raw()));
        self.status = Some(status);
        Ok(status)
    }
}

impl Drop for Forked<'_> {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_with_a_library_of_its_own_is_not_forked() {
        let system = "1-2 r--p 0 0:0 1 /my.sort/test-12\n3-4 r--p 0 0:0 2 /lib/libc.so.6\n5-6 rw-p 0 0:0 0 [stack]\n";
        assert!(has_only_system_libraries(system));
        assert!(!has_only_system_libraries(&format!("{system}7-8 r--p 0 0:0 3 /lib/libcrypto.so.3\n")));
    }

    #[test]
    fn a_request_that_the_server_has_no_room_for_is_not_sent() {
        let path = Path::new("/p");
        let encode = |argument: String| {
            Request { hit_map: path, output: path, folder: path, arguments: &[argument.into()] }.encode()
        };
        assert!(encode("name".to_owned()).unwrap().ends_with(b"\0/p\0/p\0name\0"));
        assert_eq!(encode("x".repeat(messages::MAX_REQUEST_BYTES)), None);
    }

    #[test]
    fn a_program_that_does_not_serve_gives_no_server() {
        let environment = std::env::vars_os().collect();
        let launch = Launch { program: "true".into(), arguments: Vec::new(), folder: "/".into(), environment };
        assert!(ForkServer::start(&launch).unwrap().is_none());
    }
}
