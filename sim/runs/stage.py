"""One copy of a world, with the agents who see it and the one, if any, who acts in it."""

from collections.abc import Iterable, Mapping
from functools import partial
from math import inf

from whyworlds.core.agent import Agent
from whyworlds.core.beliefs import Beliefs
from whyworlds.core.clock import LAST_TICK
from whyworlds.core.errors import RunError
from whyworlds.core.events import Action
from whyworlds.core.world import Truth, World

OPEN_ENDED_BUDGET = 1_000_000
BOUNDED_BUDGET = 100_000_000


class Stage:
    """All times here are ticks."""

    def __init__(self, world: World, agents: Mapping[str, Agent], max_events: int | None = None) -> None:
        self.world, self.agents, self.kernel = world, agents, world.kernel
        until, clock = world.setting.until, self.kernel.clock
        self.end = None if until is None else clock.ticks(until)
        bounded = until is not None or world.ends_by_itself
        self.kernel.budget = max_events or (BOUNDED_BUDGET if bounded else OPEN_ENDED_BUDGET)
        self.actor: Agent | None = None
        for agent in agents.values():
            self.kernel.subscribe(agent.observe, bulk=agent.observe_table)
            if agent.acts:
                self.actor = agent
        self.reached = self.kernel.now - 1
        """Every tick up to this one has closed."""
        self._period = max(1, clock.ticks(world.period)) if self.actor else 0
        self._turns = 0
        self._retired = self.reached
        """The turn at which the actor chose to stop, having waited that long."""
        self._paused = False
        self._forced: dict[int, list[Action]] = {}
        world.start()

    @property
    def next_tick(self) -> float:
        """When something next happens; infinite if nothing will."""
        if self._stopped:
            return inf
        tick = min(self.kernel.peek(), self._turn if self.actor else inf)
        return inf if self.end is not None and tick > self.end else tick

    @property
    def finished(self) -> bool:
        return self.next_tick == inf and (self.end is None or self._stopped or self.reached >= self.end)

    @property
    def now(self) -> int:
        """The moment of the agents' beliefs. A run that ends by itself stays at its last event."""
        if self._stopped or (self.end is None and self.finished):
            return max(self.kernel.now, self._retired)
        return max(self.reached, self.kernel.now)

    def intervene(self, action: Action, tick: int) -> None:
        """Have an action open the given tick, so that it falls the same way live and in a replay."""
        if tick not in self._forced:
            self._forced[tick] = []
            self.kernel.put(tick, partial(self._carry_out, tick), first=True)
        self._forced[tick].append(action)

    def pause(self) -> None:
        self._paused = True
        self.kernel.pause()

    def advance(self, limit: int | None = None) -> None:
        """Run up to and including `limit`, or to the end."""
        self._paused = False
        last = LAST_TICK if self.end is None else self.end
        target = last if limit is None else min(limit, last)
        while self.actor and self._turn <= target and self._run(self._turn - 1):
            self._take_turn(self.actor)
        if self._run(target):
            self.reached = max(self.reached, self.kernel.now if target == LAST_TICK else target)
        else:
            self.reached = max(self.reached, self.kernel.now)

    def beliefs(self, agent: str) -> Beliefs:
        held = self.agents[agent].believe(self.now)
        if not isinstance(held, Iterable):
            raise RunError(f"believe() of '{agent}' gave a {type(held).__name__}. Return a list of beliefs.")
        return Beliefs(held)

    def score(self, beliefs: Beliefs, truth: Truth) -> dict[str, float]:
        """An agent's beliefs against the truth and, if it acts, the world's verdict on its deeds."""
        return beliefs.score(truth) | self.world.scores() if self.actor else beliefs.score(truth)

    @property
    def _stopped(self) -> bool:
        return self.world.finished or (self.actor is not None and self.actor.done)

    @property
    def _turn(self) -> int:
        return (self._turns + 1) * self._period

    def _run(self, limit: int) -> bool:
        """Whether the kernel got as far as `limit`."""
        if self._paused or self._stopped:
            return False
        self.kernel.advance(limit)
        return not (self._paused or self._stopped)

    def _take_turn(self, actor: Agent) -> None:
        if (action := actor.act(self._turn)) is not None:
            if not isinstance(action, Action):
                raise RunError(
                    f"act() of '{actor.briefing.name}' gave {action!r}. Return Action(name) or None."
                )
            self.intervene(action, self._turn)
        if actor.done:
            self._retired = self._turn
        self._turns += 1
        if self._turns > self.kernel.budget:
            raise RunError(
                f"'{actor.briefing.name}' had not finished after {self._turns - 1:,} turns. Set `until`."
            )

    def _carry_out(self, tick: int) -> None:
        for action in self._forced.pop(tick):
            self.world.intervene(action)
