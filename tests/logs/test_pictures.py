import random
from itertools import combinations, pairwise

import numpy as np
import pytest

from whyworlds.logs.diagram import lines
from whyworlds.logs.histograms import _edges
from whyworlds.logs.layers import lay_out


@pytest.mark.parametrize("seed", range(5))
def test_no_box_covers_another_and_no_link_crosses_a_box_even_with_loops(seed):
    rng = random.Random(seed)
    paths = [
        [*((cause, rule) for cause in rng.sample("abcdefghijkl", rng.choice([1, 1, 2]))), (rule, effect)]
        for rule, effect in enumerate(rng.choices("abcdefghijkl", k=16))
    ]
    nodes = dict.fromkeys(node for path in paths for link in path for node in link)
    sizes = {node: (rng.uniform(0.3, 2), rng.uniform(0.2, 1)) for node in nodes}
    layers = lay_out(sizes, paths)
    centres, halves = np.array([layers.centres[node] for node in sizes]), np.array([*sizes.values()]) / 2
    for one, other in combinations(range(len(sizes)), 2):
        assert (abs(centres[one] - centres[other]) > halves[one] + halves[other]).any()
    for link in (link for path in paths for link in path):
        route = layers.routes[link]
        points = np.concatenate([np.linspace(start, stop, 9) for start, stop in pairwise(route)])
        assert not (abs(points[:, None] - centres) < halves - 1e-9).all(axis=2).any()
        for end, node in zip((route[0], route[-1]), link, strict=True):
            assert abs(np.subtract(end, layers.centres[node])) == pytest.approx([sizes[node][0] / 2, 0])


def test_long_names_break_at_their_marks_and_keep_their_ends():
    assert lines("binary_sensor.hall_motion=21.5", 20) == ["binary_sensor.hall_", "motion=21.5"]
    assert lines("x" * 300 + "=on", 20)[-2:] == ["…", "=on"]


def test_every_bin_holds_as_many_steps_of_the_clock_as_any_other():
    counts = np.histogram(np.arange(0, 2000, 10), (edges := _edges(3, 615, 10)) - 5)[0]
    assert len({*counts}) == 1
    assert edges[0] <= 10 < 610 < edges[-1]
