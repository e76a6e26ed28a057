"""Settings of the parameters, weighed side by side, so that a thousand cost little more than one."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

import numpy as np

from whyworlds.agents.theories.nitrox.likelihood import Likelihood
from whyworlds.agents.theories.nitrox.schedule import Schedule
from whyworlds.agents.theories.nitrox.trial import Trial
from whyworlds.agents.theories.nitrox.waves import Indices, Laws, Waves
from whyworlds.core.clock import Clock
from whyworlds.core.delays import Floats
from whyworlds.core.nitrox import Physics, journeys

_CELLS = 2**18
"""How many settings times pairs of cans are held at once."""


class Settings:
    def __init__(self, settings: Sequence[Physics], clock: Clock) -> None:
        self._clock = clock
        self._laws = np.array([*map(attrgetter(*Laws._fields), settings)], float).T[..., None, None]
        frames = {each.resolution: each for each in settings}
        ticks = {resolution: each.frame(clock) for resolution, each in frames.items()}
        self._frames = np.array([ticks[each.resolution] for each in settings])
        self.key = self._laws.tobytes(), self._frames.tobytes()

    def likelihoods(self, trial: Trial, now: int) -> Iterator[tuple[Indices, Likelihood]]:
        """Some of the settings at a time: those with the same frames and the same cascades."""
        size = max(1, _CELLS // len(trial.table.names) ** 2)
        for frame, rows in _grouped(self._frames, np.arange(len(self._frames))):
            schedule = Schedule(trial, frame, now)
            spans = np.array(sorted(set(schedule.distances[schedule.together].tolist())))
            laws = Laws(*self._laws[:, rows])
            crossed = (journeys(spans, laws.speed, laws.wave_limit, self._clock) < frame).sum(axis=(1, 2))
            for _, alike in _grouped(crossed, rows):
                for some in (alike[start : start + size] for start in range(0, len(alike), size)):
                    yield some, Likelihood(Waves(schedule, Laws(*self._laws[:, some]), self._clock))

    def gather(self, quantity: Callable[[Likelihood], Floats], trial: Trial, now: int) -> Floats:
        """Something that each likelihood gives for its own settings, for all of them."""
        return joined([(rows, quantity(each)) for rows, each in self.likelihoods(trial, now)])


def joined(parts: Sequence[tuple[Indices, Floats]]) -> Floats:
    """One array with a row for each setting, from the rows of several."""
    rows, values = (np.concatenate(column) for column in zip(*parts, strict=True))
    return np.asarray(values[rows.argsort()])


def _grouped(keys: Indices, rows: Indices) -> list[tuple[int, Indices]]:
    return [(key, rows[keys == key]) for key in sorted(set(keys.tolist()))]
