"""The images that a composer's text names, and the files that were dropped into it."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, plural, visible
from termdeck.deck.session import Session
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.images import as_dropped, may_name_images, without_images
from termdeck.prompts.outbox import Drops, Outbox, drops_in
from termdeck.prompts.pasted_files import may_be_drop
from termdeck.ui.client import Client
from termdeck.ui.prompt_sending import images_for
from termdeck.ui.remote_pastes import files_pasted, picture_pasted
from termdeck.ui.text.spans import Line, clip
from termdeck.ui.widgets.field import Field


class Attachments:
    def __init__(self, client: Client, field: Field, session: Session) -> None:
        self._client, self._field, self._session = client, field, session
        self._outbox = client.deck.part(Outbox)
        self._drops = dict(self._outbox.drops.get(session.id) or {})
        self._noting: list[asyncio.Task[None]] = []
        self._images: list[str] = []
        self._finding_images = client.deck.events.spawn(self._find_images())

    def edited(self) -> None:
        if self._finding_images.done():
            self._finding_images = self._client.deck.events.spawn(self._find_images())

    async def _find_images(self) -> None:
        """One search at a time, which goes on until it has seen the latest text."""
        text = None
        while text != self._field.text:
            text, found = self._field.text, list[str]()
            with suppress(TermdeckError):
                found = (await images_for(self._client, self._session, text))[1]
            if (images := [*dict.fromkeys([*without_images(text)[1], *found])]) != self._images:
                self._images = images
                self._client.redraw()

    def store(self) -> None:
        """Call when the draft has been stored."""
        draft = self._client.deck.part(ComposerDrafts).composer(self._session.id)
        self._outbox.keep_drops(self._session.id, draft, self._drops)

    def pasted(self, text: str) -> None:
        # A path that is pasted on another machine does not name a file on this one.
        if may_be_drop(text) and not self._client.context.link:
            self._noting.append(self._client.spawn(self._note_drop(text)))

    async def _note_drop(self, text: str) -> None:
        if files := await files_pasted(self._client, text):
            self._drops[visible(text.replace("\r\n", "\n").replace("\r", "\n")).strip()] = files
            self.store()

    async def add_picture(self) -> None:
        if not (file := await picture_pasted(self._client)):
            raise TermdeckError("no picture could be read from the clipboard")
        self._drops[words := as_dropped(str(file))] = [str(file)]
        self._field.insert(f" {words} " if self._field.before_cursor.strip() else f"{words} ")

    async def drops(self, text: str) -> Drops:
        await asyncio.gather(*self._noting)
        return drops_in(text, self._drops)

    def lines(self, recipients: Sequence[Session], width: int) -> list[Line]:
        machines = ", ".join(dict.fromkeys(one.machine for one in recipients if one.machine))
        drops = drops_in(self._field.text, self._drops) if machines else {}
        files = [file for some in drops.values() for file in some]
        lines: list[Line] = []
        if images := [*dict.fromkeys([*self._images, *filter(may_name_images, files)])]:
            lines.append([("accent", f"{plural(len(images), 'image')} "), ("text", _names(images))])
            if blind := {one.profile.name for one in recipients if not one.profile.image_label}:
                lines.append([("warning", f"{', '.join(sorted(blind))} gets only the path")])
        if files:
            lines.append([("accent", f"to copy to {machines}: "), ("text", _names(files))])
        if machines and not self._session.machine and set(images) - set(files):
            lines.append([("warning", f"only a file that you drop is copied to {machines}")])
        return [clip(line, width) for line in lines]


def _names(paths: Sequence[str]) -> str:
    return ", ".join(one_line(os.path.basename(path)) for path in paths)
