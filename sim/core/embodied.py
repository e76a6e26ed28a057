"""What the worlds with a body, senses and a goal have in common."""

from collections.abc import Iterator, Mapping

from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import TRIAL, Action, Value
from whyworlds.core.goals import EXPAND, GIVE_UP, GOAL, SUCCESSOR, Senses
from whyworlds.core.world import Setting, World

REACTION = 0.5
"""The time from an action to its effects."""
INTERVAL = 0.75
"""The time from the last action of an episode to the start of the next."""


class Embodied(World):
    """Subclasses write `read`, `successors`, `give_up` and `carry_out`."""

    def __init__(self, params: World.Params, setting: Setting) -> None:
        super().__init__(params, setting)
        if setting.clock.tick > 1 - INTERVAL:
            raise InputError(
                f"a tick of {setting.clock.tick:g} leaves no time between an action and its effects",
                f"Set the scenario's `tick` to {1 - INTERVAL:g} or less.",
            )
        self.steps = 0
        self.expansions = 0
        self._sent: Senses = {}

    def read(self) -> Senses:
        """Every sense, as it is now."""
        raise NotImplementedError

    def successors(self, senses: Senses) -> Iterator[Senses]:
        """The arguments of a `SUCCESSOR` for each action, from the state with these senses."""
        raise NotImplementedError

    def give_up(self) -> None:
        raise NotImplementedError

    def carry_out(self, action: Action) -> None:
        """Any action but `EXPAND` and `GIVE_UP`."""
        raise NotImplementedError

    def intervene(self, action: Action) -> None:
        if action.name == EXPAND:
            self.expansions += 1
            for successor in self.successors(action.args or {}):
                self.kernel.emit(SUCCESSOR, args=successor, given=True)
        elif action.name == GIVE_UP:
            self.kernel.emit(GIVE_UP, forced=True)
            self.give_up()
        else:
            self.carry_out(action)
            self.kernel.call(REACTION, self._sense)

    def open_episode(self, goal: Senses, forced: bool = False) -> None:
        self.kernel.emit(TRIAL, given=True)
        self.kernel.emit(GOAL, args=goal, given=True, forced=forced)
        self._sense(given=True)

    def _sense(self, given: bool = False) -> None:
        """Only a sense that has changed is an event."""
        sent, self._sent = self._sent, self.read()
        for name, value in self._sent.items():
            if sent.get(name) != value:
                self.kernel.emit(name, value, given=given)


def numbers(action: Action, bounds: Mapping[str, tuple[float, float]]) -> dict[str, float]:
    """An intervention's arguments, each of which must be a number within its bounds."""
    args: Mapping[str, Value] = action.args or {}
    for name, value in args.items():
        require_known(name, bounds, f"argument of `{action.name}`")
        low, high = bounds[name]
        if isinstance(value, str) or not low <= value <= high:
            raise InputError(f"`{name}` is {value!r}", f"Give a number from {low:g} to {high:g}.")
    return {name: float(value) for name, value in args.items()}
