"""Runs ctxcov on a faulty release, and keeps what it wrote. A step whose file exists is not run again."""

import hashlib
import json
import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from common import MAX_COMMAND_SECONDS, CommandFailed, Json, remove_benchmarks_and_examples
from fault_study import grafting, mining
from fault_study.grafting import PREFIX
from fault_study.labels import Change
from fault_study.mining import Test
from fault_study.releases import Pair, copy_release, unpacked

ALL_CRITERIA = ["--auto-states", "--infer-states", "--count-seen", "--dataflow", "--mcdc"]
SAMPLE_OF_MUTANTS = 50
TEST_TIMEOUT = "--test-timeout=10"
EXIT_CODES_WITH_A_REPORT = (0, 4)


@dataclass
class Files:
    """What is kept of one faulty release."""

    folder: Path

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    def of_fault(self, fault: Change, suffix: str) -> Path:
        return self.folder / f"{hashlib.sha256(' '.join(fault.tests).encode()).hexdigest()[:8]}{suffix}"


def files_of(pair: Pair, folder: Path) -> Files:
    return Files(folder / "measured" / str(pair))


def lies_in(functions: list[Json], file: str, line: int) -> bool:
    places = (function["place"] for function in functions)
    return any(place["path"] == file and place["line"] <= line <= place["end_line"] for place in places)


def among(functions: list[Json], listed: list[Json]) -> list[Json]:
    """Those gaps, mutants or findings that lie in the functions."""
    return [each for each in listed if lies_in(functions, each["file"], each["line"])]


def fixed_functions(fault: Change, run: Json) -> list[Json]:
    """The innermost function of a saved run around each line of the fix."""
    found = []
    for path, line in fault.lines:
        around = [function for function in run["functions"] if lies_in([function], path, line)]
        innermost = max(around, key=lambda function: function["place"]["line"], default=None)
        if innermost and innermost not in found:
            found.append(innermost)
    return found


def read_json(path: Path) -> Json | None:
    return json.loads(path.read_text()) if path.exists() else None


def read_run(path: Path) -> Json:
    """Each function's place gains the `path` of its file."""
    run: Json = json.loads(path.read_text())["run"]
    if run["interrupted"]:
        raise SystemExit(f"{path} is of a run that was interrupted; remove it, and start again")
    for function in run["functions"]:
        function["place"]["path"] = run["files"][function["place"]["file"]]["path"]
    return run


@dataclass
class Measurement:
    pair: Pair
    faults: list[Change]
    files: Files
    root: Path
    """The scratch copy of the release."""

    def step(self, output: Path, arguments: list[str], tool: Path | str = "cargo-ctxcov") -> None:
        """`arguments` write `output`, or else it gets what is printed. A failure is kept beside it."""
        failure = output.with_suffix(".failed")
        if output.exists() or failure.exists():
            return
        environment = os.environ | mining.BUILD_SETTINGS | {"CARGO_BUILD_BUILD_DIR": str(self.root.parent / "build")}
        command = ["timeout", str(MAX_COMMAND_SECONDS), str(tool), "ctxcov", *arguments]
        start = time.monotonic()
        done = subprocess.run(
            command, cwd=self.root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        with open(self.files / "log", "a") as log:
            log.write(f"{output.name}: exit {done.returncode} after {time.monotonic() - start:.0f} s\n")
        if done.returncode not in EXIT_CODES_WITH_A_REPORT:
            output.unlink(missing_ok=True)
            failure.write_text(f"exit {done.returncode}\n{done.stderr[-3000:]}")
        elif not output.exists():
            output.write_text(done.stdout)

    def as_published(self, earlier_tool: Path) -> None:
        copy_release(self.pair.crate, self.pair.faulty, self.root)
        remove_benchmarks_and_examples(self.root)
        files, passing = self.files, ["--skip-failing", TEST_TIMEOUT]
        self.step(files / "default.run", [*passing, f"--save-run={files / 'default.run'}"])
        if not (files / "default.run").exists():
            return
        self.step(files / "hunt.json", ["hunt", *passing, "--infer-states", f"--json={files / 'hunt.json'}"])
        sample = ["mutate", *passing, f"--sample={SAMPLE_OF_MUTANTS}"]
        self.step(files / "sample.json", [*sample, f"--json={files / 'sample.json'}"])
        if selection := [f"--function={name}" for name in self.names_in_mutants()]:
            self.step(files / "mutants.json", ["mutate", *passing, *selection, f"--json={files / 'mutants.json'}"])
        shutil.rmtree(self.root / "target", ignore_errors=True)
        self.step(files / "earlier.txt", passing, earlier_tool)

    def names_in_mutants(self) -> list[str]:
        """The fixed functions as `mutate` names them, which is without generics. A sample lists all the mutants."""
        sample = read_json(self.files / "sample.json") or {"mutants": []}
        run = read_run(self.files / "default.run")
        functions = [function for fault in self.faults for function in fixed_functions(fault, run)]
        return sorted({mutant["function"] for mutant in among(functions, sample["mutants"])})

    def with_revealing_tests(self) -> None:
        """The old tests and each fault's own run apart on one source, so that `merge` shows what the latter close."""
        pair, files = self.pair, self.files
        if all(files.of_fault(fault, ".json").exists() for fault in self.faults):
            return
        graft = grafting.graft_between(unpacked(pair.crate, pair.faulty), unpacked(pair.crate, pair.fixed))
        _, programs = mining.build_what_compiles(pair, pair.faulty, graft, self.root)
        tests = {test.label: test for test in mining.added_tests(programs, self.root)}
        flags = [*ALL_CRITERIA, TEST_TIMEOUT]
        self.step(files / "old.run", [*flags, f"--save-run={files / 'old.run'}", "--", "--skip", PREFIX])
        for fault in self.faults:
            run, merged = files.of_fault(fault, ".run"), files.of_fault(fault, ".json")
            self.step(run, [*flags, f"--save-run={run}", *selection_of([tests[label] for label in fault.tests])])
            self.step(merged, ["merge", str(files / "old.run"), str(run), f"--json={merged}"])


def selection_of(tests: list[Test]) -> list[str]:
    targets = sorted({"--lib" if test.target == "lib" else f"--test={test.target}" for test in tests})
    return [*targets, "--", "--exact", *(test.name for test in tests)]


def measure(faults: list[Change], folder: Path, earlier_tool: Path) -> None:
    """`faults` are those of one release."""
    pair = faults[0].pair
    files = files_of(pair, folder)
    files.folder.mkdir(parents=True, exist_ok=True)
    measurement = Measurement(pair, faults, files, mining.worker_folder(folder) / str(pair))
    measurement.as_published(earlier_tool)
    try:
        measurement.with_revealing_tests()
    except CommandFailed as failure:
        (files / "old.failed").write_text(str(failure))
    shutil.rmtree(measurement.root)
