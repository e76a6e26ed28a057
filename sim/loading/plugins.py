"""Runs the Python files that a user has named, so that the classes in them register."""

import sys
import traceback
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from types import ModuleType
from zlib import crc32

from whyworlds.core.errors import InputError

Plugins = Iterable[str | PathLike[str]]

_loaded: dict[Path, bytes] = {}


def plugin_files(plugins: Plugins) -> list[Path]:
    return [Path(each) for each in ([plugins] if isinstance(plugins, str | PathLike) else plugins)]


def plug_in(plugins: Plugins) -> None:
    """A file runs once, and again whenever it has been edited, as it may be beside a notebook."""
    for plugin in plugin_files(plugins):
        path = plugin.resolve()
        try:
            text = path.read_bytes()
        except OSError:
            raise InputError(
                "no such plugin file", "Give the path of a .py file.", where=str(plugin)
            ) from None
        if _loaded.get(path) != text:
            _run(text, path, str(plugin))
            _loaded[path] = text


def _run(text: bytes, path: Path, label: str) -> None:
    module = ModuleType(f"whyworlds_plugin_{crc32(bytes(path)):08x}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    try:
        exec(compile(text, path, "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        cause = f"{type(error).__name__}: {error}"
        raise InputError(cause, "Mend the plugin.", where=f"{label}:{line}") from error
