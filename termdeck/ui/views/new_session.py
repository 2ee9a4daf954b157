"""The dialog that starts a session."""

import asyncio
import os
from pathlib import Path

from termdeck.agents.profile import SHELL
from termdeck.config.projects import project_settings
from termdeck.config.sections.general import General
from termdeck.core.errors import TermdeckError
from termdeck.deck.projects import Projects
from termdeck.store.database import Database
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.session_actions import folder_here
from termdeck.ui.text.paths import abbreviated, expanded
from termdeck.ui.text.spans import Line
from termdeck.ui.views.agent_choice import AgentChoice, AgentProblems, find_agent_problems
from termdeck.ui.views.form import ChoiceField, Form
from termdeck.ui.widgets.field import Field
from termdeck.workspace.projects.registry import find_project

_MOST_FOLDERS = 2000
_PLACES = {
    "folder": "It changes the files in that folder.",
    "worktree": "It gets a branch and a checkout of its own, to review and merge later.",
}
_PERMISSIONS = {
    "default": "Whatever the agent's own settings say.",
    "ask": "It asks before it runs or changes anything.",
    "edits": "It edits files in the folder freely, and asks for the rest.",
    "read-only": "It reads, and changes nothing.",
    "full": "It never asks. Use this only where nothing can be harmed.",
}


async def open_new_session(client: Client) -> None:
    deck, folder = client.deck, await folder_here(client)
    problems = await find_agent_problems(client)
    agent = await _project_agent(client, folder) or deck.settings[General].default_agent
    client.open(NewSessionForm(client, folder, problems, agent))


async def _project_agent(client: Client, folder: str) -> str | None:
    def stored(database: Database) -> str | None:
        project = find_project(database, Path(folder)) if os.path.isdir(folder) else None
        if project is None:
            return None
        return project_settings(settings, project, client.context.env).default_agent

    settings = client.deck.settings
    return await client.deck.part(Projects).blocking(stored)


def _folders_like(path: str) -> list[str]:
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


class NewSessionForm(Form):
    def __init__(self, client: Client, folder: str, problems: AgentProblems, agent: str) -> None:
        deck = client.deck
        self._kept = client.kept
        ready = {name for name in deck.profiles if name not in problems}
        self._matches: list[str] = []
        used = [r.agent for r in deck.sessions.records.values() if r.agent in ready - {SHELL}]
        self._agent = AgentChoice(deck.profiles, agent or "".join(used[-1:]), problems)
        self._folder = Field(abbreviated(folder, client.context.env), changed=self._matches.clear)
        inputs: dict[str, Field | ChoiceField] = {
            "Agent": self._agent,
            "Folder": self._folder,
            "Name": Field(placeholder="optional"),
            "Permission": ChoiceField(self._permissions),
            "Prompt": Field(self._kept.first_prompt, "optional", multiline=True),
            "Work in": ChoiceField(lambda: list(_PLACES)),
        }
        super().__init__(client, "New session", inputs, self._start)

    def closed(self) -> None:
        self._kept.first_prompt = "" if self._busy else self.inputs["Prompt"].text

    def on_cancel(self) -> None:
        super().on_cancel()
        self._kept.first_prompt = ""

    def _permissions(self) -> list[str]:
        modes = self.client.deck.profiles[self._agent.text].permissions
        return [mode for mode in _PERMISSIONS if mode == "default" or mode in modes]

    def _path(self) -> str:
        context = self.client.context
        return os.path.join(context.cwd, expanded(self._folder.text.strip(), context.env))

    def note(self) -> Line:
        profile = self.client.deck.profiles[self._agent.text]
        if self.label == "Agent" and (warning := self._agent.warning()):
            return warning
        notes = {
            "Agent": profile.title,
            "Folder": "  ".join(f"{name}/" for name in self._matches[:40]) or "Tab completes.",
            "Name": "Without one, the pane shows the program's own title.",
            "Permission": _PERMISSIONS[self.inputs["Permission"].text],
            "Work in": _PLACES[self.inputs["Work in"].text],
            "Prompt": f"{key_of(self.client.keymap, 'edit', 'new-line')} starts a new line.",
        }
        return [("muted", notes[self.label])]

    def on_complete(self) -> None:
        if self.label == "Folder":
            self.client.spawn(self._complete_folder())
        else:
            self.next_input()

    async def _complete_folder(self) -> None:
        typed, path = self._folder.text, self._path()
        names = await asyncio.to_thread(_folders_like, path)
        if typed != self._folder.text:
            return
        start = os.path.basename(path)
        rest = os.path.commonprefix(names)[len(start) :]  # noqa: RUF071
        if rest and start:
            self._folder.set_text(typed + rest + ("/" if len(names) == 1 else ""))
        if len(names) > 1 and start not in names and (rest or not self._matches):
            self._matches[:] = names
        elif not (rest and start):
            self.next_input()  # Nothing is left to complete, so Tab moves on as elsewhere.

    async def _start(self, values: dict[str, str]) -> None:
        folder = self._path()
        if not await asyncio.to_thread(os.path.isdir, folder):
            raise TermdeckError(f"there is no folder {folder}")
        before = set(self.client.deck.sessions.open)
        try:
            await self.client.call(
                "new",
                agent=values["Agent"],
                cwd=folder,
                name=values["Name"].strip() or None,
                permission=values["Permission"],
                worktree=values["Work in"] == "worktree",
                prompt=values["Prompt"].strip() or None,
            )
        except TermdeckError:
            # A session that failed to start says why in its pane; keep the prompt to retry with.
            if values["Prompt"].strip() or before == set(self.client.deck.sessions.open):
                raise
