"""A plugin whose runs can be made to fail, hang or crash, and whose scores are known in closed form."""

import os
import re
import time
from functools import cached_property
from pathlib import Path
from typing import Any

from whyworlds import Agent, Belief, World

_STARTS = iter(range(10**9))


class Dice(World, kind="dice"):
    """One throw in each unit of time, which is a hit with probability `p`."""

    class Params(World.Params):
        p: float = 0.5
        throws: int = 10
        note: Any = None
        trouble: str = ""
        """What goes wrong under every fourth seed."""
        flag: str = ""
        """There is trouble only while this file exists."""
        nap: float = 0

    @cached_property
    def draws(self):
        return self.rng.random(self.params.throws).tolist()

    def start(self):
        params = self.params
        time.sleep(params.nap)
        if (gate := os.environ.get("DICE_GATE")) and next(_STARTS) == 20:  # so the batch cannot end first
            Path(f"{gate}.{os.getpid()}").touch()
            self.hang()
        if params.trouble and self.setting.seed % 4 == 0 and os.path.exists(params.flag or "."):
            getattr(self, params.trouble)()
        for index, draw in enumerate(self.draws):
            self.kernel.emit("hit" if draw < params.p else "miss", after=index + 1)

    def fail(self):
        print("a model may print")
        raise ZeroDivisionError("=no luck")

    def hang(self):
        time.sleep(600)

    def hang_in_c(self):
        re.fullmatch("(a+)+b", "a" * 99)

    def crash(self):
        os._exit(7)


class Scores(Belief):
    def __init__(self, scores):
        self.scores = scores

    def score(self, truth):
        return self.scores


class Tally(Agent, kind="tally"):
    class Params(Agent.Params):
        weight: float = 1
        bonus: dict[str, float] = {}  # noqa: RUF012
        """Further scores, for a run of nothing but hits."""

    hits = misses = 0

    def observe(self, events):
        self.hits += events[0].name == "hit"
        self.misses += events[0].name == "miss"

    def believe(self, now):
        bonus = self.params.bonus if self.hits and not self.misses else {}
        return [Scores({"hits": self.hits * self.params.weight, **bonus})]
