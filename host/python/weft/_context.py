"""A device, with its queues, compiled programs and memory."""

import ctypes as c
import pathlib
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, fields

from . import _library
from ._arguments import Path, encoded, joined
from ._errors import InvalidArgument, warn
from ._library import library, text
from ._locks import ProcessLocks

NO_LIMIT = c.c_size_t(-1).value

# The library reports a note through a callback, with the context locked, where an exception would
# be lost. So notes are queued here, and become warnings after the call returns.
notes: deque[str] = deque()
hear_note = _library.NoteHearer(lambda note, _: notes.append(text(note)))


def warn_of_notes() -> None:
    while notes:
        try:
            warn(notes.popleft())
        except IndexError:  # another thread took it
            return


@dataclass(frozen=True)
class Statistics:
    used_bytes: int
    idle_bytes: int
    peak_bytes: int
    allocations: int
    reuses: int
    compilations: int
    cache_loads: int
    launches: int
    last_variant: str
    uploaded_bytes: int


class Context:
    """One device. Threads may share it.

    An option that is None is taken from the command's environment variable, if there is one.
    """

    def __init__(
        self,
        device: int | str | None = None,
        *,
        profile: str | None = None,
        variant: str | None = None,
        avoided_variants: Sequence[str] | None = None,
        cache_directory: Path | None = None,
        tuning_file: Path | None = None,
        memory_limit: int | None = None,
        half_arithmetic: bool = False,
        strict: bool = False,
    ) -> None:
        if memory_limit is not None and not 0 <= memory_limit <= NO_LIMIT:
            raise InvalidArgument(f"memory_limit is a number of bytes, not {memory_limit}")
        avoided = None if avoided_variants is None else joined(avoided_variants)
        options = _library.Options(
            device=encoded(None if device is None else str(device)),
            profile=encoded(profile),
            variant=encoded(variant),
            avoided_variants=encoded(avoided),
            cache_directory=encoded(cache_directory),
            tuning_file=encoded(tuning_file),
            memory_limit=NO_LIMIT if memory_limit is None else memory_limit,
            idle_limit=NO_LIMIT,
            half_arithmetic=half_arithmetic,
            strict=strict,
            on_note=hear_note,
        )
        self._handle = _library.make("context", "context_create", c.byref(options))
        self._writing = ProcessLocks()  # held for each write to a tensor; see _views.py

    @property
    def device(self) -> str:
        return text(library.weft_context_device_name(self._handle))

    @property
    def profile(self) -> str:
        return text(library.weft_context_profile_name(self._handle))

    def finish(self) -> None:
        """Waits for all that was queued."""
        _library.call("context_finish", self._handle)

    def trim(self) -> None:
        """Frees the pool's idle buffers."""
        library.weft_context_trim(self._handle)

    def statistics(self) -> Statistics:
        counts = _library.Statistics()
        library.weft_context_statistics(self._handle, c.byref(counts))
        values = {field.name: getattr(counts, field.name) for field in fields(Statistics)}
        values["last_variant"] = text(counts.last_variant)
        return Statistics(**values)

    def import_tunings(self, tunings: Path) -> int:
        """Imports the output of `weft tune --export`, given as its text or as a pathlib.Path.

        Returns how many of the tunings apply to this context.
        """
        if not isinstance(tunings, str):
            tunings = pathlib.Path(tunings).read_text(encoding="utf-8")
        used = c.c_int()
        _library.call("tunings_import", self._handle, encoded(tunings), c.byref(used))
        return used.value

    def __repr__(self) -> str:
        return f"weft.Context({self.device!r}, profile={self.profile!r})"


default: Context | None = None
opening = ProcessLocks()


def default_context() -> Context:
    """The context of tensors that are given no other. It is created on first use."""
    global default
    if default is None:
        with opening.own():
            default = default or Context()
    return default
