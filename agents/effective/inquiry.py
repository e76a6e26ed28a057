"""The simplest account of one effect: the nearest causes that between them explain its occurrences."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from whyworlds.agents.effective.chance import SAMPLE
from whyworlds.agents.effective.findings import Finding
from whyworlds.agents.effective.links import Link
from whyworlds.agents.effective.timeline import Flags, Ints
from whyworlds.agents.effective.trials import Evidence, Trial

ATTEMPTS = 6
"""How often the search starts afresh from the occurrences that are still unexplained."""
LEAST_SAMPLE, MOST_SAMPLE = 128, 1024
PAUSE = 1.5
"""A cycle is at least this many times as long as the link that closes it."""
LEAST_NEW = 1 / 8
FRUITLESS = 12
"""How many searches for a context may come to nothing, for causes that set a state and again for the rest."""


class Inquiry:
    def __init__(self, evidence: Evidence, effect: str, known: Sequence[Link], since: int) -> None:
        """`known` held at the last review, which took in the rows before `since`."""
        self._evidence, self._effect, self._known = evidence, effect, known
        self._timeline = evidence.timeline
        self._rows = self._timeline.effects(effect)
        self._fresh = len(self._rows) - int(np.searchsorted(self._rows, since))
        self._links = list(known)
        self._account: dict[Link, tuple[Finding, Flags]] = {}
        self._unexplained = np.ones(len(self._rows), bool)
        self._fruitless: Counter[bool] = Counter()
        self._asked: set[bytes] = set()

    def findings(self) -> list[Finding]:
        self._explain(trusting=True)
        doubtful = any(finding.doubtful for finding, _ in self._account.values())
        if doubtful and not self._complete():
            self._explain(trusting=False)
        return [*(finding for finding, _ in self._account.values()), *self._spares()]

    def _complete(self) -> bool:
        """Whether the account leaves nothing unexplained, but the first event of a cycle that it closes."""
        if not self._unexplained.any():
            return True
        link, *others = self._account
        beat, unexplained = self._evidence.chance.beat(link), self._rows[self._unexplained]
        # A link that takes up most of a cycle is just the pause between two rounds.
        closes = not others and self._evidence.trial(link).worked.all() and not 0 < beat < PAUSE * link.delay
        return bool(closes) and not self._timeline.age(unexplained).any()

    def _explain(self, trusting: bool) -> None:
        if self._fresh or not all(self._evidence.trial(link).steady for link in self._known):
            self._look_back(self._rows)
        # A single cause that has always held comes before a conjunction, and both before a change of law.
        for _ in range(ATTEMPTS):
            self._account.clear()
            self._unexplained[:] = True
            self._sweep(lambda trial: None if trial.crosses else self._single(trial), trusting)
            if self._look_again():
                continue
            self._sweep(self._apart, trusting)
            self._sweep(lambda trial: None if trial.crosses else trial.joint, trusting)
            if not self._look_again():
                break
        self._sweep(lambda trial: trial.changed if trial.supplants else None, trusting)
        self._sweep(lambda trial: self._single(trial) if trial.crosses else None, trusting)
        self._sweep(lambda trial: trial.joint, trusting)
        self._sweep(lambda trial: trial.steady or trial.changed, trusting)
        self._sweep(lambda trial: trial.instant, trusting, unordered=True)
        self._prune()

    def _look_again(self) -> bool:
        return bool(self._asked) and self._look_back(self._rows[self._unexplained])

    def _look_back(self, rows: Ints) -> bool:
        """Add the links that these occurrences suggest. False if there are no new ones."""
        sample = rows[-min(max(self._fresh, LEAST_SAMPLE), MOST_SAMPLE) :]
        if (key := sample.tobytes()) in self._asked:
            return False
        self._asked.add(key)
        found = self._evidence.diachronic.candidates(self._effect, sample)
        old: dict[tuple[str, ...], list[Link]] = {}
        for link in self._links:
            old.setdefault(link.causes, []).append(link)
        new = [link for link in found if not any(map(link.resembles, old.get(link.causes, ())))]
        self._links = sorted(
            [*self._links, *new], key=lambda link: (link.effect in link.causes, link.delay, len(link.causes))
        )
        return bool(new)

    def _sweep(
        self, judge: Callable[[Trial], Finding | None], trusting: bool, unordered: bool = False
    ) -> None:
        """Adds to the account each link that the `judge` upholds, and that explains something more."""
        self._fruitless.clear()
        for link in self._links:
            known = link in self._known
            if link in self._account or not (known or self._unexplained.any()):
                continue
            trial = self._evidence.trial(link)
            if trial.unordered != unordered or not (known or self._promising(trial, trusting)):
                continue
            finding = judge(trial)
            if not finding or (finding.doubtful and not trusting):
                self._fruitless[self._stateful(link)] += trial.searched
                continue
            explained = self._evidence.trial(finding.link).explains(finding)
            # A rule whose cause has not been seen lately explains nothing, and is still believed.
            if self._adds(explained) or (known and not explained.any()):
                self._account[finding.link] = finding, explained
                self._unexplained &= ~explained

    def _promising(self, trial: Trial, trusting: bool) -> bool:
        if self._fruitless[self._stateful(trial.link)] >= FRUITLESS and not trial.worked.all():
            return False
        # Most links only echo the account so far, and meet what it leaves unexplained by chance.
        reached = trial.reaches[self._unexplained]
        if not reached.any() or trial.farfetched:
            return False
        if self._evidence.chance.unremarkable(trial.link, len(trial.rows), reached) and trial.contradicted:
            return False
        return not trial.scheduled or (trusting and bool(trial.worked.all() or trial.reaches.all()))

    def _adds(self, explained: Flags) -> bool:
        """Where nearer causes had coincidences put down to chance, claiming just those adds nothing."""
        new = np.count_nonzero(explained & self._unexplained)
        excused = any(finding.verdict.strays for finding, _ in self._account.values())
        return bool(new > (LEAST_NEW * explained.sum() if excused else 0))

    def _stateful(self, link: Link) -> bool:
        return link.causes[0] in self._timeline.memory.sets

    def _single(self, trial: Trial) -> Finding | None:
        """The link by itself, unless a conjunction explains the same occurrences better."""
        finding = trial.steady
        if not finding or trial.known:
            return finding
        rivals = [trial] if finding.verdict.needed else []
        if finding.doubtful or finding.verdict.gain < 0:
            nearest = self._evidence.trial(self._links[0])
            rivals += [nearest] if nearest.stands_out and nearest.reaches[trial.reaches].all() else []
        return None if any(self._outdone(finding, rival) for rival in rivals) else finding

    def _outdone(self, finding: Finding, rival: Trial) -> bool:
        """Whether the rival, with partners that set no state, does much better than the finding."""
        if not (joint := rival.joint):
            return False
        plain = self._timeline.memory.sets.keys().isdisjoint({*joint.link.causes} - {*rival.link.causes})
        return plain and joint.verdict.gain > max(finding.verdict.gain, 2 * finding.verdict.gain)

    def _apart(self, trial: Trial) -> Finding | None:
        """A chain and a short cut may end together, and then each seems to work outside its context."""
        return None if trial.crosses or trial.steady else trial.apart_from(self._rows[~self._unexplained])

    def _prune(self) -> None:
        """Drop each finding that explains nothing beyond the others, the narrowest first."""
        times = sum(
            (explained.astype(int) for _, explained in self._account.values()), np.zeros(len(self._rows), int)
        )
        for link in sorted(self._account, key=lambda link: (self._account[link][1].sum(), -link.delay)):
            explained = self._account[link][1]
            if explained.any() and times[explained].min() > 1:
                times -= explained
                del self._account[link]

    def _spares(self) -> list[Finding]:
        """Ho's disjunctive causes: those that never failed, though another has been seen to work alone."""
        used = {cause for link in self._account for cause in link.causes}
        delays = {link.delay for link in self._account}
        spares = []
        for link in self._links if self._account else ():
            cause = link.causes[0]
            stateful = self._stateful(link)
            if (
                len(link.causes) > 1
                or cause in used
                or cause == self._effect
                or (stateful and link.delay not in delays)
            ):
                continue
            used.add(cause)
            trial = self._evidence.trial(link)
            if (
                not trial.worked.all()
                or trial.crosses
                or trial.unordered
                or (stateful and self._timeline.repeats(trial.rows[-SAMPLE:]))
            ):
                continue
            if (finding := trial.steady) and not finding.doubtful:
                spares.append(replace(finding, spare=True))
        return spares
