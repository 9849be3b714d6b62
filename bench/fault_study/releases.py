"""The published releases of a crate, and fresh copies of them."""

import json
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import CommandFailed, run_unchecked

CARGO_HOME = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
MAX_PAIRS_OF_A_CRATE = 30

Version = tuple[int, ...]


@dataclass(frozen=True)
class Pair:
    """Two releases of a crate, one straight after the other."""

    crate: str
    faulty: str
    fixed: str

    def __str__(self) -> str:
        return f"{self.crate}-{self.faulty}"


def unpacked(crate: str, version: str) -> Path:
    """Has cargo download a release. The folder is cargo's own, so nothing may be written there."""
    pattern = f"registry/src/*/{crate}-{version}"
    if not any(CARGO_HOME.glob(pattern)):
        run_unchecked(["cargo", "info", f"{crate}@{version}"], Path(tempfile.gettempdir()))
    for folder in CARGO_HOME.glob(pattern):
        return folder
    raise CommandFailed(f"cargo cannot download {crate} {version}")


def numbers_of(version: str) -> Version:
    return tuple(map(int, re.split(r"[-+]", version)[0].split(".")))


def are_compatible(older: Version, newer: Version) -> bool:
    leading = 1 if older[0] else 2
    return older[:leading] == newer[:leading]


def pairs_of(spec: str) -> list[Pair]:
    """The latest compatible pairs up to `name@version`, without releases that were yanked and previews."""
    crate, last = spec.split("@")
    run_unchecked(["cargo", "info", spec], Path(tempfile.gettempdir()))
    # No command of cargo lists versions, but it has now cached the crate's entry of the index.
    folder = f"3/{crate[0]}" if len(crate) == 3 else f"{crate[:2]}/{crate[2:4]}" if len(crate) > 3 else str(len(crate))
    cached = next(CARGO_HOME.glob(f"registry/index/*/.cache/{folder}/{crate}")).read_bytes()
    entries = [json.loads(part) for part in cached.split(b"\0") if part.startswith(b"{")]
    versions = [entry["vers"] for entry in entries if not entry["yanked"] and "-" not in entry["vers"]]
    versions = sorted((each for each in versions if numbers_of(each) <= numbers_of(last)), key=numbers_of)
    neighbours = zip(versions, versions[1:])
    pairs = [Pair(crate, old, new) for old, new in neighbours if are_compatible(numbers_of(old), numbers_of(new))]
    return pairs[-MAX_PAIRS_OF_A_CRATE:]


def copy_release(crate: str, version: str, root: Path) -> None:
    """Replaces `root`. Without its lock file, a release shares the builds of its dependencies with the others."""
    shutil.rmtree(root, ignore_errors=True)
    left_out = shutil.ignore_patterns("Cargo.lock", "rust-toolchain*", ".cargo")
    # Copies get today's time, or cargo would take them for the files that it last built in this folder.
    shutil.copytree(unpacked(crate, version), root, ignore=left_out, copy_function=shutil.copy)
