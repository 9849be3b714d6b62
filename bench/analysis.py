"""Measures the time and peak memory of `cargo ctxcov report` on synthetic runs of `analyze`.

    python3 bench/analysis.py

It needs GNU time and the Python package xxhash.
"""

import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

import xxhash

from common import Json, print_header, print_row, run


@dataclass
class Size:
    tests: int
    goals: int
    mutants: int


SIZES = [Size(tests=500, goals=5_000, mutants=2_000), Size(tests=5_000, goals=50_000, mutants=20_000)]
# The sites of each function: its own, five statements and four branches. Site n is on line n + 1.
SITE_KINDS = ["function", *["statement"] * 5, *["arm"] * 4]
SITES_PER_FUNCTION = len(SITE_KINDS)
# The chance that a test of a function covers any one site in it, and that a test which reaches a mutant kills it.
COVER_CHANCE = 0.6
KILL_CHANCE = 0.5


def place(first_site: int, last_site: int) -> Json:
    return {"file": 0, "line": first_site + 1, "column": 1, "end_line": last_site + 1}


def function_name(site: int) -> str:
    return f"f{site // SITES_PER_FUNCTION}"


def draw_tests_by_site(size: Size, rng: random.Random) -> list[list[int]]:
    """The tests that cover each site.

    A few functions are run by most tests, and most by a few. The sites in a function are covered independently.
    """
    tests_by_site = []
    for _ in range(size.goals // SITES_PER_FUNCTION):
        caller_count = round(size.tests ** (rng.random() ** 1.5))
        callers = rng.sample(range(size.tests), caller_count)
        tests_by_site.append(callers)
        for _ in range(SITES_PER_FUNCTION - 1):
            tests_by_site.append([test for test in callers if rng.random() < COVER_CHANCE])
    return tests_by_site


def function_record(first_site: int) -> Json:
    return {
        "name": function_name(first_site),
        "path": function_name(first_site),
        "place": place(first_site, first_site + SITES_PER_FUNCTION - 1),
        "pairings": [],
        "closures_know_instance": True,
    }


def site_record(site: int) -> Json:
    return {
        "function": site // SITES_PER_FUNCTION,
        "kind": SITE_KINDS[site % SITES_PER_FUNCTION],
        "place": place(site, site),
        "deferred": False,
        "digest": site,
    }


def test_record(test: int, sites: list[int]) -> Json:
    return {
        "name": f"t{test}",
        "suite": "made",
        "outcome": "passed",
        "whole_binary": False,
        "seconds": 0.01,
        "output": "",
        "hits": [{"contexts": [], "sites": sites}],
    }


def mutant_record(index: int, site: int, reached_by: list[int], rng: random.Random) -> Json:
    killed_by = [test for test in reached_by if rng.random() < KILL_CHANCE]
    if killed_by:
        status = "killed"
    elif reached_by:
        status = "survived"
    else:
        status = "uncovered"
    return {
        "id": f"{index:016x}",
        "place": place(site, site),
        "function": function_name(site),
        "verdict": {"status": status, "killed_by": killed_by, "reached_by": reached_by},
        "operator": "bool",
        "original": "true",
        "replacement": "false",
        "context_gaps": [],
    }


def synthetic_run(size: Size) -> Json:
    """What `analyze` would save for a crate of this size, with the mutants spread evenly over the sites."""
    rng = random.Random(1)
    tests_by_site = draw_tests_by_site(size, rng)
    sites_by_test: list[list[int]] = [[] for _ in range(size.tests)]
    for site, tests in enumerate(tests_by_site):
        for test in tests:
            sites_by_test[test].append(site)

    mutants = []
    for index in range(size.mutants):
        site = index * size.goals // size.mutants
        mutants.append(mutant_record(index, site, tests_by_site[site], rng))

    return {
        **dict.fromkeys(["auto_states", "count_seen", "skip_failing", "interrupted"], False),
        **dict.fromkeys(["contexts", "notes", "warnings"], []),
        **dict.fromkeys(["members", "packages"], ["made"]),
        "source_digest": "",
        "files": [{"path": "src/lib.rs", "package": "made", "text": "true\n" * size.goals}],
        "functions": [function_record(first_site) for first_site in range(0, size.goals, SITES_PER_FUNCTION)],
        "sites": [site_record(site) for site in range(size.goals)],
        "tests": [test_record(test, sites) for test, sites in enumerate(sites_by_test)],
        "mutation": {
            "mutants": mutants,
            "is_sample": False,
            "is_narrowed": False,
            "reused": 0,
            "seconds": dict.fromkeys(["building", "weeding", "running"], 0),
            "analysis_seed": 0,
        },
    }


def save_run(saved_run: Json, path: Path) -> None:
    """Writes a run as the tool does, with a digest of its exact text."""
    text = json.dumps(saved_run, separators=(",", ":"))
    digest = xxhash.xxh3_64_hexdigest(text.encode())
    path.write_text(f'{{"format":"ctxcov run","format_version":2,"digest":"{digest}","run":{text}}}')


def main() -> None:
    print_header(["Tests", "Goals", "Mutants", "Time", "Peak memory"])
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            save_run(synthetic_run(size), Path(scratch, "made.run"))
            # GNU time ends the output with the peak resident memory, in KiB.
            report = run(["time", "--format=%M", "cargo", "ctxcov", "report", "made.run"], Path(scratch))
        peak_mib = int(report.output.split()[-1]) / 1024
        counts = [f"{count:,}" for count in (size.tests, size.goals, size.mutants)]
        print_row([*counts, f"{report.wall_seconds:.1f} s", f"{peak_mib:.0f} MiB"])


if __name__ == "__main__":
    main()
