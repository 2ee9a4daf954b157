"""The signals panel, the inbox, and being told of what happens out of sight."""

from functools import partial
from itertools import islice

from termdeck.config.sections.notifications import NotificationSettings
from termdeck.core.session import State
from termdeck.core.signal import Signal, SignalKind, Takes
from termdeck.core.text import one_line, visible
from termdeck.inbox.notifications import Notify
from termdeck.inbox.signals import Signals
from termdeck.ui.badges import since
from termdeck.ui.client import Client
from termdeck.ui.desktop import LastNotice
from termdeck.ui.feature import Feature
from termdeck.ui.panel import Item, Panel
from termdeck.ui.screen_part import Handler
from termdeck.ui.signal_actions import SignalAnswers, deny_word, headline, waited
from termdeck.ui.text.spans import Line, clip, spread, wrap

_TEXT_LINES = 4
_PAST_SHOWN = 3
_PENDING_LISTED = 20
"""Each is laid out for every frame. The inbox has them all."""
_BUTTONS = {"approve": "once", "always": "always", "answer": "type"}
_REVIEW_BUTTONS = {"details": "review"}


class SignalsPanel(Panel):
    title = "Signals"
    order = 20
    mode = "signals"
    empty = "Nothing waits."

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._answers = SignalAnswers(client)

    def dealt_with(self, key: str) -> bool:
        return self._answers.ended(key)

    def remark(self) -> Line:
        count = len(self.client.deck.part(Signals).pending())
        return [("warning", str(count))] if count else []

    def items(self, width: int) -> list[Item]:
        signals = self.client.deck.part(Signals)
        if pending := signals.pending():
            return [self._request(signal, width) for signal in pending[:_PENDING_LISTED]]
        return [self._past(signal, width) for signal in signals.recent()[:_PAST_SHOWN]]

    def _actions(self, signal: Signal) -> dict[str, Handler]:
        details = partial(_inbox, self.client, signal)
        return {"open": details, "details": details, **self._answers.actions(signal)}

    def _request(self, signal: Signal, width: int) -> Item:
        client = self.client
        actions = self._actions(signal)
        shown = visible(signal.text[: width * _TEXT_LINES * 2]).expandtabs(1).split("\n")
        body = list(
            islice(
                (line for one in shown for line in wrap([("text", one)], width - 2)),
                _TEXT_LINES + 1,
            )
        )
        cut = len(body) > _TEXT_LINES or len(signal.text) > width * _TEXT_LINES * 2
        words = _BUTTONS
        if cut or _has_more(signal):
            body[_TEXT_LINES - 1 :] = [[("muted", "… more in the inbox")]]
            # Nothing is approved or chosen unseen.
            actions = {
                name: act if name in ("open", "deny", "reason") else actions["details"]
                for name, act in actions.items()
            }
            words = _REVIEW_BUTTONS
        for number, choice in enumerate(signal.choices if words is _BUTTONS else (), 1):
            body.append(clip([("key", f"{number} "), ("text", one_line(choice))], width - 2))
        top = spread(
            headline(client, signal, width - 4), [("muted", f" {waited(client, signal)}")], width
        )
        buttons = [(name, word) for name, word in words.items() if name in actions]
        if "deny" in actions:
            buttons.append(("deny", deny_word(signal)))
        if signal.subagent:
            body.insert(0, clip([("muted", f"↳ {one_line(signal.subagent)}")], width - 2))
        lines = [top, *([("text", "  "), *line] for line in body)]
        return Item(signal.id, lines, actions, buttons, urgent=True)

    def _past(self, signal: Signal, width: int) -> Item:
        client = self.client
        client.tick(20)
        when = since(signal.decided_at or signal.created_at)
        line = spread(headline(client, signal, width - 4), [("muted", f" {when}")], width)
        # The key differs from the pending item's, so that the selection moves on.
        return Item(f"past {signal.id}", [line], self._actions(signal))


def _has_more(signal: Signal) -> bool:
    """Whether an answer rests on more than the sidebar shows: a diff, arguments, or a warning."""
    if signal.kind is SignalKind.QUESTION:
        return len(signal.choices) > _TEXT_LINES or Takes.SEVERAL in signal.takes
    unshown = signal.diff or signal.plan or (signal.detail and not signal.command)
    return bool(unshown) or not signal.complete


def _inbox(client: Client, start: Signal | None = None) -> None:
    from termdeck.ui.views.inbox import Inbox

    client.open(Inbox(client, start))


def _next_waiting(client: Client) -> None:
    """Those that wait come first, then those that failed or finished; each by longest."""
    wanting = [one for one in client.deck.sessions if one.state is State.BLOCKED or one.unseen]
    wanting.sort(key=lambda one: (one.state is not State.BLOCKED, one.state_since))
    if wanting:
        after = wanting.index(client.session) + 1 if client.session in wanting else 0
        client.show_session(wanting[after % len(wanting)].id)
    elif client.deck.part(Signals).pending():
        _inbox(client)  # A plan's gate has no pane.
    else:
        client.say("no agent waits for you, and none has finished unseen")


def _attached(client: Client) -> None:
    def notify(event: Notify) -> None:
        settings = client.deck.settings[NotificationSettings]
        if settings.bell:
            client.write(b"\a")
        if settings.desktop:
            last = client.deck.part(LastNotice)
            client.spawn(show(event, shown_here=last.event is event))
            if client.desktop.is_local:
                last.event = event

    async def show(event: Notify, shown_here: bool) -> None:
        if problem := (await client.desktop.notify(event.title, event.body, shown_here)).problem:
            client.say(f"{problem}; asked your terminal to show the notice")

    client.listen(Notify, notify)


FEATURE = Feature(
    {"inbox": _inbox, "next-waiting": _next_waiting}, (SignalsPanel,), attached=_attached
)
