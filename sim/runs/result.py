"""What commands return: JSON data that can also show itself in a terminal or a notebook."""

import json
from collections.abc import Iterable
from typing import Any

from whyworlds.core.beliefs import Section
from whyworlds.runs.display import as_html, as_text


class Result(dict[str, Any]):
    @property
    def passed(self) -> bool:
        """False makes the command exit with 1."""
        return True

    def sections(self) -> Iterable[Section]:
        raise NotImplementedError

    def json(self) -> str:
        return json.dumps(self, indent=2, allow_nan=False)

    def __str__(self) -> str:
        return as_text(self.sections())

    def _repr_html_(self) -> str:
        return as_html(self.sections())
