"""The playhead. A simulation only runs forwards, so going back plays the same take again, quickly."""

from bisect import bisect_right
from collections.abc import Mapping
from math import inf

from whyworlds.core.clock import LAST_TICK
from whyworlds.core.errors import InputError
from whyworlds.core.events import Action
from whyworlds.loading.captions import Caption
from whyworlds.viewer.session import Session, Take
from whyworlds.viewer.survey import survey

LINGER = 1.5
"""The seconds for which the last event may go on being animated."""
SETTLE = 0.35
"""The seconds played after a step, if nothing else happens in them, so that the event can be seen."""


class Player:
    def __init__(self, take: Take, speed: float = 1) -> None:
        self.interrupted = False
        """Set from another thread, to abandon a long leap."""
        self.session = self._session(take)
        self.clock = self.session.simulation.clock
        self.start, self.end, self.pace, self.span = survey(self.session)
        self.speed = speed
        self.tuned: dict[str, float] = {}
        self.captions = sorted(take.scenario.outline.captions, key=lambda caption: caption.at)
        self._cues = [self._ticks(caption.at) for caption in self.captions]
        self._pauses = [cue for cue, caption in zip(self._cues, self.captions, strict=True) if caption.pause]
        self.tick = self._settling = self.furthest = self.start
        self.playing = self.start not in self._pauses

    @property
    def time(self) -> float:
        return self.clock.time(self.tick)

    @property
    def last(self) -> float:
        """The tick at which the playhead comes to rest, once the run has finished."""
        if not self.session.simulation.finished:
            return inf
        return min(self.session.now + self._ticks(LINGER * self.pace), LAST_TICK - 1)

    @property
    def ended(self) -> bool:
        return self.tick >= self.last

    @property
    def moving(self) -> bool:
        return self.session.tick < self.tick or (
            (self.playing or self.tick < self._settling) and not self.ended
        )

    @property
    def lull(self) -> float:
        """The seconds until something happens."""
        return self.clock.time(self.session.horizon - self.tick) / (self.pace * self.speed)

    @property
    def extent(self) -> int:
        """The tick at the right of the scrubber. Where the end is not known, it doubles as need be."""
        if self.end is not None and self.end >= self.furthest and self.end > self.start:
            return self.end
        length = max(1, self._ticks(10 * self.pace))
        while self.start + length < self.furthest:
            length *= 2
        return self.start + length

    @property
    def told(self) -> list[Caption]:
        """The captions so far."""
        return self.captions[: bisect_right(self._cues, self.tick)]

    def play(self, seconds: float) -> None:
        tick = self._ahead(seconds)
        if tick > self.tick and tick in self._pauses:
            self.playing = False
        self.go(tick)

    def go(self, tick: int) -> None:
        self.session.advance(tick)
        self._arrive(tick)

    def coast(self, seconds: float) -> None:
        """Play without touching the simulation, as far as nothing happens."""
        tick = int(min(self._ahead(seconds), self.session.horizon - 1))
        if self.tick < tick <= self.extent and tick not in self._pauses:
            self.tick = tick

    def step(self, agent: str | None) -> None:
        """On to the next tick with something to see in that agent's world."""
        session, scene = self.session, self.session.scene(agent)
        self.playing, seen = False, [*scene.tape.ticks]
        while [*scene.tape.ticks] == seen and not self.interrupted:
            if scene.stage.next_tick == inf:
                self.seek(max(self.tick, scene.stage.end or 0))
                return
            session.advance(int(scene.stage.next_tick))
        self._arrive(session.tick)
        self._settle()

    def step_back(self, agent: str | None) -> None:
        ticks = self.session.scene(agent).tape.ticks
        self.playing = False
        self.seek(ticks[0] if len(ticks) > 1 else self.start)
        self._settle()

    def seek(self, tick: int) -> None:
        self._show(self.session if tick >= self.session.tick else self._session(self.session.take), tick)

    def finish(self) -> None:
        """On to the end, wherever that turns out to be."""
        while not self.ended and not self.interrupted:
            ahead = self.extent if self.extent > self.tick else 2 * self.tick - self.start
            self.seek(int(min(ahead, self.last, LAST_TICK - 1)))

    def restart(self, take: Take | None = None) -> None:
        session = self._session(take or self.session.take)
        if take:
            self.end, self.furthest = survey(session).end, self.start
        self._show(session, self.start)
        self.playing = self.start not in self._pauses

    def intervene(self, action: Action) -> None:
        """Act at the playhead. Interventions made later in the run, before going back, are dropped."""
        take = self.session.take
        past = tuple(each for each in take.interventions if self._ticks(each.at) <= self.tick)
        self.session.advance(self.tick)
        if not self.session.open:
            raise InputError("the run has ended", "Go back in time to intervene.")
        if past != take.interventions:
            self._show(self._session(take._replace(interventions=past)), self.tick)
        self.session.simulation.intervene(action.name, action.args)
        self.go(self._ticks(self.session.simulation.interventions[-1].at))
        self._settle()

    def undo(self) -> None:
        take = self.session.take
        if not take.interventions:
            raise InputError("there is no intervention to undo")
        self._show(self._session(take._replace(interventions=take.interventions[:-1])), self.tick)

    def tune(self, changes: Mapping[str, float]) -> None:
        """See the same run, up to the same moment, with other parameters."""
        take = self.session.take
        self._show(self._session(take._replace(scenario=take.scenario.change(changes))), self.tick)
        self.tuned.update(changes)

    def _session(self, take: Take) -> Session:
        return Session(take, lambda: self.interrupted)

    def _show(self, session: Session, tick: int) -> None:
        session.leap(tick)
        if not self.interrupted:
            self.session, self._settling = session, self.start
            self._arrive(tick)

    def _arrive(self, tick: int) -> None:
        self.tick = int(min(tick, max(self.last, self.session.tick if self.session.open else 0)))
        self.furthest = max(self.furthest, self.session.now)
        if self.session.simulation.finished:
            self.end = self.furthest = self.session.now

    def _settle(self) -> None:
        self._settling = int(min(self.tick + self._ticks(SETTLE * self.pace), self.session.horizon - 1))

    def _ahead(self, seconds: float) -> int:
        tick = self.tick + max(1, self._ticks(seconds * self.pace * self.speed)) * (seconds > 0)
        pause = next((pause for pause in self._pauses if pause > self.tick), inf)
        limit = min(pause, self.last, LAST_TICK - 1, inf if self.playing else self._settling)
        return int(max(self.tick, min(tick, limit)))

    def _ticks(self, time: float) -> int:
        return self.clock.ticks(min(time, self.clock.time(LAST_TICK) * 0.999))
