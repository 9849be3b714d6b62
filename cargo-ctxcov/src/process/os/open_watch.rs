//! Tells whether any process opens one of some files. Only Linux is asked; elsewhere the answer is always "perhaps".

use std::path::Path;

pub struct OpenWatch {
    /// `None` if not every file could be watched.
    #[cfg(target_os = "linux")]
    events: Option<std::os::fd::OwnedFd>,
}

#[cfg(target_os = "linux")]
impl OpenWatch {
    pub fn start<'a>(files: impl IntoIterator<Item = &'a Path>) -> Self {
        use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
        let watch = || {
            let events = inotify::init(CreateFlags::CLOEXEC).ok()?;
            for file in files {
                inotify::add_watch(&events, file, WatchFlags::OPEN).ok()?;
            }
            Some(events)
        };
        Self { events: watch() }
    }

    pub fn may_have_been_opened(self) -> bool {
        let Some(events) = self.events else { return true };
        let has_event = super::is_readable_within(&events, std::time::Duration::ZERO);
        // Closing the descriptor waits for the kernel for some tens of milliseconds.
        std::thread::spawn(move || drop(events));
        has_event
    }
}

#[cfg(not(target_os = "linux"))]
impl OpenWatch {
    pub fn start<'a>(_files: impl IntoIterator<Item = &'a Path>) -> Self {
        Self {}
    }

    pub fn may_have_been_opened(self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;

    #[test]
    #[cfg_attr(not(target_os = "linux"), ignore = "only Linux is asked")]
    fn only_opening_a_watched_file_counts() {
        let folder = Folder::with(&[("watched", ""), ("other", "")]);
        let after_reading = |watched: &str, read| {
            let watch = OpenWatch::start([folder.join(watched).as_std_path()]);
            folder.read(read);
            watch.may_have_been_opened()
        };
        assert!(!after_reading("watched", "other"));
        assert!(after_reading("watched", "watched"));
        assert!(after_reading("missing", "other"));
    }
}
