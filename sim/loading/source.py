"""YAML text as plain data that remembers which line each key came from."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from io import StringIO
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import SafeRepresenter

from whyworlds.core.complaints import validated
from whyworlds.core.errors import InputError, KeyPath

MAX_BYTES = 4_000_000
MAX_DEPTH = 40
MAX_VALUES = 2_000_000
"""Counted with every alias written out."""

Changes = Mapping[str, Any] | Iterable[str]
"""Values by dotted path, or `PATH=VALUE` texts as on the command line."""
M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Source:
    """A document, with what it takes to say where in it something is wrong."""

    data: dict[str, Any]
    label: str
    folder: Path = Path()
    tree: Node | None = field(default=None, repr=False)
    changed: tuple[KeyPath, ...] = ()

    @classmethod
    def read(cls, path: Path, label: str | None = None) -> "Source":
        label = label or str(path)
        try:
            with path.open("rb") as file:
                text = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read it ({error.strerror})", "Check the path.", where=label) from None
        if len(text) > MAX_BYTES:
            raise InputError(
                f"it is over {MAX_BYTES:,} bytes", "Keep long lists of events in a log.", where=label
            )
        data, tree = parse(text, label)
        if not isinstance(data, dict):
            cause = "the file is empty" if data is None else "the file holds no `key: value` lines"
            raise InputError(cause, "Start from an example: `whyworlds list` names them.", where=f"{label}:1")
        return cls(data, label, path.absolute().parent, tree)

    def change(self, changes: Changes) -> "Source":
        """A copy with other values at some paths."""
        data, changed = self.data, list(self.changed)
        for dotted, value in as_mapping(changes).items():
            changed.append(tuple(dotted.split(".")))
            try:
                data = _with(data, dotted.split("."), value)
            except InputError as error:
                raise InputError(error.cause, error.mend, where=f"--set {dotted}") from None
        return replace(self, data=data, changed=tuple(changed))

    def validate(self, model: type[M], data: Any, *path: str | int) -> M:
        """Check `data`, which stands at `path` in this document."""
        with self.blame(*path):
            return validated(model, data)

    @contextmanager
    def blame(self, *path: str | int) -> Iterator[None]:
        """Give a file and a line to errors about what stands at `path`."""
        try:
            yield
        except InputError as error:
            raise self.locate(error, *path) from None

    def locate(self, error: InputError, *path: str | int) -> InputError:
        if error.where:
            return error
        full = (*path, *error.path)
        keys = tuple(map(str, full))
        if any(
            keys[: len(changed)] == changed or (changed[: len(keys)] == keys and self._line(keys)[1])
            for changed in self.changed
        ):
            where = f"{self.label} (--set)"
        else:
            where = f"{self.label}:{self._line(keys)[0]}" if self.tree else self.label
        return InputError(error.cause, error.mend, where=where, path=full)

    def _line(self, keys: tuple[str, ...]) -> tuple[int, int]:
        """The line of the deepest of these keys that the file has, and how many it lacks."""
        node, line = self.tree, 0
        for depth, key in enumerate(keys):
            found = [(mark, child) for name, mark, child in _children(node) if name == key]
            if not found:
                return line + 1, len(keys) - depth
            mark, node = found[-1]
            line = mark.start_mark.line
        return line + 1, 0


def as_mapping(changes: Changes) -> Mapping[str, Any]:
    if isinstance(changes, Mapping):
        return changes
    values = {}
    for text in [changes] if isinstance(changes, str) else changes:
        path, equals, value = text.partition("=")
        if not (equals and path.strip()):
            raise InputError("this is not PATH=VALUE", "Write, say, world.alpha=0.4.", where=f"--set {text}")
        values[path.strip()] = parse(value, f"--set {path}")[0]
    return values


class _Undated(SafeConstructor):
    """Nothing here takes a date, so 2024-01-01 is text."""


_Undated.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_scalar)


def parse(text: bytes | str, label: str) -> tuple[Any, Node | None]:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor, yaml.max_depth = _Undated, MAX_DEPTH
    try:
        tree = yaml.compose(text)
        if tree is None:
            return None, None
        _measure(tree, label, {}, 0)
        return yaml.constructor.construct_document(tree), tree
    except InputError:
        raise
    except MarkedYAMLError as error:
        raise _malformed(error, label) from None
    except YAMLError:
        raise InputError("this is not UTF-8 text", "Save it as UTF-8.", where=label) from None
    except (
        ValueError,
        TypeError,
        KeyError,
        AssertionError,
        AttributeError,
    ) as error:  # how ruamel refuses a scalar
        raise InputError(f"a value cannot be read ({error})", "Put it in quotes.", where=label) from None


class _Quoting(SafeRepresenter):
    """ruamel would write a hidden cause as [?1], which it does not read back."""

    def represent_scalar(self, tag: Any, value: Any, style: Any = None, anchor: Any = None) -> ScalarNode:
        if tag.endswith(":str") and not re.fullmatch(r"\w[\w .=+-]*", value):
            style = '"'
        return super().represent_scalar(tag, value, style, anchor)


def dump(data: Any) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = _Quoting
    yaml.width = 110
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(data, text := StringIO())
    return text.getvalue()


def _malformed(error: MarkedYAMLError, label: str) -> InputError:
    cause, mark = str(error.problem), error.problem_mark
    mend = "Check the indentation and the brackets, and put quotes around text that has ? : , or # in it."
    if "maximum depth" in cause:
        cause, mend = f"values are nested over {MAX_DEPTH} deep", "Flatten them."
    elif "'\\t'" in cause:
        cause, mend = "YAML does not allow tabs here", "Use spaces."
    elif "another document" in cause:
        cause, mend = "a second document starts here", "Remove the `---` line, or use two files."
    elif mark and "\xa0" in "".join(mark.buffer.splitlines()[max(0, mark.line - 1) : mark.line + 1]):
        cause, mend = "there is a non-breaking space here", "Retype the spaces that were pasted from a page."
    elif "constructor for the tag" in cause:
        cause, mend = "tags that start with ! are not allowed", "Write plain data, or put the text in quotes."
    elif error.context_mark and "flow" in str(error.context):
        cause += f", in the brackets opened on line {error.context_mark.line + 1}"
    return InputError(cause, mend, where=f"{label}:{mark.line + 1}" if mark else label)


def _children(node: Node | None) -> list[tuple[str, Node, Node]]:
    if isinstance(node, MappingNode):
        return [(str(key.value), key, value) for key, value in node.value]
    if isinstance(node, SequenceNode):
        return [(str(index), item, item) for index, item in enumerate(node.value)]
    return []


def _measure(node: Node, label: str, known: dict[int, tuple[int, int]], depth: int) -> tuple[int, int]:
    """The size and height of a node with its aliases written out. Refuses a key that stands twice."""

    def refuse(at: Node, cause: str, mend: str) -> InputError:
        return InputError(cause, mend, where=f"{label}:{at.start_mark.line + 1}")

    if id(node) not in known and depth <= MAX_DEPTH:
        if isinstance(node, MappingNode) and not all(isinstance(key, ScalarNode) for key, _ in node.value):
            raise refuse(node, "a key must be a plain name", "Check the brackets, or put the key in quotes.")
        size, height, lines = 1, 0, dict[str, int]()
        for name, key, child in _children(node):
            if name in lines:
                raise refuse(
                    key, f"duplicate key '{name}', first given on line {lines[name]}", "Keep only one."
                )
            lines[name] = key.start_mark.line + 1
            below = _measure(child, label, known, depth + 1)
            size, height = size + below[0], max(height, below[1] + 1)
        known[id(node)] = size, height
    if depth > MAX_DEPTH or depth + known[id(node)][1] > MAX_DEPTH:
        raise refuse(
            node, f"values are nested over {MAX_DEPTH} deep", "Look for an alias inside its own anchor."
        )
    if known[id(node)][0] > MAX_VALUES:
        raise refuse(node, f"aliases expand to over {MAX_VALUES:,} values", "Use fewer nested aliases.")
    return known[id(node)]


def _with(data: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    key, rest = keys[0], keys[1:]
    if isinstance(data, list):
        if not (key.isdecimal() and int(key) < len(data)):
            raise InputError(f"the list has no item '{key}'", f"Count from 0 to {len(data) - 1}.")
        return [_with(item, rest, value) if index == int(key) else item for index, item in enumerate(data)]
    if data is not None and not isinstance(data, dict):
        raise InputError(f"{data!r} is a single value, with no '{key}' in it", "Shorten the path.")
    data = data or {}
    own = next((name for name in data if str(name) == key), key)
    return {**data, own: _with(data.get(own), rest, value)}
