"""One DuckDB database for the process, since starting one takes longer than reading a small table."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from secrets import token_hex
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_THREADS = 4
"""At most. Each needs buffers of its own, within the limit on memory."""
_KEPT = 50_000_000
"""A database that has grown past this many bytes is not kept: only closing it gives them back."""


@contextmanager
def connect() -> Iterator["DuckDBPyConnection"]:
    """A connection whose TEMP tables and types are its own, and go with it."""
    with _database().cursor() as connection:
        connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        try:
            yield connection
        finally:
            held = connection.execute("SELECT sum(memory_usage_bytes) FROM duckdb_memory()").fetchall()[0][0]
            if held > _KEPT:
                _database.cache_clear()


@cache
def _database() -> "DuckDBPyConnection":
    import duckdb

    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "memory_limit": "700MB",
        "threads": min(os.cpu_count() or 1, _THREADS),
        # DuckDB makes this folder if it has to spill, and removes it as it closes.
        "temp_directory": str(Path(gettempdir(), f"whyworlds-{token_hex(8)}")),
    }
    return duckdb.connect(config=settings)


if sys.platform != "win32":
    os.register_at_fork(before=_database.cache_clear)  # a child would have the database without its threads
