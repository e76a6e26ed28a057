"""What came of each instance of a link, and how far that could be chance."""

from functools import cached_property
from math import inf, log

import numpy as np

from whyworlds.agents.effective.chance import ODDS, SAMPLE, Chance
from whyworlds.agents.effective.findings import Finding
from whyworlds.agents.effective.links import Link
from whyworlds.agents.effective.memory import NONE
from whyworlds.agents.effective.timeline import Flags, Ints
from whyworlds.agents.effective.verdicts import (
    STRAINED,
    Verdict,
)
from whyworlds.core.conditions import holds


class Outcomes:
    """The instances of a link whose outcome is in by `now`. `causes` are the rows of all its instances."""

    def __init__(
        self, chance: Chance, link: Link, causes: Ints, known: Finding | None, now: int, lasting: bool
    ) -> None:
        timeline = self._timeline = chance.timeline
        self._chance, self.link, self._causes, self.known = chance, link, causes, known
        self._effects = timeline.effects(link.effect)
        answers = timeline.first(self._effects, causes, link.low, link.high)
        due = timeline.tick[causes] + (link.high if lasting else link.delay + timeline.tolerance)
        settled = due <= now
        if not lasting:
            settled |= answers != NONE
        if not settled.all():
            timeline.next_due = min(timeline.next_due, int(due[~settled][0]))
        self.rows, self._answers = causes[settled], answers[settled]
        self.worked: Flags = self._answers != NONE
        self.successes = int(self.worked.sum())

    @cached_property
    def reaches(self) -> Flags:
        """Which of the effect's occurrences came on time after the cause."""
        return self._timeline.among(self._causes, self._effects, -self.link.high, -self.link.low)

    def explains(self, finding: Finding) -> Flags:
        """Which of the effect's occurrences the finding accounts for."""
        if finding.verdict.since is None and not finding.verdict.strays:
            return self.reaches
        causes = self._causes[self._credited(finding.verdict, self._causes)]
        return self._timeline.among(causes, self._effects, -self.link.high, -self.link.low)

    @cached_property
    def stands_out(self) -> bool:
        sure = self.known and not self.known.doubtful
        return bool(sure or self._chance.stands_out(self.link, self.rows, self.worked))

    @cached_property
    def crosses(self) -> bool:
        return self._chance.crosses(self.link, self.rows[self.worked])

    @cached_property
    def scheduled(self) -> bool:
        """Whether a schedule alone would give this timing, from one of its rounds to a later one."""
        return self.crosses and not self.stands_out

    @cached_property
    def farfetched(self) -> bool:
        """Whether the link is not worth a hearing: the clock explains it, or it is weak and no close fit."""
        chance, rows = self._chance, self.rows[self.worked]
        if chance.by_the_clock(self.link, rows):
            return True
        if self.stands_out:
            return False
        inexact = not self._timeline.tolerance and len(set(self._lags(self.worked))) > 1
        return inexact or chance.remote(self.link, rows)

    @cached_property
    def supplants(self) -> bool:
        """Whether the link began to work only once something else had ceased, as a rule's successor does.

        On a beat, its late start could otherwise be read as a delay of several rounds.
        """
        return bool(self.successes) and not self.crosses and self._timeline.ceased(self.rows[self.worked][0])

    @cached_property
    def unordered(self) -> bool:
        """Within a tick nothing shows which came first, unless the cause was forced."""
        return self.link.high == 0 and not self._timeline.forced[self.rows].any()

    def _doubtful(self, verdict: Verdict, causes: tuple[str, ...]) -> bool:
        """Whether the verdict could be chance, for all that it fits."""
        telling = verdict.gain > 2 * log(len(self._timeline.names)) + ODDS
        if not self.stands_out:
            return not telling or verdict.since is not None or self.scheduled
        if telling or self.worked.all():
            return False
        # A state is often set on the way to something else, and then only seems to bring it about.
        setting = not self._timeline.memory.sets.keys().isdisjoint(causes)
        if verdict.gain < STRAINED or (setting and not self._took_over(verdict)):
            return True
        instances = self.link, self.rows, self.worked
        return self._chance.scattered(*instances) or (verdict.gain < 0 and self._chance.rivalled(*instances))

    def _took_over(self, verdict: Verdict) -> bool:
        """Whether the link came to hold, and has explained every occurrence of the effect since."""
        if verdict.since is None:
            return False
        return bool(self.reaches[self._timeline.tick[self._effects] >= verdict.since].all())

    def _credited(self, verdict: Verdict, rows: Ints) -> Flags:
        credited = self._timeline.tick[rows] >= (-inf if verdict.since is None else verdict.since)
        if verdict.strays:
            credited &= np.array([holds(verdict.needed, x) for x in self._timeline.states(rows)], bool)
        return credited

    def _lags(self, counted: Flags) -> list[int]:
        ticks = self._timeline.tick
        return list((ticks[self._answers[counted]] - ticks[self.rows[counted]]).tolist())

    def _company(self, counted: Flags) -> frozenset[str]:
        timeline, rows = self._timeline, self.rows[counted]
        company = set()
        for code in set.intersection(*timeline.labels_at(rows[-SAMPLE:], 0, 0) or [set()]):
            name = timeline.names[code]
            # What comes with everything, as a heartbeat does, or only repeats a state, has no part in it.
            if (
                name in (*self.link.causes, self.link.effect)
                or timeline.counts[code] > 2 * len(self.rows) + 2
            ):
                continue
            fellows = timeline.first(timeline.rows(name), rows, 0, 0)
            if fellows.min() != NONE and not timeline.repeats(fellows[-SAMPLE:]):
                company.add(name)
        return frozenset(company)
