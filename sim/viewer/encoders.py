"""Picture files. Films are written a frame at a time, so a long one takes no more memory than a short."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, product
from math import dist
from pathlib import Path

import numpy as np
import pygame
from PIL import GifImagePlugin, Image

from whyworlds.core.errors import missing_extra
from whyworlds.viewer import palette

Frames = Iterable[pygame.Surface]
_H264 = (
    "-c:v libx264 -crf 18 -preset veryfast -pix_fmt yuv420p -movflags +faststart"
    " -vf scale=out_color_matrix=bt709 -colorspace bt709"  # or each player guesses, and the hues shift
)
_UNCHANGED = 255
"""The GIF's transparent colour, through which the frame before shows."""


def write_png(path: Path, surface: pygame.Surface) -> None:
    """pygame's own writer leaves half a file on a full disk, and says nothing."""
    Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB")).save(path)


def write_gif(path: Path, frames: Frames, fps: int) -> None:
    """Each frame holds only what has changed. One palette serves them all, so that nothing flickers."""
    colours, before = _colours(), None
    with path.open("wb") as file:
        for surface in frames:
            pixels = np.frombuffer(pygame.image.tobytes(surface, "RGBX"), np.uint32)
            pixels = pixels.reshape(surface.get_size()[::-1])
            changed = np.ones(pixels.shape, bool) if before is None else pixels != before
            (top, bottom), (left, right) = _extent(changed), _extent(changed.T)
            patch = np.ascontiguousarray(pixels[top:bottom, left:right])
            size = right - left, bottom - top
            image = Image.frombytes("RGB", size, patch.tobytes(), "raw", "RGBX")
            image = image.quantize(palette=colours, dither=Image.Dither.NONE)
            image.paste(_UNCHANGED, mask=Image.fromarray(~changed[top:bottom, left:right]))
            if before is None:
                file.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
            options = {"duration": 1000 // fps, "transparency": _UNCHANGED, "disposal": 1}
            file.writelines(GifImagePlugin.getdata(image, (left, top), **options))
            before = pixels
        file.write(b";")


def ffmpeg() -> str:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe
    except ImportError:
        raise missing_extra("video", "recording an MP4") from None
    return str(get_ffmpeg_exe())


def write_mp4(path: Path, frames: Frames, fps: int) -> None:
    """Runs ffmpeg itself, because imageio's writer does not say if the end of a file could not be written."""
    remaining = iter(frames)
    first = next(remaining)
    options = f"-v error -f rawvideo -pix_fmt rgb24 -s {first.width}x{first.height} -r {fps} -i - {_H264}"
    command = [ffmpeg(), *options.split(), str(path.resolve())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as encoder:
        assert encoder.stdin is not None
        with suppress(BrokenPipeError):  # it has given up, and says why below
            for surface in chain([first], remaining):
                encoder.stdin.write(pygame.image.tobytes(surface, "RGB"))
        complaint = encoder.communicate()[1].decode(errors="replace").strip()
    if encoder.returncode:
        raise OSError(complaint.partition("\n")[0] or f"ffmpeg stopped with status {encoder.returncode}")


def _extent(changed: np.ndarray) -> tuple[int, int]:
    """The rows that have changed, or one row if none has."""
    where = np.flatnonzero(changed.any(axis=1))
    return (int(where[0]), int(where[-1]) + 1) if len(where) else (0, 1)


def _colours() -> Image.Image:
    """Every tint of the window's own colours, and a coarse cube for any that a user's drawing adds."""
    hues = [*palette.SERIES, palette.YELLOW, palette.WOOD, palette.TRUTH, palette.HIDDEN]
    flat = [palette.WHITE, palette.PAPER, palette.RULE, palette.FAINT, palette.MUTED]
    shades = [palette.tint(palette.INK, step / 20) for step in range(2, 21)]
    shades += [palette.tint(hue, step / 12) for hue in hues for step in range(1, 13)]
    shades += [palette.mix(hue, palette.INK, step / 5) for hue in hues for step in range(1, 5)]
    shades += [(red, green, blue) for red, green, blue in product((0, 85, 170, 255), repeat=3)]
    # Pillow matches colours coarsely, so a near neighbour would take the place of a background.
    colours = flat + [shade for shade in shades if all(dist(shade, colour) > 12 for colour in flat)]
    image = Image.new("P", (1, 1))
    image.putpalette(list(chain(*colours, *[(0, 0, 0)] * (256 - len(colours)))))
    return image
