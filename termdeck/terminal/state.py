"""A screen's whole state as immutable values, so that another thread can encode it."""

from collections.abc import Sequence
from typing import NamedTuple

from termdeck.terminal import modes
from termdeck.terminal.blocks import HistoryBlock
from termdeck.terminal.rows import Line, Row
from termdeck.terminal.screen import Frame, SavedCursor, Screen, ScreenBuffer


class ScreenSettings(NamedTuple):
    """Everything but the text. These names are the keys of the stored form."""

    columns: int
    x: int
    y: int
    pen: str
    top: int
    bottom: int
    modes: Sequence[int]
    tabstops: Sequence[int]
    designated: str
    charset: int
    cursor_shape: int
    modify_other_keys: int
    title: str
    icon_name: str
    titles: Sequence[str]
    saved_cursors: Sequence[SavedCursor]
    keyboards: Sequence[Sequence[int]]
    held_cursor: tuple[int, int] | None
    rows_sent_ahead: int
    first_line: int
    prompt_marked: bool = False


class ScreenSnapshot(NamedTuple):
    settings: ScreenSettings
    rows: Sequence[Row]
    covered_rows: Sequence[Row]
    held_rows: Sequence[Row]
    recent_rows: Sequence[Row]
    blocks: Sequence[HistoryBlock]
    pending: bytes
    backlog: bytes


def capture(screen: Screen, pending: bytes, backlog: bytes) -> ScreenSnapshot:
    pages = screen.main_page, screen.alternate_page
    settings = ScreenSettings(
        columns=screen.columns,
        x=screen.at.x,
        y=screen.at.y,
        pen=screen.pen,
        top=screen.top,
        bottom=screen.bottom,
        modes=sorted(screen.mode),
        tabstops=sorted(screen.tabstops),
        designated=screen.designated,
        charset=screen.charset,
        cursor_shape=screen.cursor_shape,
        modify_other_keys=screen.modify_other_keys,
        title=screen.title,
        icon_name=screen.icon_name,
        titles=screen.titles,
        saved_cursors=[page.saved for page in pages],
        keyboards=[page.keyboard for page in pages],
        held_cursor=screen.held.cursor if screen.held else None,
        rows_sent_ahead=screen.rows_sent_ahead,
        first_line=screen.history.base,
        prompt_marked=screen.prompt_marked,
    )
    return ScreenSnapshot(
        settings,
        rows=screen.frozen(),
        covered_rows=[line.freeze() for line in screen.covered],
        held_rows=screen.held.rows if screen.held else (),
        recent_rows=tuple(screen.history.recent),
        blocks=tuple(screen.history.blocks),
        pending=pending,
        backlog=backlog,
    )


def reinstate(screen: Screen, snapshot: ScreenSnapshot) -> None:
    """Fill in a new screen of the snapshot's size."""
    settings = snapshot.settings
    screen.grid = [Line(row) for row in snapshot.rows]
    screen.covered = [Line(row) for row in snapshot.covered_rows]
    screen.alternate = bool(screen.covered)
    screen.at.x, screen.at.y, screen.pen = settings.x, settings.y, settings.pen
    screen.top, screen.bottom = settings.top, settings.bottom
    screen.mode, screen.tabstops = set(settings.modes), set(settings.tabstops)
    screen.designated, screen.charset = settings.designated, settings.charset
    screen.cursor_shape = settings.cursor_shape
    screen.modify_other_keys = settings.modify_other_keys
    screen.title, screen.icon_name = settings.title, settings.icon_name
    screen.titles = tuple(settings.titles)
    screen.main_page, screen.alternate_page = (
        ScreenBuffer(SavedCursor(*saved), tuple(keyboard))
        for saved, keyboard in zip(settings.saved_cursors, settings.keyboards, strict=True)
    )
    if modes.SYNCHRONIZED in screen.mode:
        cursor = settings.held_cursor
        screen.held = Frame(list(snapshot.held_rows), (cursor[0], cursor[1]) if cursor else None)
    screen.rows_sent_ahead = settings.rows_sent_ahead
    screen.prompt_marked = settings.prompt_marked
    screen.apply_modes()
    screen.history.base = settings.first_line
    for block in snapshot.blocks:
        screen.history.add(block)
    screen.history.recent = list(snapshot.recent_rows)
