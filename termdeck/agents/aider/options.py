"""What the user has told aider about its history. It blocks."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from termdeck.agents.logs.base import Env
from termdeck.agents.logs.fields import text_in
from termdeck.core.dataclass import dataclass

_FILE = "chat-history-file"
_RESTORE = "restore-chat-history"


@dataclass(frozen=True)
class AiderOptions:
    arguments: Sequence[str]
    cwd: str
    env: Env

    @property
    def root(self) -> Path:
        """Its repository, or else its folder."""
        here = Path(self.cwd)
        return next((one for one in (here, *here.parents) if (one / ".git").exists()), here)

    @property
    def history(self) -> Path:
        chosen = self._argument(_FILE) or self._setting(_FILE)
        return Path(self.cwd, chosen) if chosen else self.root / ".aider.chat.history.md"

    @property
    def chooses_history(self) -> bool:
        """Whether the user names the file, or counts on what the usual one holds."""
        return bool(self._argument(_FILE) or self._setting(_FILE)) or self._is_on(_RESTORE)

    @property
    def asks(self) -> bool:
        return not (self._is_on("yes-always") or "--yes" in self.arguments)

    def _is_on(self, name: str) -> bool:
        is_set = self._setting(name).lower() in ("true", "yes", "on", "1")
        return is_set or f"--{name}" in self.arguments

    def _argument(self, name: str) -> str:
        words = [part for word in self.arguments for part in _split_option(word)]
        values = [value for word, value in pairwise(words) if word == f"--{name}"]
        return values[-1] if values else ""

    def _setting(self, name: str) -> str:
        """From the environment or a file. The first place that has it wins."""
        variable = "AIDER_" + name.upper().replace("-", "_")
        folders = (Path(self.cwd), self.root, Path(self.env.get("HOME") or Path.home()))
        values = [_value_in(folder / ".env", f"{variable} *=") for folder in folders]
        values.append(self.env.get(variable, ""))
        own = self._argument("config")
        configs = [Path(self.cwd, own)] if own else [one / ".aider.conf.yml" for one in folders]
        values += [_value_in(path, f"{name} *:") for path in configs]
        return next(filter(None, values), "")


def _split_option(word: str) -> list[str]:
    if word == "-c":
        return ["--config"]
    return word.split("=", 1) if word.startswith("--") else [word]


def _value_in(path: Path, key: str) -> str:
    match = re.search(rf"""(?m)^(?:export )?{key} *["']?(.*?)["']? *(?: #.*)?$""", text_in(path))
    return match[1] if match else ""
