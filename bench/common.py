"""What the benchmarks share: fresh copies of published crates, timed commands, and Markdown tables."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MAX_COMMAND_SECONDS = 600


@dataclass
class Finished:
    """A command that has ended."""

    exit_code: int
    wall_seconds: float
    processor_seconds: float
    """Of all the children that ended meanwhile."""
    output: str
    """Standard output and standard error together."""


class CommandFailed(Exception):
    """A command failed or did not end. The message goes into the table as a fault."""


def processor_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_unchecked(command: list[str], folder: Path) -> Finished:
    """Runs and times a command that may fail."""
    start, used = time.monotonic(), processor_seconds_of_children()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return Finished(done.returncode, time.monotonic() - start, processor_seconds_of_children() - used, done.stdout)


def run(command: list[str], folder: Path) -> Finished:
    """Runs and times a command. If it fails, the benchmark stops."""
    finished = run_unchecked(command, folder)
    if finished.exit_code:
        raise SystemExit(f"`{' '.join(command)}` failed in {folder}:\n{finished.output[-3000:]}")
    return finished


def run_limited(command: list[str], root: Path, build_folder: Path) -> str:
    """Runs a command under a time limit, logs all that it wrote and returns that. May raise `CommandFailed`."""
    environment = os.environ | {"CARGO_BUILD_BUILD_DIR": str(build_folder), "RUST_BACKTRACE": "0"}
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            command, cwd=root, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
        )
        try:
            status = child.wait(MAX_COMMAND_SECONDS)
            failure = f"exit {status}" if status else None
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            failure = f"no end in {MAX_COMMAND_SECONDS} s"
        log.seek(0)
        output = log.read().decode(errors="replace")
    with open(root.parent / f"{root.name}.log", "a") as crate_log:
        crate_log.write(f"$ {' '.join(command)}\n{output}\n")
    if failure:
        raise CommandFailed(f"`{' '.join(command[:3])}`: {failure}")
    return output


def passed_count(cargo_output: str) -> int:
    """How many tests passed in a run of `cargo test`."""
    return sum(map(int, re.findall(r"(?m)^test result: ok\. (\d+) passed", cargo_output)))


def passed_tests(report: Json) -> list[str]:
    """The passed tests of a JSON report that `cargo test` would count too."""
    return [test["name"] for test in report["tests"] if test["outcome"] == "passed" and not test.get("whole_binary")]


def fetch(spec: str, scratch: Path) -> Path:
    """Has cargo download `name@version`, and copies it into `scratch`, unless it is there already."""
    name, version = spec.split("@")
    if not (scratch / name).exists():
        scratch.mkdir(parents=True, exist_ok=True)
        run(["cargo", "info", spec], Path(tempfile.gettempdir()))
        cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        unpacked = next(cargo_home.glob(f"registry/src/*/{name}-{version}"))
        shutil.copytree(unpacked, scratch / name)
    return scratch / name


def unpack(specs: str, folder: Path) -> Path:
    """Returns the project's root. Lock files are removed, so that the crates share the builds of their dependencies."""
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


def read_specs(path: Path) -> list[str]:
    """The lines of a list of crates, without its comments."""
    return [line for line in path.read_text().splitlines() if line and not line.startswith("#")]


def source_of(root: Path) -> str:
    return "".join(path.read_text(errors="replace") for path in root.glob("**/*.rs") if "target" not in path.parts)


def manifest_sections(manifest: str) -> list[str]:
    """cargo rewrites a published manifest, so that each dependency and each target has a section of its own."""
    return re.split(r"(?m)^(?=\[)", manifest)


def remove_benchmarks_and_examples(root: Path) -> None:
    """Also removes the dependencies that only they use, since `cargo test` would build those too."""
    for name in ["benches", "examples"]:
        shutil.rmtree(root / name, ignore_errors=True)
    source = source_of(root)
    manifest = (root / "Cargo.toml").read_text()

    def is_needed(section: str) -> bool:
        dependency = re.match(r"\[(?:target\..*)?dev-dependencies\.([\w-]+)[\].]", section)
        if dependency:
            return dependency[1].replace("-", "_") in source or f'"{dependency[1]}/' in manifest
        return not section.startswith(("[[bench]]", "[[example]]"))

    (root / "Cargo.toml").write_text("".join(filter(is_needed, manifest_sections(manifest))))


def edit_library(folder: Path) -> None:
    """Changes the library, so that every tool must compile it again."""
    with open(folder / "src/lib.rs", "a") as root:
        root.write(f"\n#[doc(hidden)]\npub const EDITED_{time.monotonic_ns()}: () = ();\n")


def print_header(titles: list[str]) -> None:
    """Starts a Markdown table."""
    print_row(titles)
    print("|---" * len(titles) + "|")


def print_row(cells: Iterable[object]) -> None:
    """Prints a row of a Markdown table at once, since the next may take minutes."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
