"""Locks that a forked child can't hang on."""

import os
import threading


class ProcessLocks:
    """A lock for each process. In a forked child, the parent's may be held for ever, by a thread
    that only the parent has."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    def own(self) -> threading.Lock:
        return self._locks.setdefault(os.getpid(), threading.Lock())
