"""The signals panel, the inbox, and being told of what happens out of sight."""

from functools import partial
from itertools import islice
from weakref import WeakKeyDictionary

from termdeck.config.sections.notifications import NotificationSettings
from termdeck.core.signal import Signal, SignalKind, Takes
from termdeck.core.text import one_line, visible
from termdeck.deck.facts import Attention
from termdeck.deck.session import Session
from termdeck.inbox.notifications import Notify
from termdeck.inbox.signals import Signals
from termdeck.ui import session_spans as who
from termdeck.ui.badges import WAITING, badge, since
from termdeck.ui.client import Client
from termdeck.ui.desktop import LastNotice
from termdeck.ui.feature import Feature
from termdeck.ui.panel import Item, Panel, Rank
from termdeck.ui.request_card import INDENT, card_head
from termdeck.ui.screen_part import Handler
from termdeck.ui.signal_actions import SignalAnswers
from termdeck.ui.signal_spans import (
    choice_hints,
    deny_word,
    dimmed_if_cut_off,
    headline,
    remote_run_id,
)
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, spread, wrap

_TEXT_LINES = 4
_PAST_SHOWN = 3
_PENDING_LISTED = 20
"""Only so many requests are listed, since each is laid out for every frame. The inbox has all."""
_LEAST_TO_APPROVE = 16
"""In fewer columns, a request's project and task cannot be read."""
_TROUBLES = (Attention.FAILED, Attention.LIMITED, Attention.STALLED, Attention.INTERRUPTED)
_BUTTONS = {"approve": "once", "always": "always", "answer": "type"}
_REVIEW_BUTTONS = {"details": "review"}

_Visit = tuple[str, float]
_laps: WeakKeyDictionary[Client, list[_Visit]] = WeakKeyDictionary()


class SignalsPanel(Panel):
    title = "Signals"
    mode = "signals"
    empty = "Nothing waits."

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._answers = SignalAnswers(client)

    def dealt_with(self, key: str) -> bool:
        return self._answers.ended(key)

    def remark(self) -> Line:
        count = len(self.client.deck.part(Signals).pending_everywhere())
        return [(WAITING.role, f"{WAITING.shape}{count}")] if count else []

    def items(self, width: int) -> list[Item]:
        """Requests, then the sessions in trouble, then what has happened lately."""
        deck, signals = self.client.deck, self.client.deck.part(Signals)
        pending = signals.pending_everywhere()
        troubled = [one for one in _wanting(self.client) if one.attention in _TROUBLES]
        listed = {one.id for one in troubled}
        past = (
            one
            for one in signals.recent_everywhere()
            if not one.pending and one.session not in listed
        )
        recent = list(islice(past, _PAST_SHOWN))
        # A run has no session whose state could show its failure.
        failures = [
            one
            for one in recent
            if one.kind is SignalKind.FAILED
            and (remote_run_id(one) if one.machine else one.session not in deck.sessions.records)
        ]
        history = [] if pending else [one for one in recent if one not in failures]
        return [
            *(self._request(signal, width) for signal in pending[:_PENDING_LISTED]),
            *(self._trouble(session, width) for session in troubled[:_PENDING_LISTED]),
            *(self._past(signal, width, Rank.PRESENT) for signal in failures),
            *(self._past(signal, width, Rank.HISTORY) for signal in history),
        ]

    def _trouble(self, session: Session, width: int) -> Item:
        shown = badge(session)
        word: Line = [(shown.role, f" {shown.word}")]
        top = spread(who.titled(session, width - spans.width(word)), word, width)
        why = who.reset_time(session.resets_at) if session.resets_at else session.trouble
        below = who.joined(who.project(session), [("muted", why)] if why else [])
        lines = [top, [INDENT, *clip(below, width - 2)]]
        actions = {"open": partial(self.client.show_session, session.id)}
        return Item(f"trouble {session.id}", lines, actions, session=session.id)

    def _actions(self, signal: Signal) -> dict[str, Handler]:
        details = partial(_inbox, self.client, signal)
        return {"open": details, "details": details, **self._answers.actions(signal)}

    def _request(self, signal: Signal, width: int) -> Item:
        client = self.client
        actions = self._actions(signal)
        text = who.request_text(client.deck.sessions.everywhere.get(signal.session), signal)
        shown = visible(text[: width * _TEXT_LINES * 2]).expandtabs(1).split("\n")
        paragraphs: list[Line] = [[("text", one)] for one in shown]
        paragraphs[0].insert(0, ("key", _lead(signal)))
        body = list(
            islice(
                (line for one in paragraphs for line in wrap(one, width - 2)),
                _TEXT_LINES + 1,
            )
        )
        cut = len(body) > _TEXT_LINES or len(text) > width * _TEXT_LINES * 2
        words = _BUTTONS
        if cut or _has_more(signal) or width < _LEAST_TO_APPROVE:
            body[_TEXT_LINES - 1 :] = [[("muted", "… more in the inbox")]]
            # Nothing is approved or chosen unseen.
            actions = {
                name: act if name in ("open", "deny", "reason") else actions["details"]
                for name, act in actions.items()
            }
            words = _REVIEW_BUTTONS
        for number, choice in enumerate(signal.choices if words is _BUTTONS else (), 1):
            body.append(clip([("key", f"{number} "), ("text", one_line(choice))], width - 2))
        buttons = [(name, word) for name, word in words.items() if name in actions]
        if "deny" in actions:
            buttons.append(("deny", deny_word(signal)))
        head, brief = card_head(client, signal, width)
        lines = [*head, *([INDENT, *line] for line in body)]
        if client.deck.part(Signals).refusal(signal):
            lines = [
                head[0],
                [INDENT, *body[0]],
                [INDENT, ("muted", f"no link to {signal.machine}")],
            ]
            buttons, words = [], _REVIEW_BUTTONS
        dimmed = partial(dimmed_if_cut_off, client, signal)
        return Item(
            signal.id,
            [*map(dimmed, lines)],
            actions,
            buttons,
            rank=Rank.REQUEST,
            brief=dimmed(brief),
            session=signal.session,
            hints=choice_hints(signal) if words is _BUTTONS else (),
        )

    def _past(self, signal: Signal, width: int, rank: Rank) -> Item:
        client = self.client
        client.tick_ages()
        when = since(signal.decided_at or signal.created_at)
        line = spread(headline(client, signal, width - 4), [("muted", f" {when}")], width)
        # The key differs from the pending item's, so that the selection moves on.
        actions = self._actions(signal)
        return Item(f"past {signal.id}", [line], actions, rank=rank, session=signal.session)


def _lead(signal: Signal) -> str:
    """What its text is, where that does not speak for itself."""
    if signal.command:
        return "$ "
    if signal.plan:
        return "plan "
    return f"{one_line(signal.tool)} " if signal.paths and signal.tool else ""


def _has_more(signal: Signal) -> bool:
    """Whether an answer rests on more than the sidebar shows: a diff, arguments, or a warning."""
    if signal.kind is SignalKind.QUESTION:
        return len(signal.choices) > _TEXT_LINES or Takes.SEVERAL in signal.takes
    unshown = signal.diff or signal.plan or (signal.detail and not signal.command)
    return bool(unshown) or not signal.complete


def _inbox(client: Client, start: Signal | None = None) -> None:
    from termdeck.ui.views.inbox import Inbox

    client.open(Inbox(client, start))


def _wanting(client: Client) -> list[Session]:
    """The most urgent come first, and among those the longest wait."""
    wanting = [one for one in client.deck.sessions.everywhere.values() if one.attention]
    return sorted(wanting, key=lambda one: (-badge(one).urgency, one.state_since))


def _next_waiting(client: Client) -> None:
    """Go to the next session that needs attention, reaching each once before any comes again.

    Looking at a session may take it off the list. So a position in the list would not do, and the
    sessions that this lap has reached are kept instead.
    """

    def visit(session: Session) -> _Visit:
        return session.id, session.state_since

    wanting, here, lap = _wanting(client), client.session, _laps.get(client, [])
    if not (lap and here and lap[-1][0] == here.id):
        lap = [visit(here)] if here else []
    ahead = [one for one in wanting if visit(one) not in lap and one is not here]
    if not ahead:
        ahead, lap = [one for one in wanting if one is not here] or wanting, []
    if ahead:
        _laps[client] = [*lap, visit(ahead[0])]
        client.show_session(ahead[0].id)
    elif client.deck.part(Signals).pending_everywhere():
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
    local_actions={"inbox": _inbox, "next-waiting": _next_waiting},
    panels=(SignalsPanel,),
    attached=_attached,
)
