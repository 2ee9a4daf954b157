"""Read a transcript, on the whole screen or inside its session's pane."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any

from termdeck.core.conversation import START, Conversation, EntryKind, Turn
from termdeck.core.session import SessionRecord
from termdeck.core.text import one_line
from termdeck.deck.events import Changed
from termdeck.deck.labels import conversation_label
from termdeck.terminal.events import Mouse
from termdeck.turns.transcripts.library import Indexed, Library
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.blocks import marked
from termdeck.ui.text.markdown import code_blocks
from termdeck.ui.text.spans import Line, layered, plain, wrap
from termdeck.ui.text.transcript import can_unfold, copy_text, usage_text
from termdeck.ui.toolkit import urwid
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.files.references import open_at, pick_reference, reference_at
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.transcripts.actions import transcript_actions
from termdeck.ui.views.transcripts.live import LiveIndexing
from termdeck.ui.views.transcripts.open_transcript import OpenTranscript
from termdeck.ui.views.transcripts.window import Place, Window
from termdeck.ui.widgets.framed import FramedView
from termdeck.ui.widgets.steps import WHEEL_LINES, list_step, wheel_step

_GUTTER = 2
_TITLE_ROOM = 24
_HINTED = 100_000
"""How much of a message each frame may look through."""
_RELOAD_SECONDS = 0.05


class Reader(FramedView):
    modes = ("reader", "list")

    def __init__(
        self,
        client: Client,
        subject: Conversation | SessionRecord,
        hit: tuple[str, int] | None = None,
    ) -> None:
        """It follows a session into new conversations. `hit` is a query and a position."""
        super().__init__(client)
        self._subject = subject
        self._library = client.deck.part(Library)
        self._window = Window(client, self._line)
        self._reading = OpenTranscript(self._library, self._ids, self._window)
        self._live = LiveIndexing(self._library)
        self._reloading: asyncio.Task[None] | None = None
        self._is_stale = self._is_ready = False
        self._is_sized = asyncio.Event()
        self.cleanup.callback(self._live.follow, None)
        self.listen(Indexed, self._indexed)
        # The client's own task, so that keys typed ahead wait for something to act on.
        self.cleanup.callback(client.spawn(self._open(hit)).cancel)

    # --- Loading ---

    def _ids(self) -> list[str]:
        if isinstance(self._subject, Conversation):
            return [self._subject.id]
        return self._library.origins().ids(self._subject)

    async def _open(self, hit: tuple[str, int] | None) -> None:
        await self._is_sized.wait()
        await (self._reading.search(*hit) if hit else self._reading.load())
        self.cleanup.callback(self.client.deck.events.spawn(self._go_live()).cancel)

    async def _go_live(self) -> None:
        subject = self._subject
        origins = self._library.origins(self.client.context.env)
        if isinstance(subject, Conversation):
            self._live.follow(await asyncio.to_thread(origins.find_source, subject))
        else:
            self.listen(Changed, lambda _: self._follow(subject))
            if source := origins.source(subject):
                await self._library.refresh(source)
            self._follow(subject)
        self._is_ready = True
        self._reload()

    def _follow(self, record: SessionRecord) -> None:
        if self._live.follow(self._library.origins().source(record)):
            self._reload()

    def _indexed(self, event: Indexed) -> None:
        if event.conversations is None or not {*event.conversations}.isdisjoint(self._ids()):
            self._reload()

    def _reload(self) -> None:
        async def reload() -> None:
            while self._is_stale:
                self._is_stale = False
                await self._reading.load()
                if self._reading.conversation is None and isinstance(self._subject, Conversation):
                    self.close()  # It has been forgotten.
                self.client.redraw()
                await asyncio.sleep(_RELOAD_SECONDS)

        self._is_stale = True
        if self._reloading is None or self._reloading.done():
            self._reloading = self.client.deck.events.spawn(reload())

    def _moved(self) -> None:
        if self._reading.moved():
            self.client.spawn(self._reading.load())

    def closed(self) -> None:
        if self._reloading:
            self._reloading.cancel()
        super().closed()

    # --- Drawing ---

    def compose(self, width: int, height: int) -> urwid.Widget:
        reading, room = self._reading, max(4, width - _GUTTER - 1)
        resized = reading.resize(room, max(1, height - 1))
        if resized and self._is_sized.is_set():
            self._reload()
        self._is_sized.set()
        body = self._window if self._window.blocks else self.fixed(self._nothing(room))
        return self.frame([self._title(width)], body)

    def _line(self, place: Place, line: Line) -> Line:
        reading, entry = self._reading, self._window.blocks[place[0]].entry
        if reading.pattern:
            line = marked(line, reading.pattern)
        if place == reading.match:
            return [("warning strong", "› "), *line]
        is_spacing = not line and place[1] == 0
        if (
            entry is reading.entry
            and entry
            and entry.kind is not EntryKind.OUTPUT
            and not is_spacing
        ):
            return [("accent", "┃ "), *line]
        return [("text", "  "), *line]

    def _title(self, width: int) -> Line:
        reading, conversation = self._reading, self._reading.conversation
        if conversation is None:
            return title_bar([("heading", "Transcript")], [], width)
        facts = []
        if reading.query:
            at, total = self._window.marked, len(reading.matches)
            which = f"{reading.matches.index(at) + 1} of " if at in reading.matches else ""
            facts.append(f"{which}{total} found")
        if conversation.turns and reading.entry:
            facts.append(f"turn {max(1, reading.entry.turn)} of {conversation.turns}")
        if reading.entry and reading.entry.rewound:
            facts.append("rewound")
        if reading.entry and reading.entry.subagent:
            facts.append(f"in {one_line(reading.entry.subagent, 30)}")
        facts += [conversation.agent, usage_text(conversation.details.usage)]
        while facts and len(" · ".join(facts)) > width - _TITLE_ROOM:
            facts.pop()
        title = conversation_label(self.client.deck, conversation)
        remark = " " + " · ".join(filter(None, facts))
        return title_bar([("heading", title)], [("muted", remark)], width)

    def _nothing(self, columns: int) -> list[Line]:
        said = "Nothing has been said here yet."
        lines = wrap([("text", said if self._is_ready else "Reading…")], columns)
        return [[], *([("text", "  "), *layered(line, "muted")] for line in lines)]

    def hints(self) -> list[Hint]:
        entry = self._reading.entry
        has_code = entry and any(mark in entry.text[:_HINTED] for mark in ("```", "~~~"))
        fold = "fold" if self._reading.is_unfolded(self._window.marked) else "unfold"
        hints = [(key, fold if word == "fold" else word) for key, word in super().hints()]
        hints.sort(key=lambda hint: hint[1] == "back")
        return [hint for hint in hints if has_code or hint[1] != "code"]

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        reading, window = self._reading, self._window
        conversation, entry = reading.conversation, reading.entry
        if action == "back":
            return self.close
        if conversation is None or entry is None:
            return None
        if step := list_step(action, max(1, window.height - 1), 0):
            return partial(self._scroll, step)
        unavailable = (
            (action == "fold" and not can_unfold(entry))
            or (action == "leave-subagent" and not entry.under)
            or (action.endswith("-match") and not reading.query)
            or (action.endswith(("-turn", "turns")) and not conversation.turns)
        )
        shared = transcript_actions(self.client, conversation)
        links = {"handed-from": conversation.handed_from, "handed-to": conversation.handed_to}
        if linked := links.get(action):
            return lambda: self.client.spawn(self._read_linked(linked))
        return None if unavailable else shared.get(action) or super().handler(action)

    async def _read_linked(self, id: str) -> None:
        found = await self._library.find(id, self.client.context.env)
        self.close()
        self.client.open(Reader(self.client, found))

    def mouse(self, event: Mouse) -> None:
        shown = self._window.shown()
        if step := wheel_step(event):
            self._scroll(step * WHEEL_LINES)
        elif event.action == "press" and event.button == 1 and 0 < event.y <= len(shown):
            place, line = shown[event.y - 1]
            text, column = plain(line), event.x - _GUTTER
            if reference_at(text, column):
                self.client.spawn(self._click_path(place, text, column))
            else:
                self._click(place)

    async def _click_path(self, place: Place, text: str, column: int) -> None:
        if not await open_at(self.client, text, column, self._folder()):
            self._click(place)

    def _click(self, place: Place) -> None:
        route, number = place
        block = self._window.blocks.get(route)
        if block and block.entry:
            self._window.marked = route
            self._moved()
            # A blank line, or its subagent's name, may stand above an entry's own first line.
            has_lead = not block.lines[0] or block.starts_subagent
            is_heading = number <= (1 if has_lead else 0)
            if can_unfold(block.entry) and (is_heading or not self._reading.is_unfolded(route)):
                self.on_fold()

    def _scroll(self, lines: int) -> None:
        self._window.scroll(lines)
        self._moved()

    def _do(self, work: Coroutine[Any, Any, object]) -> None:
        self.client.spawn(work).add_done_callback(lambda _: self._moved())

    def on_top(self) -> None:
        self._do(self._reading.go_to(START))

    def on_bottom(self) -> None:
        self._reading.follows = True
        self._do(self._reading.load())

    def on_next_entry(self) -> None:
        self._window.mark_neighbour(backwards=False)
        self._moved()

    def on_previous_entry(self) -> None:
        self._window.mark_neighbour(backwards=True)
        self._moved()

    def on_fold(self) -> None:
        self._do(self._reading.fold(self._window.marked))

    def on_leave_subagent(self) -> None:
        self._do(self._reading.fold(self._window.marked[:-1]))

    def on_fold_all(self) -> None:
        self._do(self._reading.fold_all())

    def on_next_turn(self) -> None:
        self._do(self._turn(backwards=False))

    def on_previous_turn(self) -> None:
        self._do(self._turn(backwards=True))

    async def _turn(self, backwards: bool) -> None:
        if not await self._reading.go_to_turn(backwards):
            self.client.say(f"this is the {'first' if backwards else 'last'} turn")

    def on_turns(self) -> None:
        async def pick(id: str) -> None:
            turns = await self._library.read(lambda index: index.turns(id))
            entries = [
                PickerItem(
                    turn.prompt, partial(self._jump, turn.position), remark=_turn_remark(turn)
                )
                for turn in reversed(turns)
            ]
            self.client.open(Picker(self.client, "Go to a turn", entries))

        if self._reading.conversation:
            self.client.spawn(pick(self._reading.conversation.id))

    def _jump(self, position: int) -> None:
        self._do(self._reading.go_to((position,)))

    def on_search(self) -> None:
        def search(typed: str) -> None:
            self._do(self._find(self._reading.search(typed)))

        self.client.open(Ask(self.client, "Search this transcript", search))

    def on_next_match(self) -> None:
        self._do(self._find(self._reading.next_match(backwards=False)))

    def on_previous_match(self) -> None:
        self._do(self._find(self._reading.next_match(backwards=True)))

    async def _find(self, finding: Coroutine[Any, Any, None]) -> None:
        await finding
        if self._reading.query and not self._reading.matches:
            self.client.say(f"nothing here matches {self._reading.query}")

    def on_open_path(self) -> None:
        """The marked entry is added unwrapped and last, which lists its paths first."""
        texts = [plain(line) for _, line in self._window.shown()]
        if entry := self._reading.entry:
            texts.append(copy_text(entry)[:_HINTED])
        self.client.spawn(pick_reference(self.client, "\n".join(texts), self._folder()))

    def _folder(self) -> str:
        conversation = self._reading.conversation
        return (conversation and conversation.details.folder) or self.client.context.cwd

    def on_copy(self) -> None:
        if entry := self._reading.entry:
            self.client.copy(copy_text(entry))

    def on_copy_code(self) -> None:
        if entry := self._reading.entry:
            self.client.spawn(_copy_code(self.client, entry.text))


def _turn_remark(turn: Turn) -> str:
    return f"rewound · {turn.number}" if turn.rewound else str(turn.number)


async def _copy_code(client: Client, text: str) -> None:
    blocks = await asyncio.to_thread(code_blocks, text)
    entries = [
        PickerItem(
            one_line(one.code, 70), partial(client.copy, one.code), remark=one_line(one.language)
        )
        for one in blocks
    ]
    if len(entries) > 1:
        client.open(Picker(client, "Copy a code block", entries))
    elif entries:
        entries[0].pick()
    else:
        client.say("the marked entry has no code block")
