"""Every world and agent through each interface, at the usual size, a tenth of it and ten times it.

The worlds are drawn from a fresh seed, which is printed. Python is the wall time of `whyworlds.run` once
the imports are done. The others time a whole command: `run --json`, `batch` with one run on one worker, and
`watch --headless` to a PNG of the last frame. Growth is the Python time at ten times the size, per event,
over that at the usual size, so 1 is linear. Arguments pick the cases whose names contain them.
"""

import json
import secrets
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import whyworlds

SEED = secrets.randbelow(10**6)
SCALES = (0.1, 1, 10)
NOISY = {"types": 20, "probability": [0.5, 0.9], "jitter": 0.1, "contexts": 0.3}


def stickball(trials, _):
    return {"world": {"kind": "stickball", "balls": 5, "causes": "random", "trials": trials, "lifts": 0.3}}


def nitrox(cans, _):
    return {"world": {"kind": "nitrox", "cans": cans}}


def devices(seconds, _):
    causes = {"B": "A", "C": "B", "D": "A"}
    world = {"kind": "devices", "components": 4, "causes": causes, "clicks": max(1, seconds // 8)}
    return {"until": seconds, "world": world}


def quiet(events, _):
    return {"world": {"kind": "objects", "random": {"types": 10, "contexts": 0.3}, "events": events}}


def noisy(events, _):
    return {"world": {"kind": "objects", "random": NOISY, "events": events}}


def log(events, folder):
    simulation = whyworlds.Simulation(noisy(events, folder), SEED)
    rows = ["time,event,value"]
    simulation.subscribe(lambda seen: rows.extend(f"{e.time},{e.name},{e.value or ''}" for e in seen))
    simulation.run()
    (folder / "log.csv").write_text("\n".join(rows))
    return {"world": {"kind": "log", "path": "log.csv"}}


def navigation(episodes, _):
    return {"world": {"kind": "navigation", "size": 30, "obstacles": 3, "episodes": episodes}}


def crawler(steps, _):
    return {"world": {"kind": "crawler", "variation": 0.1, "steps": steps}}


LEARNERS = ("planner", "q-learning", "r-max", "random")
CASES = [
    (stickball, 100, "trials", ("bayes", "constraint", "experimenter")),
    (nitrox, 20, "cans", ("bayes", "bayes simultaneous")),
    (devices, 45, "seconds", ("bayes", "experimenter")),
    (quiet, 2000, "events", ("effective",)),
    (noisy, 20_000, "events", ("statistical",)),
    (log, 20_000, "events", ("statistical", "effective")),
    (navigation, 10, "episodes", ("best-first", *LEARNERS)),
    (crawler, 2000, "steps", LEARNERS),
]


def seconds(job, *arguments):
    start = perf_counter()
    job(*arguments)
    return perf_counter() - start


def command(*arguments):
    words = [sys.executable, "-m", "whyworlds", *map(str, arguments)]
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def measure(world, size, agent):
    """The number of events, and the seconds through each interface."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        observer = dict(zip(("kind", "theory"), agent.split(), strict=False))
        file = folder / "scenario.yaml"
        file.write_text(json.dumps(world(size, folder) | {"seed": SEED, "agents": {"agent": observer}}))
        events = whyworlds.run(file)["events"]
        return events, [
            seconds(whyworlds.run, file),
            seconds(command, "run", file, "--json"),
            seconds(command, "batch", file, "--runs", 1, "--workers", 1, "--out", folder / "batch"),
            seconds(command, "watch", file, "--headless", "--record", folder / "last.png"),
        ]


def start_up():
    print("| Command | Median of 5, s | Target |\n|---|--:|--:|")
    papers = [
        "stickball-common",
        "nitrox-simultaneous",
        "ho-figure-1",
        "ho-figure-2",
        "navigation",
        "crawler",
    ]
    for words, target in [(["--help"], 0.2), *((["run", name], 0.6) for name in papers)]:
        time = median(seconds(command, *words) for _ in range(5))
        print(f"| `whyworlds {' '.join(words)}` | {time:.2f} | {target} |", flush=True)


def main(wanted):
    if not wanted:
        start_up()
    print(f"\nSeconds at a tenth / the usual size / ten times it, with seed {SEED}.\n")
    print("| World, agent | Usual size | Python | CLI | Batch | Viewer | Growth |")
    print("|---|---|---|---|---|---|--:|")
    for world, usual, unit, agents in CASES:
        for agent in agents:
            name = f"{world.__name__}, {agent}"
            if not wanted or any(word in name for word in wanted):
                events, times = zip(*(measure(world, round(usual * s), agent) for s in SCALES), strict=True)
                cells = [" / ".join(f"{time:.2f}" for time in column) for column in zip(*times, strict=True)]
                growth = times[2][0] / times[1][0] * events[1] / events[2]
                print(f"| {name} | {usual:,} {unit} | {' | '.join(cells)} | {growth:.1f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
