"""The first level: every run, and the drafts."""

import os
from functools import partial

from termdeck.core.run import Run, RunStatus
from termdeck.core.text import one_line
from termdeck.deck.projects import Projects
from termdeck.plans.drafting.drafts import Drafts
from termdeck.plans.drafting.shelf import Draft
from termdeck.plans.runs import Runs
from termdeck.terminal.events import Mouse
from termdeck.ui.badges import Badge, since
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.text.spans import Line, fit, spread, wrap
from termdeck.ui.view import Handler, View
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import Entry, Picker
from termdeck.ui.views.plans import badges
from termdeck.ui.views.plans.actions import discarding, run_actions
from termdeck.ui.views.plans.rows import ListRow, RowList, heading

_WIDE, _MEDIUM = 104, 64


def open_run(client: Client, run: Run, step: str = "") -> None:
    from termdeck.ui.views.plans.run import RunView

    _open_over_list(client, run.id, RunView(client, run, step))


def open_draft(client: Client, draft: Draft) -> None:
    from termdeck.ui.views.plans.draft import DraftView

    _open_over_list(client, draft.id, DraftView(client, draft))


def _open_over_list(client: Client, key: str, view: View) -> None:
    """However it was reached, Esc goes up to the list."""
    if not any(isinstance(one, RunsView) for one in client.views):
        client.back_to_panes()
        client.open(RunsView(client))
    for one in reversed(client.views):
        if isinstance(one, RunsView):
            one.rows.choose(key)
            break
        client.close(one)
    client.open(view)


class RunsView(View):
    modes = ("runs", "list")

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._runs, self._drafts = client.deck.part(Runs), client.deck.part(Drafts)
        self.rows = RowList(self._rows)
        client.spawn(self._drafts.load())

    def _rows(self) -> list[ListRow]:
        shows = partial(self.client.deck.part(Projects).shows, self.client.viewpoint)
        runs = [run for run in self._runs.all() if shows(run.project)]
        going = {run.id for run in runs if run.active or run.status is RunStatus.PAUSED}
        groups = {
            "UNDER WAY": [self._run_row(run) for run in runs if run.id in going],
            "DRAFTS": [self._draft_row(draft) for draft in self._listed_drafts()],
            "PAST": [self._run_row(run) for run in runs if run.id not in going],
        }
        return [
            row
            for title, rows in groups.items()
            if rows
            for row in (heading(), heading(("muted strong", title)), *rows)
        ]

    def _listed_drafts(self) -> list[Draft]:
        return sorted(self._drafts.known.values(), key=lambda draft: -draft.created_at)

    def _run_row(self, run: Run) -> ListRow:
        def draw(width: int) -> Line:
            badge, doubtful = badges.run_badge(run), badges.unverified(run)
            warning = [("warning", f"  {doubtful} unverified")] * bool(doubtful)
            figures = [
                *(badges.progress_bar(run, 12) if width >= _WIDE else []),
                ("text", f"{badges.progress(run):>8}"),
                ("muted", f"{badges.spend(run.cost_usd, run.tokens):>10}"),
            ]
            moment = run.ended_at or run.created_at
            return _line(badge, run.title, warning, figures, (run.project, moment), width)

        show = partial(open_run, self.client, run)
        return ListRow(draw, run.id, lambda: run_actions(self.client, run) | {"open": show})

    def _draft_row(self, draft: Draft) -> ListRow:
        def draw(width: int) -> Line:
            badge = badges.draft_badge(self._drafts, draft)
            gap = [("text", " " * (30 if width >= _WIDE else 18))]
            return _line(badge, draft.title, [], gap, (draft.cwd, draft.created_at), width)

        show, discard = partial(open_draft, self.client, draft), discarding(self.client, draft)
        return ListRow(draw, draft.id, lambda: {"open": show, "discard": discard})

    def lines(self, width: int, height: int) -> list[Line]:
        self.rows.refresh()
        runs = self._runs.all()
        spent = badges.spend(sum(run.cost_usd for run in runs), sum(run.tokens for run in runs))
        remark = [f"{sum(run.active for run in runs)} running"] * bool(runs) + [spent] * bool(spent)
        bar = title_bar([("heading", "Runs")], [("muted", " · ".join(remark))], width)
        if not self.rows:
            return [bar, [], *([("text", "  "), *line] for line in self._welcome(width - 4))]
        self.client.tick(20)
        return [bar, *self.rows.lines(width, height - 1)]

    def _welcome(self, width: int) -> list[Line]:
        key = partial(key_of, self.client.keymap, "runs")
        about = (
            "No runs yet. Hand over a markdown plan, and agents work through it on a branch of "
            "its own. A step is done only when its checks pass."
        )
        paragraphs: list[Line] = [
            [("muted", about)],
            [],
            [("key", key("run-plan")), ("text", "  Run a plan, or a one-line goal")],
            [("key", key("draft-plan")), ("text", "  Have agents write a plan from a goal")],
        ]
        return [line for one in paragraphs for line in wrap(one, min(width, 72))]

    def handler(self, action: str) -> Handler | None:
        if action in ("run-plan", "draft-plan"):
            return partial(self.client.actions[action], self.client)
        return self.rows.handler(action) or super().handler(action)

    def mouse(self, event: Mouse) -> None:
        self.rows.mouse(event, 1)

    def on_search(self) -> None:
        listed: list[Run | Draft] = [*self._runs.all(), *self._listed_drafts()]
        entries = [Entry(one.title, partial(self.rows.choose, one.id), one.id) for one in listed]
        self.client.open(Picker(self.client, "Runs and drafts", entries))

    def on_back(self) -> None:
        self.close()


def _line(
    badge: Badge, title: str, warning: Line, figures: Line, origin: tuple[str, float], width: int
) -> Line:
    folder, moment = origin
    left = [(badge.role, f" {badge.shape} {badge.word:<11}"), ("text", title)]
    if width < _MEDIUM:
        return spread(left, [*warning, *(span for span in figures[:1] if span[1].strip())], width)
    project = fit([("muted", f"  {one_line(os.path.basename(folder))}")], 18) * (width >= _WIDE)
    return spread(left, [*warning, *project, *figures, ("muted", f"{since(moment):>5}")], width)
