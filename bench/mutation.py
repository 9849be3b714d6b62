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

from common import edit, fetch, run

CRATES = ["semver@1.0.28", "strsim@0.11.1"]
OURS = [("mutate", "cargo-mutants"), ("mutate", "default"), ("analyze", "cargo-mutants")]
JOBS = os.cpu_count() or 1


def ours(folder: Path, command: str, preset: str) -> str:
    edit(folder)
    result = folder.parent / "result.json"
    seconds, _ = run(["cargo", "ctxcov", command, "--fresh", "--operators", preset, "--json", str(result)], folder)
    mutation = json.loads(result.read_text())["mutation"]
    stages = ", ".join(f"{mutation['seconds'][stage]:.1f} s {stage}" for stage in ("building", "weeding", "running"))
    return f"`{command}`, `{preset}` | {mutation['scored']} | {seconds:.1f} s | {stages}"


def cargo_mutants(folder: Path) -> str:
    seconds, _ = run(["cargo", "mutants", "--jobs", str(JOBS)], folder, may_fail=True)
    results = json.loads((folder / "mutants.out/outcomes.json").read_text())
    first_build = next(each for each in results["outcomes"] if each["scenario"] == "Baseline")["phase_results"][0]
    # Each job builds the dependencies again, which our side has done already.
    seconds -= first_build["duration"] * JOBS
    return f"cargo-mutants | {results['total_mutants'] - results['unviable']} | {seconds:.1f} s |"


def cargo_gamma(folder: Path) -> str:
    command = ["cargo", "gamma", "run", "--no-relaunch", "--memory", "off", "--minimum-test-timeout", "1"]
    run([*command, "--shard-count", "100", "--shard-index", "0"], folder, may_fail=True)
    seconds, output = run(command, folder, may_fail=True)
    if summary := re.search(r"Summary: (\d+) mutants", output):
        return f"cargo-gamma | {summary[1]} | {seconds:.1f} s |"
    print(output[-2000:], file=sys.stderr)
    return f"cargo-gamma | | failed after {seconds:.0f} s |"


def main() -> None:
    print("| Crate | Tool | Mutants | Time | Of which |\n" + "|---" * 5 + "|")
    for spec in sys.argv[1:] or CRATES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = fetch(spec, Path(scratch))
            run(["cargo", "ctxcov", "analyze", "--sample", "1"], folder)
            rows = [ours(folder, *each) for each in OURS]
            rows += [peer(folder) for peer in (cargo_mutants, cargo_gamma) if shutil.which(peer.__name__.replace("_", "-"))]
            print("\n".join(f"| {spec} | {row} |" for row in rows), flush=True)


if __name__ == "__main__":
    main()
