"""Hold an agent's hook while its request waits, and let it carry the answer."""

import asyncio
import uuid
from collections.abc import Sequence

from termdeck.agents.claude_hook import allowing, denying, hook_requests
from termdeck.agents.logs.fields import Json
from termdeck.agents.ralph_hook import offered
from termdeck.deck.signals import Answer
from termdeck.deck.watch.subject import Offer, Subject

_LINGER_SECONDS = 1.0


async def hold_hook(subject: Subject, payload: Json) -> Json | None:
    """What the hook should print; None once the request has been settled some other way."""
    ralphs = offered(payload)
    requests = [ralphs[1]] if ralphs else await asyncio.to_thread(hook_requests, payload)
    if not requests:
        return None
    output: asyncio.Future[Json] = asyncio.get_running_loop().create_future()

    async def send(answer: Answer, answers: Sequence[str]) -> None:
        if ralphs:
            output.set_result({"decision": answer.decision, "text": answer.text})
        elif answer.decision == "deny":
            output.set_result(denying(answer.text))
        else:
            output.set_result(allowing(payload, answers))

    offer = Offer(requests, send, ralphs[0] if ralphs else "")
    if payload.get("agent_id"):
        # While a subagent's hook runs, Claude Code shows no dialog and reports nothing.
        offer.id, offer.unseen = uuid.uuid4().hex, True
    subject.offers.append(offer)
    subject.poke(0)
    try:
        while subject.running and offer in subject.offers and not output.done():
            await asyncio.wait([output], timeout=_LINGER_SECONDS)
        return output.result() if output.done() else None
    finally:
        if offer in subject.offers:
            subject.offers.remove(offer)
            subject.poke(0.1)
