"""Runs `cargo ctxcov analyze` on published crates, and prints the table of docs/study.md.

    python3 bench/study.py [FOLDER]

With FOLDER, the builds and each crate's JSON are kept there, and a crate that has its JSON is not run again.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from common import fetch, run

Json = dict[str, Any]

# Doctests are left out where they are few beside the others, since each must be compiled.
CRATES = {
    "semver@1.0.28": [],
    "strsim@0.11.1": [],
    "arrayvec@0.7.9": ["--tests"],
    "indexmap@2.15.0": ["--tests"],
    "roxmltree@0.21.3": ["--tests"],
    "regex-syntax@0.8.12": ["--tests"],
    "either@1.19.0": [],
    "bytes@1.12.2": ["--tests"],
    "num-traits@0.2.19": ["--tests"],
}
FLAGS = ["--auto-states", "--dataflow", "--sample", "500"]
KINDS = {
    "implementor": "implementor.branch",
    "state": "state.branch",
    "instance": "instance.branch",
    "constructor": "dataflow.constructor",
    "closure": "dataflow.closure",
    "expression": "expression",
}


def analyze(spec: str, scratch: Path) -> Json:
    result = scratch / f"{spec}.json"
    if not result.exists():
        folder = fetch(spec, scratch)
        seconds, _ = run(["cargo", "ctxcov", "analyze", *FLAGS, *CRATES[spec], "--json", str(result)], folder)
        print(f"{spec}: {seconds:.0f} s", file=sys.stderr)
    return json.loads(result.read_text())["analysis"]


def gain(comparison: Json | None) -> str:
    if comparison is None:
        return ""
    if comparison["verdict"] == "too_few":
        return "too few"
    points = f"{round(100 * comparison['gain'], 1) + 0:+.1f}"
    return f"**{points}**" if comparison["verdict"] == "helps" else points


def tau(correlations: list[Json], key: str) -> str:
    """The median over the sizes, which leaves the effect of size out."""
    values = [each[key] for each in correlations if each["size"] and each[key] is not None]
    return f"{statistics.median(values):.2f}" if values else ""


def row(spec: str, analysis: Json) -> list[str]:
    criteria = analysis["criteria"]
    branch = criteria["branch"]
    return [
        spec.replace("@", " "),
        str(analysis["pool"]),
        str(analysis["killable"]),
        gain(branch["adequate"]),
        *(gain(criteria.get(name, {}).get("where_it_applies")) for name in KINDS.values()),
        " / ".join(tau(branch["correlation"], key) for key in ("raw", "normalized")),
        tau(analysis["assertions"]["correlation"], "raw"),
    ]


def kind_of(criterion: str) -> str:
    first = criterion.removeprefix("dataflow.").split(".")[0]
    return "plain" if first in ("function", "statement", "branch", "condition") else first


def totals(analyses: list[Json]) -> str:
    """Over every criterion, and not only those in the table."""
    lines = []
    for kind in ["plain", *KINDS, "thread"]:
        worths = [worth for each in analyses for name, worth in each["criteria"].items() if kind_of(name) == kind]
        comparisons = [worth["adequate" if kind == "plain" else "where_it_applies"] for worth in worths]
        verdicts = [each["verdict"] for each in comparisons if each]
        lines.append(f"{kind}: {verdicts.count('helps')} of {len(verdicts) - verdicts.count('too_few')} help")
    pooled = [each["criteria"]["branch"]["correlation"][-1] for each in analyses]
    lines += [f"pooled {key}: {sorted(round(each[key], 2) for each in pooled)}" for key in ("raw", "normalized")]
    return "\n".join(lines)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(sys.argv[1] if sys.argv[1:] else temporary).resolve()
        scratch.mkdir(exist_ok=True)
        analyses = {spec: analyze(spec, scratch) for spec in CRATES}
    header = ["Crate", "Tests", "Killable", "branch", *KINDS, "τ branch", "τ assertions"]
    for cells in [header, ["---"] * len(header), *(row(spec, each) for spec, each in analyses.items())]:
        print(f"| {' | '.join(cells)} |")
    print(f"\n{totals(list(analyses.values()))}")


if __name__ == "__main__":
    main()
