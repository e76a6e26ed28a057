"""A text file of bounded size."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from whyworlds.core.errors import InputError
from whyworlds.tables.table import MAX_ROWS

UTF8 = "utf-8-sig"
MAX_LINE = 2_000_000
MAX_CHARACTERS = 10_000_000_000


@dataclass(frozen=True)
class Text:
    path: Path
    encoding: str = UTF8

    def open(self) -> TextIO:
        opener = gzip.open if self.path.suffix.lower() == ".gz" else open
        file: TextIO = opener(self.path, "rt", encoding=self.encoding)
        return file

    def check_size(self) -> None:
        """Refuse a file that is past a limit, in a small part of the time that parsing it would take."""
        lines = characters = unfinished = 0
        with self.open() as file:
            while block := file.read(MAX_LINE):
                if unfinished + len(block.partition("\n")[0]) > MAX_LINE:
                    cause = f"this line has over {MAX_LINE:,} characters"
                    mend = "Put each row on a line of its own."
                    raise InputError(cause, mend, where=f"{self.path}:{lines + 1}")
                unfinished = len(block) - block.rfind("\n") - 1 if "\n" in block else unfinished + len(block)
                lines, characters = lines + block.count("\n"), characters + len(block)
                if lines > MAX_ROWS or characters > MAX_CHARACTERS:
                    cause = f"it has over {MAX_ROWS:,} lines or {MAX_CHARACTERS:,} characters"
                    raise InputError(cause, "Split it.", where=str(self.path))
