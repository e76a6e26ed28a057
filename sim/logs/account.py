"""The lists that `explain` gives, as JSON data."""

from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np

from whyworlds.core.rules import Term
from whyworlds.logs.attribution import Attribution
from whyworlds.logs.occasions import reach
from whyworlds.logs.timeline import Floats, Ints
from whyworlds.logs.wording import Wording

MAX_CHAIN = 12
"""A loop of rules can make a chain as long as the log."""

Entry = dict[str, Any]


class Account:
    def __init__(self, found: Attribution, wording: Wording, why: str | None) -> None:
        self._found, self._timeline, self._table = found, found.timeline, found.timeline.table
        self._wording, self._why = wording, why
        self._rows, self._cause = cache(self._timeline.rows), cache(self._describe_cause)

    def lists(self, size: int) -> tuple[dict[str, list[Entry]], dict[str, int]]:
        """The latest entries of each list (the soonest, of what is due), and how many there are in all."""
        found = self._found
        rows = np.flatnonzero(found.rule >= 0) if self._why is None else np.sort(self._rows(self._why))
        lists, totals = {"chains": [*map(self._chain, rows[-size:].tolist())]}, {"chains": len(rows)}
        for key, (ticks, *columns) in self._unfulfilled().items():
            order = np.argsort(ticks, kind="stable")
            kept = order[:size] if key == "due" else order[-size:]
            entries = zip(*(column[kept].tolist() for column in columns), strict=True)
            lists[key], totals[key] = [self._expected(*entry) for entry in entries], len(ticks)
        return lists, totals

    def _chain(self, row: int) -> Entry:
        found = self._found
        entry = self._event(row) | {"stream": self._table.streams[self._table.stream[row]]}
        causes: list[Entry] = []
        seen = set()
        while row >= 0 and found.rule[row] >= 0 and row not in seen:  # simultaneous events can form a loop
            if len(causes) == MAX_CHAIN:
                entry["longer"] = True
                break
            seen.add(row)
            rule, occasion = int(found.rule[row]), int(found.occasion[row])
            link = {"rule": rule, "probability": round(float(found.certainty[row]), 3)}
            causes.append(self._cause(rule, occasion) | link)
            row = int(found.occasions[rule].row[occasion])
        return entry | {"causes": causes}

    def _unfulfilled(self) -> dict[str, list[Any]]:
        """The occasions that no effect followed, by what came of them: their moments, then `_expected`'s."""
        found, clock, end = self._found, self._timeline.clock, self._timeline.end
        nothing = np.empty(0, np.int64)
        parts: dict[str, list[tuple[Ints | Floats, ...]]] = defaultdict(lambda: [(nothing,) * 6])
        for index, (rule, own) in enumerate(zip(found.rules, found.occasions, strict=True)):
            if rule.prevents or self._why not in (None, rule.effect, Term.parse(rule.effect).name):
                continue
            escape, by, when = found.suppression(index)
            power, unmet = rule.probability * escape, found.outcomes[index] < 0
            latest = min(rule.window[1] * clock.rate, reach(rule, clock)[1])
            waiting = unmet & (own.tick + round(latest) > end)
            blocked = unmet & (by >= 0) & (~waiting | (escape == 0))
            # The longer an effect has failed to come, the likelier it is that it never will.
            passed = rule.delay.law.cdf((end - own.tick[waiting]) / clock.rate) * (not rule.delay.is_fixed)
            power[waiting] *= (1 - passed) / np.maximum(1 - power[waiting] * passed, 1e-12)
            power[blocked], by[~blocked] = rule.probability, -1
            moments = own.tick + sum(reach(rule, clock)) // 2
            kinds = {"missing": unmet & ~waiting & ~blocked, "prevented": blocked, "due": waiting & ~blocked}
            for key, which in kinds.items():
                places = np.flatnonzero(which)
                rules = np.full(len(places), index)
                parts[key].append((moments[which], rules, places, power[which], by[which], when[which]))
        return {
            key: [np.concatenate(column) for column in zip(*parts[key], strict=True)]
            for key in ("missing", "prevented", "due")
        }

    def _expected(self, index: int, occasion: int, probability: float, by: int, when: int) -> Entry:
        rule, own = self._found.rules[index], self._found.occasions[index]
        last = reach(rule, self._timeline.clock)[1]
        lags = [round(min(bound * self._timeline.clock.rate, last)) for bound in rule.window]
        start, stop = self._wording.moments(own.tick[occasion] + np.array(lags))
        return {
            "event": rule.effect,
            "stream": self._table.streams[own.stream[occasion]],
            "from": start,
            "to": stop,
            "probability": round(probability, 3),
            "rule": index,
            "cause": self._cause(index, occasion),
        } | ({"by": self._cause(by, when)} if by >= 0 else {})

    def _describe_cause(self, index: int, occasion: int) -> Entry:
        rule, own, timeline = self._found.rules[index], self._found.occasions[index], self._timeline
        if (row := int(own.row[occasion])) < 0:
            return {"event": " & ".join(rule.cause), "time": self._wording.moment(own.tick[occasion])}
        if len(rule.cause) == 1:
            return self._event(row)
        moment = own.stream[occasion], own.tick[occasion]
        partners = {timeline.latest(self._rows(label), *moment) for label in rule.cause} - {row}
        return self._event(row) | {"with": [*map(self._event, sorted(partners))]}

    def _event(self, row: int) -> Entry:
        event, number = self._table.types[self._table.type[row]], float(self._table.number[row])
        entry = {"event": event.label, "time": self._wording.moment(self._table.tick[row])}
        return (
            entry
            | ({} if np.isnan(number) else {"value": number})
            | ({"forced": True} if event.forced else {})
        )
