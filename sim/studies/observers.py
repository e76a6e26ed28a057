"""A candidate model as a function from its free parameters to its answers."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from whyworlds.core.agent import AGENTS, Briefing
from whyworlds.core.beliefs import Beliefs
from whyworlds.core.complaints import validated
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError
from whyworlds.loading.source import Source
from whyworlds.studies.questions import Answers, answers
from whyworlds.studies.stimuli import Stimulus
from whyworlds.studies.study import Study

TEMPERATURE = "temperature"
_WIDE = 100
"""A range whose ends differ by this factor is searched on a log scale."""


class Observer:
    """Searches work in the unit cube, with one side for each of `ranges`, and the temperature's last."""

    def __init__(self, name: str, study: Study, source: Source, stimuli: Sequence[Stimulus]) -> None:
        self.name, self.candidate = name, study.models[name]
        self._study, self._source, self._stimuli = study, source, stimuli
        self.ranges = dict(self.candidate.fit)
        if isinstance(self.candidate.temperature, tuple):
            self.ranges[TEMPERATURE] = self.candidate.temperature
        with source.blame("models", name, "agent", "kind"):
            self._cls = AGENTS.find(self.candidate.agent.kind)
            if self._cls.acts:
                raise InputError(
                    "this agent acts, and a model only watches", "Use an observer, such as bayes."
                )
        self.answers = lru_cache(maxsize=1)(self._answers)

    def values(self, point: Floats) -> dict[str, float]:
        """The parameters at a point of the cube."""
        return {
            name: float(low * (high / low) ** x if 0 < low * _WIDE <= high else low + (high - low) * x)
            for (name, (low, high)), x in zip(self.ranges.items(), point, strict=True)
        }

    @property
    def middle(self) -> dict[str, float]:
        return self.values(np.full(len(self.ranges), 0.5))

    def free(self, values: Mapping[str, float]) -> tuple[float, ...]:
        """The values that the agent itself depends on."""
        return tuple(values[name] for name in self.candidate.fit)

    def _answers(self, free: tuple[float, ...]) -> list[Answers]:
        """The answers about each stimulus."""
        changes = dict(zip(self.candidate.fit, free, strict=True))
        try:
            given = Source(self.candidate.agent.model_extra or {}, "").change(changes).data
            params = validated(self._cls.Params, given)
            found = []
            for stimulus in self._stimuli:
                agent = self._cls(
                    params, Briefing(self.name, stimulus.description, stimulus.clock, self._study.seed)
                )
                for events in stimulus.ticks:
                    agent.observe(events)
                found.append(answers(Beliefs(agent.believe(stimulus.end)), self._study.ask))
        except InputError as error:
            dotted = ".".join(map(str, error.path))
            path = ("fit", dotted) if dotted in changes else ("agent", *error.path)
            raise self._source.locate(
                InputError(error.cause, error.mend, path=path), "models", self.name
            ) from None
        return found
