//! What comes after `--`: libtest's filters and options.

use crate::exit::BadUsage;

#[derive(Clone, Debug, Default, Hash)]
pub struct HarnessArguments {
    /// As the user gave them.
    pub all: Vec<String>,
    /// Those that choose tests by name.
    pub selection: Vec<String>,
    /// `--ignored` or `--include-ignored`.
    pub ignored: Option<String>,
    /// Those that each test's process gets.
    pub passed_on: Vec<String>,
    pub threads: Option<usize>,
    pub shows_output: bool,
}

impl HarnessArguments {
    pub fn parse(all: &[String]) -> Result<Self, BadUsage> {
        let mut parsed = Self { all: all.to_vec(), ..Self::default() };
        let mut rest = all.iter();
        while let Some(argument) = rest.next() {
            let (flag, joined) = argument
                .split_once('=')
                .filter(|_| argument.starts_with("--"))
                .map_or((argument.as_str(), None), |(flag, value)| (flag, Some(value)));
            let mut value = || {
                joined
                    .or_else(|| rest.next().map(String::as_str))
                    .ok_or_else(|| BadUsage(format!("`{flag}`, after `--`, needs a value")))
            };
            match flag {
                "--skip" => parsed.selection.extend([flag.to_owned(), value()?.to_owned()]),
                "--exact" => parsed.selection.push(argument.clone()),
                "--ignored" | "--include-ignored" => parsed.ignored = Some(argument.clone()),
                "--test-threads" => {
                    let threads = value()?.parse().ok().filter(|threads| *threads > 0);
                    parsed.threads =
                        Some(threads.ok_or_else(|| BadUsage("`--test-threads` takes a number above 0".into()))?);
                }
                "--nocapture" | "--no-capture" | "--show-output" => {
                    parsed.shows_output = true;
                    parsed.passed_on.push(argument.clone());
                }
                // ctxcov reads the harness's report, and writes its own.
                "--format" | "--color" | "--logfile" => drop(value()?),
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

    /// All that libtest needs to run the same tests in one process.
    pub fn for_libtest(&self) -> impl Iterator<Item = &String> {
        self.selection.iter().chain(&self.ignored).chain(&self.passed_on)
    }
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
        assert_eq!(
            (parsed.threads, parsed.passed_on, parsed.ignored),
            (Some(3), vec!["--nocapture".to_owned()], Some("--ignored".to_owned()))
        );
    }

    #[test]
    fn a_missing_value_is_refused() {
        assert_eq!(parse("--skip").unwrap_err().0, "`--skip`, after `--`, needs a value");
    }
}
