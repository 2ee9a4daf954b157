"""The text of a systemd unit and of a launchd agent."""

import plistlib
from collections.abc import Mapping
from pathlib import Path

from termdeck.core.control import ALREADY_RUNNING
from termdeck.core.daemon import python_module
from termdeck.core.errors import TermdeckError

LABEL = "termdeck"

_CARRIED = ("PATH", "SHELL", "LANG", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
"""A service starts with next to no environment. None of these is a secret."""
_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n", ord("%"): "%%"}


def systemd_unit(env: Mapping[str, str], log: Path) -> str:
    if not str(log).isprintable():
        raise TermdeckError(f"a unit cannot name {str(log)!r}; choose another XDG_STATE_HOME")
    variables = (f"Environment={_quoted(f'{name}={value}')}" for name, value in _of(env).items())
    lines = [
        "[Unit]",
        "Description=termdeck server",
        "",
        "[Service]",
        f"ExecStart={' '.join(map(_quoted, python_module('termdeck.server')))}",
        *variables,
        f"StandardError=append:{str(log).replace('%', '%%')}",
        "# The keeper, and every agent with it, outlives the server.",
        "KillMode=process",
        "OOMPolicy=continue",
        "Restart=on-failure",
        "RestartSec=2",
        "# Another server is running.",
        f"RestartPreventExitStatus={ALREADY_RUNNING}",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines) + "\n"


def launchd_agent(env: Mapping[str, str], log: Path) -> str:
    agent = {
        "Label": LABEL,
        "ProgramArguments": python_module("termdeck.server", "--launchd"),
        "EnvironmentVariables": _of(env),
        "StandardErrorPath": str(log),
        "AbandonProcessGroup": True,
        "ProcessType": "Interactive",
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
    }
    return plistlib.dumps(agent).decode()


def _of(env: Mapping[str, str]) -> dict[str, str]:
    return {name: env[name] for name in _CARRIED if env.get(name)}


def _quoted(word: str) -> str:
    return f'"{word.translate(_ESCAPES)}"'
