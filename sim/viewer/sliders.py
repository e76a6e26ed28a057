"""A slider for each real-valued parameter of an agent, or of its theory."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from whyworlds.core.agent import Agent
from whyworlds.core.theory import Theory
from whyworlds.viewer.canvas import RIGHT, Canvas, Spot
from whyworlds.viewer.geometry import Box, Point
from whyworlds.viewer.palette import BELIEF, INK, RULE, WHITE
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import SMALL, placeholder

ROW = 34
REACH = 20
"""Where bounds are wide or missing, a slider goes this many times above and below the first value."""


class Slider(NamedTuple):
    path: str
    value: float
    low: float
    high: float
    geometric: bool
    description: str

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2].replace("_", " ")

    def share(self, value: float) -> float:
        if self.geometric:
            return math.log(max(value, self.low) / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value_at(self, share: float) -> float:
        share = min(max(share, 0), 1)
        if self.geometric:
            value = float(f"{self.low * (self.high / self.low) ** share:.2g}")
        else:
            digits = 2 - math.floor(math.log10(self.high - self.low) + 0.01)
            value = round(self.low + (self.high - self.low) * share, digits)
        return min(max(value, self.low), self.high)


def sliders(agent: Agent) -> list[Slider]:
    """A parameter that is being learned, under a prior, has none."""
    theory = getattr(agent, "theory", None)
    models = [theory.params, agent.params] if isinstance(theory, Theory) else [agent.params]
    given = agent.params.model_extra or {}
    found: list[Slider] = []
    for model in models:
        schemas = model.model_json_schema()["properties"]
        for name, value in model.model_dump(by_alias=True).items():
            if isinstance(value, int | float) and not isinstance(given.get(name), dict):
                found += _slider(f"agents.{agent.briefing.name}.{name}", value, schemas.get(name, {}))
    return found


def _slider(path: str, value: float, schema: dict[str, Any]) -> Iterator[Slider]:
    for form in schema.get("anyOf", [schema]):
        if form.get("type") != "number":
            continue
        low = max(form.get("minimum", form.get("ge", -math.inf)), form.get("exclusiveMinimum", -math.inf))
        high = min(form.get("maximum", form.get("le", math.inf)), form.get("exclusiveMaximum", math.inf))
        geometric = low >= 0 and value > 0 and (high > REACH or value < 0.02)
        if geometric:
            low, high = max(low, value / REACH), min(high, value * REACH)
        elif high - low > REACH:
            reach = max(abs(value), 1) * (1 if low >= 0 else 3)
            low, high = max(low, value - reach), min(high, value + reach)
        inset = (high - low) / 100
        low += inset * (low == form.get("exclusiveMinimum"))
        high -= inset * (high == form.get("exclusiveMaximum"))
        if low < high:
            yield Slider(path, value, low, high, geometric, schema.get("description", ""))


def draw_sliders(
    canvas: Canvas, box: Box, shown: Sequence[Slider], view: View, turn: Callable[[str, float], None]
) -> None:
    if not shown:
        placeholder(canvas, box, "This agent has no numbers to adjust.")
        return
    columns = max(1, min(len(shown), int(box.w // 135)))
    rows = view.scroll("sliders", canvas, box, math.ceil(len(shown) / columns), int(box.h // ROW))
    wanted = [
        max(canvas.measure(each.name, SMALL) for each in shown[i::columns]) + 56 for i in range(columns)
    ]
    if max(wanted) * columns <= box.w:
        wanted = [1] * columns
    stretch = box.w / sum(wanted)
    for column, width in enumerate(wanted):
        strip, box = box.cut_left(width * stretch)
        cells = strip._replace(h=min(box.h, len(rows) * (ROW + 8))).inset(7, 0).grid(1, len(rows))
        for slider, cell in zip(shown[column::columns][rows.start :], cells, strict=False):
            _draw_slider(canvas, cell, slider, view.dials.get(slider.path, slider.value), turn)


def _draw_slider(
    canvas: Canvas, cell: Box, slider: Slider, value: float, turn: Callable[[str, float], None]
) -> None:
    used = canvas.text(f"{value:.3g}", (cell.right, cell.y + 8), SMALL, INK, RIGHT, bold=True)
    canvas.text(slider.name, (cell.x, cell.y + 8), SMALL, room=cell.w - used - 6)
    track = Box(cell.x, cell.y + 21, cell.w, 4)
    knob = track.at(min(max(slider.share(value), 0), 1), 0.5)
    canvas.rect(track, RULE, 2)
    canvas.rect(track._replace(w=knob[0] - track.x), BELIEF, 2)
    canvas.disc(knob, 6, WHITE, BELIEF)

    def drag(point: Point) -> None:
        turn(slider.path, slider.value_at((point[0] - track.x) / track.w))

    canvas.spots.append(Spot(track.inset(-6, -9), slider.description, drag, drags=True))
