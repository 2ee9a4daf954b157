"""Gemini CLI's folder for each project: `.gemini/tmp/<slug>/`. A file in it names the project."""

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from termdeck.agents.logs.base import Env, agent_folder
from termdeck.agents.logs.fields import Json, mapping, object_in, text_in
from termdeck.core.paths import private_folder

HOME_VARIABLE = "GEMINI_CLI_HOME"

_MARKER = ".project_root"


def gemini_folder(env: Env) -> Path:
    """The variable stands in for HOME, and does not name `.gemini` itself."""
    return agent_folder(env, HOME_VARIABLE, "") / ".gemini"


def project_of(folder: Path) -> str:
    return text_in(folder / _MARKER).strip()


def project_folder(cwd: str, env: Env) -> Path:
    """The folder that it has for `cwd`, or the one that it would take next."""
    home, project = gemini_folder(env), os.path.realpath(cwd)
    slugs: Json = mapping(object_in(home / "projects.json").get("projects"))
    marked = [marker.parent for marker in home.glob(f"tmp/*/{_MARKER}")]
    own = [folder for folder in marked if project_of(folder) == project]
    if own:
        return max(own, key=lambda folder: folder.name == slugs.get(project))
    taken = [slug for other, slug in slugs.items() if other != project]
    taken += [folder.name for folder in marked]
    name = re.sub(r"[^a-z0-9]+", "-", os.path.basename(project).lower()).strip("-") or "project"
    names = (f"{name}-{number}" if number else name for number in count())
    free = (one for one in names if project_of(home / "history" / one) in ("", project))
    return home / "tmp" / next(one for one in free if one not in taken)


def claim_folder(cwd: str, env: Env) -> Path:
    """Mark the folder as Gemini CLI does, so that no project of the same name takes it."""
    folder = private_folder(project_folder(cwd, env))
    with suppress(FileExistsError), (folder / _MARKER).open("x") as marker:
        marker.write(os.path.realpath(cwd))
    return folder
