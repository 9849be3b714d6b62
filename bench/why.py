"""Holds what `mutate` says of values to the kill matrix, or times `mutate` beside an earlier program.

    python3 bench/why.py [--folder FOLDER] [--sample N] [NAME@VERSION ...]
    python3 bench/why.py --earlier PROGRAM [--rounds N] [NAME@VERSION ...]

`analyze` runs every reaching test on every mutant, even where the mutant's value never differed. Such a test must not
kill it.
"""

import argparse
import json
import shutil
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from common import fetch, print_header, print_row, run

CRATES = [
    "semver@1.0.28",
    "strsim@0.11.1",
    "either@1.19.0",
    "arrayvec@0.7.9",
    "bitflags@2.13.2",
    "indexmap@2.15.0",
    "bytes@1.12.2",
    "regex-syntax@0.8.12",
    "async-lock@3.5.0",
]
MATRIX_TITLES = ["Mutants", "Pairs that never differ", "Of those, kills", "Survivors", "`never_differs`", "`unchecked`"]


def check_matrix(root: Path, sample: int | None) -> list[object]:
    """The cells under `MATRIX_TITLES`. A pair is one mutant and one test."""
    report, matrix = (root.parent / f"{root.name}.{suffix}" for suffix in ("json", "jsonl"))
    flags = ["--sample", str(sample)] if sample else []
    run(["cargo", "ctxcov", "analyze", *flags, "--json", str(report), "--matrix", str(matrix)], root)
    tests = [json.loads(line) for line in matrix.read_text().splitlines()]
    pairs = sum(len(test["never_differs"]) for test in tests)
    kills = sum(len(set(test["never_differs"]) & set(test["kills"])) for test in tests)
    result = json.loads(report.read_text())
    causes = Counter(mutant.get("why") for mutant in result["mutants"] if mutant["status"] == "survived")
    return [result["mutation"]["scored"], pairs, kills, causes.total(), causes["never_differs"], causes["unchecked"]]


def time_mutate(program: str, root: Path) -> float:
    """From nothing but the built dependencies."""
    shutil.rmtree(root / "target/ctxcov", ignore_errors=True)
    return run([program, "mutate"], root).wall_seconds


def compare_times(root: Path, earlier: Path, rounds: int) -> list[object]:
    programs = [str(earlier.resolve()), "cargo-ctxcov"]
    for program in programs:
        # Builds the dependencies, and the program's toolkit.
        run([program, "mutate", "--sample", "1", "--time-budget", "1"], root)
    times = [[time_mutate(program, root) for program in programs] for _ in range(rounds)]
    before, now = map(statistics.median, zip(*times))
    return [f"{before:.1f} s", f"{now:.1f} s", f"{now / before:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the crates, builds and reports")
    parser.add_argument("--sample", type=int, help="tries only this many mutants of each crate")
    parser.add_argument("--earlier", type=Path, metavar="PROGRAM")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("specs", nargs="*", default=CRATES)
    options = parser.parse_args()

    print_header(["Crate", *(["Earlier", "Now", "Ratio"] if options.earlier else MATRIX_TITLES)])
    with tempfile.TemporaryDirectory() as temporary:
        for spec in options.specs:
            root = fetch(spec, (options.folder or Path(temporary)).resolve())
            if options.earlier:
                print_row([spec, *compare_times(root, options.earlier, options.rounds)])
            else:
                print_row([spec, *check_matrix(root, options.sample)])


if __name__ == "__main__":
    main()
