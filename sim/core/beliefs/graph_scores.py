"""Scores for beliefs about the links of a causal graph."""

from collections.abc import Iterable, Mapping, Set
from itertools import combinations

from whyworlds.core.events import is_hidden
from whyworlds.core.world import Edge

Shape = tuple[frozenset[Edge], frozenset[frozenset[str]]]


def shape(edges: Iterable[Edge]) -> Shape:
    """A graph without the names of its hidden causes: the visible edges, and what each hidden one moves."""
    visible = []
    groups: dict[str, list[str]] = {}
    for cause, effect in edges:
        if is_hidden(cause):
            groups.setdefault(cause, []).append(effect)
        else:
            visible.append((cause, effect))
    return frozenset(visible), frozenset(map(frozenset, groups.values()))


def graph_scores(
    edges: Mapping[Edge, float], common_causes: Mapping[Edge, float], truth: Iterable[Edge]
) -> dict[str, float]:
    """A link is an edge or a shared hidden cause. It is asserted when its probability is over a half."""
    true, groups = shape(truth)
    shared = {frozenset(pair) for group in groups for pair in combinations(group, 2)}
    errors = [abs(p - (edge in true)) for edge, p in edges.items()]
    errors += [abs(p - (frozenset(pair) in shared)) for pair, p in common_causes.items()]
    if not errors:
        return {}
    return {
        "link_accuracy": sum(1 if e < 0.5 else 0.5 if e == 0.5 else 0 for e in errors) / len(errors),
        "link_brier": sum(error * error for error in errors) / len(errors),
        "edge_f1": edge_f1({edge for edge, p in edges.items() if p > 0.5}, true),
    }


def edge_f1(asserted: Set[Edge], true: Set[Edge]) -> float:
    size = len(asserted) + len(true)
    return 2 * len(asserted & true) / size if size else 1.0
