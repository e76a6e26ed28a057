"""Objects that appear, move and vanish, and any other events, driven by rules."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import Action, Event, Value, is_hidden
from whyworlds.core.params import Count, Name, NonNegative, Params, listed
from whyworlds.core.rules import Rule, RuleSet
from whyworlds.core.world import Description, Setting, Truth, World
from whyworlds.worlds.objects.background import Background, draw, rates
from whyworlds.worlds.objects.consistency import check_loops, check_names, guess
from whyworlds.worlds.objects.generator import Recipe, generate
from whyworlds.worlds.objects.inventory import Inventory
from whyworlds.worlds.objects.laws import Laws
from whyworlds.worlds.objects.prompting import prompted
from whyworlds.worlds.objects.vocabulary import event_of, spelt

Label = Annotated[Name, AfterValidator(spelt)]
DEFAULT_EVENTS = 1000
"""How many events a world shows when it sets itself going and nothing else ends it."""


def _respelt(rule: Rule) -> Rule:
    return rule.model_copy(update={"cause": [*map(spelt, rule.cause)], "effect": spelt(rule.effect)})


class Cue(Params):
    at: NonNegative = Field(description="When.")
    event: Annotated[list[Label], BeforeValidator(listed)] = Field(
        description="What happens: one event, or a list."
    )
    forced: bool = Field(default=False, description="Whether it is shown as an intervention.")


class Objects(World, kind="objects"):
    """Events and states that follow rules, among them Ho's App, Disapp and Move."""

    class Params(RuleSet, World.Params):
        rules: list[Annotated[Rule, AfterValidator(_respelt)]] = Field(default=[], description="The laws.")
        background: dict[Label, NonNegative] = RuleSet.model_fields["background"]  # type: ignore[assignment]
        script: list[Cue] | None = Field(
            default=None,
            description="Show exactly these events. The rules are then only the truth to score against.",
        )
        random: Recipe | None = Field(
            default=None,
            description="Draw further rules from the seed, as an otherwise empty world does.",
        )
        actions: list[Label] = Field(
            default=[], description="Events that happen only when someone forces them."
        )
        streams: Annotated[Count, Field(ge=1, le=100_000)] = Field(
            default=1,
            description="How many independent streams obey the rules. Interventions go to the first.",
        )
        events: Annotated[Count, Field(ge=1)] | None = Field(
            default=None, description="End after this many visible events."
        )

        @cached_property
        def inventories(self) -> dict[tuple[str, ...], Inventory]:
            """Those already checked, by the scenario's interventions, so that a batch checks each once."""
            return {}

    params: Params

    def __init__(self, params: Params, setting: Setting) -> None:
        super().__init__(params, setting)
        self.ruleset: RuleSet = params
        self._length = params.events
        idle = not (params.background or params.actions or params.script is not None)
        if params.random or (idle and not (params.rules or params.states)):
            drawn = generate(params.random or Recipe(), self.generator("rules"))
            merged: dict[str, Any] = {
                "rules": [*params.rules, *drawn.rules],
                "background": drawn.background | params.background,
                "states": drawn.states | params.states,
            }
            self.ruleset = params.model_copy(update=merged)
        elif idle and params.rules and not setting.interventions:
            self.ruleset = prompted(params)
        if self.ruleset is not params and setting.until is None:
            self._length = params.events or DEFAULT_EVENTS
        self.ends_by_itself = self._length is not None
        self.streams = [""] if params.streams == 1 else [str(index + 1) for index in range(params.streams)]
        self._restless = params.script is None and any(rates(self.ruleset.background, self.ruleset.states))
        if self._restless and setting.until is None and not self._length and not setting.acted:
            raise InputError(
                "things happen here by themselves, so the run would never end",
                "Add `until` to the scenario, or `events` to the world.",
                path=("background" if params.background else "states",),
            )
        self._inventory = self._take_inventory()

    def _take_inventory(self) -> Inventory:
        params, forced = self.params, tuple([spelt(action.name) for action in self.setting.interventions])
        known = params.inventories if self.ruleset is params else {}
        if forced not in known:
            scripted = (label for cue in params.script or () for label in cue.event)
            inventory = Inventory(self.ruleset, [*scripted, *params.actions], forced)
            check_names(params.rules, inventory)
            check_loops(params.rules)
            known[forced] = inventory
        return known[forced]

    def start(self) -> None:
        initial = self._initial()
        for event in initial:
            self.kernel.put(0, event)
        live = self.params.script is None
        self.laws = Laws(self.kernel, self.ruleset.rules if live else (), initial, lambda: self.rng)
        for cue in self.params.script or ():
            for label in cue.event:
                self.kernel.call(cue.at, partial(self.laws.happen, label, self.streams[0], cue.forced))
        if self._restless:
            rng = self.generator("background")
            Background(self.laws, self.ruleset, self.streams, initial, rng, self.setting.until)
        if self._length:
            self._left = self._length
            self.kernel.subscribe(self._count_down)

    def describe(self) -> Description:
        return Description(self._inventory.actions, self._inventory.senses)

    def truth(self) -> Truth:
        rules = [rule for rule in self.ruleset.rules if rule.in_force(self.kernel.time)]
        if self.params.script is not None and not self.ruleset.rules:
            return Truth()
        edges = list(dict.fromkeys((cause, rule.effect) for rule in rules for cause in rule.cause))
        return Truth(edges, rules, self._inventory.domains)

    def check(self, action: Action) -> None:
        event = event_of(action.name)
        if (event.state or event.name) in self._inventory.domains or event.name in self._inventory.declared:
            return
        require_known(event.name, self._inventory.labels, "event")
        # A scenario may force an event that no rule mentions, unless it looks like a slip for one that does.
        causes = {cause for rule in self.ruleset.rules for cause in rule.cause}
        if event.name not in causes and (advice := guess(event.name, causes)):
            raise InputError(f"no rule mentions '{event.name}'", f"{advice}If not, list it in `actions`.")

    def intervene(self, action: Action) -> None:
        self.laws.happen(action.name, self.streams[0], forced=True)

    def _initial(self) -> list[Event]:
        rng = self.generator("initial") if self.ruleset.states else None
        events = []
        for stream in self.streams:
            drawn = {name: draw(drift, rng) for name, drift in self.ruleset.states.items()} if rng else {}
            values: dict[str, Value] = {**self._inventory.unplaced, **drawn, **self.ruleset.initial}
            events += [
                Event(0, 0.0, name, value, None, stream, False, is_hidden(name), True)
                for name, value in values.items()
            ]
        return events

    def _count_down(self, events: Sequence[Event]) -> None:
        self._left -= sum(not event.given for event in events)
        if self._left <= 0:
            self.finish()
