"""A batch's folder: it holds one experiment, and one batch at a time may write to it."""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from whyworlds.batches.table import sync
from whyworlds.core.errors import InputError

MANIFEST = "manifest.json"
_LOCK, _DRAFTS = ".lock", ".drafts"


class Folder:
    def __init__(self, path: Path, identity: Mapping[str, Any]) -> None:
        """Refuses a folder that holds anything but this experiment. It changes nothing yet."""
        self._label, self._identity = str(path), identity
        self.path = path.absolute()
        self.drafts = self.path / _DRAFTS
        self._check()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with closing(self._lock()):
            self._check()  # another batch may have come and gone
            shutil.rmtree(self.drafts, ignore_errors=True)
            self.drafts.mkdir()
            try:
                yield
            finally:
                shutil.rmtree(self.drafts, ignore_errors=True)

    @contextmanager
    def replacing(self, name: str) -> Iterator[Path]:
        """A draft to write, which then takes the place of the folder's file of that name."""
        yield (draft := self.drafts / name)
        sync(draft)
        draft.replace(self.path / name)

    def _lock(self) -> sqlite3.Connection:
        """SQLite's file lock works on every platform, and ends with its process however that ends."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = sqlite3.connect(self.path / _LOCK, timeout=0.2, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            raise self._refusal(f"cannot write there ({getattr(error, 'strerror', error)})") from None
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            lock.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise self._refusal("another batch is writing to it", "Wait for that one to end.") from None
            raise self._refusal(f"cannot lock it ({error})") from None
        return lock

    def _check(self) -> None:
        try:
            if not self.path.exists() or {each.name for each in self.path.iterdir()} <= {_LOCK, _DRAFTS}:
                return
            theirs = dict(json.loads((self.path / MANIFEST).read_bytes())["identity"])
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            raise self._refusal("it already exists, and is neither empty nor a batch's folder") from None
        except OSError as error:
            raise self._refusal(f"cannot read it ({error.strerror})") from None
        for what, ours in self._identity.items():
            if theirs.get(what) != ours:
                mend = f"Name a new folder, or resume that one as its {MANIFEST} describes it."
                raise self._refusal(f"it holds another experiment, with a different {what}", mend)

    def _refusal(self, cause: str, mend: str = "Name a new folder.") -> InputError:
        return InputError(cause, mend, where=self._label)
