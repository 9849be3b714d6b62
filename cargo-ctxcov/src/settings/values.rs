//! Values that can be given either as a flag or as a setting.

use crate::testing::MAX_JOBS;
use std::time::Duration;

/// Parses a number of jobs.
pub fn jobs(text: &str) -> Result<usize, String> {
    let jobs = text.parse().ok().filter(|jobs| (1..=MAX_JOBS).contains(jobs));
    jobs.ok_or_else(|| format!("write a whole number from 1 to {MAX_JOBS}"))
}

/// Parses a number of seconds above 0, which may have a fraction.
pub fn seconds(text: &str) -> Option<Duration> {
    let duration = Duration::try_from_secs_f64(text.parse().ok()?).ok()?;
    // The upper limit keeps a deadline that is computed from the duration from overflowing.
    let is_in_range = !duration.is_zero() && duration.as_secs() < u32::MAX.into();
    is_in_range.then_some(duration)
}

/// The flag's list if it has any values, or else the setting's. The two are never joined.
pub fn or_setting<'a, T>(flag: &'a [T], setting: &'a [T]) -> &'a [T] {
    if flag.is_empty() { setting } else { flag }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_are_above_zero_and_not_huge() {
        assert_eq!(seconds("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(["0", "-1", "nan", "1e10", "1s"].map(seconds), [None; 5]);
    }

    #[test]
    fn a_flags_list_replaces_the_settings() {
        assert_eq!(or_setting(&["flag"], &["setting"]), ["flag"]);
        assert_eq!(or_setting(&[], &["setting"]), ["setting"]);
    }
}
