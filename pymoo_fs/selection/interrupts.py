"""Ctrl-C without losing what is done."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Interrupts:
    """While `are_allowed`, Ctrl-C raises `KeyboardInterrupt`. Else a first one is only noted."""

    def __init__(self) -> None:
        self.are_allowed, self.happened = True, False

    @contextmanager
    def handled(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():  # no signal arrives here
            yield
            return
        previous = signal.signal(signal.SIGINT, self._handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        try:
            self.are_allowed = True
            yield
        finally:
            self.are_allowed = False

    def _handle(self, *_: object) -> None:
        insists, self.happened = self.happened, True
        if self.are_allowed or insists:
            raise KeyboardInterrupt
        # Unbuffered, since the handler may have interrupted another write.
        os.write(2, b"\nFinishing this step. Press Ctrl-C again to cut it short.\n")
