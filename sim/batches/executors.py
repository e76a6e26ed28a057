"""Where chunks of runs are done, and the loop that deals them out."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import Empty, SimpleQueue
from typing import Protocol

from whyworlds.batches.crew import Crew
from whyworlds.batches.job import Chunk, Job

CHUNK_SECONDS = 0.25
MOST_CHUNKS_A_SECOND = 100
"""On a large cluster chunks last longer, so that one process can still collect them."""

Done = Callable[[Callable[[], Chunk]], None]
"""Called from any thread, with a function that returns the chunk or raises."""


class Executor(Protocol):
    def slots(self) -> int:
        """How many chunks can be under way at this moment."""

    def submit(self, runs: range, seconds: float, done: Done) -> None:
        """Have `Crew.work` called with these runs."""

    def close(self) -> None:
        """Stop what is under way, and leave no process behind."""


class Local:
    def __init__(self, job: Job, workers: int | None) -> None:
        self._slots = workers or cores()
        self._crew, self._threads = Crew(job), ThreadPoolExecutor(self._slots)

    def slots(self) -> int:
        return self._slots

    def submit(self, runs: range, seconds: float, done: Done) -> None:
        future = self._threads.submit(self._crew.work, runs, seconds)
        future.add_done_callback(lambda _: done(future.result))

    def close(self) -> None:
        self._crew.dismiss()
        self._threads.shutdown(cancel_futures=True)


def cores() -> int:
    """Those that this process may use, which under SLURM are fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def execute(executor: Executor, wanted: Iterable[range]) -> Iterator[Chunk | None]:
    """Chunks as they finish, with None now and then while none does."""
    todo = deque(wanted)
    left, size, pending = sum(map(len, todo)), 1, 0
    finished: SimpleQueue[tuple[range, Callable[[], Chunk]]] = SimpleQueue()

    def done(runs: range, result: Callable[[], Chunk]) -> None:
        finished.put((runs, result))

    while left:
        slots = max(1, executor.slots())
        seconds = max(CHUNK_SECONDS, slots / MOST_CHUNKS_A_SECOND)
        while todo and pending < 3 * slots:  # enough to keep the workers busy while a file is written
            # Chunks shrink towards the end, so that the workers finish together.
            runs, share = todo.popleft(), max(1, min(size, left // (3 * slots)))
            if runs[share:]:
                todo.appendleft(runs[share:])
            executor.submit(runs[:share], 2 * seconds, partial(done, runs[:share]))
            pending += 1
        try:
            runs, result = finished.get(timeout=CHUNK_SECONDS)
        except Empty:
            yield None
            continue
        chunk = result()
        count = len(chunk.runs)
        if runs[count:]:
            todo.appendleft(runs[count:])
        left, pending = left - count, pending - 1
        size = int(min(8 * count, count * seconds / max(chunk.seconds, 1e-6)))
        yield chunk
