"""Draws from the posterior of what the cans will do next."""

from math import inf

import numpy as np

from whyworlds.agents.theories.nitrox.reading import Reading
from whyworlds.core.clock import Clock
from whyworlds.core.events import Event
from whyworlds.core.nitrox import Physics
from whyworlds.core.theory import by_tick


def imagine(
    reading: Reading,
    laws: Physics,
    tap: str | None,
    now: int,
    until: int,
    clock: Clock,
    rng: np.random.Generator,
) -> list[list[Event]]:
    """The reading is at these laws alone."""
    trial, table, hits = reading.trial, reading.trial.table, reading.likelihood.hits.ravel()
    fate = laws.draw(table.distances, clock, rng)
    exploded = reading.schedule.exploded
    arrivals = (trial.start + trial.columns[0][:, None] + fate.waves)[exploded]
    due = np.minimum(now + fate.spontaneous, arrivals.min(axis=0, initial=inf, where=arrivals >= now))
    # The last period is the future. What its shares leave over is the chance that nothing is left to fire.
    share = np.searchsorted(reading.fired[0, :, -1].cumsum(), rng.random())
    hit = rng.random(len(due)) < np.append(hits, 0)[share]
    due[hit] = np.minimum(due[hit], now + fate.hidden)
    if tap is not None:
        due[table.index[tap]] = now
    standing, events = ~exploded, []
    while (tick := due.min(initial=inf, where=standing)) <= until:
        can = int(np.where(standing, due, inf).argmin())
        standing[can], due = False, np.minimum(due, tick + fate.waves[can])
        name = table.names[can]
        events.append(Event(int(tick), clock.time(tick), name, forced=name == tap))
    return by_tick(events)
