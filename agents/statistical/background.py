"""What an event's rate does by itself: it may follow the log's activity, its own past, or the clock."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, Ints, Mask, runs, totals, within
from whyworlds.agents.statistical.timeline import Timeline

NEIGHBOURS = (8, 40, 300)
"""The activity around a moment is measured over this many events on either side."""
OWN_NEIGHBOURS = 20
PHASES = 24
MOST_CELLS = 200_000
STEEPEST = 50
"""A rate is held to this multiple of its mean, or a cascade of effects would pass for a busy spell."""


class Profile(NamedTuple):
    """A density over time."""

    density: Floats
    """At each event, as estimated without that event."""
    knots: Floats
    cumulative: Floats

    def draw(self, shares: Floats) -> Floats:
        return np.round(np.interp(shares, self.cumulative, self.knots))


class Background:
    """The profiles of which each type's background rate is a mixture."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        time = timeline.time
        # Tied events are spread over their step, so that the gaps between them have a length.
        first, after = time.searchsorted(time), time.searchsorted(time, "right")
        self._time = time + (np.arange(len(time)) - first + 0.5) / (after - first) - 0.5
        knots = np.column_stack([timeline.opens, timeline.closes]).ravel()
        lengths = (timeline.closes - timeline.opens) / timeline.duration
        cumulative = np.column_stack([lengths.cumsum() - lengths, lengths.cumsum()]).ravel()
        self._flat = Profile(np.full(len(time), 1 / timeline.duration), knots, cumulative)
        self._phases = self._cycle()
        self.follow(np.ones(len(time), bool))

    def follow(self, spontaneous: Mask) -> None:
        """Measure the log's activity by these events. With effects among them, it would foretell causes."""
        rows = np.flatnonzero(spontaneous | (np.diff(self._timeline.stream, prepend=-1) > 0))
        self._shared = [self._flat]
        for profile in self._local(rows, NEIGHBOURS):
            gaps = profile.knots.searchsorted(self._time, "right") - 1
            density = np.diff(profile.cumulative)[gaps] / np.diff(profile.knots)[gaps]
            density[rows] = profile.density
            self._shared.append(profile._replace(density=density))

    def profiles(self, rows: Ints) -> list[Profile]:
        """For the events of one type. The first profile is flat."""
        shared = [profile._replace(density=profile.density[rows]) for profile in self._shared]
        return shared + self._local(rows, [OWN_NEIGHBOURS]) + self._by_the_clock(rows) + self._changes(rows)

    def _changes(self, rows: Ints) -> list[Profile]:
        """A door opens only while it is shut. Without this, all that needs it shut would seem to open it."""
        timeline = self._timeline
        spells = timeline.chances(int(timeline.type[rows[0]]))
        if spells is None:
            return []
        lengths = np.diff(spells, axis=1).ravel()
        ends, total = lengths.cumsum(), lengths.sum()
        density = within(spells, timeline.time[rows]) / total
        return [Profile(density, spells.ravel(), np.column_stack([ends - lengths, ends]).ravel() / total)]

    def _cycle(self) -> tuple[Floats, Floats, Ints] | None:
        """If the log has a cycle: cells that cover the streams, with their starts, lengths and phases."""
        timeline = self._timeline
        length = timeline.cycle
        if not length or (width := length / PHASES / timeline.step) < max(
            timeline.duration / MOST_CELLS, 0.3
        ):
            return None
        counts = np.ceil((timeline.closes - timeline.opens) / width).astype(np.int64) + 1
        closes = timeline.closes.repeat(counts)
        starts = np.minimum(timeline.opens.repeat(counts) + width * runs(0 * counts, counts), closes)
        lengths = np.minimum(width, closes - starts)
        phases = timeline.ticks(starts + lengths / 2) / length % 1 * PHASES
        return starts, lengths, phases.astype(np.int64) % PHASES

    def _by_the_clock(self, rows: Ints) -> list[Profile]:
        if self._phases is None:
            return []
        starts, lengths, phases = self._phases
        own = phases[starts.searchsorted(self._timeline.time[rows], "right") - 1]

        def smoothed(values: Floats) -> Floats:
            return np.roll(values, 1) + 2 * values + np.roll(values, -1)

        watched = smoothed(totals(phases, lengths, PHASES)) + TINY
        rates = smoothed(np.bincount(own, minlength=PHASES).astype(float)) / watched
        mass = (rates[phases] * lengths).cumsum()
        density = np.maximum(rates - 2 / watched, 0)[own]
        return [Profile(density / mass[-1], starts, np.append(0, mass[:-1]) / mass[-1])]

    def _local(self, rows: Ints, scales: Iterable[int]) -> list[Profile]:
        """Nearest-neighbour rates, which stop at the ends of each stream."""
        timeline = self._timeline
        starts = np.flatnonzero(np.diff(timeline.stream[rows], prepend=-1))
        streams, sizes = timeline.stream[rows[starts]], np.diff(starts, append=len(rows))
        opening = starts + 2 * np.arange(len(starts))
        closing = opening + sizes + 1
        events = np.arange(len(rows)) + (opening + 1 - starts).repeat(sizes)
        knots = np.empty(closing[-1] + 1)
        knots[opening], knots[closing] = timeline.opens[streams], timeline.closes[streams]
        knots[events] = self._time[rows]
        first, last, index = opening.repeat(sizes + 2), closing.repeat(sizes + 2), np.arange(len(knots))
        ceiling = STEEPEST * len(rows) / float((knots[closing] - knots[opening]).sum())
        gaps = np.diff(knots, append=knots[-1])
        gaps[closing] = 0

        def rate(low: Ints, high: Ints, left_out: int) -> Floats:
            count = np.maximum(high - low - 1 - left_out, 0)
            return np.asarray(count / np.maximum(knots[high] - knots[low], TINY)).clip(max=ceiling)

        profiles = []
        for scale in scales:
            high = np.minimum(index + scale, last)
            mass = (rate(np.maximum(index + 1 - scale, first), high, 0) * gaps).cumsum()
            density = rate(np.maximum(index - scale, first), high, 1)[events]
            profiles.append(Profile(density / mass[-1], knots, np.append(0, mass[:-1]) / mass[-1]))
        return profiles
