"""Runs functions in child processes, where a crash or a hang costs one file and not the program."""

import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from threading import Lock, Semaphore
from typing import Any, TypeVar

from grab_shared.errors import DecoderCrashError

Result = TypeVar("Result")
GENTLENESS = 5  # with much more, a busy machine would starve a child until it was taken to have hung


class Sandbox:
    """A pool of children, started as they are needed and then reused. Many threads may call it."""

    def __init__(self, size: int, gentle: bool = False) -> None:
        """`gentle` children give way to other processes."""
        self.gentle = gentle
        self.slots = Semaphore(size)
        self.lock = Lock()
        self.children: set[_Child] = set()
        self.idle: list[_Child] = []
        self.closed = False

    def call(self, function: Callable[[], Result], timeout: float) -> Result:
        (result,) = self._run(function, False, timeout)
        return result  # type: ignore[no-any-return]

    def stream(self, function: Callable[[], Iterator[Result]], timeout: float) -> Generator[Result]:
        """What a generator yields, as it comes. The timeout is for each item."""
        return self._run(function, True, timeout)

    def close(self) -> None:
        """Kill the children. Calls in progress raise `DecoderCrashError`."""
        with self.lock:
            self.closed = True
            for child in self.children:
                child.kill()

    def _run(self, function: Callable[[], object], is_generator: bool, timeout: float) -> Generator[Any]:
        with self.slots:
            child = self._take_child()
            finished = False
            try:
                with suppress(OSError):  # it is dead, and `receive` will say how
                    child.connection.send((function, is_generator))
                while not finished:
                    finished, value = child.receive(timeout)
                    if not finished:
                        yield value
                    elif value:
                        raise value
            finally:
                self._put_back(child, reusable=finished)

    def _take_child(self) -> "_Child":
        with self.lock:
            if self.closed:
                raise DecoderCrashError("GRAB is shutting down.")
            while self.idle:
                if (child := self.idle.pop()).process.poll() is None:
                    return child
                self.children.remove(child)
            self.children.add(child := _Child())
            if self.gentle:
                os.setpriority(os.PRIO_PROCESS, child.process.pid, min(os.nice(0) + GENTLENESS, 19))
            return child

    def _put_back(self, child: "_Child", reusable: bool) -> None:
        with self.lock:
            if reusable:
                self.idle.append(child)
            else:
                child.kill()
                self.children.remove(child)


class _Child:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        # Not multiprocessing's Process: a fork is unsafe beside threads, and a spawned child would get
        # the terminal's Ctrl-C. This one has a session of its own, and ends when its pipe closes.
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )

    def receive(self, timeout: float) -> tuple[bool, Any]:
        """False and the next item, or True and the exception that ended the function, if any."""
        try:
            if not self.connection.poll(timeout):
                raise DecoderCrashError(f"The decoder made no progress for {timeout:.0f} seconds.")
            return self.connection.recv()  # type: ignore[no-any-return]
        except (EOFError, OSError):
            code = self.process.wait()
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            raise DecoderCrashError(f"The decoder crashed ({cause}).") from None

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def _serve(connection: Connection) -> None:
    while True:
        function, is_generator = connection.recv()
        try:
            for item in function() if is_generator else [function()]:
                connection.send((False, item))
        except Exception as error:
            error.add_note(traceback.format_exc())
            connection.send((True, error))
        else:
            connection.send((True, None))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
