"""Draws from the posterior of what the cans will do next."""

from itertools import groupby
from math import inf

import numpy as np

from whyworlds.agents.theories.nitrox.frames import Frames
from whyworlds.agents.theories.nitrox.reading import Reading
from whyworlds.core.clock import Clock
from whyworlds.core.delays import Floats
from whyworlds.core.events import Event


def imagine(
    reading: Reading, tap: str | None, now: int, until: int, clock: Clock, rng: np.random.Generator
) -> list[list[Event]]:
    frames, table, hits = reading.frames, reading.frames.trial.table, reading.likelihood.hits
    fate = frames.laws.draw(table.distances, clock, rng)
    due = np.minimum(now + fate.spontaneous, _in_flight(frames, fate.waves, now))
    # The last period is the future. What its shares leave over is the chance that nothing is left to fire.
    share = np.searchsorted(reading.in_lull[-1].cumsum(), rng.random())
    hit = rng.random(len(due)) < np.append(hits, 0)[share]
    due[hit] = np.minimum(due[hit], now + fate.hidden)
    if tap is not None:
        due[table.index[tap]] = now
    standing, events = ~frames.exploded, []
    while (tick := due.min(initial=inf, where=standing)) <= until:
        can = int(np.where(standing, due, inf).argmin())
        standing[can], due = False, np.minimum(due, tick + fate.waves[can])
        name = table.names[can]
        events.append(Event(int(tick), clock.time(tick), name, forced=name == tap))
    return [list(same) for _, same in groupby(events, lambda event: event.tick)]


def _in_flight(frames: Frames, delays: Floats, now: int) -> Floats:
    """When the first wave that is already on its way will detonate each can."""
    arrivals = (frames.trial.start + frames.trial.columns[0][:, None] + delays)[frames.exploded]
    return np.asarray(arrivals.min(axis=0, initial=inf, where=arrivals >= now))
