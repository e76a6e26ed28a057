"""`whyworlds learn` on a real log, beside tick's HawkesEM, and on ten million events.

Each run of ours is the whole command in a process of its own, with default settings, from start-up through
reading a CSV file to the report. Times are by the wall clock, and memory is the process's peak.

alarms. Directed edges against the publisher's 69, self-loops left out. The best of three times is shown.

tick. 100,000 events of 50 types, with 40 jittered rules of mean delay 0.5 to 5, from `streams.py`. HawkesEM
gets the events in memory, a kernel support of 8 that covers the true delays, 20 bins, and its default
stopping rule, and is scored at whichever threshold on its kernel norms suits it best. Only its fit is timed.

scale. One million and ten million events of 500 types, with 400 rules.

Name the parts to run only those. All three take several minutes.
"""

import csv
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from secrets import randbelow
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter
from typing import NamedTuple

import numpy as np
from rules import table
from streams import CLOCK, Kind, draw

ALARMS = Path(__file__).resolve().parents[2] / "shared" / "data" / "alarms"
Edges = set[tuple[str, str]]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    edges: Edges


def learn(*arguments: object) -> Run:
    command = [Path(sys.executable).with_name("whyworlds"), "learn", *map(str, arguments), "--json"]
    with TemporaryFile() as report:
        start = perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=report).pid, 0)
        seconds = perf_counter() - start
        if status:
            sys.exit("whyworlds learn failed")
        report.seek(0)
        rules = json.load(report)["agents"]["statistical"]["rules"]
    edges = {(cause, rule["effect"]) for rule in rules for cause in rule["cause"] if cause != rule["effect"]}
    return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), edges)


def f1(found: Edges, true: Edges) -> float:
    return 2 * len(found & true) / (len(found) + len(true))


def write(kind: Kind, seed: int, path: Path) -> Edges:
    """Save a log, and return its true edges."""
    events, truth = draw(kind, seed)
    names = [event.name for event in events.types]
    with path.open("w") as file:
        file.write("time,event\n")
        rows = zip((events.tick / CLOCK.rate).tolist(), events.type.tolist(), strict=True)
        file.writelines(f"{time:.6f},{names[code]}\n" for time, code in rows)
    return {(rule.cause[0], rule.effect) for rule in truth.rules}


def alarms(folder: Path, seed: int) -> None:
    if not ALARMS.exists():
        print("../shared/data/alarms is absent, so the alarms are skipped.\n")
        return
    true = {tuple(row) for row in [*csv.reader((ALARMS / "true_edges.csv").read_text().splitlines())][1:]}
    options = "--time", "start_timestamp", "--event", "alarm_id", "--stream", "device_id"
    run = min(learn(ALARMS / "Alarm.csv", *options) for _ in range(3))
    row = len(run.edges), len(run.edges & true), f"{f1(run.edges, true):.3f}", 0.62, f"{run.seconds:.2f}", 3
    table(("Alarms: edges found", "right", "F1", "target", "seconds", "target"), [row])


def tick(folder: Path, seed: int) -> None:
    if not find_spec("tick"):
        print("tick is not installed, so HawkesEM is not compared.\n")
        return
    from tick.hawkes import HawkesEM

    kind = Kind(types=50, rules=40, events=100_000)
    true = write(kind, seed, folder / "tick.csv")
    ours = min(learn(folder / "tick.csv") for _ in range(3))
    events, _ = draw(kind, seed)
    names = [event.name for event in events.types]
    times = [events.tick[events.type == code] / CLOCK.rate for code in range(len(names))]
    peer, start = HawkesEM(kernel_support=8.0, kernel_size=20), perf_counter()
    peer.fit(times)
    seconds, norms = perf_counter() - start, peer.get_kernel_norms()
    np.fill_diagonal(norms, 0)
    best = max(
        f1({(names[cause], names[effect]) for effect, cause in np.argwhere(norms > bar)}, true)
        for bar in np.geomspace(0.01, 0.5, 30)
    )
    table(
        ("100,000 events of 50 types", "edge F1", "seconds", "ratio", "target"),
        [
            (
                "whyworlds learn",
                f"{f1(ours.edges, true):.3f}",
                f"{ours.seconds:.2f}",
                f"{seconds / ours.seconds:.1f}x",
                "20x",
            ),
            ("tick HawkesEM", f"{best:.3f}", f"{seconds:.1f}", "", ""),
        ],
    )


def scale(folder: Path, seed: int) -> None:
    def rows() -> Iterator[tuple]:
        for events in (10**6, 10**7):
            # Elsewhere, since a child's peak memory starts from its parent's.
            with get_context("spawn").Pool(1) as pool:
                true = pool.apply(
                    write, (Kind(types=500, rules=400, events=events), seed, folder / "big.csv")
                )
            run = learn(folder / "big.csv")
            times = f"{run.seconds:.1f}", f"{run.seconds / events * 1e6:.1f}"
            yield f"{events:,}", f"{f1(run.edges, true):.3f}", *times, f"{run.megabytes:,.0f}", "2,000"

    table(("Events of 500 types", "edge F1", "seconds", "µs an event", "peak MB", "target"), rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (alarms, tick, scale)}
    if not parts.keys() >= {*sys.argv[1:]}:
        sys.exit(f"The parts are {', '.join(parts)}.")
    seed = randbelow(10**6)
    print(f"Seed {seed}.\n")
    with TemporaryDirectory() as name:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](Path(name), seed)
