"""Which activation may have caused which, and how well the delay fits."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from whyworlds.agents.theories.delays.activations import Integers, Timeline
from whyworlds.core.clock import Clock
from whyworlds.core.delays import Delay, Floats
from whyworlds.core.devices import Mechanics
from whyworlds.core.errors import RunError

FAINTEST = -400
"""The log density below which a pair is left out. Products of such numbers still fit in a float."""
LAST_RESORTS = 64
"""How many earlier activations are tried for an effect that has no likely cause, but must have one."""
MAX_PAIRS = 20_000_000


class Pairs(NamedTuple):
    """For one child. Its unforced activations are the effects, and those of the others are the causes."""

    effects: Integers
    """Rows of the timeline."""
    causes: Integers
    miss: Floats
    """For each cause, the chance that it has not activated a child, or not yet."""
    effect: Integers
    """For each pair, sorted by this, an index into `effects`."""
    cause: Integers
    weight: Floats
    """Power times the delay's density."""
    log_scale: float
    """What was taken out of the weights of effects whose causes are all far-fetched."""


class Timing:
    """A device's delay law, on a timeline. A fixed delay is a spike three ticks wide, for rounding's sake."""

    def __init__(self, timeline: Timeline, laws: Mechanics, clock: Clock) -> None:
        self.timeline, self.laws, self.clock = timeline, laws, clock
        waited = timeline.end - timeline.tick
        if laws.delay.is_fixed:
            self._fixed = max(1, clock.ticks(laws.delay.summary[1]))
            self._horizon = float(self._fixed + 1)
            self.arrived = (waited >= self._fixed).astype(float)
        else:
            self._horizon = _horizon(laws.delay) * clock.rate
            self.arrived = laws.delay.law.cdf(waited / clock.rate)
        self.miss = 1 - laws.power * self.arrived
        self._earliest, self._earlier = self._windows()

    def pairs(self, child: int) -> Pairs:
        timeline = self.timeline
        own = timeline.component == child
        effects, causes = np.flatnonzero(own & ~timeline.forced), np.flatnonzero(~own)
        first, stop = (np.searchsorted(causes, rows[effects]) for rows in (self._earliest, self._earlier))
        effect, cause, logs, best = self._between(effects, causes, first, stop)
        log_scale = 0.0
        if not self.laws.base_rate and (orphans := best < FAINTEST / 2).any():
            opening = np.searchsorted(timeline.episode[causes], timeline.episode[effects])
            first[orphans] = np.maximum(opening, np.minimum(first, stop - LAST_RESORTS))[orphans]
            effect, cause, logs, best = self._between(effects, causes, first, stop)
            scales = np.where(orphans & (best > -np.inf), best, 0)
            logs, log_scale = logs - scales[effect], float(scales.sum())
        kept = (logs > FAINTEST) & (self.laws.power > 0)
        weight = self.laws.power * np.exp(logs[kept])
        return Pairs(effects, causes, self.miss[causes], effect[kept], cause[kept], weight, log_scale)

    def _between(
        self, effects: Integers, causes: Integers, first: Integers, stop: Integers
    ) -> tuple[Integers, Integers, Floats, Floats]:
        """Each effect with a range of causes: the pairs, their log densities, and each effect's best."""
        sizes, tick = stop - first, self.timeline.tick
        if sizes.sum() > MAX_PAIRS:
            raise RunError(
                f"Over {MAX_PAIRS:,} pairs of events are close enough in time to be cause and effect. "
                "Check that `delay` is in the log's unit of time, or use a shorter log."
            )
        effect = np.repeat(np.arange(len(effects)), sizes)
        cause = np.arange(len(effect)) + np.repeat(first - sizes.cumsum() + sizes, sizes)
        logs = self._log_density(tick[effects[effect]] - tick[causes[cause]])
        best = np.full(len(effects), -np.inf)
        np.maximum.at(best, effect, logs)
        return effect, cause, logs, best

    def _log_density(self, ticks: Integers) -> Floats:
        if self.laws.delay.is_fixed:
            return np.where(abs(ticks - self._fixed) <= 1, np.log(self.clock.rate), -np.inf)
        return self.laws.delay.law.logpdf(ticks / self.clock.rate)

    def _windows(self) -> tuple[Integers, Integers]:
        """For each activation, the range of rows that are earlier in its episode and within the horizon."""
        tick, episode = self.timeline.tick, self.timeline.episode
        earliest, earlier = np.empty_like(tick), np.empty_like(tick)
        for start, stop in pairwise([0, *np.bincount(episode).cumsum().tolist()]):
            ticks = tick[start:stop]
            earliest[start:stop] = start + np.searchsorted(ticks, ticks - self._horizon)
            earlier[start:stop] = start + np.searchsorted(ticks, ticks)
        return earliest, earlier


@lru_cache(maxsize=16)
def _horizon(delay: Delay) -> float:
    """A delay beyond which all are too faint to count."""
    delays = delay.summary[2] * np.geomspace(1, 1e9, 200)
    beyond = np.flatnonzero(delay.law.logpdf(delays) <= FAINTEST)
    return float(delays[beyond[0]]) if len(beyond) else np.inf
