//! Takes ctxcov's own frames out of the backtrace of a repeated finding.

use itertools::Itertools;

/// `toolkit_folder` is where the sources of those frames are. Their numbers stay, so a reader sees that some are gone.
pub fn without_own_frames(output: &str, toolkit_folder: &str) -> String {
    let is_place_of_frame = |line: &str| line.trim_start().starts_with("at ");
    let starts_frame =
        |line: &str| line.trim_start().split_once(": ").is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    let is_own = |line: &&str| line.contains("ctxcov_hunt::") || line.contains(toolkit_folder);

    let lines = output.lines().collect_vec();
    let entries = lines.chunk_by(|line, next| starts_frame(line) && is_place_of_frame(next));
    entries.filter(|entry| !(starts_frame(entry[0]) && entry.iter().any(is_own))).flatten().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_frames_of_the_hunt_are_taken_out() {
        let output = "\
thread 'pushes' panicked at /kit/hunt/repeat.rs:69:26:
stack backtrace:
   0: ctxcov_hunt::repeat::fail
   1: offer<stack::Stack<char>>
             at /kit/hunt/entry.rs:14:5
   2: push<char>
             at ./src/lib.rs:13:3
   3: pushes";
        insta::assert_snapshot!(without_own_frames(output, "/kit"), @"
        thread 'pushes' panicked at /kit/hunt/repeat.rs:69:26:
        stack backtrace:
           2: push<char>
                     at ./src/lib.rs:13:3
           3: pushes
        ");
    }
}
