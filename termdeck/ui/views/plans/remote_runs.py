"""The runs of other machines, as rows of the list of runs. Whatever is done to one is a visit."""

import os
from collections.abc import Callable
from functools import partial

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.machines.machines import Machines
from termdeck.machines.messages import Count, Time
from termdeck.machines.questions import ask_for_rows
from termdeck.machines.replica import Replica
from termdeck.ui.badges import Badge, since
from termdeck.ui.text.blocks import indented
from termdeck.ui.text.spans import Line, layered, wrap
from termdeck.ui.view import View
from termdeck.ui.views.plans import badges
from termdeck.ui.views.rows import Actions, ListRow, follow
from termdeck.ui.visits.visit import visit
from termdeck.ui.widgets.preview import Previewed

_MOST_LISTED = 20
"""How many of each machine's runs are listed. The row below them opens its whole list."""
_MOST_READ = 2000
_LABEL = 8
_GOING = ("submitted", "working", "input-required")


@dataclass(frozen=True)
class RemoteRun:
    """A row of `plan list`."""

    id: str
    title: str = ""
    status: str = ""
    reason: str | None = None
    done: Count = 0
    total: Count = 0
    unverified: Count = 0
    branch: str | None = None
    merged_into: str | None = None
    spent: str | None = None
    project: str = ""
    created_at: Time = 0
    ended_at: Time | None = None

    @property
    def is_over(self) -> bool:
        return self.status not in (*_GOING, "paused")


class RemoteRuns:
    def __init__(self, view: View) -> None:
        client = self._client = view.client
        self._replicas = {} if client.context.alone else client.deck.part(Machines).replicas
        self._runs: dict[str, list[RemoteRun]] = {}
        self._problems: dict[str, str] = {}
        for replica in self._replicas.values():
            view.cleanup.callback(client.deck.events.spawn(self._follow(view, replica)).cancel)

    async def _follow(self, view: View, replica: Replica) -> None:
        await self._load(replica)
        await follow(view, partial(self._load, replica), 1)

    async def _load(self, replica: Replica) -> None:
        try:
            runs = await ask_for_rows(replica.link, "plan list", RemoteRun, _MOST_READ, all=True)
        except TermdeckError as error:
            self._problems[replica.name] = one_line(str(error), 200)
        else:
            self._runs[replica.name] = sorted(runs, key=lambda run: run.is_over)[:_MOST_LISTED]
            self._problems.pop(replica.name, None)
        self._client.redraw()

    def groups(self, named: Callable[[Badge, str], Line]) -> dict[str, list[ListRow]]:
        return {f"ON {name}": self._rows(name, named) for name in self._replicas}

    def _rows(self, machine: str, named: Callable[[Badge, str], Line]) -> list[ListRow]:
        problem = self._replicas[machine].link.refusal or self._problems.get(machine)
        rows = []
        for run in self._runs.get(machine, ()):
            left = named(badges.status_badge(run.status, run.unverified), one_line(run.title, 200))
            right = [("warning", f"  {run.unverified} unverified")] if run.unverified else []
            right += [("ok", "  merged")] if run.merged_into and not run.unverified else []
            right.append(("text", f"{f'{run.done}/{run.total}':>7}"))
            right.append(("muted", f"{since(run.ended_at or run.created_at):>4}"))
            key, left = f"{machine}/{run.id}", layered(left, "muted") if problem else left
            title = [("strong", one_line(run.title, 200))]
            shown = partial(Previewed, key, title, partial(_facts, machine, run))
            rows.append(ListRow(key, left, right, partial(self._actions, machine, run), shown))
        last = ("warning", f" ⊘ {problem}") if problem else ("muted", " ▸ all its runs and drafts")
        return [*rows, ListRow(f"{machine}/", [last], (), partial(self._actions, machine, None))]

    def _actions(self, machine: str, run: RemoteRun | None) -> Actions:
        client, focused = self._client, self._client.session
        # A new plan starts in the focused pane's folder, if that is there.
        where = focused if focused and focused.machine == machine else machine
        actions = {name: partial(visit, client, where, name) for name in ("run-plan", "draft-plan")}
        if run is None:
            return actions | {"open": partial(visit, client, where, "runs")}
        is_going = run.status in _GOING
        applies = {
            "open": True,
            "report": True,
            "pause": is_going,
            "cancel": not run.is_over,
            "resume": not (is_going or run.status == "completed"),
            "merge": not (is_going or run.merged_into),
            "remove": not is_going,
        }
        on_run = partial(visit, client, machine, "act-on-run", id=run.id)
        return actions | {name: partial(on_run, action=name) for name in applies if applies[name]}


def _facts(machine: str, run: RemoteRun, width: int) -> list[Line]:
    facts = {
        "Project": f"{machine}/{os.path.basename(run.project)}",
        "Steps": f"{run.done} of {run.total} done",
        "Why": run.reason,
        "Branch": run.branch,
        "Merged": run.merged_into and f"into {run.merged_into}",
        "Spent": run.spent,
    }
    lines: list[Line] = [[]]
    for name, text in facts.items():
        if text:
            wrapped = wrap([("text", one_line(text, 500))], max(1, width - _LABEL))
            lines += indented(wrapped, ("muted", name.ljust(_LABEL)))
    return lines
