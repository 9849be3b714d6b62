"""The labels of the revealing tests, and the half of the study that each crate is in."""

import csv
import hashlib
from dataclasses import dataclass
from pathlib import Path

from fault_study.releases import Pair

FOLDER = Path(__file__).parent
# The tool was developed on these, so they cannot be held out.
FAMILIAR_CRATES = ("bytes", "semver")


@dataclass(frozen=True)
class Change:
    """A change between two releases, and the tests that reveal it."""

    pair: Pair
    label: str
    tests: tuple[str, ...]
    lines: tuple[tuple[str, int], ...]
    """For a fault, a file and a line in each function of the faulty release that the fix edited."""

    @property
    def is_held_out(self) -> bool:
        crate = self.pair.crate
        return crate not in FAMILIAR_CRATES and hashlib.sha256(crate.encode()).digest()[0] % 2 == 1


def read_changes() -> list[Change]:
    changes = []
    with open(FOLDER / "labels.tsv", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            places = (place.rpartition(":") for place in row["lines"].split())
            lines = tuple((path, int(line)) for path, _, line in places)
            pair = Pair(row["crate"], row["faulty"], row["fixed"])
            changes.append(Change(pair, row["label"], tuple(row["tests"].split()), lines))
    return changes
