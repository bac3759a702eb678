"""Runs jobs on this machine, one worker process for each core."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from autograder.grading.job import Job, Outcome, Rules
from autograder.sandbox.launcher import ONE_THREAD


class Pending(Protocol):
    def result(self) -> list[Outcome]: ...


class Pool(Protocol):
    def submit(self, job: Job) -> Pending: ...

    def close(self) -> None: ...


class Worker:
    """One worker process. After a fault it is replaced, and the job is tried once more."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._process: subprocess.Popen | None = None
        self._closed = False

    def grade(self, job: Job) -> list[Outcome]:
        for _ in range(2):
            outcomes = self._try(job)
            if not any(outcome.fault for outcome in outcomes):
                break
            self._stop()
        return outcomes

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _try(self, job: Job) -> list[Outcome]:
        try:
            reply = self._exchange(job)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return [Outcome.of_fault("a worker process stopped unexpectedly")]
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _exchange(self, job: Job) -> list[Outcome] | Exception:
        if self._closed:
            raise EOFError
        process, messages = self._process, [job] if self._process else [self._rules, job]
        if process is None:
            process = self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.grading.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | ONE_THREAD,
                # Ctrl-C is for the main process, which ends the workers itself.
                start_new_session=True,
            )
        assert process.stdin and process.stdout
        for message in messages:
            pickle.dump(message, process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with contextlib.suppress(OSError), process:
                pass


class LocalPool:
    """Each thread only waits for its own worker, which starts when it first has a job."""

    def __init__(self, rules: Rules, jobs: int | None) -> None:
        self._rules = rules
        self._workers: dict[int, Worker] = {}
        self._threads = ThreadPoolExecutor(jobs or _usable_cores())

    def submit(self, job: Job) -> Future[list[Outcome]]:
        return self._threads.submit(self.grade, job)

    def grade(self, job: Job) -> list[Outcome]:
        """Grade in the calling thread's worker."""
        return self._workers.setdefault(threading.get_ident(), Worker(self._rules)).grade(job)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers.values()):
            worker.close()


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
