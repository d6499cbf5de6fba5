"""Runs the weft command, and parses its JSON output."""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Weft:
    command: str
    flags: list[str]
    settings: dict[str, str] = field(default_factory=dict)

    def with_tunings(self, path: str) -> "Weft":
        """The same command with that tuning file, or with none if the path is empty."""
        return replace(self, settings={"WEFT_TUNING_DB": path})

    def ask(self, *words: str) -> list[dict[str, Any]]:
        """Returns the command's JSON records. If it fails, it has printed why, so this exits."""
        done = subprocess.run(
            [self.command, *words, "--json", *self.flags],
            env=os.environ | self.settings,
            stdout=subprocess.PIPE,
            text=True,
        )
        if done.returncode:
            print(done.stdout, end="")
            sys.exit(done.returncode)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def device(self) -> dict[str, Any]:
        return next(device for device in self.ask("devices") if device["chosen"])


def parse_arguments(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, Weft]:
    """Adds --weft. The words after `--` go to that command."""
    parser.add_argument("--weft", default="build/weft", help="the command (default build/weft)")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    return options, Weft(options.weft, sys.argv[split + 1 :])
