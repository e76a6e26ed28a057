"""A batch's figure: scores against a swept parameter, and learning curves with bands."""

from collections import defaultdict
from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from whyworlds.batches.design import cells
from whyworlds.batches.experiment import Experiment
from whyworlds.batches.summary import CONFIDENCE, Estimate
from whyworlds.batches.ticks import mark_names, mark_numbers
from whyworlds.core.errors import require_known
from whyworlds.loading.sweep import Interval, Plot
from whyworlds.runs.figures import MARKERS, PALETTE, literal, panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_SCORES = 12
MOST_SERIES = 16
"""Beyond this, the conditions are shown as bare points."""

Panel = tuple[Plot, list[Estimate]]


class Plots:
    def __init__(self, experiment: Experiment) -> None:
        """Refuses plots of what the experiment does not have."""
        design = experiment.design
        self._experiment, self._sweep = experiment, design.sweep
        named = ["condition"] if self._sweep.conditions else []
        self._factors = [*named, *design.grid, "agent"]
        """What tells two series apart. A sampled path does not: each draw is a point of one cloud."""
        numbers = [path for path in [*design.grid, *self._sweep.sample] if _numeric(experiment.columns[path])]
        self._against = next(
            (each for each in [*numbers, *named, *design.grid] if len({*experiment.columns[each]}) > 1),
            "agent",
        )
        for index, plot in enumerate(self._sweep.plots):
            with design.scenario.source.blame("sweep", "plots", index):
                if plot.against:
                    known = [*experiment.columns, "agent", *["time"] * bool(design.times)]
                    require_known(plot.against, known, "axis", "against")
                for key in plot.where:
                    require_known(key, [*experiment.columns, "agent"], "column", "where", key)

    def asked(self, summary: Sequence[Estimate], curves: Sequence[Estimate]) -> list[Panel]:
        """The sweep's own plots, less those that would be empty."""
        return self._filled(self._sweep.plots, summary, curves)

    def figure(self, summary: Sequence[Estimate], curves: Sequence[Estimate]) -> "Figure | None":
        """None, if there is no score to show."""
        chosen = self.asked(summary, curves)
        if not chosen:
            plots = [Plot(score=[score], against="time") for score in varied(curves)[:MOST_SCORES]]
            if self._against != "agent" or not plots:
                plots = [Plot(score=[score]) for score in varied(summary)[:MOST_SCORES]] + plots
            chosen = self._filled(plots, summary, curves)
        if not chosen:
            return None
        figure, all_axes = panels(len(chosen), columns=2 if len(chosen) == 4 else 3, size=(4.6, 3.6))
        styles: dict[str, int] = {}
        drawn = [self._draw(axes, *pair, styles) for axes, pair in zip(all_axes, chosen, strict=True)]
        _add_legend(figure, drawn)
        scenario = self._experiment.design.scenario
        width = 58 * min(len(chosen), 2)
        figure.suptitle(fill(literal(scenario.outline.title or scenario.name), width), fontsize="medium")
        counts = [point.n for _, points in chosen for point in points]
        runs = " to ".join(f"{n:,}" for n in sorted({min(counts), max(counts)}))
        if runs != "1":
            note = f"Means of {runs} runs, with {CONFIDENCE:.0%} confidence intervals"
            figure.supxlabel(note, fontsize="small", color="0.35")
        return figure

    def _filled(
        self, plots: list[Plot], summary: Sequence[Estimate], curves: Sequence[Estimate]
    ) -> list[Panel]:
        return [
            (plot, points)
            for plot in plots
            if (points := self._chosen(plot, curves if plot.against == "time" else summary))
        ]

    def _chosen(self, plot: Plot, estimates: Sequence[Estimate]) -> list[Estimate]:
        wanted = {
            key: [*values, *cells([{key: value} for value in values], key)]
            for key, values in plot.where.items()
        }
        points = [
            point
            for point in estimates
            if point.score in plot.score and all(point.where[key] in wanted[key] for key in wanted)
            if point.where[plot.against or self._against] is not None
        ]
        return sorted(points, key=lambda point: plot.score.index(point.score))

    def _draw(
        self, axes: "Axes", plot: Plot, points: list[Estimate], styles: dict[str, int]
    ) -> dict[str, Any]:
        """Returns the legend's entries. A series has the same style in every panel."""
        against = plot.against or self._against
        places = list(dict.fromkeys(point.where[against] for point in points))
        series = self._series(points, against, plot)
        entries = {}
        for index, (label, members) in enumerate(series.items()):
            style = styles.setdefault(label, len(styles)) if label else 0
            colour, marker = PALETTE[style % len(PALETTE)], MARKERS[style % len(MARKERS)]
            if _numeric(places):
                members.sort(key=lambda point: point.where[against])
                x = np.array([point.where[against] for point in members])
            else:
                shift = (index - (len(series) - 1) / 2) * 0.8 / len(series)
                x = np.array([places.index(point.where[against]) + shift for point in members])
            y, margin = np.array([(point.mean, point.margin or 0) for point in members]).T
            handle: Any
            if len({*x}) < len(x) or (self._sweep.sample and against != "time"):
                handle = axes.errorbar(
                    x, y, margin, fmt=marker, color=colour, ms=3, elinewidth=0.5, alpha=0.7
                )
            elif _numeric(places):
                marked = marker if len(x) <= 25 else ""
                (handle,) = axes.plot(x, y, color=colour, marker=marked, ms=4, lw=1.5)
                axes.fill_between(x, y - margin, y + margin, color=colour, alpha=0.18, lw=0)
            elif plot.log:  # a bar would have no zero to stand on
                handle = axes.errorbar(x, y, margin, fmt=marker, color=colour, ms=6, elinewidth=1)
                axes.set_xlim(-0.5, len(places) - 0.5)
            else:
                handle = axes.bar(x, y, 0.74 / len(series), color=colour)
                axes.errorbar(x, y, margin, fmt="none", color="0.2", elinewidth=1)
            entries[label] = handle
        self._label_axes(axes, plot, against, places)
        return entries if any(entries) else {}

    def _series(self, points: list[Estimate], against: str, plot: Plot) -> dict[str, list[Estimate]]:
        # Where a path that the named conditions set is the axis, their names add nothing.
        implied = against in self._experiment.columns and against not in [*self._factors, *self._sweep.sample]
        names = {(point.where.get("condition"), point.where[against]) for point in points}
        implied &= len(names) == len({place for _, place in names})
        factors = [
            factor
            for factor in self._factors
            if factor != against and not (implied and factor == "condition")
            if len({point.where[factor] for point in points}) > 1
            or (factor == "agent" and len(self._experiment.agents) > 1 and len(plot.score) == 1)
        ]
        while True:
            series = defaultdict(list)
            for point in points:
                parts = [self._level(factor, point.where[factor]) for factor in factors]
                series[", ".join(parts + [self._name(point.score)] * (len(plot.score) > 1))].append(point)
            if len(series) <= MOST_SERIES or not factors:
                return series
            del factors[0]

    def _label_axes(self, axes: "Axes", plot: Plot, against: str, places: list[Any]) -> None:
        if _numeric(places):
            ranges = {"time": self._sweep.curves, **self._sweep.grid, **self._sweep.sample}
            mark_numbers(
                axes, places, axis.log if isinstance(axis := ranges.get(against), Interval) else None
            )
        else:
            mark_names(axes, [self._name(shown(place)) for place in places])
        if plot.log:
            axes.set_yscale("log")
        if plot.limits:
            low, high = plot.limits
            room = 0 if plot.log else 0.03 * (high - low)  # for a marker that stands on a limit
            axes.set_ylim(low - room * (not axes.patches), high + room)
        if against not in ("condition", "agent") or against in self._sweep.labels:
            axes.set_xlabel(self._name(against))
        axes.set_ylabel(fill(literal(plot.label) or ", ".join(map(self._name, plot.score)), 36))
        axes.set_title(fill(literal(plot.title), 48), fontsize="medium")

    def _level(self, factor: str, value: Any) -> str:
        if factor in ("agent", "condition"):
            return self._name(value)
        return f"{self._name(factor)} = {self._name(shown(value))}"

    def _name(self, key: str) -> str:
        return literal(self._sweep.labels.get(key, key))


def varied(summary: Sequence[Estimate]) -> list[str]:
    """The scores that differ, or all if none does. Those that compare the most agents come first."""
    seen: dict[str, set[float]] = defaultdict(set)
    holders: dict[str, set[object]] = defaultdict(set)
    for point in summary:
        seen[point.score] |= {point.mean, point.mean + (point.sd or 0)}
        holders[point.score].add(point.where["agent"])
    scores = [score for score in seen if len(seen[score]) > 1] or seen
    return sorted(scores, key=lambda score: (-len(holders[score]), score))


def shown(value: Any) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)
    return text if len(text) <= 48 else f"{text[:45]}..."


def _add_legend(figure: "Figure", drawn: list[dict[str, Any]]) -> None:
    """One for the figure, beside the panels, where it can hide no data."""
    entries = {label: handle for each in drawn for label, handle in each.items() if label}
    if entries:
        labels = [fill(label, 28) for label in entries]
        legend = figure.legend(
            entries.values(), labels, loc="outside right center", frameon=False, fontsize="small"
        )
        figure.set_figwidth(figure.get_figwidth() + legend.get_window_extent().width / figure.dpi)


def _numeric(values: Sequence[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)
