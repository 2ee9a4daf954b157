"""The dialogs that run a plan or a goal, and that ask for a draft."""

import asyncio
import glob
import os
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import islice
from pathlib import Path

from termdeck.config.sections.plans import PlanSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.deck.foreground import current_folder
from termdeck.plans.drafting.draft_files import Draft
from termdeck.plans.drafting.drafts import PlanDrafts
from termdeck.plans.drafting.goals import named_file
from termdeck.plans.dry_run import dry_run_lines
from termdeck.plans.merged_steps import without_merged
from termdeck.plans.parsing.plan import read_plan
from termdeck.plans.runs import Runs
from termdeck.ui.client import Client
from termdeck.ui.text.paths import abbreviated, expanded
from termdeck.ui.text.spans import Line
from termdeck.ui.views.agent_choice import AgentChoice, AgentProblems
from termdeck.ui.views.form import ChoiceField, Form, Input
from termdeck.ui.views.page import text_page
from termdeck.ui.views.plans.option_inputs import OptionInputs
from termdeck.ui.views.plans.steering import call_asking
from termdeck.ui.widgets.field import Field
from termdeck.workspace.root import workspace_root

_DEFAULT = "default"
_PAUSE_SECONDS = 0.15
_MOST_NAMES = 500
_USUAL = ("agent", "model", "check", "permission", "until", "max_cost", "in_place")
_GIVEN_BY_THE_FORM = ("file", "goal", "detach")
_NOTES = {
    "Folder": "The project to work on.",
    "Author": "Who writes the plan.",
    "Critic": "A different agent finds more.",
}


async def plan_folder(client: Client) -> str:
    """The focused pane's folder, unless that pane is a run's worker, which has a worktree."""
    session = client.session
    if session and not client.deck.part(Runs).of_session(session.id):
        return await current_folder(client.deck, session)
    return client.context.cwd


def _agents(client: Client, problems: AgentProblems) -> ChoiceField:
    names = [one.name for one in client.deck.profiles.values() if one.headless]
    return AgentChoice([_DEFAULT, *names], client.deck.settings[PlanSettings].agent, problems)


def _chosen(name: str) -> str | None:
    return None if name == _DEFAULT else name


def _names_like(path: str) -> list[str]:
    found = sorted(islice(glob.iglob(glob.escape(path) + "*"), _MOST_NAMES))
    folders = [f"{one}/" for one in found if os.path.isdir(one)]
    return [
        one for one in found if one.lower().endswith((".md", ".markdown", ".txt", "prd.json"))
    ] + folders


class _PlanForm(Form):
    """Its first input is a goal or a file, which Tab completes; its second is the folder."""

    def __init__(
        self,
        client: Client,
        title: str,
        folder: str,
        first: tuple[str, Field],
        rest: dict[str, Input],
        submit: Callable[[dict[str, str]], Awaitable[object]],
    ) -> None:
        self.what, self._folder = first[1], Field(abbreviated(folder, client.context.env))
        super().__init__(
            client, title, {first[0]: self.what, "Folder": self._folder, **rest}, submit
        )
        self.remark: Line = []

    @property
    def folder(self) -> str:
        context = self.client.context
        typed = expanded(self._folder.text.strip(), context.env)
        return os.path.normpath(os.path.join(context.cwd, typed))

    async def checked_folder(self) -> str:
        if not await asyncio.to_thread(os.path.isdir, self.folder):
            raise TermdeckError(f"there is no folder {self.folder}")
        return self.folder

    def note(self) -> Line:
        if isinstance(self.input, AgentChoice) and (warning := self.input.warning()):
            return warning
        return self.remark if self.input is self.what else [("muted", _NOTES.get(self.label, ""))]

    def on_complete(self) -> None:
        if self.input is self.what and self.what.text:
            self.client.spawn(self._complete(self.what.text))
        else:
            self.next_input()

    async def _complete(self, typed: str) -> None:
        path = os.path.join(self.folder, expanded(typed, self.client.context.env))
        names = await asyncio.to_thread(_names_like, path)
        if typed != self.what.text:
            return
        if rest := os.path.commonprefix(names)[len(path) :]:  # noqa: RUF071
            self.what.set_text(typed + rest)
        elif len(names) > 1 and path not in names:
            self.remark = [("muted", "  ".join(one[path.rindex("/") + 1 :] for one in names[:30]))]
        else:
            self.next_input()


class RunForm(_PlanForm):
    def __init__(
        self,
        client: Client,
        folder: str,
        problems: AgentProblems,
        show: Callable[[Run], object],
        file: str = "",
    ) -> None:
        self._show = show
        what = Field(file, "a markdown file, or a one-line goal")
        params = [p for p in client.registry["plan run"].params if p.name not in _GIVEN_BY_THE_FORM]
        self._options = OptionInputs(client, params, _USUAL, problems, _DEFAULT)
        super().__init__(client, "Run a plan", folder, ("Plan", what), {}, self._start)
        self._own = dict(self.inputs)
        self.show_inputs(self._own | self._options.shown())
        self._looking: asyncio.Task[None] | None = None
        self._looked_at: object = None
        self.cleanup.callback(self._stop_looking)

    def body(self, width: int, height: int) -> list[Line]:
        self._look_if_changed()
        self.show_inputs(self._own | self._options.shown())
        return super().body(width, height)

    def note(self) -> Line:
        return super().note() if self.label in self._own else self._options.note(self.label)

    def _look_if_changed(self) -> None:
        option = self._options.text
        given = (self.what.text, self.folder, option("dialect"), bool(option("again")))
        if given != self._looked_at:
            self._stop_looking()
            self._looked_at = given
            self._looking = self.client.deck.events.spawn(self._look(partial(_summary, *given)))

    async def _look(self, summary: Callable[[], Line]) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        self.remark = await asyncio.to_thread(summary)
        self.client.redraw()

    def _stop_looking(self) -> None:
        if self._looking:
            self._looking.cancel()

    async def _start(self, values: dict[str, str]) -> None:
        folder = await self.checked_folder()
        file = await asyncio.to_thread(named_file, values["Plan"], folder)
        named = {"file": str(file)} if file else {"goal": values["Plan"]}
        asked = {**named, **self._options.values(), "detach": True}
        started = await call_asking(
            self.client, partial(self.client.call_in, folder, "plan run"), asked
        )
        if asked.get("dry_run"):
            self.client.open(text_page(self.client, "Dry run", "\n".join(dry_run_lines(started))))
            return
        self._show(await self.client.deck.part(Runs).fetch(started["id"]))
        if started["warnings"]:
            self.client.say("; ".join(started["warnings"]), error=True)


def _summary(typed: str, folder: str, dialect: str, again: bool) -> Line:
    try:
        file = named_file(typed, folder)
    except TermdeckError:
        return [("muted", "Tab completes a file's name.")]
    if file is None:
        return [("muted", "This is a goal: it runs as one step.")]
    try:
        plan = read_plan(file, None, dialect)
        project = workspace_root(Path(folder))
        plan, merged = (plan, []) if again else without_merged(plan, file, project)
    except TermdeckError as error:
        return [("warning", " ".join(str(error).removeprefix(f"{file}: ").split()))]
    left = [step for step in plan.steps if not step.done]
    unchecked = sum(not (step.checks or step.files or plan.checks) for step in left)
    told = f"{plan.title}: {len(left)} to run"
    told += f", {len(merged)} merged before" if merged else ""
    told += f", {unchecked} with no check" if unchecked else ""
    return [("ok", f"{told}. "), *(("warning", f"{one}. ") for one in plan.warnings[:2])]


class DraftForm(_PlanForm):
    def __init__(
        self, client: Client, folder: str, problems: AgentProblems, show: Callable[[Draft], object]
    ) -> None:
        self._show = show
        goal = Field(placeholder="what should be done, or a file of notes", multiline=True)
        rest: dict[str, Input] = {
            "Author": _agents(client, problems),
            "Critic": _agents(client, problems),
        }
        super().__init__(client, "Draft a plan", folder, ("Goal", goal), rest, self._start)
        self.remark = [("muted", "Agents read the project and write a plan. Nothing is changed.")]

    async def _start(self, values: dict[str, str]) -> None:
        started = await self.client.call_in(
            await self.checked_folder(),
            "plan draft",
            goal=values["Goal"],
            agent=_chosen(values["Author"]),
            critic=_chosen(values["Critic"]),
            detach=True,
        )
        self._show(self.client.deck.part(PlanDrafts).known[started["id"]])
