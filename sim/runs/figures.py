"""What every plot needs: a figure free of pyplot, colours that all can tell apart, and text kept as text."""

from base64 import b64encode
from io import BytesIO
from typing import TYPE_CHECKING

from whyworlds.runs.display import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
"""Okabe and Ito's colours, with grey for the yellow that white paper swallows."""
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
"""One fewer than the colours, so that a pair repeats only after 56 series."""
DPI = 200


def panels(
    count: int = 1, columns: int = 3, size: tuple[float, float] = (4.2, 3.2)
) -> tuple["Figure", list["Axes"]]:
    """A figure with `count` plots, each `size` inches. It opens no window and needs no closing."""
    from matplotlib.figure import Figure

    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), dpi=DPI, layout="constrained")
    plots = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    for axes in plots:
        axes.set_prop_cycle(color=PALETTE)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="0.92")
        axes.set_axisbelow(True)
    return figure, plots


def literal(text: object) -> str:
    """A user's text for a title, label or legend: Matplotlib would read $...$ as a formula."""
    return printable(str(text)).replace("$", r"\$")


def png(figure: "Figure") -> bytes:
    figure.savefig(image := BytesIO(), format="png")
    return image.getvalue()


def picture(figure: "Figure", caption: str) -> str:
    """As HTML, for a notebook."""
    width, image = figure.get_figwidth() * 100, b64encode(png(figure)).decode()
    return f'<img alt="{caption}" width="{width:.0f}" src="data:image/png;base64,{image}">'
