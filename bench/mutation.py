"""Times `cargo ctxcov mutate` beside cargo-mutants and cargo-gamma, where those are on PATH.

python3 bench/mutation.py [NAME@VERSION ...]
"""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from common import edit_library, fetch, print_header, print_row, run, run_unchecked

CRATES = ["semver@1.0.28", "strsim@0.11.1"]
JOBS = os.cpu_count() or 1


def cargo_mutants_seconds(folder: Path, flags: list[str]) -> float:
    finished = run_unchecked(["cargo", "mutants", "--jobs", str(JOBS), *flags], folder)
    outcomes = json.loads((folder / "mutants.out/outcomes.json").read_text())["outcomes"]
    baseline = next(outcome for outcome in outcomes if outcome["scenario"] == "Baseline")
    # Each of its jobs builds the dependencies. That is taken off, since ctxcov is timed with them built.
    return finished.wall_seconds - baseline["phase_results"][0]["duration"] * JOBS


# Each of the three functions below returns the cells Tool, Mutants, Time and "Of which".


def time_ctxcov(folder: Path, subcommand: str, preset: str) -> list[str]:
    edit_library(folder)
    path = folder.parent / "result.json"
    finished = run(["cargo", "ctxcov", subcommand, "--fresh", "--operators", preset, "--json", str(path)], folder)
    mutation = json.loads(path.read_text())["mutation"]
    stages = ", ".join(f"{mutation['seconds'][stage]:.1f} s {stage}" for stage in ("building", "weeding", "running"))
    return [f"`{subcommand}`, `{preset}`", str(mutation["scored"]), f"{finished.wall_seconds:.1f} s", stages]


def time_cargo_mutants(folder: Path) -> list[str]:
    seconds = cargo_mutants_seconds(folder, [])
    results = json.loads((folder / "mutants.out/outcomes.json").read_text())
    viable = results["total_mutants"] - results["unviable"]
    return ["cargo-mutants", str(viable), f"{seconds:.1f} s", ""]


def time_cargo_gamma(folder: Path) -> list[str]:
    command = ["cargo", "gamma", "run", "--no-relaunch", "--memory", "off", "--minimum-test-timeout", "1"]
    # One small shard first, so that the timed run finds the dependencies built.
    run_unchecked([*command, "--shard-count", "100", "--shard-index", "0"], folder)
    finished = run_unchecked(command, folder)
    if summary := re.search(r"Summary: (\d+) mutants", finished.output):
        return ["cargo-gamma", summary[1], f"{finished.wall_seconds:.1f} s", ""]
    print(finished.output[-2000:], file=sys.stderr)
    return ["cargo-gamma", "", f"failed after {finished.wall_seconds:.0f} s", ""]


def main() -> None:
    print_header(["Crate", "Tool", "Mutants", "Time", "Of which"])
    for spec in sys.argv[1:] or CRATES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = fetch(spec, Path(scratch))
            # Builds the dependencies.
            run(["cargo", "ctxcov", "analyze", "--sample", "1"], folder)
            print_row([spec, *time_ctxcov(folder, "mutate", preset="cargo-mutants")])
            print_row([spec, *time_ctxcov(folder, "mutate", preset="default")])
            print_row([spec, *time_ctxcov(folder, "analyze", preset="cargo-mutants")])
            if shutil.which("cargo-mutants"):
                print_row([spec, *time_cargo_mutants(folder)])
            if shutil.which("cargo-gamma"):
                print_row([spec, *time_cargo_gamma(folder)])


if __name__ == "__main__":
    main()
