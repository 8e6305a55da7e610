"""The grader's side of the parent process and its forks, on Linux."""

import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from autograder.problem import Problem
from autograder.sandbox.launching import Settings, launch
from autograder.sandbox.replies import Reason
from autograder.sandbox.scratch import BLOCK

# RLIMIT_NPROC does not bind root, and counts all of an ordinary user's other processes.
_MOST_THREADS = 256


class Parent:
    """It is told the names of folders and the ids of forks, and nothing else."""

    def __init__(self, settings: Settings) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        self._gone = False
        with theirs:
            self._process = launch(
                "parent", settings, Path(settings.root), stdin=theirs, stdout=subprocess.DEVNULL, stderr=self._errors
            )

    def answers(self) -> bool:
        return not self._gone and self._process.poll() is None

    def fork(self, folder: Path, channel: socket.socket) -> int:
        if reply := self._ask(f"fork {folder.name}", [channel.fileno()]):
            return int(reply)
        self._errors.seek(0)
        last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise Problem(f"The sandbox stopped ({last_words or 'it was killed'}). Run the command again to finish.")

    def reap(self, pid: int) -> bool:
        return bool(self._ask(f"reap {pid}"))

    def interrupt(self) -> None:
        """Spare a thread that waits for the first fork the rest of the imports."""
        if not self._forked:
            self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        with self._lock:
            self._control.close()
        self._errors.close()

    _forked = False

    def _ask(self, request: str, descriptors: Sequence[int] = ()) -> bytes:
        with self._lock:
            self._gone, usable = True, not self._gone  # Stays so if Ctrl-C parts a request from its reply.
            reply = b""
            with suppress(OSError):
                if usable:
                    socket.send_fds(self._control, [request.encode()], descriptors)
                    reply = self._control.recv(64)
            self._gone, self._forked = not reply, True
            return reply


class Fork:
    """A worker that is charged for the time in which it computes or sleeps, but not for waiting for a core."""

    def __init__(self, parent: Parent, folder: Path) -> None:
        self._parent, self._folder = parent, folder
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._pid = parent.fork(folder, theirs)
        self.requests, self.replies = self._channel.makefile("wb"), self._channel.makefile("rb")
        self._computed = self._slept = 0.0

    def seconds(self) -> float:
        with suppress(OSError):
            self._computed = time.clock_gettime(~self._pid << 3 | 2)  # the id that clock_getcpuclockid(3) gives
        return self._computed + self._slept

    def inspect(self, pause: float) -> Reason | None:
        try:
            threads = os.listdir(f"/proc/{self._pid}/task")
            if len(threads) > _MOST_THREADS:
                return "memory"
            if self._state(str(self._pid)) == b"Z":
                return "died"
            if all(self._state(thread) != b"R" for thread in threads):
                self._slept += pause
            return "disk" if self._maps_closed_file() else None
        except OSError:
            return "died"

    def nameless_files(self) -> Iterator[int]:
        return (BLOCK + file.st_size for file in self._deleted_files())

    def kill(self) -> None:
        if self._parent.answers():  # Otherwise the kernel has killed it, and its id is free.
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)

    def reap(self) -> bool:
        self._channel.close()
        return self._parent.reap(self._pid)

    def _state(self, thread: str) -> bytes:
        try:
            return Path(f"/proc/{self._pid}/task/{thread}/stat").read_bytes().rpartition(b") ")[2][:1]
        except (FileNotFoundError, ProcessLookupError):
            return b""

    def _deleted_files(self) -> list[os.stat_result]:
        files = {}
        # A process that is ending refuses these questions.
        with suppress(OSError), os.scandir(f"/proc/{self._pid}/fd") as entries:
            for entry in entries:
                with suppress(OSError):
                    if (file := entry.stat()).st_nlink == 0:
                        files[file.st_ino] = file
        return list(files.values())

    def _maps_closed_file(self) -> bool:
        """A deleted file that only a mapping keeps alive cannot be measured. Python's mmap keeps its file open."""
        held = {file.st_ino for file in self._deleted_files()}
        lines = Path(f"/proc/{self._pid}/maps").read_bytes().splitlines()
        folder = os.fsencode(self._folder)
        mapped = {int(line.split()[4]) for line in lines if line.endswith(b"(deleted)") and folder in line}
        return bool(mapped - held - {file.st_ino for file in self._deleted_files()})
