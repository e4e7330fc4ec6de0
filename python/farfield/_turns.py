"""How threads share an object of the library."""

import os
from threading import RLock


class Turns:
    """A lock that Ctrl-C can interrupt, and that is new in a child of `fork`."""

    def __init__(self) -> None:
        self._locks: dict[int, RLock] = {}

    @property
    def lock(self) -> RLock:
        # A child must not wait for a thread that was left behind.
        return self._locks.setdefault(os.getpid(), RLock())
