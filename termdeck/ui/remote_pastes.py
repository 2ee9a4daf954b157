"""Copy a file that is pasted on a remote agent to its machine, and paste the copy's path."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.timers import move_on_after
from termdeck.deck.session import Session
from termdeck.deck.session_events import ScreenChanged
from termdeck.machines.machines import Machines
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.images import as_dropped, may_name_images
from termdeck.prompts.pasted_files import (
    discard,
    dropped_files,
    may_be_drop,
    may_be_private,
    new_place,
)
from termdeck.terminal.events import Key, Paste
from termdeck.ui.client import Client
from termdeck.ui.copied_paths import CopiedPaths

_ATTACHING_SECONDS = 3.0
_CANCEL = "ctrl+c"
_PICTURE_KEYS = ("ctrl+v", "alt+v")
"""On these, and on an empty paste, an agent looks at the clipboard of its own machine."""


async def files_pasted(client: Client, text: str) -> list[str]:
    """The files of this machine that a paste stands for."""
    files = await asyncio.to_thread(dropped_files, text)
    if not files:
        return []
    if await client.deck.part(CopiedPaths).holds(text) or _is_shown_remotely(client, files):
        client.say("that path was copied as text, so its file is not sent")
        return []
    if any(may_be_private(file) and not may_name_images(file) for file in files):
        client.say("a hidden file or one of the system's is not sent, so its path stays text")
        return []
    return files


def _is_shown_remotely(client: Client, files: Sequence[str]) -> bool:
    """Whether another machine's pane shows one of these paths.

    The user may have copied it with their terminal, which termdeck does not see.
    """
    screens = (one.terminal.text_rows() for one in client.deck.sessions.remote.values())
    shown = "".join("".join(row.split()) for rows in screens for row in rows)
    return any("".join(file.split()) in shown for file in files)


async def picture_pasted(client: Client) -> Path | None:
    """A private file with the clipboard's picture, if that holds one."""
    if not (picture := await client.desktop.picture()):
        return None
    try:
        file = await asyncio.to_thread(new_place, client.deck.paths, "clipboard.png")
        await asyncio.to_thread(file.write_bytes, picture)
    except OSError as error:
        raise TermdeckError(f"cannot save the clipboard's picture: {error.strerror}") from error
    return file


async def copy_shown(
    client: Client, machine: str, files: Sequence[str], how: str = ""
) -> list[str]:
    """Copy them there, with the progress in the hint bar. Returns their paths there."""
    from termdeck.machines.uploads import copy_files

    with _progress(client, f"copying to {machine}", how) as show:
        link = client.deck.part(Machines)[machine].link
        return await copy_files(client.deck.events, link, files, show)


@contextmanager
def _progress(client: Client, what: str, how: str) -> Iterator[Callable[[int], None]]:
    shown, waits = what, client.waiting_for

    def show(percent: int) -> None:
        nonlocal shown
        if (text := f"{what}: {percent}%{how}") != shown:
            waits[waits.index(shown)] = text
            shown = text
            client.redraw()

    waits.append(shown)
    try:
        yield show
    finally:
        waits.remove(shown)
        client.redraw()


class RemotePastes:
    """What is typed into a pane while its file is on the way waits, and so keeps its order."""

    def __init__(self, client: Client) -> None:
        self._client, self._sessions = client, client.deck.sessions
        self._waiting: dict[Session, deque[Key | Paste]] = {}
        self._copies: dict[Session, asyncio.Task[list[str]]] = {}
        client.enter = self._enter

    def _enter(self, session: Session, event: Key | Paste) -> None:
        if session in self._copies and isinstance(event, Key) and event.name == _CANCEL:
            self._copies[session].cancel()
        elif session in self._waiting:
            self._waiting[session].append(event)
        elif self._may_bring_files(session, event):
            self._waiting[session] = deque([event])
            self._client.deck.events.spawn(self._pass_on(session))
        else:
            self._sessions.enter(session, event)

    def _may_bring_files(self, session: Session, event: Key | Paste) -> bool:
        if not (session.machine and session.is_agent) or session.offline:
            return False
        if isinstance(event, Paste) and event.data:
            return may_be_drop(os.fsdecode(event.data))
        asks_for_picture = isinstance(event, Paste) or event.name in _PICTURE_KEYS
        return asks_for_picture and self._client.desktop.reads_pictures

    async def _pass_on(self, session: Session) -> None:
        waiting = self._waiting[session]
        try:
            while waiting:
                event = waiting.popleft()
                if self._may_bring_files(session, event) and (
                    copies := await self._copy(session, event)
                ):
                    await self._paste(session, copies, event)
                else:
                    self._sessions.enter(session, event)
        except Exception as error:
            cause = self._client.deck.events.describe(error)
            self._client.say(f"{cause}{self._keep_typed(session)}", error=True)
        finally:
            del self._waiting[session]

    async def _copy(self, session: Session, event: Key | Paste) -> list[str]:
        client, picture = self._client, None
        if isinstance(event, Paste) and event.data:
            files = await files_pasted(client, os.fsdecode(event.data))
        else:
            picture = await picture_pasted(client)
            files = [str(picture)] if picture else []
        if not files:
            return []
        copying = copy_shown(client, session.machine, files, " (Ctrl+C cancels)")
        self._copies[session] = task = asyncio.create_task(copying)
        try:
            await asyncio.wait([task])
        finally:
            self._copies.pop(session).cancel()
            if picture:
                discard(picture)
        if task.cancelled():
            raise TermdeckError("the copy was cancelled")
        return task.result()

    async def _paste(self, session: Session, copies: Sequence[str], event: Key | Paste) -> None:
        """One at a time, since some agents attach a file only if its path is the whole paste."""
        is_spaced = isinstance(event, Paste) and event.data.endswith(b" ")
        for number, path in enumerate(copies, 1):
            space = " " if is_spaced or number < len(copies) else ""
            before = _image_labels(session)
            self._sessions.enter(
                session, Paste(f"{as_dropped(path)}{space}".encode(errors="replace"))
            )
            if session.profile.image_label and may_name_images(path):
                await self._await_label(session, before)

    async def _await_label(self, session: Session, before: list[str]) -> None:
        """An agent reads an image in its own time, and an Enter before that would lose it."""
        async with move_on_after(_ATTACHING_SECONDS):
            await self._client.deck.events.until(
                lambda: _image_labels(session) != before, ScreenChanged
            )

    def _keep_typed(self, session: Session) -> str:
        """Keys that were meant to follow a file are never sent without it."""
        events = self._waiting[session]
        texts = (
            one.text if isinstance(one, Key) else one.data.decode(errors="replace")
            for one in events
        )
        if text := "".join(texts).strip():
            self._client.deck.part(ComposerDrafts).rescue(session.id, text)
            return ". What you typed meanwhile is in its composer"
        return ". The keys typed meanwhile were dropped" if events else ""


def _image_labels(session: Session) -> list[str]:
    terminal, label = session.terminal, session.profile.image_label
    text = "".join(terminal.text(row) for row in terminal.rows())
    return label.findall("".join(text.split())) if label else []
