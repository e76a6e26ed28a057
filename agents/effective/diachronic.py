"""Looks back from an effect for diachronic causes: events that came before it by the same delay."""

from collections.abc import Iterator

import numpy as np

from whyworlds.agents.effective.chance import ODDS, PROXIMAL, SAMPLE, Chance, surprise
from whyworlds.agents.effective.links import Link
from whyworlds.agents.effective.timeline import Ints

PAIRS = 8192
"""How many earlier events are looked at, shared among the occurrences of an effect."""
NEAREST = 16
FAR, FAR_INSTANCES = 8192, 3
"""The last few occurrences also look this many events back."""
DELAYS_A_CAUSE = 2


class Diachronic:
    def __init__(self, chance: Chance, least: int) -> None:
        self.timeline, self._chance, self.least = chance.timeline, chance, least

    def candidates(self, effect: str, rows: Ints) -> list[Link]:
        """The links that these occurrences of the effect suggest, the nearest cause first."""
        if len(rows) < self.least:
            return []
        reach = max(NEAREST, PAIRS // len(rows))
        votes = dict(self._votes(effect, rows, reach, near=True))
        if reach < min(FAR, len(self.timeline.tick)):
            latest = rows[-max(FAR_INSTANCES, self.least) :]
            far = dict(self._votes(effect, latest, FAR, near=False))
            votes |= {link: far[link] for link in far if not any(map(link.resembles, votes))}
        return sorted(votes, key=lambda link: (link.delay, -votes[link], link))

    def occasions(self, link: Link) -> Ints:
        """The rows at which the link's causes were all present, one for each tick of an episode."""
        timeline = self.timeline
        members = [timeline.rows(cause) for cause in link.causes]
        rows = members[0] if len(members) == 1 else np.sort(np.concatenate(members))
        if len(members) > 1:
            for member in members:
                rows = rows[timeline.among(member, rows, -link.within, 0)]
        return rows.compress(timeline.latest(rows, rows) == rows)

    def _votes(self, effect: str, rows: Ints, reach: int, near: bool) -> Iterator[tuple[Link, int]]:
        timeline = self.timeline
        _, earlier, lags = timeline.before(rows, reach)
        # An event in the effect's own tick is a candidate if it was forced, or at least sets no scene.
        labels = timeline.label[earlier]
        plain = ~timeline.setting[labels] & (labels != timeline.memory.labels[effect])
        kept = (lags > 0) | timeline.forced[earlier] | plain
        labels, lows, highs, votes = self._clusters(labels[kept], lags[kept], self.least)
        slack = timeline.slack(lows)
        width = 2 * slack + timeline.step
        expected = len(rows) * timeline.counts[labels] * width.astype(float) / timeline.duration
        tried = np.log((1 + lows / width) * len(timeline.names))
        odds = surprise(votes, len(rows), expected)
        hopeful = odds > tried + ODDS
        if near:
            present = np.unique(labels)
            calm = np.array([self._chance.calm(timeline.names[code]) for code in present])
            # Short of beating chance, a cause must be proximal, and account for a good share of the effect.
            proximal = lows * (timeline.counts.sum() / timeline.duration) <= 2 * PROXIMAL
            share = (4 * votes >= len(rows)) & ((len(rows) < SAMPLE) & (odds > 1) | (odds > 2 * ODDS))
            hopeful |= (proximal & share) | (2 * lows < calm[np.searchsorted(present, labels)])
        chosen = np.flatnonzero(hopeful)
        chosen = chosen[np.lexsort((lows[chosen], -votes[chosen], labels[chosen]))]
        for group in np.split(chosen, np.flatnonzero(np.diff(labels[chosen])) + 1) if len(chosen) else ():
            # A cause on a beat fits many delays equally, and only the longest fits from the start.
            longest = group[votes[group] == votes[group[0]]][-1]
            for i in {*group[:DELAYS_A_CAUSE], *np.sort(group)[:DELAYS_A_CAUSE], longest}:
                low = max(int(highs[i] - slack[i]), min(int(lows[i]), 1))
                yield Link((timeline.names[labels[i]],), effect, low, int(lows[i] + slack[i])), int(votes[i])

    def _clusters(self, labels: Ints, lags: Ints, least: int) -> tuple[Ints, Ints, Ints, Ints]:
        """Each label and delay that came `least` times: the label, its least and greatest lag, the count."""
        room = 2**62 // len(self.timeline.names)
        keys = np.sort((labels * room + lags)[lags < room // 2])
        widest = int(self.timeline.slack(np.array(room)))
        later = keys[least - 1 :]
        starts = np.flatnonzero(later - keys[: len(later)] <= widest)
        starts = starts[(starts == 0) | (keys[starts] != keys[starts - 1])]
        ends = np.searchsorted(keys, keys[starts] + self.timeline.slack(keys[starts] % room), "right")
        if len(starts):
            # Of windows that overlap, the fullest.
            group = np.cumsum(np.append(False, starts[1:] >= ends[:-1]))
            order = np.lexsort((starts - ends, group))
            best = order[np.append(True, np.diff(group[order]) > 0)]
            best = best[(ends - starts)[best] >= least]
            starts, ends = starts[best], ends[best]
        return keys[starts] // room, keys[starts] % room, keys[ends - 1] % room, ends - starts
