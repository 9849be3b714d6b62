//! All that depends on the operating system: finding the hit map, and ending or confining a test.

#[cfg(target_os = "linux")]
mod seccomp;
#[cfg(unix)]
mod unix;

#[cfg(target_os = "linux")]
pub(crate) use seccomp::install as install_filter;
#[cfg(unix)]
pub(crate) use unix::{kill_process_group, open_map};

/// `cargo ctxcov` runs only on Unix, but [`explore`](crate::explore) works anywhere.
#[cfg(not(unix))]
pub(crate) fn open_map() -> Option<crate::table::Mapping> {
    None
}

#[cfg(not(unix))]
pub(crate) fn kill_process_group() -> ! {
    std::process::abort()
}

/// Opens the map before `main`, so that even a test that reaches no probe shows that it was built with probes.
///
/// Only the copy of this crate that the subcommand links does so. A test that calls `explore` has a second copy.
#[cfg(all(unix, ctxcov_toolkit))]
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn open_and_confine() {
        let Some(header) = crate::current::header() else { return };
        let is_first_process = header.was_opened.swap(1, std::sync::atomic::Ordering::Relaxed) == 0;
        // Children inherit the filter.
        if is_first_process && header.filter_length > 0 {
            #[cfg(target_os = "linux")]
            seccomp::install(&header.filter[..header.filter_length as usize]);
        }
    }
    open_and_confine
};
