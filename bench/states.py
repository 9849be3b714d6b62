"""Checks `--infer-states` and `--mcdc` on the published crates in sweep.txt, and counts their context goals.

    python3 bench/states.py [--folder DIR] [--part K/N] [--earlier PROGRAM] [NAME ...]

For each crate, the two flags must leave the tests and the plain figures as they are, and no test may run a pairing that
ctxcov calls impossible. PROGRAM is an earlier release of `cargo-ctxcov`, whose figures this one must repeat.
"""

import json
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from common import CommandFailed, Json, print_header, print_row, run_limited
from sweep import argument_parser, chosen_entries, unpack

PLAIN_CRITERIA = ["function", "statement", "branch", "condition"]


@dataclass
class Row:
    """What came of one crate."""

    context_goals: dict[str, int] = field(default_factory=dict)
    """By run: the goals of a function in some context."""
    impossible: int = 0
    transitions: int = 0
    faults: list[str] = field(default_factory=list)


def context_goals(report: Json) -> int:
    return sum(figure["total"] for name, figure in report["criteria"].items() if name.endswith(".function"))


def passed(report: Json) -> list[str]:
    return sorted(test["name"] for test in report["tests"] if test["outcome"] == "passed")


def differences(name: str, report: Json, plain: Json, criteria: list[str]) -> list[str]:
    """How `report` differs from the plain run. Only totals are compared, since some tests do not repeat themselves."""
    total = lambda each, criterion: each["criteria"].get(criterion, {}).get("total")
    faults = [f"{name}: other goals of {each}" for each in criteria if total(report, each) != total(plain, each)]
    if passed(report) != passed(plain):
        faults.append(f"{name}: other tests passed")
    if len(report["unmeasured"]) != len(plain["unmeasured"]):
        faults.append(f"{name}: other code is unmeasured")
    return faults


def check_crate(root: Path, build_folder: Path, earlier: Path | None) -> Row:
    row = Row()

    def measure(name: str, command: list[str]) -> Json:
        path = root.parent / f"{root.name}.{name}.json"
        run_limited([*command, "--json", str(path)], root, build_folder)
        report = json.loads(path.read_text())
        row.context_goals[name] = context_goals(report)
        row.faults += [warning for warning in report["warnings"] if "fault of ctxcov" in warning]
        return report

    try:
        # Some tests run a program that only a plain build makes.
        run_limited(["cargo", "test", "--no-run"], root, build_folder)
        plain = measure("plain", ["cargo", "ctxcov"])
        inferred = measure("inferred", ["cargo", "ctxcov", "--infer-states", "--auto-states", "--mcdc"])
        row.faults += differences("with the flags", inferred, plain, PLAIN_CRITERIA)
        row.impossible = inferred["impossible_goals"]
        row.transitions = len(inferred["transitions"])
        if plain["inferable_types"]:
            measure("inferred", ["cargo", "ctxcov", "--infer-states"])
        else:
            row.context_goals["inferred"] = row.context_goals["plain"]
        if earlier:
            old = measure("earlier", [str(earlier)])
            row.faults += differences("earlier", old, plain, list(old["criteria"]))
    except CommandFailed as failure:
        row.faults.append(str(failure))
    return row


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--earlier", type=Path, metavar="PROGRAM")
    options = parser.parse_args()
    runs = ["earlier"] * bool(options.earlier) + ["plain", "inferred"]

    rows = []
    print_header(["Crate", *(f"Context goals, {name}" for name in runs), "Impossible", "Transitions", "Faults"])
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        build_folder = folder / f"build-{options.part.split('/')[0]}"
        for entry in chosen_entries(options.part, options.names):
            row = check_crate(unpack(entry.specs, folder), build_folder, options.earlier)
            rows.append(row)
            goals = [row.context_goals.get(name, "") for name in runs]
            print_row([entry.specs, *goals, row.impossible, row.transitions, "; ".join(row.faults)])

    wrong = sum(bool(row.faults) for row in rows)
    print(f"\n{len(rows) - wrong} of {len(rows)} crates are right; {sum(row.impossible for row in rows)} impossible goals")
    for name in runs:
        print(f"{name}: {sum(bool(row.context_goals.get(name)) for row in rows)} crates have a context goal")
    sys.exit(1 if wrong or not rows else 0)


if __name__ == "__main__":
    main()
