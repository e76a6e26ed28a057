"""A gait in words: a line for each chunk, with what it is there for."""

from collections.abc import Sequence
from itertools import groupby

from whyworlds.agents.planner.joints import Step
from whyworlds.agents.planner.mechanics import Mechanics
from whyworlds.core.beliefs.plan import show_actions
from whyworlds.core.conditions import show_test


def explain(gait: Sequence[Step], event: str, mechanics: Mechanics) -> list[str]:
    read = mechanics.joints.read
    start = " and ".join(show_test(*angle) for angle in read(gait[0].before).items())
    lines = [f"For {event}^N, from {start}:"]
    for _, run in groupby(gait, key=lambda step: step.action):
        chunk = list(run)
        before, after = chunk[0].before, chunk[-1].after
        gain = abs(sum(step.progress for step in chunk))
        effects = [f"{event} by {gain:.3g}"] if gain else []
        if mechanics.grip and mechanics.grips(before) != mechanics.grips(after):
            effects.append(show_test(mechanics.grip[0], after[mechanics.grip[0]]))
        effects += [show_test(*angle) for angle in read(after).items() if angle not in read(before).items()]
        lines.append(f"  {show_actions([step.action for step in chunk])} -> {', '.join(effects)}")
    return lines
