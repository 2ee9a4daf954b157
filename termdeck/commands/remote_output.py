"""The file that a command makes on another machine is written on this one."""

import binascii
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from termdeck.commands.context import Context
from termdeck.commands.declaration import Command
from termdeck.commands.routing import OUTPUT
from termdeck.core.errors import TermdeckError
from termdeck.core.wire import WireError

_LIMIT = 512 << 20


class RemoteOutput:
    """Its path comes from what the user typed, and from nothing that the other machine says."""

    def __init__(self, context: Context, command: Command, given: Mapping[str, Any]) -> None:
        stem = re.sub(r"[^\w-]+", "_", given.get("session") or given.get("project") or "")
        name = given.get(OUTPUT) or (stem.strip("_") or "project") + command.output_ending
        self.path = Path(context.cwd, os.path.expanduser(name))
        self._content = bytearray()

    def take(self, piece: str) -> None:
        try:
            self._content += binascii.a2b_base64(piece)
        except ValueError as error:
            raise WireError("a piece of a file is not understood") from error
        if len(self._content) > _LIMIT:
            raise WireError(f"it sent a file of over {_LIMIT >> 20} MB")

    def write(self) -> None:
        try:
            made = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except FileExistsError:
            raise TermdeckError(f"{self.path} exists; remove it, or choose another name") from None
        try:
            with open(made, "wb") as file:
                file.write(self._content)
        except OSError as error:
            self.path.unlink()
            raise TermdeckError(f"cannot write {self.path}: {error.strerror}") from error
