//! Sorts the arguments after `--`, which are libtest's filters and options, by what ctxcov does with them.

use crate::exit::BadUsage;

#[derive(Clone, Debug, Default, Hash)]
pub struct HarnessArguments {
    /// All arguments, as the user gave them.
    pub all: Vec<String>,
    /// The arguments that choose tests by name.
    pub selection: Vec<String>,
    /// `--ignored` or `--include-ignored`.
    pub ignored: Option<String>,
    /// The options that are passed on to each test's process.
    pub passed_on: Vec<String>,
    /// The value of `--test-threads`.
    pub threads: Option<usize>,
    /// Whether the user asked to see the output of tests that pass.
    pub shows_output: bool,
}

impl HarnessArguments {
    pub fn parse(all: &[String]) -> Result<Self, BadUsage> {
        let mut parsed = Self { all: all.to_vec(), ..Self::default() };
        let mut rest = all.iter();
        while let Some(argument) = rest.next() {
            let (flag, attached_value) = split_flag(argument);
            let mut value = || {
                attached_value
                    .or_else(|| rest.next().map(String::as_str))
                    .ok_or_else(|| BadUsage(format!("`{flag}`, after `--`, needs a value")))
            };
            match flag {
                "--skip" => parsed.selection.extend([flag.to_owned(), value()?.to_owned()]),
                "--exact" => parsed.selection.push(argument.clone()),
                "--ignored" | "--include-ignored" => parsed.ignored = Some(argument.clone()),
                "--test-threads" => parsed.threads = Some(parse_threads(value()?)?),
                "--nocapture" | "--no-capture" | "--show-output" => {
                    parsed.shows_output = true;
                    parsed.passed_on.push(argument.clone());
                }
                // Options that change the harness's report are dropped: ctxcov parses that report, and prints its own.
                "--format" | "--color" | "--logfile" => {
                    value()?;
                }
                "-q" | "--quiet" => {}
                "--list" | "--help" | "-h" => {
                    return Err(BadUsage(format!("`{flag}`, after `--`, runs no test; give it to `cargo test`")));
                }
                "-Z" | "--shuffle-seed" => parsed.passed_on.extend([flag.to_owned(), value()?.to_owned()]),
                _ if flag.starts_with('-') => parsed.passed_on.push(argument.clone()),
                _ => parsed.selection.push(argument.clone()),
            }
        }
        Ok(parsed)
    }

    /// The arguments that make libtest run all the selected tests in one process.
    pub fn for_libtest(&self) -> impl Iterator<Item = &String> {
        self.selection.iter().chain(&self.ignored).chain(&self.passed_on)
    }
}

/// Splits `--flag=value`. Any other argument comes back whole, with no value.
fn split_flag(argument: &str) -> (&str, Option<&str>) {
    match argument.split_once('=') {
        Some((flag, value)) if argument.starts_with("--") => (flag, Some(value)),
        _ => (argument, None),
    }
}

fn parse_threads(value: &str) -> Result<usize, BadUsage> {
    let threads = value.parse().ok().filter(|threads| *threads > 0);
    threads.ok_or_else(|| BadUsage("`--test-threads` takes a number above 0".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<HarnessArguments, BadUsage> {
        HarnessArguments::parse(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn filters_are_told_from_options_and_their_values() {
        let parsed = parse("a=b --skip slow --skip=big --test-threads 3 --format terse --nocapture --ignored").unwrap();
        assert_eq!(parsed.selection, ["a=b", "--skip", "slow", "--skip", "big"]);
        assert_eq!(parsed.threads, Some(3));
        assert_eq!(parsed.passed_on, ["--nocapture"]);
        assert_eq!(parsed.ignored.unwrap(), "--ignored");
    }

    #[test]
    fn a_missing_or_bad_value_is_refused() {
        assert_eq!(parse("--skip").unwrap_err().0, "`--skip`, after `--`, needs a value");
        assert_eq!(parse("--test-threads=0").unwrap_err().0, "`--test-threads` takes a number above 0");
    }
}
