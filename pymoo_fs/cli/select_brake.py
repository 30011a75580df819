"""Stopping long work at Ctrl-C or at a deadline, without losing what is done."""

import _thread
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Brake:
    """While `is_armed`, Ctrl-C raises `KeyboardInterrupt`. Otherwise a first one is only noted."""

    def __init__(self) -> None:
        self.is_armed, self.is_pressed, self._is_due = True, False, False

    @contextmanager
    def listening(self) -> Iterator[None]:
        previous = signal.signal(signal.SIGINT, self._handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)

    @contextmanager
    def armed(self, seconds: float | None) -> Iterator[None]:
        """Let Ctrl-C interrupt a block, and interrupt it anyway after so many seconds."""
        timer = threading.Timer(seconds or 0, self._expire)
        try:
            self.is_armed = True
            if seconds is not None:
                timer.start()
            yield
        finally:
            self.is_armed = False
            timer.cancel()
            if timer.is_alive():
                timer.join()

    def _expire(self) -> None:
        self._is_due = True
        _thread.interrupt_main()

    def _handle(self, *_: object) -> None:
        is_by_user, self._is_due = not self._is_due, False
        insists = is_by_user and self.is_pressed
        self.is_pressed |= is_by_user
        if self.is_armed or insists:
            raise KeyboardInterrupt
        if is_by_user:  # unbuffered, since the handler may have interrupted another write
            os.write(2, b"\nFinishing this step. Press Ctrl-C again to cut it short.\n")
