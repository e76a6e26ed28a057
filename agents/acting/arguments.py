"""The senses that tell what arguments an action would have."""

from collections.abc import Sequence

from whyworlds.core.goals import Senses, argument_sense


class Arguments:
    """Tells the senses that are about one action, such as RA(F3), from those about the body."""

    def __init__(self, actions: Sequence[str], senses: Sequence[str]) -> None:
        stems, known = dict.fromkeys(sense.partition("(")[0] for sense in senses), set(senses)
        takers = [each for each in actions if any(argument_sense(stem, each) in known for stem in stems)]
        self.names = [
            stem for stem in stems if takers and all(argument_sense(stem, each) in known for each in takers)
        ]
        self.senses = {
            action: {name: argument_sense(name, action) for name in self.names}
            for action in (takers if self.names else ())
        }
        """For each action that has arguments, the sense of each."""
        self.all = [sense for each in self.senses.values() for sense in each.values()]
        self._others = [sense for sense in senses if sense not in self.all]

    def states(self, senses: Senses, action: str) -> Senses:
        """The context that an action would have now."""
        named = {name: name for name in self._others} | self.senses.get(action, {})
        return {name: senses[sense] for name, sense in named.items() if sense in senses}
