"""Runs the kit's programs, and writes down what they find as it comes, so that a run which is cut
off, or takes the machine down, has still left its findings."""

import json
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

KIT = Path(__file__).resolve().parent
WEFT = KIT / "weft"
MOST_MESSAGE_CHARACTERS = 4000

Record = dict[str, Any]


@dataclass
class Outcome:
    """What a program printed as JSON, and how it ended."""

    records: list[Record] = field(default_factory=list)
    status: int | None = None  # None if its time ran out
    messages: str = ""

    @property
    def has_failed(self) -> bool:
        return bool(self.status)


class Findings:
    """summary.txt is for people. findings.jsonl has every record, with the name of its stage."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.summary = (folder / "summary.txt").open("x", encoding="utf-8", buffering=1)
        self.records = (folder / "findings.jsonl").open("x", encoding="utf-8", buffering=1)
        self.verdicts: list[tuple[bool | None, str]] = []
        self.lock = threading.Lock()

    def say(self, text: str) -> None:
        # A driver's strings may hold control characters, which a terminal would obey.
        text = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
        with self.lock:
            print(text, flush=True)
            print(text, file=self.summary)

    def keep(self, stage: str, record: Record) -> None:
        with self.lock:
            print(json.dumps({"stage": stage, **record}), file=self.records)

    def judge(self, holds: bool | None, text: str) -> None:
        """None stands for what was not measured in full, which is neither a pass nor a failure."""
        self.verdicts.append((holds, text))
        self.keep("verdict", {"ok": holds, "text": text})

    def conclude(self) -> bool:
        for holds, text in self.verdicts:
            self.say(f"{'--' if holds is None else 'ok' if holds else 'FAIL':4} {text}")
        return all(holds is not False for holds, _ in self.verdicts)

    def run(self, stage: str, words: Sequence[str | Path], deadline: float) -> Outcome:
        """Runs a program that prints a JSON record a line, until it ends or the deadline comes."""
        outcome = Outcome()
        if time.monotonic() >= deadline:
            return outcome
        with (
            tempfile.TemporaryFile() as messages,
            subprocess.Popen(words, stdout=subprocess.PIPE, stderr=messages) as process,
        ):
            timer = threading.Timer(deadline - time.monotonic(), process.kill)
            timer.daemon = True
            timer.start()
            for line in process.stdout or []:
                # Drivers print here too, and a program that is killed may leave half a line.
                if line.startswith(b"{") and line.endswith(b"}\n"):
                    outcome.records.append(json.loads(line))
                    self.keep(stage, outcome.records[-1])
            status = process.wait()
            timer.cancel()
            outcome.status = None if status < 0 and time.monotonic() >= deadline else status
            messages.seek(0)
            outcome.messages = messages.read().decode(errors="replace").strip()
        if outcome.has_failed:
            command = shlex.join(map(str, words))
            self.keep(stage, {"command": command, "status": status, "messages": outcome.messages})
            self.say(f"exit {status} from {command}\n{outcome.messages[:MOST_MESSAGE_CHARACTERS]}")
        return outcome

    def weft(self, stage: str, words: Sequence[str | Path], deadline: float) -> Outcome:
        return self.run(stage, [WEFT, *words, "--json"], deadline)
