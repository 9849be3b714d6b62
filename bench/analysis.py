"""Times `cargo ctxcov report` on made runs of `analyze`, and weighs it. It needs the package xxhash.

    python3 bench/analysis.py
"""

import json
import random
import tempfile
from pathlib import Path
from typing import Any

import xxhash

from common import weigh

# Tests, goals and mutants.
SIZES = [(500, 5_000, 2_000), (5_000, 50_000, 20_000)]
# A function has its own goal, five statements and four branches.
KINDS = ["function", *["statement"] * 5, *["arm"] * 4]


def place(line: int, end_line: int) -> dict[str, int]:
    return {"file": 0, "line": line + 1, "column": 1, "end_line": end_line + 1}


def made_run(tests: int, goals: int, mutants: int) -> dict[str, Any]:
    """A few functions are run by most tests, and most by a few. No two goals need be covered together."""
    chance, size = random.Random(1), len(KINDS)
    covering: list[list[int]] = []
    for _ in range(goals // size):
        callers = chance.sample(range(tests), round(tests ** (chance.random() ** 1.5)))
        covering += [callers] + [[test for test in callers if chance.random() < 0.6] for _ in range(size - 1)]
    hits: list[list[int]] = [[] for _ in range(tests)]
    for site, its_tests in enumerate(covering):
        for test in its_tests:
            hits[test].append(site)

    def mutant(index: int) -> dict[str, Any]:
        site = index * goals // mutants
        killers = [test for test in covering[site] if chance.random() < 0.5]
        status = "killed" if killers else "survived" if covering[site] else "uncovered"
        verdict = {"status": status, "killed_by": killers, "reached_by": covering[site]}
        patch = {"operator": "bool", "original": "true", "replacement": "false", "context_gaps": []}
        return {"id": f"{index:016x}", "place": place(site, site), "function": f"f{site // size}", "verdict": verdict, **patch}

    return {
        **dict.fromkeys(["auto_states", "count_seen", "skip_failing", "interrupted"], False),
        **dict.fromkeys(["contexts", "notes", "warnings"], []),
        **dict.fromkeys(["members", "packages"], ["made"]),
        "source_digest": "",
        "files": [{"path": "src/lib.rs", "package": "made", "text": "true\n" * goals}],
        "functions": [
            {"name": f"f{first // size}", "path": f"f{first // size}", "place": place(first, first + size - 1),
             "pairings": [], "closures_know_instance": True}
            for first in range(0, goals, size)
        ],
        "sites": [
            {"function": site // size, "kind": KINDS[site % size], "place": place(site, site), "deferred": False, "digest": site}
            for site in range(goals)
        ],
        "tests": [
            {"name": f"t{test}", "suite": "made", "outcome": "passed", "whole_binary": False, "seconds": 0.01, "output": "",
             "hits": [{"contexts": [], "sites": sites}]}
            for test, sites in enumerate(hits)
        ],
        "mutation": {
            "mutants": [mutant(index) for index in range(mutants)], "is_sample": False, "is_narrowed": False, "reused": 0,
            "seconds": dict.fromkeys(["building", "weeding", "running"], 0), "analysis_seed": 0,
        },
    }


def main() -> None:
    print("| Tests | Goals | Mutants | Time | Peak memory |\n" + "|---" * 5 + "|")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            text = json.dumps(made_run(*size), separators=(",", ":"))
            heading = f'"format":"ctxcov run","format_version":2,"digest":"{xxhash.xxh3_64_hexdigest(text.encode())}"'
            Path(scratch, "made.run").write_text(f'{{{heading},"run":{text}}}')
            seconds, mebibytes = weigh(["cargo", "ctxcov", "report", "made.run"], Path(scratch))
        print(f"| {' | '.join(f'{each:,}' for each in size)} | {seconds:.1f} s | {mebibytes:.0f} MiB |", flush=True)


if __name__ == "__main__":
    main()
