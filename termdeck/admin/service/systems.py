"""What systemd and launchd must each be asked. Everything here blocks."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from termdeck.admin.service.definitions import LABEL, launchd_agent, systemd_unit
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.text import one_line

_PATIENCE_SECONDS = 120
_NO_SERVICE = "without a service, `termdeck` starts its server by itself"


class Systemd:
    def __init__(self, paths: Paths, env: Mapping[str, str]) -> None:
        self._paths, self._env = paths, env
        self.file = paths.config.parent / "systemd" / "user" / f"{LABEL}.service"

    def definition(self) -> str:
        return systemd_unit(self._env, self._paths.server_log)

    def enable(self) -> str:
        """Returns what else the user should know."""
        self._ask("daemon-reload")
        told = self._outlast_logout()
        self._ask("enable", self.file.name)
        return told

    def _outlast_logout(self) -> str:
        """Unless a user lingers, systemd ends their units at the last logout, agents included."""
        user = str(os.getuid())
        try:
            lingers = _run(
                ["loginctl", "show-user", user, "--property=Linger", "--value"], self._env
            )
        except TermdeckError:
            return ""  # No logind watches this user's logins, so none will end the units.
        if lingers.strip() == "yes":
            return ""
        cure = (
            "a service would end your agents when you log out, so none is installed until "
            f"`sudo loginctl enable-linger {user}` has been run"
        )
        _run(["loginctl", "--no-ask-password", "enable-linger", user], self._env, cure)
        return "Lingering is now on, so that agents go on after you log out."

    def remove(self) -> None:
        self._ask("disable", "--now", self.file.name)
        self.file.unlink()
        self._ask("daemon-reload")

    def start(self) -> None:
        self._ask("start", self.file.name)

    def stop(self) -> None:
        self._ask("stop", self.file.name)

    def pid(self) -> int | None:
        said = self._ask("show", "--property=MainPID", "--value", self.file.name).strip()
        return (int(said) or None) if said.isdigit() else None

    def _ask(self, *words: str) -> str:
        return _run(["systemctl", "--user", *words], self._env)


class Launchd:
    def __init__(self, paths: Paths, env: Mapping[str, str]) -> None:
        self._paths, self._env = paths, env
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{LABEL}"
        self.file = Path(env.get("HOME") or Path.home(), "Library/LaunchAgents", f"{LABEL}.plist")

    def definition(self) -> str:
        return launchd_agent(self._env, self._paths.server_log)

    def enable(self) -> str:
        self._ask("enable", self._target)
        return ""

    def remove(self) -> None:
        self.stop()
        self.file.unlink()

    def start(self) -> None:
        if self._described():
            self._ask("kickstart", self._target)
        else:
            self._ask("bootstrap", self._domain, str(self.file))

    def stop(self) -> None:
        if self._described():
            self._ask("bootout", self._target)

    def pid(self) -> int | None:
        found = re.search(r"^\s*pid = (\d+)$", self._described(), re.MULTILINE)
        return int(found[1]) if found else None

    def _described(self) -> str:
        """Empty while it is not loaded."""
        try:
            return self._ask("print", self._target)
        except TermdeckError:
            return ""

    def _ask(self, *words: str) -> str:
        return _run(["launchctl", *words], self._env)


System = Systemd | Launchd


def this_system(paths: Paths, env: Mapping[str, str]) -> System:
    return (Launchd if sys.platform == "darwin" else Systemd)(paths, env)


def _run(command: list[str], env: Mapping[str, str], cure: str = _NO_SERVICE) -> str:
    try:
        done = subprocess.run(
            command, env=env, input="", capture_output=True, text=True, timeout=_PATIENCE_SECONDS
        )
    except FileNotFoundError:
        raise TermdeckError(f"`{command[0]}` is not on your PATH; {cure}") from None
    except subprocess.TimeoutExpired:
        raise TermdeckError(f"`{' '.join(command)}` does not answer; {cure}") from None
    if done.returncode:
        said = one_line(done.stderr, 400) or f"exit {done.returncode}"
        raise TermdeckError(f"`{' '.join(command)}` failed ({said}); {cure}")
    return done.stdout
