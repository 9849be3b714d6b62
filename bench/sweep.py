"""Checks `cargo ctxcov` against `cargo test` on the published crates in sweep.txt.

    python3 bench/sweep.py [--folder DIR] [--part K/N] [NAME ...]

For each crate, the same tests must pass under both, and each verdict that `mutate --verify` tries must agree,
or differ only as the manual allows.
"""

import argparse
import collections
import json
import re
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from common import CommandFailed, Json, passed_count, passed_tests, print_header, print_row, read_specs, run_limited, unpack

SAMPLED_MUTANTS = 30
VERIFIED_MUTANTS = 12


@dataclass
class Entry:
    """A line of sweep.txt."""

    kind: str
    specs: str
    """`name@version`, or for a workspace several of those joined by `,`."""


@dataclass
class Row:
    """What came of one crate."""

    tests: int = 0
    verified: int = 0
    allowed: int = 0
    """The verified verdicts that differ from the real patch's in a way that the manual allows."""
    faults: list[str] = field(default_factory=list)


def chosen_entries(part: str, names: list[str]) -> list[Entry]:
    """For the part `K/N`, every Nth entry from the Kth. If there are `names`, only the entries that have one."""
    entries = [Entry(*line.split()) for line in read_specs(Path(__file__).with_name("sweep.txt"))]
    first, step = map(int, part.split("/"))
    return [entry for entry in entries[first - 1 :: step] if not names or entry.specs.split("@")[0] in names]


def passed_under_cargo(output: str) -> collections.Counter[str]:
    """The tests that `cargo test` shows as passed, named as ctxcov names them."""
    line = r"(?m)^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. ok$"
    names = re.findall(line, output)
    return collections.Counter(re.sub(r"^.*[-/][0-9a-f]{16}/out/", "$OUT_DIR/", name) for name in names)


def check_tests(row: Row, cargo_output: str, report: Json) -> None:
    """Adds a fault unless the same tests passed under cargo and under ctxcov."""
    expected = passed_count(cargo_output)
    passed = passed_tests(report)
    row.tests = len(passed)
    # A test's own output can break up cargo's line for it, so some names may be lost. The count is always right.
    missing = passed_under_cargo(cargo_output) - collections.Counter(passed)
    if missing or len(passed) != expected:
        row.faults.append(f"{len(passed)} tests passed, {expected} under cargo; missing: {list(missing)[:3]}")


def check_verdicts(row: Row, report: Json) -> None:
    """Adds a fault for each verdict that `--verify` found wrong or could not check."""
    verified = [mutant for mutant in report["mutants"] if "verification" in mutant]
    row.verified = len(verified)
    for mutant in verified:
        check = mutant["verification"]
        if check["result"] == "allowed":
            row.allowed += 1
        elif check["result"] != "agrees":
            row.faults.append(f"{mutant['file']}:{mutant['line']} {mutant['id']}: {check['result']}, {check['note']}")
    row.faults += [warning for warning in report["warnings"] if "verified" in warning]


def check_crate(root: Path, build_folder: Path) -> Row:
    report_path = root.parent / f"{root.name}.json"

    def ctxcov(*arguments: str) -> Json:
        run_limited(["cargo", "ctxcov", *arguments, "--json", str(report_path)], root, build_folder)
        return json.loads(report_path.read_text())

    row = Row()
    try:
        cargo_output = run_limited(["cargo", "test"], root, build_folder)
        check_tests(row, cargo_output, ctxcov())
        check_verdicts(row, ctxcov("mutate", "--fresh", f"--sample={SAMPLED_MUTANTS}", f"--verify={VERIFIED_MUTANTS}"))
    except CommandFailed as failure:
        row.faults.append(str(failure))
    return row


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """The options of each script that goes through the crates of the sweep."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--folder", type=Path, help="keeps the crates, builds and logs")
    parser.add_argument("--part", default="1/1", help="only every Nth crate, from the Kth")
    parser.add_argument("names", nargs="*")
    return parser


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    part = options.part.split("/")[0]

    rows = []
    print_header(["Crate", "Kind", "Tests", "Verified", "Allowed", "Time", "Faults"])
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        for entry in chosen_entries(options.part, options.names):
            start = time.monotonic()
            row = check_crate(unpack(entry.specs, folder), folder / f"build-{part}")
            rows.append(row)
            seconds = time.monotonic() - start
            faults = "; ".join(row.faults)
            print_row([entry.specs, entry.kind, row.tests, row.verified, row.allowed, f"{seconds:.0f} s", faults])

    wrong = sum(bool(row.faults) for row in rows)
    tests = sum(row.tests for row in rows)
    verified = sum(row.verified for row in rows)
    print(f"\n{len(rows) - wrong} of {len(rows)} crates are right; {tests} tests, {verified} verdicts verified")
    sys.exit(1 if wrong or not rows else 0)


if __name__ == "__main__":
    main()
