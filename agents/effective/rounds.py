"""Finds the rounds of an experiment that runs by the clock.

When a cause is shown every ten seconds, the end of each round "predicts" the start of the next. The clock
explains what opens a round, so no cause is sought for it on the far side of the pause.
"""

from typing import NamedTuple

import numpy as np

from whyworlds.agents.effective.timeline import Flags, Ints, Timeline

ORIGINS, PERIODS = 8, 48
"""How many of the first ticks are tried as the first beat, and how many after each as the second."""
CONFINED = 2 / 3
"""The least share of their occurrences that the events on the beat must have there."""


class Rounds(NamedTuple):
    period: int
    start: int
    """The ticks from an episode's first event to its first round."""
    pause: int
    """The longest stretch that is silent in every round."""
    openers: frozenset[str]
    """The events that set the scene or set it going."""


def rounds(timeline: Timeline) -> Rounds | None:
    """The longest period at which something happens on the dot, from the start of the memory to its end."""
    rows = timeline.longest_episode()
    rows = rows[timeline.counts[timeline.label[rows]] > 1]
    ages, labels = timeline.age(rows), timeline.label[rows]
    setting = np.array([name in timeline.memory.sets for name in timeline.names], bool)[labels]
    ticks = ages[np.diff(ages, prepend=-1) > 0]
    for index, origin in enumerate(ticks[:ORIGINS].tolist()):
        for period in (ticks[index + 1 :][:PERIODS] - origin)[::-1].tolist():
            if _unbroken(ticks, origin, period) and _kept(labels, (ages - origin) % period, setting, period):
                # Forced once and then going on by itself, it is a loop and no schedule.
                if (
                    timeline.forced[rows[ages == origin]].any()
                    and not timeline.forced[rows[ages > origin]].any()
                ):
                    return None
                return _described(timeline, ages, labels, setting, origin, period)
        if not setting[ages == origin].all():
            break
    return None


def _unbroken(ticks: Ints, origin: int, period: int) -> bool:
    count = (int(ticks[-1]) - origin) // period + 1
    if count > len(ticks):
        return False
    # Most periods fail on their first few beats.
    firsts, beats = (origin + period * np.arange(each) for each in (min(count, 4), count))
    return all((ticks[np.searchsorted(ticks, each)] == each).all() for each in (firsts, beats))


def _kept(labels: Ints, phases: Ints, setting: Flags, period: int) -> bool:
    """Whether the events on the beat keep to it, and leave something to follow them."""
    on_beat = np.bincount(labels[phases == 0], minlength=labels.max() + 1)
    confined = (on_beat > 1).any() and on_beat.sum() >= CONFINED * (on_beat[labels] > 0).sum()
    return bool(confined and ((phases > 0) & (~setting | (2 * phases <= period))).any())


def _described(
    timeline: Timeline, ages: Ints, labels: Ints, setting: Flags, origin: int, period: int
) -> Rounds:
    start = int(ages[ages > origin - period][0])
    phases = (ages - start) % period
    first = (ages >= start) & (ages < start + period)
    # A round opens with its settings and the first event that sets nothing.
    cue = max(origin - start, next(iter(phases[first & ~setting].tolist()), 0))
    opening = np.isin(phases, phases[first & (phases <= cue)])
    # An effect whose delay is a whole number of periods falls on the beat too, but seldom by itself.
    _, tick, together = np.unique(ages[~setting], return_inverse=True, return_counts=True)
    alone = setting.copy()
    alone[~setting] = together[tick] == 1
    size = len(timeline.names)
    often = 2 * np.bincount(labels[opening & alone], minlength=size) >= np.bincount(
        labels[opening], minlength=size
    )
    openers = labels[opening & (first | often[labels])]
    pause = int(np.diff(np.unique(phases), append=period).max())
    return Rounds(period, start, pause, frozenset(timeline.names[code] for code in np.unique(openers)))
