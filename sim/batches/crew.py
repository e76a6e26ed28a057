"""Starts worker processes, and replaces those that hang or die."""

import os
import pickle
import signal
import sys
from collections import Counter
from contextlib import suppress
from subprocess import PIPE, Popen
from threading import Lock, Timer
from typing import Any

from whyworlds.batches.job import Chunk, Job, Overrun, Request
from whyworlds.core.errors import RunError

DEATHS = 2
"""One death may be another's doing. A run under which this many workers die is the cause."""
FALSE_STARTS = 3
GRACE = 5
"""A worker times its own runs. If it is silent this many seconds longer, it is stuck in a C call."""

# A fresh interpreter needs no fork, and no main guard in the caller. Ctrl-C is for the parent to handle.
_START = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from whyworlds.batches.worker import Worker; Worker().serve()"
)
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class _Died(Exception):
    pass


class _Process:
    def __init__(self) -> None:
        environment = {**_ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        command = [sys.executable, "-u", "-P", "-c", _START]
        self.popen = Popen(command, stdin=PIPE, stdout=PIPE, env=environment)
        self.briefed = False
        self.stuck = False
        self.announced: int | None = None

    def ask(self, message: Job | Request, patience: float | None = None) -> Any:
        assert self.popen.stdin and self.popen.stdout
        timer = Timer(patience or 0, self._give_up)
        timer.daemon = True
        if patience:
            timer.start()
        self.announced = None
        try:
            pickle.dump(message, self.popen.stdin)
            self.popen.stdin.flush()
            while isinstance(answer := pickle.load(self.popen.stdout), int):
                self.announced = answer
        except (OSError, EOFError, pickle.UnpicklingError):
            raise _Died from None
        finally:
            timer.cancel()
        return answer

    def end(self) -> str:
        """How it ended."""
        self.popen.kill()
        with suppress(OSError), self.popen:  # closes the pipes
            pass
        code = self.popen.wait()
        return f"exit code {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"

    def _give_up(self) -> None:
        self.stuck = True
        self.popen.kill()


class Crew:
    """One worker for each thread that is in `work`. Each is kept for the next call."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._lock = Lock()
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._dismissed = False

    def work(self, runs: range, seconds: float) -> Chunk:
        """Do at least the first of these runs, and as many more as `seconds` allow."""
        overran = f"The run overran its time limit of {self._job.timeout:g} s."
        failed: dict[int, str] = {}
        deaths: Counter[int | None] = Counter()
        while True:
            process = self._hire()
            request = Request(runs, seconds, failed, announce=bool(deaths) or len(runs) == 1)
            try:
                answer = process.ask(request, patience=seconds + self._job.timeout + GRACE)
            except _Died:
                ending, run = self._fire(process), process.announced
                deaths[run] += 1
                if run is None and deaths[run] > FALSE_STARTS:
                    raise RunError(f"Workers keep dying between runs ({ending}).") from None
                if run is not None and (process.stuck or deaths[run] >= DEATHS):
                    failed[run] = overran if process.stuck else f"The run killed its worker ({ending})."
                continue
            if isinstance(answer, Chunk):
                self._rest(process)
                return answer
            assert isinstance(answer, Overrun)
            self._fire(process)
            failed[answer.run] = overran

    def dismiss(self) -> None:
        """End every worker. Calls of `work` raise `RunError`, once theirs is gone."""
        with self._lock:
            self._dismissed = True
            for process in self._busy:
                process.popen.kill()
        self.trim()

    def trim(self) -> None:
        """End the workers that have nothing to do."""
        with self._lock:
            while self._idle:
                self._idle.pop().end()

    def _hire(self) -> _Process:
        for _ in range(FALSE_STARTS):
            with self._lock:
                if self._dismissed:
                    raise RunError("The batch was stopped.")
                try:
                    process = self._idle.pop() if self._idle else _Process()
                except OSError as error:
                    raise RunError(f"A worker could not start ({error.strerror}). Use fewer.") from None
                self._busy.add(process)
            try:
                complaint = None if process.briefed else process.ask(self._job)
            except _Died:
                complaint = f"It ended with {self._fire(process)}."
                continue
            if complaint:
                self._fire(process)
                break
            process.briefed = True
            return process
        raise RunError(f"A worker could not start. {complaint}")

    def _fire(self, process: _Process) -> str:
        with self._lock:
            self._busy.remove(process)
        return process.end()

    def _rest(self, process: _Process) -> None:
        with self._lock:
            self._busy.remove(process)
            self._idle.append(process)
        if self._dismissed:
            self.trim()
