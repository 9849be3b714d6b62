"""Runs published crates with and without `--dataflow`: whether anything else changes, and what it costs.

    python3 bench/dataflow.py [FOLDER]

With FOLDER, the crates and their builds are kept there.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from common import edit, fetch, run

CRATES = [
    "semver@1.0.28", "strsim@0.11.1", "either@1.19.0", "arrayvec@0.7.9", "async-lock@3.5.0", "bitflags@2.13.2",
    "regex-syntax@0.8.12", "indexmap@2.15.0", "bytes@1.12.2",
]
PLAIN_RUNS = 8


def measure(folder: Path, *flags: str) -> tuple[float, dict[str, Any]]:
    result = folder.parent / "result.json"
    seconds, _ = run(["cargo", "ctxcov", *flags, "--json", str(result)], folder)
    return seconds, json.loads(result.read_text())


def row(folder: Path) -> list[str]:
    (_, plain), (_, flows) = measure(folder), measure(folder, "--dataflow")
    outcomes = [[(test["name"], test["outcome"]) for test in each["tests"]] for each in (plain, flows)]
    changed = [name for name, figure in plain["criteria"].items() if flows["criteria"].get(name) != figure]
    # Tests that are random, or depend on timing, also move a figure between plain runs.
    again = [measure(folder)[1]["criteria"] for _ in range(PLAIN_RUNS if changed else 0)]
    changed = [name + " (as between plain runs)" * any(each[name] != plain["criteria"][name] for each in again) for name in changed]
    changed += ["tests"] * (outcomes[0] != outcomes[1])
    without = sum("its flows" in note["reason"] for note in flows["partly_measured"])
    constructor, closure = (flows["criteria"].get(f"dataflow.{name}") for name in ("constructor", "closure"))
    edit(folder)
    seconds = [measure(folder, "--tests", *flags)[0] for flags in ([], ["--dataflow"])]
    return [
        f"{constructor['covered']} of {constructor['total']}" if constructor else "none",
        str(closure["covered"]) if closure else "none",
        f"{without} of {plain['criteria']['function']['total']}",
        ", ".join(changed) or "nothing",
        *(f"{each:.1f} s" for each in seconds),
    ]


def main() -> None:
    print("| Crate | Constructor pairs | Closure pairs | Functions left out | Changes | Without | With |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(sys.argv[1] if sys.argv[1:] else temporary).resolve()
        for spec in CRATES:
            print(f"| {spec.replace('@', ' ')} | {' | '.join(row(fetch(spec, scratch)))} |", flush=True)


if __name__ == "__main__":
    main()
