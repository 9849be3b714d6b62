"""Runs published crates with and without `--dataflow`: whether anything else changes, and what it costs.

    python3 bench/dataflow.py [FOLDER]

With FOLDER, the crates and their builds are kept there.
"""

import json
import sys
import tempfile
from pathlib import Path

from common import Json, edit_library, fetch, print_header, print_row, run

CRATES = [
    "semver@1.0.28",
    "strsim@0.11.1",
    "either@1.19.0",
    "arrayvec@0.7.9",
    "async-lock@3.5.0",
    "bitflags@2.13.2",
    "regex-syntax@0.8.12",
    "indexmap@2.15.0",
    "bytes@1.12.2",
]
# How many more runs without `--dataflow` are made to see whether a changed figure varies anyway.
REPEAT_RUNS = 8


def measure(folder: Path, *flags: str) -> Json:
    """Runs the tool, and returns its JSON report."""
    path = folder.parent / "result.json"
    run(["cargo", "ctxcov", *flags, "--json", str(path)], folder)
    return json.loads(path.read_text())


def seconds_to_measure(folder: Path, *flags: str) -> float:
    return run(["cargo", "ctxcov", *flags, "--json", str(folder.parent / "result.json")], folder).wall_seconds


def test_outcomes(report: Json) -> list[str]:
    return [f"{test['name']} {test['outcome']}" for test in report["tests"]]


def changes(folder: Path, plain: Json, dataflow: Json) -> list[str]:
    """The criteria whose figures `--dataflow` changed, and `tests` if it changed an outcome."""
    changed = [name for name, figure in plain["criteria"].items() if dataflow["criteria"].get(name) != figure]
    # Tests that are random, or depend on timing, also move a figure between plain runs.
    repeats = [measure(folder) for _ in range(REPEAT_RUNS)] if changed else []
    descriptions = []
    for name in changed:
        varies = any(repeat["criteria"][name] != plain["criteria"][name] for repeat in repeats)
        descriptions.append(f"{name} (as between plain runs)" if varies else name)
    if test_outcomes(plain) != test_outcomes(dataflow):
        descriptions.append("tests")
    return descriptions


def row(folder: Path) -> list[str]:
    plain = measure(folder)
    dataflow = measure(folder, "--dataflow")
    changed = changes(folder, plain, dataflow)
    functions_left_out = sum("its flows" in note["reason"] for note in dataflow["partly_measured"])
    constructor = dataflow["criteria"].get("dataflow.constructor")
    closure = dataflow["criteria"].get("dataflow.closure")

    edit_library(folder)
    plain_seconds = seconds_to_measure(folder, "--tests")
    dataflow_seconds = seconds_to_measure(folder, "--tests", "--dataflow")
    return [
        f"{constructor['covered']} of {constructor['total']}" if constructor else "none",
        str(closure["covered"]) if closure else "none",
        f"{functions_left_out} of {plain['criteria']['function']['total']}",
        ", ".join(changed) or "nothing",
        f"{plain_seconds:.1f} s",
        f"{dataflow_seconds:.1f} s",
    ]


def main() -> None:
    print_header(["Crate", "Constructor pairs", "Closure pairs", "Functions left out", "Changes", "Without", "With"])
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(sys.argv[1] if sys.argv[1:] else temporary).resolve()
        for spec in CRATES:
            folder = fetch(spec, scratch)
            print_row([spec.replace("@", " "), *row(folder)])


if __name__ == "__main__":
    main()
