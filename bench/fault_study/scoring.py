"""Decides, from what was measured, which criteria and reports pointed at a fault."""

import functools
import json
import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from common import Json, run_unchecked
from fault_study.labels import Change
from fault_study.measuring import Files, among, fixed_functions, lies_in, read_json, read_run

UNDETECTED = ("survived", "uncovered")
SCORED = (*UNDETECTED, "killed", "timeout", "out_of_memory")
FULL_COVERAGE = ("function", "statement", "branch")
SURVIVORS, HUNT = "survivors", "hunt"
FIRST_SCREEN, EARLIER_FIRST_SCREEN = "first screen", "first screen of d44cd3a"


class LeftOut(Exception):
    """A fault cannot be scored. The message is the reason."""


@dataclass
class Score:
    """How one criterion or report did on one fault."""

    points: bool
    to_read: float
    """Its gaps, survivors or findings in the whole release, or the functions that a screen names."""
    chance: float | None
    """That as many, picked at random, would point at the fault."""


@dataclass
class Result:
    fault: Change
    functions: list[str]
    has_full_coverage: bool
    ranks: list[int]
    """Of the entries of "What to test next" with a gap that points at the fault."""
    entries: int
    scores: dict[str, Score] = field(default_factory=dict)
    """A criterion with no goals in the release has none, and nor has a command that failed."""


def chance_of_a_hit(picks: int, hits: int, total: int) -> float:
    """That `picks` of `total` things include one of `hits`."""
    picks = min(picks, total)
    return 1 - math.comb(total - hits, picks) / math.comb(total, picks)


# The faults of one release are scored in a row, and share its two runs.
@functools.lru_cache(maxsize=2)
def report_of(run: Path) -> tuple[Json, str]:
    """The JSON and the first screen, as today's ctxcov makes them from a saved run."""
    json_path = run.with_suffix(".report")
    command = ["cargo-ctxcov", "ctxcov", "report", str(run), f"--json={json_path}", "--color=never"]
    screen = run_unchecked(command, run.parent).output
    return json.loads(json_path.read_text()), screen


def entries_on(screen: str) -> list[str]:
    """The text of each numbered entry of "What to test next"."""
    section = screen.partition("What to test next\n")[2].partition("\n\n")[0]
    return re.split(r"(?m)^ {1,2}\d+\. ", section)[1:]


def names_function(entry: str, function: Json) -> bool:
    """Whether an entry prints a line of the function, or its name together with its type or file."""
    places = re.findall(r"(\S+\.rs):(\d+)", entry)
    if any(lies_in([function], file, int(line)) for file, line in places):
        return True
    name = function["name"].rpartition("::")[2]
    is_named = re.search(rf"(`|::|: |, |^ +){re.escape(name)}(`|,| and |  |$)", entry, re.MULTILINE)
    owner = function.get("owner")
    if not owner:
        return bool(is_named) and function["place"]["path"] in entry
    # The two versions differ in how they print a type's path, its generics, and the types of a macro.
    types = re.findall(r"(\w+)(?![\w:])", re.sub(r"<.*?>+", "", owner))
    return bool(is_named) and any(re.search(rf"\b{each}\b", entry) for each in types)


def score_screen(screen: str, functions: list[Json], run: Json, chance: float | None) -> Score:
    entries = entries_on(screen)

    def is_named(function: Json) -> bool:
        return any(names_function(entry, function) for entry in entries)

    # One name stands for all its overloads.
    names = {function["name"] for function in run["functions"] if is_named(function)}
    return Score(any(map(is_named, functions)), len(names), chance)


def score_criteria(report: Json, pointing: list[Json]) -> dict[str, Score]:
    def place_of(gap: Json) -> tuple[object, ...]:
        """Criteria that share a goal have different ids for it."""
        return gap["file"], gap["line"], gap["column"], gap["kind"], gap["context"]

    hits, total = len(set(map(place_of, pointing))), len(set(map(place_of, report["gaps"])))
    scores = {}
    for criterion, figure in report["criteria"].items():
        gaps = figure["total"] - figure["covered"]
        points = any(gap["criterion"] == criterion for gap in pointing)
        scores[criterion] = Score(points, gaps, chance_of_a_hit(gaps, hits, total))
    return scores


def score_survivors(sample: Json, selection: Json, functions: list[Json]) -> Score | None:
    """`None` if the selection lacks a mutant of the functions."""
    own = [mutant["status"] for mutant in among(functions, selection["mutants"])]
    if len(own) < len(among(functions, sample["mutants"])):
        return None
    own_scored, own_survivors = sum(each in SCORED for each in own), sum(each in UNDETECTED for each in own)
    tried = [mutant["status"] for mutant in sample["mutants"] if mutant["status"] != "skipped"]
    # Each mutant of the sample stands for this many.
    scale = len(sample["mutants"]) / max(len(tried), 1)
    scored = max(round(scale * sum(status in SCORED for status in tried)), own_scored)
    survivors = max(round(scale * sum(status in UNDETECTED for status in tried)), own_survivors)
    return Score(own_survivors > 0, survivors, chance_of_a_hit(survivors, own_scored, scored))


def score_hunt(report: Json, functions: list[Json], run: Json) -> Score:
    findings = report["findings"]
    chance = chance_of_a_hit(len(findings), len(functions), len(run["functions"]))
    return Score(bool(among(functions, findings)), len(findings), chance)


def check_revealing_run(fault: Change, files: Files, functions: list[Json]) -> None:
    """May raise `LeftOut`."""
    run = read_run(files.of_fault(fault, ".run"))
    failing = [test for test in run["tests"] if test["outcome"] in ("failed", "timed_out")]
    if not failing:
        raise LeftOut("its tests pass with probes")
    entered = {run["sites"][site]["function"] for test in failing for hit in test["hits"] for site in hit["sites"]}
    places = (run["functions"][function]["place"] for function in entered)
    if not any(lies_in(functions, place["path"], place["line"]) for place in places):
        raise LeftOut("its tests enter no fixed function")


def score(fault: Change, files: Files) -> Result:
    """May raise `LeftOut`."""
    merged = read_json(files.of_fault(fault, ".json"))
    if merged is None or not (files / "default.run").exists():
        raise LeftOut("its release could not be measured")
    run = read_run(files / "default.run")
    functions = fixed_functions(fault, run)
    if not functions:
        raise LeftOut("the fix lies in no measured function")
    check_revealing_run(fault, files, functions)

    old, _ = report_of(files / "old.run")
    own_gaps = among(functions, old["gaps"])
    still_open = {gap["id"] for gap in merged["gaps"]}
    pointing = [gap for gap in own_gaps if gap["id"] not in still_open]

    default, screen = report_of(files / "default.run")
    pointing_ids = {gap["id"] for gap in pointing}
    shown = [gap for gap in default["gaps"] if gap["id"] in pointing_ids]
    with_a_gap = [function for function in functions if among([function], shown)]
    entries = default["suggestions"]
    ranks = [rank for rank, entry in enumerate(entries, 1) if pointing_ids.intersection(entry["gaps"])]

    has_full_coverage = not any(gap["criterion"] in FULL_COVERAGE for gap in own_gaps)
    names = [function["name"] for function in functions]
    result = Result(fault, names, has_full_coverage, ranks, len(entries))
    result.scores = score_criteria(old, pointing)
    chance = chance_of_a_hit(len(entries_on(screen)), len(ranks), len(entries))
    result.scores[FIRST_SCREEN] = score_screen(screen, with_a_gap, run, chance)
    if (files / "earlier.txt").exists():
        result.scores[EARLIER_FIRST_SCREEN] = score_screen((files / "earlier.txt").read_text(), with_a_gap, run, None)
    sample, selection = read_json(files / "sample.json"), read_json(files / "mutants.json") or {"mutants": []}
    if sample and (survivors := score_survivors(sample, selection, functions)):
        result.scores[SURVIVORS] = survivors
    if hunted := read_json(files / "hunt.json"):
        result.scores[HUNT] = score_hunt(hunted, functions, run)
    return result
