"""Puts one link to the test against the timeline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import log

import numpy as np

from whyworlds.agents.effective.chance import SAMPLE, Chance
from whyworlds.agents.effective.diachronic import Diachronic
from whyworlds.agents.effective.findings import Finding, Lags
from whyworlds.agents.effective.links import Link
from whyworlds.agents.effective.outcomes import Outcomes
from whyworlds.agents.effective.partners import conjunctions
from whyworlds.agents.effective.timeline import Ints, Timeline
from whyworlds.agents.effective.verdicts import (
    OLDER,
    RECENT,
    STRAINED,
    Hearing,
    Instance,
    Table,
    Verdict,
    entropy,
    thinned,
)

INSTANT_INSTANCES = 8
"""How often one event must bring another with it, and never come alone, to be taken for its cause."""


class Evidence:
    """What all the trials of one review share."""

    def __init__(
        self, timeline: Timeline, least: int, now: int, lasting: bool, known: Mapping[Link, Finding]
    ) -> None:
        self.timeline, self.least, self.now, self.known = timeline, least, now, known
        self.lasting = lasting
        """What a lasting review counts is never counted again, so it waits for each window to close."""
        self.chance = Chance(timeline, least)
        self.diachronic = Diachronic(self.chance, least)
        self._trials: dict[Link, Trial] = {}
        self._tables: dict[bytes, Table] = {}
        self._occasions: dict[tuple[tuple[str, ...], int], Ints] = {}

    def trial(self, link: Link) -> "Trial":
        if link not in self._trials:
            if (key := (link.causes, link.within)) not in self._occasions:
                self._occasions[key] = self.diachronic.occasions(link)
            self._trials[link] = Trial(self, link, self._occasions[key])
        return self._trials[link]

    def table(self, rows: Ints) -> Table:
        if (key := rows.tobytes()) not in self._tables:
            self._tables[key] = Table(self.timeline.states(rows))
        return self._tables[key]


class Trial(Outcomes):
    """The ways in which a link may hold: steadily, with partners, in its own tick, or since a change."""

    def __init__(self, evidence: Evidence, link: Link, causes: Ints) -> None:
        super().__init__(
            evidence.chance, link, causes, evidence.known.get(link), evidence.now, evidence.lasting
        )
        self._evidence = evidence
        self.searched = False
        """Whether it took a search, for a context or for partners."""

    @cached_property
    def steady(self) -> Finding | None:
        """The finding, if the link has held in one context all along, or ever since it was last found to."""
        if self.known and not self.known.doubtful:
            held, fresh = self.known.verdict, self._instances(self._fresh)
            if all(held.predicts(instance.states) == instance.worked for instance in fresh):
                return self._extended(self.known, held)
        if not self.known and self.successes < self._evidence.least:
            return None
        # Where little else happens, no success is put down to coincidence unless nothing else will do.
        chance = self._chance
        quiet = chance.quiet(self.link)
        if quiet and (finding := self._steady(0)):
            return finding
        if quiet and not (self.successes and chance.beaten(self.link, self.worked)):
            return None
        return self._steady(chance.coincidence(self.link))

    @cached_property
    def joint(self) -> Finding | None:
        """The finding for the link with further causes, if its failures lacked them."""
        evidence = self._evidence
        if len(self.link.causes) > 1 or not evidence.least <= self.successes < len(self.rows):
            return None
        if len(self.rows) > 2 * SAMPLE and not self.stands_out:
            return None
        links = conjunctions(self._timeline, self.link, self.rows, self.worked)
        for trial in map(evidence.trial, links):
            self.searched = True
            # A conjunction that leaves some of the successes to chance must beat chance itself.
            if trial.successes < self.successes and not self._chance.beaten(trial.link, trial.worked):
                continue
            if not (trial.farfetched or trial.scheduled) and (finding := trial.steady):
                return self._charged(finding)
        return None

    @cached_property
    def instant(self) -> Finding | None:
        """The finding for an unordered link, if the occasions on which one comes alone show its direction."""
        finding = self.steady if self.unordered and self.stands_out else None
        if not finding or len(self.link.causes) > 1:
            return None
        if not self.worked.all():
            return finding if finding.verdict.gain > 0 and self.reaches.all() else None
        converse = self._evidence.trial(Link((self.link.effect,), self.link.causes[0], 0, 0))
        return finding if self.successes >= INSTANT_INSTANCES and not converse.steady else None

    @cached_property
    def changed(self) -> Finding | None:
        """The finding, if the link holds now though it once did not."""
        if not self.known and self.worked[-RECENT:].sum() < self._evidence.least:
            return None
        hearing = self._hearing if self.known else self._hear(slice(-RECENT, None))
        verdict = hearing.changed()
        self.searched = hearing.searched
        return verdict and self._found(verdict)

    @cached_property
    def contradicted(self) -> bool:
        """Whether the link has lately both worked and failed in the very same states."""
        worked = sum(1 << index for index in np.flatnonzero(self.worked[-RECENT:]).tolist())
        return any(0 < group & worked < group for group in self._evidence.table(self.rows[-RECENT:]).alike)

    def apart_from(self, explained: Ints) -> Finding | None:
        """The finding from the instances after which no other cause gave the effect anyway."""
        masked = np.isin(self._answers, explained)
        telling = np.flatnonzero(~masked)[-RECENT - OLDER :]
        if not masked.any() or self.worked[telling].sum() < self._evidence.least:
            return None
        chance = self._chance
        if not chance.stands_out(self.link, self.rows[telling], self.worked[telling]):
            return None
        hearing = self._hear(telling)
        verdict = hearing.steady(0) or hearing.steady(chance.coincidence(self.link), thorough=True)
        self.searched = hearing.searched
        return self._found(verdict._replace(strays=True)) if verdict and verdict.needed else None

    def doing_without(self, finding: Finding, states: set[str]) -> Finding:
        """The finding, with a context that avoids these states if the instances allow it as well."""
        verdict = finding.verdict
        kept = self.known and verdict is self.known.verdict
        if kept or verdict.strays or verdict.since is not None or states.isdisjoint(verdict.names):
            return finding
        other = self._hearing.without(states).steady(0)
        if not other or other.gain < min(0, verdict.gain) + STRAINED:
            return finding
        return replace(finding, verdict=other)

    def _steady(self, coincidence: float) -> Finding | None:
        if not self.known and len(self.rows) > RECENT + 2 * OLDER:
            # Most links fall on their latest instances alone.
            latest = self._hear(slice(-RECENT, None))
            if self.worked[-RECENT:].sum() >= SAMPLE and not latest.steady(coincidence, self.stands_out):
                self.searched = latest.searched
                return None
        verdict = self._hearing.steady(coincidence, self.stands_out)
        self.searched = self._hearing.searched
        return verdict and self._found(verdict)

    def _charged(self, finding: Finding) -> Finding:
        """A conjunction is judged by how it explains this link's failures, less the choice of partners."""
        joint = self._evidence.trial(finding.link)
        choice = (len(finding.link.causes) - 1) * log(len(self._timeline.names))
        saved = entropy(self.successes, len(self.rows)) - entropy(joint.successes, len(joint.rows)) - choice
        verdict = finding.verdict._replace(
            cost=finding.verdict.cost + choice, gain=finding.verdict.gain + saved
        )
        return replace(finding, verdict=verdict, doubtful=self._doubtful(verdict, finding.link.causes))

    @cached_property
    def _fresh(self) -> slice:
        """The instances that the last review did not have."""
        last = self.known.history[-1].tick if self.known else None
        return slice(
            0 if last is None else np.searchsorted(self._timeline.tick[self.rows], last, "right"), None
        )

    @cached_property
    def _history(self) -> Sequence[Instance]:
        return thinned([*(self.known.history if self.known else ()), *self._instances(self._fresh)])

    @cached_property
    def _hearing(self) -> Hearing:
        if not self.known and len(self._history) == len(self.rows):
            return self._hear(slice(None))
        return self._hearing_of(self._history, Table([instance.states for instance in self._history]))

    def _hear(self, part: slice | Ints) -> Hearing:
        return self._hearing_of(self._instances(part), self._evidence.table(self.rows[part]))

    def _hearing_of(self, history: Sequence[Instance], table: Table) -> Hearing:
        # That the lamp was off is no reason why it came on, nor is the last value of the cause's own state.
        memory = self._timeline.memory
        own = {memory.sets[label] for label in (*self.link.causes, self.link.effect) if label in memory.sets}
        arguments = memory.events[self._causes[-1]].args if len(self._causes) else None
        return Hearing(history, table, own.difference(arguments or ()), self._evidence.least)

    def _instances(self, part: slice | Ints) -> list[Instance]:
        rows, timeline = self.rows[part], self._timeline
        return list(
            map(Instance, timeline.tick[rows].tolist(), timeline.states(rows), self.worked[part].tolist())
        )

    def _found(self, verdict: Verdict) -> Finding:
        if self.known and verdict.since is None:
            finding = self._extended(self.known, verdict)
        else:
            counted = self.worked & self._credited(verdict, self.rows)
            lags, company = Lags().plus(self._lags(counted)), self._company(counted)
            finding = Finding(self.link, verdict, lags, self._history, company, False)
        return replace(finding, doubtful=self._doubtful(verdict, self.link.causes))

    def _extended(self, known: Finding, verdict: Verdict) -> Finding:
        counted = np.zeros_like(self.worked)
        counted[self._fresh] = self.worked[self._fresh] & self._credited(verdict, self.rows[self._fresh])
        company = known.company & self._company(counted) if known.company and counted.any() else known.company
        return Finding(
            self.link, verdict, known.lags.plus(self._lags(counted)), self._history, company, False
        )
