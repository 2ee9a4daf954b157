"""Hold an agent's hook while its request waits, and let it carry the answer."""

import asyncio
from collections.abc import Sequence

from termdeck.agents.claude.channel import claude_call
from termdeck.agents.logs.fields import Json
from termdeck.agents.ralph.channel import ralph_call
from termdeck.core.answer import Answer
from termdeck.watch.program import Offer
from termdeck.watch.watch import Watch


async def hold_hook(watch: Watch, payload: Json, id: str) -> Json | None:
    """What the hook should print; None once the request has been settled some other way."""
    tasks = {key: report.title for key, report in watch.subject.session.reports.items()}
    call = ralph_call(payload) or await asyncio.to_thread(claude_call, payload, tasks)
    if call is None or not watch.subject.running:
        return None
    output: Json | None = None

    async def send(answers: Sequence[Answer]) -> None:
        nonlocal output
        output = call.output(answers)
        offer.settled.set()

    offer = Offer(call.id or id, call.requests, send, call.in_pane, check=call.output)
    watch.offers.add(offer)
    try:
        await offer.settled.wait()
        return output
    finally:
        if output is None:  # Perhaps the agent has ended its hook.
            watch.offers.withdraw(lambda other: other is offer)
