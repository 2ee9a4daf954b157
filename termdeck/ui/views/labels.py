"""A label on each path, URL and hash that the panes show. Typing one copies it, or opens it."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.deck.foreground import current_folder
from termdeck.deck.session import Session
from termdeck.deck.tiling import Rect
from termdeck.terminal.events import Mouse
from termdeck.terminal.reflow import reflow
from termdeck.terminal.rows import Row, overlaid, restyled_row
from termdeck.ui.canvas import cells_of
from termdeck.ui.client import Client
from termdeck.ui.copying.targets import ScreenTarget, TargetKind, path_in, targets_in
from termdeck.ui.keynames import Hint
from termdeck.ui.session_actions import focused
from termdeck.ui.terminal_text import FAR, last_written, whole_line
from termdeck.ui.view import View
from termdeck.ui.views.files.references import open_path
from termdeck.ui.views.scrollback import Scrollback
from termdeck.ui.visits.visit import visit
from termdeck.workspace.commits import commit_of
from termdeck.workspace.git import GitError
from termdeck.workspace.root import workspace_root

_OWN_PORT = re.compile(r"(https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d{1,5})([/?#].*)?")
"""In another machine's pane, such an address names a port of that machine."""
_LETTERS = "asdfjklghweruiotyzxcvbnmp"
"""The home row first. `q` is left to go back."""


@dataclass
class _FrozenPane:
    """What a pane showed when the key was pressed, since a label must not move."""

    session: Session
    rows: list[Row]
    shown: range
    """The `rows` that were in sight. The others complete the lines that the pane's edges cut."""
    root: Path = Path("/")
    targets: Sequence[ScreenTarget] = ()

    def meaning(self, target: ScreenTarget) -> object:
        return target.text, target.path, self.session.id if self.session.machine else ""


def labels_for(count: int) -> list[str]:
    """The shortest first. None is the start of another, so its last letter picks it."""
    labels = list(_LETTERS)
    while len(labels) < count:
        shortest = min(map(len, labels))
        stem = next(one for one in reversed(labels) if len(one) == shortest)
        labels.remove(stem)
        labels += (stem + letter for letter in _LETTERS)
    return labels[:count]


async def label_panes(client: Client, only_lines: bool) -> None:
    """With `only_lines`, just each `path:line` is labelled, and a label opens it."""
    panes = [_freeze(client, session, inside) for session, inside in _shown(client)]
    for pane in panes:
        session = pane.session
        folder = None if session.machine else Path(await current_folder(client.deck, session))
        await asyncio.to_thread(_look, pane, folder)
        pane.targets = [one for one in pane.targets if one.line or not only_lines]
    picks = _Picks(client, panes, opens=only_lines)
    if not picks.by_label:
        what = "path:line that names a file" if only_lines else "path, URL or hash"
        raise TermdeckError(f"the screen shows no {what}")
    if only_lines and len(picks.by_label) == 1:
        await _open(client, *next(iter(picks.by_label.values())))
        return
    for pane in reversed(panes):
        picks.views.append(PaneLabels(client, pane, picks))
        client.open(picks.views[-1])


def _shown(client: Client) -> list[tuple[Session, Rect]]:
    """The one that has the keyboard comes first. A popup hides all the others."""
    if popup := client.popup:
        return [(popup, Rect(0, 0, popup.record.columns, popup.record.lines))]
    first, deck, viewpoint = focused(client), client.deck, client.viewpoint
    places = deck.tabs.shown(viewpoint, viewpoint.area) if viewpoint.area else {}
    shown = ((deck.sessions.everywhere[id], rect.inside()) for id, rect in places.items())
    return sorted(shown, key=lambda pair: pair[0] is not first)


def _freeze(client: Client, session: Session, inside: Rect) -> _FrozenPane:
    terminal, view = session.terminal, client.pane_views.get(session.id)
    if isinstance(view, Scrollback):
        top = view.viewport.top
        rows = [terminal.line(number) for number in view.viewport.rows]
    elif view:
        drawn = cells_of(view.render((inside.width, inside.height)))
        return _FrozenPane(session, [*map(client.styles.dimmed, drawn)], range(inside.height))
    else:
        top = terminal.top_line
        rows = list(terminal.rows()[: last_written(terminal) - top + 1])
    if terminal.screen.alternate:
        # A full-screen program breaks its long lines itself, which the terminal cannot know.
        columns = terminal.screen.columns
        rows = [row._replace(wrapped=row.wrapped or _is_full(row, columns)) for row in rows]
    end = top + len(rows)
    above = [*map(terminal.line, range(whole_line(terminal, top).start, top))]
    below = [*map(terminal.line, range(end, whole_line(terminal, end - 1).stop))]
    if terminal.screen.columns > inside.width:  # A wider client has sized it.
        above, rows, below = (reflow(part, inside.width)[0] for part in (above, rows, below))
    shown = range(len(above), len(above) + len(rows))[-inside.height :]
    return _FrozenPane(session, above + rows + below, shown)


def _is_full(row: Row, columns: int) -> bool:
    return len(row.cells) == columns and "!" <= row.cells[-1] <= "~"


def _look(pane: _FrozenPane, folder: Path | None) -> None:
    """Another machine's pane has no folder here."""
    if folder:
        pane.root = workspace_root(folder) if folder.is_dir() else folder
    found = targets_in(pane.rows, (folder, pane.root) if folder else ())
    pane.targets = [one for one in found if one.place.cells_on(pane.shown)]


class _Picks:
    """What the panes' labels share."""

    def __init__(self, client: Client, panes: Sequence[_FrozenPane], opens: bool) -> None:
        self.opens = opens
        self.typed = ""
        self.views: list[PaneLabels] = []
        # The focused pane's newest get the shortest labels, and the same text gets the same one.
        wanted: dict[object, tuple[ScreenTarget, _FrozenPane]] = {}
        for pane in panes:
            for target in reversed(pane.targets):
                wanted.setdefault(pane.meaning(target), (target, pane))
        self._labels = dict(zip(wanted, labels_for(len(wanted)), strict=True))
        self.by_label = {label: wanted[key] for key, label in self._labels.items()}

    def left_in(self, pane: _FrozenPane) -> Iterator[tuple[str, ScreenTarget]]:
        """The targets that can still be meant, each with the rest of its label."""
        for target in pane.targets:
            if (label := self._labels[pane.meaning(target)]).startswith(self.typed):
                yield label.removeprefix(self.typed), target


class PaneLabels(View):
    """It lies over one pane. Those of all the panes open and close together."""

    modes = ("labels",)

    def __init__(self, client: Client, pane: _FrozenPane, picks: _Picks) -> None:
        super().__init__(client)
        self._pane, self._picks = pane, picks

    def closed(self) -> None:
        for view in self._picks.views:
            view.close()
        super().closed()

    def place(self, area: Rect) -> Rect:
        session, popup = self._pane.session, self.client.popup
        if popup and popup is session:
            return (area if popup.zoomed else popup.purpose.place(area)).inside()
        viewpoint = self.client.viewpoint
        rect = self.client.deck.tabs.shown(viewpoint, viewpoint.area or area).get(session.id)
        return rect.inside() if rect else area._replace(width=0)

    def rows_of(self, width: int, height: int) -> list[Row]:
        pane, styles = self._pane, self.client.styles
        rows = {y: restyled_row(pane.rows[y], 0, FAR, styles.of("muted")) for y in pane.shown}
        left = list(self._picks.left_in(pane))
        for _, target in left:
            for number, cells in target.place.cells_on(pane.shown).items():
                rows[number] = restyled_row(rows[number], cells.start, cells.stop, styles.of("key"))
        for label, target in left:
            number, cells = next(iter(target.place.cells_on(pane.shown).items()))
            # The label goes in the blanks before its target if it fits, so that it hides nothing.
            before = rows[number].cells[max(0, cells.start - len(label)) : cells.start]
            x = cells.start - len(label) if before == (" ",) * len(label) else cells.start
            mark = styles.row([("match strong", label)])
            rows[number] = overlaid(rows[number], min(x, max(0, width - len(label))), mark)
        return list(rows.values())

    def hints(self) -> list[Hint]:
        small, capital = ("open", "copy") if self._picks.opens else ("copy", "open")
        return [("a-z", small), ("A-Z", capital), *super().hints()]

    def help_hint(self) -> None:
        return None

    def typed(self, text: str) -> None:
        picks = self._picks
        typed = picks.typed + text.lower()
        if typed in picks.by_label:
            self.close()
            target, pane = picks.by_label[typed]
            if picks.opens != text.isupper():
                self.client.spawn(_open(self.client, target, pane))
            else:
                self.client.copy(target.text)
        elif any(label.startswith(typed) for label in picks.by_label):
            picks.typed = typed
        else:
            self.client.say(f"no label is `{typed}`", error=True)
            picks.typed = ""

    def on_erase(self) -> None:
        self._picks.typed = self._picks.typed[:-1]

    def on_back(self) -> None:
        self.close()

    def mouse(self, event: Mouse) -> None:
        if event.action == "press":
            self.close()


async def _open(client: Client, target: ScreenTarget, pane: _FrozenPane) -> None:
    """Nothing is run: files and commits open in the deck, and only web addresses leave it."""
    shown, root, file = one_line(target.text, 100), pane.root, path_in(target.text)
    if pane.session.machine and (file or target.kind is not TargetKind.URL):
        visit(client, pane.session, "open-target", text=file or target.text)
    elif pane.session.machine and (own := _OWN_PORT.fullmatch(target.text)):
        (forward,) = await client.call(
            "machine forward", name=pane.session.machine, port=int(own[2])
        )
        address = f"{own[1] or ''}localhost:{forward['local_port']}{own[3] or ''}"
        client.deck.events.spawn(_browse(client, address))
    elif target.path:
        await open_path(client, root, target.path, target.line)
    elif target.kind is TargetKind.HASH:
        await _open_commit(client, root, target.text)
    elif target.kind is TargetKind.PATH:
        raise TermdeckError(f"there is no file {shown} in that pane's folder")
    else:
        client.deck.events.spawn(_browse(client, target.text))


async def open_target(client: Client, text: str) -> None:
    """Open what was labelled on another machine, which could not look at this disk."""
    session = focused(client)
    pane = _FrozenPane(session, [client.styles.row([("text", f'"{text}"')])], range(1))
    await asyncio.to_thread(_look, pane, Path(await current_folder(client.deck, session)))
    found = (one for one in pane.targets if one.path or one.kind is TargetKind.HASH)
    if (target := next(found, None)) is None:
        raise TermdeckError(f"there is no file {one_line(text, 100)} in that pane's folder")
    await _open(client, target, pane)


async def _open_commit(client: Client, root: Path, name: str) -> None:
    from termdeck.ui.views.git.diffs import show_commit

    try:
        commit = await asyncio.to_thread(commit_of, root, name)
    except GitError:
        commit = None
    if not commit:
        raise TermdeckError(f"{name} is no commit of {one_line(root.name)}")
    await show_commit(client, root, commit, commit[:8], stash=False)


async def _browse(client: Client, address: str) -> None:
    try:
        await client.desktop.browse(address)
    except TermdeckError as error:
        client.kept.copied = address
        await client.desktop.copy(address)
        client.say(f"{error}; the address is copied instead", error=True)
    else:
        client.say(f"opened {address}")
