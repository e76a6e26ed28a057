"""Text in DejaVu Sans, which has Greek and accents and ships with matplotlib. All sizes are in pixels."""

import re
from bisect import bisect_right
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import pygame

from whyworlds.runs.display import printable
from whyworlds.viewer.palette import Colour

LONGEST = 400
"""No line has room for more characters than this."""
ABSENT = {"nowhere", "off", "false"}
"""Values that are drawn as nothing being there."""
SIGNS = {" -> ": " → ", " <- ": " ← ", " -| ": " ⊣ ", " <= ": " ≤ ", " >= ": " ≥ "}
_RAISED = str.maketrans("0123456789N", "⁰¹²³⁴⁵⁶⁷⁸⁹ᴺ")


@cache
def font(size: int, bold: bool) -> pygame.font.Font:
    spec = find_spec("matplotlib")  # importing it would take longer than opening the window
    assert spec is not None and spec.origin is not None
    pygame.font.init()
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return pygame.font.Font(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name, max(size, 1))


@lru_cache(maxsize=8192)
def width(text: str, size: int, bold: bool) -> int:
    return font(size, bold).size(printable(text[:LONGEST]))[0]


@lru_cache(maxsize=2048)
def picture(text: str, size: int, bold: bool, colour: Colour) -> pygame.Surface:
    shown = printable(text[:LONGEST]) if width(text, size, bold) else ""
    return font(size, bold).render(shown, True, colour)


@lru_cache(maxsize=4096)
def shortened(text: str, size: int, bold: bool, room: int) -> str:
    """Cut in the middle, because long names tend to differ at their ends."""

    def keeping(count: int) -> str:
        tail = count * 2 // 5
        return f"{text[: count - tail].rstrip()}…{text[len(text) - tail :].lstrip()}"

    if width(text, size, bold) <= room:
        return text
    counts = range(min(len(text), LONGEST))
    fitting = bisect_right(counts, room, key=lambda count: width(keeping(count), size, bold))
    return keeping(fitting - 1) if fitting else ""


@lru_cache(maxsize=1024)
def wrapped(text: str, size: int, bold: bool, room: int) -> tuple[str, ...]:
    lines = [""]
    for word in re.findall(r"[^ \n\t]+", text):
        joined = f"{lines[-1]} {word}".lstrip()
        if lines[-1] and width(joined, size, bold) > room:
            lines.append(word)
        else:
            lines[-1] = joined
    return tuple(lines)


@lru_cache(maxsize=4096)
def natural(name: str) -> list[str]:
    """A sort key that puts can2 before can10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def typeset(text: str) -> str:
    """A report's plain signs and powers, as they would be printed."""
    for plain, sign in SIGNS.items():
        text = text.replace(plain, sign)
    return re.sub(r"\^(\d+|N)\b", lambda power: power[1].translate(_RAISED), text)


def figure(value: float | str) -> str:
    """A value in as few characters as will do."""
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
