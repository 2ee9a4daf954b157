"""Where an agent in a container keeps its conversations. It blocks.

An agent with a folder of logs for each project gets this project's. Any other would bring every
conversation of the user's with it, and perhaps a login or a database that is open outside. So it
logs in the containers' own home, and termdeck reads it there.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Env
from termdeck.agents.logs.formats import LOG_FORMATS, LOG_VARIABLES, MOVABLE_FORMATS
from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file
from termdeck.core.paths import Paths, private_folder


def container_home(paths: Paths) -> Path:
    return paths.data / "container-home"


def is_container_home(env: Env, paths: Paths) -> bool:
    return env.get("HOME") == str(container_home(paths))


def folder_in_home(paths: Paths, folder: Path) -> Path:
    """Make a folder in the containers' home, where a container may have left a link to anywhere."""
    home = container_home(paths)
    if not Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(home)):
        raise TermdeckError(f"{folder} leads out of {home} by a link; remove the link")
    return private_folder(folder)


def log_home(log_format: str, paths: Paths, env: Env) -> dict[str, str]:
    """The environment by which the logs of a contained agent are found from outside."""
    logs = LOG_FORMATS.get(log_format)
    if logs and not logs.folder_for_each_project:
        return {"HOME": str(container_home(paths))}
    return {name: env[name] for name in LOG_VARIABLES if name in env}


def log_mounts(log_format: str, cwd: str, conversation: str, env: Env) -> dict[Path, Path]:
    """Sources by target. A conversation that began in another folder keeps its log there."""
    logs = LOG_FORMATS.get(log_format)
    if not (logs and logs.folder_for_each_project and (source := logs.folder(cwd, env))):
        return {}
    target = logs.folder(cwd, {"HOME": env["HOME"]}) or source
    mounts = {target: private_folder(source)}
    if conversation and (log := logs.locate(conversation, env)):
        mounts[target.with_name(log.path.parent.name)] = log.path.parent
    return mounts


def bring_in(
    log_format: str, conversation: str, cwd: str, paths: Paths, homes: Iterable[Env]
) -> None:
    """Copy in a conversation that only one of `homes` has, such as an imported one."""
    logs, inside = LOG_FORMATS.get(log_format), log_home(log_format, paths, {})
    if not logs or logs.folder_for_each_project:
        return
    # A format may write there from outside, to move or to copy the conversation.
    if own := logs.folder(cwd, inside):
        folder_in_home(paths, own)
    if logs.locate(conversation, inside):
        return
    if (outside := next((one for one in homes if logs.locate(conversation, one)), None)) is None:
        return
    if (movable := MOVABLE_FORMATS.get(log_format)) is None:
        raise TermdeckError(
            f"conversation {conversation} is in your own {log_format} data, which no container "
            "gets; export it there and import it in a container, or resume with --fresh"
        )
    files = movable.files(conversation, outside)
    for name, path in (files.inherited | files.own).items():
        if not (target := movable.place_for(name, cwd, inside)).exists():
            folder_in_home(paths, target.parent)
            with jsonl.opened(path) as log:
                replace_file(target, log.read(), mode=0o600)
