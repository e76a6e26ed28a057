"""The trials so far, as the powers in each factor of the likelihood."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from whyworlds.agents.theories.stickball.likelihood import Patterns, edge_powers, every_group, group_powers
from whyworlds.core.trials import Floats, Trial, Trials

_FEW_BALLS = 5
"""Up to here there are few enough possible trials to remember the powers of each."""


class Tally(Trials):
    """An update costs the same however many trials came before it."""

    def __init__(self, counts: Mapping[Trial, int] | None = None, names: Iterable[str] = ()) -> None:
        super().__init__(counts, names)
        self._balls: tuple[str, ...] = ()
        self._uncounted: dict[Trial, int] = {}

    def add(self, trial: Trial) -> None:
        super().add(trial)
        self._uncounted[trial] = self._uncounted.get(trial, 0) + 1

    def powers(self, balls: tuple[str, ...]) -> tuple[Floats, Floats]:
        """`edge_powers`, and `group_powers` for every group."""
        if balls != self._balls:
            self._balls, self._uncounted = balls, dict(self.counts)
            self._edges, self._groups = _powers_of(None, balls)
        if len(balls) <= _FEW_BALLS:
            for trial, times in self._uncounted.items():
                edges, groups = _powers_of(trial, balls)
                self._edges, self._groups = self._edges + times * edges, self._groups + times * groups
        elif self._uncounted:
            edges, groups = _powers(self._uncounted, balls)
            self._edges, self._groups = self._edges + edges, self._groups + groups
        self._uncounted = {}
        return self._edges, self._groups


def _powers(counts: Mapping[Trial, int], balls: tuple[str, ...]) -> tuple[Floats, Floats]:
    patterns = Patterns.of(counts, balls)
    return edge_powers(patterns), group_powers(patterns, every_group(len(balls)))


@lru_cache(maxsize=512)
def _powers_of(trial: Trial | None, balls: tuple[str, ...]) -> tuple[Floats, Floats]:
    return _powers({} if trial is None else {trial: 1}, balls)
