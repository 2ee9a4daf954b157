"""Questions that an agent asks while it works on, as Codex does.

Its screen soon shows only how many wait, so they are read once and remembered. The agent drops them
when its turn ends. They stay in the inbox until its next turn, and the answers become a prompt.
"""

import time
from functools import partial
from itertools import dropwhile

from termdeck.agents.dialogs import Dialog
from termdeck.agents.verdict import Verdict
from termdeck.core.answer import Answer
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.deck.summaries import Summaries
from termdeck.watch import timing
from termdeck.watch.decide_request import decide_questions
from termdeck.watch.dialog_keys import DialogKeys
from termdeck.watch.events import AnsweredLate
from termdeck.watch.evidence import AT_REST
from termdeck.watch.postings import Posting, Postings
from termdeck.watch.program import RequestChanged, WatchedProgram
from termdeck.watch.reports import Reports
from termdeck.watch.screen import ScreenReader
from termdeck.watch.turn import TurnTracker


class OpenQuestions:
    def __init__(
        self,
        program: WatchedProgram,
        reports: Reports,
        screen: ScreenReader,
        turn: TurnTracker,
        postings: Postings,
    ) -> None:
        self._program, self._session = program, program.session
        self._reports, self._screen, self._turn, self._postings = reports, screen, turn, postings
        self._waiting: list[Dialog] = []
        self._posting: Posting | None = None
        """Only the first of them is in the inbox."""
        self._count = 0
        """How many the agent has announced; 0 while the user has one open in the pane."""
        self._missed_at: float | None = None
        self._dropped = False
        """The agent has ended its turn without their answers."""
        self._replies: list[str] = []
        """Answers that wait for the rest, to be sent as one prompt."""
        self._seen: set[str] = set()
        """The fingerprints of those that have been read from the screen in this turn."""
        self._followed_turn = self._searched_turn = 0.0
        """The turn last looked at and the one last searched in the log, by when they began."""
        self._began_at = time.time()

    async def follow(self, verdict: Verdict) -> None:
        turn = self._turn
        if self._dropped and self._followed_turn != turn.began_at:
            self.withdraw()
        self._followed_turn = turn.began_at
        if self._posting and self._postings.is_being_answered(self._posting):
            self._program.look.within(timing.RECHECK)
        else:
            await self._follow_screen(verdict)
        if verdict.state in AT_REST and not turn.is_open and self._searched_turn != turn.began_at:
            self._searched_turn = turn.began_at
            await self._add_unseen()

    async def _follow_screen(self, verdict: Verdict) -> None:
        now = time.monotonic()
        since, waiting = self._missed_at or now, bool(self._waiting)
        match decide_questions(verdict, waiting, self._count, self._dropped, now - since):
            case "read" if verdict.dialog:
                self._missed_at = None
                await self._read(verdict.dialog)
            case "shown":
                self._missed_at = None
            case "dropped":
                self._dropped = True
            case "missed":
                self._missed_at = since
                self._program.look.within(timing.SLOW_RECHECK)
            case "gone":
                self.withdraw()

    async def _add_unseen(self) -> None:
        """A turn may end so soon after its question that only the log shows it."""
        from termdeck.agents.logged_requests import logged_questions

        session, seen, self._seen = self._session, self._seen, set()
        rules = [rule for rule in session.profile.dialogs if rule.call]
        summary = await self._program.deck.part(Summaries).of(session) if rules else None
        asked = [one for rule in rules if summary for one in logged_questions(rule, summary)]
        if self._turn.ended_at < self._began_at:
            # The last server has dealt with those before the one that it left in the inbox.
            asked = list(
                dropwhile(lambda one: not self._postings.is_inherited(one.fingerprint), asked)
            )
        if self._program.running and (
            unseen := [one for one in asked if one.fingerprint not in seen]
        ):
            self._dropped = True
            self._show([*self._waiting, *unseen])

    def withdraw(self) -> None:
        self._send_replies()
        self._show([])
        self._count, self._missed_at, self._dropped = 0, None, False

    async def _read(self, dialog: Dialog) -> None:
        found = await self._keys(dialog).peek(dialog) if dialog.rule.peek else [dialog]
        if found is None:
            self._program.look.within(timing.SLOW_RECHECK)
        elif self._program.running:
            self._send_replies()
            self._count, self._dropped = dialog.count, False
            self._seen.update(one.fingerprint for one in found)
            self._show(found)

    def _show(self, waiting: list[Dialog], anew: bool = False) -> None:
        """A question keeps its signal for as long as it is first in line."""
        before, self._waiting = self._waiting, waiting
        if before and waiting and before[0].fingerprint == waiting[0].fingerprint and not anew:
            return
        if self._posting:
            self._postings.withdraw(self._posting)
        self._posting = None
        if waiting:
            first = waiting[0]
            send = partial(self._send, first, time.monotonic())
            self._posting = self._postings.post(first.request, first.fingerprint, send)

    async def _send(self, dialog: Dialog, shown_at: float, answer: Answer) -> None:
        async with self._program.lock:
            if not (self._program.running and self._waiting):
                raise RequestChanged(self._session)
            state = self._screen.judge().state
            if state is State.BLOCKED:
                name = self._session.label
                raise TermdeckError(f"{name} waits for another answer first; nothing was sent")
            if self._dropped or state in AT_REST:
                if answer.decision == "answer":
                    quoted = "".join(f"> {line}\n" for line in dialog.request.text.splitlines())
                    self._replies.append(f"{quoted}\n{answer.text}")
            else:
                async with self._screen.enlarged():
                    await self._keys(dialog).answer(answer, shown_at)
            self._count = max(0, self._count - 1)
            self._show(self._waiting[1:], anew=True)
            if not self._waiting:
                self.withdraw()

    def _keys(self, dialog: Dialog) -> DialogKeys:
        reports = self._reports
        return DialogKeys(
            self._program, reports, self._screen, dialog.fingerprint, reports.releases
        )

    def _send_replies(self) -> None:
        replies, self._replies = self._replies, []
        if replies:
            self._program.deck.events.emit(AnsweredLate(self._session.id, "\n\n".join(replies)))
