"""Runs the player on a thread of its own, so that the window answers however long an agent thinks."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from time import perf_counter

from whyworlds.viewer.player import Player

Order = Callable[[], object]


class Worker:
    """A job moves the simulation and then reads beliefs. The worlds may be drawn only while `still`."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.still = True
        self._orders: deque[tuple[str, Order]] = deque()
        self._thread = ThreadPoolExecutor(1, "whyworlds")
        self._job: Future[None] | None = None
        self._began = 0.0
        self._stale = True

    @property
    def obeyed(self) -> bool:
        """Whether every order has been carried out."""
        return self.still and not self._orders

    @property
    def busy_for(self) -> float:
        return perf_counter() - self._began if self._job else 0

    def order(self, order: Order, topic: str = "") -> None:
        """Of orders on one topic in a row, as a drag gives, only the last need be carried out."""
        if topic and self._orders and self._orders[-1][0] == topic:
            self._orders.pop()
        self._orders.append((topic, order))

    def collect(self) -> None:
        """Take in what has been done, and raise what went wrong."""
        if self._job and self._job.done():
            job, self._job = self._job, None
            job.result()
        self.player.session.collect()

    def drive(self, seconds: float) -> None:
        """Start the next job, now that this much time has passed."""
        if self._job:
            if self.still:
                self.player.coast(seconds)
        elif self._orders:
            self._start(self._orders.popleft()[1])
        elif self.player.moving:
            self._start(partial(self.player.play, seconds))
        elif self._stale:
            self._stale = False
            self._job, self._began = self._thread.submit(self.player.session.think, True), perf_counter()

    def close(self) -> None:
        self.player.interrupted = True
        self._thread.shutdown()
        self.player.interrupted = False

    def _start(self, order: Order) -> None:
        self.still, self._stale = False, True
        self._job, self._began = self._thread.submit(self._carry_out, order), perf_counter()

    def _carry_out(self, order: Order) -> None:
        try:
            order()
        finally:
            self.still = True
        self.player.session.think(eagerly=False, lull=self.player.lull)
