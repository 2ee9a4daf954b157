"""The first level: every run, and the drafts."""

import os
from functools import partial

from termdeck.core.run import Run, RunStatus
from termdeck.core.spending import total_spending
from termdeck.core.text import one_line
from termdeck.deck.projects import Projects
from termdeck.plans.drafting.draft_files import Draft
from termdeck.plans.drafting.drafts import PlanDrafts
from termdeck.plans.runs import Runs
from termdeck.ui.badges import Badge, since
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.blocks import verbatim
from termdeck.ui.text.spans import Line, fit, wrap
from termdeck.ui.toolkit import urwid
from termdeck.ui.view import View
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.plans import badges
from termdeck.ui.views.plans.actions import discard_action, run_actions
from termdeck.ui.views.plans.listing import PlanListView
from termdeck.ui.views.plans.remote_runs import RemoteRuns
from termdeck.ui.views.plans.report import ReportView, report_rows
from termdeck.ui.views.rows import ListRow
from termdeck.ui.widgets.preview import ItemPreview, Previewed

_WIDE, _MEDIUM = 98, 70
_EXAMPLE = (
    "# Release 2.0",
    "1. Update the changelog `accept: grep -q 2.0 CHANGELOG.md`",
    "2. Fix the failing tests `accept: make test`",
)


def open_run(client: Client, run: Run, step: str = "", report: bool = False) -> None:
    from termdeck.ui.views.plans.run import RunView

    _open_over_list(client, run.id, RunView(client, run, step))
    if report:
        client.open(ReportView(client, run))


def open_draft(client: Client, draft: Draft) -> None:
    from termdeck.ui.views.plans.draft import DraftView

    show_run, reopen = partial(open_run, client), partial(open_draft, client, draft)
    _open_over_list(client, draft.id, DraftView(client, draft, show_run, reopen))


def _open_over_list(client: Client, key: str, view: View) -> None:
    """Put the list of runs under `view`, so that Esc leads there. A visitor has its own list."""
    if not (client.context.alone or any(isinstance(one, RunsView) for one in client.views)):
        client.back_to_panes()
        client.open(RunsView(client))
    for one in reversed(client.views):
        if isinstance(one, RunsView):
            one.choose(key)
            break
        client.close(one)
    client.open(view)


class RunsView(PlanListView):
    modes = ("runs", "preview", "list")

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._runs, self._drafts = client.deck.part(Runs), client.deck.part(PlanDrafts)
        self._width, self._remote = _MEDIUM, RemoteRuns(self)
        self.choose("")
        self.preview = ItemPreview(self, self.previewed)

    async def load(self) -> None:
        await self._drafts.load()

    def choose(self, key: str) -> None:
        self.show(self._rows(), key)

    def _shown_runs(self) -> list[Run]:
        shows = partial(self.client.deck.part(Projects).shows, self.client.viewpoint)
        return [run for run in self._runs.all() if shows(run.project)]

    def _rows(self) -> list[ListRow]:
        runs = self._shown_runs()
        going = {run.id for run in runs if run.active or run.status is RunStatus.PAUSED}
        drafts = sorted(self._drafts.known.values(), key=lambda draft: -draft.created_at)
        groups = {
            "UNDER WAY": [self._run_row(run) for run in runs if run.id in going],
            "DRAFTS": [self._draft_row(draft) for draft in drafts],
            "PAST": [self._run_row(run) for run in runs if run.id not in going],
        }
        if afar := self._remote.groups(partial(_named, width=self._width)):
            none = ListRow("none", [("muted", " No runs yet.")], (), dict)
            groups = (groups if runs or drafts else {"ON THIS MACHINE": [none]}) | afar
        return [
            row
            for title, rows in groups.items()
            if rows
            for row in (ListRow("", []), ListRow("", [("muted strong", title)]), *rows)
        ]

    def _run_row(self, run: Run) -> ListRow:
        doubtful, wide = badges.unverified(run), self._width >= _WIDE
        right = [("warning", f"  {doubtful} unverified")] if doubtful else []
        if run.merged_into and not doubtful:
            right.append(("ok", "  merged"))
        right += _project(run.project) if wide else []
        right.append(("text", f"{badges.progress(run):>7}"))
        if self._width >= _MEDIUM:
            spent, moment = badges.spend(run), run.ended_at or run.created_at
            right.append(("muted", f"{spent:>9}{since(moment):>4}"))
        show = partial(open_run, self.client, run)
        left = _named(badges.run_badge(run), run.title, self._width)
        return ListRow(run.id, left, right, lambda: run_actions(self.client, run) | {"open": show})

    def _draft_row(self, draft: Draft) -> ListRow:
        right = [*_project(draft.cwd), ("text", " " * 16)] if self._width >= _WIDE else []
        right.append(("muted", f"{since(draft.created_at):>4}"))
        show, remove = partial(open_draft, self.client, draft), discard_action(self.client, draft)
        left = _named(badges.draft_badge(self._drafts, draft), draft.title, self._width)
        return ListRow(draft.id, left, right, lambda: {"open": show, "remove": remove})

    def previewed(self) -> Previewed | None:
        key = self.row.key if self.row else ""
        if run := self._runs.get(key):
            return Previewed(key, [("strong", run.title)], partial(report_rows, run))
        if draft := self._drafts.known.get(key):
            return Previewed(key, [("strong", draft.title)], partial(verbatim, draft.goal, "text"))
        if key == "none":
            return Previewed(key, [], self._welcome)
        return super().previewed()

    def list_width(self, width: int) -> int:
        return min(width // 2, _WIDE + 2)

    def heading(self, width: int) -> list[Line]:
        runs = self._shown_runs()
        spent = badges.spend(total_spending(runs))
        running = f"{going} running" if (going := sum(run.active for run in runs)) else ""
        remark = " · ".join(filter(None, (running, spent)))
        return [title_bar([("heading", "Runs")], [("muted", remark)], width)]

    def compose(self, width: int, height: int) -> urwid.Widget:
        self._width = self.list_width(width) if width >= self.side_by_side_from else width
        self.relist(self._rows())
        if self.rows:
            self.client.tick_ages()
        return super().compose(width, height)

    def notice(self, width: int) -> list[Line]:
        if self.rows:
            return super().notice(width)
        return [[], *([("text", "  "), *line] for line in self._welcome(width - 4))]

    def _welcome(self, width: int) -> list[Line]:
        key = partial(key_of, self.client.keymap, "runs")
        about = (
            "No runs yet. Hand over a markdown plan, and agents work through it on a branch of "
            "its own. A step is done only when its checks pass. A plan can be as short as this:"
        )
        paragraphs: list[Line] = [
            [("muted", about)],
            [],
            *([("border", "│ "), ("code", line)] for line in _EXAMPLE),
            [],
            [("key", key("run-plan")), ("text", "  Run a plan, or a one-line goal")],
            [("key", key("draft-plan")), ("text", "  Have agents write a plan from a goal")],
        ]
        return [line for one in paragraphs for line in wrap(one, min(width, 72))]

    def handler(self, action: str) -> Handler | None:
        if action in ("run-plan", "draft-plan"):
            return super().handler(action) or partial(self.client.actions[action], self.client)
        return super().handler(action)


def _named(badge: Badge, title: str, width: int) -> Line:
    word = badge.word.ljust(11 if width >= _MEDIUM else 0)
    return [(badge.role, f" {badge.shape} {word} "), ("text", title)]


def _project(folder: str) -> Line:
    return fit([("muted", f"  {one_line(os.path.basename(folder))}")], 14)
