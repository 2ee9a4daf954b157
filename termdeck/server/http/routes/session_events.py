"""One session's events, as RalphTerm's clients read them."""

import codecs
from contextlib import ExitStack

from termdeck.core.session import SessionRecord
from termdeck.core.signal import SignalKind
from termdeck.deck.session import Ended, Fed
from termdeck.inbox.signals import GONE, Raised, Resolved
from termdeck.server.http.caller import Caller
from termdeck.server.http.route import Route, Socket
from termdeck.server.http.routes.sessions import SIGNAL_NAMES
from termdeck.server.http.stream import ResponseStream


def tell_end(stream: ResponseStream, record: SessionRecord) -> None:
    if record.failure:
        stream.tell("error", message=record.failure)
    stream.tell("exit", exit_code=record.exit_code)


async def _events(caller: Caller) -> Socket:
    record, events = caller.record, caller.deck.events

    async def produce(stream: ResponseStream) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")

        def fed(event: Fed) -> None:
            if event.session.record is record and (text := decoder.decode(event.data)):
                stream.tell("output", text=text)

        def raised(event: Raised) -> None:
            signal = event.signal
            if signal.session != record.id:
                return
            if signal.kind is SignalKind.APPROVAL:
                stream.tell("approval-requested", prompt=signal.text, request=signal.id)
            elif signal.kind in SIGNAL_NAMES:
                name = SIGNAL_NAMES[signal.kind]
                stream.tell("signal", signal=name, text=signal.text, request=signal.id)

        def resolved(event: Resolved) -> None:
            signal = event.signal
            is_ours = signal.session == record.id and signal.kind is SignalKind.APPROVAL
            if is_ours and signal.decision != GONE:
                approved = signal.decision.startswith("approved")
                stream.tell("approval-decision", approved=approved, request=signal.id)

        with ExitStack() as listening:
            listening.callback(events.listen(Fed, fed))
            listening.callback(events.listen(Raised, raised, first=True))
            listening.callback(events.listen(Resolved, resolved))
            await events.until(lambda: record.ended_at, Ended)
        tell_end(stream, record)

    return Socket(produce)


ROUTE = Route(
    "GET", "/v1/sessions/{session}/events", "Stream one session's events.", _events, status=101
)
