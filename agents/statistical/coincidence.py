"""Looks for pairs of types that come before an effect together, where neither stands out alone."""

from collections.abc import Iterator
from math import log

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.statistical.arrays import Floats, runs, sample, surprise
from whyworlds.agents.statistical.intensity import Intensity, Trigger
from whyworlds.agents.statistical.timeline import Timeline

MOST_TYPES = 100
"""Only the commonest types meet often enough by chance to be seen at work together."""
MOST_MOMENTS = 20_000
REACHES = (0.12, 0.3)
"""How far back to look, as shares of the usual time between two events of one type."""


class Coincidences:
    def __init__(self, timeline: Timeline) -> None:
        counts = np.array([len(rows) for rows in timeline.rows])
        self._types = np.argsort(-counts, kind="stable")[:MOST_TYPES]
        column = np.full(len(counts), -1)
        column[self._types] = np.arange(len(self._types))
        kept = column[timeline.type] >= 0
        self._time, self._column = timeline.time[kept], column[timeline.type[kept]]
        usual = timeline.duration * len(self._types) / len(self._time)
        lengths = np.append(0, (timeline.closes - timeline.opens).cumsum())
        moments = np.linspace(0, lengths[-1], min(len(self._time), MOST_MOMENTS), endpoint=False)
        streams = lengths.searchsorted(moments, "right") - 1
        moments += timeline.opens[streams] - lengths[streams]
        reaches = [min(float(np.ceil(share * usual)), timeline.longest) for share in REACHES]
        self.reach = reaches[0]
        """A first guess at a conjunction's window."""
        self._chances = {}
        for reach in reaches:
            present = self._present(moments, reach)
            self._chances[reach] = (present.T @ present + 1) / len(moments)

    def _present(self, moments: Floats, reach: float) -> NDArray[np.float32]:
        """For each moment, which types came shortly before it."""
        first = self._time.searchsorted(moments - reach)
        sizes = np.minimum(self._time.searchsorted(moments) - first, 2 * MOST_TYPES)
        present = np.zeros((len(moments), len(self._types)), np.float32)
        present[np.arange(len(moments)).repeat(sizes), self._column[runs(first, sizes)]] = 1
        return present

    def suggestions(self, model: Intensity) -> Iterator[Trigger]:
        """The pair, at each reach, that comes most plainly before the events that nothing explains yet."""
        moments = model.times[model.base > 0.5 * model.rate]
        moments = moments[sample(len(moments), MOST_MOMENTS)]
        for reach, chances in self._chances.items():
            present = self._present(moments, reach)
            seen = present.T @ present
            # Where every type is common before an effect, as in a busy spell, so is every pair.
            lift = np.maximum(seen.diagonal() / (chances.diagonal() * len(moments) + 1), 1)
            scores = np.triu(surprise(seen, chances * len(moments) * np.median(lift) ** 2), 1)
            scores[self._types == model.effect] = scores[:, self._types == model.effect] = 0
            if scores.max() > 2 * log(len(scores)) + 1:
                a, b = sorted(self._types[list(divmod(scores.argmax(), len(scores)))].tolist())
                yield Trigger((a, b), reach)
