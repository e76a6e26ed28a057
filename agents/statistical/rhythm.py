"""Regularities of the clock, which would otherwise pass for rules: a cycle, and a grid of rounded times."""

from collections.abc import Sequence

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, Ints, sample, surprise

_BINS, _PADDING = 4096, 8
_MOST_TYPES = 16
_LEAST_CYCLES = 4
_GRIDS = (86_400, 3600, 900, 300, 60, *(10.0**power for power in range(2, -7, -1)))


def period(ticks: Sequence[Ints]) -> float | None:
    """The length in ticks of a cycle that these types of event follow, unless one of them keeps that time."""
    common = sorted(ticks, key=len, reverse=True)[:_MOST_TYPES]
    start = min(int(each.min()) for each in common)
    width = (max(int(each.max()) for each in common) - start + 1) / _BINS
    counts = np.array(
        [np.bincount(((each - start) / width).astype(int), minlength=_BINS + 1) for each in common]
    )
    power = abs(np.fft.rfft(counts - counts.mean(axis=1, keepdims=True), _BINS * _PADDING))[:, :-1] ** 2
    # Bursts raise whole bands of the spectrum, so a frequency is measured against its band.
    bands = power.reshape(len(common), -1, 32 * _PADDING)
    level = np.median(bands[..., ::_PADDING], axis=2, keepdims=True) / np.log(2)
    peaks = surprise(len(common), (bands / (level + TINY)).sum(axis=0).ravel()) * -1
    peaks[: _LEAST_CYCLES * _PADDING] = 0
    if peaks[best := int(peaks.argmax())] < 15:
        return None
    harmonic = next((n for n in (4, 3, 2) if peaks[round(best / n)] > 8), 1)
    length = harmonic * width * _BINS * _PADDING / best
    for each in ticks:
        if len(each) > _LEAST_CYCLES and np.median(abs(np.diff(each) / length - 1)) < 0.01:
            return None
    return length


def grid(ticks: Sequence[Ints], step: int, rate: float) -> int | None:
    """A round number of ticks, coarser than `step`, to which most but not all times have been rounded."""
    some = [each[sample(len(each), 200)] for each in ticks if len(each) >= 5 and not _regular(each)]
    if len(some) < 2:
        return None
    for size in sorted((round(length * rate) for length in _GRIDS), reverse=True):
        if 10 * step <= size < 2**62:
            # An end is often given as the last instant before the next mark.
            shares = np.array([((each + step) % size <= step).mean() for each in some])
            if (shares > 0.6).mean() >= 0.8 and shares.min() < 1:
                return int(size)
    return None


def beat(gaps: Floats) -> tuple[float, float] | None:
    """If events with these gaps keep time and miss no beat: their period, and their jitter about it."""
    if len(gaps) < 10 or not (length := float(np.median(gaps))):
        return None
    errors = abs(gaps - length)
    return (length, 1.05 * float(np.median(errors))) if (errors < 0.1 * length).mean() > 0.9 else None


def _regular(ticks: Ints) -> bool:
    gaps = np.diff(ticks[:200])
    return bool((gaps == np.median(gaps)).mean() > 0.5)
