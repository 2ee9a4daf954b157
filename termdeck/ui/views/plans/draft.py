"""A draft, rendered: read it, change it, and run it."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.core.text import one_line, plural
from termdeck.plans.drafting.draft_files import Draft
from termdeck.plans.drafting.drafts import PlanDrafts
from termdeck.plans.drafting.rounds import plan_or_error
from termdeck.plans.model import Plan
from termdeck.plans.parsing.preview import preview, preview_lines
from termdeck.plans.parsing.source import PlanError
from termdeck.ui.client import Client
from termdeck.ui.editor import edit_file
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.blocks import verbatim
from termdeck.ui.text.markdown import markdown_lines
from termdeck.ui.text.paths import abbreviated, expanded
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.toolkit import urwid
from termdeck.ui.views.agent_choice import find_agent_problems
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.page import Page, title_bar
from termdeck.ui.views.plans.actions import discard_action, writable_drafts
from termdeck.ui.views.plans.badges import draft_badge
from termdeck.ui.views.plans.draft_editor import DraftEditor
from termdeck.ui.views.plans.start import RunForm

_WIDEST = 110
_MOST_LINES = 5000


class DraftView(Page):
    modes = ("draft", "list")

    def __init__(
        self, client: Client, draft: Draft, show_run: Callable[[Run], object], reopen: Handler
    ) -> None:
        """`reopen` shows the draft again after the user's editor, which closes every view."""
        super().__init__(client, "", self._content_lines)
        self._show_run, self._reopen = show_run, reopen
        self._draft, self._drafts = draft, client.deck.part(PlanDrafts)
        self._path = self._drafts.files.plan_path(draft)
        self._parsed: tuple[str, Plan | PlanError | None] = ("", None)
        self._shown: object = None
        self._as_order = False
        if not self._busy:
            client.spawn(self._drafts.read(draft))

    @property
    def _text(self) -> str:
        return self._drafts.texts.get(self._draft.id, "")

    @property
    def _busy(self) -> bool:
        return self._draft.id in self._drafts.activity

    # --- Drawing ---

    def compose(self, width: int, height: int) -> urwid.Widget:
        draft, text = self._draft, self._text
        if text != self._parsed[0]:
            self._parsed = (text, None)
            self.client.spawn(self._parse(text))
        activity = self._drafts.activity.get(draft.id)
        state = (text, activity, draft.objections, draft.edited, self._as_order)
        if state != self._shown:
            self._shown = state
            self.refresh()
        return super().compose(width, height)

    def title_line(self, width: int, place: str) -> Line:
        badge = draft_badge(self._drafts, self._draft)
        title = [("muted", "Drafts › "), ("heading", self._draft.title)]
        return title_bar(title, [(badge.role, f" {badge.shape} {badge.word}")], width)

    async def _parse(self, text: str) -> None:
        plan = await asyncio.to_thread(plan_or_error, text)
        if text == self._parsed[0]:
            self._parsed = (text, plan)
            self.refresh()

    def _content_lines(self, width: int) -> list[Line]:
        width, plan = min(width, _WIDEST), self._parsed[1]
        if self._as_order and isinstance(plan, Plan):
            body = verbatim("\n".join(preview_lines(preview(plan))), "text", width)
        elif self._text:
            body = markdown_lines(self._text, width)
        else:
            body = verbatim(self._draft.goal, "muted", width)
        return [*self._status_lines(width), [("border", "─" * width)], *islice(body, _MOST_LINES)]

    def _status_lines(self, width: int) -> list[Line]:
        draft, plan = self._draft, self._parsed[1]
        if activity := self._drafts.activity.get(draft.id):
            told = [("accent", f"{activity.capitalize()}."), ("muted", " It goes on if you leave.")]
            return list(wrap(told, width))
        notes: list[tuple[str, str]] = []
        if isinstance(plan, PlanError):
            unsaid = [
                one for one in plan.problems if draft.edited or str(one) not in draft.objections
            ]
            notes += (("error", f"✗ {problem}") for problem in unsaid[:5])
        elif plan:
            count = sum(not step.done for step in plan.steps)
            passed = "" if draft.objections or draft.edited else " The critic passed it."
            notes.append(("ok", f"✓ Valid, with {plural(count, 'step')} to run.{passed}"))
            notes += (("warning", f"▲ {warning}") for warning in plan.warnings[:5])
        lines = [
            line for role, text in notes for line in wrap([(role, one_line(text, 400))], width)
        ]
        if draft.objections:
            lines.append([("warning", "▲ Before your edits:" if draft.edited else "▲ Still open:")])
            lines += islice(markdown_lines(draft.objections, width), 40)
        return lines

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        valid, idle = isinstance(self._parsed[1], Plan), not self._busy
        loaded = idle and self._draft.id in self._drafts.texts
        possible = {"run": valid and idle, "order": valid, "stop": not idle}
        possible |= dict.fromkeys(("edit-here", "revise"), loaded) | {"edit": idle}
        possible |= dict.fromkeys(("save", "copy"), bool(self._text))
        if action == "remove":
            return discard_action(self.client, self._draft, self.close)
        return super().handler(action) if possible.get(action, True) else None

    def on_run(self) -> None:
        client, folder = self.client, self._draft.cwd
        file = abbreviated(str(self._path), client.context.env)

        async def ask() -> None:
            client.open(
                RunForm(client, folder, await find_agent_problems(client), self._show_run, file)
            )

        client.spawn(ask())

    def on_edit_here(self) -> None:
        self.client.open(DraftEditor(self.client, self._draft))

    def on_edit(self) -> None:
        async def edit() -> None:
            await edit_file(self.client, self._path)
            self._reopen()

        writable_drafts(self.client)
        self.client.spawn(edit())

    def on_revise(self) -> None:
        refine = partial(writable_drafts(self.client).refine, self._draft, self.client.context.env)
        self.client.open(Ask(self.client, "What should change? (may be empty)", refine))

    def on_stop(self) -> None:
        self.client.spawn(writable_drafts(self.client).stop(self._draft))

    def on_order(self) -> None:
        self._as_order = not self._as_order
        self.on_top()

    def on_copy(self) -> None:
        self.client.copy(self._text)

    def on_save(self) -> None:
        client, env = self.client, self.client.context.env
        writable_drafts(client)

        async def save(typed: str) -> None:
            path = os.path.join(self._draft.cwd, expanded(typed.strip(), env))
            await asyncio.to_thread(_write_new, Path(path), self._text)
            client.say(f"saved {abbreviated(path, env)}")

        title = f"Save in {one_line(os.path.basename(self._draft.cwd), 30)} as"
        client.open(Ask(client, title, lambda typed: client.spawn(save(typed)), "PLAN.md"))


def _write_new(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise TermdeckError(f"cannot save {path}: {error.strerror}; choose another name") from error
