"""Chunks on a Dask cluster. Each Dask thread minds a worker of ours, so no run can take Dask's down."""

import pickle
import sys
from contextlib import suppress
from functools import partial
from math import inf
from threading import Lock, Timer
from time import monotonic
from typing import Any

from whyworlds.batches.crew import Crew
from whyworlds.batches.executors import Done
from whyworlds.batches.job import Chunk, Job
from whyworlds.core.errors import InputError, RunError, missing_extra

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 2
IDLE_SECONDS = 5
"""A batch that was killed cannot dismiss its workers, so they go after this long without work."""


class Cluster:
    def __init__(self, job: Job, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise missing_extra("cluster", "--scheduler") from None
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers there ({error})",
                "Give the address that `dask scheduler` prints, as in tcp://10.0.0.1:8786.",
                where=f"--scheduler {address}",
            ) from None
        self._token = job.token
        # A task and not scattered data, which would be lost with the worker that held it.
        self._job = self._client.submit(bytes, pickle.dumps(job), key=f"whyworlds-job-{job.token}")
        self._futures: set[Any] = set()
        self._slots, self._counted = 0, -inf
        if not self.slots():
            print("The cluster has no workers yet. The batch starts when one joins.", file=sys.stderr)

    def slots(self) -> int:
        if monotonic() - self._counted > RECOUNT_SECONDS:
            self._slots = _answer(lambda: sum(self._client.nthreads().values()))
            self._counted = monotonic()
        return self._slots

    def submit(self, runs: range, seconds: float, done: Done) -> None:
        arguments = self._token, self._job, runs, seconds
        future = _answer(lambda: self._client.submit(_work, *arguments, pure=False))
        self._futures.add(future)  # Dask drops a task whose future nobody holds
        future.add_done_callback(lambda _: done(partial(self._collect, future)))

    def close(self) -> None:
        with suppress(RunError):
            _answer(lambda: self._client.cancel(list(self._futures)))
            _answer(lambda: self._client.run(_dismiss, self._token, on_error="ignore"))
        self._client.close()

    def _collect(self, future: Any) -> Chunk:
        self._futures.remove(future)
        chunk: Chunk = _answer(future.result)
        return chunk


def _answer(question: Any) -> Any:
    try:
        return question()
    except RunError:
        raise
    except Exception as error:  # Dask has many ways to say that a connection or a task is lost
        raise RunError(f"The Dask cluster failed ({type(error).__name__}: {error}).") from error


# The rest runs in Dask's workers.

_crews: dict[str, Crew] = {}
_timers: dict[str, Timer] = {}
_dismissed: set[str] = set()
_lock = Lock()


def _work(token: str, job: bytes, runs: range, seconds: float) -> Chunk:
    with _lock:
        if token in _dismissed:
            raise RunError("The batch was stopped.")
        if token not in _crews:
            _crews[token] = Crew(pickle.loads(job))
        crew = _crews[token]
    try:
        return crew.work(runs, seconds)
    finally:
        with _lock:
            if token in _timers:
                _timers.pop(token).cancel()
            if token in _crews:
                timer = _timers[token] = Timer(IDLE_SECONDS, crew.trim)
                timer.daemon = True
                timer.start()


def _dismiss(token: str) -> None:
    with _lock:
        _dismissed.add(token)
        crew = _crews.pop(token, None)
        if token in _timers:
            _timers.pop(token).cancel()
    if crew:
        crew.dismiss()
