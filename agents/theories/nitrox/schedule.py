"""A trial as an observer sees it, in frames. Nothing here depends on the laws."""

import numpy as np

from whyworlds.agents.theories.nitrox.trial import Trial


class Schedule:
    """A period is a stretch in which the same cans stand: a frame with an explosion that needs a cause, a
    lull, or the future, which comes last. A can left standing in the frame that is still open has shown only
    that it outlasted the earlier ones.
    """

    def __init__(self, trial: Trial, frame_ticks: int, now: int) -> None:
        self.trial, self.frame_ticks = trial, frame_ticks
        closed = trial.elapsed(now) // frame_ticks
        ticks, self.tapped = trial.columns
        self.exploded = ticks >= 0
        self.untapped = self.exploded & ~self.tapped
        """The explosions that need a cause."""
        self.frame = np.where(self.exploded, ticks // frame_ticks, closed)
        """When each can exploded, which is also how many frames it is known to have outlasted."""
        self.gap = self.frame - self.frame[:, None]
        self.distances = np.where(self.exploded[:, None], trial.table.distances, np.inf)
        """[source of a wave, can]. A can that has not exploded is the source of none."""
        self.together = (self.gap == 0) & self.exploded & self.exploded[:, None]

        starts = sorted({0, closed, *self.frame.tolist(), *(self.frame[self.untapped] + 1).tolist()})
        self.starts = np.array(starts)
        """The first frame of each period."""
        self.at = (self.frame == self.starts[:, None]) & self.untapped
        """[period, can]: it needs a cause then."""
        self.outlasts = self.frame > self.starts[:, None]
        """[period, can]"""
        self.explosions, self.survivors = self.at.sum(axis=1), self.outlasts.sum(axis=1)

    def period(self, can: int) -> int:
        """The period in which a can exploded."""
        return int(self.starts.searchsorted(self.frame[can]))
