"""Components that activate each other after a delay (Gong, Gerstenberg, Mayrhofer and Bramley)."""

from collections import Counter
from functools import partial
from itertools import count, permutations
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Discriminator, Field, Tag

from whyworlds.core.devices import Mechanics
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import Action
from whyworlds.core.params import Count, Name, Positive, listed
from whyworlds.core.seeds import one_by_one
from whyworlds.core.world import Description, Edge, Setting, Truth, World

DURATION = 45
"""How long a run without `until` lasts, as in the experiment."""
CLICKS = 6

Causes = Annotated[
    Annotated[dict[Name, Annotated[list[Name], BeforeValidator(listed)]], Tag("<mapping>")]
    | Annotated[Literal["random"], Tag("<word>")],
    Discriminator(lambda value: "<mapping>" if isinstance(value, dict) else "<word>"),
]


class Signal(NamedTuple):
    """An activation on its way along an edge."""

    cause: str
    effect: str
    sent: float
    arrives: float


class Devices(World, kind="devices"):
    """Components that activate each other after random delays, with failures, base rates and cycles."""

    class Params(Mechanics, World.Params):
        causes: Causes = Field(
            default="random", description="Each component's parents, as in {B: A, C: [A, B]}, or `random`."
        )
        clicks: Annotated[Count, Field(le=1_000_000)] | None = Field(
            default=None,
            description="How many activations are forced, going round the components. Without it, six, or "
            "none if the scenario or an agent intervenes.",
        )
        interval: Positive = Field(default=7.5, description="Between clicks, or an acting agent's turns.")
        overload: Annotated[Count, Field(ge=1, le=100_000)] = Field(
            default=15,
            description="Cycles can multiply activations without end, so the run stops once more than this "
            "many are on their way along one edge, and as many again for each that the base rate adds.",
        )

    ends_by_itself = True
    params: Params

    def __init__(self, params: Params, setting: Setting) -> None:
        super().__init__(params, setting)
        self.period = params.interval
        self.components = params.components
        self.edges = self._wire()
        self.activations: dict[str, tuple[float, bool]] = {}
        """When each component was last active, and whether that was forced."""
        self.signals: dict[int, Signal] = {}
        self.overloaded = False
        self._load: Counter[Edge] = Counter()
        self._serial = count()
        self._children = {name: [e for c, e in self.edges if c == name] for name in self.components}

    def start(self) -> None:
        params, setting = self.params, self.setting
        self._chance = one_by_one(self.rng.random)
        self._delay = one_by_one(partial(params.delay.law.sample, self.rng))
        self._capacity: float = params.overload
        if params.base_rate:
            self._capacity *= 1 + params.base_rate * params.delay.summary[1]
            background = self.generator("background")
            self._wait = one_by_one(lambda size: background.exponential(1 / params.base_rate, size))
            for name in self.components:
                self.kernel.call(self._wait(), partial(self._stir, name))
        unattended = not (setting.acted or setting.interventions)
        clicks = CLICKS * unattended if params.clicks is None else params.clicks
        for index in range(clicks):
            click = Action(self.components[index % len(self.components)])
            self.kernel.call(index * params.interval, partial(self.intervene, click))
        if setting.until is None:
            self.kernel.call(max(clicks * params.interval, DURATION), self.finish)

    def describe(self) -> Description:
        laws: dict[str, Any] = self.params.model_dump(
            mode="json", include=set(Mechanics.model_fields), exclude_none=True
        )
        return Description(actions=self.components, theory="delays", laws=laws)

    def truth(self) -> Truth:
        note = f"The device overloaded at time {self.kernel.time:g}, which ended the run."
        return Truth(self.edges, notes=[note] if self.overloaded else ())

    def check(self, action: Action) -> None:
        require_known(action.name, self.components, "component")

    def intervene(self, action: Action) -> None:
        self._activate(action.name, forced=True)

    def _wire(self) -> list[Edge]:
        causes = self.params.causes
        if causes == "random":
            rng = self.generator("causes")
            return [
                (c, e) for c, e in permutations(self.components, 2) if rng.random() < self.params.edge_prior
            ]
        for effect, parents in causes.items():
            for name in (effect, *parents):
                require_known(name, self.components, "component", "causes", effect)
            if effect in parents:
                raise InputError(
                    f"'{effect}' is its own cause",
                    "A cycle needs two components or more.",
                    path=("causes", effect),
                )
        return [(cause, effect) for effect, parents in causes.items() for cause in dict.fromkeys(parents)]

    def _activate(self, name: str, forced: bool = False) -> None:
        kernel = self.kernel
        kernel.emit(name, forced=forced)
        self.activations[name] = kernel.time, forced
        for child in self._children[name]:
            if self._chance() < self.params.power:
                serial, tick = next(self._serial), kernel.now + max(1, kernel.clock.ticks(self._delay()))
                self.signals[serial] = Signal(name, child, kernel.time, kernel.clock.time(tick))
                kernel.put(tick, partial(self._arrive, serial))
                self._load[name, child] += 1
                if self._load[name, child] > self._capacity:
                    self.overloaded = True
                    self.finish()

    def _arrive(self, serial: int) -> None:
        signal = self.signals.pop(serial)
        self._load[signal.cause, signal.effect] -= 1
        self._activate(signal.effect)

    def _stir(self, name: str) -> None:
        self._activate(name)
        self.kernel.call(self._wait(), partial(self._stir, name))
