"""Adds the new and changed tests of one release to a copy of another, which keeps its own tests and line numbers.

Each added module and test target has `PREFIX` before its name.
"""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from common import manifest_sections
from fault_study.rust_items import Item, items_of, leaf_items

PREFIX = "next_release_"


@dataclass
class Graft:
    """The text to add at the end of each file, by its path in the crate. A file of `tests/` is a new one."""

    additions: dict[Path, str] = field(default_factory=dict)

    @property
    def test_targets(self) -> list[str]:
        return [path.stem for path in self.additions if path.parts[0] == "tests"]

    @property
    def has_unit_tests(self) -> bool:
        return any(path.parts[0] != "tests" for path in self.additions)


def read(path: Path) -> str:
    return path.read_text(errors="replace")


def source_files(root: Path) -> list[Path]:
    paths = sorted(root.glob("**/*.rs"))
    return [path for path in paths if path.relative_to(root).parts[0] not in ("benches", "examples")]


@cache
def leaves_of(text: str) -> list[tuple[str, bool]]:
    """Most files are the same from one release to the next, hence the cache."""
    return [(item.code, is_test_code) for item, is_test_code in leaf_items(text)]


def code_of(root: Path) -> set[str]:
    return {code for path in source_files(root) for code, _ in leaves_of(read(path))}


def changed_functions(old: Path, new: Path) -> int:
    """How many of the library's functions, outside test code, the new release changed or removed."""
    paths = [path for path in old.glob("src/**/*.rs") if not re.search(r"\btests?\b", str(path.relative_to(old)))]
    functions = {code for path in paths for code, is_test in leaves_of(read(path)) if not is_test and "fn " in code}
    return len(functions - code_of(new))


def module_file(item: Item, parent: Path, folder: Path) -> Path | None:
    """The file of `mod name;` in the file `parent`, whose modules lie in `folder`."""
    stated = re.search(r'path = "([^"]*)"', item.attributes)
    name = item.module_name
    candidates = [parent.parent / stated[1]] if stated else [folder / f"{name}.rs", folder / f"{name}/mod.rs"]
    return next((path for path in candidates if path.is_file()), None)


def folder_of_modules(path: Path) -> Path:
    is_test_target = path.parent.name == "tests" and (path.parent.parent / "Cargo.toml").exists()
    return path.parent if is_test_target or path.name in ("lib.rs", "main.rs", "mod.rs") else path.with_suffix("")


def content_of_module(item: Item, text: str, path: Path, known: set[str]) -> str:
    if item.body:
        return without_known_tests(text[slice(*item.body)], path, known)
    file = module_file(item, path, folder_of_modules(path))
    return without_known_tests(read(file), file, known) if file and file != path else ""


def without_known_tests(text: str, path: Path, known: set[str]) -> str:
    """Keeps the helpers and the new tests, and brings each module's file inline."""
    kept = []
    for item in items_of(text):
        if item.module_name:
            attributes = re.sub(r"# \[ path = [^\]]*\]", "", item.attributes)
            kept.append(f"{attributes} pub mod {item.module_name} {{\n{content_of_module(item, text, path, known)}\n}}")
        elif not (item.is_test and item.code in known):
            kept.append(text[item.start : item.end])
    return "\n".join(kept)


def has_new_test(text: str, known: set[str]) -> bool:
    """A call of a macro counts, since many crates write their tests with one."""
    items = [item for item, _ in leaf_items(text) if item.code not in known]
    return any(item.is_test or re.match(r"(?!macro_rules)[\w: ]+ ! ", item.code) for item in items)


def unit_test_modules(path: Path, known: set[str]) -> Iterator[str]:
    text = read(path)
    loose_items = ["use super::*;"]
    for item in items_of(text):
        if item.is_test_code and item.module_name:
            content = content_of_module(item, text, path, known)
            yield f"#[cfg(test)] mod {PREFIX}{item.module_name} {{\n{content}\n}}"
        elif item.is_test_code and item.code and item.code not in known:
            loose_items.append(text[item.start : item.end])
    yield f"#[cfg(test)] mod {PREFIX}functions {{\n" + "\n".join(loose_items) + "\n}"


def graft_between(old: Path, new: Path) -> Graft:
    """The tests of `new` that `old` lacks."""
    known = code_of(old)
    graft = Graft()
    for path in sorted(new.glob("src/**/*.rs")):
        relative = path.relative_to(new)
        if (old / relative).exists():
            modules = [module for module in unit_test_modules(path, known) if has_new_test(module, known)]
            if modules:
                graft.additions[relative] = "\n" + "\n".join(modules) + "\n"
    for path in sorted([*new.glob("tests/*.rs"), *new.glob("tests/*/main.rs")]):
        text = without_known_tests(read(path), path, known)
        name = path.parent.name if path.name == "main.rs" else path.stem
        if has_new_test(text, known):
            graft.additions[Path("tests") / f"{PREFIX}{name}.rs"] = text + "\n"
    return graft


def apply(graft: Graft, new: Path, root: Path) -> None:
    """Adds the tests to the copy at `root`, with the data files and dev-dependencies of `new` that it lacks."""
    for source in new.glob("tests/**/*"):
        copy = root / source.relative_to(new)
        if source.is_file() and source.suffix != ".rs" and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)
    for relative, text in graft.additions.items():
        (root / relative).parent.mkdir(exist_ok=True)
        with open(root / relative, "a") as file:
            file.write(text)

    manifest = read(root / "Cargo.toml")
    for section in manifest_sections(read(new / "Cargo.toml")):
        heading = section.partition("\n")[0]
        if heading.startswith("[dev-dependencies.") and heading not in manifest:
            manifest += f"\n{section}"
    # In edition 2015, one listed target would end the search for the others.
    if "autotests" not in manifest and "[[test]]" not in manifest:
        manifest = manifest.replace("[package]", "[package]\nautotests = true", 1)
    # With `test = false` an added target runs only when it is named.
    for name in graft.test_targets:
        manifest += f'\n[[test]]\nname = "{name}"\npath = "tests/{name}.rs"\ntest = false\n'
    (root / "Cargo.toml").write_text(manifest)


def without_errors(text: str, offsets: list[int]) -> str:
    """Blanks the items at these offsets. Of a `use` with a list, only the name at the offset goes."""
    blanked = list(text)
    for start, end in spans_to_drop(text, offsets, None):
        blanked[start:end] = re.sub(r"[^\n]", " ", text[start:end])
    return "".join(blanked)


def spans_to_drop(text: str, offsets: list[int], span: tuple[int, int] | None) -> Iterator[tuple[int, int]]:
    for item in items_of(text, span):
        inside = [offset for offset in offsets if item.start <= offset < item.end]
        in_body = [offset for offset in inside if item.body and item.body[0] <= offset < item.body[1]]
        if in_body and item.module_name:
            yield from spans_to_drop(text, in_body, item.body)
        elif in_body and item.code.startswith("use "):
            names = (re.compile(r"[\w:]+( as \w+)?\s*(,|(?=}))").match(text, offset) for offset in in_body)
            yield from (name.span() if name else (item.start, item.end) for name in names)
        elif inside:
            yield item.start, item.end
