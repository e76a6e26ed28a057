"""A planner behind a screen that renames and shuffles all that it sees, and adds much that is irrelevant."""

import re
from dataclasses import replace

from whyworlds.agents.planner import Planner
from whyworlds.core.agent import Agent
from whyworlds.core.events import TRIAL, Action, Event
from whyworlds.core.goals import AMOUNT, EXPAND, GIVE_UP, GOAL, SUCCESSOR
from whyworlds.core.world import Description

PROTOCOL = {TRIAL, GOAL, EXPAND, GIVE_UP, SUCCESSOR, AMOUNT, "action"}
IDLE = ["idle1", "idle2"]
NOISE = {
    "noise": lambda rng, old: rng.normal(),
    "clock": lambda rng, old: old + 1,
    "coin": lambda rng, old: float(rng.integers(2)),
    "walk": lambda rng, old: old + float(rng.choice([-1, 1])),
    "weather": lambda rng, old: str(rng.choice(["rain", "sun", "fog"])),
    "lamp": lambda rng, old: str(rng.choice(["on", "off"])) if rng.random() < 0.1 or not old else old,
    "constant": lambda rng, old: 7.0,
}


class Disguised(Agent, kind="disguised"):
    """With `opaque`, a sense's name no longer even tells which action it is about."""

    class Params(Agent.Params):
        opaque: bool = False

    acts = True

    def __init__(self, params, briefing):
        super().__init__(params, briefing)
        self.aliases, self.pending, self.idle = {}, [], None
        self.noise = dict.fromkeys(NOISE, 0.0)
        self.world = world = briefing.description
        self.codes = iter(self.rng.permutation(1000).tolist())
        actions = [*map(self.alias, world.actions), *IDLE]
        senses = [*map(self.alias, world.senses), *NOISE]
        self.rng.shuffle(actions)
        self.rng.shuffle(senses)
        self.order = {sense: at for at, sense in enumerate(senses)}
        goal = {key: self.hidden(value) for key, value in world.goal.items()}
        inner = replace(briefing, description=Description(actions, senses, goal))
        self.planner = Planner(Planner.Params(), inner)
        self.stir()

    def alias(self, name):
        if name not in self.aliases and name not in PROTOCOL:
            about = re.fullmatch(r"(\w+)\((\w+)\)", name)
            if about and about[2] in self.world.actions and not self.params.opaque:
                self.aliases[name] = f"{self.alias(about[1])}({self.alias(about[2])})"
            else:
                self.aliases[name] = f"x{next(self.codes)}"
        return self.aliases.get(name, name)

    def hidden(self, value):
        if isinstance(value, dict):
            return {self.alias(key): self.hidden(inner) for key, inner in value.items()}
        return self.alias(value) if isinstance(value, str) else value

    def stir(self):
        self.noise = {name: NOISE[name](self.rng, old) for name, old in self.noise.items()}
        self.pending += [Event(0, 0, name, value) for name, value in self.noise.items()]

    def observe(self, events):
        for event in events:
            hidden = {part: self.hidden(getattr(event, part)) for part in ("name", "value", "args")}
            self.pending.append(event._replace(**hidden))

    def act(self, now):
        readings = [event for event in self.pending if event.value is not None]
        if not self.planner.referee.senses:  # the first readings come in the shuffled order
            self.pending = sorted(readings, key=lambda event: self.order[event.name])
        self.planner.observe(self.pending)
        action, self.pending = self.planner.act(now), []
        self.stir()
        if action.name in IDLE:
            self.pending.append(Event(now, 0, action.name, forced=True))
            return None
        if action.name == EXPAND:
            answers = [{**action.args, "action": idle} for idle in IDLE]
            self.pending += [Event(now, 0, SUCCESSOR, args=each, given=True) for each in answers]
        real = {alias: name for name, alias in self.aliases.items()}
        args = action.args and {real[name]: value for name, value in action.args.items() if name in real}
        return Action(real.get(action.name, action.name), args)

    def believe(self, now):
        return self.planner.believe(now)
