"""Watches all the processes of a run on Linux: their memory, and whether any outlives a signal.

python3 bench/processes.py --earlier PROGRAM [--folder FOLDER]
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import edit_library, fetch, print_header, print_row

OURS = "cargo-ctxcov"
MEMORY_RUNS = [("bytes@1.12.2", ["--tests"]), ("semver@1.0.28", ["mutate", "--fresh"])]
# One has many quick tests, and the other's tests sleep.
KILLED_CRATES = ["semver@1.0.28", "bb8@0.9.1"]
KILLS_PER_CRATE = 12
# The kills are spread over this time, within which both crates are trying mutants.
MAX_SECONDS_BEFORE_KILL = {"semver@1.0.28": 6, "bb8@0.9.1": 16}
MAX_SECONDS_TO_END = 5
SAMPLE_SECONDS = 0.02
MARK = "BENCH_PROCESSES_MARK"


def start(program: str, arguments: list[str], root: Path) -> subprocess.Popen[bytes]:
    """Every process of the run inherits a variable, by which it is found even when its parent is gone."""
    environment = os.environ | {MARK: str(os.getpid())}
    quiet = subprocess.DEVNULL
    return subprocess.Popen([program, *arguments], cwd=root, env=environment, stdout=quiet, stderr=quiet)


def read_or_empty(path: Path) -> bytes:
    """A process may end while it is read."""
    try:
        return path.read_bytes()
    except OSError:
        return b""


def marked_processes() -> list[Path]:
    variable = f"{MARK}={os.getpid()}".encode()
    return [each for each in Path("/proc").glob("[0-9]*") if variable in read_or_empty(each / "environ").split(b"\0")]


def memory_mib(process: Path) -> float:
    """Its proportional set size, in which pages that forks share count once."""
    lines = read_or_empty(process / "smaps_rollup").splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(b"Pss:")) / 1024


def peak_memory_mib(program: str, arguments: list[str], root: Path) -> tuple[float, float]:
    """The peak of all processes together, and that of all but the compiler's."""
    edit_library(root)
    child = start(program, arguments, root)
    peak, peak_without_compiler = 0.0, 0.0
    while child.poll() is None:
        sizes = [(read_or_empty(each / "comm").strip(), memory_mib(each)) for each in marked_processes()]
        others = [size for name, size in sizes if name not in (b"rustc", b"rustdoc", b"rust-lld", b"cargo")]
        peak = max(peak, sum(size for _, size in sizes))
        peak_without_compiler = max(peak_without_compiler, sum(others))
        time.sleep(SAMPLE_SECONDS)
    assert child.returncode == 0, f"{program} failed in {root}"
    return peak, peak_without_compiler


def processes_left_by_a_kill(root: Path, seconds: float, sent: signal.Signals) -> int:
    edit_library(root)
    child = start(OURS, ["mutate", "--fresh"], root)
    time.sleep(seconds)
    child.send_signal(sent)
    child.wait()
    deadline = time.monotonic() + MAX_SECONDS_TO_END
    while marked_processes() and time.monotonic() < deadline:
        time.sleep(SAMPLE_SECONDS)
    return len(marked_processes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", type=Path, metavar="PROGRAM", required=True)
    parser.add_argument("--folder", type=Path, help="keeps the crates and their builds")
    options = parser.parse_args()
    generator = random.Random(1)

    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        print_header(["Crate", "Command", "Earlier", "Ours", "Earlier, less the compiler", "Ours, less the compiler"])
        for spec, arguments in MEMORY_RUNS:
            programs = [str(options.earlier.resolve()), OURS]
            peaks = [peak_memory_mib(program, arguments, fetch(spec, folder)) for program in programs]
            print_row([spec, " ".join(arguments), *(f"{size:.0f} MiB" for pair in zip(*peaks) for size in pair)])

        print()
        print_header(["Crate", "Kills", "Processes left"])
        total_left = 0
        for spec in KILLED_CRATES:
            signals = [signal.SIGKILL, signal.SIGINT, signal.SIGTERM] * (KILLS_PER_CRATE // 3)
            moments = [generator.uniform(0, MAX_SECONDS_BEFORE_KILL[spec]) for _ in signals]
            left = sum(processes_left_by_a_kill(fetch(spec, folder), *kill) for kill in zip(moments, signals))
            total_left += left
            print_row([spec, len(signals), left])
    sys.exit(1 if total_left else 0)


if __name__ == "__main__":
    main()
