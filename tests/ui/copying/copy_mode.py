"""Copy mode on a terminal that holds some text, with no server."""

import asyncio
from contextlib import nullcontext
from types import SimpleNamespace

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.keyboard import key_named
from termdeck.ui.kept_text import KeptText
from termdeck.ui.views.scrollback import Scrollback
from tests.ui.stand_in import stand_in_client


def terminal_with(lines, columns=80, height=10):
    terminal = Terminal(columns, height)
    terminal.feed("\r\n".join(lines).encode())
    return terminal


class CopyMode:
    def __init__(self, terminal, copy_keys="vi"):
        self.copies, self.errors, self._tasks = [], [], set()
        client = stand_in_client()
        client.deck.settings = {TerminalSettings: TerminalSettings(copy_keys=copy_keys)}
        client.spawn = client.deck.events.spawn = self._spawn
        client.kept, client.copy = KeptText(None), self.copies.append
        client.fail = lambda error: self.errors.append(str(error))
        client.busy = nullcontext
        self._size = (terminal.screen.columns, terminal.screen.lines)
        session = SimpleNamespace(terminal=terminal, relay=None, offline="")
        self.view = Scrollback(client, session, self._size)
        self.views = [self.view]
        client.open, client.keyboard_view = self.views.append, lambda: self.views[-1]
        client.context = SimpleNamespace(read_only=False)

    def _spawn(self, work):
        def done(task):
            self._tasks.discard(task)
            work.close()
            if not task.cancelled() and task.exception():
                self.errors.append(str(task.exception()))

        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(done)
        return task

    async def press(self, *keys):
        """All at once, as a fast typist would."""
        for key in keys:
            self.view.press(
                key_named({" ": "space", "\r": "enter", "\x16": "ctrl+v"}.get(key, key))
            )
        await self.settle()

    async def settle(self):
        while self._tasks:
            await asyncio.wait(self._tasks)

    def rows(self):
        return self.view.rows_of(*self._size)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        self.view.closed()
        await self.settle()
