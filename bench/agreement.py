"""Holds a run of coverage to `cargo test` and to cargo-llvm-cov, which must be on PATH.

python3 bench/agreement.py [--folder DIR] [NAME@VERSION ...]
"""

import argparse
import json
import tempfile
from pathlib import Path

from common import passed_count, passed_tests, print_header, print_row, run, unpack

CRATES = [
    "anyhow@1.0.105",
    "arrayvec@0.7.9",
    "async-lock@3.5.0",
    "bb8@0.9.1",
    "bitflags@2.13.2",
    "bytes@1.12.2",
    "crossbeam-utils@0.8.23,crossbeam-queue@0.3.14,crossbeam-deque@0.8.8,crossbeam-epoch@0.9.21",
    "either@1.19.0",
    "futures-lite@2.7.0",
    "httparse@1.10.1",
    "hyperfine@1.19.0",
    "indexmap@2.15.0",
    "log@0.4.35",
    "num-traits@0.2.19",
    "regex-syntax@0.8.12",
    "roxmltree@0.21.3",
    "semver@1.0.28",
    "smallvec@1.15.1",
    "strsim@0.11.1",
    "walkdir@3.1.1",
]


def hits_by_line(lcov: Path, root: Path) -> dict[tuple[Path, int], bool]:
    """Whether each line of an LCOV file ran. A relative path starts at `root`."""
    hits = {}
    for record in lcov.read_text().splitlines():
        key, _, value = record.partition(":")
        if key == "SF":
            file = root / value
        elif key == "DA":
            line, count = map(int, value.split(",")[:2])
            hits[file, line] = count > 0
    return hits


def line_agreement(root: Path) -> float:
    """The share of the lines in both tools' LCOV on which they agree. cargo-llvm-cov measures no doctests."""
    own_path, peer_path = (root.parent / f"{root.name}.{tool}.lcov" for tool in ("ctxcov", "llvm"))
    run(["cargo", "ctxcov", "--tests", "--lcov", str(own_path)], root)
    run(["cargo", "llvm-cov", "--tests", "--lcov", "--output-path", str(peer_path)], root)
    own, peer = hits_by_line(own_path, root), hits_by_line(peer_path, root)
    shared = own.keys() & peer.keys()
    return sum(own[line] == peer[line] for line in shared) / len(shared)


def row(root: Path) -> list[object]:
    passed_under_cargo = passed_count(run(["cargo", "test"], root).output)
    report_path = root.parent / f"{root.name}.json"
    run(["cargo", "ctxcov", "--json", str(report_path)], root)
    report = json.loads(report_path.read_text())
    passed = len(passed_tests(report))
    tests = f"{passed:,}" if passed == passed_under_cargo else f"{passed:,}, but {passed_under_cargo:,} under cargo"
    return [tests, report["criteria"]["function"]["total"], len(report["unmeasured"]), f"{line_agreement(root):.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the crates, builds and reports")
    parser.add_argument("specs", nargs="*", default=CRATES)
    options = parser.parse_args()

    print_header(["Crate", "Tests", "Functions", "Unmeasured", "Lines"])
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        for specs in options.specs:
            print_row([specs, *row(unpack(specs, folder))])


if __name__ == "__main__":
    main()
