"""Times the kinds of work that are slowest for ctxcov, each beside a peer or an earlier release.

    python3 bench/speed.py --earlier PROGRAM [--folder FOLDER] [WORK ...]

cargo-mutants and cargo-llvm-cov must be on PATH for the rows that have them.
"""

import argparse
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from common import Finished, edit_library, fetch, print_header, print_row, run, unpack
from mutation import cargo_mutants_seconds

OURS = "cargo-ctxcov"
RIPGREP = (
    "ripgrep@14.1.1,globset@0.4.15,grep@0.3.2,grep-cli@0.1.11,grep-matcher@0.1.7,grep-printer@0.2.2,"
    "grep-regex@0.1.13,grep-searcher@0.1.14,ignore@0.4.23"
)
RIPGREP_FILE = "grep-cli/src/human.rs"
RIPGREP_LINE = "    let digits_end ="


@dataclass
class Row:
    work: str
    peer: str
    peer_seconds: float
    own_seconds: float
    own_run: Finished


def many_tests(folder: Path, _earlier: str) -> Iterator[Row]:
    """Both tools compile the crate from nothing."""
    root = folder / "many"
    shutil.rmtree(root, ignore_errors=True)
    run(["cargo", "new", "--lib", "--vcs=none", "many"], folder)
    functions = "".join(f"pub fn f{n}(x: u32) -> u32 {{ if x > {n} {{ x - {n} }} else {{ x }} }}\n" for n in range(10))
    tests = "".join(f"#[test] fn t{n}() {{ assert!(super::f{n % 10}({n}) < 100); }}\n" for n in range(100))
    modules = (f"pub mod m{n} {{\n{functions}#[cfg(test)] mod tests {{\n{tests}}}\n}}\n" for n in range(100))
    (root / "src/lib.rs").write_text("".join(modules))
    plain = run(["cargo", "test", "--lib"], root)
    ours = run([OURS, "--lib", "--stage-times"], root)
    yield Row("10,000 small tests", "`cargo test`", plain.wall_seconds, ours.wall_seconds, ours)


def sleeping_tests(folder: Path, _earlier: str) -> Iterator[Row]:
    root = fetch("bb8@0.9.1", folder)
    run(["cargo", "test", "--no-run"], root)
    edit_library(root)
    flags = ["--file", "src/inner.rs"]
    ours = run([OURS, "mutate", "--fresh", "--stage-times", "--operators", "cargo-mutants", *flags], root)
    peer_seconds = cargo_mutants_seconds(root, flags)
    yield Row("bb8, `--file src/inner.rs`", "cargo-mutants", peer_seconds, ours.wall_seconds, ours)


def large_library(folder: Path, earlier: str) -> Iterator[Row]:
    root = fetch("regex-syntax@0.8.12", folder)
    shutil.rmtree(root / "target/ctxcov", ignore_errors=True)
    before, ours = (run([program, "mutate", "--stage-times"], root) for program in (earlier, OURS))
    yield Row("regex-syntax, `mutate`", "earlier", before.wall_seconds, ours.wall_seconds, ours)


def one_edit(folder: Path, earlier: str) -> Iterator[Row]:
    """Each command has run once before, after another edit of the same line."""
    root = unpack(RIPGREP, folder)
    path = root / RIPGREP_FILE
    if not (root / ".git").exists():
        (root / ".gitignore").write_text("target\nCargo.lock\n")
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        for arguments in (["init"], ["add", "."], [*identity, "commit", "--message=Unpack"]):
            run(["git", *arguments], root)

    def after_edit(command: list[str]) -> Finished:
        for _ in range(2):
            run(["git", "checkout", RIPGREP_FILE], root)
            text = path.read_text()
            assert RIPGREP_LINE in text
            check = f"if size.len() > {time.monotonic_ns() % 10**6 + 100} {{ return Ok(0); }}"
            path.write_text(text.replace(RIPGREP_LINE, f"{check}{RIPGREP_LINE}"))
            finished = run(command, root)
        return finished

    selection = ["--workspace", "--tests"]
    # Some of its tests need files that the packages leave out, or must not run as root.
    peer = after_edit(["cargo", "llvm-cov", *selection, "--ignore-run-fail", "--lcov", "--output-path", os.devnull])
    selection += ["--skip-failing", "--stage-times"]
    ours = after_edit([OURS, "--reuse", *selection, "--lcov", os.devnull])
    work = "ripgrep, one edit, `--reuse`: processor time"
    yield Row(work, "cargo-llvm-cov", peer.processor_seconds, ours.processor_seconds, ours)

    before, ours = (after_edit([program, "mutate", "--since", "HEAD", *selection]) for program in (earlier, OURS))
    yield Row("the same, `mutate --since HEAD`", "earlier", before.wall_seconds, ours.wall_seconds, ours)


def first_run(folder: Path, earlier: str) -> Iterator[Row]:
    runs = []
    for program in (earlier, OURS):
        with tempfile.TemporaryDirectory(dir=folder) as temporary:
            run(["cargo", "new", "--lib", "--vcs=none", "empty"], Path(temporary))
            command = ["env", f"CTXCOV_CACHE_DIR={temporary}/cache", program, "--stage-times"]
            runs.append(run(command, Path(temporary) / "empty"))
    yield Row("the first run, with an empty cache", "earlier", runs[0].wall_seconds, runs[1].wall_seconds, runs[1])


WORK: dict[str, Callable[[Path, str], Iterator[Row]]] = {
    each.__name__: each for each in (first_run, many_tests, sleeping_tests, large_library, one_edit)
}


def slowest_stages(finished: Finished) -> str:
    """The stages that take a tenth of the time or more."""
    stages = re.findall(r"Timed (.+?): ([\d.]+) s", finished.output)
    return ", ".join(f"{name} {float(time):.1f} s" for name, time in stages if float(time) > finished.wall_seconds / 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", type=Path, metavar="PROGRAM", required=True)
    parser.add_argument("--folder", type=Path, help="keeps the crates and their builds")
    parser.add_argument("work", nargs="*", help=f"any of {', '.join(WORK)}")
    options = parser.parse_args()

    print_header(["Work", "Beside", "Its time", "Ours", "Ratio", "Our longest stages"])
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        for name in options.work or WORK:
            for row in WORK[name](folder, str(options.earlier.resolve())):
                times = [f"{seconds:.1f} s" for seconds in (row.peer_seconds, row.own_seconds)]
                ratio = f"{row.own_seconds / row.peer_seconds:.2f}"
                print_row([row.work, row.peer, *times, ratio, slowest_stages(row.own_run)])


if __name__ == "__main__":
    main()
