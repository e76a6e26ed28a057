"""The synchronic causes of one rule, learned an instance at a time."""

from collections.abc import Collection

from whyworlds.agents.effective.contexts import shortest
from whyworlds.agents.effective.instances import Clauses, Instances, States, tabulate
from whyworlds.core.conditions import holds
from whyworlds.core.events import Value

MEMORY = 256
"""How many distinct instances are kept, of those that changed the context and again of those that did not."""

Instance = frozenset[tuple[str, Value]]


class Synchronic:
    """The context in which a cause works: what all its successes share, narrowed again after failures.

    An instance maps names to categories or numbers. Only one that the context gets wrong costs a search.
    If the same states come again with the other outcome, the world has changed, and the later outcome stands.
    `incidental` names stay out of the context until a failure needs them.
    """

    def __init__(self, incidental: Collection[str] = ()) -> None:
        self.context: Clauses = []
        """An OR of ANDs, as `Rule.when` takes it. It is replaced, never changed in place."""
        self.support = 0
        """The number of successes."""
        self.failures = 0
        self._incidental = incidental
        self._surprises: dict[Instance, bool] = {}
        self._routine: dict[Instance, bool] = {}
        self._works = False

    def confirm(self, states: States) -> None:
        """The cause worked in these states."""
        self.support += 1
        self._learn(states, True)

    def refute(self, states: States) -> None:
        """The cause failed in these states."""
        self.failures += 1
        self._learn(states, False)

    def predicts(self, states: States) -> bool:
        """Whether the cause should work in these states. Before its first success, it works nowhere."""
        return self._works and holds(self.context, states)

    def _learn(self, states: States, worked: bool) -> None:
        instance = frozenset(states.items())
        if self._surprises.get(instance) == worked:
            return
        self._surprises.pop(instance, None)
        self._routine.pop(instance, None)
        surprised = self.predicts(states) != worked
        memory = self._surprises if surprised else self._routine
        memory[instance] = worked
        if len(memory) > MEMORY:
            del memory[next(iter(memory))]
        # As the instances double, a context that still fits may have a simpler rival.
        if surprised or (self.support + self.failures).bit_count() == 1:
            self._revise()

    def _revise(self) -> None:
        known = self._surprises | self._routine
        successes = sum(worked << index for index, worked in enumerate(known.values()))
        self._works, self.context = bool(successes), []
        if successes:
            failures = (1 << len(known)) - 1 - successes
            instances = Instances(tabulate(map(dict, known)), successes, failures, self._incidental)
            clauses = shortest(instances, failures & instances.passing(instances.shared))
            self.context = instances.written(clauses or [()], instances.shared)
