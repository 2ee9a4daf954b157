"""Find docker or podman, and learn what it needs to be told. It blocks."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping

from termdeck.agents.logs.fields import mapping
from termdeck.config.sections.containers import ContainerSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError

_PATIENCE_SECONDS = 20
_CHOOSE_A_DAEMON = ("DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "CONTAINER_CONNECTION")


@dataclass(frozen=True)
class ContainerEngine:
    program: str
    as_user: tuple[str, ...]
    """The arguments with which the files that a container writes belong to the user."""
    at_once: tuple[str, ...] = ()
    """For `rm -f`. podman would wait 10 s for a program that ignores SIGTERM, as shells do."""


_known: dict[tuple[str, ...], ContainerEngine] = {}


def find_engine(settings: ContainerSettings, env: Mapping[str, str]) -> ContainerEngine:
    """It is asked what it is, since `docker` may be a script that runs podman."""
    program = _program(settings, env)
    key = (program, *(env.get(name, "") for name in _CHOOSE_A_DAEMON))
    if key not in _known:
        if not (info := _info(program, env)):
            # Its daemon may be down. `run` will say so in the pane, in its own words.
            is_podman = "podman" in os.path.basename(os.path.realpath(program))
            return ContainerEngine(program, _as_user(is_podman, is_podman and os.geteuid() != 0))
        if host := mapping(info.get("host")):
            rootless = bool(mapping(host.get("security")).get("rootless"))
            _known[key] = ContainerEngine(program, _as_user(True, rootless), ("--time", "0"))
        else:
            rootless = "name=rootless" in str(info.get("SecurityOptions"))
            _known[key] = ContainerEngine(program, _as_user(False, rootless))
    return _known[key]


def _as_user(is_podman: bool, rootless: bool) -> tuple[str, ...]:
    """Under a rootless engine the user is the container's root. Only podman can map them back."""
    if not rootless:
        return ("--user", f"{os.getuid()}:{os.getgid()}")
    return ("--userns=keep-id",) if is_podman else ("--user", "0:0")


def _program(settings: ContainerSettings, env: Mapping[str, str]) -> str:
    names = [os.path.expanduser(settings.engine)] if settings.engine else ["docker", "podman"]
    for name in names:
        if found := shutil.which(name, path=env.get("PATH", os.defpath)):
            return os.path.abspath(found)
    cure = "correct `containers.engine`" if settings.engine else "install it"
    raise TermdeckError(f"--docker needs {' or '.join(names)} on your PATH; {cure}")


def _info(program: str, env: Mapping[str, str]) -> Mapping[str, object]:
    command = [program, "info", "--format", "{{json .}}"]
    try:
        done = subprocess.run(
            command, env=env, input=b"", capture_output=True, timeout=_PATIENCE_SECONDS, check=True
        )
        # A script may print a line of its own first.
        info = mapping(json.loads(done.stdout[done.stdout.index(b"{") :]))
    except (OSError, ValueError, subprocess.SubprocessError):
        return {}
    return {} if info.get("ServerErrors") else info
