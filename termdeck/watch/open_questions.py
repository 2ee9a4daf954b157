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
from termdeck.prompts.queue import PromptQueue
from termdeck.watch.dialog_keys import Pressing, RequestChanged, peek
from termdeck.watch.postings import Posting, Postings
from termdeck.watch.program import Subject
from termdeck.watch.screen import room_to_read

_GONE_SECONDS = 1.5
"""The questions leave the screen a moment before the turn is reported over, and during a redraw."""


class OpenQuestions:
    def __init__(self, subject: Subject, postings: Postings) -> None:
        self._subject, self._postings = subject, postings
        self._waiting: list[Dialog] = []
        self._posting: Posting | None = None
        """That of the first one."""
        self._count = 0
        """How many the agent has announced; 0 while the user has one open in the pane."""
        self._missed_at: float | None = None
        self._dropped = False
        """The agent has ended its turn without their answers."""
        self._replies: list[str] = []
        """Answers that wait for the rest, to be sent as one prompt."""
        self._seen: set[str] = set()
        """The fingerprints of those that have been read from the screen in this turn."""
        self._turn = self._searched_turn = 0.0
        """When the turn began that was last looked at, and the one whose log was last searched."""
        self._began_at = time.time()

    async def follow(self, verdict: Verdict) -> None:
        subject, dialog = self._subject, verdict.dialog
        if self._dropped and self._turn != subject.memory.turn_began_at:
            self.withdraw()
        self._turn = subject.memory.turn_began_at
        at_rest = verdict.state in (State.IDLE, State.ERROR)
        if self._posting and self._posting.deciding:
            subject.poke(0.1)
        elif dialog and not dialog.rule.blocking:
            self._missed_at = None
            if self._dropped or not dialog.count or dialog.count != self._count:
                await self._read(dialog)
        elif self._waiting and at_rest and (self._count or self._dropped):
            self._dropped = True
        elif self._waiting and verdict.state not in (State.BLOCKED, State.UNKNOWN):
            self._missed_at = self._missed_at or time.monotonic()
            if self._dropped or time.monotonic() - self._missed_at > _GONE_SECONDS:
                self.withdraw()
            else:
                subject.poke(0.2)
        memory = subject.memory
        if at_rest and not memory.in_turn and self._searched_turn != memory.turn_began_at:
            self._searched_turn = memory.turn_began_at
            await self._add_unseen()

    async def _add_unseen(self) -> None:
        """A turn may end so soon after its question that only the log shows it."""
        from termdeck.agents.logged import logged_questions

        subject, seen, self._seen = self._subject, self._seen, set()
        rules = [rule for rule in subject.session.profile.dialogs if rule.call]
        summary = await subject.deck.part(Summaries).of(subject.session) if rules else None
        asked = [one for rule in rules if summary for one in logged_questions(rule, summary)]
        if subject.memory.turn_ended_at < self._began_at:
            # The last server has dealt with those before the one that it left in the inbox.
            asked = list(
                dropwhile(lambda one: not self._postings.is_inherited(one.fingerprint), asked)
            )
        if subject.running and (unseen := [one for one in asked if one.fingerprint not in seen]):
            self._dropped = True
            self._show([*self._waiting, *unseen])

    def withdraw(self) -> None:
        self._send_replies()
        self._show([])
        self._count, self._missed_at, self._dropped = 0, None, False

    async def _read(self, dialog: Dialog) -> None:
        found = await peek(self._subject, dialog) if dialog.rule.peek else [dialog]
        if found is None:
            self._subject.poke(0.2)
        elif self._subject.running:
            self._send_replies()
            self._count, self._dropped = dialog.count, False
            self._seen.update(one.fingerprint for one in found)
            self._show(found)

    def _show(self, waiting: list[Dialog], anew: bool = False) -> None:
        """The first keeps its signal for as long as it is the first."""
        before, self._waiting = self._waiting, waiting
        if before and waiting and before[0].fingerprint == waiting[0].fingerprint and not anew:
            return
        if self._posting:
            self._posting.withdraw()
        self._posting = None
        if waiting:
            first = waiting[0]
            deliver = partial(self._deliver, first, time.monotonic())
            self._posting = self._postings.post(first.request, first.fingerprint, deliver)

    async def _deliver(self, dialog: Dialog, shown_at: float, answer: Answer) -> None:
        subject = self._subject
        async with subject.lock:
            if not (subject.running and self._waiting):
                raise RequestChanged(subject)
            state = subject.judge().state
            if state is State.BLOCKED:
                name = subject.session.name
                raise TermdeckError(f"{name} waits for another answer first; nothing was sent")
            if self._dropped or state in (State.IDLE, State.ERROR):
                if answer.decision == "answer":
                    quoted = "".join(f"> {line}\n" for line in dialog.request.text.splitlines())
                    self._replies.append(f"{quoted}\n{answer.text}")
            else:
                await self._press(dialog, shown_at, answer)
            self._count = max(0, self._count - 1)
            self._show(self._waiting[1:], anew=True)
            if not self._waiting:
                self.withdraw()

    async def _press(self, dialog: Dialog, shown_at: float, answer: Answer) -> None:
        subject = self._subject
        async with room_to_read(subject):
            await Pressing(subject, dialog.fingerprint, subject.releases).answer(answer, shown_at)

    def _send_replies(self) -> None:
        replies, self._replies = self._replies, []
        if replies:
            queue = self._subject.deck.part(PromptQueue)
            queue.add_first(self._subject.session.id, "\n\n".join(replies))
