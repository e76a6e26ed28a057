"""A worker process: it takes requests on standard input and answers on standard output."""

import ctypes
import gc
import os
import pickle
import signal
import sys
from functools import lru_cache
from queue import SimpleQueue
from threading import Lock, Thread, main_thread
from time import monotonic, sleep
from traceback import walk_stack

from whyworlds import __version__
from whyworlds.batches.job import Chunk, Entry, Job, Overrun, Request, Rows
from whyworlds.core.errors import InputError, RunError
from whyworlds.loading.scenario import Scenario
from whyworlds.runs.simulation import Simulation

CACHED_CONDITIONS = 10_000
GLANCE = 0.05
"""The seconds between two looks at how long a run has taken."""
_PR_SET_PDEATHSIG = 1


class Worker:
    def __init__(self) -> None:
        # A model may print, or read its input, without touching the conversation.
        self._input, self._output = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._sending = Lock()
        self._requests: SimpleQueue[Request] = SimpleQueue()
        self._running: int | None = None
        self._scenario = lru_cache(CACHED_CONDITIONS)(self._validate)

    def serve(self) -> None:
        if sys.platform == "linux":  # die with the parent even inside a C call, where `_listen` cannot run
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        try:
            self._job: Job = pickle.load(self._input)
            Thread(target=self._listen, daemon=True).start()
            if self._job.version != __version__:
                raise RunError(f"It has whyworlds {__version__}, and this batch needs {self._job.version}.")
            self._job.kinds.register()
            self._scenario(0)
        except Exception as error:
            self._send(_described(error))
            os._exit(1)
        self._agents = {name: index for index, name in enumerate(self._job.agents)}
        Thread(target=self._keep_time, daemon=True).start()
        gc.freeze()  # each run leaves cycles to collect, and the modules need not be searched for them
        self._send(None)
        while True:
            self._send(self._work(self._requests.get()))

    def _work(self, request: Request) -> Chunk:
        started, job = monotonic(), self._job
        results: list[Entry] = []
        curves: list[Entry] = []
        errors = {}
        for run in request.runs:
            replication, condition = divmod(run, len(job.changes))
            scenario = self._scenario(condition)
            if request.announce:
                self._send(run)
            kept = len(curves)
            try:
                if run in request.failed:
                    raise RunError(request.failed[run])
                self._running = run
                simulation = Simulation(scenario, job.first_seed + replication)
                for time in job.times:
                    curves += self._entries(run, time, simulation.run(time))
                results += self._entries(run, 0, simulation.run())
            except (Exception, SystemExit) as error:
                errors[run] = _described(error)
                results += [(run, self._agents[name], 0, {}) for name in scenario.agents]
                del curves[kept:]
            self._running = None
            if monotonic() - started > request.seconds:
                break
        return Chunk(
            range(request.runs.start, run + 1),
            monotonic() - started,
            Rows.of(results),
            Rows.of(curves),
            errors,
        )

    def _entries(self, run: int, time: float, simulation: Simulation) -> list[Entry]:
        return [
            (run, self._agents[agent], time, {name: float(score) for name, score in scores.items()})
            for agent, scores in simulation.scores().items()
        ]

    def _validate(self, condition: int) -> Scenario:
        return Scenario.of("batch", self._job.base.change(self._job.changes[condition]))

    def _listen(self) -> None:
        try:
            while True:
                self._requests.put(pickle.load(self._input))
        finally:  # the parent has gone
            os._exit(0)

    def _keep_time(self) -> None:
        watched, spent, before = None, 0.0, monotonic()
        while spent < self._job.timeout:
            sleep(GLANCE)
            now, running = monotonic(), self._running
            if running is None or running != watched:
                watched, spent = running, 0
            elif not _importing():  # whichever run comes first would pay for that
                spent += min(now - before, 1)  # a longer gap may be Ctrl-Z
            before = now
        assert watched is not None
        self._send(Overrun(watched))
        os._exit(0)

    def _send(self, message: object) -> None:
        with self._sending:
            try:
                pickle.dump(message, self._output)
                self._output.flush()
            except OSError:  # the parent has gone
                os._exit(0)


def _importing() -> bool:
    frames = walk_stack(sys._current_frames()[main_thread().ident or 0])
    return any(frame.f_code.co_filename.startswith("<frozen importlib") for frame, _ in frames)


def _described(error: BaseException) -> str:
    text = str(error) if isinstance(error, InputError | RunError) else f"{type(error).__name__}: {error}"
    return text[:1000].encode(errors="backslashreplace").decode()
