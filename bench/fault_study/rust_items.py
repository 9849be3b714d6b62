"""Splits Rust source into items, well enough to move tests between releases. It matches brackets and parses nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)
      | b?c?r(?P<hashes>\#*)".*?"(?P=hashes)
      | "(?:[^"\\]|\\.)*"
      | '(?:[^'\\]|\\.[^']*)'
      | \w+
      | \S""",
    re.VERBOSE | re.DOTALL,
)
OPENING = {"(", "[", "{"}
CLOSING = {")", "]", "}"}
TEST_ATTRIBUTE = re.compile(r"# \[ (\w+ : : )*(test|quickcheck|rstest|test_case) ")
TEST_CONDITION = re.compile(r"# \[ cfg \( (all \( ([^\]]*, )?)?test [,)]")


@dataclass
class Item:
    """An item with its attributes. The offsets are into the text that it was found in."""

    start: int
    end: int
    attributes: str
    """Tokens with a space between them and no comments, so that layout makes no difference. So is `code`."""
    code: str
    body: tuple[int, int] | None
    """What lies between its outermost braces."""

    @property
    def is_test(self) -> bool:
        return bool(TEST_ATTRIBUTE.search(self.attributes))

    @property
    def is_test_code(self) -> bool:
        return self.is_test or bool(TEST_CONDITION.search(self.attributes))

    @property
    def module_name(self) -> str | None:
        found = re.match(r"(pub (\( [^)]* \) )?)?mod (\w+) [{;]", self.code)
        return found[3] if found else None

    @property
    def holds_items(self) -> bool:
        return bool(self.body and re.match(r"(pub (\( [^)]* \) )?)?(unsafe )?(mod|impl|trait) ", self.code))


def items_of(text: str, span: tuple[int, int] | None = None) -> Iterator[Item]:
    """The items of `text`, or of the part `span` of it. An inner attribute is an item with no code."""
    tokens = [token for token in TOKEN.finditer(text, *(span or (0, len(text)))) if not token["comment"]]
    first = 0
    while first < len(tokens):
        code_start = end_of_attributes(tokens, first)
        is_inner_attribute = [token[0] for token in tokens[first : first + 2]] == ["#", "!"]
        end, body = (code_start, None) if is_inner_attribute else end_of_code(tokens, code_start)
        attributes = " ".join(token[0] for token in tokens[first:code_start])
        code = " ".join(token[0] for token in tokens[code_start:end])
        yield Item(tokens[first].start(), tokens[end - 1].end(), attributes, code, body)
        first = end


def end_of_attributes(tokens: list[re.Match[str]], index: int) -> int:
    while index + 1 < len(tokens) and tokens[index][0] == "#":
        if tokens[index + 1][0] == "!":
            return after_group(tokens, index + 2)
        index = after_group(tokens, index + 1)
    return index


def end_of_code(tokens: list[re.Match[str]], index: int) -> tuple[int, tuple[int, int] | None]:
    while index < len(tokens) and tokens[index][0] not in ("{", ";"):
        index = after_group(tokens, index) if tokens[index][0] in OPENING else index + 1
    if index >= len(tokens) or tokens[index][0] == ";":
        return min(index + 1, len(tokens)), None
    end = after_group(tokens, index)
    body = (tokens[index].end(), tokens[end - 1].start())
    has_semicolon = end < len(tokens) and tokens[end][0] == ";"
    return end + has_semicolon, body


def after_group(tokens: list[re.Match[str]], opening: int) -> int:
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index][0] in OPENING) - (tokens[index][0] in CLOSING)
        if depth <= 0:
            return index + 1
    return len(tokens)


def leaf_items(text: str, span: tuple[int, int] | None = None, in_tests: bool = False) -> Iterator[tuple[Item, bool]]:
    """The items within all modules, impls and traits, each with whether it is test code."""
    for item in items_of(text, span):
        is_test_code = in_tests or item.is_test_code
        if item.holds_items:
            yield from leaf_items(text, item.body, is_test_code)
        else:
            yield item, is_test_code
