"""Whether the user may have denied Copilot a command. A hook that allows it would outrank that."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from termdeck.agents.logs.base import agent_folder
from termdeck.agents.logs.fields import text_in

_RULE = re.compile(r"\b(shell|write|url)\b(?:\(\s*([\w.+-]*))?")
_FETCHING = re.compile(r"://|\b(curl|wget)\b")
_OWN_FILES = ("settings.json", "config.json", "hooks/*.json", "installed-plugins/**/hooks.json")
_PROJECT_FILES = (
    ".github/hooks/*.json",
    ".github/copilot/settings*.json",
    ".*/settings*.json",
)
_ANCESTORS = 3
"""Between Copilot and its hook there is a shell, and perhaps a subshell."""


def may_be_denied(command: str, words: Sequence[str], settings: str) -> bool:
    """It errs towards yes. `words` are Copilot's command line, and `settings` its files' text."""
    if re.search('"[pP]ermissionRequest"', settings):
        return True
    fetches = bool(_FETCHING.search(command))
    if fetches and ("deniedUrls" in settings or any(one.startswith("--deny-url") for one in words)):
        return True
    writes = ">" in re.sub(r">&\d|> ?/dev/null", "", command)
    unquoted = re.sub(r"""['"\\]""", "", command).casefold()
    return any(
        {"shell": program.casefold() in unquoted, "write": writes, "url": fetches}[kind]
        for kind, program in _RULE.findall(" ".join(_denied_tools(words)))
    )


def launch_words() -> list[str]:
    """The command lines above this hook's process. They include what a wrapper script has added."""
    words: list[str] = []
    for process in psutil.Process().parents()[:_ANCESTORS]:
        with suppress(psutil.Error):
            words += ["--", *process.cmdline()]
    return words


def settings_text(env: Mapping[str, str], workspace: str) -> str:
    home = agent_folder(env, "COPILOT_HOME", ".copilot")
    files = [file for pattern in _OWN_FILES for file in home.glob(pattern)]
    files += [file for pattern in _PROJECT_FILES for file in Path(workspace).glob(pattern)]
    return "\n".join(map(text_in, files))


def _denied_tools(words: Sequence[str]) -> Iterator[str]:
    """The option takes every word up to the next one."""
    option = ""
    for word in words:
        if word.startswith("-"):
            option, _, word = word.partition("=")
        if option == "--deny-tool":
            yield word
