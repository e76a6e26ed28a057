"""What an experimenter did, and why it stopped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from whyworlds.core.beliefs import Belief, Section
from whyworlds.core.events import Action
from whyworlds.core.world import Truth


class Experiment(NamedTuple):
    time: float
    action: Action | None
    """None is a turn spent watching."""
    gain: float | None
    """The information that was expected of it, in bits, if it was chosen for that."""

    def report(self) -> dict[str, Any]:
        name, args = self.action or (None, None)
        optional = {"args": args and dict(args), "expected_bits": self.gain}
        return {"at": self.time, "do": name} | {k: v for k, v in optional.items() if v is not None}


@dataclass(frozen=True)
class Experiments(Belief):
    done: Sequence[Experiment]
    sure: bool
    status: str

    def report(self) -> dict[str, Any]:
        return {"experiments": [each.report() for each in self.done], "status": self.status}

    def score(self, truth: Truth) -> dict[str, float]:
        lifts = sum(each.action is not None for each in self.done)
        return {"turns": len(self.done), "interventions": lifts, "sure": float(self.sure)}

    def sections(self, truth: Truth) -> Sequence[Section]:
        tally = Counter(f"do({each.action.name})" if each.action else "watch" for each in self.done)
        chosen = ", ".join(f"{times} x {name}" for name, times in tally.most_common()) or "None"
        return [Section("Experiments", (), [[f"{chosen}; {self.status}."]])]
