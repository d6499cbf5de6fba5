"""Locks that a forked child can't hang on."""

import os
import threading


class ProcessLocks:
    """A separate lock for each process.

    A forked child can't use its parent's lock, which may be held by a thread that the child
    lacks.
    """

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    def own(self) -> threading.Lock:
        return self._locks.setdefault(os.getpid(), threading.Lock())
