"""The effective learner: how often it recovers a random world, and how its time grows with the stream.

Recovery. The worlds are those of tests/effective/episodes.py, on fresh seeds: deterministic rules, with each
cause shown two or three times in every context. The seed also picks the spacing of the episodes (regular,
irregular, overlapping, or a stream each), their order and the unit of time. A world is recovered if every
true rule is found with its delay and its truth table. A false rule is a direct one that is no law, leaving
aside the link between two effects of one cause, which no observer can tell from a chain.

Growth. Random `objects` worlds, in which every event also comes by itself. In the last, time is in whole
frames and about three events share each, so coincidences abound. Times are CPU times of the whole run.
"""

import sys
from pathlib import Path
from secrets import randbelow
from time import process_time
from typing import Any

from _calibration import table

import whyworlds

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "effective"))
from episodes import STYLES, World, learn

WORLDS = 100
EVENTS = 10_000
STREAMS: dict[str, tuple[float, dict[str, Any]]] = {
    "8 types, contexts and conjunctions": (1e-6, {"contexts": 0.5, "conjunctions": 0.2}),
    "50 types, busy": (1e-6, {"types": 50, "rate": 0.2, "contexts": 0.3}),
    "12 types, busy, whole frames": (1, {"types": 12, "rate": 0.1, "contexts": 0.3}),
}


def recovery(style: str, first: int) -> list[object]:
    recovered = false = 0
    for seed in range(first, first + WORLDS):
        world = World(style, seed)
        rules = learn(*world.log(world.layouts[seed % len(world.layouts)], order=seed))
        recovered += not world.missed(rules)
        false += len(world.false(rules))
    return [style, f"{recovered} of {WORLDS}", "all", f"{false / WORLDS:.2f}"]


def growth(name: str, seed: int) -> list[object]:
    tick, recipe = STREAMS[name]
    seconds = []
    for events in (EVENTS, 10 * EVENTS):
        world = {"kind": "objects", "random": recipe, "events": events}
        start = process_time()
        report = whyworlds.run(
            {"tick": tick, "world": world, "agents": {"learner": {"kind": "effective"}}}, seed
        )
        seconds.append(process_time() - start)
    scores = report["agents"]["learner"]["scores"]
    times = [*(f"{each:.2f} s" for each in seconds), f"{seconds[1] / seconds[0]:.1f}x", "10x or less"]
    return [name, *times, f"{scores['recall']:.2f}", scores["false_rules"]]


if __name__ == "__main__":
    seed = randbelow(10**9)
    print(f"Seed {seed}\n")
    table(
        ["Style of world", "Recovered", "Target", "False rules a world"], *(recovery(x, seed) for x in STYLES)
    )
    table(
        [
            "Stream",
            f"{EVENTS:,} events",
            f"{10 * EVENTS:,} events",
            "Growth",
            "Target",
            "Recall",
            "False rules",
        ],
        *(growth(name, seed) for name in STREAMS),
    )
