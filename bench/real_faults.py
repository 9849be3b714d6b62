"""Measures which criteria point at real faults, and prints the tables of docs/study.md.

    python3 bench/real_faults.py            measures the labelled faults, and writes fault_study/results.tsv
    python3 bench/real_faults.py --tuning   measures the tuning half alone, to try a change of the ranking
    python3 bench/real_faults.py --mine     finds the revealing tests, and names those that have no label

With `--folder DIR`, what was mined or measured there is kept. The ctxcov on PATH still makes the reports anew.
"""

import argparse
import collections
import functools
import itertools
import multiprocessing
import sys
import tempfile
from pathlib import Path

from common import print_header, print_row, read_specs, run
from fault_study import labels, measuring, mining, scoring, tables
from fault_study.labels import Change
from fault_study.releases import numbers_of

# So that no crate decides the results.
MAX_RELEASES_OF_A_CRATE = 3
EARLIER_COMMIT = "d44cd3a"


def mine(folder: Path) -> bool:
    """Gives whether every revealing test has a label."""
    specs = read_specs(labels.FOLDER / "crates.txt")
    with multiprocessing.Pool() as pool:
        crates = pool.map(functools.partial(mining.mine_crate, folder=folder), specs, chunksize=1)
    pairs = list(itertools.chain(*crates))
    print_header(["Outcome", "Pairs of releases"])
    for row in collections.Counter(pair["outcome"] for pair in pairs).most_common():
        print_row(row)

    changes = labels.read_changes()
    print(f"\n{len(pairs)} pairs of {len(crates)} crates; {dict(collections.Counter(each.label for each in changes))}")
    labelled = {(change.pair.crate, change.pair.faulty, test) for change in changes for test in change.tests}
    found = {(pair["crate"], pair["faulty"], test["test"]) for pair in pairs for test in pair["tests"]}
    for crate, version, test in sorted(found - labelled):
        print(f"{crate} {version}: {test} has no label")
    return found <= labelled


def faults_by_release() -> list[list[Change]]:
    """Of the latest faulty releases of each crate."""
    faults = [change for change in labels.read_changes() if change.label == "fault"]
    faults.sort(key=lambda fault: (fault.pair.crate, numbers_of(fault.pair.faulty)))
    releases = [list(group) for _, group in itertools.groupby(faults, key=lambda fault: fault.pair)]
    by_crate = itertools.groupby(releases, key=lambda release: release[0].pair.crate)
    return [release for _, group in by_crate for release in list(group)[-MAX_RELEASES_OF_A_CRATE:]]


def build_earlier_tool(folder: Path) -> Path:
    source = folder / EARLIER_COMMIT
    program = source / "target/release/cargo-ctxcov"
    if not program.exists():
        run(["git", "clone", "--quiet", str(Path(__file__).parent.parent.resolve()), str(source)], folder)
        run(["git", "checkout", "--quiet", EARLIER_COMMIT], source)
        run(["cargo", "build", "--release", "--locked", "--package=cargo-ctxcov", "--target-dir=target"], source)
    return program


def study(folder: Path, only_tuning: bool) -> None:
    releases = [faults for faults in faults_by_release() if not (only_tuning and faults[0].is_held_out)]
    measure = functools.partial(measuring.measure, folder=folder, earlier_tool=build_earlier_tool(folder))
    with multiprocessing.Pool() as pool:
        pool.map(measure, releases, chunksize=1)

    results = []
    for fault in itertools.chain(*releases):
        try:
            results.append(scoring.score(fault, measuring.files_of(fault.pair, folder)))
        except scoring.LeftOut as reason:
            print(f"Left out: {fault.pair}, {fault.tests[0]}: {reason}")
    for failure in sorted(folder.glob("measured/*/*.failed")):
        print(f"Did not finish: {failure.parent.name}, {failure.stem}")
    tables.print_all(results)
    if not only_tuning:
        tables.write_results(results, labels.FOLDER / "results.tsv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, help="keeps the builds and the runs")
    parser.add_argument("--mine", action="store_true")
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        if options.mine:
            sys.exit(0 if mine(folder) else 1)
        study(folder, options.tuning)


if __name__ == "__main__":
    main()
