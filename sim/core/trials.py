"""Evidence that comes in discrete trials, and theories that list their hypotheses about it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, groupby, islice
from math import exp, inf, log
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.beliefs.graph_scores import shape
from whyworlds.core.beliefs.posterior import Hypothesis, Posterior
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError, RunError
from whyworlds.core.events import TRIAL, Action, Event, is_hidden
from whyworlds.core.theory import Conclusions, Theory
from whyworlds.core.world import Edge

Flags = NDArray[np.bool_]
MAX_LISTED = 100_000
MAX_EFFECTS = 12
_ABSENT = {0, "0", "false", "False", "FALSE", "no", "off", "still"}


class Trial(NamedTuple):
    happened: frozenset[str] = frozenset()
    forced: frozenset[str] = frozenset()
    """What an intervention settled: it happened, or else it was held back."""

    def events(self, tick: int, time: float) -> list[Event]:
        """The trial's marker, and then all that happened in it."""
        return [Event(tick, time, TRIAL, given=True)] + [
            Event(tick, time, name, None, None, "", name in self.forced, is_hidden(name))
            for name in sorted(self.happened)
        ]

    def __str__(self) -> str:
        done = [f"do({name if name in self.happened else f'not {name}'})" for name in sorted(self.forced)]
        return ", ".join([*done, *sorted(self.happened - self.forced)]) or "nothing"


class Trials:
    """Each tick of each stream is a trial. A value of 0, false, no, off or still means an absence."""

    def __init__(self, counts: Mapping[Trial, int] | None = None, names: Iterable[str] = ()) -> None:
        self.counts = dict(counts or {})
        """How often each trial was seen, in the order of their first showing."""
        self.names = set(names)
        """Everything that a trial has mentioned."""

    def observe(self, events: Sequence[Event]) -> None:
        if events[0].stream != events[-1].stream:
            for _, stream in groupby(events, attrgetter("stream")):
                self.observe(list(stream))
            return
        happened, forced, shown = [], [], False
        for event in events:
            if (name := event.name) == TRIAL:
                shown = True
            elif not event.given:
                shown = True
                self.names.add(name)
                if event.value not in _ABSENT:
                    happened.append(name)
                if event.forced:
                    forced.append(name)
        if shown:
            self.add(Trial(frozenset(happened), frozenset(forced)))

    def add(self, trial: Trial) -> None:
        self.counts[trial] = self.counts.get(trial, 0) + 1

    def copy(self) -> Self:
        return type(self)(self.counts, self.names)


def tabulate(counts: Mapping[Trial, int], names: Sequence[str]) -> tuple[Flags, Flags, Floats]:
    """What happened and what was forced, with a row for each distinct trial, and how often it was seen."""
    shape = len(counts), len(names)
    happened = np.array([[name in trial.happened for name in names] for trial in counts], bool)
    forced = np.array([[name in trial.forced for name in names] for trial in counts], bool)
    return happened.reshape(shape), forced.reshape(shape), np.array([*counts.values()], float)


class Graph(NamedTuple):
    """A hypothesis before the evidence. Priors need not sum to 1."""

    name: str
    edges: Sequence[Edge]
    prior: float = 1


class TrialTheory(Theory[Trials]):
    """A theory of independent trials. Declare `Params`, and write `hypotheses` and `likelihood`."""

    timed = False
    curious = False

    def hypotheses(self) -> Iterable[Graph]:
        """Every graph that the theory allows, each under a name of its own."""
        raise NotImplementedError

    def likelihood(self, graph: Graph, trial: Trial) -> float:
        """The probability of what happened in the trial, given the graph and what was forced."""
        raise NotImplementedError

    def outcomes(self, action: Action | None) -> Iterator[Trial]:
        """Every trial that an action could lead to: its own event, with any set of the graphs' effects."""
        forced = frozenset([action.name] if action else [])
        effects = sorted({e for graph in self._graphs for _, e in graph.edges if not is_hidden(e)} - forced)
        if len(effects) > MAX_EFFECTS:
            raise InputError(
                f"{len(effects)} effects make too many outcomes to list", "Override `outcomes` or `gains`."
            )
        for size in range(len(effects) + 1):
            yield from (Trial(forced.union(chosen), forced) for chosen in combinations(effects, size))

    def evidence(self) -> Trials:
        return Trials()

    def log_evidence(self, evidence: Trials, now: int) -> float:
        return float(np.logaddexp.reduce(self._log_priors + self._log_likelihoods(evidence)))

    def infer(self, evidence: Trials, now: int) -> Conclusions:
        likelihoods = self._log_likelihoods(evidence)
        total = float(np.logaddexp.reduce(self._log_priors + likelihoods))
        if total == -inf:
            return (self.unexplained(evidence, now),)
        hypotheses = [
            Hypothesis(graph.name, graph.edges, min(exp(prior + fit - total), 1.0), exp(prior), fit)
            for graph, prior, fit in zip(
                self._graphs, self._log_priors.tolist(), likelihoods.tolist(), strict=True
            )
        ]
        edges: dict[Edge, float] = {}
        common: dict[Edge, float] = {}
        for each in hypotheses:
            visible, groups = shape(each.edges)
            shared = {pair for group in groups for pair in combinations(sorted(group), 2)}
            for marginals, links in ((edges, visible), (common, shared)):
                for link in sorted(links):
                    marginals[link] = min(marginals.get(link, 0) + each.probability, 1.0)
        hypotheses.sort(key=lambda each: -each.probability)
        acyclic = not any((e, c) in graph.edges for graph in self._graphs for c, e in graph.edges)
        return (Posterior(hypotheses, edges, log_evidence=total, common_causes=common, acyclic=acyclic),)

    def unexplained(self, evidence: Trials, now: int) -> Posterior:
        """For impossible evidence: a posterior that names the trial that ruled out the last hypothesis."""
        trials = list(evidence.counts)

        def impossible(among: Sequence[Trial]) -> bool:
            return self.log_evidence(type(evidence)(dict.fromkeys(among, 1), evidence.names), now) == -inf

        last = trials[bisect_left(range(len(trials) - 1), True, key=lambda i: impossible(trials[: i + 1]))]
        company = "" if impossible([last]) else " together with the trials before it"
        why = f"With these parameters, no hypothesis can produce the trial [{last}]{company}."
        return Posterior((), {}, why, -inf)

    def gains(
        self,
        evidence: Trials,
        actions: Sequence[Action | None],
        now: int,
        until: int,
        rng: np.random.Generator,
    ) -> Sequence[float]:
        posterior = self._posterior(evidence)
        tables = (np.exp([self._column(trial) for trial in self.outcomes(action)]) for action in actions)
        return [float(entropy(table @ posterior) - entropy(table) @ posterior) for table in tables]

    def imagine(
        self, evidence: Trials, action: Action | None, now: int, until: int, rng: np.random.Generator
    ) -> Sequence[Sequence[Event]]:
        outcomes = list(self.outcomes(action))
        chances = np.exp([self._column(trial) for trial in outcomes]) @ self._posterior(evidence)
        return [
            outcomes[rng.choice(len(outcomes), p=chances / chances.sum())].events(now, self.clock.time(now))
        ]

    def _posterior(self, evidence: Trials) -> Floats:
        joint = self._log_priors + self._log_likelihoods(evidence)
        return np.asarray(np.exp(joint - np.logaddexp.reduce(joint)))

    @cached_property
    def _graphs(self) -> list[Graph]:
        graphs = [Graph(*graph) for graph in islice(self.hypotheses(), MAX_LISTED + 1)]
        if len(graphs) > MAX_LISTED:
            fault = f"lists over {MAX_LISTED:,} hypotheses. List fewer, or write `infer`"
        elif len({graph.name for graph in graphs}) < len(graphs):
            fault = "gives two hypotheses one name. Give each its own"
        elif not all(0 <= graph.prior < inf for graph in graphs) or not any(g.prior for g in graphs):
            fault = "needs priors of zero or more, and a hypothesis whose prior is above zero"
        else:
            return graphs
        raise RunError(f"The theory '{self.kind}' {fault}.")

    @cached_property
    def _log_priors(self) -> Floats:
        total = sum(graph.prior for graph in self._graphs)
        return np.array([_log(graph.prior / total) for graph in self._graphs])

    @cached_property
    def _columns(self) -> dict[Trial, Floats]:
        return {}

    def _column(self, trial: Trial) -> Floats:
        """The trial's log-likelihood under each graph."""
        if trial not in self._columns:
            chances = [self.likelihood(graph, trial) for graph in self._graphs]
            for graph, chance in zip(self._graphs, chances, strict=True):
                if not 0 <= chance <= 1 + 1e-9:
                    raise RunError(
                        f"The theory '{self.kind}' gives the trial [{trial}] a likelihood of {chance} "
                        f"under '{graph.name}'. Return a probability."
                    )
            self._columns[trial] = np.array([_log(chance) for chance in chances])
        return self._columns[trial]

    def _log_likelihoods(self, evidence: Trials) -> Floats:
        terms = (count * self._column(trial) for trial, count in evidence.counts.items())
        return sum(terms, np.zeros(len(self._graphs)))


def entropy(probabilities: Floats) -> Floats:
    """In nats, along the first axis."""
    return np.asarray(-(probabilities * np.log(np.maximum(probabilities, 1e-300))).sum(axis=0))


def _log(probability: float) -> float:
    return log(probability) if probability > 0 else -inf
