"""The statistical learner on every kind of stream, with default settings.

Two generators draw the logs: the `objects` world's own, and `streams.py`, which shares no code with it.
Unless a row says otherwise, a log has 40,000 events of 30 types, and 24 rules with powers from 0.5 to 0.9.

A rule is right if it has the true causes, effect and sign; a hidden cause is known by its effects. F1 is the
mean over seeds. A context is right if it has the true one's truth table, or for a range 90% of it. The delay
error is the median, over rules and then seeds, of the relative error of the mean. Bursts are background, so
they give no rule to find.

`--seeds N` sets the seeds of a row, `--first N` the first seed (else it is fresh), and words pick rows by
name.
"""

from argparse import ArgumentParser
from collections.abc import Iterable
from secrets import randbelow
from statistics import fmean, median
from time import process_time

from streams import Kind, draw

from whyworlds import Simulation, load
from whyworlds.agents.statistical import Statistical
from whyworlds.core.agent import Briefing
from whyworlds.core.beliefs.rule_scores import rule_scores
from whyworlds.core.table import EventTable
from whyworlds.core.world import Description

DAY = {"rhythm": {"period": 2000, "depth": 0.9}}


def objects(world: dict | None = None, **recipe: object) -> dict:
    recipe = {"types": 30, "probability": [0.5, 0.9], "jitter": 0.15, **recipe}
    return {"kind": "objects", "events": 40_000, "random": recipe, **(world or {})}


KINDS = {
    "objects: jittered": objects(),
    "objects: tied timestamps": objects({"tick": 1}, delay=[2, 10]),
    "objects: delays 0.1 to 100": objects(delay=[0.1, 100], jitter=0.1),
    "objects: chains and siblings, 45 rules": objects(rules=45),
    "objects: bursts": objects(bursts=0.3),
    "objects: day and night": objects(DAY),
    "objects: contexts": objects(contexts=0.7),
    "objects: ranges": objects(ranges=0.7),
    "objects: conjunctions": objects(conjunctions=0.4),
    "objects: preventers": objects(preventers=0.3),
    "objects: hidden causes": objects(hidden=2),
    "objects: 20 streams": objects({"streams": 20}),
    "numpy: four delay laws": Kind(),
    "numpy: exact delays, no noise": Kind(laws=("exact",), noise=0),
    "numpy: broad delays": Kind(laws=("wide", "exponential")),
    "numpy: whole timestamps": Kind(resolution=1, delay=(1, 10)),
    "numpy: delays 0.05 to 50": Kind(delay=(0.05, 50), laws=("uniform", "normal")),
    "numpy: busy, 45 rules": Kind(rules=45, rate=0.1),
    "numpy: bursts": Kind(bursts=0.4),
    "numpy: day and night": Kind(day=1000),
    "numpy: contexts": Kind(contexts=0.7),
    "numpy: ranges": Kind(ranges=0.7),
    "numpy: conjunctions": Kind(conjunctions=0.4),
    "numpy: preventers": Kind(preventers=0.3),
    "numpy: hidden causes": Kind(hidden=3, rules=15),
    "numpy: rules that stop": Kind(stopping=0.3),
    "numpy: 200 streams": Kind(streams=200),
    "numpy: 400 events of 6 types": Kind(types=6, rules=4, events=400),
    "numpy: all at once, hidden too": Kind(
        contexts=0.2, ranges=0.1, conjunctions=0.15, preventers=0.15, hidden=1, bursts=0.1, day=3000
    ),
}
NULLS = {
    "objects: no rules": objects(rules=0),
    "objects: no rules, day and night": objects(DAY, rules=0),
    "numpy: no rules, states, bursts, days": Kind(rules=0, contexts=1, ranges=1, bursts=0.3, day=1000),
    "numpy: no rules, 400 events": Kind(rules=0, types=6, events=400, resolution=1),
}


def table(head: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"| {' | '.join(head)} |\n|{' --- |' * len([*head])}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def log_of(kind: Kind | dict, seed: int):
    """The events and the truth."""
    if isinstance(kind, Kind):
        return draw(kind, seed)
    world, events = dict(kind), []
    simulation = Simulation(load({"tick": world.pop("tick", 1e-6), "world": world}), seed)
    simulation.subscribe(events.extend)
    world = simulation.run().world
    return EventTable.of((event for event in events if not event.hidden), world.kernel.clock), world.truth()


def learned(events: EventTable):
    agent = Statistical(Statistical.Params(), Briefing("learner", Description(), events.clock))
    agent.observe_table(events)
    return agent.believe(int(events.tick[-1]))[0].rules


def scores(kind: Kind | dict, seed: int) -> dict[str, float]:
    events, truth = log_of(kind, seed)
    start, rules = process_time(), learned(events)
    return {"seconds": process_time() - start} | rule_scores(rules, truth)


def accuracy(name: str, seeds: range) -> tuple:
    runs = [scores(KINDS[name], seed) for seed in seeds]

    def each(score: str) -> list[float]:
        return [run[score] for run in runs if score in run] or [float("nan")]

    f1 = f"{fmean(each('f1')):.3f}", "0.90" if "hidden" in name else "0.95", f"{min(each('f1')):.3f}"
    rest = f"{fmean(each('contexts_right')):.1%}", f"{median(each('delay_error')):.1%}"
    return name, *f1, *rest, f"{fmean(each('seconds')):.2f}"


def silence(name: str, seeds: range) -> tuple:
    return (
        name,
        f"{sum(not scores(NULLS[name], seed)['rules'] for seed in seeds)} of {len(seeds)}",
        "19 of 20",
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--first", type=int, default=randbelow(10**6))
    asked = parser.parse_args()
    kinds, nulls = (
        [name for name in rows if any(word in name for word in asked.words)] for rows in (KINDS, NULLS)
    )
    print(f"Seeds from {asked.first}. Targets: contexts 90%, delay error under 5%.\n")
    head = "Stream", "F1", "target", "worst seed", "contexts right", "delay error", "CPU seconds"
    table(head, (accuracy(name, range(asked.first, asked.first + asked.seeds)) for name in kinds))
    seeds = range(asked.first, asked.first + max(asked.seeds, 20))
    table(("Stream", "seeds with no rule", "target"), (silence(name, seeds) for name in nulls))
