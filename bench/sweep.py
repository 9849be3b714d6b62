"""Holds `cargo ctxcov` to `cargo test` on the published crates in sweep.txt.

    python3 bench/sweep.py [--folder DIR] [--part K/N] [NAME ...]

For each crate, the same tests must pass under both, and each verdict that `mutate --verify` tries must agree,
or differ only as the manual allows.
"""

import argparse
import collections
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from common import fetch

SAMPLE = 30
VERIFIED = 12
SECONDS_FOR_A_COMMAND = 600


@dataclass
class Row:
    """What came of one crate."""

    tests: int = 0
    verified: int = 0
    allowed: int = 0
    faults: list[str] = field(default_factory=list)


def listed() -> list[tuple[str, str]]:
    """Each kind of crate with `name@version`, or for a workspace with several of those joined by `,`."""
    lines = Path(__file__).with_name("sweep.txt").read_text().splitlines()
    entries = [line.split() for line in lines if line and not line.startswith("#")]
    return [(kind, specs) for kind, specs in entries]


def unpack(specs: str, folder: Path) -> Path:
    """Gives the project's root. Lock files go, so that the crates share the builds of their dependencies."""
    members = specs.split(",")
    root = folder / "-and-".join(spec.split("@")[0] for spec in members)
    if root.exists():
        return root
    packages = [fetch(spec, folder if len(members) == 1 else root) for spec in members]
    for package in packages:
        (package / "Cargo.lock").unlink(missing_ok=True)
    if len(members) > 1:
        names = [package.name for package in packages]
        patches = "".join(f'{name} = {{ path = "{name}" }}\n' for name in names)
        manifest = f'[workspace]\nresolver = "2"\nmembers = {json.dumps(names)}\n[patch.crates-io]\n{patches}'
        (root / "Cargo.toml").write_text(manifest)
    return root


def run_limited(command: list[str], root: Path, build_folder: Path) -> tuple[str, str | None]:
    """Gives all that the command wrote, and a complaint if it failed or did not end."""
    environment = os.environ | {"CARGO_BUILD_BUILD_DIR": str(build_folder), "RUST_BACKTRACE": "0"}
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            command, cwd=root, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
        )
        try:
            status = child.wait(SECONDS_FOR_A_COMMAND)
            complaint = f"exit {status}" if status else None
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            complaint = f"no end in {SECONDS_FOR_A_COMMAND} s"
        log.seek(0)
        output = log.read().decode(errors="replace")
    with open(root.parent / f"{root.name}.log", "a") as kept:
        kept.write(f"$ {' '.join(command)}\n{output}\n")
    return output, complaint and f"`{' '.join(command[:3])}`: {complaint}"


def passed_under_cargo(output: str) -> collections.Counter[str]:
    line = r"(?m)^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. ok$"
    names = re.findall(line, output)
    return collections.Counter(re.sub(r"^.*[-/][0-9a-f]{16}/out/", "$OUT_DIR/", name) for name in names)


def sweep(root: Path, build_folder: Path) -> Row:
    result = root.parent / f"{root.name}.json"
    output, complaint = run_limited(["cargo", "test"], root, build_folder)
    if complaint:
        return Row(faults=[complaint])
    expected = sum(map(int, re.findall(r"(?m)^test result: ok\. (\d+) passed", output)))

    _, complaint = run_limited(["cargo", "ctxcov", "--json", str(result)], root, build_folder)
    if complaint:
        return Row(faults=[complaint])
    tests = json.loads(result.read_text())["tests"]
    passed = [test["name"] for test in tests if test["outcome"] == "passed" and not test.get("whole_binary")]
    row = Row(tests=len(passed))
    # A test's own output can break up cargo's line for it, so only the count is known for all.
    missing = passed_under_cargo(output) - collections.Counter(passed)
    if missing or len(passed) != expected:
        row.faults.append(f"{len(passed)} tests passed, {expected} under cargo; missing: {list(missing)[:3]}")

    mutate = ["cargo", "ctxcov", "mutate", "--fresh", f"--sample={SAMPLE}", f"--verify={VERIFIED}", f"--json={result}"]
    _, complaint = run_limited(mutate, root, build_folder)
    if complaint:
        row.faults.append(complaint)
        return row
    report = json.loads(result.read_text())
    checks = [(mutant, mutant["verification"]) for mutant in report["mutants"] if "verification" in mutant]
    row.verified = len(checks)
    for mutant, check in checks:
        if check["result"] == "allowed":
            row.allowed += 1
        elif check["result"] != "agrees":
            row.faults.append(f"{mutant['file']}:{mutant['line']} {mutant['id']}: {check['result']}, {check['note']}")
    row.faults += [warning for warning in report["warnings"] if "verified" in warning]
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the crates, builds and logs")
    parser.add_argument("--part", default="1/1", help="only every Nth crate, from the Kth")
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    part, parts = map(int, options.part.split("/"))
    chosen = listed()[part - 1 :: parts]
    chosen = [(kind, specs) for kind, specs in chosen if not options.names or specs.split("@")[0] in options.names]

    rows = []
    print("| Crate | Kind | Tests | Verified | Allowed | Time | Faults |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        for kind, specs in chosen:
            start = time.monotonic()
            row = sweep(unpack(specs, folder), folder / f"build-{part}")
            rows.append(row)
            seconds = time.monotonic() - start
            faults = "; ".join(row.faults)
            counts = f"{row.tests} | {row.verified} | {row.allowed}"
            print(f"| {specs} | {kind} | {counts} | {seconds:.0f} s | {faults} |", flush=True)
    wrong = sum(bool(row.faults) for row in rows)
    tests, verified = sum(row.tests for row in rows), sum(row.verified for row in rows)
    print(f"\n{len(rows) - wrong} of {len(rows)} crates are right; {tests} tests, {verified} verdicts verified")
    sys.exit(1 if wrong or not rows else 0)


if __name__ == "__main__":
    main()
