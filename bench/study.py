"""Runs `cargo ctxcov analyze` on published crates, and prints the table of mutants in docs/study.md.

    python3 bench/study.py [FOLDER]

With FOLDER, the builds and each crate's JSON are kept there, and a crate that has its JSON is not run again.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from common import Json, fetch, print_row, run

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
FLAGS = ["--auto-states", "--infer-states", "--dataflow", "--mcdc", "--sample", "500"]
# For each kind of context or flow, the criterion that stands for it in the table.
CRITERION_BY_KIND = {
    "implementor": "implementor.branch",
    "state": "state.dependent",
    "expansion": "expansion.function",
    "instance": "instance.branch",
    "constructor": "dataflow.constructor",
    "closure": "dataflow.closure",
    "expression": "expression",
    "mcdc": "mcdc",
}


def analyze(spec: str, scratch: Path) -> Json:
    """The `analysis` of a crate's JSON report."""
    result = scratch / f"{spec}.json"
    if not result.exists():
        folder = fetch(spec, scratch)
        finished = run(["cargo", "ctxcov", "analyze", *FLAGS, *CRATES[spec], "--json", str(result)], folder)
        print(f"{spec}: {finished.wall_seconds:.0f} s", file=sys.stderr)
    return json.loads(result.read_text())["analysis"]


def gain_cell(comparison: Json | None) -> str:
    """The gain in percentage points, in bold if the criterion helps."""
    if comparison is None:
        return ""
    if comparison["verdict"] == "too_few":
        return "too few"
    # Adding 0 turns -0.0 into 0.0.
    points = f"{round(100 * comparison['gain'], 1) + 0:+.1f}"
    return f"**{points}**" if comparison["verdict"] == "helps" else points


def tau_cell(correlations: list[Json], key: str) -> str:
    """The median of Kendall's tau over the suite sizes, so that the size of a suite has no effect on it."""
    values = [each[key] for each in correlations if each["size"] and each[key] is not None]
    return f"{statistics.median(values):.2f}" if values else ""


def row(spec: str, analysis: Json) -> list[str]:
    criteria = analysis["criteria"]
    branch = criteria["branch"]
    return [
        spec.replace("@", " "),
        str(analysis["pool"]),
        str(analysis["killable"]),
        gain_cell(branch["adequate"]),
        *(gain_cell(criteria.get(name, {}).get("where_it_applies")) for name in CRITERION_BY_KIND.values()),
        " / ".join(tau_cell(branch["correlation"], key) for key in ("raw", "normalized")),
        tau_cell(analysis["assertions"]["correlation"], "raw"),
    ]


def kind_of(criterion: str) -> str:
    """`state.branch` is of the kind `state`, `dataflow.closure` of `closure`, and `branch` of `plain`."""
    first = criterion.removeprefix("dataflow.").split(".")[0]
    return "plain" if first in ("function", "statement", "branch", "condition") else first


def verdicts_of_kind(analyses: list[Json], kind: str) -> list[str]:
    comparison_key = "adequate" if kind == "plain" else "where_it_applies"
    verdicts = []
    for analysis in analyses:
        for criterion, result in analysis["criteria"].items():
            if kind_of(criterion) == kind and result[comparison_key]:
                verdicts.append(result[comparison_key]["verdict"])
    return verdicts


def totals(analyses: list[Json]) -> str:
    """How often each kind helps, over all its criteria and not only the one in the table."""
    lines = []
    for kind in ["plain", *CRITERION_BY_KIND, "thread"]:
        verdicts = verdicts_of_kind(analyses, kind)
        judged = len(verdicts) - verdicts.count("too_few")
        lines.append(f"{kind}: {verdicts.count('helps')} of {judged} help")
    # The last correlation is over suites of all sizes together.
    pooled = [analysis["criteria"]["branch"]["correlation"][-1] for analysis in analyses]
    for key in ("raw", "normalized"):
        lines.append(f"pooled {key}: {sorted(round(correlation[key], 2) for correlation in pooled)}")
    return "\n".join(lines)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(sys.argv[1] if sys.argv[1:] else temporary).resolve()
        scratch.mkdir(exist_ok=True)
        analyses = {spec: analyze(spec, scratch) for spec in CRATES}
    header = ["Crate", "Tests", "Killable", "branch", *CRITERION_BY_KIND, "τ branch", "τ assertions"]
    print_row(header)
    print_row(["---"] * len(header))
    for spec, analysis in analyses.items():
        print_row(row(spec, analysis))
    print(f"\n{totals(list(analyses.values()))}")


if __name__ == "__main__":
    main()
