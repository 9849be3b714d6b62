"""Times `cargo ctxcov` beside `cargo llvm-cov` and `cargo test`. Both tools must be on PATH.

python3 bench/coverage.py [NAME@VERSION ...]
"""

import os
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from common import edit_library, fetch, print_header, print_row, run

CRATES = ["semver@1.0.28", "strsim@0.11.1", "regex-syntax@0.8.12", "bytes@1.12.2"]
ROUNDS = 5
# In each iteration of the loop in hot_loop/.
PROBES_PER_ITERATION = 3
COMMANDS = {
    "test": ["cargo", "test", "--tests"],
    "llvm-cov": ["cargo", "llvm-cov", "--tests", "--lcov", "--output-path", os.devnull],
    "ctxcov": ["cargo", "ctxcov", "--tests", "--lcov", os.devnull],
}


def timing_row(spec: str, scratch: Path) -> list[str]:
    """Each tool's median time after an edit, then ctxcov's time with no edit, and that of `report`."""
    folder = fetch(spec, scratch)
    seconds_by_tool: dict[str, list[float]] = {tool: [] for tool in COMMANDS}
    for _ in range(1 + ROUNDS):
        edit_library(folder)
        for tool, command in COMMANDS.items():
            seconds_by_tool[tool].append(run(command, folder).wall_seconds)
    # The first round is left out, since it builds the dependencies.
    medians = {tool: statistics.median(seconds[1:]) for tool, seconds in seconds_by_tool.items()}
    unchanged = run(COMMANDS["ctxcov"], folder)
    report = run(["cargo", "ctxcov", "report"], folder)
    return [
        spec,
        *(f"{seconds:.2f} s" for seconds in medians.values()),
        f"{medians['ctxcov'] / medians['llvm-cov']:.2f}",
        f"{unchanged.wall_seconds:.2f} s",
        f"{report.wall_seconds:.2f} s",
    ]


def nanoseconds_per_iteration(subcommand: str, profile: str, folder: Path) -> list[float]:
    """What hot_loop's test prints: the time on one thread, and then on all cores."""
    output = run(["cargo", subcommand, "--profile", profile, "--lib", "--", "--nocapture"], folder).output
    return [float(figure) for figure in re.findall(r"(?m)^iteration \w+ (\S+)", output)]


def probe_cost_row(profile: str, scratch: Path) -> list[str]:
    folder = scratch / profile
    shutil.copytree(Path(__file__).parent / "hot_loop", folder, ignore=shutil.ignore_patterns("target"))
    without_probes = nanoseconds_per_iteration("test", profile, folder)
    with_probes = nanoseconds_per_iteration("ctxcov", profile, folder)
    costs = [(probed - plain) / PROBES_PER_ITERATION for plain, probed in zip(without_probes, with_probes)]
    return [profile, *(f"{cost:.1f} ns" for cost in costs)]


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        os.environ["CTXCOV_CACHE_DIR"] = str(scratch / "cache")
        run(["cargo", "new", "--lib", "--vcs=none", "empty"], scratch)
        first_run = run(COMMANDS["ctxcov"], scratch / "empty")
        print(f"First run, with an empty cache: {first_run.wall_seconds:.1f} s\n", flush=True)

        print_header(["Crate", "cargo test", "cargo llvm-cov", "cargo ctxcov", "Ratio", "No change", "`report`"])
        for spec in sys.argv[1:] or CRATES:
            print_row(timing_row(spec, scratch))

        print()
        print_header(["Profile", "One thread", "All cores"])
        for profile in ("test", "release"):
            print_row(probe_cost_row(profile, scratch))


if __name__ == "__main__":
    main()
