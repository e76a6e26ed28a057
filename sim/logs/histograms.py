"""The delays behind each learned rule."""

from typing import TYPE_CHECKING

import numpy as np

from whyworlds.logs.attribution import Attribution
from whyworlds.logs.diagram import colour, lines, title
from whyworlds.logs.occasions import reach
from whyworlds.logs.timeline import Ints
from whyworlds.logs.wording import Wording, listing
from whyworlds.runs.figures import literal, panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_HISTOGRAMS = 24
_BINS = 25


def histograms(found: Attribution, wording: Wording) -> "Figure":
    shown = range(min(len(found.rules), MAX_HISTOGRAMS))
    figure, plots = panels(max(len(shown), 1), columns=4, size=(3.2, 2.4))
    figure.set_dpi(120)
    figure.suptitle(title("rules' delays", len(shown), len(found.rules)))
    plots[0].set_visible(bool(shown))
    grain = max(int(np.gcd.reduce(np.diff(found.timeline.table.tick))), 1)
    for index in shown:
        _histogram(plots[index], found, index, grain, wording)
    return figure


def _histogram(axes: "Axes", found: Attribution, index: int, grain: int, wording: Wording) -> None:
    rule, timeline = found.rules[index], found.timeline
    first, last = reach(rule, timeline.clock)
    if rule.prevents:  # the gap that it leaves among all the effects that follow it
        own, rows = found.occasions[index], timeline.rows(rule.effect)
        edges = _edges(1, 2 * last, grain)
        counts = np.diff([timeline.count(rows, own.stream, own.tick + edge, "left").sum() for edge in edges])
    else:
        margin = last // 20 * rule.delay.is_fixed
        edges = _edges(first - margin, last + margin, grain)
        counts = np.histogram(found.delays(index), edges)[0]
    unit, size = wording.unit(rule.window[1])
    axes.stairs(counts, (edges - grain / 2) / timeline.clock.rate / size, fill=True, color=colour(rule))
    for bound in rule.window:
        axes.axvline(bound / size, color="0.3", ls=":", lw=1)
    heading = f"{listing(rule.cause)} {'prevents' if rule.prevents else '→'} {rule.effect}"
    axes.set_title("\n".join(map(literal, lines(heading, 38))), size=9)
    axes.set(xlabel=f"delay ({unit})" if unit else "delay", ylabel="effects")
    axes.locator_params(axis="x", nbins=3)
    axes.locator_params(axis="y", nbins=4, integer=True)


def _edges(first: int, last: int, grain: int) -> Ints:
    """Bins of whole steps of the log's clock: others would hold unequal numbers of them, like a comb."""
    start, stop = -(-first // grain), last // grain + 1
    width = max(round((stop - start) / _BINS), 1)
    return np.arange(start, max(stop, start + 1) + width, width) * grain
