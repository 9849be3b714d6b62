"""Measures the time and size of the HTML report, beside the coverage run that it shows and cargo-llvm-cov's report.

python3 bench/report.py [NAME@VERSION]
"""

import sys
import tempfile
from pathlib import Path

from common import edit_library, fetch, run


def size_in_mib(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = fetch(sys.argv[1] if sys.argv[1:] else "regex-syntax@0.8.12", Path(scratch))
        ctxcov_html = Path(scratch, "ctxcov-html")
        llvm_cov_html = Path(scratch, "llvm-cov-html")
        # Builds the dependencies.
        run(["cargo", "ctxcov", "--tests"], folder)
        edit_library(folder)
        run_seconds = run(["cargo", "ctxcov", "--tests"], folder).wall_seconds
        html_seconds = run(["cargo", "ctxcov", "report", "--html", str(ctxcov_html)], folder).wall_seconds
        run(["cargo", "llvm-cov", "--tests", "--html", "--output-dir", str(llvm_cov_html)], folder)
        ctxcov_mib = size_in_mib(ctxcov_html)
        llvm_cov_mib = size_in_mib(llvm_cov_html)
    print(f"time: {html_seconds:.2f} s, and {run_seconds:.2f} s for the run: {html_seconds / run_seconds:.2f}")
    print(f"size: {ctxcov_mib:.1f} MiB, and {llvm_cov_mib:.1f} MiB for llvm-cov: {ctxcov_mib / llvm_cov_mib:.2f}")


if __name__ == "__main__":
    main()
