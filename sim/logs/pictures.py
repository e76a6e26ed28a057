"""Pictures of learned rules: their graph, and the delays behind each."""

from collections.abc import Sequence
from itertools import cycle
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from whyworlds.core.events import is_hidden
from whyworlds.core.rules import Rule
from whyworlds.logs.attribution import Attribution
from whyworlds.logs.occasions import reach
from whyworlds.logs.wording import Wording, listing, percent
from whyworlds.runs.figures import PALETTE, literal, panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_ARROWS, MAX_HISTOGRAMS = 40, 24
"""Only the strongest rules are drawn; the GraphML file has them all."""
_COLUMN, _ROW = 2.2, 0.9
"""Inches."""
CAUSES, PREVENTS = PALETTE[:2]


def graph(rules: Sequence[Rule], wording: Wording) -> "Figure":
    """Causes stand to the left of their effects, as far as loops allow."""
    shown = rules[:MAX_ARROWS]
    arrows = {(cause, rule.effect): rule for rule in reversed(shown) for cause in rule.cause}
    places = _layout(list(arrows)[::-1])
    right, bottom = (max((place[axis] for place in places.values()), default=0) for axis in (0, 1))
    figure, (axes,) = panels(size=(max(_COLUMN * (right + 1), 7), _ROW * (bottom + 2) + 0.6))
    figure.set_dpi(min(figure.dpi, 5000 / max(figure.get_size_inches())))
    axes.set(xlim=(-0.5, right + 0.5), ylim=(bottom + 1, -1))
    axes.set_axis_off()
    boxes = {
        name: axes.text(
            *place,
            _caption(name, 18),
            ha="center",
            va="center",
            size=9,
            zorder=4,
            bbox={
                "boxstyle": "round,pad=0.4",
                "fc": "white",
                "ec": "0.3",
                "ls": "--" if is_hidden(name) else "-",
            },
        ).get_bbox_patch()
        for name, place in places.items()
    }
    detours = cycle([0.7, -0.7, 1.1, -1.1])  # around the boxes on the way, and apart from each other
    for (cause, effect), rule in arrows.items():
        colour = PREVENTS if rule.prevents else CAUSES
        (x0, y0), (x1, y1) = places[cause], places[effect]
        delay = wording.duration(rule.window[1] if rule.prevents else rule.delay.summary[1])
        label = f"{percent(rule.probability)}, {delay}" + " &" * (len(rule.cause) > 1)
        if cause == effect:
            axes.text(x0, y0 - 0.38, f"itself: {label}", color=colour, size=7, ha="center", va="center")
            continue
        span = np.array([(x1 - x0) * _COLUMN, (y0 - y1) * _ROW])
        bend = 0 if x1 - x0 == 1 else next(detours) / float(np.hypot(*span))
        style = {"arrowstyle": "-[, widthB=0.5, lengthB=0" if rule.prevents else "-|>", "color": colour}
        style |= {"ls": "--" if rule.when else "-", "connectionstyle": f"arc3,rad={bend}"}
        ends = {"patchA": boxes[cause], "patchB": boxes[effect], "lw": 0.6 + 1.6 * rule.probability}
        axes.annotate("", (x1, y1), (x0, y0), arrowprops=style | ends, zorder=2)
        along = 0.5 if y0 == y1 else 0.58
        aside = 2 * along * (1 - along) * bend
        x, y = (
            x0 + along * (x1 - x0) + aside * span[1] / _COLUMN,
            y0 + along * (y1 - y0) + aside * span[0] / _ROW,
        )
        paper = {"fc": "white", "ec": "none", "pad": 0.8}
        axes.text(x, y, label, color=colour, size=7, ha="center", va="center", bbox=paper, zorder=3)
    axes.set_title(_title("rules", len(shown), len(rules)), loc="left")
    key = "Probability and delay. Orange prevents; dashed holds only in a context; & needs its other causes."
    figure.supxlabel(key if rules else "", size=8, color="0.35")
    return figure


def histograms(found: Attribution, wording: Wording) -> "Figure":
    shown = range(min(len(found.rules), MAX_HISTOGRAMS))
    figure, plots = panels(max(len(shown), 1), columns=4, size=(3.2, 2.3))
    figure.set_dpi(120)
    figure.suptitle(_title("rules' delays", len(shown), len(found.rules)))
    plots[0].set_visible(bool(shown))
    for index in shown:
        _histogram(plots[index], found, index, wording)
    return figure


def _histogram(axes: "Axes", found: Attribution, index: int, wording: Wording) -> None:
    rule, timeline = found.rules[index], found.timeline
    first, last = reach(rule, timeline.clock)
    unit, size = wording.unit(rule.window[1])
    if rule.prevents:  # the gap that it leaves among all the effects that follow it
        own, rows = found.occasions[index], timeline.rows(rule.effect)
        edges = np.linspace(1, 2 * last + 1, 25).round().astype(np.int64)
        counts = np.diff([timeline.count(rows, own.stream, own.tick + edge, "left").sum() for edge in edges])
        bounds = edges / timeline.clock.rate
    else:
        margin = 0.05 * (last or timeline.clock.rate) * rule.delay.is_fixed
        span = timeline.clock.time(first - margin), timeline.clock.time(last + margin)
        counts, bounds = np.histogram(found.delays(index), 25, span)
    axes.stairs(counts, bounds / size, fill=True, color=PREVENTS if rule.prevents else CAUSES)
    for bound in rule.window:
        axes.axvline(bound / size, color="0.3", ls=":", lw=1)
    title = f"{listing(rule.cause)} {'prevents' if rule.prevents else '→'} {rule.effect}"
    axes.set_title(_caption(title, 38), size=9)
    axes.set(xlabel=f"delay ({unit})" if unit else "delay", ylabel="effects")
    axes.locator_params(nbins=5)


def _layout(arrows: Sequence[tuple[str, str]]) -> dict[str, tuple[int, float]]:
    """Each name's column and row. Where arrows, strongest first, would close a loop, they point back."""
    import networkx as nx

    forward: nx.DiGraph[str] = nx.DiGraph()
    for cause, effect in arrows:
        forward.add_nodes_from([cause, effect])
        if not nx.has_path(forward, effect, cause):
            forward.add_edge(cause, effect)
    depth = {
        name: column for column, names in enumerate(nx.topological_generations(forward)) for name in names
    }
    for name in (name for name in forward if forward.out_degree(name) and not forward.in_degree(name)):
        depth[name] = min(depth[effect] for effect in forward[name]) - 1
    whole = nx.Graph(arrows)
    places: dict[str, tuple[int, float]] = {}
    top = 0
    for names in nx.connected_components(whole):
        columns: list[list[str]] = [[] for _ in range(max(depth.values()) + 1)]
        for name in (name for name in depth if name in names):
            columns[depth[name]].append(name)
        height = max(map(len, columns))
        for column, members in enumerate(columns):
            near = {name: [places[other][1] for other in whole[name] if other in places] for name in members}
            members.sort(key=lambda name: sum(near[name]) / max(len(near[name]), 1))
            for row, name in enumerate(members):
                places[name] = column, top + (row + 0.5) * height / len(members) - 0.5
        top += height
    return places


def _caption(text: str, width: int) -> str:
    return "\n".join(map(literal, fill(text, width, max_lines=3, placeholder="…").split("\n")))


def _title(what: str, shown: int, total: int) -> str:
    if not total:
        return "No rules were found"
    return f"The {what}" if shown == total else f"The strongest {what}: {shown} of {total:,}"
