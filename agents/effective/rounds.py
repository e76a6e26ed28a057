"""Finds the rounds of an experiment that runs by the clock.

When a cause is shown every ten seconds, the end of each round "predicts" the start of the next. The clock
explains what opens a round, so no cause is sought for it on the far side of the pause.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from whyworlds.agents.effective.timeline import Flags, Ints, Timeline

ORIGINS, PERIODS = 8, 48
"""How many of the first ticks are tried as the first beat, and how many after each as the second."""
CONFINED = 2 / 3
"""The least share of their occurrences that the events on the beat must have there."""
CLEAR_PAUSE = 2 / 3
"""A round that is silent for this share of its period is not part of a longer one."""
MOST_EPISODES = 8
"""Rounds are sought only in an episode that has one in this many of the events."""


class Rounds(NamedTuple):
    period: int
    start: int
    """The ticks from an episode's first event to its first round."""
    pause: int
    """The longest stretch that is silent in every round."""
    openers: frozenset[str]
    """The events that set the scene or set it going."""


def rounds(timeline: Timeline) -> Rounds | None:
    """The period at which something happens on the dot, from the start of the memory to its end."""
    rows = timeline.longest_episode()
    if MOST_EPISODES * len(rows) < timeline.counts.sum():
        return None
    labels = timeline.label[rows]
    return _Recurring(timeline, rows[np.bincount(labels)[labels] > 1]).rounds()


class _Recurring:
    """The events of one episode that came more than once."""

    def __init__(self, timeline: Timeline, rows: Ints) -> None:
        self._names, self._ages = timeline.names, timeline.age(rows)
        self._labels, self._forced = timeline.label[rows], timeline.forced[rows]
        self._setting = timeline.setting[self._labels]
        self._ticks = self._ages[np.diff(self._ages, prepend=-1) > 0]

    def rounds(self) -> Rounds | None:
        """The shortest period with a clear pause, or else the longest that its first events keep to."""
        lattices = list(self._lattices())
        kept = [
            beat for beat in lattices if self._confined(*beat) >= (CONFINED if self._beats(*beat) > 2 else 1)
        ]
        for origin, period in sorted(lattices, key=lambda beat: beat[::-1]):
            if (origin, period) in kept or self._beats(origin, period) > 3:
                found = self._described(origin, period)
                if found.pause >= CLEAR_PAUSE * period and not self._alternates(found):
                    return found
        if not kept:
            return None
        # Any two occurrences make a beat, so it takes a third to show a schedule.
        origin, period = min(kept, key=lambda beat: (beat[0], -beat[1]))
        return self._described(origin, period) if self._beats(origin, period) > 2 else None

    def _lattices(self) -> Iterator[tuple[int, int]]:
        """Each origin and period from which no beat is missed, and something follows the beats."""
        for index, origin in enumerate(self._ticks[:ORIGINS].tolist()):
            at_origin = self._ages == origin
            # Forced once and then going on by itself, it is a loop and no schedule.
            if self._forced[at_origin].any() and not self._forced[~at_origin].any():
                return
            for period in (self._ticks[index + 1 :][:PERIODS] - origin).tolist():
                if self._unbroken(origin, period):
                    phases = (self._ages - origin) % period
                    if ((phases > 0) & (~self._setting | (2 * phases <= period))).any():
                        yield origin, period
            if not self._setting[at_origin].all():
                return

    def _alternates(self, found: Rounds) -> bool:
        """Whether odd and even rounds have nothing in common, as when an effect comes at half time."""
        odd = (self._ages - found.start) // found.period % 2 == 1
        return not (self._count(odd) * self._count(~odd)).any()

    def _beats(self, origin: int, period: int) -> int:
        return (int(self._ticks[-1]) - origin) // period + 1

    def _unbroken(self, origin: int, period: int) -> bool:
        ticks = self._ticks
        count = self._beats(origin, period)
        # Most periods fail on their first few beats.
        beats = (origin + period * np.arange(each) for each in (min(count, 4), count))
        return count <= len(ticks) and all((ticks[np.searchsorted(ticks, x)] == x).all() for x in beats)

    def _confined(self, origin: int, period: int) -> float:
        on_beat = self._count((self._ages - origin) % period == 0)
        return float(on_beat.sum() / np.count_nonzero(on_beat[self._labels])) if on_beat.max() > 1 else 0

    def _described(self, origin: int, period: int) -> Rounds:
        ages, plain = self._ages, ~self._setting
        start = int(ages[ages > origin - period][0])
        phases = (ages - start) % period
        first = (ages >= start) & (ages < start + period)
        # A round opens with its settings and the first event that sets nothing.
        cue = max(origin - start, next(iter(phases[first & plain].tolist()), 0))
        pause = int(np.diff(np.unique(phases), append=period).max())
        opening = phases <= cue if 2 * cue < pause else np.isin(phases, phases[first & (phases <= cue)])
        # An effect whose delay is a whole number of periods falls on the beat too, but seldom by itself.
        crowded = plain & np.isin(ages, ages[plain][1:][np.diff(ages[plain]) == 0])
        alone = 2 * self._count(opening & ~crowded) >= self._count(opening)
        openers = np.unique(self._labels[opening & (first | alone[self._labels])])
        return Rounds(period, start, pause, frozenset(self._names[code] for code in openers))

    def _count(self, among: Flags) -> Ints:
        return np.bincount(self._labels[among], minlength=len(self._names))
