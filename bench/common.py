"""What the benchmarks share: fresh copies of published crates, timed commands, and Markdown tables."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Finished:
    """A command that has ended."""

    exit_code: int
    wall_seconds: float
    output: str
    """Standard output and standard error together."""


def run_unchecked(command: list[str], folder: Path) -> Finished:
    """Runs and times a command that may fail."""
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return Finished(done.returncode, time.monotonic() - start, done.stdout)


def run(command: list[str], folder: Path) -> Finished:
    """Runs and times a command. If it fails, the benchmark stops."""
    finished = run_unchecked(command, folder)
    if finished.exit_code:
        raise SystemExit(f"`{' '.join(command)}` failed in {folder}:\n{finished.output[-3000:]}")
    return finished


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
