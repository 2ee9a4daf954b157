"""The work of the agents that were given one prompt, side by side."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.text import listed, plural
from termdeck.deck.session import Session
from termdeck.plans.comparison.candidates import Candidate, Comparisons
from termdeck.plans.comparison.checking import linked_at
from termdeck.terminal.events import Mouse
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.settle_guard import SettleGuard
from termdeck.ui.text.blocks import verbatim
from termdeck.ui.text.diff import diff_lines
from termdeck.ui.text.spans import Line, fit, layered, spread, wrap
from termdeck.ui.view import View
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.overview import actions, details
from termdeck.ui.views.overview.columns import AgentRow, check_result, cost
from termdeck.ui.views.overview.roster import agent_rows
from termdeck.ui.views.page import title_bar
from termdeck.ui.widgets.loader import PreviewLoader, Reading
from termdeck.ui.widgets.steps import WHEEL_LINES, list_step, wheel_step
from termdeck.workspace.repository.patches import file_stats, patch_between
from termdeck.workspace.worktrees.changes import work_of

_LEAST_COLUMN = 38
_FAILURE_LINES = 6
_SAID_LINES = 3
_ROOMY = 30


def _work_lines(paths: Paths, worktree: str, width: int) -> Iterator[Line]:
    """It blocks."""
    work = work_of(linked_at(paths, worktree))
    if not (stats := file_stats(work.git, work.old, work.new)):
        yield [("muted", "It has changed nothing.")]
    for file in stats:
        patch = patch_between(work.git, work.old, work.new, file)
        yield from diff_lines(patch, width, names=True, split=False)
        yield []


class ComparisonView(View):
    modes = ("comparison", "list")

    def __init__(self, client: Client, name: str, session: Session) -> None:
        super().__init__(client)
        self._name, self._selected = name, session
        self._comparisons, self._guard = client.deck.part(Comparisons), SettleGuard(client)
        self._loaders: dict[Session, PreviewLoader] = {}
        self._stamps: dict[Session, object] = {}
        self._shown: list[Session] = []
        """The columns of the last frame."""
        self._top = self._page = self._column = 0
        self._has_more = False
        client.spawn(self._measure())

    async def _measure(self) -> None:
        """The user may have edited a worktree since its check."""
        for session in self._sessions():
            with suppress(TermdeckError):  # Its column says so.
                await self._comparisons.measure(session.id)

    def _sessions(self) -> list[Session]:
        return self._comparisons.sessions(self._name)

    # --- Drawing ---

    def lines(self, width: int, height: int) -> list[Line]:
        rows = agent_rows(self.client.deck, sessions := self._sessions())
        if not rows:
            self.close()
            return []
        if self._selected not in sessions:
            self._selected = sessions[0]
            self._guard.note_change()
        count, at = min(len(rows), max(1, width // _LEAST_COLUMN)), sessions.index(self._selected)
        start = sessions.index(self._shown[0]) if self._shown and self._shown[0] in sessions else 0
        start = max(at - count + 1, min(start, at, len(rows) - count))
        shown, self._column = rows[start : start + count], (width + 1) // count
        self._shown, self._has_more = [row.session for row in shown], False
        title: Line = [("heading", "Compare"), ("text", f"  {rows[0].session.facts.task}")]
        place = f" {at + 1} of {len(rows)}" if count < len(rows) else ""
        lines = [title_bar(title, [("muted", place)], width)]
        if count < len(rows):
            summary = details.comparison_lines(rows, rows[at], width - 1)
            lines += [[("text", " "), *line] for line in summary]
        heads = [self._head(row, height >= _ROOMY) for row in shown]
        tallest = max(map(len, heads))
        self._page = max(1, height - len(lines) - tallest - 1)
        rule: Line = [("border", "─" * (self._column - 3))]
        columns = [
            [*head, *[[]] * (tallest - len(head)), rule, *self._work(row)]
            for head, row in zip(heads, shown, strict=True)
        ]
        for y in range(height - len(lines)):
            cells = (self._cell(*pair, y) for pair in zip(shown, columns, strict=True))
            lines.append([span for cell in cells for span in (*cell, ("border", "│"))][:-1])
        return lines

    def _cell(self, row: AgentRow, column: list[Line], y: int) -> Line:
        is_title = y == 0 and row.session is self._selected
        edge = ("accent", "▌" if is_title else " ")
        line = fit([edge, *(column[y] if y < len(column) else ())], self._column - 1)
        return layered(line, "selected") if is_title else line

    def _head(self, row: AgentRow, is_roomy: bool) -> list[Line]:
        session, width = row.session, self._column - 3
        role = "heading" if session is self._selected else "strong"
        figures = who.joined(who.changes(session), details.file_count(row))
        head = [
            spread(
                who.joined([(role, details.agent_and_model(row))], who.branch(session), joint=" "),
                [("text", " "), *who.state(session)],
                width,
            ),
            spread(who.joined(check_result(row.candidate), figures), cost(row.figures), width),
        ]
        if said := session.trouble or session.facts.last_words:
            role, most = "error" if session.trouble else "muted", _SAID_LINES if is_roomy else 1
            head += details.excerpt((role, said), width, most)
        return head

    def _work(self, row: AgentRow) -> list[Line]:
        """Why its check failed, and then its diff, as far as they are scrolled."""
        session, candidate, width = row.session, row.candidate, self._column - 3
        if candidate is None:
            return []
        loader = self._loaders[session] = self._loaders.get(session) or PreviewLoader(self)
        stamp = (candidate.tree, session.facts.added, session.facts.removed)
        if self._stamps.get(session) != stamp:
            self._stamps[session] = stamp
            loader.recheck()
        work = partial(_work_lines, self.client.deck.paths, candidate.worktree)
        end = self._top + self._page
        diff = loader.lines(session.id, Reading(work, lambda: stamp), width, end + 1)
        lines = [*_failure_lines(candidate, width), *(diff or [[("muted", "Reading…")]])]
        self._has_more |= len(lines) > end
        return lines[self._top : end]

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        client, session = self.client, self._selected
        if action == "top":
            return partial(setattr, self, "_top", 0)
        if step := list_step(action, self._page - 1, self._page):
            return partial(self._scroll, step)
        acts = actions.for_session(client, session, lambda: [session])
        acts["open"] = partial(client.show_session, session.id)
        acts["prompt-all"] = self._prompt_all
        if action in acts:
            return partial(self._guard.run_if_settled, acts[action])
        return super().handler(action)

    def _prompt_all(self) -> None:
        if not (running := [one for one in self._sessions() if one.is_alive]):
            raise TermdeckError("all of these agents have ended, so none can take a prompt")
        actions.prompt(self.client, running)

    def _scroll(self, step: int) -> None:
        if step < 0 or self._has_more:
            self._top = max(0, self._top + step)

    def _step(self, step: int) -> None:
        if self._selected in (sessions := self._sessions()):
            self._selected = sessions[(sessions.index(self._selected) + step) % len(sessions)]

    def on_left(self) -> None:
        self._step(-1)

    def on_right(self) -> None:
        self._step(1)

    def on_check(self) -> None:
        self.client.run("compare check", comparison=self._name)

    def on_end(self) -> None:
        ask_about_the_rest(self.client, self._name, "End the comparison")

    def on_back(self) -> None:
        self.close()

    def mouse(self, event: Mouse) -> None:
        self._scroll(wheel_step(event) * WHEEL_LINES)
        if event.action == "press" and (session := self.pointed_at(event)):
            self._selected = session

    def pointed_at(self, event: Mouse) -> Session | None:
        index = event.x // max(1, self._column)
        return self._shown[index] if 0 <= index < len(self._shown) else None


def _failure_lines(candidate: Candidate, width: int) -> Iterator[Line]:
    if candidate.failure:
        what, *output = candidate.failure.strip().split("\n")
        yield from wrap([("error", what)], width)
        yield from verbatim("\n".join(output[-_FAILURE_LINES:]), "muted", width)
        yield []


def ask_about_the_rest(client: Client, name: str, title: str) -> None:
    if sessions := client.deck.part(Comparisons).sessions(name):
        client.open(_EndQuestion(client, name, title, sessions))


class _EndQuestion(Confirm):
    modes = ("confirm", "comparison-end")

    def __init__(self, client: Client, name: str, title: str, sessions: list[Session]) -> None:
        self._name, self._names = (
            name,
            listed([one.facts.worktree or one.label for one in sessions]),
        )
        self._count = len(sessions)
        whose = "its" if len(sessions) == 1 else "each one's"
        question = f"Close {self._names}, and keep {whose} work on its branch?"
        super().__init__(client, title, question, partial(self._end, False))

    def _end(self, discard: bool) -> None:
        async def end(client: Client) -> None:
            with client.busy("ending the comparison"):
                client.say(await client.call("compare end", comparison=self._name, discard=discard))

        self.client.spawn(end(self.client))

    def on_discard(self) -> None:
        self.close()
        question = f"This deletes all the work of {self._names}, for good. Go on?"
        title = f"Discard {plural(self._count, 'worktree')}"
        self.client.open(Confirm(self.client, title, question, partial(self._end, True)))
