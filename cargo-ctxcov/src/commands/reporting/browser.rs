//! `--open`: shows a file in the user's browser.

use crate::process;
use anyhow::{Result, bail};
use camino::Utf8Path;
use itertools::Itertools;
use std::process::{Command, Stdio};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum System {
    MacOs,
    /// Linux under Windows, whose browser is a Windows program.
    Wsl,
    OtherUnix,
}

impl System {
    /// `root` is the file system's root: `/`, except in tests.
    fn detect(root: &Utf8Path) -> Self {
        let kernel = std::fs::read_to_string(root.join("proc/sys/kernel/osrelease")).unwrap_or_default();
        // A container on Windows has WSL's kernel too, but cannot start Windows programs.
        let is_container = root.join(".dockerenv").exists();
        if cfg!(target_os = "macos") {
            Self::MacOs
        } else if kernel.to_ascii_lowercase().contains("microsoft") && !is_container {
            Self::Wsl
        } else {
            Self::OtherUnix
        }
    }

    /// The programs that open a file in the default browser, in the order in which they are tried.
    fn launchers(self) -> &'static [&'static str] {
        match self {
            Self::MacOs => &["open"],
            Self::Wsl => &["wslview", "explorer.exe", "xdg-open"],
            Self::OtherUnix => &["xdg-open", "x-www-browser", "firefox", "chromium", "google-chrome"],
        }
    }
}

/// Starts `$BROWSER`, or else the system's browser, on the absolute path `page`.
pub fn open(page: &Utf8Path) -> Result<()> {
    let system = System::detect("/".into());
    match std::env::var("BROWSER") {
        Ok(browser) => start_first(&[&browser], page, system),
        Err(_) => start_first(system.launchers(), page, system),
    }
}

/// Starts the first of `programs` that is installed, and does not wait: `xdg-open` may run as long as the browser.
fn start_first(programs: &[&str], page: &Utf8Path, system: System) -> Result<()> {
    for program in programs {
        let is_windows_program = system == System::Wsl && program.ends_with(".exe");
        let translated = is_windows_program.then(|| windows_path(page)).flatten();
        let mut command = Command::new(program);
        command.arg(translated.as_deref().unwrap_or(page.as_str()));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // Use std's `spawn`, since our own `process::Child` is killed when ctxcov ends, and the browser must stay open.
        if command.spawn().is_ok() {
            return Ok(());
        }
    }
    bail!("error spawning command(s) '{}'", programs.iter().join(", "))
}

/// The path by which a Windows program finds a file of WSL.
fn windows_path(path: &Utf8Path) -> Option<String> {
    let output = process::output_of(Command::new("wslpath").arg("-w").arg(path)).ok()?;
    Some(output.trim_end_matches('\n').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;

    #[test]
    fn the_first_installed_program_gets_the_page() {
        let folder = Folder::with(&[]);
        let pipe = folder.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let page = folder.write("page", &format!("echo opened > '{pipe}'"));

        // `sh` stands in for the browser. It blocks until the pipe is read, so waiting for it would never end.
        start_first(&["/missing/browser", "sh"], &page, System::OtherUnix).unwrap();
        assert_eq!(std::fs::read_to_string(&pipe).unwrap(), "opened\n");
    }

    #[test]
    fn the_error_names_each_program_that_was_tried() {
        let error = start_first(&["/missing/a", "/missing/b"], "/page".into(), System::OtherUnix).unwrap_err();
        assert_eq!(error.to_string(), "error spawning command(s) '/missing/a, /missing/b'");
    }

    #[test]
    #[cfg(not(target_os = "macos"))]
    fn the_browser_of_windows_is_preferred_under_wsl_but_not_in_a_container() {
        let root = Folder::with(&[]);
        let first_launcher = || System::detect(root.path()).launchers()[0];
        assert_eq!(first_launcher(), "xdg-open");
        root.write("proc/sys/kernel/osrelease", "4.4.0-19041-Microsoft");
        assert_eq!(first_launcher(), "wslview");
        root.write(".dockerenv", "");
        assert_eq!(first_launcher(), "xdg-open");
    }
}
