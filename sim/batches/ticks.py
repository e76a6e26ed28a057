"""The horizontal axis of a plot, marked at the swept values where they can be read."""

from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LETTERS = 54
"""About how many fit across a panel."""
MOST_NAMES = 24


def mark_names(axes: "Axes", names: Sequence[str]) -> None:
    """They stand at 0, 1, 2 and so on."""
    step = -(-len(names) // MOST_NAMES)
    width = LETTERS // len(names)
    fits = all(len(word) <= width for name in names for word in name.split())
    slant: dict[str, Any] = {} if fits else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    labels = [fill(name, max(width, 1) if fits else 24) for name in names[::step]]
    axes.set_xticks(range(0, len(names), step), labels, fontsize="small", **slant)


def mark_numbers(axes: "Axes", numbers: Sequence[float], log: bool | None) -> None:
    """Unless `log` says, the scale is the one on which the numbers are more evenly spaced."""
    values = np.sort(np.array(numbers, float))
    if log is None:
        wide = len(values) > 2 and 0 < 16 * values[0] <= values[-1]
        log = bool(wide and _unevenness(np.log(values)) < _unevenness(values))
    if log:
        axes.set_xscale("log")
    labels = [f"{value:.6g}" for value in values]
    gaps = np.diff(np.log(values) if log else values)
    if all(gaps * LETTERS >= gaps.sum() * (2 + max(map(len, labels)))):
        axes.set_xticks(values, labels)
        axes.set_xticks([], minor=True)


def _unevenness(values: NDArray[np.float64]) -> float:
    gaps = np.diff(values)
    return float(gaps.std() / gaps.mean())
