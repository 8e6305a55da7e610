"""A fresh, unconfined interpreter for each session, where there is no fork: on macOS and Windows."""

import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from autograder.sandbox.launching import Settings, launch
from autograder.sandbox.replies import Reason


class Spawned:
    """A worker that is charged by the wall clock."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        pipe = subprocess.PIPE
        self._process = launch("worker", settings, folder, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self._process.stdin and self._process.stdout
        self.requests, self.replies = self._process.stdin, self._process.stdout

    def seconds(self) -> float:
        return time.monotonic()

    def inspect(self, pause: float) -> Reason | None:
        return None

    def nameless_files(self) -> Iterable[int]:
        return ()

    def kill(self) -> None:
        self._process.kill()

    def reap(self) -> bool:
        self._process.wait()
        return True
