"""Run the commands of the status line, once for all clients and only while one is attached."""

import asyncio
from collections.abc import Mapping

from termdeck.config.sections.status import SegmentCommand, StatusSettings
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import Changed, ClientAttached, ClientDetached, Message
from termdeck.deck.port_blocks import PortBlocks
from termdeck.deck.shell_lines import LineResult, outside_panes, run_line


class StatusCommands:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.results: dict[str, LineResult] = {}
        self._running: dict[tuple[str, SegmentCommand], asyncio.Task[None]] = {}
        self._env: Mapping[str, str] = {}
        deck.events.listen(ClientAttached, self._attached)
        deck.events.listen(ClientDetached, self._follow)
        deck.events.listen(Reloaded, self._follow)

    def _attached(self, event: ClientAttached) -> None:
        self._env = event.env
        self._follow(event)

    def _follow(self, _event: object) -> None:
        settings = self._deck.settings[StatusSettings]
        names = settings.shown if self._deck.tabs.attached else ()
        wanted = {(name, settings.commands[name]) for name in names if name in settings.commands}
        for key in self._running.keys() - wanted:
            self._running.pop(key).cancel()
            self.results.pop(key[0], None)
        for key in wanted - self._running.keys():
            self._running[key] = self._deck.events.spawn(self._repeat(*key))

    async def _repeat(self, name: str, command: SegmentCommand) -> None:
        deck, has_told = self._deck, False
        while True:
            session = deck.sessions.open.get(deck.tabs.focused(deck.tabs.viewpoint) or "")
            folder, env = outside_panes(deck, session, self._env)
            env = await deck.part(PortBlocks).given_to(env, folder)
            result = await run_line(command.run, folder, env, command.timeout)
            # Only the first failure is a message. After that, the segment's ✗ shows it.
            if result.failure and not has_told:
                has_told = True
                deck.events.emit(Message(f"the segment {name} {result.failure}", error=True))
            if result != self.results.get(name):
                self.results[name] = result
                deck.events.emit(Changed(sessions=()))
            await asyncio.sleep(command.every)
