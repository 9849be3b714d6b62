"""Measures the time and memory of the tool's own stages, on a generated workspace and on one ten times its size.

python3 bench/scale.py
"""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from common import print_header, print_row, run

# The sizes, in modules. A module has 500 lines.
SMALL = 100
LARGE = 1_000
# The sizes take turns, since a shared machine's speed drifts.
ORDER = [SMALL, SMALL, LARGE, SMALL, SMALL] * 2
MODULES_PER_PACKAGE = 20
METHODS_PER_MODULE = 40
TESTS_PER_MODULE = 10
COMMANDS = {"coverage": ["--lib", "--json", "result.json"], "mutate --list": ["mutate", "--list"]}

METHOD = """\
    pub fn step_{index}(&mut self, input: u32) -> Option<u32> {{
        if input > {index} && self.total < 1000 {{
            self.total += input;
        }}
        match input.checked_sub(1)? {{
            0 => None,
            rest => Some(rest + self.size()),
        }}
    }}

"""
HEAD = """\
pub trait Sized{number} {{
    fn total(&self) -> u32;
    fn size(&self) -> u32 {{
        self.total() / 2
    }}
}}

#[derive(Default)]
pub struct Counter {{
    total: u32,
}}

impl Sized{number} for Counter {{
    fn total(&self) -> u32 {{
        self.total
    }}
}}

impl Counter {{
"""
TEST = """
#[test]
fn steps_{index}() {{
    let mut counter = Counter::default();
    assert!(counter.step_{index}(50).is_some());
    assert!(counter.step_{other}(1).is_none());
    assert!(counter.step_{other}(0).is_none());
}}
"""


@dataclass
class Cost:
    """What `--stage-times` says of one stage."""

    wall_seconds: float
    own_cpu_seconds: float
    """Of the tool itself, without cargo, rustc and the tests."""
    peak_mib: float
    """From the start of the run to the end of the stage."""


def write_workspace(root: Path, modules: int) -> None:
    (root / "Cargo.toml").write_text('[workspace]\nmembers = ["part*"]\nresolver = "3"\n')
    for number in range(modules):
        name = f"part{number // MODULES_PER_PACKAGE}"
        source = root / name / "src"
        source.mkdir(parents=True, exist_ok=True)
        (root / name / "Cargo.toml").write_text(f'[package]\nname = "{name}"\nedition = "2024"\n')
        with open(source / "lib.rs", "a") as library:
            library.write(f"pub mod module_{number};\n")
        methods = "".join(METHOD.format(index=index) for index in range(METHODS_PER_MODULE))
        tests = "".join(TEST.format(index=index, other=index + 20) for index in range(TESTS_PER_MODULE))
        (source / f"module_{number}.rs").write_text(f"{HEAD.format(number=number)}{methods}}}\n{tests}")


def costs_by_stage(arguments: list[str], root: Path) -> dict[str, Cost]:
    """The cost of each stage of a run without a `target` folder, and under `all` that of the whole run."""
    shutil.rmtree(root / "target", ignore_errors=True)
    output = run(["cargo", "ctxcov", *arguments, "--stage-times"], root).output
    lines = re.findall(r"Timed (.*): ([\d.]+) s, with ([\d.]+) s .*; ([\d.]+) MiB", output)
    stages = {stage: Cost(float(wall), float(own), float(peak)) for stage, wall, own, peak in lines}
    whole = Cost(
        wall_seconds=sum(cost.wall_seconds for cost in stages.values()),
        own_cpu_seconds=sum(cost.own_cpu_seconds for cost in stages.values()),
        peak_mib=max(cost.peak_mib for cost in stages.values()),
    )
    return {**stages, "all": whole}


def mean_cost(costs: list[Cost]) -> Cost:
    return Cost(
        wall_seconds=mean(cost.wall_seconds for cost in costs),
        own_cpu_seconds=mean(cost.own_cpu_seconds for cost in costs),
        peak_mib=mean(cost.peak_mib for cost in costs),
    )


def comparison_cells(small: Cost, large: Cost) -> list[str]:
    return [
        f"{small.wall_seconds:.1f}, {large.wall_seconds:.1f} s",
        f"{small.own_cpu_seconds:.2f}, {large.own_cpu_seconds:.2f} s",
        f"{large.own_cpu_seconds / small.own_cpu_seconds:.1f}",
        f"{small.peak_mib:.0f}, {large.peak_mib:.0f} MiB",
    ]


def main() -> None:
    print_header(["Command", "Stage", "Wall time", "Own processor time", "Growth", "Peak memory so far"])
    with tempfile.TemporaryDirectory() as scratch:
        roots = {modules: Path(scratch, str(modules)) for modules in (SMALL, LARGE)}
        for modules, root in roots.items():
            root.mkdir()
            write_workspace(root, modules)

        for command, arguments in COMMANDS.items():
            # For each stage and size, the cost in each run.
            samples: dict[str, dict[int, list[Cost]]] = {}
            for modules in ORDER:
                for stage, cost in costs_by_stage(arguments, roots[modules]).items():
                    by_size = samples.setdefault(stage, {SMALL: [], LARGE: []})
                    by_size[modules].append(cost)
            for stage, by_size in samples.items():
                print_row([command, stage, *comparison_cells(mean_cost(by_size[SMALL]), mean_cost(by_size[LARGE]))])


if __name__ == "__main__":
    main()
