"""What the benchmarks share: fresh copies of published crates, and timed commands."""

import json
import shutil
import subprocess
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
    if (scratch / name).exists():
        return scratch / name
    downloader = scratch / f"{name}-downloader"
    run(["cargo", "new", "--lib", "--vcs=none", downloader.name], scratch)
    run(["cargo", "add", f"{name}@={version}"], downloader)
    metadata = subprocess.check_output(["cargo", "metadata", "--quiet", "--format-version=1"], cwd=downloader)
    package = next(each for each in json.loads(metadata)["packages"] if each["name"] == name)
    return Path(shutil.copytree(Path(package["manifest_path"]).parent, scratch / name))


def edit(folder: Path) -> None:
    """Changes the library, so that every tool must compile it again."""
    with open(folder / "src/lib.rs", "a") as root:
        root.write(f"\n#[doc(hidden)]\npub const EDITED_{time.monotonic_ns()}: () = ();\n")
