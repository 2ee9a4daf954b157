"""From a program's command line to the engine's. It blocks."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from termdeck.config.sections.containers import ContainerSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.paths import Paths
from termdeck.core.session import Image
from termdeck.core.text import one_line
from termdeck.deck.containers.agent_logs import log_home, log_mounts
from termdeck.deck.containers.engine import find_engine
from termdeck.deck.containers.mounts import extra_mounts, own_mounts

_KEY = "ANTHROPIC_API_KEY"
_PASSED = ("TZ", "AWS_PROFILE", "AWS_REGION")
_TERMINAL = (
    *("TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION"),
    *("TERMDECK_SESSION", "TERMDECK_PORT"),
)
_ENGINES_OWN = (
    *("HOME", "PATH", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"),
    *("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "CONTAINER_HOST", "LD_LIBRARY_PATH"),
)
"""The engine needs its own values of these, so the container's go in the arguments."""
_DETACH_KEYS = "ctrl-^,ctrl-_,ctrl-^,ctrl-_"
"""The usual ones begin with Ctrl+P, which the engine would then hold back from the agent."""


@dataclass(frozen=True)
class Container:
    image: str
    with_key: bool
    settings: ContainerSettings
    paths: Paths


@dataclass(frozen=True)
class Inside:
    """What is to run in a container."""

    name: str
    command: Sequence[str]
    cwd: str
    variables: Iterable[str] = ()
    """Names that it needs, beyond the usual ones."""
    shared: Iterable[Path] = ()
    log_format: str = ""
    conversation: str = ""
    """The one that it resumes or forks."""
    terminal: bool = True


@dataclass(frozen=True)
class Wrapped:
    command: list[str]
    env: dict[str, str]
    removal: list[str]
    """The command that removes the container."""
    log_home: dict[str, str]


def check_choice(image: str | None, with_key: bool) -> None:
    if image is None and with_key:
        raise UsageError("--preserve-anthropic-api-key needs --docker IMAGE")
    if image is not None and not re.fullmatch(r"[A-Za-z0-9][\w./:@+-]*", image):
        raise UsageError(f"`{one_line(image)}` is no image's name; give one such as node:22")


def wrap(container: Container, inside: Inside, given: Mapping[str, str]) -> Wrapped:
    """Variables are passed by name, so that no value shows in the list of processes."""
    check_choice(container.image, container.with_key)
    settings, cwd = container.settings, os.path.realpath(inside.cwd)
    if not os.path.isdir(cwd):
        raise TermdeckError(f"there is no folder {cwd}; create it, or choose another")
    env = {"HOME": str(Path.home()), **given}
    engine = find_engine(settings, env)
    shared = {folder: folder for folder in inside.shared}
    shared |= log_mounts(inside.log_format, cwd, inside.conversation, env)
    paths, home = container.paths, Path(env["HOME"])
    image = Image(container.image, container.with_key)
    mounts = own_mounts(Path(cwd), shared, paths, home, settings, image)
    mounts += extra_mounts(_extra(settings.volumes, env, "VOLUMES"), cwd, env["HOME"])
    variables = _variables(container, inside, env)
    command = [engine.program, "run", "--rm", "--init", "-i", "--name", inside.name, "-w", cwd]
    command += ["-t", f"--detach-keys={_DETACH_KEYS}"] if inside.terminal else []
    command += engine.as_user
    command += [word for mount in mounts for word in ("-v", mount)]
    for name, value in variables.items():
        command += ["-e", f"{name}={value}" if name in _ENGINES_OWN else name]
        if name not in _ENGINES_OWN and value is not None:
            env[name] = value
    command += [*settings.arguments, container.image, *inside.command]
    removal = [engine.program, "rm", "-f", *engine.at_once, inside.name]
    return Wrapped(command, env, removal, log_home(inside.log_format, paths, env))


def _variables(
    container: Container, inside: Inside, env: Mapping[str, str]
) -> dict[str, str | None]:
    """None stands for a value that is set as the program starts."""
    variables: dict[str, str | None] = dict.fromkeys(_TERMINAL)
    extra = _extra(container.settings.env, env, "ENV")
    for entry in ("HOME", *_PASSED, _KEY, *inside.variables, *extra):
        name, has_value, value = entry.partition("=")
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise TermdeckError("each of a container's variables is NAME or NAME=VALUE; one is not")
        if (has_value or name in env) and (name != _KEY or container.with_key):
            variables[name] = value if has_value else env[name]
    return variables


def _extra(configured: Sequence[str], env: Mapping[str, str], kind: str) -> list[str]:
    listed = env.get(f"RALPHEX_EXTRA_{kind}", "").split(",")
    return [entry.strip() for entry in (*configured, *listed) if entry.strip()]
