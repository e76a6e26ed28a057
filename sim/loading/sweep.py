"""A scenario's `sweep`: the conditions of a batch."""

from typing import Any

Sweep = dict[str, Any]
