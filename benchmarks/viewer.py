"""How long the window takes over a frame.

Each scenario plays in a 1280x760 window, offscreen, paced at 60 frames a second and with the agents on their
own thread, as in `watch`. Frames are timed for 0.75 s from the start and 0.75 s from the middle of the run
(`--full`: 5 s each). The wall clock is used, so any wait for a thinking agent counts; on a busy machine,
`--cpu` counts only the drawing thread's processor time. Copying the finished frame to a display is not
included. The target is for the 95th percentile. A frame is "fresh" if the world was drawn anew, as it is not
while an agent holds it up. Names as arguments choose among the scenarios.
"""

import sys
from statistics import median, quantiles
from time import perf_counter, sleep, thread_time

from whyworlds.core.agent import Agent
from whyworlds.core.beliefs.rules import Rules
from whyworlds.core.rules import Rule
from whyworlds.loading.bundled import bundled
from whyworlds.loading.scenario import load
from whyworlds.viewer.controls import Controls
from whyworlds.viewer.layout import USUAL
from whyworlds.viewer.player import Player
from whyworlds.viewer.session import Take
from whyworlds.viewer.view import View
from whyworlds.viewer.window import FRAME_RATE, Viewer, sharing

import pygame  # isort: skip  (after the viewer, which silences its greeting)

SECONDS = 5 if "--full" in sys.argv else 0.75
CLOCK = thread_time if "--cpu" in sys.argv else perf_counter
RULES = [{"cause": f"cause {i}", "effect": f"effect {i}", "delay": 1 + i % 3} for i in range(200)]


class Knowing(Agent, kind="knowing"):
    """Holds all 200 rules from the start, so that the window has them to draw."""

    def observe(self, events):
        pass

    def believe(self, now):
        return [Rules([Rule.model_validate(rule | {"support": now % 1000}) for rule in RULES])]


class Brooding(Knowing, kind="brooding"):
    """Holds the interpreter for half a second whenever it is asked."""

    def believe(self, now):
        until = perf_counter() + 0.5
        while perf_counter() < until:
            pass
        return []


GRID = {f"can {i}": [i % 28, i // 28] for i in range(500)}
CROWDS = {
    "500 cans": {
        "until": 16,
        "world": {"kind": "nitrox", "cans": GRID, "spontaneous_rate": 0.001, "wave_range": 3},
        "agents": {"observer": {"kind": "bayes", "theory": "simultaneous"}},
    },
    "200 rules": {
        "until": 200,
        "world": {"kind": "objects", "rules": RULES, "background": {rule["cause"]: 0.02 for rule in RULES}},
        "agents": {"observer": {"kind": "knowing"}},
    },
    "an agent that thinks all the time": {
        "world": {"kind": "stickball"},
        "agents": {"observer": {"kind": "brooding"}},
    },
}


def frame_times(scenario):
    player = Player(Take(load(scenario)))
    controls = Controls(player, View())
    viewer, surface, times = Viewer(controls), pygame.Surface(USUAL), []
    fresh = 0
    viewer.frame(surface, 0)
    for share in (0, 0.5):
        controls.scrub(share)
        while not controls.worker.obeyed:
            viewer.frame(surface, 0)
            sleep(1 / FRAME_RATE)
        for _ in range(round(SECONDS * FRAME_RATE)):
            player.playing, began, due = True, CLOCK(), perf_counter() + 1 / FRAME_RATE
            fresh += controls.worker.still
            viewer.frame(surface, 1 / FRAME_RATE)
            times.append(CLOCK() - began)
            sleep(max(0, due - perf_counter()))
    controls.worker.close()
    return [1000 * time for time in times], 100 * fresh / len(times)


if __name__ == "__main__":
    names = [name for name in sys.argv[1:] if not name.startswith("--")]
    print("| Scenario | Median, ms | 95th percentile, ms | Longest, ms | Target, ms | Fresh, % |")
    print("|---|--:|--:|--:|--:|--:|")
    with sharing():
        for name, scenario in ({name: name for name in bundled()} | CROWDS).items():
            if name in names or not names:
                times, fresh = frame_times(scenario)
                target = 1000 / (30 if name in CROWDS else FRAME_RATE)
                figures = median(times), quantiles(times, n=20)[-1], max(times), target, fresh
                print("|", " | ".join([name, *(f"{figure:.1f}" for figure in figures)]), "|", flush=True)
