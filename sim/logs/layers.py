"""Lays boxes and links out in layers, after Sugiyama, so that no box is covered or crossed."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import networkx as nx

Point = tuple[float, float]
"""Along the flow, and across it."""
Link = tuple[Hashable, Hashable]

_STEP, _GAP = 0.4, 0.1
"""Inches between layers, and between the boxes of one."""
_SWEEPS = 12


class Layers(NamedTuple):
    centres: dict[Hashable, Point]
    routes: dict[Link, list[Point]]
    """From the edge of a link's first box to that of its last, with both ends of each layer on the way."""
    size: Point


def lay_out(sizes: Mapping[Hashable, Point], paths: Sequence[Sequence[Link]]) -> Layers:
    """Each of `paths` runs with the flow, unless with those before it that would close a loop."""
    import networkx as nx

    flow = _flow(sizes, paths)
    depth = _depths(flow)
    chains = {}
    for link in flow.edges:
        passing = {(link, layer): layer for layer in range(depth[link[0]] + 1, depth[link[1]])}
        chains[link] = [link[0], *passing, link[1]]
        depth.update(passing.items())
    graph: nx.Graph[Hashable] = nx.Graph()
    graph.add_nodes_from(sizes)
    graph.add_edges_from(pair for chain in chains.values() for pair in pairwise(chain))
    size = {node: sizes.get(node, (0, 0)) for node in graph}

    thickness = np.zeros(max(depth.values(), default=0) + 1)
    np.maximum.at(thickness, [depth[node] for node in graph], [size[node][0] for node in graph])
    along = np.cumsum(thickness + _STEP) - thickness / 2 - _STEP
    centres: dict[Hashable, Point] = {}
    top = 0.0
    for part in nx.connected_components(graph):
        across = _across(graph, [node for node in graph if node in part], depth, size)
        top -= min(across[node] - size[node][1] / 2 for node in part)
        centres |= {node: (along[depth[node]], top + across[node]) for node in across}
        top += max(across[node] + size[node][1] / 2 for node in part) + 2 * _GAP

    routes = {}
    for (first, last), chain in chains.items():
        route = []
        for node in chain:
            (x, y), own, half = centres[node], size[node][0] / 2, thickness[depth[node]] / 2
            offsets = (own, half) if node == first else (-half, -own) if node == last else (-half, half)
            route += [(x + offset, y) for offset in offsets]
        routes[first, last], routes[last, first] = route, route[::-1]
    return Layers(centres, routes, (along[-1] + thickness[-1] / 2, top))


def _flow(nodes: Mapping[Hashable, Point], paths: Sequence[Sequence[Link]]) -> "nx.DiGraph[Hashable]":
    import networkx as nx

    flow: nx.DiGraph[Hashable] = nx.DiGraph()
    flow.add_nodes_from(nodes)
    for path in paths:
        backward = any(nx.has_path(flow, path[-1][1], tail) for tail, _ in path)
        for link in path:
            tail, head = link[::-1] if backward else link
            flow.add_edge(*((head, tail) if nx.has_path(flow, head, tail) else (tail, head)))
    return flow


def _depths(flow: "nx.DiGraph[Hashable]") -> dict[Hashable, int]:
    """Each box's layer: the first possible, or the last if that makes its links no longer."""
    import networkx as nx

    depth = {node: layer for layer, nodes in enumerate(nx.topological_generations(flow)) for node in nodes}
    for node in reversed(depth):
        if flow.out_degree(node) >= max(flow.in_degree(node), 1):
            depth[node] = min(depth[later] for later in flow[node]) - 1
    return depth


def _across(
    graph: "nx.Graph[Hashable]",
    nodes: Sequence[Hashable],
    depth: Mapping[Hashable, int],
    size: Mapping[Hashable, Point],
) -> dict[Hashable, float]:
    """Sweeps to and fro, drawing each box to the mean of its neighbours in the layer just passed."""
    layers: dict[int, list[Hashable]] = defaultdict(list)
    for node in nodes:
        layers[depth[node]].append(node)
    place = dict.fromkeys(nodes, 0.0)
    for sides in [*[(-1,), (1,)] * _SWEEPS, *[(-1, 1)] * _SWEEPS]:
        for layer in sorted(layers, reverse=sides == (1,)):
            wish = {}
            for node in layers[layer]:
                near = [place[other] for other in graph[node] if depth[other] - layer in sides]
                wish[node] = sum(near) / len(near) if near else place[node]
            layers[layer].sort(key=wish.__getitem__)
            widths = np.array([size[node][1] + _GAP for node in layers[layer]])
            packed = np.cumsum(widths) - widths / 2
            slack = np.array([wish[node] for node in layers[layer]]) - packed
            # Pushed apart one way, and the other: both keep the gaps, and so does their mean.
            shifts = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
            place.update(zip(layers[layer], (packed + shifts).tolist(), strict=True))
    return place
