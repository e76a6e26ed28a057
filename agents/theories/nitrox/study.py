"""What an observer of Nitro X has seen, trial by trial."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

from whyworlds.agents.theories.nitrox.trial import Blast, Table, Trial
from whyworlds.core.agent import Briefing
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError
from whyworlds.core.events import TRIAL, Event
from whyworlds.core.nitrox import Position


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
        self._question: Hashable = None
        self._answers: list[Floats] = []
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
        twin.trials, twin._answers = list(self.trials), list(self._answers)
        return twin

    def past(self, question: Hashable, answer: Callable[[Trial], Floats]) -> list[Floats]:
        """The answer for each trial that is over. They are remembered until another question is asked."""
        if question != self._question:
            self._question, self._answers = question, []
        self._answers += map(answer, self.trials[len(self._answers) : -1])
        return self._answers

    def _open(self, tick: int) -> None:
        last = self.trials.pop()
        if self._begun:
            self.trials.append(replace(last, end=tick - 1))
        self._begun = True
        self.trials.append(Trial(self._tables[len(self.trials) % len(self._tables)], tick))
