"""How easily a link's timing could have come about with no cause at work."""

from functools import cached_property
from math import inf, log

import numpy as np
from numpy.typing import ArrayLike

from whyworlds.agents.effective.links import Link
from whyworlds.agents.effective.memory import NONE
from whyworlds.agents.effective.rounds import Rounds, rounds
from whyworlds.agents.effective.timeline import Flags, Ints, Timeline
from whyworlds.core.delays import Floats

SAMPLE = 32
FOLLOWERS = 16
ODDS = 3.0
"""The nats by which a pattern must beat chance, once the number of patterns tried is allowed for."""
PROXIMAL = 12
"""With more events than this between cause and effect, a link must beat chance."""
NEARBY = 4
"""However short the delay, an effect this many steps late is a near miss."""
BRIEF = 4
"""A link that fits into a round more often than this is no pause between rounds."""
SPARSEST_BEAT = 12
"""An event keeps a beat only if it comes on one beat in this many, or more."""


def surprise(successes: ArrayLike, instances: int, expected: ArrayLike) -> Floats:
    """Roughly, minus the log of the chance of so many successes, where `expected` would come by chance."""
    hits = np.minimum(successes, instances)
    excess, misses = np.maximum(hits - expected, 0), instances - hits
    return np.asarray(hits * np.log1p(excess / expected) - misses * np.log1p(excess / np.maximum(misses, 1)))


class Chance:
    def __init__(self, timeline: Timeline, least: int) -> None:
        self.timeline, self._least = timeline, least
        self._calm: dict[str, float] = {}
        self._beats: dict[str, int] = {}

    def coincidence(self, link: Link) -> float:
        """The chance that the effect is on time for no reason, on a beat if there is one."""
        timeline = self.timeline
        width = max(link.high - link.low + timeline.step, self.beat(link))
        return min(1.0, max(1, len(timeline.rows(link.effect))) * width / timeline.duration)

    def stands_out(self, link: Link, rows: Ints, worked: Flags) -> bool:
        """Two instances suffice where little else happens. In a busy world it takes enough to beat chance."""
        if not worked.any():
            return False
        return (self.quiet(link) and not self.crosses(link, rows[worked])) or self.beaten(link, worked)

    def beaten(self, link: Link, worked: Flags, expected: float = 0) -> bool:
        """Whether the successes are too many for chance, given all the pairs and delays that were tried."""
        delays = 1 + link.delay / (link.high - link.low + self.timeline.step)
        expected = max(expected, len(worked) * self.coincidence(link))
        odds = surprise(int(worked.sum()), len(worked), expected)
        return bool(odds > log(delays * len(self.timeline.names) ** 2) + ODDS)

    def scattered(self, link: Link, rows: Ints, worked: Flags) -> bool:
        """Whether the failures are near misses, so that the successes are just part of a spread of delays."""
        timeline, successes = self.timeline, int(worked.sum())
        width, effects = link.high - link.low + timeline.step, timeline.effects(link.effect)
        reach, failures = width, rows[~worked]
        while reach <= max(link.delay, NEARBY * width):
            near = timeline.first(effects, failures, max(1, link.low - reach), link.high + reach)
            lags = (timeline.tick[near] - timeline.tick[failures])[near != NONE]
            # Misses that all share one delay are another rule.
            if len(lags) >= successes and np.ptp(lags) >= width:
                return not self.beaten(link, worked, len(lags) * width / (2 * reach))
            reach *= 2
        return False

    def unremarkable(self, link: Link, causes: int, reached: Flags) -> bool:
        """Whether so many `causes` would often precede as many effects by chance."""
        width = link.high - link.low + self.timeline.step
        expected = len(reached) * causes * width / self.timeline.duration
        odds = surprise(int(reached.sum()), len(reached), expected) if expected > ODDS else inf
        # A new law reaches only the latest.
        return bool(odds < ODDS and not reached[-self._least :].all())

    def quiet(self, link: Link) -> bool:
        return all(2 * link.delay < self.calm(cause) for cause in link.causes)

    def remote(self, link: Link, rows: Ints) -> bool:
        """Whether so much came between these causes and their effects that the two were not seen together."""
        return bool((self.timeline.between(rows[-SAMPLE:], 1, link.low - 1) > PROXIMAL).all())

    def beat(self, link: Link) -> int:
        """The period of a schedule that the whole stream, the cause or the effect keeps, or 0."""
        return self._rounds.period if self._rounds else max(map(self._beat, (*link.causes, link.effect)))

    def crosses(self, link: Link, rows: Ints) -> bool:
        """Whether the link reaches from one round of a schedule into another."""
        # The first round may lack its opening events, so a short link may only seem to reach back from it.
        if not (len(rows) and 0 < (beat := self.beat(link)) <= BRIEF * (link.high + link.within)):
            return False
        phase = (int(self.timeline.age(rows[-1:])[0]) - (self._rounds.start if self._rounds else 0)) % beat
        return phase + link.high >= beat or phase < link.within

    def by_the_clock(self, link: Link, rows: Ints) -> bool:
        """Whether the link only says that the next round opens after the pause."""
        schedule, sets = self._rounds, self.timeline.memory.sets
        if not schedule or link.effect not in schedule.openers or link.high + link.within < schedule.pause:
            return False
        # A state that runs through its values, as a traffic light does, is its own clock.
        state = sets.get(link.effect)
        cycles = state and all(sets.get(name) == state for name in schedule.openers.union(link.causes))
        return not (cycles and link.delay < schedule.period) and self.crosses(link, rows)

    @cached_property
    def _rounds(self) -> Rounds | None:
        return rounds(self.timeline)

    def rivalled(self, link: Link, rows: Ints, worked: Flags) -> bool:
        """Whether something else comes on time when the effect does not, so that the timing shows nothing."""
        at = self.timeline.labels_at
        usual = set().union(*at(rows[worked][-SAMPLE:], link.low, link.high))
        instead = at(rows[~worked][-SAMPLE:], link.low, link.high)
        return 2 * sum(not labels <= usual for labels in instead) > len(instead)

    def calm(self, cause: str) -> float:
        """For how long after this event nearly all that happens has happened after it at other times too."""
        if cause not in self._calm:
            rows = self.timeline.rows(cause)[-SAMPLE:]
            labels, lags = self.timeline.after(rows, FOLLOWERS)
            order = np.lexsort((lags, labels))
            labels, lags = labels[order], lags[order]
            repeats = (np.diff(labels) == 0) & (np.diff(lags) <= self.timeline.slack(lags[1:]))
            strays = np.sort(lags[~(np.append(repeats, False) | np.append(False, repeats))[: len(lags)]])
            allowed = len(rows) // 8 if self._least > 1 else len(strays)
            self._calm[cause] = float(strays[allowed]) if allowed < len(strays) else inf
        return self._calm[cause]

    def _beat(self, label: str) -> int:
        if label not in self._beats:
            timeline = self.timeline
            gaps = timeline.gaps(rows := timeline.rows(label))
            beat = int(np.gcd.reduce(gaps))
            # A few gaps often share a divisor by luck, so the fewer they are, the fewer beats may be missed.
            sparsest = min(SPARSEST_BEAT, len(gaps))
            dense = 2 * len(gaps) > len(rows) and sparsest * len(gaps) * beat >= gaps.sum()
            kept = beat and dense and (len(gaps) - 1) * log(beat / timeline.step) > 2 * ODDS
            self._beats[label] = beat if kept else 0
        return self._beats[label]
