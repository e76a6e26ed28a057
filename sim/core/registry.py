"""Finds worlds, agents and theories by their `kind`."""

import pkgutil
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Generic, TypeVar

from whyworlds.core.errors import InputError, suggest

T = TypeVar("T")


class Registry(Generic[T]):
    """Classes add themselves when they are defined, so finding one means importing its module.

    A bundled kind is the module of that name in `package`. Other packages name theirs under an entry point
    group called `package`. Nothing else is ever imported on a scenario's word.
    """

    def __init__(self, noun: str, package: str) -> None:
        self.noun, self.package = noun, package
        self._classes: dict[str, T] = {}

    def add(self, kind: str, cls: T) -> None:
        self._classes[kind] = cls

    @property
    def loaded(self) -> Mapping[str, T]:
        """The classes that have been defined so far."""
        return self._classes

    def find(self, kind: str) -> T:
        if kind not in self._classes and (module := kind.replace("-", "_")) in self._bundled():
            import_module(f"{self.package}.{module}")
        if kind not in self._classes and kind not in (known := self.all()):
            advice = f"{suggest(kind, known)} A class of your own needs --plugin FILE.py."
            raise InputError(f"unknown {self.noun} '{kind}'", advice)
        return self._classes[kind]

    def all(self) -> dict[str, T]:
        from importlib.metadata import entry_points

        for module in self._bundled():
            import_module(f"{self.package}.{module}")
        for entry in entry_points(group=self.package):
            entry.load()
        return dict(sorted(self._classes.items()))

    def _bundled(self) -> Iterator[str]:
        return (module.name for module in pkgutil.iter_modules(import_module(self.package).__path__))
