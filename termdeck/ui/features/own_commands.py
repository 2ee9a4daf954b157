"""The user's own commands as actions, typed commands, and the keys that act on a popup."""

from functools import partial

from termdeck.config.own_commands import action_of
from termdeck.config.sections.general import General
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.deck.deck import Reloaded
from termdeck.deck.foreground import why_busy
from termdeck.deck.popups import Popup, PopupClosed, PopupEnded, Popups
from termdeck.ui.client import Client
from termdeck.ui.feature import Action, Feature, StatusFigure
from termdeck.ui.keynames import chord
from termdeck.ui.own_commands import run_own, run_typed
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line
from termdeck.ui.views.dialog import Ask, Confirm

_NAME_CELLS = 16


def _ask_for_line(client: Client) -> None:
    client.open(Ask(client, "Run a shell command", partial(run_typed, client)))


def _scratch(client: Client) -> None:
    client.spawn_opening(client.call("scratch"))


def _out_of_sight(client: Client) -> list[Popup]:
    """The popups that are not shown, except the scratch shell, which has a key of its own."""
    popups = client.deck.part(Popups)
    return [one for one in popups if one is not client.popup and one.purpose.kind != "scratch"]


def _bring_back(client: Client) -> None:
    from termdeck.ui.views.picker import Picker, PickerItem

    client.context.check_writable("use popups")
    show = partial(client.deck.part(Popups).show, client.viewpoint)
    entries = [
        PickerItem(
            one.label,
            partial(show, one),
            one_line(abbreviated(one.record.cwd, client.context.env)),
            "failed" if one.has_failed else "done" if one.record.ended_at else "running",
        )
        for one in reversed(_out_of_sight(client))
    ]
    if len(entries) > 1:
        client.open(Picker(client, "Popups and background commands", entries))
    elif entries:
        entries[0].pick()
    else:
        client.say("no popup is put away, and nothing runs in the background")


def _status(client: Client) -> list[StatusFigure]:
    """Name the hidden popups, so that none runs or fails without the user knowing."""
    popups = sorted(_out_of_sight(client), key=lambda one: not one.has_failed)
    if not popups:
        return []
    first, more = popups[0], f" +{len(popups) - 1}" if popups[1:] else ""
    role = "error" if first.has_failed else "accent"
    text = f"□ {one_line(first.label, _NAME_CELLS)}{' failed' if first.has_failed else ''}{more}"
    key = chord(client.keymap, "popups")
    line: Line = [(role, text), ("key", f" {key}" if key else "")]
    return [StatusFigure(line, [(role, f"□{len(popups)}")], vital=True)]


# --- With a popup over the panes ---


def _shown(client: Client) -> Popup:
    if client.popup is None:
        raise TermdeckError("the popup has closed")
    return client.popup


def _close(client: Client) -> None:
    popup, popups = _shown(client), client.deck.part(Popups)

    async def close() -> None:
        at_prompt = popup.purpose.kind == "scratch" and not await why_busy(client.deck, popup)
        if popup.program is None or at_prompt:
            await popups.close(popup)
        else:
            question = f"{popup.label} is still running. End it?"
            client.open(
                Confirm(client, "Close", question, lambda: client.spawn(popups.close(popup)))
            )

    client.spawn(close())


def _zoom(client: Client) -> None:
    popup = _shown(client)
    popup.zoomed = not popup.zoomed


def _ended(client: Client, event: PopupEnded) -> None:
    popup = event.popup
    said, status = popup.last_line, popup.record.exit_code
    in_sight = popup is client.popup
    if popup.has_failed and not (said and in_sight):
        key = chord(client.keymap, "popups")
        rest = f"; {key} shows its output" if key and said else ""
        cause = f": {said}" if said else ", and printed nothing"
        client.say(f"{popup.label} exited with {status}{cause}{rest}", error=True)
    elif status == 0 and not in_sight and popup.purpose.kind == "background":
        client.say(f"{popup.label}: {said or 'done'}")


def _attached(client: Client) -> None:
    built_in, popups = client.actions, client.deck.part(Popups)

    def take_commands(_: object = None) -> None:
        commands = client.deck.settings[General].commands
        own: dict[str, Action] = {action_of(name): partial(run_own, name) for name in commands}
        client.actions = {**built_in, **own}
        client.background_actions = {
            action_of(name) for name, one in commands.items() if one.in_ == "background"
        }
        client.popup_actions = {
            **own,
            **{name: built_in[name] for name in ("scratch", "run-command", "scrollback")},
            **{name: built_in[name] for name in ("page-back", "label-paths", "open-path")},
            "popups": Client.put_popup_away,
            "close": _close,
            "kill": _close,
            "zoom": _zoom,
        }

    take_commands()
    client.listen(Reloaded, take_commands)
    client.listen(PopupEnded, partial(_ended, client))
    client.listen(PopupClosed, lambda closed: client.close_in_pane(closed.popup))
    client.cleanup.callback(popups.leave, client.viewpoint)


FEATURE = Feature(
    local_actions={"scratch": _scratch, "popups": _bring_back, "run-command": _ask_for_line},
    segments={"popups": _status},
    attached=_attached,
)
