"""Programs that run beside the sessions: in a popup over the deck, or in the background.

Each has a pty in the keeper and a screen here, so it outlives a client and a server as a session
does. But it has no record, is not among `deck.sessions`, and emits none of the events that the
watches, transcripts and checkpoints listen to. What the next server must know of it is in its
own environment, and its folder goes when it closes. `popup_agents.py` turns one that holds an agent
into a session, which keeps its id.
"""

import asyncio
import json
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from typing import Literal

from termdeck.agents.find_program import locate
from termdeck.agents.profile import SHELL
from termdeck.config.own_commands import action_of
from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.session import EndReason, SessionRecord
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.environment import POPUP_VARIABLE, program_environment
from termdeck.deck.events import Changed
from termdeck.deck.hangup import end_programs
from termdeck.deck.lifecycle import DEFAULT_SIZE, KILL_SECONDS
from termdeck.deck.output import Output
from termdeck.deck.port_blocks import PortBlocks
from termdeck.deck.replay import replay
from termdeck.deck.session import Session, Stage
from termdeck.deck.snapshots import Snapshots
from termdeck.deck.tabs import Viewpoint
from termdeck.deck.tiling import Rect
from termdeck.keeper.link import Kept
from termdeck.keeper.spawn import Spawn

POPUP_PREFIX = "popup-"
POPUP_LIMIT = 32
_SHARE = 85
_ROOMY = (82, 26)
"""With its border, what a program written for 80x24 needs."""
_LEAST = (12, 3)
_LEAST_MARGINS = (8, 2)
"""Less would show only stray letters of what lies behind."""
_INTERRUPTED = 130


@dataclass(frozen=True)
class PopupPurpose:
    title: str
    kind: Literal["popup", "background", "scratch"] = "popup"
    name: str = ""
    """Its command's name in the config, if it has one."""
    width: str = ""
    height: str = ""
    keep_open: bool = False

    @property
    def toggles(self) -> tuple[str, str]:
        """The actions that put it away. Only their direct keys are kept from its program."""
        return "popups", "scratch" if self.kind == "scratch" else action_of(self.name)

    def place(self, screen: Rect) -> Rect:
        """Where it stands on `screen`, with its border."""
        asked, whole = (self.width, self.height), (screen.width, screen.height)
        width, height = map(_extent, asked, whole, _ROOMY, _LEAST, _LEAST_MARGINS)
        return Rect((screen.width - width) // 2, (screen.height - height) // 2, width, height)


def _extent(asked: str, whole: int, roomy: int, least: int, margins: int) -> int:
    if asked:
        cells = whole * int(asked[:-1]) // 100 if asked.endswith("%") else int(asked)
        return min(whole, max(least, cells))
    cells = max(roomy, whole * _SHARE // 100)
    return cells if cells + margins <= whole else whole


class Popup(Session):
    listed = False

    def __init__(self, deck: Deck, id: str, purpose: PopupPurpose, folder: str) -> None:
        record = SessionRecord(id, id, SHELL, folder, time.time(), *DEFAULT_SIZE)
        super().__init__(record, deck.profiles[SHELL], deck.settings[TerminalSettings].scrollback)
        self.purpose = purpose
        self.kept: Kept | None = None
        """The keeper holds an exit until the popup closes, so a failure outlasts a server."""
        self.zoomed = False
        self.left_open = False
        """It was on a screen that has gone, so the next client to attach shows it."""

    @property
    def label(self) -> str:
        return self.purpose.title

    @property
    def has_failed(self) -> bool:
        """A shell's status is that of its last command, and Ctrl+C is the user's own doing."""
        ordinary = self.purpose.kind == "scratch" or self.killed_for
        return not ordinary and self.record.exit_code not in (None, 0, _INTERRUPTED)

    @property
    def last_line(self) -> str:
        terminal = self.terminal
        newest_first = range(terminal.top_line + terminal.screen.lines - 1, -1, -1)[:200]
        texts = (terminal.text(terminal.line(n)) for n in newest_first if n >= terminal.first_line)
        return next(filter(None, map(one_line, texts)), "")


@dataclass(frozen=True)
class PopupStarted:
    popup: Popup


@dataclass(frozen=True)
class PopupHidden:
    """A client shows it no longer. Another one still may."""

    popup: Popup


@dataclass(frozen=True)
class PopupEnded:
    """Its program has ended. If it has nothing to show, `PopupClosed` follows."""

    popup: Popup


@dataclass(frozen=True)
class PopupClosed:
    popup: Popup


class Popups:
    """Iterates over them, oldest first."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._popups: dict[str, Popup] = {}
        self._restoring: list[asyncio.Task[None]] = []
        self.shown: dict[Viewpoint, Popup] = {}
        """The one that each client has over its panes."""
        deck.cleanup.push_async_callback(self._save_screens)

    def __iter__(self) -> Iterator[Popup]:
        return iter(list(self._popups.values()))

    def get(self, id: str | None) -> Popup | None:
        return self._popups.get(id or "")

    # --- Showing ---

    def show(self, viewpoint: Viewpoint, popup: Popup) -> None:
        if popup.id in self._popups and self.shown.get(viewpoint) is not popup:
            self.put_away(viewpoint)
            self.shown[viewpoint], popup.left_open = popup, False
            self._deck.events.emit(Changed())

    def put_away(self, viewpoint: Viewpoint) -> None:
        """A program runs on. Output that has been seen is not kept."""
        if popup := self.shown.pop(viewpoint, None):
            if popup.stage is Stage.ENDED and popup not in self.shown.values():
                self._remove(popup)
            self._deck.events.emit(PopupHidden(popup))
            self._deck.events.emit(Changed())

    def leave(self, viewpoint: Viewpoint) -> None:
        if popup := self.shown.pop(viewpoint, None):
            popup.left_open = popup not in self.shown.values()
            self._deck.events.emit(PopupHidden(popup))

    def welcome(self, viewpoint: Viewpoint) -> None:
        if left := [popup for popup in self if popup.left_open]:
            self.show(viewpoint, left[-1])

    def fit(self, viewpoint: Viewpoint, inside: Rect) -> None:
        """Of the clients that show a popup, the one typed in last decides its size."""
        popup = self.shown[viewpoint]
        showing = [one for one in self._deck.tabs.attached if self.shown.get(one) is popup]
        if showing[-1] is viewpoint and inside.width > 0 and inside.height > 0:
            self._deck.sessions.resize(popup, inside.width, inside.height)

    # --- Starting ---

    async def start(
        self,
        purpose: PopupPurpose,
        command: Sequence[str],
        folder: str,
        env: Mapping[str, str],
        viewpoint: Viewpoint,
    ) -> Popup:
        """Run `command`, and show it to that client unless it is for the background."""
        deck, in_background = self._deck, purpose.kind == "background"
        if viewpoint not in deck.tabs.attached and not in_background:
            raise TermdeckError("a popup needs an attached terminal; run `termdeck` to attach one")
        if len(self._popups) >= POPUP_LIMIT:
            raise TermdeckError(
                f"{POPUP_LIMIT} popups and background commands are open, which is the limit; "
                "show some with `popups` in the palette, and close them"
            )
        popup = Popup(deck, POPUP_PREFIX + secrets.token_hex(4), purpose, folder)
        popup.restored.set()
        columns, lines = viewpoint.screen if viewpoint.area else DEFAULT_SIZE
        inside = purpose.place(Rect(0, 0, columns, lines - 1)).inside()  # Above the hint bar.
        deck.sessions.resize(popup, max(1, inside.width), max(1, inside.height))
        self._popups[popup.id] = popup
        deck.events.emit(PopupStarted(popup))
        # Shielded: a caller that hangs up must not leave a popup that is starting for ever.
        await asyncio.shield(self._spawn(popup, command, env, None if in_background else viewpoint))
        return popup

    async def _spawn(
        self, popup: Popup, command: Sequence[str], env: Mapping[str, str], over: Viewpoint | None
    ) -> None:
        deck, record = self._deck, popup.record
        try:
            env = program_environment(deck, record, env)
            env = await deck.part(PortBlocks).given_to(env, record.cwd)
            env[POPUP_VARIABLE] = json.dumps(asdict(popup.purpose))
            found = await asyncio.to_thread(locate, command[0], popup.profile, record.cwd, env)
            popup.left_open = over is not None
            if over and over in deck.tabs.attached:
                self.show(over, popup)
            await deck.keeper.spawn(
                Spawn(
                    popup.id,
                    popup.launch_key,
                    [found.program, *command[1:]],
                    env,
                    record.cwd,
                    record.columns,
                    record.lines,
                    log_limit=deck.settings[TerminalSettings].log_megabytes << 20,
                    files={} if over else {"stdin": "/dev/null"},
                )
            )
        except BaseException:
            if popup.kept is None:
                self._remove(popup)
            raise
        if popup.program:  # A client may have sized it while the program was on its way.
            deck.keeper.resize(popup.program.handle, record.columns, record.lines)

    def attach(self, program: Kept) -> Popup:
        """The keeper has this program, which the last server may have started."""
        popup = self._popups.get(program.session)
        if popup is None:
            popup = Popup(self._deck, program.session, PopupPurpose("popup"), "/")
            self._popups[popup.id] = popup
            self._restoring.append(self._deck.events.spawn(self._restore(popup, program)))
        popup.program = popup.kept = program
        popup.stage = Stage.RUNNING
        self._deck.events.emit(Changed())
        return popup

    async def _restore(self, popup: Popup, program: Kept) -> None:
        with suppress(TermdeckError, KeyError, ValueError):
            env = await self._deck.keeper.environment(program.handle)
            said, known = json.loads(env[POPUP_VARIABLE]), fields(PopupPurpose)
            popup.purpose = PopupPurpose(**{one.name: said[one.name] for one in known})
            popup.record.cwd = env["PWD"]
        popup.left_open = popup.purpose.kind == "popup"
        self._deck.events.emit(PopupStarted(popup))
        await replay(self._deck, popup)

    def recover(self) -> list[asyncio.Task[None]]:
        """Call once the keeper has named its programs. Returns the replays of their screens."""
        self._deck.events.spawn(self._sweep())
        restoring, self._restoring = self._restoring, []
        return restoring

    async def _sweep(self) -> None:
        """Remove the output of the popups that a reboot has ended."""
        left = self._deck.paths.sessions.glob(f"{POPUP_PREFIX}*")
        for id in await asyncio.to_thread(lambda: [folder.name for folder in left]):
            if id not in self._popups and id not in self._deck.sessions.records:
                await self._deck.part(Snapshots).remove_folder(id)

    async def _save_screens(self) -> None:
        await asyncio.gather(*map(self._deck.part(Snapshots).save, self), return_exceptions=True)

    # --- Ending ---

    def exited(self, popup: Popup, status: int) -> None:
        """A negative `status` is the number of the signal that killed its program."""
        popup.program, popup.stage = None, Stage.ENDED
        popup.record.ended_at = time.time()
        popup.record.exit_code = 128 - status if status < 0 else status
        popup.terminal.end_synchronized()
        self._deck.events.emit(PopupEnded(popup))
        if not self._is_worth_keeping(popup):
            self._remove(popup)
        self._deck.events.emit(Changed())

    def _is_worth_keeping(self, popup: Popup) -> bool:
        """A failure out of sight stays even with no output, or nobody might learn of it."""
        if popup.has_failed:
            return bool(popup.last_line) or popup not in self.shown.values()
        return popup.purpose.keep_open and not popup.killed_for and bool(popup.last_line)

    def lose_all(self) -> None:
        """The keeper has died, and the user is told of that once for every program."""
        for popup in self:
            popup.program = popup.kept = None
            self._remove(popup)

    async def close(self, popup: Popup) -> None:
        deck = self._deck
        if popup.program:
            await deck.keeper.ping()  # A frozen one would never report its end.
            popup.killed_for = EndReason.CANCELLED
            # No list would show what it left behind. A shell's jobs are the user's to keep.
            await end_programs(deck, [popup], all_processes=popup.purpose.kind != "scratch")
            try:
                async with asyncio.timeout(KILL_SECONDS):
                    await deck.events.until(lambda: popup.stage is Stage.CLOSED, PopupClosed)
            except TimeoutError:
                raise TermdeckError(
                    f"{popup.label} will not end; it may belong to another user"
                ) from None
        elif popup.stage is Stage.ENDED:
            self._remove(popup)

    def _remove(self, popup: Popup) -> None:
        deck = self._deck
        if popup.id not in self._popups:
            return
        if popup.kept:
            deck.keeper.release(popup.kept.handle)
        deck.part(Output).forget(popup)
        deck.events.spawn(deck.part(Snapshots).remove_folder(popup.id))
        self.forget(popup)

    def forget(self, popup: Popup) -> None:
        """It is a popup no longer. Its program and its folder are the caller's to deal with."""
        del self._popups[popup.id]
        popup.program, popup.stage = None, Stage.CLOSED
        self.shown = {viewpoint: one for viewpoint, one in self.shown.items() if one is not popup}
        self._deck.events.emit(PopupClosed(popup))
        self._deck.events.emit(Changed())
