"""Scores learned rules against true ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from random import Random
from statistics import fmean, median

from whyworlds.core.conditions import Context, holds
from whyworlds.core.events import Value, is_hidden
from whyworlds.core.rules import Rule, Term
from whyworlds.core.world import Truth

Key = tuple[frozenset[str], str, bool]
MOST_ROWS = 20_000
"""A longer truth table is sampled."""
RANGE_OVERLAP = 0.9
"""A bound learned from samples is never exact, so contexts over measurements need only overlap this much."""


def key(rule: Rule, aliases: Mapping[str, str] | None = None) -> Key:
    """Two rules are the same if they have the same causes, effect and sign."""
    causes = frozenset((aliases or {}).get(cause, _label(cause)) for cause in rule.cause)
    return causes, _label(rule.effect), rule.prevents


def hidden_aliases(learned: Sequence[Rule], true: Sequence[Rule]) -> dict[str, str]:
    """A hidden cause is known by its effects: pair each learned one with the closest true one."""
    ours, theirs = _hidden_effects(learned), _hidden_effects(true)
    aliases = {name: f"{name} (unmatched)" for name in ours}
    for a, b in sorted(product(ours, theirs), key=lambda pair: -len(ours[pair[0]] & theirs[pair[1]])):
        if ours[a] & theirs[b] and aliases[a] not in theirs and b not in aliases.values():
            aliases[a] = b
    return aliases


def rule_scores(learned: Sequence[Rule], truth: Truth) -> dict[str, float]:
    scores: dict[str, float] = {"rules": len(learned)}
    if truth.rules is None:
        return scores
    true = _grouped([rule for rule in truth.rules if not _burst(rule)], {})
    bursts = {key(rule) for rule in truth.rules} - true.keys()
    believed = _grouped([r for r in learned if key(r) not in bursts], hidden_aliases(learned, truth.rules))
    found = [each for each in true if each in believed]
    false = sum(each not in true and not all(rule.implied for rule in believed[each]) for each in believed)
    precision = len(found) / (len(found) + false) if found or false else 1.0
    recall = len(found) / len(true) if true else 1.0
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    scores |= {"false_rules": false, "precision": precision, "recall": recall, "f1": f1}
    if found:
        scores["contexts_right"] = fmean(
            same_context(_either(believed[each]), _either(true[each]), truth.domains) for each in found
        )
    # The time of a hidden cause is never seen, so its delays are known only up to a constant.
    timed = [each for each in found if not each[2] and not any(map(is_hidden, each[0]))]
    if timed:
        scores["delay_error"] = median(_delay_error(believed[each], true[each]) for each in timed)
    return scores


def same_context(ours: Context, theirs: Context, domains: Mapping[str, Sequence[Value]]) -> bool:
    """Whether two contexts have the same truth table."""
    names = sorted({name for context in (ours, theirs) for clause in context for name in clause})
    columns = [[*domains.get(name, ())] or [""] for name in names]
    rows: Iterable[Sequence[Value]] = product(*columns)
    if prod(map(len, columns)) > MOST_ROWS:
        random = Random(0)
        rows = ([random.choice(column) for column in columns] for _ in range(MOST_ROWS))
    both = either = 0
    for row in rows:
        states = dict(zip(names, row, strict=True))
        a, b = holds(ours, states), holds(theirs, states)
        both, either = both + (a and b), either + (a or b)
    measured = any(len(column) > 20 and not isinstance(column[-1], str) for column in columns)
    return both >= either * (RANGE_OVERLAP if measured else 1)


def _burst(rule: Rule) -> bool:
    """An event that repeats itself after no set time is bursty background: neither a hit nor a miss."""
    low, high = rule.window
    return rule.cause == [rule.effect] and not rule.prevents and high > 10 * low


def _label(label: str) -> str:
    """A learner sees `level` take a new number, whether the law was `level=3` or `level+=1`."""
    term = Term.parse(label)
    return label if isinstance(term.value, str) else term.name


def _grouped(rules: Sequence[Rule], aliases: Mapping[str, str]) -> dict[Key, list[Rule]]:
    groups = defaultdict(list)
    for rule in rules:
        groups[key(rule, aliases)].append(rule)
    return groups


def _hidden_effects(rules: Sequence[Rule]) -> dict[str, set[str]]:
    effects = defaultdict(set)
    for rule in rules:
        for cause in filter(is_hidden, rule.cause):
            effects[cause].add(_label(rule.effect))
    return effects


def _either(rules: Sequence[Rule]) -> Context:
    direct = [rule for rule in rules if not rule.implied] or rules
    return [clause for rule in direct for clause in rule.when or [{}]]


def _delay_error(learned: Sequence[Rule], true: Sequence[Rule]) -> float:
    """Relative to the true mean, or absolute where that is zero."""
    means = [rule.delay.summary[1] for rule in true]
    return max(min(abs(rule.delay.summary[1] - mean) for rule in learned) / (mean or 1) for mean in means)
