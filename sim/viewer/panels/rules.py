"""Rules as they are formed, narrowed and dropped, and the causal graph that they make."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whyworlds.core.beliefs.rules import Rules
from whyworlds.core.conditions import Range, show_context
from whyworlds.core.rules import Rule, Term
from whyworlds.viewer.canvas import LEFT, RIGHT, Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.lettering import figure, typeset
from whyworlds.viewer.palette import BELIEF, HIDDEN, INK, MUTED, RED, RULE, TRUTH, Colour
from whyworlds.viewer.panels.graph import Arrow, draw_graph
from whyworlds.viewer.panels.panel import Link, Panel, Reading
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import SMALL, heading, placeholder, tag

ROW, LINE, CHANGE = 21, 15, 19
LEAST_GRAPH = 70
MOST_LISTED = 40
"""More rules than any panel has room for."""
GRAPH = "Causal graph, with delays"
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
            draw_graph(canvas, box, GRAPH, rule_arrows(rules))
            return
        if self.changes and box.h > 140:
            spare = box.h * 0.6 - _listed(canvas, rules, box.w)
            lines = min(len(self.changes), max(1 if box.h < 400 else 3, int(spare // CHANGE)))
            strip, box = box.cut_bottom(CHANGE * lines + 4, 4)
            self._draw_changes(canvas, strip, lines)
        if not rules:
            placeholder(canvas, box, "No rule yet.")
            return
        verdicts = self.belief.verdicts(self.reading.truth) if view.truth else None
        draw_rules(canvas, box, rules, view, self.key, verdicts)

    def _draw_changes(self, canvas: Canvas, box: Box, lines: int) -> None:
        divider, box = box.cut_top(1, 3)
        canvas.rect(divider, RULE)
        for (time, verb, rule), line in zip(reversed(self.changes), box.grid(1, lines), strict=False):
            label, line = line.cut_left(canvas.measure("narrowed", 10, True) + 12, 6)
            tag(canvas, verb, label.at(0, 0.5), COLOURS.get(verb, HIDDEN), LEFT)
            used = canvas.text(f"by {figure(time)}", line.at(1, 0.5), SMALL, MUTED, RIGHT)
            line = line.cut_right(used, 10)[1]
            line = line.cut_left(_draw_headline(canvas, rule, line, SMALL), 6)[1]
            if line.w > 60 and verb != "dropped":
                canvas.text(_context(rule) or "always", line.at(0, 0.5), SMALL, MUTED, room=line.w)


def draw_rules(
    canvas: Canvas,
    box: Box,
    rules: Sequence[Rule],
    view: View,
    key: str,
    verdicts: Sequence[str] | None = None,
    colour: Colour = BELIEF,
) -> None:
    """A list, under their graph if there is room."""
    spare = box.h - _listed(canvas, rules, box.w) - 2
    if spare > LEAST_GRAPH or box.h > 250:  # a long list has to scroll, so it may as well share
        graph, box = box.cut_top(spare if spare > LEAST_GRAPH else box.h * 0.36, 6)
        draw_graph(canvas, graph, GRAPH, rule_arrows(rules), colour)
    box = heading(canvas, box, "Rules", f"{len(rules):,}")
    first = max(0, min(view.scrolls.get(key, 0), len(rules) - 1))
    fitting, left = 0, box.h + 4
    for rule in [*rules[first : first + MOST_LISTED], *reversed(rules[max(0, first - MOST_LISTED) : first])]:
        left -= _height(canvas, rule, box.w)
        if left < 0:
            break
        fitting += 1
    for index in view.scroll(key, canvas, box, len(rules), fitting):
        rule, (line, below) = rules[index], box.cut_top(16)
        verdict = verdicts[index] if verdicts else "implied" * rule.implied
        used = tag(canvas, verdict, line.at(1, 0.5), COLOURS[verdict]) + 6 if verdict else 0
        used = _draw_headline(canvas, rule, line.cut_right(used)[1], 12)
        if _beside(canvas, rule, box.w):
            canvas.text(_details(rule), (line.x + used + 10, line.centre[1]), SMALL, MUTED)
        for text, ink, lines in _below(canvas, rule, box.w):
            part, below = below.cut_top(min(lines * LINE, below.h + 2))
            if part.h >= LINE - 2:
                canvas.paragraph(text, part, SMALL, ink)
        box = box.cut_top(_height(canvas, rule, box.w))[1]


def rule_arrows(rules: Sequence[Rule]) -> list[Arrow]:
    return [
        Arrow(cause, rule.effect, _delay(rule), 0.3 if rule.implied else 1, rule.prevents)
        for rule in rules
        for cause in rule.cause
    ]


def _delay(rule: Rule) -> str:
    """A preventer has a window rather than a mean."""
    return "{:.3g}-{:.3g}".format(*rule.window) if rule.prevents else f"{rule.delay.summary[1]:.3g}"


def _beside(canvas: Canvas, rule: Rule, room: float) -> bool:
    """Whether the details fit on the headline's line, with a tag."""
    return canvas.measure(_headline(rule), 12) + canvas.measure(_details(rule), SMALL) + 72 < room


def _below(canvas: Canvas, rule: Rule, room: float) -> list[tuple[str, Colour, int]]:
    """The paragraphs under the headline, each with its number of lines."""
    texts = (_context(rule), INK), ("" if _beside(canvas, rule, room) else _details(rule), MUTED)
    return [(text, colour, min(4, len(canvas.wrap(text, room, SMALL)))) for text, colour in texts if text]


def _height(canvas: Canvas, rule: Rule, room: float) -> float:
    return ROW + LINE * sum(lines for *_, lines in _below(canvas, rule, room))


def _listed(canvas: Canvas, rules: Sequence[Rule], room: float) -> float:
    """The height of a list, with its heading."""
    return 20 + sum(_height(canvas, rule, room) for rule in rules[:MOST_LISTED])


def _context(rule: Rule) -> str:
    return typeset(f"when {context}") if (context := show_context(rule.when)) else ""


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
