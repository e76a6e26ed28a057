"""Rules as they are formed, narrowed and dropped, and the causal graph that they make."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whyworlds.core.beliefs.rules import Rules
from whyworlds.core.conditions import Range, show_context
from whyworlds.core.rules import Rule, Term
from whyworlds.viewer.canvas import Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.lettering import figure
from whyworlds.viewer.palette import BELIEF, HIDDEN, MUTED, PAPER, RED, TRUTH
from whyworlds.viewer.panels.graph import Arrow, draw_graph
from whyworlds.viewer.panels.panel import Link, Panel, Reading
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import SMALL, heading, placeholder, tag

ROW, LINE = 21, 15
COLOURS = {"formed": BELIEF, "dropped": RED, "true": TRUTH, "false": RED, "implied": MUTED}
Key = tuple[frozenset[str], str, bool, int]
"""Causes, effect, sign, and a number for rules that have those in common."""


class Change(NamedTuple):
    time: float
    verb: str
    rule: Rule


class RulesPanel(Panel[Rules]):
    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.changes: deque[Change] = deque(maxlen=50)
        self._held: dict[Key, Rule] = {}

    def note(self, belief: Rules, reading: Reading) -> None:
        super().note(belief, reading)
        before, self._held = self._held, _keyed(belief.rules)
        changes = [("dropped", rule) for key, rule in before.items() if key not in self._held]
        for key, rule in reversed(self._held.items()):
            if verb := _revision(before[key], rule) if key in before else "formed":
                changes.append((verb, rule))
        self.changes.extend(Change(reading.time, verb, rule) for verb, rule in changes)

    def links(self) -> Iterator[Link]:
        for rule in self.belief.rules:
            if not (rule.prevents or rule.implied):
                term, (low, high) = Term.parse(rule.effect), rule.window
                effect = rule.effect if isinstance(term.value, str) else term.name
                yield from (
                    Link(cause, effect, low, high + (rule.within or 0), rule.when) for cause in rule.cause
                )

    def draw(self, canvas: Canvas, box: Box, view: View, span: tuple[float, float]) -> None:
        rules = self.belief.rules
        if view.graph:
            draw_graph(canvas, box, "Causal graph, with delays", rule_arrows(rules))
            return
        if self.changes and box.h > 140:
            lines = 1 if box.h < 400 else 3
            self._draw_changes(canvas, (strip := box.cut_bottom(19 * lines + 4, 4))[0], lines)
            box = strip[1]
        if not rules:
            placeholder(canvas, box, "No rule yet.")
            return
        if box.h > 250:
            graph, box = box.cut_top(max(box.h * 0.4, min(box.h * 0.6, box.h - 30 - 50 * len(rules))), 6)
            draw_graph(canvas, graph, "Causal graph, with delays", rule_arrows(rules))
        verdicts = self.belief.verdicts(self.reading.truth) if view.truth else None
        draw_rules(canvas, heading(canvas, box, "Rules", f"{len(rules):,}"), rules, view, self.key, verdicts)

    def _draw_changes(self, canvas: Canvas, box: Box, lines: int) -> None:
        rule, box = box.cut_top(1, 3)
        canvas.rect(rule, PAPER)
        for change, line in zip(reversed(self.changes), box.grid(1, lines), strict=False):
            y = line.centre[1]
            x = line.x + canvas.measure(change.verb, 10, True) + 12
            tag(canvas, change.verb, (x, y), COLOURS.get(change.verb, HIDDEN))
            used = canvas.text(f"by {figure(change.time)}", (line.right, y), SMALL, MUTED, 1)
            _draw_headline(canvas, change.rule, Box(x + 6, line.y, line.right - x - used - 16, line.h), SMALL)


def draw_rules(
    canvas: Canvas,
    box: Box,
    rules: Sequence[Rule],
    view: View,
    key: str,
    verdicts: Sequence[str] | None = None,
) -> None:
    first = max(0, min(view.scrolls.get(key, 0), len(rules) - 1))
    fitting, left = 0, box.h + 4
    for rule in [*rules[first : first + 40], *reversed(rules[max(0, first - 40) : first])]:
        left -= ROW + LINE * _lines(canvas, rule, box.w)
        if left < 0:
            break
        fitting += 1
    for index in view.scroll(key, canvas, box, len(rules), fitting):
        rule, y = rules[index], box.y + 8
        verdict = verdicts[index] if verdicts else "implied" * rule.implied
        used = tag(canvas, verdict, (box.right, y), COLOURS[verdict]) + 6 if verdict else 0
        used = _draw_headline(canvas, rule, Box(box.x, box.y, box.w - used, 16), 12)
        if (lines := _lines(canvas, rule, box.w)) and box.h > 24:
            canvas.paragraph(
                _details(rule), Box(box.x, y + 8, box.w, min(lines * LINE, box.h - 14)), SMALL, MUTED
            )
        elif not lines:
            canvas.text(_details(rule), (box.x + used + 10, y), SMALL, MUTED)
        box = box.cut_top(ROW + LINE * lines)[1]


def rule_arrows(rules: Sequence[Rule]) -> list[Arrow]:
    return [
        Arrow(cause, rule.effect, f"{rule.delay.summary[1]:.3g}", 0.3 if rule.implied else 1, rule.prevents)
        for rule in rules
        for cause in rule.cause
    ]


def _lines(canvas: Canvas, rule: Rule, room: float) -> int:
    """How many lines the details take below the headline. Short ones fit beside it, with a tag."""
    if canvas.measure(_headline(rule), 12) + canvas.measure(_details(rule), SMALL) + 72 < room:
        return 0
    return min(4, len(canvas.wrap(_details(rule), room, SMALL)))


def _headline(rule: Rule) -> str:
    return f"{_causes(rule)} {_sign(rule)} {rule.effect}"


def _draw_headline(canvas: Canvas, rule: Rule, line: Box, size: float) -> float:
    """Cause and effect are shortened apart, so that the arrow between them survives."""
    whole = _headline(rule)
    room = line.w - canvas.measure(" → ", size) - 4
    effect = canvas.shorten(rule.effect, max(room / 2, room - canvas.measure(_causes(rule), size)), size)
    causes = canvas.shorten(_causes(rule), room - canvas.measure(effect, size), size)
    if (shown := f"{causes} {_sign(rule)} {effect}") != whole:
        canvas.button(line, None, whole)
    return canvas.text(shown, line.at(0, 0.5), size)


def _causes(rule: Rule) -> str:
    return " and ".join(rule.cause)


def _sign(rule: Rule) -> str:
    return "⊣" if rule.prevents else "→"


def _details(rule: Rule) -> str:
    low, high = (f"{bound:.3g}" for bound in rule.window)
    parts = [f"after {low}" if low == high else f"{'from' if rule.prevents else 'after'} {low} to {high}"]
    if rule.within:
        parts.append(f"causes within {rule.within:.3g}")
    if context := show_context(rule.when):
        parts.append(f"when {context}")
    if rule.probability < 1:
        parts.append(f"power {rule.probability:.2f}")
    if rule.support:
        parts.append(f"seen\u00a0{rule.support:,}×")
    return " · ".join(parts)


def _keyed(rules: Sequence[Rule]) -> dict[Key, Rule]:
    keyed: dict[Key, Rule] = {}
    for rule in rules:
        key = frozenset(rule.cause), rule.effect, rule.prevents, 0
        while key in keyed:
            key = *key[:3], key[3] + 1
        keyed[key] = rule
    return keyed


def _revision(old: Rule, new: Rule) -> str:
    """How the context has changed. A range's bounds creep with every instance, which is no news."""
    if old is new or old.when == new.when:
        return ""
    before, after = (
        [
            {(name, isinstance(test, Range) or test) for name, test in clause.items()}
            for clause in when or [{}]
        ]
        for when in (old.when, new.when)
    )
    narrower = all(any(clause >= other for other in before) for clause in after)
    wider = all(any(clause >= other for other in after) for clause in before)
    return "" if narrower and wider else "narrowed" if narrower else "widened" if wider else "revised"
