"""What a right click offers for a pane, a session and a tab."""

from collections.abc import Mapping
from functools import partial

from termdeck.deck.facts import AtReset
from termdeck.deck.session import Session
from termdeck.deck.tabs import Tab
from termdeck.ui.client import Client
from termdeck.ui.keynames import quickest
from termdeck.ui.session_actions import close_session, rename_session, tell_to_go_on
from termdeck.ui.views.menu import Menu, MenuItem

_FOR_AGENTS = {
    "compose": "Write a prompt",
    "transcript": "Read the transcript",
    "checkpoints": "See or undo a turn",
    "git": "Review the changes",
    "fork": "Fork",
    "sleep": "Put to sleep",
    "handoff": "Hand over to another agent",
}
_FOR_PROGRAMS = {"git": "Review the changes", "files": "Browse the files"}
_FOR_PANES = {
    "paste": "Paste",
    "scrollback": "Scroll back and copy",
    "split-right": "Split to the right",
    "split-down": "Split below",
    "zoom": "Zoom, or unzoom",
    "move-pane": "Move to another tab",
}
_FOR_TABS = {
    "new-tab": "New tab",
    "rename-tab": "Rename",
    "move-tab-left": "Move left",
    "move-tab-right": "Move right",
    "next-layout": "Even out the panes",
    "close-tab": "Close the tab",
}
"""These tables give the menu's words for actions that follow the prefix."""


def open_menu(
    client: Client, subject: Session | Tab, corner: tuple[int, int], in_pane: bool
) -> None:
    if isinstance(subject, Tab):
        panes = client.deck.tabs.panes_shown(client.viewpoint, subject)
        pane = client.deck.tabs.latest(client.viewpoint, panes) or panes[0]
        title, items = f"Tab {client.deck.tabs.number(subject)}", _acting(client, pane, _FOR_TABS)
    else:
        title, items = subject.label, _session_items(client, subject, in_pane)
    client.open(Menu(client, title, items, corner))


def _session_items(client: Client, session: Session, in_pane: bool) -> list[MenuItem]:
    go = MenuItem("Go to its pane", partial(client.show_session, session.id))
    return [
        *(_acting(client, session.id, _FOR_PANES) if in_pane else [go]),
        *_acting(client, session.id, _FOR_AGENTS if session.is_agent else _FOR_PROGRAMS),
        *_at_reset(client, session),
        *_acting(client, session.id, {"restart": "Restart"}),
        # These two act on the session without moving the focus to its pane.
        MenuItem(
            "Rename",
            partial(rename_session, client, session.record),
            quickest(client.keymap, "rename"),
        ),
        MenuItem(
            "Close", partial(close_session, client, session), quickest(client.keymap, "close")
        ),
    ]


def _at_reset(client: Client, session: Session) -> list[MenuItem]:
    if session.limit is None or session.facts.at_reset is AtReset.ITSELF:
        return []
    will = session.facts.at_reset is AtReset.TOLD
    words = "Do not go on at the reset" if will else "Go on at the reset"
    return [MenuItem(words, partial(tell_to_go_on, client, session, will))]


def _acting(client: Client, pane: str, actions: Mapping[str, str]) -> list[MenuItem]:
    def act(action: str) -> None:
        # It may have closed while the menu was open, and the action would then hit another pane.
        if pane not in client.deck.sessions.everywhere:
            client.say("that pane has closed", error=True)
            return
        client.deck.tabs.focus(client.viewpoint, pane)
        client.act(action)

    return [
        MenuItem(words, partial(act, action), quickest(client.keymap, action))
        for action, words in actions.items()
    ]
