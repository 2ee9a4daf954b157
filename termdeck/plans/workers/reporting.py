"""How a worker's report arrives: by file from any program, or in a headless agent's JSON."""

import asyncio
import time
from contextlib import suppress

from termdeck.agents.headless import relay
from termdeck.agents.headless.base import HeadlessResult
from termdeck.agents.headless.command import dialect_of
from termdeck.agents.headless.dialects import OutputReader
from termdeck.agents.headless.trouble import trouble_in
from termdeck.agents.logs.fields import parse_object, string
from termdeck.agents.profile import Profile
from termdeck.core.decoding import NotText
from termdeck.core.job import Trouble
from termdeck.plans.workers.handoff import Handoff, report_in, tail_of

_RETRY_SECONDS = 300


class FileReporting:
    starting = False
    """The worker has not been given its prompt yet."""
    grace_seconds = 0.5
    """How long the worker may live on after its report."""

    def __init__(self, handoff: Handoff) -> None:
        self.handoff = handoff
        self.result = HeadlessResult()
        self.report: str | None = None

    def written(self) -> int:
        return 0

    async def look(self, denials: int) -> bool:
        """Whether the worker has finished, with or without a report."""
        with suppress(NotText):  # The worker may be in the middle of writing a character.
            self.report = await asyncio.to_thread(self.handoff.report)
        return self.report is not None

    async def conclude(self, exit_code: int | None) -> None:
        """Take the final report, now that the worker's program has ended."""
        try:
            self.report = await asyncio.to_thread(self.handoff.report)
        except NotText as error:
            self.result.error = str(error)


class JsonReporting(FileReporting):
    grace_seconds = 1.0

    def __init__(self, handoff: Handoff, profile: Profile) -> None:
        super().__init__(handoff)
        self._failing_since: float | None = None
        self._dialect = dialect_of(profile)
        self._reading = OutputReader(handoff.home / relay.OUTPUT_FILE, self._dialect)
        self.result = self._reading.result

    def written(self) -> int:
        return self._reading.offset

    async def look(self, denials: int) -> bool:
        await asyncio.to_thread(self._advance)
        return self.result.finished or self._is_stalled()

    def _advance(self, ended: bool = False) -> None:
        """Read new output.

        If it names no conversation, take the id that was chosen at the start.
        """
        is_first = not self._reading.offset
        self._reading.advance(ended)
        if is_first and self._reading.offset and not self.result.conversation:
            with suppress(OSError):
                wanted = parse_object((self.handoff.home / relay.COMMAND_FILE).read_text())
                self.result.conversation = string(wanted.get("conversation"))

    def _is_stalled(self) -> bool:
        """Whether the agent has retried for too long.

        The run then does the waiting, and shows it.
        """
        result, now = self.result, time.time()
        self._failing_since = (self._failing_since or now) if result.retrying else None
        if self._failing_since is None:
            return False
        hopeless = trouble_in(result.retrying) is Trouble.CREDIT
        return hopeless or max(now, result.resets_at) - self._failing_since > _RETRY_SECONDS

    async def conclude(self, exit_code: int | None) -> None:
        await asyncio.to_thread(self._advance, True)
        result, text = self.result, self.result.text.strip()
        result.error = result.error or ("" if result.finished else result.retrying)
        whole = result.finished if self._dialect else exit_code == 0 and text
        if whole and not result.error:
            self.report = report_in(text) or text
        elif exit_code and not result.error:
            stderr = await asyncio.to_thread(tail_of, self.handoff.home / relay.ERROR_FILE)
            said = stderr.decode(errors="replace")
            result.error = "\n".join((said.strip() or text).splitlines()[-3:])
