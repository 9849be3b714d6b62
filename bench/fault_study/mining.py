"""Finds the tests that fail on one release of a crate and pass on the next."""

import json
import multiprocessing
import os
import re
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from common import CommandFailed, Json, remove_benchmarks_and_examples
from fault_study import grafting
from fault_study.grafting import PREFIX, Graft
from fault_study.releases import Pair, copy_release, pairs_of, unpacked

# A larger change is a rewrite, in which the fix cannot be told from the rest.
MAX_CHANGED_FUNCTIONS = 40
MAX_BUILDS = 8
MAX_BUILD_SECONDS = 120
MAX_TEST_SECONDS = 5
MAX_TEST_BYTES = 4 << 30
# Old releases often deny warnings that are newer than they are.
BUILD_SETTINGS = {"RUSTFLAGS": "--cap-lints=warn", "CARGO_PROFILE_DEV_DEBUG": "0", "RUST_BACKTRACE": "0"}


@dataclass(frozen=True)
class Test:
    target: str
    """`lib`, or the name of a file in `tests/`."""
    name: str

    @property
    def label(self) -> str:
        """As the fixed release names it, with its target first."""
        return f"{self.target}::{self.name}".replace(f"{PREFIX}functions::", "").replace(PREFIX, "")


def worker_folder(folder: Path) -> Path:
    """Each process builds in a folder of its own, since cargo locks it."""
    return folder / "workers" / multiprocessing.current_process().name


def reason_to_skip(pair: Pair) -> str | None:
    """What can be told without a build."""
    old, new = unpacked(pair.crate, pair.faulty), unpacked(pair.crate, pair.fixed)
    changed = grafting.changed_functions(old, new)
    if changed == 0:
        return "no function changed"
    if changed > MAX_CHANGED_FUNCTIONS:
        return "too many functions changed"
    return None if grafting.graft_between(old, new).additions else "no new test"


def copy_with_graft(pair: Pair, version: str, graft: Graft, root: Path) -> None:
    copy_release(pair.crate, version, root)
    grafting.apply(graft, unpacked(pair.crate, pair.fixed), root)
    remove_benchmarks_and_examples(root)


def build_tests(graft: Graft, root: Path, build_folder: Path) -> list[Json]:
    """Cargo's messages."""
    targets = ["--lib"] * graft.has_unit_tests + [f"--test={name}" for name in graft.test_targets]
    command = ["timeout", str(MAX_BUILD_SECONDS), "cargo", "test", "--no-run", "--message-format=json", *targets]
    environment = os.environ | BUILD_SETTINGS | {"CARGO_TARGET_DIR": str(build_folder), "CARGO_INCREMENTAL": "0"}
    output = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True).stdout
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def error_places(messages: list[Json]) -> list[tuple[Path, int]]:
    """The file and byte of each error, or of the call of the macro that made it."""
    places = []
    diagnostics = [each["message"] for each in messages if each["reason"] == "compiler-message"]
    for span in (span for each in diagnostics if each["level"] == "error" for span in each["spans"]):
        if span["is_primary"]:
            while span["expansion"]:
                span = span["expansion"]["span"]
            places.append((Path(span["file_name"]), span["byte_start"]))
    return places


def drop_errors(graft: Graft, root: Path, places: list[tuple[Path, int]]) -> Graft:
    """The graft without the items that have an error."""
    additions = {}
    for path, text in graft.additions.items():
        encoded = text.encode()
        own_bytes = (root / path).stat().st_size - len(encoded)
        added_bytes = [byte - own_bytes for file, byte in places if file == path and byte >= own_bytes]
        offsets = [len(encoded[:byte].decode()) for byte in added_bytes]
        remaining = grafting.without_errors(text, offsets)
        if grafting.has_new_test(remaining, known=set()):
            additions[path] = remaining
    return Graft(additions)


def build_what_compiles(pair: Pair, version: str, graft: Graft, root: Path) -> tuple[Graft, dict[str, Path]]:
    """Drops the tests that do not compile, one by one. Gives those that are left, and each target's program."""
    for _ in range(MAX_BUILDS):
        if not graft.additions:
            return graft, {}
        copy_with_graft(pair, version, graft, root)
        messages = build_tests(graft, root, root.parent / "build")
        if messages and messages[-1].get("success"):
            built = [each for each in messages if each.get("executable") and each["profile"]["test"]]
            names = [each["target"]["name"] if each["target"]["kind"] == ["test"] else "lib" for each in built]
            return graft, {name: Path(each["executable"]) for name, each in zip(names, built)}
        remaining = drop_errors(graft, root, error_places(messages))
        if remaining == graft:
            break
        graft = remaining
    raise CommandFailed("does not build")


def run_tests(program: Path, arguments: list[str], root: Path) -> subprocess.CompletedProcess[str]:
    limits = ["timeout", "--signal=KILL", str(MAX_TEST_SECONDS), "prlimit", f"--as={MAX_TEST_BYTES}", "--core=0"]
    environment = os.environ | BUILD_SETTINGS | {"CARGO_MANIFEST_DIR": str(root)}
    command = [*limits, str(program), *arguments]
    return subprocess.run(
        command, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )


def added_tests(programs: dict[str, Path], root: Path) -> list[Test]:
    tests = []
    for target, program in programs.items():
        names = re.findall(r"(?m)^(\S+): test$", run_tests(program, ["--list"], root).stdout)
        tests += [Test(target, name) for name in names if PREFIX in target + name]
    return tests


def failures_of(programs: dict[str, Path], root: Path) -> dict[Test, str]:
    """The output of each added test that fails alone, twice."""
    failures = {}
    for target, program in programs.items():
        together = run_tests(program, [PREFIX] if target == "lib" else [], root)
        passed = set(re.findall(r"(?m)^test (\S+) .*\.\.\. (?:ok|ignored)", together.stdout))
        for test in (test for test in added_tests({target: program}, root) if test.name not in passed):
            alone = run_tests(program, ["--exact", test.name], root)
            if alone.returncode and run_tests(program, ["--exact", test.name], root).returncode:
                failures[test] = f"exit {alone.returncode}\n{alone.stdout}{alone.stderr}"
    return failures


def passes(test: Test, programs: dict[str, Path], root: Path) -> bool:
    program = programs.get(test.target)
    return program is not None and "1 passed" in run_tests(program, ["--exact", test.name], root).stdout


def revealing_tests(pair: Pair, root: Path) -> dict[Test, str]:
    """The output of each test that fails on the one release and passes on the next. May raise `CommandFailed`."""
    graft = grafting.graft_between(unpacked(pair.crate, pair.faulty), unpacked(pair.crate, pair.fixed))
    graft, programs = build_what_compiles(pair, pair.faulty, graft, root)
    failures = failures_of(programs, root)
    if not failures:
        return {}
    _, programs = build_what_compiles(pair, pair.fixed, graft, root)
    return {test: output for test, output in failures.items() if passes(test, programs, root)}


def mine_pair(pair: Pair, folder: Path) -> Json:
    """The outcome, and the revealing tests. One that an earlier call left in the folder is reused."""
    saved = folder / "mined" / f"{pair}.json"
    if not saved.exists():
        tests: dict[Test, str] = {}
        try:
            outcome = reason_to_skip(pair)
            if outcome is None:
                tests = revealing_tests(pair, worker_folder(folder) / "crate")
                outcome = "a test reveals a change" if tests else "no new test fails"
        except CommandFailed as failure:
            outcome = str(failure)
        listed = [{"test": test.label, "output": output} for test, output in tests.items()]
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(asdict(pair) | {"outcome": outcome, "tests": listed}))
    return json.loads(saved.read_text())


def mine_crate(spec: str, folder: Path) -> list[Json]:
    return [mine_pair(pair, folder) for pair in pairs_of(spec)]
