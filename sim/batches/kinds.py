"""Carries a user's own worlds, agents and theories to a worker, which may be on another machine."""

import pickle
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from importlib.machinery import PathFinder
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from types import CodeType
from typing import Any

from whyworlds.core.agent import AGENTS
from whyworlds.core.errors import InputError
from whyworlds.core.registry import Registry
from whyworlds.core.theory import THEORIES
from whyworlds.core.world import WORLDS
from whyworlds.loading.plugins import plug_in
from whyworlds.loading.scenario import Scenario

_REGISTRIES: tuple[Registry[Any], ...] = (WORLDS, AGENTS, THEORIES)


class Kinds:
    """A plugin travels as its text; a class from anywhere else, a notebook say, as a pickle."""

    def __init__(self, plugins: Iterable[Path], used: Collection[type]) -> None:
        self.plugins = {str(path.resolve()): path.read_bytes() for path in plugins}
        classes = [
            (index, kind, cls)
            for index, registry in enumerate(_REGISTRIES)
            for kind, cls in sorted(registry.loaded.items())
            if cls in used and not _is_ours(cls)
            if getattr(sys.modules.get(cls.__module__), "__file__", None) not in self.plugins
        ]
        self.code = [*sorted(self.plugins.values()), *(list(_methods(cls)) for *_, cls in classes)]
        """Changes when the user's code does."""
        self._pickle = _pickled(classes) if classes else None

    def register(self) -> None:
        for name, text in self.plugins.items():
            path = Path(name)
            if path.is_file() and path.read_bytes() == text:
                plug_in([path])
            else:
                with TemporaryDirectory() as folder:
                    (copy := Path(folder, path.name)).write_bytes(text)
                    plug_in([copy])
        for index, kind, cls in pickle.loads(self._pickle) if self._pickle else ():
            _REGISTRIES[index].add(kind, cls)


def classes_in(scenario: Scenario) -> Iterator[type]:
    """Its world and agents, and the user's theories that an agent names or the world suggests."""
    yield scenario.world.cls
    yield from (spec.cls for spec in scenario.agents.values())
    if theories := {kind: cls for kind, cls in THEORIES.loaded.items() if not _is_ours(cls)}:
        names = [value for spec in scenario.agents.values() for _, value in spec.params]
        names.append(scenario.build_world(scenario.outline.seed).describe().theory)
        yield from (theories[name] for name in names if isinstance(name, str) and name in theories)


def _is_ours(cls: type) -> bool:
    return cls.__module__.startswith("whyworlds.")


def _methods(cls: type) -> Iterator[object]:
    """What a class's methods do. A notebook keeps no source that could be compared."""

    def spell(part: object) -> object:
        if isinstance(part, CodeType):
            return part.co_code, part.co_names, [*map(spell, part.co_consts)]
        return sorted(map(repr, part)) if isinstance(part, frozenset) else part

    for base in cls.__mro__:
        if not _is_ours(base):
            yield from (spell(each.__code__) for each in vars(base).values() if hasattr(each, "__code__"))


def _pickled(classes: list[tuple[int, str, type]]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, cached_property):  # in Python 3.11 it holds a lock
                return cached_property, (thing.func,), {"attrname": thing.attrname}
            return super().reducer_override(thing)

    names = {cls.__module__ for *_, cls in classes} & {*sys.modules} - {"__main__"}
    unfindable = [sys.modules[name] for name in names if not _is_importable(name)]
    try:
        for module in unfindable:
            cloudpickle.register_pickle_by_value(module)
        Pickler(stream := BytesIO()).dump(classes)
    except Exception as error:
        raise InputError(
            f"{', '.join(cls.__name__ for *_, cls in classes)} cannot be sent to the workers ({error})",
            "Put the code in a file, and name it as a plugin.",
        ) from error
    finally:
        for module in unfindable:
            cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


def _is_importable(name: str) -> bool:
    return PathFinder.find_spec(name.partition(".")[0]) is not None
