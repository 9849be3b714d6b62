"""Makes random edits, and holds what is reused after each to a full run.

    python3 bench/reuse.py [--edits N] [--seed N] [--folder FOLDER] [NAME@VERSION ...]

Each crate is kept in two copies that get the same edits. One always reuses, so that results are carried through many
edits, and the other never does. An edit is undone by the next.
"""

import argparse
import json
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import Json, fetch, print_header, print_row, run, run_unchecked

CRATES = ["strsim@0.11.1", "either@1.19.0", "shell-words@1.1.0", "bytesize@1.3.0"]
# An edit may make a test fail or loop.
FLAGS = ["--tests", "--skip-failing", "--test-timeout", "3"]
TITLES = ["Edits", "Tests reused", "Verdicts reused", "Differences"]


@dataclass
class Edit:
    path: str
    text: str


@dataclass
class Crate:
    root: Path
    mutants: list[Json]
    """Those that compile and end. Their patches serve as edits."""
    random: random.Random

    def patch(self, is_wanted: Callable[[Json], bool], prefix: str = "") -> Edit | None:
        candidates = [mutant for mutant in self.mutants if is_wanted(mutant)]
        if not candidates:
            return None
        mutant = self.random.choice(candidates)
        lines = (self.root / mutant["file"]).read_text().splitlines(keepends=True)
        start = sum(map(len, lines[: mutant["line"] - 1])) + mutant["column"] - 1
        text = "".join(lines)
        end = start + len(mutant["original"])
        return Edit(mutant["file"], text[:start] + prefix + mutant["replacement"] + text[end:])

    def substitute(self, pattern: str, replacement: Callable[[re.Match[str]], str]) -> Edit | None:
        files = sorted(path for folder in ("src", "tests") for path in (self.root / folder).rglob("*.rs"))
        matches = [(path, match) for path in files for match in re.finditer(pattern, path.read_text())]
        if not matches:
            return None
        path, match = self.random.choice(matches)
        text = match.string[: match.start()] + replacement(match) + match.string[match.end() :]
        return Edit(str(path.relative_to(self.root)), text)


KINDS: dict[str, Callable[[Crate], Edit | None]] = {
    "body": lambda crate: crate.patch(lambda mutant: True),
    "body that tests pass with": lambda crate: crate.patch(lambda mutant: mutant["status"] != "killed"),
    "body that moves lines": lambda crate: crate.patch(lambda mutant: mutant["operator"] != "body", prefix="\n\n"),
    "constant": lambda crate: crate.substitute(r"(const \w+: \w+ = )(\d+)\b", lambda it: f"{it[1]}{int(it[2]) + 1}"),
    "type": lambda crate: crate.substitute(r"(?m)^pub (struct|enum) ", lambda it: f"#[repr(align(16))]\n{it[0]}"),
    "macro": lambda crate: crate.substitute(r"(?m)^macro_rules! \w+ \{", lambda it: f"{it[0]} (@unused) => {{}};"),
    "test weakened": lambda crate: crate.substitute(r"#\[test\]\s+fn \w+\(\) \{", lambda it: f"{it[0]} return;"),
    "test added": lambda crate: crate.substitute(r"#\[test\]\s+fn ", lambda it: f"#[test] fn added() {{}}\n{it[0]}"),
    "test removed": lambda crate: crate.substitute(r"#\[test\](\s+fn )", lambda it: f"#[cfg(any())]{it[1]}"),
    "data file": lambda crate: Edit("data.txt", str(crate.random.random())),
}


def report_of(root: Path, arguments: list[str]) -> Json | None:
    """`None` if the run could not finish, as when the edit does not compile."""
    path = root.with_suffix(".json")
    path.unlink(missing_ok=True)
    run_unchecked(["cargo", "ctxcov", *arguments, *FLAGS, "--json", str(path)], root)
    return json.loads(path.read_text()) if path.exists() else None


def comparable(report: Json | None) -> object:
    """A mutant that several tests detect may have any of their statuses, so those count as one."""
    if report is None:
        return None
    is_detected = {"killed", "timeout", "out_of_memory"}.__contains__
    verdicts = {each["id"]: is_detected(each["status"]) or each["status"] for each in report.get("mutants", [])}
    outcomes = [(test["name"], test["outcome"]) for test in report["tests"]]
    return outcomes, report.get("criteria"), report.get("gaps"), verdicts


def check(spec: str, folder: Path, edit_count: int, seed: int) -> list[object]:
    """The cells under `TITLES`."""
    original = fetch(spec, folder)
    copies = [folder / f"{original.name}-{name}" for name in ("reusing", "fresh")]
    for copy in copies:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(original, copy, ignore=shutil.ignore_patterns("target"))
    run(["cargo", "ctxcov", *FLAGS], copies[0])
    mutants = (report_of(copies[0], ["mutate"]) or {})["mutants"]
    usable = [mutant for mutant in mutants if mutant["status"] in ("killed", "survived", "uncovered")]
    crate = Crate(original, usable, random.Random(f"{seed} {spec}"))

    counts: Counter[str] = Counter()
    while counts["edits"] < edit_count:
        kind = crate.random.choice(list(KINDS))
        if not (edit := KINDS[kind](crate)):
            continue
        for copy in copies:
            (copy / edit.path).write_text(edit.text)
        for command, arguments in ("coverage", (["--reuse"], [])), ("mutate", (["mutate"], ["mutate", "--fresh"])):
            with ThreadPoolExecutor() as pool:
                reusing, fresh = pool.map(report_of, copies, arguments)
            if comparable(reusing) != comparable(fresh):
                counts["differences"] += 1
                print(f"{spec}: {command} differs after edit {counts['edits']}, of the kind {kind}", flush=True)
                (folder / f"{original.name}-{counts['edits']}-{command}.json").write_text(json.dumps([reusing, fresh]))
            if reusing and command == "coverage":
                counts["edits"] += 1
                counts["tests"] += len(reusing["tests"])
                counts["reused tests"] += sum(test.get("reused", False) for test in reusing["tests"])
            elif reusing:
                counts["verdicts"] += reusing["mutation"]["scored"]
                counts["reused verdicts"] += reusing["mutation"]["reused"]
        for copy in copies:
            if (original / edit.path).exists():
                shutil.copyfile(original / edit.path, copy / edit.path)
    shares = [f"{counts[f'reused {name}']:,} of {counts[name]:,}" for name in ("tests", "verdicts")]
    return [counts["edits"], *shares, counts["differences"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=50, help="for each crate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="keeps the crates, and both reports wherever they differ")
    parser.add_argument("specs", nargs="*", default=CRATES)
    options = parser.parse_args()

    print_header(["Crate", *TITLES])
    with tempfile.TemporaryDirectory() as temporary:
        for spec in options.specs:
            print_row([spec, *check(spec, (options.folder or Path(temporary)).resolve(), options.edits, options.seed)])


if __name__ == "__main__":
    main()
