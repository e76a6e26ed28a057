"""What an observer of Nitro X has seen, trial by trial."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

from whyworlds.agents.theories.nitrox.schedule import Schedule
from whyworlds.agents.theories.nitrox.trial import Blast, Table, Trial
from whyworlds.core.agent import Briefing
from whyworlds.core.errors import InputError
from whyworlds.core.events import TRIAL, Event
from whyworlds.core.nitrox import Position

_BATCH = 48
"""How many cans of finished trials share a schedule."""


class Study:
    """The trials so far. The last is the current one."""

    def __init__(self, briefing: Briefing, cans: Mapping[str, Position] | None) -> None:
        layouts = [cans] if cans else briefing.description.laws.get("layouts")
        if not layouts:
            raise InputError(
                "this world does not say where the cans are", "Add `cans`, as in {a: [0, 0], b: [1, 0]}."
            )
        self._tables = [Table(layout) for layout in layouts]
        self._begun = False
        self._past: list[Schedule] = []
        self._present: tuple[tuple[Trial, int, int], Schedule] | None = None
        self.trials = [Trial(self._tables[0])]

    def observe(self, events: Sequence[Event]) -> None:
        tick = events[0].tick
        if any(event.given and event.name == TRIAL for event in events):
            self._open(tick)
        trial = self.trials[-1]
        blasts, oddity = dict(trial.blasts), trial.oddity
        for event in events:
            if event.given:
                continue
            if event.name not in trial.table.index:
                oddity = oddity or f"'{event.name}' at time {event.time:g} is not one of the cans."
            elif event.name in blasts:
                oddity = oddity or f"Can {event.name} explodes a second time at {event.time:g}."
            elif tick < trial.start:
                oddity = oddity or f"Can {event.name} explodes at {event.time:g}, before the trial starts."
            else:
                blasts[event.name] = Blast(tick - trial.start, event.forced)
            self._begun = True
        self.trials[-1] = replace(trial, blasts=blasts, oddity=oddity)

    def copy(self) -> Self:
        twin = copy(self)
        twin.trials, twin._past = list(self.trials), list(self._past)
        return twin

    def present(self, frame_ticks: int, now: int) -> Schedule:
        trial = self.trials[-1]
        key = trial, frame_ticks, trial.elapsed(now) // frame_ticks
        if self._present is None or self._present[0] != key:
            self._present = key, Schedule([trial], frame_ticks, now)
        return self._present[1]

    def past(self, frame_ticks: int) -> list[Schedule]:
        """The trials that are over, in batches. Only the last batch changes as the study goes on."""
        if self._past and self._past[0].frame_ticks != frame_ticks:
            self._past = []
        if waiting := self.trials[sum(len(each.trials) for each in self._past) : -1]:
            batches = [list(self._past.pop().trials) if self._past else []]
            for trial in waiting:
                if sum(len(each.table.names) for each in (*batches[-1], trial)) > _BATCH:
                    batches.append([])
                batches[-1].append(trial)
            self._past += [Schedule(batch, frame_ticks, 0) for batch in batches if batch]
        return self._past

    def _open(self, tick: int) -> None:
        last = self.trials.pop()
        if self._begun:
            self.trials.append(replace(last, end=tick - 1))
        self._begun = True
        self.trials.append(Trial(self._tables[len(self.trials) % len(self._tables)], tick))
