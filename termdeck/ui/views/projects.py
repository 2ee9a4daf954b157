"""The project switcher, and the dialog that sets a project up."""

import asyncio
from collections.abc import Iterator
from functools import partial

from termdeck.core.errors import TermdeckError
from termdeck.core.project import Project
from termdeck.core.text import one_line
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.ui import session_spans as who
from termdeck.ui.badges import badge, rolled_up, tally
from termdeck.ui.client import Client
from termdeck.ui.session_actions import folder_here
from termdeck.ui.text import spans
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, clip, fit
from termdeck.ui.views.agent_choice import AgentChoice, AgentProblems, find_agent_problems
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.finder import FinderItem, FinderView
from termdeck.ui.views.form import ChoiceField, Form
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.preview import Previewed
from termdeck.workspace.projects.suggestions import ProposedSettings, dollars, proposal

_COUNTS_FROM, _ACTIVITY_FROM = 50, 70
_NO_AGENT = "any"
_NOTES = {
    "Name": "All this is stored by termdeck; nothing is written to the repository.",
    "Agent": "What its new sessions and its plans use, unless told otherwise.",
    "Check": "The command that says a plan's step is done, where the plan names none.",
    "Setup": "Runs in each new worktree, before its agent starts.",
    "Spend cap": "Dollars that its plans may spend together.",
}


async def open_switcher(client: Client) -> None:
    deck, projects = client.deck, client.deck.part(Projects)
    await projects.settled()
    shown = deck.tabs.project(client.viewpoint)
    remote = (one.record for one in deck.sessions.remote.values())
    records = [*deck.sessions.records.values(), *remote]
    used = {record.project: record.created_at for record in records}

    def entry(project: Project | None) -> FinderItem:
        name = project.name if project else "All projects"
        folder = one_line(abbreviated(project.folder, client.context.env)) if project else ""

        def sessions() -> list[Session]:
            shown = deck.sessions.everywhere.values()
            return [one for one in shown if not project or one.record.project == project.id]

        def switch() -> None:
            client.back_to_panes()
            client.run("project switch", **({"project": project.id} if project else {"all": True}))

        def row(width: int) -> tuple[Line, Line]:
            own = sessions()
            is_shown = project.id == shown if project else not shown
            return [("strong", name), ("muted", f"  {folder}")], who.joined(
                who.shapes(rolled_up(own)),
                [("muted", f"{len(own)} open")] if own and width >= _COUNTS_FROM else [],
                [("accent", "shown")] if is_shown else [],
            )

        def previewed() -> Previewed:
            title = [("strong", name), ("muted", f"  {folder}")]
            return Previewed(project and project.id, title, partial(_session_lines, sessions()))

        return FinderItem(name, switch, folder, previewed=previewed, row=row)

    known = [*projects.known.values(), *projects.remote.values()]
    latest = sorted(known, key=lambda one: -used.get(one.id, one.created_at))
    client.open(FinderView(client, "Projects", [entry(None), *map(entry, latest)]))


def _session_lines(sessions: list[Session], width: int) -> Iterator[Line]:
    """The most urgent first."""
    if not sessions:
        yield [("muted", "No session is open in it.")]
    if counts := tally(sessions).items():
        words = who.joined(*([(one.role, f"{count} {one.word}")] for one, count in counts))
        shapes = [(one.role, f"{one.shape}{count} ") for one, count in counts]
        yield from (words if spans.width(words) <= width else clip(shapes, width), [])
    is_wide = width >= _ACTIVITY_FROM
    labels, places = (min(44, width * 2 // 5), width // 5) if is_wide else (width * 3 // 5, width)
    for one in sorted(sessions, key=lambda one: -badge(one).urgency):
        line = fit(who.titled(one, labels), labels + 2)
        place = who.place(one, min(places, width - labels - 2))
        about = who.joined(who.changes(one), who.activity(one))
        yield clip([*line, *fit(place, places + 2), *about], width) if is_wide else [*line, *place]


async def open_setup(client: Client) -> None:
    project = await client.deck.part(Projects).of_folder(await folder_here(client))
    offered = await asyncio.to_thread(proposal, project)
    client.open(SetupForm(client, project, offered, await find_agent_problems(client)))


class SetupForm(Form):
    def __init__(
        self, client: Client, project: Project, offered: ProposedSettings, problems: AgentProblems
    ) -> None:
        self._project = project
        inputs: dict[str, Field | ChoiceField] = {
            "Name": Field(project.name),
            "Agent": AgentChoice([_NO_AGENT, *client.deck.profiles], offered.agent, problems),
            "Check": Field(offered.check, "none"),
            "Setup": Field(offered.setup, "none"),
            "Spend cap": Field(offered.cap, "none"),
        }
        super().__init__(client, f"Set up {project.name}", inputs, self._store)

    def note(self) -> Line:
        if isinstance(self.input, AgentChoice) and (warning := self.input.warning()):
            return warning
        return [("muted", _NOTES[self.label])]

    async def _store(self, values: dict[str, str]) -> None:
        client = self.client
        if (cap := dollars(values["Spend cap"])) is None:
            raise TermdeckError("the spend cap must be a number of dollars, such as 25")
        result = await client.call(
            "init",
            cwd=self._project.folder,
            name=values["Name"],
            agent="" if values["Agent"] == _NO_AGENT else values["Agent"],
            check=[values["Check"]],
            setup=values["Setup"].strip(),
            max_cost=cap,
        )
        client.say(f"{result['name']} is set up")
        if hidden := result["overridden"]:
            question = f"{one_line('. '.join(hidden), 600)}. Remove such values from the file?"
            client.open(
                Confirm(client, "Overridden", question, partial(client.run, "config prune"))
            )
