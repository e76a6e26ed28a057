"""The model-based baseline."""

import numpy as np
from pydantic import Field

from whyworlds.agents.acting.policies import FAR_SIGHTED, best_policy, follow
from whyworlds.agents.acting.tabular import Discount, Reward, Tabular

UNKNOWN, MET = 0, 1
"""Two rows of the model come before the states': where untried actions lead, and where the goal is met."""
FIRST = 2


class RMax(Tabular, kind="r-max"):
    """Brafman and Tennenholtz's R-max. The worlds hold no chance, so one try makes an action known."""

    class Params(Tabular.Params):
        discount: Discount = Field(default=0.99, description="The weight of the next step's value.")
        optimism: Reward = Field(
            default=1000,
            description="The reward per step assumed of an untried action. Above every real one, it makes "
            "the agent try them all; just above the best gait's speed, fewer.",
        )

    params: Params

    def forget(self) -> None:
        self._successors = np.full((FIRST, len(self.actions)), UNKNOWN)
        self._successors[MET] = MET
        self._rewards = np.where(self._successors == MET, 0.0, self.params.optimism)
        self._policy = np.zeros(FIRST, int)
        self._stale = True
        self._most = 0.0

    def learn(self, state: int, action: int, reward: float, after: int | None) -> None:
        self._grow()
        pair, successor = (FIRST + state, action), MET if after is None else FIRST + after
        self._stale |= self._successors[pair] != successor or self._rewards[pair] != reward
        self._successors[pair], self._rewards[pair] = successor, reward
        self._most = max(self._most, reward)

    def pick(self, state: int) -> int:
        self._grow()
        row, rows = FIRST + state, FIRST + len(self.states)
        untried = np.flatnonzero(self._successors[row] == UNKNOWN).tolist()
        hopeful = self._most <= self.params.optimism  # then nothing known can beat the untried
        if untried and hopeful:
            return self.any_of(untried)
        if self._stale and not (hopeful and follow(self._successors, self._policy, row)[1] == [UNKNOWN]):
            self._policy[:rows] = best_policy(
                self._successors[:rows], self._rewards[:rows], self.params.discount, self._policy[:rows]
            )
            self._stale = False
        action = int(self._policy[row])
        return self.any_of(untried) if action in untried else action

    def gait(self) -> list[tuple[int, int]]:
        """The best cycle anywhere among the steps that it has tried."""
        successors, rewards = (
            table[: FIRST + len(self.states)] for table in (self._successors, self._rewards)
        )
        shunned = np.where(successors == UNKNOWN, rewards.min() - 1, rewards)
        policy = best_policy(successors, shunned, FAR_SIGHTED)
        _, cycle = follow(successors, policy, FIRST)  # it has walked to every state from its first
        return [(row - FIRST, int(policy[row])) for row in cycle if row >= FIRST]

    def _grow(self) -> None:
        while len(self._policy) < FIRST + len(self.states):
            self._successors = np.concatenate([self._successors, np.full_like(self._successors, UNKNOWN)])
            self._rewards = np.concatenate([self._rewards, np.full_like(self._rewards, self.params.optimism)])
            self._policy = np.concatenate([self._policy, self._policy])
