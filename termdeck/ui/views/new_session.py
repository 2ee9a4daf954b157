"""The dialog that starts an agent, or several on one prompt."""

import asyncio
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from termdeck.agents.profile import SHELL
from termdeck.config.sections.general import General
from termdeck.core.errors import TermdeckError
from termdeck.core.project import project_holding
from termdeck.core.text import listed, one_line
from termdeck.plans.comparison.candidates import is_checked_unasked
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.session_actions import folder_here
from termdeck.ui.text.paths import abbreviated, expanded
from termdeck.ui.text.spans import Line
from termdeck.ui.views.agent_choice import (
    AgentChoice,
    AgentProblems,
    AgentTicks,
    find_agent_problems,
)
from termdeck.ui.views.form import ChoiceField, Form, Input
from termdeck.ui.views.project_habits import Habits, KnownProject, known_projects, remember
from termdeck.ui.widgets.field import Field

_MOST_FOLDERS = 2000
_PROMPT_LINES = 2
_LONGEST_PROJECT = 30
_NO_PROJECT = "another"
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


async def open_new_session(client: Client, folder: str | None = None, machine: str = "") -> None:
    """It starts in `folder`, or else where the focused pane is."""
    beside_agent = folder is not None or bool(client.session and client.session.is_agent)
    folder = folder or await folder_here(client)
    problems, projects = await asyncio.gather(
        find_agent_problems(client), known_projects(client, folder)
    )
    project = project_holding((one.project for one in projects), folder)
    worktrees = await asyncio.to_thread((client.deck.paths.data / "worktrees").resolve)
    if project and beside_agent and Path(folder).is_relative_to(worktrees):
        folder = project.folder  # That worktree is another agent's, and goes when its work lands.
    client.open(NewSessionForm(client, folder, problems, projects))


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


def _by_name(projects: Sequence[KnownProject]) -> dict[str, KnownProject]:
    """Projects of one name are told apart by the folder above, and failing that by their ids."""
    named: dict[str, KnownProject] = {}
    counts = Counter([_NO_PROJECT, *(one.project.name for one in projects)])
    for one in projects:
        project = one.project
        above = f"{Path(project.folder).parent.name}/" if counts[project.name] > 1 else ""
        name = one_line(above + project.name, _LONGEST_PROJECT)
        named[f"{name}#{project.id}" if name in named else name] = one
    return named


class _PromptField(Field):
    def lines(self, width: int, most: int = 1) -> list[Line]:
        lines = super().lines(width, most)
        return lines + [[]] * (_PROMPT_LINES - len(lines))


class NewSessionForm(Form):
    widest = 84

    def __init__(
        self, client: Client, folder: str, problems: AgentProblems, projects: Sequence[KnownProject]
    ) -> None:
        profiles = client.deck.profiles
        self._kept, self._problems, self._projects = client.kept, problems, _by_name(projects)
        self._matches: list[str] = []
        self._chosen: set[str] = set()
        """The inputs that the user has set, which another project's habits leave alone."""
        self._agent = AgentChoice(profiles, "", problems, self._agent_chosen)
        rivals = [name for name, one in profiles.items() if one.prompt]
        self._rivals = AgentTicks(
            [one for one in rivals if one not in problems] or rivals, problems
        )
        self._project = ChoiceField(self._project_names, changed=self._project_chosen)
        self._folder = Field(abbreviated(folder, client.context.env), changed=self._folder_changed)
        self._model = Field(placeholder="the agent's own", changed=self._chose("Model"))
        self._permission = ChoiceField(self._permissions, changed=self._chose("Permission"))
        self._place = ChoiceField(self._places, changed=self._chose("Work in"))
        inputs: dict[str, Input] = {
            "Prompt": _PromptField(self._kept.first_prompt, "What should it do?", multiline=True),
            "Agent": self._agent,
            "Compare": self._rivals,
            **({"Project": self._project} if projects else {}),
            "Folder": self._folder,
            "Model": self._model,
            "Permission": self._permission,
            "Name": Field(placeholder="optional"),
            "Work in": self._place,
        }
        super().__init__(client, "New session", inputs, self._start)
        self._known: KnownProject | None = None
        self._folder_changed()

    def closed(self) -> None:
        self._kept.first_prompt = "" if self._busy else self.inputs["Prompt"].text

    def on_cancel(self) -> None:
        super().on_cancel()
        self._kept.first_prompt = ""

    # --- The choices ---

    def _chose(self, label: str) -> Handler:
        return partial(self._chosen.add, label)

    def _agents(self) -> list[str]:
        return [self._agent.text, *self._rivals.agents]

    def _permissions(self) -> list[str]:
        profiles = [self.client.deck.profiles[agent] for agent in self._agents()]
        shared = (mode for mode in _PERMISSIONS if all(mode in p.permissions for p in profiles))
        return list(dict.fromkeys(["default", *shared]))

    def _places(self) -> list[str]:
        return ["worktree"] if self._rivals.agents else list(_PLACES)

    def _project_names(self) -> list[str]:
        return [*self._projects, *([] if self._known else [_NO_PROJECT])]

    def _path(self) -> str:
        context = self.client.context
        return os.path.join(context.cwd, expanded(self._folder.text.strip(), context.env))

    @property
    def _habits(self) -> Habits:
        if self._known:
            return self._known.habits
        return Habits(self.client.deck.settings[General].default_agent)

    def _project_chosen(self) -> None:
        if known := self._projects.get(self._project.text):
            self._folder.set_text(abbreviated(known.project.folder, self.client.context.env))

    def _folder_changed(self) -> None:
        self._matches.clear()
        projects = (one.project for one in self._projects.values())
        project = project_holding(projects, os.path.normpath(self._path()))
        names = (name for name, one in self._projects.items() if one.project is project)
        self._project.set_text(name := next(names, _NO_PROJECT))
        self._known = self._projects.get(name)
        if "Agent" not in self._chosen:
            self._agent.set_text(self._habits.agent or self._agent_used_last())
        if "Work in" not in self._chosen:
            self._place.set_text("worktree" if self._habits.worktree else "folder")
        self._follow_agent()

    def _agent_used_last(self) -> str:
        deck = self.client.deck
        ready = deck.profiles.keys() - self._problems.keys() - {SHELL}
        records = reversed(deck.sessions.records.values())
        return next((one.agent for one in records if one.agent in ready), "")

    def _agent_chosen(self) -> None:
        self._chosen.add("Agent")
        self._chosen.discard("Model")  # One agent's model means nothing to another.
        self._follow_agent()

    def _follow_agent(self) -> None:
        agent = self._agent.text
        if "Model" not in self._chosen:
            self._model.set_text(self._habits.models.get(agent, ""))
            self._chosen.discard("Model")
        if "Permission" not in self._chosen:
            self._permission.set_text(self._habits.permissions.get(agent, "default"))

    # --- Drawing ---

    def body(self, width: int, height: int) -> list[Line]:
        self._rivals.focused = self.input is self._rivals
        return super().body(width, height)

    def note(self) -> Line:
        if isinstance(self.input, AgentChoice) and (warning := self.input.warning()):
            return warning
        if self.label == "Prompt" and self._permission.text == "full":
            return [("warning", f"Its permission is full. {_PERMISSIONS['full']}")]
        notes = {
            "Prompt": f"{key_of(self.client.keymap, 'edit', 'new-line')} starts a new line.",
            "Agent": self.client.deck.profiles[self._agent.text].title,
            "Compare": self._comparison_note(),
            "Project": "Each project remembers its agent, model and permission.",
            "Folder": "  ".join(f"{name}/" for name in self._matches[:40]) or "Tab completes.",
            "Model": f"As you would name it to {self._agent.text}.",
            "Name": "Without one, it is called after its task.",
            "Permission": _PERMISSIONS[self._permission.text],
            "Work in": _PLACES[self._place.text],
        }
        return [("muted", notes[self.label])]

    def _comparison_note(self) -> str:
        if not self._rivals.agents:
            return "Tick agents to give the same prompt, and then land the best of their work."
        commands = self._known.check if self._known else ()
        when = "" if is_checked_unasked(self._permission.text) else ", when you ask for that"
        check = f"`{one_line(' && '.join(commands), 60)}` runs on the work of each{when}"
        judged = check if commands else "The project has no check to run on their work"
        who = listed(self._agents(), 8)
        return f"{who}: each gets a worktree from your last commit. {judged}."

    # --- Keys ---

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

    # --- Starting ---

    async def _start(self, values: dict[str, str]) -> None:
        folder, agent = self._path(), values["Agent"]
        model, prompt = values["Model"].strip(), values["Prompt"].strip()
        if not await asyncio.to_thread(os.path.isdir, folder):
            raise TermdeckError(f"there is no folder {folder}")
        if agent == SHELL and (prompt or self._rivals.agents):
            raise TermdeckError("a shell takes no prompt; choose an agent")
        permission, name = values["Permission"], values["Name"].strip() or None
        worktree = self._habits.worktree if self._rivals.agents else values["Work in"] == "worktree"
        shared: dict[str, object] = {"cwd": folder, "name": name, "permission": permission}
        if self._rivals.agents:
            await self._compare(prompt, model, shared)
        else:
            own = {"agent": agent, "model": model or None, "prompt": prompt or None}
            await self._start_one({**shared, **own, "worktree": worktree})
        if agent != SHELL:
            with suppress(TermdeckError):  # It has started, and a retry would start it again.
                await remember(self.client, folder, agent, model, permission, worktree)

    async def _start_one(self, arguments: dict[str, object]) -> None:
        before = set(self.client.deck.sessions.open)
        try:
            await self.client.call("new", **arguments)
        except TermdeckError:
            # A session that failed to start says why in its pane; keep the prompt to retry with.
            if arguments["prompt"] or before == set(self.client.deck.sessions.open):
                raise

    async def _compare(self, prompt: str, model: str, shared: dict[str, object]) -> None:
        models = {**self._habits.models, self._agent.text: model}
        agents = [f"{agent}:{models.get(agent, '')}" for agent in self._agents()]
        await self.client.call("compare start", text=prompt, agent=agents, **shared)
