"""Runs `cargo ctxcov hunt` on the published crates in hunt/crates.txt, and counts its findings by their labels.

    python3 bench/hunt.py [--folder DIR] [NAME ...]   hunts; a finding that hunt/labels.tsv lacks is printed
    python3 bench/hunt.py --time [--folder DIR]       compares the time of a hunt with that of a run of coverage
    python3 bench/hunt.py --confirm                   checks that the plain tests in faults/ all fail

A crate's source and tests are as published. Its benchmarks and examples are removed, with the dependencies that only
they use, since `cargo test` would build those too.
"""

import argparse
import collections
import csv
import json
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from common import (
    CommandFailed,
    Json,
    fetch,
    print_header,
    print_row,
    read_specs,
    remove_benchmarks_and_examples,
    run_limited,
    run_unchecked,
    source_of,
)

BENCH = Path(__file__).parent
UNLABELLED = "unlabelled"
METHOD_GROUPS = {
    method: group
    for group in [
        "size_hint, len",
        "count, last, next_back, nth",
        "hash, borrow",
        "eq, ne, partial_cmp",
        "read, seek",
        "clone, clone_from",
    ]
    for method in group.split(", ")
}
# Each doctest is a program to compile, so they are left out where there are enough other tests.
MIN_TESTS_WITHOUT_DOCTESTS = 8
TIMED_SHARE = 10


def read_labels() -> dict[tuple[str, str], str]:
    """The label of each finding, by its crate and its id."""
    with open(BENCH / "hunt/labels.tsv", newline="") as file:
        return {(row["crate"], row["id"]): row["label"] for row in csv.DictReader(file, delimiter="\t")}


def unpack(spec: str, folder: Path) -> Path:
    """Lock files are removed, so that the crates share the builds of their dependencies."""
    root = folder / spec.split("@")[0]
    if root.exists():
        return root
    fetch(spec, folder)
    (root / "Cargo.lock").unlink(missing_ok=True)
    remove_benchmarks_and_examples(root)
    return root


def ctxcov(root: Path, *arguments: str) -> float:
    """Runs the tool in a crate, and gives the seconds that it took."""
    targets = ["--tests"] if source_of(root).count("#[test]") >= MIN_TESTS_WITHOUT_DOCTESTS else []
    command = ["cargo", "ctxcov", *arguments, *targets, "--skip-failing", "--test-timeout=10"]
    start = time.monotonic()
    run_limited(command, root, root.parent / "build")
    return time.monotonic() - start


def hunt(spec: str, folder: Path) -> Json:
    """The JSON report. One that an earlier call left in the folder is reused."""
    root = unpack(spec, folder)
    report_path = folder / f"{root.name}.json"
    if not report_path.exists():
        ctxcov(root, "hunt", "--json", str(report_path))
        run_limited(["cargo", "ctxcov", "clean"], root, folder / "build")
    return json.loads(report_path.read_text())


def print_what_was_tried(reports: list[Json]) -> None:
    for kind in ("impls", "pairings"):
        counts = [report["hunt"][kind] for report in reports]
        tried, total = (sum(count[key] for count in counts) for key in ("tried", "total"))
        whole = sum(0 < count["tried"] == count["total"] for count in counts)
        print(f"{tried} of {total} {kind} were tried, and all of them in {whole} crates")
    print(f"{sum(len(report['observations']) for report in reports)} observations")


def print_counts(title: str, crates_by_key: dict[str, list[str]]) -> None:
    """A crate is listed once for each of its findings."""
    print()
    print_header([title, "Findings", "Crates"])
    for key, crates in sorted(crates_by_key.items(), key=lambda item: -len(item[1])):
        print_row([key, len(crates), len(set(crates))])


def hunt_all(specs: list[str], folder: Path) -> bool:
    """Gives whether every crate was hunted, and every finding has a label."""
    labels = read_labels()
    crates_by_label = collections.defaultdict(list)
    crates_by_wrong_method = collections.defaultdict(list)
    reports = []
    print_header(["Crate", "Impls tried", "Findings"])
    for spec in specs:
        try:
            report = hunt(spec, folder)
        except CommandFailed as failure:
            print_row([spec, "", failure])
            continue
        reports.append(report)
        cells = []
        for finding in report["findings"]:
            label = labels.get((spec, finding["id"]), UNLABELLED)
            crates_by_label[label].append(spec)
            if label == "real":
                method = finding["function"].rpartition("::")[2]
                crates_by_wrong_method[METHOD_GROUPS.get(method, method)].append(spec)
            cells.append(f"{finding['function']} {finding['id']} ({label})")
        print_row([spec, "{tried} of {total}".format_map(report["hunt"]["impls"]), ", ".join(cells)])

    print(f"\n{len(reports)} of {len(specs)} crates were hunted")
    print_what_was_tried(reports)
    print_counts("Label", crates_by_label)
    print_counts("The wrong method", crates_by_wrong_method)
    return len(reports) == len(specs) and UNLABELLED not in crates_by_label


def time_some(specs: list[str], folder: Path) -> bool:
    """Each timed command compiles the crate anew, and finds its dependencies built."""
    ratios = []
    print_header(["Crate", "cargo ctxcov", "hunt", "Ratio"])
    for spec in specs[::TIMED_SHARE]:
        hunt(spec, folder)
        root = unpack(spec, folder)
        coverage_seconds = ctxcov(root)
        hunt_seconds = ctxcov(root, "hunt")
        run_limited(["cargo", "ctxcov", "clean"], root, folder / "build")
        ratios.append(hunt_seconds / coverage_seconds)
        print_row([spec, f"{coverage_seconds:.1f} s", f"{hunt_seconds:.1f} s", f"{ratios[-1]:.1f}"])
    print(f"\nOf {len(ratios)} crates, the median ratio is {statistics.median(ratios):.1f}, and the highest {max(ratios):.1f}")
    return True


def confirm() -> bool:
    """Gives whether each plain test fails, and each crate with a real finding has one. A module has its crate's name."""
    output = run_unchecked(["cargo", "test", "--lib"], BENCH / "faults").output
    outcomes = re.findall(r"(?m)^test (\S+) \.\.\. (\w+)$", output)
    failing = [name for name, outcome in outcomes if outcome == "FAILED"]
    confirmed = {name.split("::")[-2] for name in failing}
    real = {spec.split("@")[0].replace("-", "_") for (spec, _), label in read_labels().items() if label == "real"}
    print(f"{len(failing)} of {len(outcomes)} plain tests fail, in {len(confirmed)} crates")
    for name in sorted(real - confirmed):
        print(f"{name} has a real finding, and no test that fails")
    return len(failing) == len(outcomes) > 0 and real <= confirmed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, help="keeps the crates, builds, reports and logs")
    parser.add_argument("--time", action="store_true")
    parser.add_argument("--confirm", action="store_true")
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    listed = read_specs(BENCH / "hunt/crates.txt")
    specs = [spec for spec in listed if not options.names or spec.split("@")[0] in options.names]

    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        holds = confirm() if options.confirm else (time_some if options.time else hunt_all)(specs, folder)
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
