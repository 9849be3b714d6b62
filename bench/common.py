"""What the benchmarks share: fresh copies of published crates, and timed commands."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path


def run(command: list[str], folder: Path, may_fail: bool = False) -> tuple[float, str]:
    """Runs a command. Gives its wall time in seconds, and all that it wrote."""
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode and not may_fail:
        raise SystemExit(f"`{' '.join(command)}` failed in {folder}:\n{done.stdout[-3000:]}")
    return time.monotonic() - start, done.stdout


def weigh(command: list[str], folder: Path) -> tuple[float, float]:
    """Runs a command under GNU time. Gives its wall time in seconds, and its peak resident memory in MiB."""
    seconds, output = run(["time", "--format=%M", *command], folder)
    return seconds, int(output.split()[-1]) / 1024


def fetch(spec: str, scratch: Path) -> Path:
    """Has cargo download `name@version`, and copies it into `scratch`, unless it is there already."""
    name, version = spec.split("@")
    if not (scratch / name).exists():
        scratch.mkdir(parents=True, exist_ok=True)
        run(["cargo", "info", spec], Path(tempfile.gettempdir()))
        cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        shutil.copytree(next(cargo_home.glob(f"registry/src/*/{name}-{version}")), scratch / name)
    return scratch / name


def edit(folder: Path) -> None:
    """Changes the library, so that every tool must compile it again."""
    with open(folder / "src/lib.rs", "a") as root:
        root.write(f"\n#[doc(hidden)]\npub const EDITED_{time.monotonic_ns()}: () = ();\n")
