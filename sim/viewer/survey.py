"""A look ahead at a run, to choose a speed at which a person can follow it."""

from math import inf
from typing import NamedTuple

from whyworlds.core.errors import RunError
from whyworlds.core.replay import Replay
from whyworlds.runs.simulation import Simulation
from whyworlds.runs.stage import Stage
from whyworlds.viewer.session import Session

SCOUTED = 2000
"""How many ticks of a spare world are run, at most."""
EASY, BRISK = 3, 30
"""Events in a second: the usual rate, and the most to which a long run is hurried."""
SHORTEST, LONGEST = 8, 240
"""The seconds that a run should last."""
VISIBLE, MARKS, TURNS = 12, 80, 24
"""The most that the timeline spans: in seconds, in events, and in an acting agent's turns."""


class Survey(NamedTuple):
    start: int
    end: int | None
    """The last tick, if it can be foreseen."""
    pace: float
    """How much time passes in a second at the normal speed."""
    span: float
    """How much time the timeline can show without crowding."""


def survey(session: Session) -> Survey:
    """For a session that has not started."""
    stage, clock = session.scenes[0].stage, session.simulation.clock
    start = stage.kernel.now
    if stage.actor:
        count, last, end = 1, start + clock.ticks(stage.world.period), None
    elif isinstance(stage.kernel, Replay):
        count = len(stage.kernel.table)
        last = end = int(stage.kernel.table.tick[-1]) if count else start
    else:
        count, last, end = _scout(session.simulation)
    end = end if stage.end is None else stage.end
    gap = clock.time(last - start) / count if last > start else 1 / EASY
    pace = gap * EASY
    if end is not None and end > start:
        length = clock.time(end - start)
        pace = min(max(pace, min(length / LONGEST, gap * BRISK)), length / SHORTEST)
    own = session.scenes[0].drawing.pace
    crowded = TURNS * gap if stage.actor else inf if own else MARKS * gap
    return Survey(start, end, own or pace, min(VISIBLE * (own or pace), crowded))


def _scout(simulation: Simulation) -> tuple[int, int, int | None]:
    """How many ticks had events, the last tick looked at, and the end if that was it."""
    stage = Stage(simulation.scenario.build_world(simulation.seed), {})
    for each in simulation.interventions:
        stage.intervene(each.action, simulation.clock.ticks(each.at))
    ticks: list[int] = []
    stage.kernel.subscribe(lambda events: ticks.append(events[0].tick))
    try:
        for _ in range(SCOUTED):
            if stage.next_tick == inf or stage.kernel.events > 10 * SCOUTED:
                break
            stage.advance(int(stage.next_tick))
    except RunError:
        return len(ticks) or 1, stage.kernel.now, None  # the real run says so, when it gets there
    return len(ticks) or 1, stage.kernel.now, stage.kernel.now if stage.next_tick == inf else None
