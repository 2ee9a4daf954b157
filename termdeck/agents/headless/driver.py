"""A program in front of a worker that asks before it acts, in JSON lines on its standard streams.

It reads the prompt from its own stdin, and passes on all that the agent prints.
"""

import json
import os
import signal
import subprocess
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import IO

from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.logs.fields import Json, parse_object
from termdeck.core.errors import TermdeckError


class WorkerDriver(ABC):
    _pipe: IO[bytes]

    def __init__(self) -> None:
        if (rights := WorkerRights.given_in(os.environ)) is None:
            sys.exit("termdeck: this is only for a plan's worker")
        self.rights = rights
        self.prompt = sys.stdin.buffer.read().decode(errors="replace")

    def prepared(self, command: list[str]) -> tuple[list[str], dict[str, str]]:
        """The command and further variables, with whatever makes it ask. Raises TermdeckError."""
        return command, {}

    @abstractmethod
    def begin(self) -> None: ...

    @abstractmethod
    def take(self, message: Json) -> None:
        """Act on one line of the agent's."""

    def send(self, **message: object) -> None:
        # If the agent has gone, its exit status tells why.
        with suppress(BrokenPipeError, ValueError):
            self._pipe.write(json.dumps(message).encode() + b"\n")
            self._pipe.flush()

    def hang_up(self) -> None:
        with suppress(BrokenPipeError):
            self._pipe.close()

    def report(self, **message: object) -> None:
        """Add a line of its own to what the dialect reads."""
        _pass_on(json.dumps(message).encode() + b"\n")

    def run(self, command: list[str]) -> int:
        try:
            # In a container its settings are out of reach, and in `full` nothing is judged.
            is_judged = self.rights.mode != "full" and not self.rights.contained
            command, added = self.prepared(command) if is_judged else (command, {})
        except (TermdeckError, OSError) as error:
            print(f"termdeck: {error}", file=sys.stderr)
            return 1
        try:
            agent = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | added
            )
        except OSError as error:
            print(f"{command[0]}: {error.strerror}", file=sys.stderr)
            return 127
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The agent hears it too, and decides.
        assert agent.stdin and agent.stdout
        self._pipe = agent.stdin
        self.begin()
        for line in agent.stdout:
            _pass_on(line)
            self.take(parse_object(line))
        status = agent.wait()
        return 128 - status if status < 0 else status


def _pass_on(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()
