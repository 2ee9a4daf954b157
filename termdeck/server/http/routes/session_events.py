"""One session's events, as RalphTerm's clients read them."""

import codecs
from contextlib import ExitStack

from termdeck.core.session import SessionRecord
from termdeck.core.signal import SignalKind
from termdeck.deck.session_events import Ended, Fed
from termdeck.inbox.signals import GONE, Signals
from termdeck.server.http.caller import HttpCaller
from termdeck.server.http.route import Route, Socket
from termdeck.server.http.routes.sessions import SIGNAL_NAMES
from termdeck.server.http.stream import ResponseStream
from termdeck.turns.event_log import Logged


def tell_end(stream: ResponseStream, record: SessionRecord) -> None:
    if record.failure:
        stream.tell("error", message=record.failure)
    stream.tell("exit", exit_code=record.exit_code)


async def _events(caller: HttpCaller) -> Socket:
    record, events, inbox = caller.record, caller.deck.events, caller.deck.part(Signals)

    async def produce(stream: ResponseStream) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")

        def fed(event: Fed) -> None:
            if event.session.record is record and (text := decoder.decode(event.data)):
                stream.tell("output", text=text)

        # The event log has a request before its answer, even when a listener answers at once.
        def logged(entry: Logged) -> None:
            event = entry.event
            if event.get("session") != record.id or not (signal := event.get("signal")):
                return
            kind, id, decision = signal["kind"], signal["id"], signal["decision"]
            # The log is masked, and whoever answers from here must see the real text.
            waiting = inbox.get(id)
            text = waiting.text if waiting else signal["text"]
            if event["type"] == "resolved":
                if kind is SignalKind.APPROVAL and decision != GONE:
                    approved = decision.startswith("approved")
                    stream.tell("approval-decision", approved=approved, request=id)
            elif kind is SignalKind.APPROVAL:
                stream.tell("approval-requested", prompt=text, request=id)
            elif kind in SIGNAL_NAMES:
                stream.tell("signal", signal=SIGNAL_NAMES[kind], text=text, request=id)

        with ExitStack() as listening:
            listening.callback(events.listen(Fed, fed))
            listening.callback(events.listen(Logged, logged))
            await events.until(lambda: record.ended_at, Ended)
        tell_end(stream, record)

    return Socket(produce)


ROUTE = Route(
    "GET", "/v1/sessions/{session}/events", "Stream one session's events.", _events, status=101
)
