"""Copy mode: move in a pane's scrollback, search, select and copy. `copying/` has its parts."""

import asyncio
from collections import deque
from collections.abc import Awaitable
from dataclasses import replace
from functools import partial

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.keys import split_key
from termdeck.deck.session import Session
from termdeck.terminal.events import Key, Mouse, Paste
from termdeck.terminal.rows import Row, highlighted, overlaid, restyled_row, scrolled
from termdeck.ui import terminal_text
from termdeck.ui.client import Client
from termdeck.ui.copying import motions, piping
from termdeck.ui.copying.arrival import Arrival
from termdeck.ui.copying.cursor import CharMove, CopyCursor, Move
from termdeck.ui.copying.finder import ScrollbackFinder
from termdeck.ui.copying.selection import Selection, SelectionShape
from termdeck.ui.copying.viewport import Viewport
from termdeck.ui.keynames import Hint, chord, key_of, spelled
from termdeck.ui.screen_part import Handler
from termdeck.ui.terminal_text import FAR, Match, Position
from termdeck.ui.view import View
from termdeck.ui.widgets.steps import WHEEL_LINES, wheel_step

_LARGEST_COUNT = 9_999_999
# `g` goes to the top at once, as in tmux. If one of these follows, vim's pair of keys was meant.
_AFTER_G = {"top": "top", "word-end": "previous-word-end", "big-word-end": "previous-big-word-end"}
# `z` acts at once too, and centres the line. One of these may follow it in the same way.
_AFTER_Z = {
    **dict.fromkeys(("t", "enter"), "line-to-top"),
    **dict.fromkeys(("b", "-"), "line-to-bottom"),
    **dict.fromkeys(("z", "."), "centre"),
}
_TEXT_KEYS_BY_MOUSE = ("search", "back")
_OTHER_KEYS_BY_MOUSE = (
    *("up", "down", "left", "right", "line-start", "line-end"),
    *("page-up", "page-down", "half-up", "half-down", "search-back"),
)


class Scrollback(View):
    def __init__(
        self, client: Client, session: Session, size: tuple[int, int], by_mouse: bool = False
    ) -> None:
        super().__init__(client)
        self._session, self._terminal = session, session.terminal
        self.by_mouse = by_mouse
        """Opened with the mouse, it closes at the bottom, or when the user types."""
        self._emacs = client.deck.settings[TerminalSettings].copy_keys == "emacs"
        self.viewport = Viewport(self._terminal, size, client.spawn)
        self._cursor = CopyCursor(self._terminal, self.viewport, self._emacs)
        self._arrival = Arrival(client, session)
        finder = self._finder = ScrollbackFinder(
            client, self._terminal, self.viewport, self._arrival
        )
        self._count = 0
        self._before_top: tuple[int, Position, int] | None = None
        """The top row, the cursor and the count, if the last key was the one for the top."""
        self._after_z = False
        self._awaits_char: CharMove | None = None
        self._work: asyncio.Task[None] | None = None
        self._typed_ahead: deque[Key] = deque()
        """Keys that came while a long move or a search was under way."""
        self._moves: dict[str, Move] = self._cursor.moves | {
            "search": partial(self._begin_search, False),
            "search-back": partial(self._begin_search, True),
            "next-match": partial(finder.repeat, False),
            "previous-match": partial(finder.repeat, True),
            "search-word": partial(self._search_word, False),
            "search-word-back": partial(self._search_word, True),
            "copy": partial(self._copy_lines, False),
            "copy-lines": partial(self._copy_lines, True),
            "copy-to-end": self._copy_to_end,
            "copy-more": self._copy_more,
            "pipe": self._pipe,
        }
        for close in (self.viewport.close, finder.close, self._stop_work):
            self.cleanup.callback(close)

    @property
    def modes(self) -> tuple[str, ...]:  # type: ignore[override]
        if self._finder.field:
            return ("dialog", "edit")
        return ("scrollback-emacs",) if self._emacs and not self.by_mouse else ("scrollback",)

    # --- Drawing ---

    def rows_of(self, width: int, height: int) -> list[Row]:
        viewport, styles, field = self.viewport, self.client.styles, self._finder.field
        if viewport.fit(width, max(1, height - 1) if field else height):
            self._cursor.forget_places()
        rows = {number: self._terminal.line(number) for number in viewport.rows}
        if self._cursor.anchor:
            for number, cells in self._cursor.selection().cells_on(viewport.rows).items():
                end = min(viewport.width, cells.stop)
                rows[number] = highlighted(rows[number], cells.start, end)
        else:
            for match in self._finder.matches_on(viewport.rows):
                for number, cells in match.cells_on(viewport.rows).items():
                    start, end = cells.start, min(len(rows[number].cells), cells.stop)
                    rows[number] = (
                        restyled_row(rows[number], start, end, styles.of("match"))
                        if match.first == viewport.at
                        else highlighted(rows[number], start, end)
                    )
        if viewport.left:
            rows = {number: scrolled(row, viewport.left) for number, row in rows.items()}
        self.cursor = (
            min(viewport.at[1] - viewport.left, width - 1),
            viewport.at[0] - viewport.top,
        )
        label = styles.row([("match", self._position())])
        left = max(0, width - len(label.cells))
        # The label gives way to the cursor, which would otherwise be on text that it hides.
        corner = viewport.rows[-1] if self.cursor[1] == 0 and self.cursor[0] >= left else None
        under = viewport.top if corner is None else corner
        rows[under] = overlaid(rows[under], left, label)
        if field is None:
            return list(rows.values())
        line, x = self._finder.line(field, width)
        self.cursor = (x, height - 1)
        return [*rows.values(), styles.row(line)][-height:]

    def _position(self) -> str:
        terminal, cursor = self._terminal, self._cursor
        missing = "not fetched" if self._session.offline else "fetching"
        words = [
            missing if self._arrival.lacks(self.viewport.rows) else "",
            str(self._count or ""),
            cursor.shape if cursor.anchor and cursor.shape is not SelectionShape.CHARACTERS else "",
            f"{max(0, terminal.top_line - self.viewport.top)}"
            f"/{terminal.top_line - terminal.first_line}",
        ]
        return f" {' · '.join(filter(None, words))} "

    def hints(self) -> list[Hint]:
        if self._awaits_char:
            return [
                ("any key", "the character"),
                (key_of(self.client.keymap, "dialog", "cancel"), "cancel"),
            ]
        hints = super().hints()
        if not self.by_mouse:
            return hints
        bindings = self.client.keymap.modes["scrollback"].bindings
        working = [one.hint for one in bindings if one.action in _TEXT_KEYS_BY_MOUSE]
        keys = chord(self.client.keymap, "scrollback")
        hints = [one for one in hints if one[1] in working]
        return [(keys, "select by key"), *hints] if keys else hints

    def help_hint(self) -> Hint | None:
        """vi has a use for `?`, so the hint is the first key for help that is left."""
        keymap = self.client.keymap
        (binding,) = keymap.modes["view"].bindings
        free = [key for key in binding.keys if not keymap.action(self.modes[0], key)]
        if self.by_mouse or self.takes_text or self._awaits_char or not free:
            return None
        return spelled(free[0]), binding.hint

    # --- Keys ---

    def handler(self, action: str) -> Handler | None:
        finder = self._finder
        if finder.field:
            while_typing: dict[str, Handler] = {
                "accept": partial(self._act, finder.accept),
                "cancel": self._cancel_search,
                "previous": partial(finder.recall, 1),
                "next": partial(finder.recall, -1),
            }
            return while_typing.get(action) or finder.field.handler(action)
        if action.endswith("-match") and not finder.can_repeat:
            return None
        if move := self._moves.get(action):
            return partial(self._act, move)
        if char_move := self._cursor.char_moves.get(action):
            return partial(setattr, self, "_awaits_char", char_move)
        return super().handler(action)

    @property
    def takes_text(self) -> bool:  # type: ignore[override]
        return self._finder.field is not None

    def press(self, key: Key) -> None:
        if self._work is None:
            self._press(key)
        elif self.client.keymap.action("dialog", key.name) == "cancel":
            self._stop_work()
        else:
            self._typed_ahead.append(key)

    def _press(self, key: Key) -> None:
        action = self.client.keymap.action(self.modes[0], key.name)
        before_top, self._before_top = self._before_top, None
        after_z, self._after_z = self._after_z, False
        if self.by_mouse:
            self._press_by_mouse(key, action)
        elif self.takes_text:
            self._press_while_typing(key)
        elif char_move := self._awaits_char:
            self._awaits_char = None
            self._act(partial(char_move, key.text) if key.text else lambda _: None)
        elif (digit := _digit_of(key)) and (action is None or (digit == "0" and self._count)):
            self._count = min(self._count * 10 + int(digit), _LARGEST_COUNT)
        elif before_top and action in _AFTER_G:
            self.viewport.top, at, self._count = before_top
            self.viewport.go(*at)
            self._act(self._moves[_AFTER_G[action]])
        elif after_z and key.name in _AFTER_Z:
            self._act(self._moves[_AFTER_Z[key.name]])
        else:
            self._after_z = action == "centre" and key.name == "z"
            if action == "top" and not self._emacs:
                self._before_top = (self.viewport.top, self.viewport.at, self._count)
            super().press(key)
            if action is None:
                self._count = 0

    def _press_while_typing(self, key: Key) -> None:
        mode = "scrollback-emacs" if self._emacs else "scrollback"
        action = None if key.text else self.client.keymap.action(mode, key.name)
        if action in ("search", "search-back"):
            self._act(lambda _: self._finder.go_on(older=action == "search-back"))
        elif action == "back":
            self._cancel_search()
        else:
            super().press(key)

    def _press_by_mouse(self, key: Key, action: str | None) -> None:
        if action in _TEXT_KEYS_BY_MOUSE or (action in _OTHER_KEYS_BY_MOUSE and not key.text):
            super().press(key)
            return
        # Letters go to the program even if bound here, or `git` would lose its g.
        self.close()
        if key.text or action != "copy":  # An Enter could answer a question that is out of sight.
            self.client.send_input(key)

    def _act(self, move: Move) -> None:
        count, self._count = self._count, 0
        if work := move(count):
            self._work = self.client.spawn(self._once_fetched(work))
            self._work.add_done_callback(lambda _: work.close())
            self._work.add_done_callback(self._worked)

    async def _once_fetched(self, work: Awaitable[None]) -> None:
        """A long move may read any line, so all of another machine's scrollback must be here."""
        await self._arrival.wait()
        await work

    def _worked(self, _task: asyncio.Task[None]) -> None:
        self._work = None
        while self._typed_ahead and self._work is None:
            try:
                self._press(self._typed_ahead.popleft())
            except TermdeckError as error:
                self.client.fail(error)
        self.client.redraw()

    def _stop_work(self) -> None:
        self._typed_ahead.clear()
        if self._work and self._work is not asyncio.current_task():
            self._work.cancel()

    def typed(self, text: str) -> None:
        if field := self._finder.field:
            field.insert(text)

    def pasted(self, paste: Paste) -> None:
        if self.takes_text:
            super().pasted(paste)
        else:
            self.close()
            self.client.paste(paste)

    def on_back(self) -> None:
        if self._count:
            self._count = 0
        elif self._cursor.anchor:
            self._cursor.anchor = None
        else:
            self.close()

    # --- The mouse ---

    def mouse(self, event: Mouse) -> None:
        viewport, cursor = self.viewport, self._cursor
        if step := wheel_step(event):
            cursor.scroll(step * WHEEL_LINES, carried=step * WHEEL_LINES)
            if self.by_mouse and not viewport.is_scrolled and not cursor.anchor:
                self.close()
        elif event.action == "press":
            viewport.go(viewport.top + event.y, viewport.left + event.x)
            cursor.anchor = None
        elif event.action == "drag":
            if cursor.anchor is None:
                block = "alt" in event.modifiers
                shape = SelectionShape.BLOCK if block else SelectionShape.CHARACTERS
                cursor.select(Match(viewport.at, viewport.at), shape)
            y = min(max(-1, event.y), viewport.height)
            viewport.go(viewport.top + y, viewport.left + event.x)
        elif event.action == "release" and cursor.anchor:
            self.client.spawn(self._copy(cursor.selection(), stay=viewport.is_scrolled))
        elif event.action == "release" and self.by_mouse and not viewport.is_scrolled:
            self.close()

    def double_click(self, event: Mouse) -> None:
        """Select a word. Letting go of the button then copies it."""
        if word := terminal_text.word_at(self._terminal, self.viewport.at):
            self._cursor.select(word)

    def triple_click(self, event: Mouse) -> None:
        self._cursor.select(Match(self.viewport.at, self.viewport.at), SelectionShape.LINES)

    # --- Searching ---

    def _begin_search(self, older: bool, count: int) -> None:
        # Whoever has turned the wheel is looking for something further up.
        self._finder.begin(older or self.by_mouse)
        self.by_mouse, self._count = False, count

    def _cancel_search(self) -> None:
        self._count = 0
        self._finder.cancel()

    async def _search_word(self, older: bool, count: int) -> None:
        if text := (await self.selected_text()).partition("\n")[0]:
            start, self._cursor.anchor = self._cursor.selection().ends().first, None
            await self._finder.find_text(text, start, older, count)
        else:
            await self._finder.find_word(self._cursor.walker(), older, count)

    # --- Copying ---

    async def selected_text(self) -> str:
        return await self._text_of(self._cursor.selection()) if self._cursor.anchor else ""

    async def _text_of(self, selection: Selection) -> str:
        first, last = sorted((selection.anchor[0], selection.cursor[0]))
        await self._arrival.need(range(first, last + 1))
        return await selection.text()

    async def _copy(self, selection: Selection, stay: bool = False, after: str = "") -> None:
        text = after + await self._text_of(selection)
        self.client.copy(text)
        piping.pipe_copy(self.client, self._session, text)
        self._cursor.anchor = None
        if not stay:
            self.close()

    async def _copy_lines(self, whole: bool, count: int) -> None:
        """With nothing selected, a count says how many lines."""
        selection = self._cursor.selection()
        if count > 1 and not self._cursor.anchor:
            await motions.line_end(walker := self._cursor.walker(), count)
            selection = replace(selection, cursor=walker.at)
        await self._copy(replace(selection, shape=SelectionShape.LINES) if whole else selection)

    async def _copy_to_end(self, _count: int) -> None:
        at = self.viewport.at
        end = (terminal_text.whole_line(self._terminal, at[0])[-1], FAR)
        await self._copy(Selection(self._terminal, SelectionShape.CHARACTERS, at, end))

    async def _copy_more(self, _count: int) -> None:
        before = self.client.kept.copied
        await self._copy(self._cursor.selection(), after=f"{before}\n" if before else "")

    async def _pipe(self, _count: int) -> None:
        text = await self._text_of(self._cursor.selection())
        piping.ask_and_pipe(self.client, self._session, text, begun=self.close)
        dialog = self.client.keyboard_view()
        while dialog and self._typed_ahead and self.client.keyboard_view() is dialog:
            dialog.press(self._typed_ahead.popleft())


def _digit_of(key: Key) -> str:
    """Emacs users hold Alt for a count."""
    modifiers, name = split_key(key.name)
    return name if modifiers <= {"alt"} and name in tuple("0123456789") else ""
