"""The search's filters, and the dialogs that choose them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.core.machine import split_machine
from termdeck.core.project import Project
from termdeck.core.text import one_line
from termdeck.deck.projects import Projects
from termdeck.transcripts.dates import parse_date
from termdeck.transcripts.index import Filter, Transcripts
from termdeck.turns.transcripts.library import Library
from termdeck.ui.client import Client
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.transcripts.results import SearchRequest

_ANY = {"project": "all projects", "agent": "all agents", "date": "any time"}
_PERIODS = {"today": "today", "past week": "7d", "past month": "30d", "past year": "365d"}


class Filters:
    def __init__(self, client: Client, changed: Callable[[], object]) -> None:
        self._client, self._changed = client, changed
        self.where = Filter()
        self._chosen: dict[str, str] = {}
        self._machine: str | None = None
        self._project = ""
        if project := client.deck.part(Projects).shown(client.viewpoint):
            self._take_project(project)
            self._chosen["project"] = project.name

    def request(self, typed: str) -> SearchRequest:
        return SearchRequest(typed, self.where, machine=self._machine, project=self._project)

    def labels(self) -> list[tuple[str, str, bool]]:
        """Each filter's action, what it is set to, and whether that leaves anything out."""
        return [
            (name, self._chosen.get(name, all), name in self._chosen) for name, all in _ANY.items()
        ]

    async def pick_project(self) -> None:
        client, projects = self._client, self._client.deck.part(Projects)
        await projects.settled()
        here = client.session.record.project if client.session else ""
        known = [*projects.known.values(), *projects.remote.values()]
        known.sort(key=lambda project: project.id != here)
        entries = [
            PickerItem(
                project.name,
                partial(self._set_project, project),
                one_line(abbreviated(project.folder, client.context.env)),
                "here" if project.id == here else "",
            )
            for project in known
        ]
        # Agents that ran outside termdeck may have worked in folders of no project.
        folders = await client.deck.part(Library).read(Transcripts.folders)
        entries += [
            PickerItem(
                one_line(abbreviated(folder, client.context.env)),
                partial(self._set_folders, Path(folder).name or folder, (folder,)),
            )
            for folder in folders
            if not any(folder in project.workspaces for project in known)
        ]
        self._pick("project", partial(self._set_folders, "", ()), entries)

    async def pick_agent(self) -> None:
        deck = self._client.deck
        afar = {one.profile.name for one in deck.sessions.remote.values()}
        agents = sorted({*await deck.part(Library).read(Transcripts.agents), *afar})
        entries = [PickerItem(one_line(agent), partial(self._set_agent, agent)) for agent in agents]
        self._pick("agent", partial(self._set_agent, ""), entries)

    async def pick_date(self) -> None:
        client = self._client
        entries = [
            PickerItem(name, partial(self._set_dates, age, name)) for name, age in _PERIODS.items()
        ]
        ask = Ask(client, "From, or from..until: 2026-03-01..2026-03-15", self._set_dates)
        entries.append(PickerItem("other dates…", partial(client.open, ask)))
        self._pick("date", partial(self._set_dates, ""), entries)

    def _pick(self, name: str, clear: Callable[[], None], entries: list[PickerItem]) -> None:
        entries = [PickerItem(_ANY[name], clear), *entries]
        self._client.open(Picker(self._client, f"Filter by {name}", entries))

    def _set_folders(self, label: str, folders: tuple[str, ...]) -> None:
        self._machine, self._project = "" if folders else None, ""
        self._set("project", label, replace(self.where, folders=folders))

    def _set_project(self, project: Project) -> None:
        self._take_project(project)
        self._set("project", project.name, self.where)

    def _take_project(self, project: Project) -> None:
        """A project of this machine is also searched for on the other machines."""
        machine, id = split_machine(self._client.deck.paths, project.id)
        self._machine, self._project = (machine, id) if machine else (None, project.folder)
        self.where = replace(self.where, folders=project.workspaces)

    def _set_agent(self, agent: str) -> None:
        self._set("agent", agent, replace(self.where, agent=agent))

    def _set_dates(self, typed: str, label: str = "") -> None:
        first, _, last = (part.strip() for part in typed.partition(".."))
        since, until = (
            parse_date(first) if first else None,
            parse_date(last, True) if last else None,
        )
        label = label or (typed if last else first and f"since {first}")
        self._set("date", label, replace(self.where, since=since, until=until))

    def _set(self, name: str, label: str, where: Filter) -> None:
        self.where = where
        self._chosen.pop(name, None)
        if label:
            self._chosen[name] = one_line(label, 30)
        self._changed()
