"""Prints the tables of docs/study.md, and writes a row for each fault."""

import csv
import itertools
import random
import statistics
from collections.abc import Callable
from pathlib import Path

from common import print_header, print_row
from fault_study.scoring import (
    EARLIER_FIRST_SCREEN,
    FIRST_SCREEN,
    FULL_COVERAGE,
    HUNT,
    SURVIVORS,
    Result,
    chance_of_a_hit,
)

RESAMPLES = 2000
SCREENS = (FIRST_SCREEN, EARLIER_FIRST_SCREEN)
PLAIN_CRITERIA = ["function", "statement", "branch", "condition", "mcdc", "expression"]
RANK_LIMITS = (1, 3, 7, 15)
RESULT_COLUMNS = ["crate", "faulty", "half", "test", "functions", "full coverage", "place", "of", "pointed at by"]


def interval(results: list[Result], value: Callable[[Result], float], sign: str = "") -> str:
    """Of the mean, in percent. Whole crates are resampled, since the faults of one crate are alike."""
    by_crate = itertools.groupby(results, key=lambda result: result.fault.pair.crate)
    crates = [[value(result) for result in of_crate] for _, of_crate in by_crate]
    generator = random.Random(0)
    resamples = (generator.choices(crates, k=len(crates)) for _ in range(RESAMPLES))
    means = sorted(statistics.fmean(itertools.chain(*resample)) for resample in resamples)
    low, high = means[RESAMPLES // 40], means[-1 - RESAMPLES // 40]
    return f"{round(100 * low):{sign}} to {round(100 * high):{sign}}"


def per_fault(total: float, faults: float) -> str:
    return f"{total / faults:,.0f}" if faults >= 0.5 else ""


def adds_to_branch(result: Result, name: str) -> bool:
    plain = (result.scores[each].points for each in ("function", "branch") if each in result.scores)
    return result.scores[name].points and not any(plain)


def row_of(name: str, all_results: list[Result]) -> list[str]:
    """Over the faults of the releases in which the criterion has goals."""
    results = [result for result in all_results if name in result.scores]
    scores = [result.scores[name] for result in results]
    pointed = sum(score.points for score in scores)
    expected = sum(score.chance or 0 for score in scores)
    to_read = sum({result.fault.pair: result.scores[name].to_read for result in results}.values())
    lead = interval(results, lambda result: result.scores[name].points - (result.scores[name].chance or 0), "+")
    return [
        name if name == SURVIVORS else f"`{name}`",
        f"{pointed} of {len(results)}",
        f"{pointed / len(results):.0%} ({interval(results, lambda result: result.scores[name].points)})",
        f"{expected / len(results):.0%}",
        f"{round(100 * (pointed - expected) / len(results)):+} ({lead})",
        per_fault(to_read, pointed),
        per_fault(to_read, expected),
        str(sum(adds_to_branch(result, name) for result in results)),
    ]


def print_criteria(title: str, results: list[Result], left_out: tuple[str, ...] = ()) -> None:
    crates = {result.fault.pair.crate for result in results}
    print(f"\n### {title}: {len(results)} faults in {len(crates)} crates\n")
    names = {name for result in results for name in result.scores}
    others = sorted(names - {*PLAIN_CRITERIA, SURVIVORS, HUNT, *SCREENS})
    print_header(["", "Faults", "Share", "Chance", "Lead, in points", "To read", "By chance", "Beyond `branch`"])
    for name in [*PLAIN_CRITERIA, *others, SURVIVORS, HUNT]:
        if name in names and name not in left_out:
            print_row(row_of(name, results))


def print_screens(halves: dict[str, list[Result]]) -> None:
    print("\n### The first screen\n")
    print_header(["Half", "Faults", "Today's", "Chance", "That of d44cd3a", "Lead, in points", "Functions named"])
    for title, all_results in halves.items():
        results = [result for result in all_results if EARLIER_FIRST_SCREEN in result.scores]
        if results:
            today, earlier = (sum(result.scores[name].points for result in results) for name in SCREENS)
            chance = sum(result.scores[FIRST_SCREEN].chance or 0 for result in results)
            points = round(100 * (today - earlier) / len(results))
            lead = f"{points:+} ({interval(results, lead_over_earlier_screen, '+')})"
            named = (statistics.fmean(result.scores[name].to_read for result in results) for name in SCREENS)
            print_row([title, len(results), today, f"{chance:.1f}", earlier, lead, "{:.0f} and {:.0f}".format(*named)])


def lead_over_earlier_screen(result: Result) -> float:
    return result.scores[FIRST_SCREEN].points - result.scores[EARLIER_FIRST_SCREEN].points


def print_ranks(halves: dict[str, list[Result]]) -> None:
    print("\n### How far down the list, with chance in brackets\n")
    firsts = (f"First {limit}" for limit in RANK_LIMITS)
    print_header(["Half", *firsts, "Anywhere", "Median place", "Median length"])
    for title, results in halves.items():
        listed = [result for result in results if result.ranks]
        if listed:
            place = statistics.median(result.ranks[0] for result in listed)
            length = statistics.median(result.entries for result in listed)
            counts = (among_the_first(limit, listed) for limit in RANK_LIMITS)
            print_row([title, *counts, len(listed), f"{place:g}", f"{length:g}"])


def among_the_first(limit: int, results: list[Result]) -> str:
    chance = sum(chance_of_a_hit(limit, len(result.ranks), result.entries) for result in results)
    return f"{sum(result.ranks[0] <= limit for result in results)} ({chance:.1f})"


def print_all(results: list[Result]) -> None:
    halves = {
        "tuning": [result for result in results if not result.fault.is_held_out],
        "held out": [result for result in results if result.fault.is_held_out],
    }
    print_criteria("All", results)
    fully_covered = [result for result in results if result.has_full_coverage]
    print_criteria("With full branch coverage", fully_covered, left_out=FULL_COVERAGE)
    for title, half in halves.items():
        print_criteria(title.capitalize(), half)
    print_screens(halves)
    print_ranks(halves)


def write_results(results: list[Result], path: Path) -> None:
    with open(path, "w", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(RESULT_COLUMNS)
        for result in results:
            fault = result.fault
            half = "held out" if fault.is_held_out else "tuning"
            pointing = ", ".join(name for name, score in result.scores.items() if score.points)
            coverage = "yes" if result.has_full_coverage else "no"
            rank = min(result.ranks, default=None)
            cells = [fault.tests[0], ", ".join(result.functions), coverage, rank, result.entries, pointing]
            writer.writerow([fault.pair.crate, fault.pair.faulty, half, *cells])
