"""Save each screen now and then, so that a restore replays little of the log."""

import asyncio
import errno
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file
from termdeck.core.paths import private_folder
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session, Stage
from termdeck.deck.session_events import Closed
from termdeck.terminal.effects import ProgramReport
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.snapshot import encode_snapshot, restore_terminal
from termdeck.terminal.state import ScreenSnapshot

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_FILE = "screen"
_DUE_BYTES = 512 << 10
_QUIET_SECONDS = 2.0
_LONGEST_WAIT_SECONDS = 10.0


@dataclass(frozen=True)
class Saved:
    terminal: Terminal
    offset: int
    title: str
    reports: dict[str, ProgramReport]


def load_snapshot(folder: Path, scrollback: int) -> Saved | None:
    """None when there is none, or it is damaged: the log alone then rebuilds the screen."""
    try:
        line, _, screen = (folder / _FILE).read_bytes().partition(b"\n")
        header = json.loads(line)
        reports = {report["id"]: ProgramReport(**report) for report in header["reports"]}
        return Saved(
            restore_terminal(screen, scrollback), header["offset"], header["title"], reports
        )
    except (OSError, ValueError, KeyError, TypeError, TermdeckError):
        return None


def _write(folder: Path, header: bytes, snapshot: ScreenSnapshot) -> None:
    content = header + b"\n" + encode_snapshot(snapshot)
    try:
        replace_file(private_folder(folder) / _FILE, content, mode=0o600)
    except OSError as error:
        if error.errno in NO_ROOM:
            # A snapshot only saves time, and the log's own failure tells the user.
            return
        raise TermdeckError(f"cannot save a screen in {folder}: {error.strerror}") from error


class Snapshots:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="snapshots")
        self._saved_at: dict[str, int] = {}
        self._due: set[str] = set()
        deck.events.listen(Closed, lambda closed: self._saved_at.pop(closed.session.id, None))

    def note_loaded(self, session: Session) -> None:
        """Its screen has just come from its snapshot, so saving that again would be a waste."""
        self._saved_at[session.id] = session.offset

    def consider(self, session: Session) -> None:
        behind = session.offset - self._saved_at.get(session.id, 0)
        if behind > _DUE_BYTES and session.id not in self._due:
            self._due.add(session.id)
            self._deck.events.spawn(self._save_when_quiet(session))

    async def _save_when_quiet(self, session: Session) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        try:
            while (
                wait := min(session.last_output + _QUIET_SECONDS, deadline) - time.monotonic()
            ) > 0:
                await asyncio.sleep(wait)
            await self.save(session)
        finally:
            self._due.discard(session.id)

    async def save(self, session: Session, again: bool = False) -> None:
        unchanged = not again and self._saved_at.get(session.id, 0) == session.offset
        removed = session.stage is Stage.CLOSED and not session.listed
        if unchanged or removed or session.mid_record or not session.restored.is_set():
            return
        self._saved_at[session.id] = session.offset
        reports = [asdict(report) for report in session.reports.values()]
        header = json.dumps({"offset": session.offset, "title": session.title, "reports": reports})
        folder, snapshot = self._deck.paths.session_folder(session.id), session.terminal.snapshot()
        await asyncio.wrap_future(self._thread.submit(_write, folder, header.encode(), snapshot))

    async def remove_folder(self, session_id: str) -> None:
        """After any snapshot that is being written, which would make the folder again."""
        self._saved_at.pop(session_id, None)
        folder = self._deck.paths.session_folder(session_id)
        await asyncio.wrap_future(self._thread.submit(shutil.rmtree, folder, ignore_errors=True))
