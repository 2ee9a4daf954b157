"""The request that a program's screen shows, where no channel has brought it.

Its text comes from the agent's log if that has it, and its answer goes back as keys.
"""

import asyncio
from dataclasses import replace
from functools import partial

from termdeck.agents.dialogs import Dialog
from termdeck.agents.request import Request
from termdeck.agents.verdict import Verdict
from termdeck.core.answer import Answer
from termdeck.core.session import State
from termdeck.deck.summaries import Summaries
from termdeck.watch import timing
from termdeck.watch.dialog_keys import DialogKeys
from termdeck.watch.evidence import Conclusion, RequestStep, Sighting
from termdeck.watch.identity import AgentTracker
from termdeck.watch.postings import Posting, Postings
from termdeck.watch.program import RequestChanged, WatchedProgram
from termdeck.watch.reports import Reports
from termdeck.watch.screen import ScreenReader
from termdeck.watch.state import StateTracker


class ScreenRequests:
    def __init__(
        self,
        program: WatchedProgram,
        reports: Reports,
        screen: ScreenReader,
        state: StateTracker,
        postings: Postings,
        agent: AgentTracker,
    ) -> None:
        self._program, self._reports, self._screen = program, reports, screen
        self._state, self._postings, self._agent = state, postings, agent
        self.noticed: Sighting | None = None
        self.posted: Sighting | None = None
        self._posting: Posting | None = None
        self._stashed = False
        """The user's draft was put aside to answer a dialog, and has to be brought back."""

    @property
    def answering(self) -> bool:
        return self._posting is not None and self._postings.is_being_answered(self._posting)

    async def carry_out(self, conclusion: Conclusion) -> None:
        if conclusion.step is RequestStep.KEEP:
            return
        self.withdraw()
        sighting = self.noticed = conclusion.sighting
        if sighting is None:
            self._bring_draft_back(conclusion.verdict)
            return
        request, dialog, reports = conclusion.request, sighting.dialog, self._reports
        if dialog and conclusion.step is RequestStep.SEARCH_LOG:
            request = await self._from_log(dialog, conclusion.verdict) or request
        elif dialog and conclusion.step is RequestStep.PEEK:
            keys = self._keys(dialog.fingerprint, reports.releases)
            if opened := await keys.peek(dialog):
                sighting, request = replace(sighting, dialog=opened[0]), opened[0].request
        if request is None or sighting.releases != reports.releases or reports.waits_on_offer:
            self._program.look.within(timing.RETRY)
        elif self._program.running:
            send = partial(self._send, sighting)
            self._posting = self._postings.post(request, sighting.fingerprint, send)
            self.posted = sighting

    def withdraw(self) -> None:
        if self._posting:
            self._postings.withdraw(self._posting)
        self.posted = self._posting = None

    def _bring_draft_back(self, verdict: Verdict) -> None:
        if self._stashed and verdict.draft is not None and verdict.state is not State.BLOCKED:
            self._stashed = False
            if not verdict.draft:
                self._program.press(*self._program.session.profile.stash_keys)

    async def _from_log(self, dialog: Dialog, verdict: Verdict) -> Request | None:
        from termdeck.agents.logged_requests import logged_request
        from termdeck.agents.logs.formats import log_format

        session, process = self._program.session, self._agent.process
        summary = await self._program.deck.part(Summaries).of(session)
        if not (summary and process):
            return None
        logs, record = log_format(session.profile.log_format), session.record

        def find() -> Request | None:
            waiting = logs.waiting_requests(record.conversation or "", record.log_home, summary)
            return logged_request(dialog, verdict.reported_message, summary, process.cwd, waiting)

        return await asyncio.to_thread(find)

    def _keys(self, fingerprint: str, releases: int) -> DialogKeys:
        return DialogKeys(self._program, self._reports, self._screen, fingerprint, releases)

    async def _send(self, sighting: Sighting, answer: Answer) -> None:
        async with self._program.lock:
            if not (self.posted is sighting and self._program.running):
                raise RequestChanged(self._program.session)
            keys = self._keys(sighting.fingerprint, sighting.releases)
            try:
                async with self._screen.enlarged():
                    await keys.answer(answer, sighting.shown_at)
            finally:
                self._stashed = self._stashed or keys.stashed
            self.withdraw()
            self.noticed = None
            same_wait = sighting.releases == self._reports.releases
            following = self._screen.judge().dialog if same_wait else None
            if not ((following and following.rule.blocking) or self._postings.any_unanswered()):
                self._state.unblock()
