"""The dialog that starts an agent, or several on one prompt."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from termdeck.agents.profile import SHELL
from termdeck.core.errors import TermdeckError
from termdeck.core.project import project_holding
from termdeck.core.text import listed, one_line
from termdeck.deck.habits import Habits, KnownProject
from termdeck.deck.session import Session
from termdeck.machines.machines import Machines
from termdeck.plans.comparison.candidates import is_checked_unasked
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.paths import abbreviated, expanded
from termdeck.ui.text.spans import Line
from termdeck.ui.views.agent_choice import AgentChoice, AgentTicks
from termdeck.ui.views.choice_source import ChoiceSource
from termdeck.ui.views.form import ChoiceField, Form
from termdeck.ui.widgets.field import Field

_PROMPT_LINES = 2
_LONGEST_PROJECT = 30
_NO_PROJECT = "another"
_HERE = "this one"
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


async def open_new_session(
    client: Client, beside: Session | None = None, machine: str = ""
) -> None:
    """It starts on `machine`, or else where `beside` or the focused pane is."""
    beside = beside or client.session
    source = ChoiceSource(client, beside)
    machine = machine or (beside.machine if beside else "")
    if not machine:
        await source.fetch("")
    client.open(NewSessionForm(client, source, machine))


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

    def __init__(self, client: Client, source: ChoiceSource, machine: str) -> None:
        self._kept, self._source, self._machine = client.kept, source, machine
        self._matches: list[str] = []
        self._chosen: set[str] = set()
        """The inputs that the user has set, which another project's habits leave alone."""
        self._known: KnownProject | None = None
        replicas = client.deck.part(Machines).replicas
        names, bad = [_HERE, *replicas], [one for one in replicas if replicas[one].link.refusal]
        self._machines = ChoiceField(lambda: names, machine, bad, self._machine_chosen)
        self._has_machines = bool(replicas)
        self._prompt = _PromptField(self._kept.first_prompt, "What should it do?", multiline=True)
        self._project = ChoiceField(self._project_names, changed=self._project_chosen)
        self._folder = Field(changed=self._folder_typed)
        self._model = Field(placeholder="the agent's own", changed=self._chose("Model"))
        self._permission = ChoiceField(self._permissions, changed=self._chose("Permission"))
        self._name = Field(placeholder="optional")
        self._place = ChoiceField(self._places, changed=self._chose("Work in"))
        super().__init__(client, "New session", {"Prompt": self._prompt}, self._start)
        self.cleanup.callback(source.close)
        source.arrived = self._arrived
        self._show_machine()

    def _machine_chosen(self) -> None:
        """Its agents, models and folders are not those of the last one."""
        self._machine = "" if self._machines.text == _HERE else self._machines.text
        self._chosen &= {"Permission", "Work in"}
        self._show_machine()

    def _arrived(self, machine: str) -> None:
        if machine == self._machine:
            self._show_machine()

    def _show_machine(self) -> None:
        self._choices = choices = self._source.of(self._machine)
        agents, self._projects = choices.agents, _by_name(choices.projects)
        problems = {name: one.problem for name, one in agents.items() if one.problem}
        self._chosen.discard("Agent")
        self._agent = AgentChoice(agents, "", problems, self._agent_chosen)
        rivals = [name for name, one in agents.items() if one.takes_prompt] or list(agents)
        ready = [one for one in rivals if one not in problems]
        self._rivals = AgentTicks(ready or rivals, problems)
        self.show_inputs(
            {
                "Prompt": self._prompt,
                **({"Machine": self._machines} if self._has_machines else {}),
                "Agent": self._agent,
                "Compare": self._rivals,
                **({"Project": self._project} if self._projects or self._machine else {}),
                "Folder": self._folder,
                "Model": self._model,
                "Permission": self._permission,
                "Name": self._name,
                "Work in": self._place,
            }
        )
        if "Folder" not in self._chosen:
            self._folder.set_text(abbreviated(choices.folder, {"HOME": choices.home}))
            self._chosen.discard("Folder")
        self._folder_changed()

    def closed(self) -> None:
        self._kept.first_prompt = "" if self._busy else self.inputs["Prompt"].text
        super().closed()

    def on_cancel(self) -> None:
        super().on_cancel()
        self._kept.first_prompt = ""

    # --- The choices ---

    def _chose(self, label: str) -> Handler:
        return partial(self._chosen.add, label)

    def _agents(self) -> list[str]:
        return [self._agent.text, *self._rivals.agents]

    def _permissions(self) -> list[str]:
        agents = [self._choices.agents[agent] for agent in self._agents()]
        shared = (mode for mode in _PERMISSIONS if all(mode in one.permissions for one in agents))
        return list(dict.fromkeys(["default", *shared]))

    def _places(self) -> list[str]:
        return ["worktree"] if self._rivals.agents else list(_PLACES)

    def _project_names(self) -> list[str]:
        return [*self._projects, *([] if self._known else [_NO_PROJECT])]

    def _path(self) -> str:
        typed = expanded(self._folder.text.strip(), {"HOME": self._choices.home})
        return os.path.join(self._choices.cwd, typed)

    @property
    def _habits(self) -> Habits:
        if self._known:
            return self._known.habits
        return Habits(self._choices.default_agent)

    def _project_chosen(self) -> None:
        if known := self._projects.get(self._project.text):
            self._folder.set_text(abbreviated(known.project.folder, {"HOME": self._choices.home}))

    def _folder_typed(self) -> None:
        self._chosen.add("Folder")
        self._folder_changed()

    def _folder_changed(self) -> None:
        self._matches.clear()
        projects = (one.project for one in self._projects.values())
        project = project_holding(projects, os.path.normpath(self._path()))
        names = (name for name, one in self._projects.items() if one.project is project)
        self._project.set_text(name := next(names, _NO_PROJECT))
        self._known = self._projects.get(name)
        if "Agent" not in self._chosen:
            self._agent.set_text(self._habits.agent or self._choices.likely_agent)
        if "Work in" not in self._chosen:
            self._place.set_text("worktree" if self._habits.worktree else "folder")
        self._follow_agent()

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
        if why := self._source.problems.get(self._machine):
            return [("warning", f"{why}. Enter tries again.")]
        if not self._source.has(self._machine):
            return [("muted", f"Asking {self._machine or 'this machine'} what it has…")]
        if isinstance(self.input, AgentChoice) and (warning := self.input.warning()):
            return warning
        if self.label == "Prompt" and self._permission.text == "full":
            return [("warning", f"Its permission is full. {_PERMISSIONS['full']}")]
        notes = {
            "Prompt": f"{key_of(self.client.keymap, 'edit', 'new-line')} starts a new line.",
            "Agent": self._choices.agents[self._agent.text].title,
            "Machine": "The agents, projects and folders below are that machine's.",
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
        names = await self._source.folders_like(machine := self._machine, path)
        if (typed, machine, "Folder") != (self._folder.text, self._machine, self.label):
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

    async def _start(self, _values: dict[str, str]) -> None:
        if not self._source.has(self._machine):
            await self._await_choices()
        folder, agent, on = self._path(), self._agent.text, self._machine
        model, prompt = self._model.text.strip(), self._prompt.text.strip()
        await self.client.call("machine folders", on=on, start=folder, check=True)
        if agent == SHELL and (prompt or self._rivals.agents):
            raise TermdeckError("a shell takes no prompt; choose an agent")
        permission, name = self._permission.text, self._name.text.strip() or None
        worktree = self._habits.worktree if self._rivals.agents else self._place.text == "worktree"
        shared: dict[str, object] = {"on": on, "cwd": folder, "name": name}
        shared["permission"] = permission
        if self._rivals.agents:
            await self._compare(prompt, model, shared)
        else:
            own = {"agent": agent, "model": model or None, "prompt": prompt or None}
            await self._start_one({**shared, **own, "worktree": worktree})
        if agent != SHELL:
            habit = {"agent": agent, "model": model, "permission": permission, "worktree": worktree}
            with suppress(TermdeckError):  # It has started, and a retry would start it again.
                await self.client.call("machine remember", on=on, folder=folder, **habit)

    async def _await_choices(self) -> None:
        await self._source.fetch(machine := self._machine)
        if self not in self.client.views or machine != self._machine:
            raise TermdeckError("nothing was started")
        # Nothing could be chosen from lists that had not arrived.
        if self._permission.text == "full" or self.label not in ("Prompt", "Machine"):
            raise TermdeckError("these choices have only just arrived; check them, and press Enter")

    async def _start_one(self, arguments: dict[str, object]) -> None:
        sessions = self.client.deck.sessions.everywhere
        before = set(sessions)
        try:
            await self.client.call("new", **arguments)
        except TermdeckError:
            # A session that failed to start says why in its pane; keep the prompt to retry with.
            if arguments["prompt"] or not sessions.keys() - before:
                raise

    async def _compare(self, prompt: str, model: str, shared: dict[str, object]) -> None:
        models = {**self._habits.models, self._agent.text: model}
        agents = [f"{agent}:{models.get(agent, '')}" for agent in self._agents()]
        await self.client.call("compare start", text=prompt, agent=agents, **shared)
        if self._machine and self in self.client.views:  # A comparison here opens it by itself.
            self.client.act("overview")
