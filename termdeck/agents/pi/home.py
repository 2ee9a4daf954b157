"""What pi keeps in its own folder, `~/.pi/agent`. All of it blocks."""

import os
from pathlib import Path

from termdeck.agents.logs.base import Env
from termdeck.agents.logs.fields import Json, object_in, string

HOME_VARIABLE = "PI_CODING_AGENT_DIR"
SESSIONS_VARIABLE = "PI_CODING_AGENT_SESSION_DIR"

_LOADED_WHEN_TRUSTED = (
    *("settings.json", "mcp.json", "extensions", "skills", "prompts", "themes"),
    *("SYSTEM.md", "APPEND_SYSTEM.md"),
)


def agent_home(env: Env) -> Path:
    return _expanded(env.get(HOME_VARIABLE) or "~/.pi/agent", env)


def chosen_sessions(env: Env) -> Path | None:
    """The one folder in which the user has pi keep the conversations of every project."""
    chosen = env.get(SESSIONS_VARIABLE) or string(_read("settings.json", env).get("sessionDir"))
    folder = _expanded(chosen, env)
    return folder if folder.is_absolute() else None


def lacks_trust(project: Path, env: Env) -> bool:
    """Whether pi would ask, as it starts there, if it may load what the project configures."""
    project = Path(os.path.realpath(project))
    places, home = [project, *project.parents], _expanded("~", env)
    skills = (place / ".agents/skills" for place in places if place != home)
    own = (project / ".pi" / name for name in _LOADED_WHEN_TRUSTED)
    if not any(map(os.path.exists, (*own, *skills))):
        return False
    decisions = _read("trust.json", env)
    if any(isinstance(decisions.get(str(place)), bool) for place in places):
        return False
    return _read("settings.json", env).get("defaultProjectTrust") not in ("always", "never")


def _expanded(path: str, env: Env) -> Path:
    first, _, rest = path.partition("/")
    return Path(env.get("HOME") or Path.home(), rest) if first == "~" else Path(path)


def _read(name: str, env: Env) -> Json:
    return object_in(agent_home(env) / name)
