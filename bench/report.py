"""Times and weighs the HTML report, beside the coverage run that it shows and cargo-llvm-cov's report.

    python3 bench/report.py [NAME@VERSION]
"""

import sys
import tempfile
from pathlib import Path

from common import edit, fetch, run


def mebibytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = fetch(sys.argv[1] if sys.argv[1:] else "regex-syntax@0.8.12", Path(scratch))
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        run(["cargo", "ctxcov", "--tests"], folder)
        edit(folder)
        measuring, _ = run(["cargo", "ctxcov", "--tests"], folder)
        writing, _ = run(["cargo", "ctxcov", "report", "--html", str(ours)], folder)
        run(["cargo", "llvm-cov", "--tests", "--html", "--output-dir", str(theirs)], folder)
        print(f"time: {writing:.2f} s, and {measuring:.2f} s for the run: {writing / measuring:.2f}")
        print(f"size: {mebibytes(ours):.1f} MiB, and {mebibytes(theirs):.1f} MiB for llvm-cov: {mebibytes(ours) / mebibytes(theirs):.2f}")


if __name__ == "__main__":
    main()
