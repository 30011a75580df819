"""Ctrl-C and SIGTERM without losing what is done."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Interrupts:
    """While `are_allowed`, either raises `KeyboardInterrupt`. Else a first one is only noted.

    Attributes:
        received: The signal that came, if any.
    """

    def __init__(self) -> None:
        self.are_allowed = True
        self.received: int | None = None

    @contextmanager
    def handled(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():  # no signal arrives here
            yield
            return
        previous = {
            kind: signal.signal(kind, self._handle) for kind in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            for kind, handler in previous.items():
                signal.signal(kind, handler)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        try:
            self.are_allowed = True
            yield
        finally:
            self.are_allowed = False

    def _handle(self, kind: int, _: object) -> None:
        insists, self.received = self.received, kind
        if self.are_allowed or insists:
            raise KeyboardInterrupt
        # Unbuffered, since the handler may have interrupted another write.
        os.write(2, b"\nFinishing this step. Press Ctrl-C again to cut it short.\n")
