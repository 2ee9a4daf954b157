from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError
from termdeck.deck import layout
from termdeck.deck.tabs import Tab
from termdeck.watch.synchronized import SynchronizedInput


def _tab(context: Context, number: int | None) -> Tab:
    tabs = context.deck.tabs
    if found := tabs.current(context.viewpoint) if number is None else tabs.numbered(number):
        return found
    raise TermdeckError("there is no pane; start a session first")


async def tab_sync(context: Context, how: str | None, tab: int | None) -> str:
    synchronized, found = context.deck.part(SynchronizedInput), _tab(context, tab)
    on = how == "on" if how else found not in synchronized.tabs
    synchronized.switch(found, on)
    return "on" if on else "off"


async def tab_rotate(context: Context, tab: int | None) -> None:
    found = _tab(context, tab)
    panes = context.deck.tabs.panes_shown(context.viewpoint, found)
    found.root = layout.substitute(found.root, dict(zip(panes, panes[1:] + panes[:1], strict=True)))
    context.deck.tabs.changed()


async def pane_clear(context: Context, session: str | None) -> None:
    sessions = context.deck.sessions
    pane = session or context.deck.tabs.latest(context.viewpoint, _tab(context, None).panes)
    found = sessions.find(pane or "")
    await found.restored.wait()
    found.terminal.screen.history.clear()
    sessions.screen_changed(found)
