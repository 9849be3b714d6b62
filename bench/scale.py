"""Times and weighs the tool's own stages on a made workspace, and on one of ten times its size.

    python3 bench/scale.py
"""

import re
import shutil
import tempfile
from pathlib import Path
from statistics import mean

from common import run

# A module has 500 lines and 10 tests, and a package 20 modules.
MODULES = SMALL, LARGE = 100, 1_000
# The sizes take turns, since a shared machine's speed drifts.
ORDER = [SMALL, SMALL, LARGE, SMALL, SMALL] * 2
MODULES_IN_A_PACKAGE = 20
METHODS = 40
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


def write_workspace(root: Path, modules: int) -> None:
    (root / "Cargo.toml").write_text('[workspace]\nmembers = ["part*"]\nresolver = "3"\n')
    for number in range(modules):
        name = f"part{number // MODULES_IN_A_PACKAGE}"
        source = root / name / "src"
        source.mkdir(parents=True, exist_ok=True)
        (root / name / "Cargo.toml").write_text(f'[package]\nname = "{name}"\nedition = "2024"\n')
        with open(source / "lib.rs", "a") as library:
            library.write(f"pub mod module_{number};\n")
        methods = "".join(METHOD.format(index=index) for index in range(METHODS))
        tests = "".join(TEST.format(index=index, other=index + 20) for index in range(10))
        (source / f"module_{number}.rs").write_text(f"{HEAD.format(number=number)}{methods}}}\n{tests}")


def stages(arguments: list[str], root: Path) -> dict[str, list[float]]:
    """For each stage of a first run: its wall time, the tool's own processor time, and its peak memory so far."""
    shutil.rmtree(root / "target", ignore_errors=True)
    _, output = run(["cargo", "ctxcov", *arguments, "--stage-times"], root)
    found = re.findall(r"Timed (.*): ([\d.]+) s, with ([\d.]+) s .*; ([\d.]+) MiB", output)
    return {stage: [float(figure) for figure in figures] for stage, *figures in found}


def main() -> None:
    # For each command and stage, the figures of each run at each size.
    results: dict[tuple[str, str], dict[int, list[list[float]]]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for modules in MODULES:
            Path(scratch, str(modules)).mkdir()
            write_workspace(Path(scratch, str(modules)), modules)
        for command, arguments in COMMANDS.items():
            for modules in ORDER:
                each = stages(arguments, Path(scratch, str(modules)))
                walls, owns, peaks = zip(*each.values())
                for stage, figures in {**each, "all": [sum(walls), sum(owns), max(peaks)]}.items():
                    results.setdefault((command, stage), {}).setdefault(modules, []).append(figures)
    print("| Command | Stage | Wall time | Own processor time | Growth | Peak memory so far |\n" + "|---" * 6 + "|")
    for (command, stage), by_size in results.items():
        small, large = ([mean(figures) for figures in zip(*by_size[modules])] for modules in MODULES)
        own = f"{small[1]:.2f}, {large[1]:.2f} s | {large[1] / small[1]:.1f}"
        print(f"| {command} | {stage} | {small[0]:.1f}, {large[0]:.1f} s | {own} | {small[2]:.0f}, {large[2]:.0f} MiB |")


if __name__ == "__main__":
    main()
