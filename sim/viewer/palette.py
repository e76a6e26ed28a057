"""Greys, and the Okabe-Ito hues, which stay apart under the common kinds of colour blindness."""

from functools import lru_cache

Colour = tuple[int, int, int]

WHITE = (255, 255, 255)
PAPER = (243, 242, 238)
RULE = (223, 222, 217)
FAINT = (168, 170, 174)
MUTED = (101, 106, 115)
INK = (32, 37, 46)

BLUE = (0, 114, 178)
ORANGE = (230, 159, 0)
GREEN = (0, 158, 115)
PURPLE = (204, 121, 167)
SKY = (86, 180, 233)
RED = (213, 94, 0)
YELLOW = (240, 228, 66)
WOOD = (222, 203, 170)

SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED)

# One meaning for each colour, everywhere. Each also has a shape or a word of its own.
BELIEF = BLUE
FORCED = RED
TRUTH = (0, 128, 94)
HIDDEN = (168, 82, 131)


def series(index: int) -> Colour:
    return SERIES[index % len(SERIES)]


@lru_cache(maxsize=1024)
def mix(start: Colour, end: Colour, share: float) -> Colour:
    """The colour that lies `share` of the way from `start` to `end`."""
    share = min(max(share, 0), 1)
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def tint(colour: Colour, strength: float = 0.14) -> Colour:
    return mix(WHITE, colour, strength)
