"""Splitting, moving and closing panes and tabs."""

from functools import partial
from typing import get_args

from termdeck.core.errors import TermdeckError
from termdeck.deck.foreground import current_folder, why_busy
from termdeck.deck.session import Session
from termdeck.deck.tab_names import TabNames
from termdeck.deck.tabs import Tab
from termdeck.deck.tiling import Direction, Side
from termdeck.terminal.events import Paste
from termdeck.ui.client import Client
from termdeck.ui.feature import Action, Feature
from termdeck.ui.session_actions import close_session, focused, rename_session
from termdeck.ui.typed_ahead import open_pane
from termdeck.ui.views.dialog import Ask, Confirm


def _runs(command: str, /, **arguments: object) -> Action:
    return lambda client: client.run(command, **arguments)


def _on_focused(command: str) -> Action:
    return lambda client: client.run(command, session=focused(client).id)


def _shell(client: Client, **placement: object) -> None:
    open_pane(client, _start_shell(client, client.session, **placement))


async def _start_shell(client: Client, beside: Session | None, **placement: object) -> str:
    """Start a shell on the machine of `beside`, in its current folder."""
    machine = beside.machine if beside else ""
    folder = beside and beside.path_there(await current_folder(client.deck, beside))
    return str(await client.call("new", on=machine, cwd=folder, **placement))


def _split_before(side: Side, client: Client) -> None:
    session = focused(client)

    async def start() -> str:
        opened = await _start_shell(client, session, split=side)
        await client.call("pane swap", session=opened, other=session.id)
        return opened

    open_pane(client, start())


def _resize(way: str, client: Client) -> None:
    client.run("pane resize", direction=way, cells=client.keymap.resize_cells)


def _paste(client: Client) -> None:
    if not client.kept.copied:
        raise TermdeckError("nothing has been copied yet")
    client.paste(Paste(client.kept.copied.encode(errors="replace")))


def _pane_numbers(client: Client) -> None:
    from termdeck.ui.views.pane_numbers import PaneNumbers

    client.viewpoint.zoomed = None
    client.open(PaneNumbers(client))


def _move_pane(client: Client) -> None:
    from termdeck.ui.views.picker import Picker, PickerItem

    deck, session = client.deck, focused(client)
    move = partial(client.run, "pane move", session=session.id)

    def move_to(tab: Tab) -> None:
        move(tab=_number_now(client, tab))

    entries = [
        PickerItem(
            f"{number} {deck.part(TabNames).of(tab).text}",
            partial(move_to, tab),
            ", ".join(deck.sessions.everywhere[pane].label for pane in tab.panes),
        )
        for number, tab in enumerate(deck.tabs, 1)
        if session.id not in tab.panes
    ]
    client.open(Picker(client, f"Move {session.label} to", [*entries, PickerItem("New tab", move)]))


def _rename_tab(client: Client) -> None:
    tab = client.deck.tabs.holding(focused(client).id)

    def rename(name: str) -> None:
        client.run("tab rename", name=name, tab=_number_now(client, tab))

    client.open(Ask(client, "Name this tab", rename, tab.name if tab else ""))


def _number_now(client: Client, tab: Tab | None) -> int:
    """Tabs may close, and the focus may move, while a dialog about one of them is open."""
    if tab is None or tab not in client.deck.tabs:
        raise TermdeckError("that tab has closed")
    return client.deck.tabs.number(tab)


async def _close_tab(client: Client) -> None:
    deck = client.deck
    tab = deck.tabs.holding(focused(client).id)
    panes = deck.tabs.panes_shown(client.viewpoint, tab) if tab else []
    sessions = [deck.sessions.everywhere[pane] for pane in panes]
    busy = [why for session in sessions if (why := await why_busy(deck, session))]

    def close() -> None:
        for session in sessions:
            client.run("close", session=session.id)

    warning = "".join(f" {why}." for why in busy)
    question = f"Close this tab, and end every session in it?{warning}"
    client.open(Confirm(client, "Close the tab", question, close))


FEATURE = Feature(
    local_actions={
        "split-right": partial(_shell, split="right"),
        "split-down": partial(_shell, split="down"),
        "split-left": partial(_split_before, "right"),
        "split-up": partial(_split_before, "down"),
        "new-tab": partial(_shell, tab=True),
        "close": lambda client: close_session(client, focused(client)),
        "kill": _on_focused("kill"),
        "take-over": _on_focused("take-over"),
        "resume": _on_focused("resume"),
        "rename": lambda client: rename_session(client, focused(client).record),
        "zoom": _runs("pane zoom"),
        "paste": _paste,
        **{f"focus-{way}": _runs("pane focus", which=way) for way in get_args(Direction)},
        **{f"resize-{way}": partial(_resize, way) for way in get_args(Direction)},
        **{
            f"{which}-pane": _runs("pane focus", which=which)
            for which in ("next", "previous", "last")
        },
        "pane-numbers": _pane_numbers,
        **{f"swap-{which}": _runs("pane swap", other=which) for which in ("next", "previous")},
        "next-layout": _runs("tab even"),
        **{f"even-{how}": _runs("tab even", how=how) for how in ("columns", "rows", "grid")},
        **{how: _runs("tab even", how=how) for how in ("main-left", "main-top")},
        "rotate-panes": _runs("tab rotate"),
        "clear-scrollback": _runs("pane clear"),
        "break-pane": _runs("pane move"),
        "move-pane": _move_pane,
        "rename-tab": _rename_tab,
        **{f"move-tab-{way}": _runs("tab move", to=way) for way in ("left", "right")},
        **{
            f"{which}-tab": _runs("tab focus", which=which)
            for which in ("next", "previous", "last")
        },
        **{f"tab-{number}": _runs("tab focus", which=str(number)) for number in range(1, 11)},
        "close-tab": lambda client: client.spawn(_close_tab(client)),
    }
)
