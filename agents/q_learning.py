"""The model-free baseline."""

from collections import defaultdict

from pydantic import Field

from whyworlds.agents.acting.tabular import Discount, Reward, Tabular
from whyworlds.core.params import NonNegative, Probability


class QLearning(Tabular, kind="q-learning"):
    """Watkins's Q-learning, with an optimistic start."""

    class Params(Tabular.Params):
        discount: Discount = Field(default=0.98, description="The weight of the next step's value.")
        rate: Probability = Field(default=1, description="The learning rate; 1 suits a world without chance.")
        epsilon: Probability = Field(default=0, description="The chance of a random action.")
        optimism: Reward = Field(
            default=0.15, description="The reward per step assumed of an untried action."
        )
        penalty: NonNegative | None = Field(
            default=0.5, description="The extra cost of a step back; null for the goal's own."
        )

    params: Params

    def forget(self) -> None:
        untried = [self.params.optimism / (1 - self.params.discount)] * len(self.actions)
        self._values: dict[int, list[float]] = defaultdict(untried.copy)
        self._led_to: dict[tuple[int, int], int | None] = {}
        """Only for showing the gait: no choice depends on it."""

    def learn(self, state: int, action: int, reward: float, after: int | None) -> None:
        target = reward if after is None else reward + self.params.discount * max(self._values[after])
        self._values[state][action] += self.params.rate * (target - self._values[state][action])
        self._led_to[state, action] = after

    def pick(self, state: int) -> int:
        if self.uniform() < self.params.epsilon:
            return self.any_of(range(len(self.actions)))
        values = self._values[state]
        best = max(values)
        return self.any_of([action for action, value in enumerate(values) if value == best])

    def gait(self) -> list[tuple[int, int]]:
        taken: dict[int, int] = {}
        state: int | None = self.state
        while state is not None and state not in taken:
            tried = [action for action in range(len(self.actions)) if (state, action) in self._led_to]
            if not tried:
                return []
            taken[state] = max(tried, key=self._values[state].__getitem__)
            state = self._led_to[state, taken[state]]
        return [] if state is None else list(taken.items())[list(taken).index(state) :]
