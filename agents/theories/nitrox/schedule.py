"""Trials as an observer sees them, in frames. Nothing here depends on the laws, so it is worked out once."""

from collections.abc import Sequence

import numpy as np

from whyworlds.agents.theories.nitrox.trial import Trial


class Schedule:
    """Several small trials can be taken in at once, as cans that are out of each other's reach.

    A period is a stretch of one trial in which the same cans stand: a frame with an explosion that needs a
    cause, a lull, or the future, which comes last. A can left standing in the frame that is still open has
    shown only that it outlasted the earlier ones.
    """

    def __init__(self, trials: Sequence[Trial], frame_ticks: int, now: int) -> None:
        self.trials, self.frame_ticks = trials, frame_ticks
        sizes = [len(trial.table.names) for trial in trials]
        closed = np.array([trial.elapsed(now) // frame_ticks for trial in trials])
        ticks, self.tapped = (np.concatenate(c) for c in zip(*(t.columns for t in trials), strict=True))
        self.trial = np.repeat(np.arange(len(trials)), sizes)
        self.first_cans = np.cumsum([0, *sizes[:-1]])
        self.largest = max(sizes)
        self.exploded = ticks >= 0
        self.untapped = self.exploded & ~self.tapped
        """The explosions that need a cause."""
        self.frame = np.where(self.exploded, ticks // frame_ticks, closed[self.trial])
        """When each can exploded, which is also how many frames it is known to have outlasted."""
        self.gap = self.frame - self.frame[:, None]
        self.distances = np.full(self.gap.shape, np.inf)
        """[source of a wave, can]. A can that has not exploded is the source of none."""
        starts = []
        for index, (trial, first) in enumerate(zip(trials, self.first_cans.tolist(), strict=True)):
            cans = slice(first, first + sizes[index])
            self.distances[cans, cans] = trial.table.distances
            frames = self.frame[cans]
            starts.append(sorted({0, closed[index], *frames, *(frames[self.untapped[cans]] + 1)}))
        self.distances[~self.exploded] = np.inf

        self.starts = np.concatenate(starts)
        """The first frame of each period."""
        self.widths = np.concatenate([np.diff(each, append=np.inf) for each in starts])
        self.period_trial = np.repeat(np.arange(len(trials)), [len(each) for each in starts])
        self.first_periods = np.searchsorted(self.period_trial, np.arange(len(trials)))
        present = self.trial == self.period_trial[:, None]
        self.at = present & (self.frame == self.starts[:, None]) & self.untapped
        """[period, can]: it needs a cause then."""
        self.outlasts = present & (self.frame > self.starts[:, None])
        """[period, can]"""
        self.explosions, self.survivors = self.at.sum(axis=1), self.outlasts.sum(axis=1)
        self.other_periods = (self.period_trial == self.period_trial[:, None]) & ~np.eye(
            len(self.starts), dtype=bool
        )

    def period(self, can: int) -> int:
        """The period in which a can exploded."""
        own = self.period_trial == self.trial[can]
        return int((own & (self.starts == self.frame[can])).argmax())
