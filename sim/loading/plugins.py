"""Runs the Python files that a user has named, so that the classes in them register."""

import sys
import traceback
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from os import PathLike
from pathlib import Path
from zlib import crc32

from whyworlds.core.errors import InputError

Plugins = Iterable[str | PathLike[str]]


def plug_in(plugins: Plugins) -> None:
    for plugin in [plugins] if isinstance(plugins, str) else plugins:
        path = Path(plugin).resolve()
        name = f"whyworlds_plugin_{crc32(bytes(path)):08x}"
        if name in sys.modules:
            continue
        if not path.is_file():
            raise InputError("no such plugin file", "Give the path of a .py file.", where=str(plugin))
        spec = spec_from_file_location(name, path, loader=(loader := SourceFileLoader(name, str(path))))
        assert spec is not None
        sys.modules[name] = module_from_spec(spec)
        try:
            loader.exec_module(sys.modules[name])
        except Exception as error:
            del sys.modules[name]
            lines = [
                frame.lineno
                for frame in traceback.extract_tb(error.__traceback__)
                if frame.filename == str(path)
            ]
            line = lines[-1] if lines else getattr(error, "lineno", 1)
            cause = f"{type(error).__name__}: {error}"
            raise InputError(cause, "Mend the plugin.", where=f"{plugin}:{line}") from error
