"""Hypotheses as small graphs with probability bars, and their history."""

import math
from collections.abc import Iterator, Sequence
from heapq import nlargest

from whyworlds.core.beliefs.explanations import Explanations
from whyworlds.core.beliefs.graph_scores import shape
from whyworlds.core.beliefs.posterior import Hypothesis, Posterior
from whyworlds.core.events import is_hidden
from whyworlds.viewer.canvas import RIGHT, Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.lettering import natural, typeset
from whyworlds.viewer.palette import FAINT, INK, MUTED, PAPER, SERIES, TRUTH, Colour
from whyworlds.viewer.panels.graph import Arrow, draw_graph
from whyworlds.viewer.panels.history import History
from whyworlds.viewer.panels.panel import LIKELY, Link, Panel, Reading
from whyworlds.viewer.panels.sketch import MOST_NODES, sketch
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import bar, footnote, heading, percent, placeholder, tag

ROW = 44
CHART = 92
"""The least room for the history, with both headings."""
FOLLOWED = 30
"""How many of the best hypotheses have their history kept."""


class PosteriorPanel(Panel[Posterior]):
    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.history = History()
        self._colours: dict[str, Colour] = {}

    def note(self, belief: Posterior, reading: Reading) -> None:
        super().note(belief, reading)
        best = {each.name: each.probability for each in belief.hypotheses[:FOLLOWED]}
        self.history.add(reading.time, best, reading.skipped)

    def links(self) -> Iterator[Link]:
        yield from (Link(*pair) for pair, p in self.belief.edges.items() if p > LIKELY)
        yield from (Link("?", effect) for effect in self._with_common_cause())

    def draw(self, canvas: Canvas, box: Box, view: View, span: tuple[float, float]) -> None:
        belief = self.belief
        if belief.unexplained:
            placeholder(canvas, box, f"No hypothesis explains the evidence: {belief.unexplained}")
            return
        if belief.parameters:
            estimates = [f"{name} {e.mean:.3g} ± {e.sd:.2g}" for name, e in belief.parameters.items()]
            box = footnote(canvas, box, estimates)
        if view.graph or not belief.hypotheses:
            self._draw_marginals(canvas, box)
            return
        chart = None
        if box.h > 220 and not self._explained:
            rows = min(len(belief.hypotheses), len(SERIES), (box.h - CHART) // ROW)
            box, chart = box.cut_top(20 + rows * min(ROW + 14, (box.h - CHART) / rows), 6)
        self._draw_rows(canvas, box, view)
        if chart:
            self.history.draw(canvas, heading(canvas, chart, "History"), self._colours, span)

    @property
    def _explained(self) -> bool:
        """Whether explanations stand above, in which case the history and its colours are theirs."""
        return self.reading.beliefs.find(Explanations) is not None

    def _draw_rows(self, canvas: Canvas, box: Box, view: View) -> None:
        listed, total = self.belief.hypotheses, self.belief.count or len(self.belief.hypotheses)
        fitting = max(1, min(len(listed), len(SERIES), int((box.h - 19.9) // ROW)))
        if len(listed) <= fitting:  # rows that all fit keep their places, which is easier to follow
            listed = sorted(listed, key=lambda each: natural(each.name))
        count = f"{total:,}" if total < 10**12 else f"about 1e{int(math.log10(total))}"
        aside = f"the best of {count}" if total > fitting else ""
        body = heading(canvas, box, "Hypotheses", "" if view.bayes else aside)
        shown = [listed[index] for index in view.scroll(self.key, canvas, body, len(listed), fitting)]
        self._recolour(shown)
        nodes = self._nodes(shown)
        width = min(max(78, 36 * len(nodes)), body.w * 0.38)
        true = shape(edges) if view.truth and (edges := self.reading.truth.edges) is not None else None
        logs = (each.log_likelihood for each in listed[:1000] if each.log_likelihood is not None)
        best = max(logs, default=0.0)
        if view.bayes:
            columns = box.cut_left(width, 12)[1].grid(3, gap=10)
            for title, column in zip(("prior", "× likelihood", "∝ posterior"), columns, strict=True):
                canvas.text(title, (column.x, box.y + 8), 10, MUTED, room=column.w + 8)
        rows = body._replace(h=min(body.h, fitting * (ROW + 14))).grid(1, fitting)
        for each, row in zip(shown, rows, strict=False):
            picture, words = row.cut_left(width, 12)
            colour = self._colours[each.name]
            canvas.inlay(sketch, picture, tuple(nodes), tuple(map(tuple, each.edges)), colour)
            if each is not shown[0]:
                canvas.rect(row._replace(h=1), PAPER)
            y = words.centre[1] - (13 if view.bayes else 9)
            right = true is not None and shape(each.edges) == true
            used = tag(canvas, "true", (words.right, y), TRUTH) + 6 if right else 0
            canvas.text(typeset(each.name), (words.x, y), 12, room=words.w - used)
            if view.bayes:
                self._draw_bayes(canvas, Box(words.x, y + 10, words.w, 8), each, best)
            else:
                bar(canvas, Box(words.x, y + 12, words.w - 62, 11), each.probability, colour)
                canvas.text(self._percent(each.probability), (words.right, y + 17), 13, INK, RIGHT, bold=True)

    def _percent(self, probability: float) -> str:
        """A float gets to 1 while rivals still have a chance."""
        rivals = any(each.probability for each in self.belief.hypotheses[1:2])
        return percent(min(probability, 0.9999) if rivals else probability)

    def _draw_bayes(self, canvas: Canvas, box: Box, each: Hypothesis, best: float) -> None:
        """Likelihoods are shown as shares of the best one, since only their ratios matter."""
        ratio = None if each.log_likelihood is None else math.exp(min(0.0, each.log_likelihood - best))
        figures = (
            (each.prior, FAINT, percent),
            (ratio, MUTED, "{:.3g}".format),
            (each.probability, self._colours[each.name], self._percent),
        )
        for (share, colour, spelt), cell in zip(figures, box.grid(3, gap=10), strict=True):
            bar(canvas, cell, share or 0, colour)
            text = "not given" if share is None else spelt(share)
            canvas.text(text, (cell.x, cell.bottom + 8), 10, INK, room=cell.w)

    def _draw_marginals(self, canvas: Canvas, box: Box) -> None:
        links = [*self.belief.edges.items()]
        links += [(("?", effect), p) for effect, p in self._with_common_cause().items()]
        likely = nlargest(200, (link for link in links if link[1] >= 0.05), key=lambda link: link[1])
        edges = [Arrow(cause, effect, f"{p:.0%}", p) for (cause, effect), p in likely]
        draw_graph(canvas, box, "Probable causes", edges)

    def _with_common_cause(self) -> dict[str, float]:
        """The things that probably share a hidden cause with another."""
        found: dict[str, float] = {}
        for pair, p in self.belief.common_causes.items():
            if p > LIKELY:
                found.update((name, max(p, found.get(name, 0))) for name in pair)
        return found

    def _nodes(self, shown: Sequence[Hypothesis]) -> list[str]:
        pairs = [edge for each in shown for edge in each.edges]
        if len(self.belief.edges) <= MOST_NODES**2:
            pairs += self.belief.edges
        return sorted({name for pair in pairs for name in pair if not is_hidden(name)}, key=natural)

    def _recolour(self, shown: Sequence[Hypothesis]) -> None:
        """A hypothesis keeps its colour for as long as it stays in sight."""
        kept = {each.name: self._colours.get(each.name) for each in shown}
        free = (colour for colour in SERIES if colour not in kept.values())
        self._colours = {
            name: MUTED if self._explained else colour or next(free) for name, colour in kept.items()
        }
