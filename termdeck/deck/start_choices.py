"""What one machine offers the dialog that starts a session: its agents and its folders."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import field, replace
from pathlib import Path

from termdeck.agents.abilities import abilities_of
from termdeck.agents.profile import SHELL
from termdeck.agents.readiness import agent_problems
from termdeck.config.sections.general import General
from termdeck.core.dataclass import dataclass
from termdeck.core.project import project_holding
from termdeck.deck.deck import Deck
from termdeck.deck.habits import KnownProject, known_projects

_MOST_FOLDERS = 2000


@dataclass(frozen=True)
class AgentOption:
    title: str = ""
    problem: str = ""
    permissions: tuple[str, ...] = ()
    takes_prompt: bool = False


@dataclass(frozen=True)
class StartChoices:
    folder: str = ""
    """The one that is proposed."""
    cwd: str = "/"
    """Where a relative path begins."""
    home: str = ""
    agents: Mapping[str, AgentOption] = field(default_factory=dict)
    default_agent: str = ""
    likely_agent: str = ""
    """The one that was used last, or else the one with which termdeck can do the most."""
    projects: tuple[KnownProject, ...] = ()


async def start_choices(
    deck: Deck, env: Mapping[str, str], cwd: str, folder: str, beside_agent: bool
) -> StartChoices:
    profiles = list(deck.profiles.values())
    problems, projects = await asyncio.gather(
        asyncio.to_thread(agent_problems, profiles, env), known_projects(deck, env, folder)
    )
    project = project_holding((one.project for one in projects), folder)
    worktrees = await asyncio.to_thread(deck.paths.worktrees.resolve)
    if project and beside_agent and Path(folder).is_relative_to(worktrees):
        folder = project.folder  # That worktree is another agent's, and goes when its work lands.
    agents = {
        one.name: AgentOption(
            one.title, problems.get(one.name, ""), tuple(one.permissions), bool(one.prompt)
        )
        for one in profiles
    }
    ready = agents.keys() - problems.keys() - {SHELL}
    used = (one.agent for one in reversed(deck.sessions.records.values()) if one.agent in ready)
    usable = (one for one in profiles if one.name in ready)
    ablest = max(usable, key=lambda one: len(abilities_of(one)), default=None)
    return StartChoices(
        folder,
        cwd,
        env.get("HOME", ""),
        agents,
        deck.settings[General].default_agent,
        next(used, ablest.name if ablest else ""),
        tuple(replace(one, project=replace(one.project, settings={})) for one in projects),
    )


def folders_like(path: str) -> list[str]:
    """The names of the folders that `path` could be completed to. It blocks."""
    parent, start = os.path.split(path)
    names = []
    try:
        with os.scandir(parent) as entries:
            for entry in entries:
                hidden = entry.name.startswith(".") and not start.startswith(".")
                if entry.name.startswith(start) and not hidden and entry.is_dir():
                    names.append(entry.name)
                if len(names) >= _MOST_FOLDERS:
                    break
    except (OSError, ValueError):
        return []
    return sorted(names)
