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

from common import edit, fetch, run

CRATES = ["semver@1.0.28", "strsim@0.11.1", "regex-syntax@0.8.12", "bytes@1.12.2"]
ROUNDS = 5
PROBES_IN_A_TURN = 3
COMMANDS = {
    "test": ["cargo", "test", "--tests"],
    "llvm-cov": ["cargo", "llvm-cov", "--tests", "--lcov", "--output-path", os.devnull],
    "ctxcov": ["cargo", "ctxcov", "--tests", "--lcov", os.devnull],
}


def after_an_edit(spec: str, scratch: Path) -> str:
    folder = fetch(spec, scratch)
    rounds = []
    for _ in range(1 + ROUNDS):
        edit(folder)
        rounds.append({name: run(command, folder)[0] for name, command in COMMANDS.items()})
    # The first round builds the dependencies.
    test, peer, ours = (statistics.median(times[name] for times in rounds[1:]) for name in COMMANDS)
    unchanged, _ = run(COMMANDS["ctxcov"], folder)
    report, _ = run(["cargo", "ctxcov", "report"], folder)
    return f"| {spec} | {test:.2f} s | {peer:.2f} s | {ours:.2f} s | {ours / peer:.2f} | {unchanged:.2f} s | {report:.2f} s |"


def probe_cost(profile: str, scratch: Path) -> str:
    folder = shutil.copytree(Path(__file__).parent / "hot_loop", scratch / profile, ignore=shutil.ignore_patterns("target"))

    def nanoseconds(tool: str) -> list[float]:
        _, output = run(["cargo", tool, "--profile", profile, "--lib", "--", "--nocapture"], folder)
        return [float(figure) for figure in re.findall(r"(?m)^turn \w+ (\S+)", output)]

    costs = ((ours - plain) / PROBES_IN_A_TURN for plain, ours in zip(nanoseconds("test"), nanoseconds("ctxcov")))
    return f"| {profile} | " + " | ".join(f"{cost:.1f} ns" for cost in costs) + " |"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["CTXCOV_CACHE_DIR"] = str(scratch / "cache")
        run(["cargo", "new", "--lib", "--vcs=none", "empty"], scratch)
        print(f"First run, with an empty cache: {run(COMMANDS['ctxcov'], scratch / 'empty')[0]:.1f} s\n", flush=True)
        print("| Crate | cargo test | cargo llvm-cov | cargo ctxcov | Ratio | No change | `report` |\n" + "|---" * 7 + "|")
        for spec in sys.argv[1:] or CRATES:
            print(after_an_edit(spec, scratch), flush=True)
        print("\n| Profile | One thread | All cores |\n|---|---|---|")
        for profile in ("test", "release"):
            print(probe_cost(profile, scratch), flush=True)


if __name__ == "__main__":
    main()
